"""Compiles a run of instructions, up to and including a branch, into one Python function."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any

from opaquegen.hil.cores import Core
from opaquegen.hil.cores.thumb.instruction import DecodedInstruction
from opaquegen.hil.cores.thumb.tracking.statements import TEMPORARIES, Statements
from opaquegen.hil.verify.secrets.summaries import summarised

CompiledBlock = Callable[[], int]  # runs the instructions, and returns the address to continue at

_SHORTEST_SUMMARY = 12  # fewer instructions than this are quicker to run than to replay


def compile_block(
    core: Core, instructions: Iterable[DecodedInstruction], registers: dict[str, Any]
) -> CompiledBlock:
    """The function for the instructions up to the first branch. `registers` are its globals."""
    steps = _until_branch(core, instructions)
    count = Statements([f"executed += {len(steps)}"], ["executed"])
    parts = [count]
    # Pushes and pops stay outside summaries. They move the caller's registers, which differ from
    # call to call, so a summary that read them could seldom be replayed.
    for is_plain, group in groupby(steps, lambda step: not {"sp", "pc"} & set(step.written)):
        stretch = list(group)
        worthwhile = is_plain and len(stretch) >= _SHORTEST_SUMMARY
        parts += [_summary(stretch, registers)] if worthwhile else stretch
    return _define(parts, registers)


def _until_branch(core: Core, instructions: Iterable[DecodedInstruction]) -> list[Statements]:
    steps = []
    for instruction in instructions:
        core.require(instruction)
        if instruction.is_if_then:
            continue  # the instructions after it carry its conditions
        steps.append(core.track(instruction))
        if "pc" in steps[-1].written:
            steps[-1].lines.append(f"return {instruction.end}")  # reached if it is not taken
            break
    return steps


def _define(steps: list[Statements], registers: dict[str, Any]) -> Callable[[], Any]:
    written = {name for step in steps for name in step.written} - TEMPORARIES
    declaration = f"global {', '.join(['calls', 'lowest', *written])}"
    lines = [line for step in steps for line in step.lines]
    exec("\n ".join(["def code():", declaration, *lines]), registers)
    code: Callable[[], Any] = registers.pop("code")
    return code


def _summary(steps: list[Statements], registers: dict[str, Any]) -> Statements:
    """One statement that stands for all of `steps`, and replays their effect when it can."""
    inputs: set[str] = set()
    outputs: set[str] = set()
    for step in steps:
        inputs |= set(step.read) - outputs - TEMPORARIES
        outputs |= set(step.written) - TEMPORARIES
    name = f"summary{len(registers)}"
    registers[name] = summarised(_define(steps, registers), registers, inputs, outputs)
    return Statements([f"{name}()"])
