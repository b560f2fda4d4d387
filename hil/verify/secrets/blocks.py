"""Translates a run of instructions, up to a branch, into one Python function."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any

from opaquegen.hil.verify.secrets.data_instructions import translate_data
from opaquegen.hil.verify.secrets.decoding import CONDITIONS, Instruction
from opaquegen.hil.verify.secrets.memory import SECRET
from opaquegen.hil.verify.secrets.memory_instructions import address_of, translate_access
from opaquegen.hil.verify.secrets.statements import Statements, is_secret, names_in
from opaquegen.hil.verify.secrets.summaries import summarised

Block = Callable[[], int]  # returns the address to continue at

# For every second condition; the one after it is its negation.
_TESTS = ("z", "c", "n", "v", "c and not z", "n == v", "n == v and not z")
_TEMPORARIES = {"_", "at", "carry", "pc"}
_WORTH_SUMMARISING = 12  # instructions


def compile_block(instructions: Iterable[Instruction], registers: dict[str, Any]) -> Block:
    """The function for the instructions up to the first branch. `registers` are its globals."""
    steps = _until_branch(instructions)
    count = Statements([f"executed += {len(steps)}"], ["executed"])
    parts = [count]
    # Leaving out pushes and pops keeps the callers' registers out of a summary's inputs.
    for is_plain, group in groupby(steps, lambda step: not {"sp", "pc"} & set(step.written)):
        stretch = list(group)
        worthwhile = is_plain and len(stretch) >= _WORTH_SUMMARISING
        parts += [_summary(stretch, registers)] if worthwhile else stretch
    return _define(parts, registers)


def _until_branch(instructions: Iterable[Instruction]) -> list[Statements]:
    steps = []
    for instruction in instructions:
        steps.append(_translate(instruction))
        if "pc" in steps[-1].written:
            steps[-1].lines.append(f"return {instruction.following}")
            break
    return steps


def _define(steps: list[Statements], registers: dict[str, Any]) -> Callable[[], Any]:
    written = {name for step in steps for name in step.written} - _TEMPORARIES
    declaration = f"global {', '.join(['calls', 'lowest', *written])}"
    lines = [line for step in steps for line in step.lines]
    exec("\n ".join(["def code():", declaration, *lines]), registers)
    code: Callable[[], Any] = registers.pop("code")
    return code


def _summary(steps: list[Statements], registers: dict[str, Any]) -> Statements:
    inputs: set[str] = set()
    outputs: set[str] = set()
    for step in steps:
        inputs |= set(step.read) - outputs - _TEMPORARIES
        outputs |= set(step.written) - _TEMPORARIES
    name = f"summary{len(registers)}"
    registers[name] = summarised(_define(steps, registers), registers, inputs, outputs)
    return Statements([f"{name}()"])


def _translate(instruction: Instruction) -> Statements:
    if branch := _translate_branch(instruction):
        return _guarded(instruction, branch, shows_in_timing=True)
    access = translate_access(instruction)
    out = access or translate_data(instruction)
    if "sp" in out.written:
        out.lines.append(f"if sp < lowest: lowest = stack_grew({instruction.address}, sp)")
    if "pc" in out.written:
        out.lines.append(f"return jump({instruction.address}, pc)")
    is_slow = access is not None or instruction.mnemonic in ("udiv", "sdiv")
    return _guarded(instruction, out, is_slow or bool({"sp", "pc"} & set(out.written)))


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


def _guarded(instruction: Instruction, effect: Statements, shows_in_timing: bool) -> Statements:
    """The effect under the instruction's condition, if it has one."""
    if not instruction.condition:
        return effect
    index = CONDITIONS.index(instruction.condition)
    test = f"not ({_TESTS[index // 2]})" if index % 2 else _TESTS[index // 2]
    if shows_in_timing:
        lines = [f"if {_decision(instruction.address, test)}:"]
    else:
        # Run or skipped, it takes one cycle, so the condition only flows into the results.
        results = " = ".join(["_", *effect.written])
        lines = [f"if {is_secret(test)}: {results} = {SECRET}", f"elif {test}:"]
    lines += [f" {line}" for line in effect.lines or ["pass"]]
    return Statements(lines, effect.written, [*effect.read, *effect.written, *names_in(test)])


def _decision(address: int, test: str) -> str:
    return f"guess({address}) if {is_secret(test)} else {test}"
