"""Seeded random word programs, for testing the back ends."""

import random

from opaquegen.codegen.targets.arm.convention import Behind, Convention, InRegisters, aapcs
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import Bound, Contract, Operand, from_words
from opaquegen.testing.strategies import EDGE_WORDS

CONSTANTS = [*EDGE_WORDS, 7, 8, 38, 255, 256, 0x1234, 0xFFFFF, 0xAB00AB00, 0xFFFF0FFF, 0x12345678]


def number(name, words):
    return Operand(name, words, Bound("any", 2 ** (32 * words)))


class RandomProgram:
    """A seeded random word program, with a random calling convention and arguments.

    It mostly reads recent words, as real programs do, but keeps enough old ones alive to spill.
    """

    def __init__(self, seed):
        self.chooser = random.Random(seed)
        size = self.chooser.choice([1, 2, 3, 8, 16])
        index = Operand("index", 1, Bound("below 8", 8), selector=True)
        operands = (number("a", size), number("b", self.chooser.choice([1, 4, 9])), index)
        contract = Contract(f"random{seed}", "test", "?", operands, number("r", size), None)
        self.build = Builder(contract)
        self.words, self.bits = [*self.build.operand("a"), *self.build.operand("b")], []
        for _ in range(self.chooser.choice([1, 8, 30, 90])):
            self.chooser.choice([self.sum, self.sum, self.product, self.logic, self.choice])()
        # Mix every operand into the result, so that the C has no unused parameter.
        mixed = self.build.operand("index")[0]
        for word in (self.words[0], self.words[size], *self.words[:: self.chooser.choice([2, 99])]):
            mixed = self.build.xor("mixed", mixed, word)
        result = [mixed, *(self.word() for _ in range(size - 1))]
        self.chooser.shuffle(result)
        self.routine = self.build.finish(result)

    def word(self):
        pools = [CONSTANTS, self.words, self.words[-4:], self.words[-2:], self.bits or [0]]
        return self.chooser.choice(self.chooser.choices(pools, [2, 4, 4, 4, 1])[0])

    def bit(self):
        pools = [[0], [1], self.bits or [0], self.bits[-1:] or [1]]
        return self.chooser.choice(self.chooser.choices(pools, [3, 1, 2, 6])[0])

    def sum(self):
        operation = self.chooser.choice([self.build.add, self.build.subtract])
        for _ in range(self.chooser.choice([1, 1, 3])):
            total, carry = operation("x", self.word(), self.word(), self.bit())
            self.words.append(total)
            self.bits.append(carry)

    def product(self):
        x, y = self.word(), self.word()
        z, w = (self.chooser.choice([0, self.word(), self.word()]) for _ in range(2))
        self.words += self.chooser.choice(
            [
                self.build.multiply("x, y", x, y, z, w),
                self.build.accumulate("x, y", x, y, z, w, signed=self.chooser.random() < 0.5),
                [self.build.multiply_low("x", x, y, z)],
            ]
        )

    def logic(self):
        build, x, amount = self.build, self.word(), self.chooser.choice([1, 7, 16, 31])
        y = self.chooser.choice(
            [
                self.word(),
                build.mask("mask", self.bit()),
                build.shift_left("y", x, amount),
                build.shift_right("y", x, amount, signed=self.chooser.random() < 0.5),
            ]
        )
        operation = self.chooser.choice([build.and_, build.or_, build.xor, None])
        self.words.append(operation("x", self.word(), y) if operation else y)

    def choice(self):
        bits = [self.bit()]
        by_index = self.chooser.random() < 0.3
        for threshold in range(1, self.chooser.randrange(2, 11) if by_index else 2):
            if by_index:
                bits = self.build.subtract("x", self.build.operand("index")[0], threshold)
            self.words.append(self.build.select("x", bits[-1], self.word(), self.word()))

    def convention(self):
        contract = self.routine.contract
        if self.chooser.random() < 0.5:
            return aapcs(contract)
        registers = self.chooser.sample(range(13), 13)

        def place(operand):
            if operand.words > len(registers) - 3 or self.chooser.random() < 0.3:
                return Behind(registers.pop())
            return InRegisters(tuple(registers.pop() for _ in range(operand.words)))

        operands = {operand.name: place(operand) for operand in contract.operands}
        if contract.result.words > 8:
            return Convention(operands, Behind(registers.pop()))
        result = self.chooser.sample(range(13), contract.result.words)
        return Convention(operands, InRegisters(tuple(result)))

    def arguments(self):
        def words(count):
            return [
                self.chooser.choice([*EDGE_WORDS, *[self.chooser.getrandbits(32)] * 7])
                for _ in range(count)
            ]

        operands = self.routine.contract.operands
        return {o.name: from_words(words(o.words)) % o.bound.limit for o in operands}
