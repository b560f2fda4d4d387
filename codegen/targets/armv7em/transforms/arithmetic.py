"""The Cortex-M4's instructions for each way to multiply coefficients."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from opaquegen.codegen.targets.armv7em.emitter import instructions as isa
from opaquegen.codegen.targets.armv7em.emitter.instructions import Instruction, Shift, compute
from opaquegen.codegen.transforms.multipliers import Montgomery32, Multiplier, Plantard16


class Arithmetic(ABC):
    """Computes on the coefficients of one register. No instruction changes the condition flags."""

    add: str
    subtract: str

    @abstractmethod
    def set_up(self) -> list[Instruction]:
        """Fill the registers that hold the method's own constants."""

    @abstractmethod
    def multiply(self, result: int, x: int, constant: int) -> list[Instruction]:
        """result = x * constant modulo q. The three registers differ, and x is overwritten."""


class _Montgomery(Arithmetic):
    add, subtract = "add", "sub"

    def __init__(self, multiplier: Montgomery32, free: Iterator[int]) -> None:
        self._multiplier = multiplier
        self._q, self._minus_q_inverse, self._low = next(free), next(free), next(free)

    def set_up(self) -> list[Instruction]:
        return [
            *_constant(self._q, self._multiplier.q, "q"),
            *_constant(self._minus_q_inverse, self._multiplier.minus_q_inverse, "-1 / q mod 2^32"),
        ]

    def multiply(self, result: int, x: int, constant: int) -> list[Instruction]:
        return [
            compute("smull", [self._low, result], [x, constant]),
            compute("mul", [x], [self._low, self._minus_q_inverse]),
            compute("smlal", [self._low, result], [x, self._q]),
        ]


class _PackedPlantard(Arithmetic):
    """A register holds two coefficients, one in each half."""

    add, subtract = "uadd16", "usub16"

    def __init__(self, multiplier: Plantard16, free: Iterator[int]) -> None:
        self._multiplier = multiplier
        self._q, self._offset = next(free), next(free)

    def set_up(self) -> list[Instruction]:
        return [
            *_constant(self._q, self._multiplier.q, "q"),
            *_constant(self._offset, self._multiplier.offset, "Plantard's offset"),
        ]

    def multiply(self, result: int, x: int, constant: int) -> list[Instruction]:
        return [
            compute("smulwb", [result], [constant, x]),
            compute("smulwt", [x], [constant, x]),
            compute("smlabb", [result], [result, self._q, self._offset]),
            compute("smlabb", [x], [x, self._q, self._offset]),
            compute("pkhtb", [result], [x, result], Shift("asr", 16)),
        ]


def arithmetic_for(multiplier: Multiplier, free: Iterator[int]) -> Arithmetic:
    """It takes the registers that it needs from `free`."""
    match multiplier:
        case Montgomery32():
            return _Montgomery(multiplier, free)
        case Plantard16():
            return _PackedPlantard(multiplier, free)
    raise ValueError(f"there is no Thumb-2 for {multiplier.name}")


def _constant(register: int, value: int, name: str) -> list[Instruction]:
    high, low = divmod(value, 1 << 16)
    first = isa.compute("movw", [register], [], low).described(name)
    return [first, isa.compute("movt", [register], [], high)] if high else [first]
