"""Each instruction, run on terms, gives what Unicorn gives for any values of those terms."""

import random

import pytest

from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.cores.thumb.instruction import CONDITIONS
from opaquegen.hil.machine import Machine as Emulator
from opaquegen.hil.symbolic.examples import Example, results_under
from opaquegen.hil.symbolic.machine import Machine
from opaquegen.hil.symbolic.memory import Memory
from opaquegen.hil.symbolic.paths import explore
from opaquegen.hil.symbolic.terms import bits_of, condition, unknown
from support.builds import toolchain_or_skip

BINARY = ["add", "adc", "sub", "sbc", "rsb", "and", "bic", "orr", "orn", "eor"]
ON_STACK = "push {r0-r2}; %s; add sp, #12"
OPERATIONS = [
    *(f"{op}s r0, r1, {last}" for op in BINARY for last in ("r2", "r2, asr #9", "#1", "#0xff00")),
    *(f"{op} r0, r1, r2, rrx" for op in BINARY),
    *(f"{op}s r0, r1, #{by}" for op in ("lsl", "lsr", "asr", "ror") for by in (1, 24, 31)),
    *(f"{op} r0, {last}" for op in ("cmp", "cmn", "tst", "teq") for last in ("r1", "#0", "r0")),
    *(f"{op} r0, r1" for op in ("mvns", "negs", "clz", "rev", "rev16", "revsh")),
    *(f"{op} r0, r1, ror #8" for op in ("uxtb", "uxth", "uxtb16", "sxtb", "sxth")),
    *(f"{op} r0, r1, r2" for op in ("uxtab", "sxtah", "mul")),
    *(f"{op} r0, r1, #5, #11" for op in ("ubfx", "sbfx", "bfi")),
    *(f"cmp r1, r2; it {each}; mov{each} r0, #7" for each in CONDITIONS),
    *("sbcs r0, r1, r1", "bfc r0, #3, #20", "movt r0, #0xdead", "pkhbt r0, r1, r2, lsl #16"),
    *("movs r2, #45; umlal r1, r0, r2, r3", "cbz r1, 1f; mov r0, r2; 1:"),
    ON_STACK % "ldrsb r0, [sp, #5]",
    ON_STACK % "strh r3, [sp, #3]; ldr r0, [sp, #2]",
    ON_STACK % "strb r3, [sp, #5]; ldrd r1, r0, [sp]",
    ON_STACK % "strb r3, [sp, #5]; str r2, [sp, #4]; ldrsh r0, [sp, #5]",
]
# r3 gives the flags before. The second of each pair returns the flags after.
SNIPPETS = [
    f"msr APSR_nzcvq, r3; {code}{end}"
    for code in OPERATIONS
    for end in ("", "; mrs r0, apsr; lsr r0, #28")
]
REFUSED = {
    "ldr r0, [r1]": "its input decides|not aligned",
    "lsl r0, r0, r1": "its input decides",
    "udiv r0, r0, r1": "its input decides",
    "bx r0": "jumps to an address that depends",
    "bic lr, #1": "no Thumb address",
    "movs r4, #0": "returns with r4 changed",
    "sub sp, #8": "returns with sp changed",
    "adr r1, 1f; str r0, [r1]; .balign 4; 1:": "outside its outputs",
    "qadd r0, r1, r2": "is not supported",
}
NAMES = {code: f"snippet{index}" for index, code in enumerate([*SNIPPETS, *REFUSED])}
INPUTS = [unknown(f"r{index}", 32) for index in range(4)]
EDGES = [0, 0, 1, 0xFF00, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF]


@pytest.fixture(scope="module")
def emulator(tmp_path_factory):
    source = tmp_path_factory.mktemp("snippets") / "snippets.S"
    functions = (f".thumb_func\n{name}: {code}\nbx lr\n" for code, name in NAMES.items())
    source.write_text(".syntax unified\n.thumb\n" + "".join(functions))
    return Emulator(toolchain_or_skip().build([source], source.with_suffix(".elf")))


def paths(emulator, code):
    image = emulator.image
    machine, address = Machine(image, toolchain_or_skip().core), image.symbols[NAMES[code]]
    return list(explore(lambda: machine.call(address, INPUTS, Memory(image), {})))


def value(term, words):
    example = Example()
    for variable, word in zip(INPUTS, words, strict=True):
        example.values |= {bit >> 1: word >> i & 1 for i, bit in enumerate(variable.bits[:-1])}
    for result in results_under(bits_of(term)):
        example.compute(result)
    return example.of(term)


def test_each_instruction_agrees_with_the_emulator(emulator):
    source = random.Random(0)
    for code in SNIPPETS:
        found = paths(emulator, code)
        for _ in range(6):
            words = [source.choice([*EDGES, source.getrandbits(32)]) for _ in range(3)]
            words.append(source.getrandbits(32))
            taken = (r for p, r in found if all(value(condition(f), words) for f in p.facts))
            expected = emulator.call(NAMES[code], *words).r0
            assert [value(result, words) for result in taken] == [expected], (code, words)


@pytest.mark.parametrize("code", REFUSED)
def test_what_cannot_be_followed_is_refused(emulator, code):
    with pytest.raises(Unproved, match=REFUSED[code]):
        paths(emulator, code)
