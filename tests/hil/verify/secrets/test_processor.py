"""The tracking processor against Unicorn, one instruction at a time."""

import itertools
import random
from types import SimpleNamespace

import pytest

from opaquegen.hil.cores.thumb.instruction import CONDITIONS
from opaquegen.hil.cores.thumb.tracking import arithmetic
from opaquegen.hil.image import Image, Segment
from opaquegen.hil.machine import Machine
from opaquegen.hil.verify.secrets.memory import SECRET, Stuck, join, split
from opaquegen.hil.verify.secrets.processor import RETURN, Processor
from support.builds import toolchain_or_skip

SHIFTED = ["", ", lsl #3", ", lsr #32", ", asr #31", ", ror #7", ", rrx"]
BINARY = ["add", "adc", "sub", "sbc", "rsb", "and", "bic", "orr", "orn", "eor"]
IMMEDIATES = ["#1", "#0x80000000", "#0x3fc00", "#0xff00ff00", "#0xffffffff"]
ON_STACK = "push {r0-r3}; mov r12, sp; %s; sub r12, sp, r12; pop {r0, r1}; add sp, #8"
SNIPPETS = [
    *(f"{op}{s} r0, r1, r2{shift}" for op in BINARY for s in ("", "s") for shift in SHIFTED[:2]),
    *(f"{op} r0, r1{shift}" for op in ("cmp", "cmn", "tst", "teq", "mvns") for shift in SHIFTED),
    *(f"{op} r0, r1, {value}" for op in ("ands", "adds", "sbcs") for value in IMMEDIATES),
    *(f"{op}s r0, r1" for op in [*BINARY, *arithmetic.SHIFTS, "mov", "rrx"] if op != "rsb"),
    *(
        f"{op}{s} r0, r1, {by}"
        for op in arithmetic.SHIFTS
        for s in ("", "s")
        for by in ("r2", "#9")
    ),
    *(f"{op} r0, r1, r2, r3" for op in [*arithmetic.PRODUCTS, "mla", "mls", "smmla"]),
    *(f"{op} r0, r1, r2{', r3' * ('smla' in op)}" for op in arithmetic.HALF_PRODUCTS),
    *(f"{op} r0, r1, r2" for op in ("mul", "smmul", "udiv", "sdiv", "sel")),
    *(f"{op} r0, r1, r2" for op in arithmetic.LANE_SUMS),
    *(f"{op} r0, r1" for op in ("clz", "rbit", "rev", "rev16", "revsh")),
    *(f"{op} r0, r1, ror #8" for op in ("uxtb", "uxth", "uxtb16", "sxtb", "sxth")),
    *(f"{op} r0, r1, r2, ror #16" for op in ("uxtab", "uxtah", "sxtab", "sxtah")),
    *(f"{op} r0, r1, #5, #11" for op in ("ubfx", "sbfx", "bfi")),
    *(
        f"ite {c}; add{c} r0, r1, r2; mov{CONDITIONS[i ^ 1]} r3, #7"
        for i, c in enumerate(CONDITIONS)
    ),
    "itt lo; cmplo r0, r1; addslo r2, r2, r3",
    "muls r0, r1, r0",
    "bfc r0, #3, #20",
    "movw r0, #0xbeef; movt r1, #0xdead",
    "addw r0, r1, #0xfff; subw r2, r3, #0x801",
    "sbcs r0, r1, r1",
    "pkhbt r0, r1, r2, lsl #16; pkhtb r3, r1, r2, asr #16",
    "mrs r0, apsr; msr APSR_nzcvq, r1",
    "msr APSR_g, r1",
    "vmov d1, r0, r1; vmov s4, s5, r2, r3; vmov r0, r1, d2; vmov.f32 s0, s3; vmov r2, s0",
    "vmov d0, r0, r1; vpush {d0}; vldr s2, [sp, #4]; vstr s2, [sp]; vpop {s4-s5}; vmov r2, r3, d2",
    "nop; adr r0, 1f; ldr r1, 1f; ldrd r2, r3, 1f; b 2f; .balign 4; 1: .word 1, 2; 2:",
    "b 2f; .balign 4; 1: .word 1; 2: adr r0, 1b; ldr r1, 1b",
    ON_STACK % "ldrsb r2, [r12, #5]; ldrsh r3, [r12, #2]!",
    ON_STACK % "ldr r2, [r12, #3]; ldrh r3, [r12], #6",
    ON_STACK % "strb r2, [r12, #1]; strh r3, [r12, #3]; ldrb r2, [r12]",
    ON_STACK % "str r3, [r12, #2]; movs r2, #3; ldr r2, [r12, r2, lsl #2]",
    ON_STACK % "strd r3, r2, [r12], #8; ldrd r2, r3, [r12, #-4]!",
    ON_STACK % "stmia r12!, {r2, r3}; ldmdb r12, {r2, r3}; stmdb r12!, {r0, r3}",
]
# Each snippet again, padded until it is long enough to be recorded and replayed (see summaries.py).
SNIPPETS += [f"{'nop; ' * 12}{code}" for code in SNIPPETS if "sp" not in code]
SNIPPETS += [code.replace("sp; ", "sp; " + "nop; " * 12) for code in SNIPPETS if "r12, sp;" in code]
INPUTS = ["r0", "r1", "r2", "r3", "r12"]
FLAG_FIELDS = {"n": (31, 1), "z": (30, 1), "c": (29, 1), "v": (28, 1), "q": (27, 1), "ge": (16, 15)}
EDGES = [0, 1, 31, 32, 33, 0x100, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF]

