"""Translates an instruction into Python that runs it and follows secrets through it.

`statements` describes that Python. `hil.verify.secrets` joins it into functions and runs them.
"""

from collections.abc import Mapping

from opaquegen.hil.cores.thumb.decoder import parse_address
from opaquegen.hil.cores.thumb.instruction import (
    CONDITIONS,
    DecodedInstruction,
    UnsupportedInstruction,
)
from opaquegen.hil.cores.thumb.registers import CORE_REGISTERS, FPU_REGISTERS
from opaquegen.hil.cores.thumb.tracking.data_instructions import translate_data
from opaquegen.hil.cores.thumb.tracking.memory_instructions import address_of, translate_access
from opaquegen.hil.cores.thumb.tracking.statements import SECRET, Statements, is_secret, names_in

# The test of every second condition. The condition after each is its opposite.
_TESTS = ("z", "c", "n", "v", "c and not z", "n == v", "n == v and not z")
_JUMPS = {(2, "mov"), (2, "add")}  # the arithmetic whose result may go to PC, by size and name


def translate(
    instruction: DecodedInstruction, variable_time: Mapping[str, str], unaligned_access: bool
) -> Statements:
    """The statements for any instruction but IT, whose conditions the decoder has handed on.

    `variable_time` names the core's instructions that must not be given a secret. Without
    `unaligned_access`, every load and store must be aligned to its size.
    """
    if _is_unpredictable(instruction):
        raise UnsupportedInstruction(instruction, "has no defined effect on a Cortex-M")
    if branch := _translate_branch(instruction):
        return _under_condition(instruction, branch, skipping_shows=True)
    here, access = instruction.address, instruction.access
    if access:
        out = translate_access(instruction, access, unaligned_access)
    else:
        out = translate_data(instruction)
    leak = variable_time.get(instruction.mnemonic)
    if leak and (reads_secret := is_secret(" ".join(out.read))):
        out.lines.insert(0, f"if {reads_secret}: leaked({here}, {leak!r})")
    if "sp" in out.written:
        out.lines.append(f"if sp < lowest: lowest = stack_grew({here}, sp)")
    if "pc" in out.written:
        out.lines.append(f"return jump({here}, pc)")
    skipping_shows = bool(access or leak or {"sp", "pc"} & set(out.written))
    return _under_condition(instruction, out, skipping_shows)


def _is_unpredictable(instruction: DecodedInstruction) -> bool:
    """Whether it uses PC where Arm's manual forbids that, or an FPU register that does not exist.

    The disassembler accepts such encodings, though no assembler writes them.
    """
    access = instruction.access
    if access is None:
        if instruction.mnemonic in ("bx", "blx"):
            return instruction.operands == ("pc",)
        return (
            "pc" in instruction.results and (instruction.size, instruction.mnemonic) not in _JUMPS
        )
    may_load_pc = access.loads and access.size == 4 and instruction.mnemonic != "ldrd"
    allowed = {*CORE_REGISTERS, *FPU_REGISTERS, *["pc"] * may_load_pc}
    is_literal = access.loads and not (access.base_step or access.index)
    return (
        not allowed.issuperset(access.registers)
        or access.index == "pc"
        or (access.base == "pc" and not is_literal)
    )


def _translate_branch(instruction: DecodedInstruction) -> Statements | None:
    here, following, target = instruction.address, instruction.end, instruction.target
    call = f"lr = {following | 1}; calls = ({following}, calls)"
    match instruction.mnemonic, instruction.operands:
        case "b", _:
            return Statements([f"return {target}"], ["pc"])
        case "bl", _:
            return Statements([call, f"return {target}"], ["pc", "lr"])
        case "bx", (register,):
            return Statements([f"return jump({here}, {register})"], ["pc"])
        case "blx", (register,):
            return Statements([f"pc = {register}", call, f"return jump({here}, pc)"], ["pc", "lr"])
        case "cbz" | "cbnz" as name, (register, _):
            test = f"{register} {'==' if name == 'cbz' else '!='} 0"
            return Statements([f"if {_decision(here, test)}: return {target}"], ["pc"])
        case "tbb" | "tbh" as name, (table,):
            out = Statements(written=["pc"])
            out.compute("at", address_of(instruction, parse_address(table)))
            offset = f"load({here}, at, {1 if name == 'tbb' else 2})"
            out.lines.append(f"return jump({here}, at if at < 0 else {following} + 2 * {offset})")
            return out
    return None


def _under_condition(
    instruction: DecodedInstruction, effect: Statements, skipping_shows: bool
) -> Statements:
    """Make `effect` depend on the instruction's condition, if it has one.

    If an observer could tell whether the instruction was skipped, a secret condition is a leak.
    Otherwise it takes one cycle either way, and a secret condition only makes its results secret.
    """
    if not instruction.condition:
        return effect
    index = CONDITIONS.index(instruction.condition)
    test = f"not ({_TESTS[index // 2]})" if index % 2 else _TESTS[index // 2]
    if skipping_shows:
        lines = [f"if {_decision(instruction.address, test)}:"]
    else:
        results = " = ".join(["_", *effect.written])
        lines = [f"if {is_secret(test)}: {results} = {SECRET}", f"elif {test}:"]
    lines += [f" {line}" for line in effect.lines or ["pass"]]
    return Statements(lines, effect.written, [*effect.read, *effect.written, *names_in(test)])


def _decision(address: int, test: str) -> str:
    """An expression for `test` that reports a leak, and guesses, if the test reads a secret."""
    return f"guess({address}) if {is_secret(test)} else {test}"
