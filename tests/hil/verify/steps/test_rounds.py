"""SHA-512's compression and ChaCha20's block are proved as built, and refused when wrong."""

from itertools import product

import pytest

from opaquegen.codegen.options import PROFILES
from support.contracts import all_proved, discharge, outcomes

SHA512, CHACHA20 = "og_sha512_compress", "og_chacha20_block"
SOURCES = {SHA512: ["og_sha512_compress.*", "og_sha512_rounds.S"], CHACHA20: [f"{CHACHA20}.*"]}

TREES = [
    *((target, None, None) for target in ("cortex-m4", "cortex-m4f", "cortex-m0")),
    *((target, None, "r9") for target in ("cortex-m4", "cortex-m4f", "cortex-m0")),
    *(("portable", core, None) for core in ("cortex-m4", "cortex-m0")),
]
ALL_BUILDS = [
    (target, core, reserve, profile, compiler, level)
    for (target, core, reserve), profile, compiler, level in product(
        TREES, PROFILES, ("gcc", "clang"), "2s"
    )
    # A compiler has little say in assembly, and a reserved register changes only that.
    if not (reserve or target.startswith("cortex-m4")) or (compiler, level) == ("gcc", "2")
]
SAMPLE = [
    ("cortex-m4", None, None, "fast", "gcc", "2"),
    pytest.param(("cortex-m0", None, None, "small", "clang", "s"), marks=pytest.mark.slow),
    pytest.param(("portable", "cortex-m4", None, "fast", "clang", "2"), marks=pytest.mark.slow),
]


def pytest_generate_tests(metafunc):
    if "build" in metafunc.fixturenames:
        builds = ALL_BUILDS if metafunc.config.getoption("exhaustive") else SAMPLE
        metafunc.parametrize("build", builds, ids=lambda build: "-".join(filter(None, build)))


def test_the_rounds_are_proved(tree, tmp_path, build):
    target, core, reserve, profile, compiler, level = build
    source, symbols = tree(target, profile, reserve=reserve), list(SOURCES)
    files = SOURCES[SHA512] + SOURCES[CHACHA20]
    reports = discharge(source, tmp_path, files, symbols, compiler=compiler, level=level, core=core)
    assert outcomes(reports) == all_proved(symbols)


def first(pattern, replacement):
    """An edit of the first match alone."""
    return {rf"\A(.*?){pattern}": rf"\g<1>{replacement}"}


WRONG_CONSTANT = {"4a475817": "4a475816"}, "the low half of a after round 79"
ON_ARMV7EM = {
    "rotation": (first("ror #14", "ror #15"), "after round 0"),
    "constant": WRONG_CONSTANT,
    "carry": (first("adcs", "adds"), "the high half of"),
}
ON_ARMV6M = {
    "rotation": (first(", #14", ", #15"), "after round 0"),
    "carry": (first(r"adcs    r0, r4", "adds    r0, r0, r4"), "the high half of"),
}
IN_C = {
    "rotation": ({r"ROTATE\(x, 61\)": "ROTATE(x, 60)"}, "16"),  # W[16], or its round
    "constant": WRONG_CONSTANT,
    "carry": (
        {r"(load\(&state\[14\]\)) \+ h": r"\1 + (h >> 32 << 32) ^ (uint32_t)h"},
        "half of word 7 of the new state",
    ),
}
# ChaCha20's constant is an input, so the only number in its code is the count of rounds.
CHACHA20_IN_ASSEMBLY = {
    "rotation": (first("ror #24", "ror #23"), "of double round 1"),
    "constant": (first(r"(mov\w*(?:\.w)? +\w+), #10\b", r"\2, #9"), "of double round 10"),
    "carry": (first(r"add(?:\.w)?( +\w+, \w+, \w+, ror)", r"eor\2"), "of double round 1"),
}
CHACHA20_IN_C = {
    "rotation": ({r", 12\)": ", 13)"}, "the third sum in QUARTERROUND(0, 4, 8, 12)"),
    "constant": ({"turn < 10": "turn < 9"}, "of double round 10"),
    "carry": ({r"\+= input": "^= input"}, "word 0 of the block"),
}
ROUTINES = [
    ("cortex-m4", "fast", "og_sha512_compress.S", ON_ARMV7EM),
    ("cortex-m4", "fast", "og_chacha20_block.S", CHACHA20_IN_ASSEMBLY),
    ("cortex-m4", "small", "og_sha512_compress.S", ON_ARMV7EM),
    ("cortex-m4f", "fast", "og_sha512_compress.S", ON_ARMV7EM),
    *(("cortex-m0", profile, "og_sha512_rounds.S", ON_ARMV6M) for profile in PROFILES),
    *(
        ("cortex-m0", profile, "og_sha512_compress.c", {"constant": WRONG_CONSTANT})
        for profile in PROFILES
    ),
    ("cortex-m0", "fast", "og_chacha20_block.c", CHACHA20_IN_C),
    *(("portable", profile, "og_sha512_compress.c", IN_C) for profile in PROFILES),
]
FAULTS = [
    pytest.param(
        *(target, profile, name, edits, value),
        id=f"{target}-{profile}-{name}-{kind}",
        marks=() if (target, profile) == ("cortex-m4", "fast") else pytest.mark.slow,
    )
    for target, profile, name, faults in ROUTINES
    for kind, (edits, value) in faults.items()
]


def refusal(source, folder, name, edits):
    symbol = CHACHA20 if name.startswith(CHACHA20) else SHA512
    report = discharge(source, folder, SOURCES[symbol], [symbol], {name: edits})[symbol]
    assert report.outcome == "failed"
    return report.reason


@pytest.mark.parametrize(("target", "profile", "name", "edits", "value"), FAULTS)
def test_a_fault_is_refused_and_the_first_wrong_value_named(
    tree, tmp_path, target, profile, name, edits, value
):
    reason = refusal(tree(target, profile), tmp_path, name, edits)
    assert value in reason.partition("It misses")[2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("if (input[4] == 0x12345678) out[0] = 0;", "tests a flag that depends on its input"),
        ("uint32_t kept = out[1]; out[1] = out[2]; out[2] = kept;", "word 1 of its result"),
        ("out[16] = 0;", "outside its outputs"),
        ('__asm__ volatile("mov r11, %0" : : "r"(out[0]));', "returns with r11 changed"),
    ],
)
def test_right_sums_are_not_enough(tree, tmp_path, statement, reason):
    edits = {r"\}\s*\Z": f"{statement}\n}}\n"}
    if "r11" in statement:  # so that the compiler does not save it
        edits[r"\A"] = 'register unsigned taken __asm__("r11");\n'
    assert reason in refusal(tree("cortex-m0"), tmp_path, "og_chacha20_block.c", edits)


@pytest.mark.slow
def test_a_harmless_rewrite_is_proved(tree, tmp_path):
    edits = {
        r"(define CHOOSE\(x, y, z\)) [^\n]*": r"\1 (((x) & (y)) + (~(x) & (z)))",
        r"(define MAJORITY\(x, y, z\)) [^\n]*": r"\1 (((x) & (y)) | ((z) & ((x) | (y))))",
        r"t1 = h \+ (.*?) \+ w;": r"t1 = w + \1 + h;",
    }
    source, changes = tree("portable", "small"), {"og_sha512_compress.c": edits}
    reports = discharge(source, tmp_path, SOURCES[SHA512], [SHA512], changes)
    assert outcomes(reports) == all_proved([SHA512])