# Code -> what is reported when r0 and the flags are secret.
LEAKS = {
    "cbz r0, 1f; nop; 1:": "a branch",
    "beq 1f; nop; 1:": "a branch",
    "it ne; bxne lr": "a branch",
    "it eq; ldreq r1, [sp]": "a branch",
    "it eq; moveq r1, #4; ldrb r1, [sp, r1]": "an address",
    "ldm r0, {r1, r2}": "an address",
    "str r1, [r0, #4]": "an address",
    "vmov s0, r0; vmov r1, s0; ldr r1, [r1]": "an address",
    "udiv r1, r1, r0": "a division",
    "it eq; moveq r1, #4": None,
    "push {r0}; strb r1, [sp, #1]; ldrb r1, [sp, #1]; pop {r0}; cbz r1, 1f; nop; 1:": None,
    "movs r1, #1; tbb [pc, r1]; .byte 1, 2; cbz r0, 1f; nop; nop; 1:": None,
}
UNFOLLOWABLE = {
    "qadd r0, r1, r2": "is not supported",
    "ldrex r0, [sp]": "is not supported",
    ".short 0xffff, 0xffff": "no Thumb-2 instruction",
    "mov r1, sp; adds r1, #2; ldm r1, {r1, r2}": "needs an aligned address",
    "movs r1, #16; ldr r1, [r1]": "outside the image",
    ".inst.w 0xe9cd0f00": "`strd r0, pc, .*no defined effect",
    ".inst.w 0xf88df000": "`strb pc, .*no defined effect",
    ".inst.w 0xe9dd0f00": "`ldrd r0, pc, .*no defined effect",
    ".inst.w 0xe8ff0102": "`ldrd r0, r1, .pc.*no defined effect",
    ".inst.w 0xfba10f01": "`umull r0, pc, .*no defined effect",
    ".inst.w 0xeddd1b00": "`vldr d17, .*no defined effect",
    "bx r0": "jumps to a secret address",
    "1: push {r0-r7}; b 1b": "stack pointer leaves",
}
FAR_JUMP = "push {lr}; bl 1f; pop {pc}; 1: push {r0, r1, lr}; bl 2f; nop; 2: pop {r0, r1, pc}"
ALL_CODE = [*SNIPPETS, *LEAKS, *UNFOLLOWABLE, FAR_JUMP]
NAMES = {code: f"snippet{i}" for i, code in enumerate(ALL_CODE)}


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    source = tmp_path_factory.mktemp("snippets") / "snippets.S"
    functions = (f".thumb_func\n{name}: {code}\nbx lr\n" for code, name in NAMES.items())
    source.write_text(".syntax unified\n.thumb\n" + "".join(functions))
    return toolchain_or_skip(fpu=True).build([source], source.with_suffix(".elf"))


def track(processor, image, code, state):
    processor.prepare_call([])
    processor.registers.update(state)
    processor.run(image.symbols[NAMES[code]] & ~1, {RETURN})
    return {name: processor.registers[name] for name in state}


