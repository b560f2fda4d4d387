"""The public entry points, which call a function's body and then wipe what it left behind."""

from collections.abc import Mapping, Sequence

from opaquegen.codegen import wipe_depths
from opaquegen.codegen.options import Options
from opaquegen.codegen.prototypes import Prototype, read_prototypes
from opaquegen.codegen.render import render

_LINE_WIDTH = 100


def build(options: Options, headers: Mapping[str, str]) -> dict[str, str]:
    """Entries for the functions in `headers`, which maps each public header's path to its text."""
    paths = sorted(headers)
    # og_wipe reads no secret, so it leaves none.
    functions = [f for f in read_prototypes(headers[path] for path in paths) if f.name != "og_wipe"]
    return render(
        options,
        *_files(options),
        public_headers=[path.removeprefix("include/") for path in paths],
        functions=functions,
        depths=wipe_depths.depths(options, [function.name for function in functions]),
        build_classes=wipe_depths.BUILD_CLASSES,
        declaration=_declaration,
        body_call=_body_call,
    )


def _files(options: Options) -> list[str]:
    files = ["bodies.h", "secret.h", "declassify.S" if options.assembly else "secret.c"]
    if options.wipe:
        files.append("wipe_depths.h")
    files += ["entries.S", "wipe.c"] if options.wipe and options.assembly else ["wrappers.c"]
    return [f"src/{name}" for name in files]


def _declaration(function: Prototype, suffix: str = "") -> str:
    parameters = [parameter.declaration for parameter in function.parameters]
    return _wrapped(f"{function.result} {function.name}{suffix}", parameters or ["void"])


def _body_call(function: Prototype, prefix: str) -> str:
    arguments = [parameter.name for parameter in function.parameters]
    return _wrapped(f"{prefix}{function.name}_body", arguments)


def _wrapped(head: str, items: Sequence[str]) -> str:
    """`head(items)`, with continuation lines aligned under the first item."""
    lines = [f"{head}({''.join(items[:1])}"]
    for item in items[1:]:
        if len(f"{lines[-1]}, {item});") <= _LINE_WIDTH:
            lines[-1] += f", {item}"
        else:
            lines[-1] += ","
            lines.append(" " * len(f"{head}(") + item)
    return "\n".join(lines) + ")"
