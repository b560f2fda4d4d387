"""Derives a function's `.cfi` directives, with which a debugger finds its caller.

At every instruction they say how far sp has moved since the call, and where the return address and
the caller's r4-r11 are. This module works that out by following those values through the printed
instructions, so no generator has to describe its own frame. The directives cost no flash.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from opaquegen.codegen.targets.arm.registers import LR, PC, SP, register_name
from opaquegen.codegen.targets.arm.statements import FIRST_FPU_REGISTER, Statement, read_statement

_WORD_BYTES = 4
_CALLEE_SAVED = range(4, 12)
_PRIVATE_SUFFIX = "_regs"  # such a routine preserves no register: its caller has saved them all


@dataclass(frozen=True)
class _Slot:
    """A word of the frame, by its offset from the sp of the call."""

    offset: int


_Place = int | _Slot  # a register or a slot


@dataclass
class _Frame:
    depth: int
    """The bytes by which sp is below the sp of the call."""
    holds: dict[_Place, int]
    """The places that hold a copy of one of the caller's registers, and which one."""
    described: dict[int, _Place]
    """For each of the caller's registers, where the directives so far say that it is."""

    def execute(self, statement: Statement) -> None:
        copied = {target: self.holds.get(source) for target, source in self._copies(statement)}
        written = [LR] if statement.mnemonic in ("bl", "blx") else statement.results
        self.depth += _growth(statement)
        for place, value in (dict.fromkeys(written) | copied).items():
            if value is None:
                self.holds.pop(place, None)
            else:
                self.holds[place] = value
        # An interrupt may overwrite whatever lies below sp.
        for place in list(self.holds):
            if isinstance(place, _Slot) and place.offset < -self.depth:
                del self.holds[place]

    def _copies(self, statement: Statement) -> Iterable[tuple[_Place, _Place]]:
        """Each place that the instruction fills from another, and that other place."""
        mnemonic, registers, operands = statement.mnemonic, statement.registers, statement.operands
        if mnemonic in ("mov", "movs", "vmov") and len(registers) > 1 and "#" not in operands:
            return zip(statement.results, registers[len(statement.results) :], strict=False)
        if mnemonic == "push":
            offset = -_WORD_BYTES * len(registers)
        elif mnemonic == "pop" or (mnemonic in ("ldm", "stm") and registers[0] == SP):
            offset = 0
        elif mnemonic in ("ldr", "ldrd", "str", "strd") and registers[-1] == SP:
            offset = 0 if "[sp]" in operands else statement.constant or 0
        else:
            return ()
        moved = [register for register in registers if register != SP]
        slots = [_Slot(offset - self.depth + _WORD_BYTES * i) for i in range(len(moved))]
        if statement.results:
            return zip(moved, slots, strict=True)
        return zip(slots, moved, strict=True)

    def choose_places(self) -> None:
        """Describe each register by a slot that holds it, since a slot also survives calls."""
        for register, old in self.described.items():
            places = [place for place, value in self.holds.items() if value == register]
            if not places:
                raise ValueError(f"it loses the caller's {register_name(register)}")
            self.described[register] = max(
                places, key=lambda p: (isinstance(p, _Slot), p == register, p == old)
            )


def _growth(statement: Statement) -> int:
    """The bytes by which the instruction lowers sp."""
    mnemonic, operands, constant = statement.mnemonic, statement.operands, statement.constant
    if mnemonic in ("push", "pop"):
        return _WORD_BYTES * len(statement.registers) * (1 if mnemonic == "push" else -1)
    indexed = "[sp]," in operands or ("[sp," in operands and operands.endswith("!"))
    if not (indexed or SP in statement.results or "sp!" in operands or mnemonic.startswith("vp")):
        return 0
    if constant is not None and indexed:
        return -constant
    if constant is not None and set(statement.registers) == {SP}:
        return constant if mnemonic.startswith("sub") else -constant
    raise ValueError("it moves sp by an amount that is not a constant")


def _leaves(statement: Statement) -> bool:
    """Whether the next line is reached only through a label."""
    return statement.mnemonic in ("b", "bx") or PC in statement.results


def _directives(old: _Frame, new: _Frame) -> Iterator[str]:
    if new.depth != old.depth:
        yield f".cfi_def_cfa_offset {new.depth}"
    for register, place in new.described.items():
        name = register_name(register)
        if place == old.described[register]:
            continue
        if isinstance(place, _Slot):
            yield f".cfi_offset {name}, {place.offset}"
        elif place == register:
            yield f".cfi_restore {name}"
        else:
            other = register_name(place) if place < FIRST_FPU_REGISTER else place
            yield f".cfi_register {name}, {other}"


def with_frame_information(name: str, lines: Sequence[str]) -> list[str]:
    """The lines of a function's body, with directives after each one that changes the frame."""
    followed = [LR] if name.endswith(_PRIVATE_SUFFIX) else [*_CALLEE_SAVED, LR]
    frame = _Frame(0, {r: r for r in followed}, {r: r for r in followed})
    at_labels: dict[str, _Frame] = {}  # the frame at each label so far, or at a branch to it
    reachable = True
    result = []
    for line in lines:
        statement, before = read_statement(line), frame
        try:
            if statement.label:
                label = statement.label + "f" * statement.label.isdigit()
                if not reachable:
                    frame, reachable = at_labels.get(label, frame), True
                    result += [f"    {text}" for text in _directives(before, frame)]
                    before = frame
                _meet(at_labels, label, frame)
                if statement.label.isdigit():
                    at_labels[f"{statement.label}b"] = at_labels.pop(label)
            if _is_branch(statement):
                _meet(at_labels, statement.operands.split()[-1], frame)
            if _leaves(statement):
                reachable = False
            elif statement.mnemonic:
                frame = _Frame(frame.depth, dict(frame.holds), dict(frame.described))
                frame.execute(statement)
                frame.choose_places()
        except ValueError as error:
            raise ValueError(f"cannot unwind {name} at `{line.strip()}`: {error}") from error
        result += [line, *(f"    {text}" for text in _directives(before, frame))]
    return result


def _is_branch(statement: Statement) -> bool:
    """Whether it jumps to a label, perhaps on a condition, and is not a call."""
    to_label = statement.mnemonic.startswith("b") and not statement.registers
    return (to_label and statement.mnemonic != "bl") or statement.mnemonic.startswith("cb")


def _meet(at_labels: dict[str, _Frame], label: str, frame: _Frame) -> None:
    """Note that control reaches a label with this frame. One description must fit every path."""
    first = at_labels.setdefault(label, frame)
    if (first.depth, first.described) != (frame.depth, frame.described):
        raise ValueError(f"two paths reach {label} with different frames")
