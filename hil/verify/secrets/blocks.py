"""Translates a run of instructions, up to a branch, into one Python function.

The function returns the address to continue at. Interpreting each instruction anew would be ten
times slower, and a login runs millions.
"""

from collections.abc import Iterable

from opaquegen.hil.verify.secrets.data_instructions import translate_data
from opaquegen.hil.verify.secrets.decoding import CONDITIONS, Instruction
from opaquegen.hil.verify.secrets.memory import SECRET
from opaquegen.hil.verify.secrets.memory_instructions import address_of, translate_access
from opaquegen.hil.verify.secrets.statements import Statements, is_secret

# For every second condition; the one after it is its negation.
_TESTS = ("z", "c", "n", "v", "c and not z", "n == v", "n == v and not z")
_TEMPORARIES = {"_", "at", "carry", "pc"}


def block_source(instructions: Iterable[Instruction]) -> str:
    """The definition of a function named `block`."""
    lines: list[str] = []
    written = {"calls", "lowest", "executed"}
    for count, instruction in enumerate(instructions, 1):
        statements, is_data = _translate(instruction)
        written.update(statements.written)
        if "pc" in statements.written:
            lines.append(f"executed += {count}")
        lines += _guarded(instruction, statements, is_data)
        if "pc" in statements.written:
            lines.append(f"return {instruction.following}")
            break
    declaration = f"global {', '.join(sorted(written - _TEMPORARIES))}"
    return "\n ".join(["def block():", declaration, *lines])


def _translate(instruction: Instruction) -> tuple[Statements, bool]:
    """The instruction's effect, and whether skipping it would take just as long."""
    if branch := _translate_branch(instruction):
        return branch, False
    access = translate_access(instruction)
    out = access or translate_data(instruction)
    if "sp" in out.written:
        out.lines.append(f"if sp < lowest: lowest = stack_grew({instruction.address}, sp)")
    if "pc" in out.written:
        out.lines.append(f"return jump({instruction.address}, pc)")
    return out, access is None and not {"sp", "pc"} & set(out.written)


def _translate_branch(instruction: Instruction) -> Statements | None:
    here, following = instruction.address, instruction.following
    call = f"lr = {following | 1}; calls = ({following}, calls)"
    match instruction.mnemonic, instruction.operands:
        case "b", (target,):
            return Statements([f"return {target[1:]}"], ["pc"])
        case "bl", (target,):
            return Statements([call, f"return {target[1:]}"], ["pc", "lr"])
        case "bx", (register,):
            return Statements([f"return jump({here}, {register})"], ["pc"])
        case "blx", (register,):
            return Statements([f"pc = {register}", call, f"return jump({here}, pc)"], ["pc", "lr"])
        case "cbz" | "cbnz" as name, (register, target):
            test = f"{register} {'==' if name == 'cbz' else '!='} 0"
            return Statements([f"if {_decision(here, test)}: return {target[1:]}"], ["pc"])
        case "tbb" | "tbh" as name, (table,):
            out = Statements(written=["pc"])
            out.compute("at", address_of(instruction, table))
            offset = f"load({here}, at, {1 if name == 'tbb' else 2})"
            out.lines.append(f"return jump({here}, at if at < 0 else {following} + 2 * {offset})")
            return out
    return None


def _guarded(instruction: Instruction, statements: Statements, is_data: bool) -> list[str]:
    if not instruction.condition:
        return statements.lines
    index = CONDITIONS.index(instruction.condition)
    test = f"not ({_TESTS[index // 2]})" if index % 2 else _TESTS[index // 2]
    body = [f" {line}" for line in statements.lines or ["pass"]]
    if not is_data or instruction.mnemonic in ("udiv", "sdiv"):
        return [f"if {_decision(instruction.address, test)}:", *body]
    # A skipped operation takes its one cycle too, so the condition only flows into the results.
    results = " = ".join(["_", *statements.written])
    return [f"if {is_secret(test)}: {results} = {SECRET}", f"elif {test}:", *body]


def _decision(address: int, test: str) -> str:
    return f"guess({address}) if {is_secret(test)} else {test}"
