"""The last pass over an Arm tree's assembly, whichever generator or template wrote it."""

import re
from collections.abc import Collection

from opaquegen.codegen.render import Files
from opaquegen.codegen.targets.arm.registers import register_name
from opaquegen.codegen.targets.arm.statements import read_statement
from opaquegen.codegen.targets.arm.unwinding import with_frame_information

_FUNCTION = re.compile(r"^FUNCTION (\w+)\n(.*?)\nEND \1$", re.DOTALL | re.MULTILINE)


def finished(files: Files, reserved: Collection[int]) -> Files:
    """Add frame information to each function that has none, and check the reserved registers."""

    def finish(function: re.Match[str]) -> str:
        name, body = function.groups()
        lines = body.splitlines()
        for line in lines if reserved else ():
            if used := set(read_statement(line).registers).intersection(reserved):
                raise ValueError(
                    f"{name} uses the reserved {register_name(min(used))}: `{line.strip()}`"
                )
        if ".cfi_" not in body:
            lines = with_frame_information(name, lines)
        return "\n".join([f"FUNCTION {name}", *lines, f"END {name}"])

    return {
        path: _FUNCTION.sub(finish, text) if path.endswith(".S") else text
        for path, text in files.items()
    }
