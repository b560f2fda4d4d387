"""Edits to ARMv6-M code: whatever the prover accepts of the machine code must be right."""

import random
import re

import pytest

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.parts.field import inversion
from opaquegen.codegen.parts.scalar import montgomery, order
from opaquegen.codegen.targets.arm.prover.listing import AssemblyText
from opaquegen.codegen.targets.armv6m.target import CORTEX_M0
from opaquegen.codegen.targets.target import RoutineGroup
from opaquegen.codegen.words.contract import from_words
from opaquegen.errors import UsageError
from opaquegen.hil.verify.machine_code import MachineCode
from opaquegen.testing.strategies import EDGE_WORDS
from support.armv6m import compiled_with_callees, on_cortex_m0plus
from support.mutants import edited, instructions, mutated, with_instructions

NAMES = ["mul", "sqr", "add", "sub", "sub_tight", "scale_add", "select", "reduce", "lookup4"]
ROUTINES = [
    *(P25519.narrow_routines()[name] for name in NAMES),
    *(order.reduction(), montgomery.multiplication(2), inversion.shrinking()),
]
GROUP = RoutineGroup("routines", "", ROUTINES)
PRODUCTS = ["og_fe_mul128_regs", "og_fe_sqr128_regs", "og_fe_mul", "og_fe_sqr"]
PATTERNS = [*EDGE_WORDS, 0xFFFF, 0xFFFF_0000, *[0xFFFF_FFFF] * 4]


@pytest.fixture(scope="module")
def compiled():
    return {code.symbol: code for code in compiled_with_callees(ROUTINES).values()}


@pytest.fixture(scope="module")
def files(compiled):
    return {symbol: code.text({}) for symbol, code in compiled.items()}


def failure(code, symbol):
    obligations = CORTEX_M0.routine_code_obligations(GROUP, code)
    [obligation] = [each for each in obligations if each.symbol == symbol]
    return obligation.failure()


def is_right(emulator, code, draw):
    """Whether it keeps its contract on arguments that aim at the carries."""
    contract = code.routine.contract

    def number(operand):
        words = [draw.choice([*PATTERNS, draw.getrandbits(32)]) for _ in range(operand.words)]
        bound = operand.bound
        return from_words(words) % (bound.limit - bound.minimum) + bound.minimum

    for _ in range(40):
        arguments = {
            o.name: [number(o) for _ in range(o.entries)] if o.entries > 1 else number(o)
            for o in contract.operands
        }
        if not contract.accepts(arguments, emulator.run(code, arguments)):
            return False
    return True


def assembled(files, folder):
    """A line that the assembler refuses becomes a NOP, which is another mutation."""
    text = "\n".join(files.values())
    while True:
        try:
            return on_cortex_m0plus([text], folder)
        except UsageError as error:
            refused = {int(n) for n in re.findall(r"routines\.S:(\d+):", str(error))}
            if not refused:
                raise
            lines = list(enumerate((folder / "routines.S").read_text().split("\n"), 1))[1:]
            text = "\n".join("nop" if n in refused else line for n, line in lines)


def test_the_unchanged_machine_code_is_proved(compiled, files, tmp_path):
    code = MachineCode(assembled(files, tmp_path).machine.image, CORTEX_M0)
    assert {symbol: failure(code, symbol) for symbol in compiled} == dict.fromkeys(compiled)


def test_every_accepted_mutant_is_right(compiled, files, tmp_path, request):
    draw, verdicts = random.Random(0), []
    subroutines = [symbol for symbol in compiled if symbol.endswith("_regs")]
    others = [symbol for symbol in compiled if symbol not in subroutines]
    # A caller's proof takes its subroutines on trust, so the two are never changed together.
    rounds = [subroutines, others] * (60 if request.config.getoption("exhaustive") else 4)
    for symbols in rounds:
        mutants = files
        for symbol in symbols:
            lines = mutated(draw, instructions(files, symbol), registers=8)
            # BLS cannot reach another section. Like a line that does not assemble, it is a NOP.
            lines = ["nop" if line.startswith("bls ") else line for line in lines]
            mutants = with_instructions(mutants, symbol, lines)
        emulator = assembled(mutants, tmp_path)
        code = MachineCode(emulator.machine.image, CORTEX_M0)
        for symbol in symbols:
            verdicts.append(failure(code, symbol) is None)
            if verdicts[-1]:
                assert is_right(emulator, compiled[symbol], draw), instructions(mutants, symbol)
    assert 0.05 < sum(verdicts) / len(verdicts) < 0.6


@pytest.mark.parametrize("symbol", PRODUCTS)
def test_a_lost_carry_is_refused(files, symbol, request):
    count = sum(line.startswith("adcs") for line in instructions(files, symbol))
    sample = count if request.config.getoption("exhaustive") else 3
    for which in random.Random(symbol).sample(range(count), sample):
        mutant = edited(files, symbol, "adcs", "adds", which)
        assert failure(AssemblyText(mutant.values()), symbol), which


@pytest.mark.parametrize(
    ("symbol", "pattern", "replacement", "reason"),
    [
        ("og_fe_mul128_regs", r"eors \w+, \w+; ", "", "not shown equal"),
        ("og_fe_sqr128_regs", "#17", "#16", "not shown equal"),
        ("og_fe_mul", "#37", "#38", "not shown congruent"),
        ("og_fe_mul", r"adds r2, #16; (?=bl)", "", "not shown congruent"),
        ("og_fe_mul", r"adds r2, #16; bl", "adds r2, #20; bl", "reaches outside b"),
        ("og_fe_mul", r"mov r9, r5; (?=mov r10, r6; mov r11, r7; pop)", "", "not restore r9"),
        ("og_fe_sqr", r"add r0, sp, #\d+; (add r1, sp, #\d+); ", r"\1; mov r0, r1; ", "overlaps"),
        ("og_fe_sqr", "bl ", "movs r0, #0; bl ", "holds no address"),
        ("og_fe_sqr", r"add r0, sp, #\d+", "ldr r0, [sp]", "not in the frame"),
        ("og_fe_sqr", "bl og_fe_sqr128_regs", "bl og_fe_mul128_regs", "loads through"),
    ],
)
def test_a_planted_fault_is_named(files, symbol, pattern, replacement, reason):
    mutant = edited(files, symbol, pattern, replacement)
    assert reason in failure(AssemblyText(mutant.values()), symbol)
