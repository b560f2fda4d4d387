"""What each instruction of a transform does, following Arm's architecture manual."""

from opaquegen.codegen.proof.code import ParsedInstruction
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.transforms.integers import (
    Sum,
    constant,
    shifted_right,
    signed,
    summarised,
)
from opaquegen.codegen.targets.arm.prover.syntax import (
    PC,
    SP,
    Address,
    Argument,
    Immediate,
    Register,
    RegisterList,
    Shift,
)
from opaquegen.codegen.targets.armv7em.prover.transforms.state import (
    HALF_BITS,
    WORD_BITS,
    WORD_BYTES,
    Halves,
    HighWord,
    State,
)

_SIGNS = {"add": 1, "addw": 1, "sub": -1, "subw": -1, "uadd16": 1, "usub16": -1}


def execute(state: State, instruction: ParsedInstruction) -> Sum | None:
    """Run one instruction. If it is a branch that is taken, return where to."""
    name, arguments = instruction.mnemonic, instruction.arguments
    match name, arguments:
        case "bne", (Immediate(target),):
            if state.equal is None:
                raise Unproved("it branches on flags that are not known")
            return None if state.equal else constant(target)
        case "push", (RegisterList(registers),):
            state.write(SP, state.word(SP).plus(constant(-WORD_BYTES * len(registers))))
            for i, register in enumerate(registers):
                state.store(_address(state, SP, WORD_BYTES * i), state.registers[register])
        case "pop", (RegisterList(registers),):
            for i, register in enumerate(registers):
                state.write(register, state.load(_address(state, SP, WORD_BYTES * i)))
            state.write(SP, _address(state, SP, WORD_BYTES * len(registers)))
            return state.word(PC) if PC in registers else None
        case "nop", ():
            pass
        case _, (Register(first), *rest) if first < PC and _may_read(name, rest):
            _compute(state, name, first, rest)
        case _:
            raise Unproved("the checker does not know this instruction")
    return None


def _may_read(name: str, arguments: list[Argument]) -> bool:
    """Only `add r, pc` may read pc. Other instructions round it first, or may not name it."""
    if name == "add" and arguments == [Register(PC)]:
        return True
    bases = [argument.base for argument in arguments if isinstance(argument, Address)]
    return all(n < PC for n in bases + [a.number for a in arguments if isinstance(a, Register)])


def _address(state: State, base: int, offset: int) -> Sum:
    return state.word(base).plus(constant(offset))


def _operand(state: State, argument: Register | Immediate) -> Sum:
    return (
        state.word(argument.number) if isinstance(argument, Register) else constant(argument.value)
    )


def _signed_word(state: State, register: int) -> Sum:
    return signed(state.word(register), WORD_BITS)


def _compute(state: State, name: str, d: int, rest: list[Argument]) -> None:
    """An instruction whose first operand is the register `d`. Only `cmp` changes the Z flag."""
    match name, rest:
        case "ldr", [Address(base, offset, False)]:
            state.write(d, state.load(_address(state, base, offset)))
        case "str", [Address(base, offset, False)]:
            state.store(_address(state, base, offset), state.registers[d])
        case "add" | "sub", [Register() | Immediate() as last]:
            _compute_sum(state, name, d, d, last)
        case "add" | "sub" | "addw" | "subw", [Register(n), Register() | Immediate() as last]:
            _compute_sum(state, name, d, n, last)
        case "mul", [Register(n), Register(m)]:
            state.write(d, state.word(n).times(state.word(m)))
        case "smull", [Register(high), Register(n), Register(m)] if high != d:
            _write_long(state, d, high, _signed_word(state, n).times(_signed_word(state, m)))
        case "smlal", [Register(high), Register(n), Register(m)] if high != d:
            if state.registers[high] != HighWord(total := state.word(d)):
                raise Unproved("it adds to two words that are not one product")
            product = _signed_word(state, n).times(_signed_word(state, m))
            _write_long(state, d, high, total.plus(product))
        case "cmp", [Register() | Immediate() as other]:
            difference = state.word(d).plus(_operand(state, other), -1)
            state.equal = None if difference.terms else difference.constant % (1 << WORD_BITS) == 0
        case "movw", [Immediate(value)]:
            state.write(d, constant(value))
        case "movt", [Immediate(value)] if not state.word(d).terms:
            state.write(d, constant(value << HALF_BITS | state.word(d).constant & 0xFFFF))
        case _:
            _compute_on_halves(state, name, d, rest)


def _compute_sum(state: State, name: str, d: int, n: int, last: Register | Immediate) -> None:
    total = state.word(n).plus(_operand(state, last), _SIGNS[name])
    state.write(d, summarised(total, state.q, WORD_BITS))


def _write_long(state: State, low: int, high: int, number: Sum) -> None:
    state.write(low, number)
    state.write(high, HighWord(number))


def _compute_on_halves(state: State, name: str, d: int, rest: list[Argument]) -> None:
    half = state.half
    match name, rest:
        case "uadd16" | "usub16", [Register(n), Register(m)]:
            sums = (half(n, top=top).plus(half(m, top=top), _SIGNS[name]) for top in (False, True))
            state.write(d, Halves(*(summarised(each, state.q, HALF_BITS) for each in sums)))
        case "smulwb" | "smulwt", [Register(n), Register(m)]:
            product = _signed_word(state, n).times(half(m, top=name == "smulwt"))
            state.write(d, shifted_right(product, HALF_BITS, state.q))
        case "smlabb", [Register(n), Register(m), Register(a)]:
            state.write(d, half(n, top=False).times(half(m, top=False)).plus(state.word(a)))
        case "pkhtb", [Register(n), Register(m), Shift("asr", 16)]:
            state.write(d, Halves(bottom=half(m, top=True), top=half(n, top=True)))
        case _:
            raise Unproved("the checker does not know this instruction")
