"""Acts out the routines that C calls, by the very contracts that they were proved to keep."""

from collections.abc import Iterable, Sequence
from functools import partial

from opaquegen.codegen.parts.scalar.order import PARTLY_REDUCED
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.words.contract import Contract, Relation
from opaquegen.hil.symbolic.contracts import OutOfReach, Subject
from opaquegen.hil.symbolic.machine import Machine, Replacement
from opaquegen.hil.symbolic.scalars.divsteps import Divsteps
from opaquegen.hil.symbolic.scalars.numbers import Cell, Number, NumberMemory, number_in

_Operands = dict[str, list[Cell]]


class Routines:
    """For one run."""

    def __init__(self, subject: Subject, memory: NumberMemory) -> None:
        self._subject, self._memory = subject, memory
        self.divsteps = Divsteps(memory)
        self._dividends: dict[Number, Sequence[Cell]] = {}  # by Barrett's quotient

    def replacements(self, contracts: Iterable[Contract]) -> dict[int, Replacement]:
        calls = {f"og_{each.name}": partial(self._call, each) for each in contracts}
        return self._subject.replacing(calls)

    def _call(self, contract: Contract, machine: Machine) -> None:
        symbol = f"og_{contract.name}"
        if symbol not in self._subject.proved:
            raise OutOfReach("their routines are proved only where those are in assembly")
        out, *addresses = map(machine.pointer, range(1 + len(contract.operands)))
        if any(address % 4 for address in (out, *addresses)):
            raise Unproved(f"an operand of {symbol} is not aligned")
        operands: _Operands = {}
        for operand, start in zip(contract.operands, addresses, strict=True):
            if start != out and -4 * operand.total_words < start - out < 4 * contract.result.words:
                raise Unproved(f"{operand.name} of {symbol} overlaps part of its result")
            operands[operand.name] = self._memory.read(start, operand.total_words)
        self._memory.write(out, self._result(contract, operands))

    def _result(self, contract: Contract, operands: _Operands) -> Number:
        memory, result = self._memory, contract.result
        if contract.name == "sc_divsteps":
            return self.divsteps.step(contract, **operands)
        if contract.name == "sc_combine":
            return self.divsteps.combine(contract, **operands)
        residues = {
            name: memory.value(cells, operand.bound, f"{name} of og_{contract.name}")[0]
            for operand, (name, cells) in zip(contract.operands, operands.items(), strict=True)
        }
        if contract.name == "sc_quotient":
            quotient = memory.number(result.words, result.bound)
            self._dividends[quotient] = operands["x"]
            return quotient
        if contract.name == "sc_remainder":
            # A quotient leaves 0 <= x - q * l < 4l. That fits the result, which is therefore exact.
            self._require_quotient(**operands)
            return memory.number(result.words, PARTLY_REDUCED, residues["x"])
        assert contract.relation is Relation.EQUAL or contract.modulus == memory.modulus
        return memory.number(result.words, result.bound, contract.specification(**residues))

    def _require_quotient(self, x: Sequence[Cell], q: Sequence[Cell]) -> None:
        quotient = number_in(q)
        if quotient is None or self._dividends.get(quotient) != x:
            raise Unproved("q of og_sc_remainder is not shown to be the quotient of its x")