def emulate(machine, code, state):
    flags = sum(state[name] << at for name, (at, _) in FLAG_FIELDS.items())
    registers = {name: state[name] for name in INPUTS} | {"flags": flags}
    after = machine.call(NAMES[code], registers=registers).registers
    fields = {name: after["flags"] >> at & mask for name, (at, mask) in FLAG_FIELDS.items()}
    return {name: after[name] for name in INPUTS} | fields


def random_state(rng):
    words = {name: rng.choice([rng.choice(EDGES), rng.getrandbits(32)]) for name in INPUTS}
    return words | {name: rng.randint(0, mask) for name, (_, mask) in FLAG_FIELDS.items()}


def test_whatever_is_called_public_has_the_value_that_unicorn_gives(elf):
    rng, machine = random.Random(1), Machine(elf)
    processor = Processor(machine.image)
    for code in SNIPPETS:
        states = [random_state(rng) for _ in range(6)]
        runs = [(state, emulate(machine, code, state)) for state in states]
        for hidden, (state, expected) in itertools.product([None, *INPUTS, *FLAG_FIELDS], runs):
            known = state | {hidden: SECRET} if hidden else state
            tracked = track(processor, machine.image, code, known)
            public = {name: value for name, value in tracked.items() if value >= 0 or not hidden}
            assert public == {name: expected[name] for name in public}, (code, state, hidden)


@pytest.mark.quick
def test_every_operation_in_the_tables_is_compared():
    words = set(" ".join(SNIPPETS).split())
    tables = {*arithmetic.VALUES, *arithmetic.PRODUCTS, *arithmetic.SUMS}
    assert {name for name in tables if not {name, name + "s"} & words} == set()


def with_secrets(elf, code):
    image = Image(elf)
    processor = Processor(image)
    track(processor, image, code, dict.fromkeys(["r0", *FLAG_FIELDS], SECRET) | {"r1": 0})
    return processor


@pytest.mark.quick
@pytest.mark.parametrize("code", LEAKS)
def test_a_dependence_on_a_secret_is_reported(elf, code):
    assert list(with_secrets(elf, code).leaks.values()) == ([LEAKS[code]] if LEAKS[code] else [])


@pytest.mark.quick
@pytest.mark.parametrize("code", UNFOLLOWABLE)
def test_code_that_cannot_be_followed_is_never_passed(elf, code):
    with pytest.raises(Stuck, match=UNFOLLOWABLE[code]):
        with_secrets(elf, code)


@pytest.mark.quick
def test_a_word_keeps_its_public_bytes():
    parts = (0x12, SECRET, 0, 0xFF)
    assert split(join(parts)) == parts
    assert join(parts) < 0
    assert join(parts) & 3
    assert join([SECRET] * 4) == SECRET


def test_any_encoding_is_either_followed_or_refused(monkeypatch):
    monkeypatch.setattr("opaquegen.hil.verify.secrets.processor.MAX_BLOCKS", 3)
    rng, outcomes = random.Random(0), set()

    def field():
        return rng.choice([15, 15, 13, 0, *rng.sample(range(16), 4)])  # PC and SP cause the trouble

    for _ in range(5000):
        first = rng.choice([rng.randrange(0xE800), *[rng.randrange(0xE80, 0x1000) << 4] * 4])
        halves = [first | field(), sum(field() << 4 * i for i in range(4)), 0x4770, 0x4770]
        code = Segment(0x1000, b"".join(half.to_bytes(2, "little") for half in halves), False)
        processor = Processor(SimpleNamespace(segments=[code], offset_table=None))
        processor.prepare_call([])
        values = [SECRET, 0, processor.entry_sp - 64]
        processor.registers.update({f"r{n}": rng.choice(values) for n in range(13)})
        try:
            outcomes.add(processor.run(0x1000, {RETURN}))
        except Stuck:
            outcomes.add("refused")
    assert outcomes == {RETURN, "refused"}


@pytest.mark.quick
def test_a_body_that_jumps_by_bl_is_still_seen_to_return(elf):
    processor = with_secrets(elf, FAR_JUMP)
    assert processor.registers["body_lowest"] == processor.entry_sp - 16
