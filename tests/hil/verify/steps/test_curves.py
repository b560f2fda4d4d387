"""The proof of the curve operations holds for every build, and refuses C that is ever wrong."""

import random
from itertools import product

import pytest

from opaquegen.codegen.arithmetic import code_obligations
from opaquegen.codegen.manifest import read_manifest
from opaquegen.hil.image import Image
from opaquegen.hil.machine import Machine
from opaquegen.hil.symbolic.contracts import Layer
from opaquegen.hil.verify.machine_code import MachineCode
from opaquegen.hil.verify.steps import prove_steps, subject_of
from opaquegen.reference import x25519
from opaquegen.reference.ristretto255 import GENERATOR, Element
from opaquegen.reference.scalar import ORDER
from support.steps import edited_image, rebuilt, with_edits
from tools.mutation.mutants import SiteKind, find_mutants

slow = pytest.mark.slow

M4, M4_SMALL, M0 = ("cortex-m4", "fast"), ("cortex-m4", "small"), ("cortex-m0", "fast")
LAYER_BELOW = {"og_sc_mul", "og_sc_add", "og_fe_invert"}


def curve_reports(build, elf, only=None, doubted=()):
    """What is said of the curve operations, given that the layers below are proved."""
    image, recipe = Image(elf), read_manifest(build.tree).recipe
    routines = code_obligations(recipe, MachineCode(image, recipe.target))
    subject = subject_of(image, build.toolchain.core, recipe, [each.symbol for each in routines])
    curves = {name for name, each in subject.contracts.items() if each.layer is Layer.CURVES}
    subject.proved = (subject.proved | LAYER_BELOW) - set(doubted)
    wanted = curves if only is None else set(only)
    return [each for each in prove_steps(subject, wanted).contracts if each.function in wanted]


BUILDS = list(
    product(["cortex-m4", "cortex-m4f", "cortex-m0"], ["fast", "small"], ["gcc", "clang"], "2s")
)
USUAL_BUILDS = [  # The command's own tests prove the default build.
    ("cortex-m4", "fast", "clang", "2"),
    ("cortex-m4f", "small", "gcc", "s"),
    ("cortex-m0", "fast", "gcc", "2"),
    ("cortex-m0", "small", "clang", "s"),
]


def pytest_generate_tests(metafunc):
    if "settings" in metafunc.fixturenames:
        builds = BUILDS if metafunc.config.getoption("exhaustive") else USUAL_BUILDS
        metafunc.parametrize("settings", builds, ids="-".join)


@slow
def test_every_operation_is_proved(arm_build, settings):
    target, profile, compiler, level = settings
    build = arm_build(target, profile, compiler=compiler, level=level)
    reports = curve_reports(build, build.elf)
    assert [(each.outcome, each.reason) for each in reports] == [("proved", "")] * 9


@pytest.mark.parametrize("doubted", ["og_fe_mul", "og_comb_add_affine", "og_sc_add"])
def test_nothing_is_proved_that_rests_on_what_is_not(arm_build, doubted):
    build = arm_build()
    [report] = curve_reports(build, build.elf, ["og_group_mul_base"], [doubted])
    assert (report.outcome, doubted in report.reason) == ("not proved", True)


RARE_DIGIT = r"\g<0> c->digits.word[2] ^= (uint32_t)(c->digits.word[5] == 0x12345678) << 9;"

# The tree, the file, its edits, the operation that fails, and what the failure says.
FAULTS = {
    "the recoding, on one scalar in 2^32": (
        M4, "og_comb.c", {r"c->negated = 0;": RARE_DIGIT}, "og_group_mul_base", "another multiple"
    ),
    "a branch in the recoding, on one scalar in 2^32": (
        M4, "og_comb.c", {r"og_sc_add\(&c": r"if (k->word[3] != 0x12345678) \g<0>"},
        "og_group_mul_pair", "another multiple",
    ),
    "the ladder's swaps, on one scalar in 2^32": (
        M4, "og_ladder.c", {r"scalar\[word\] & 1;": r"\g<0> swaps ^= swaps == 0xabcd1234;"},
        "og_montgomery_mul_clamped", "not swapped back",
    ),
    "a scalar's top bit is dropped": (
        M4, "og_group_ladder.c", {r"k->word, 253": "k->word, 252"},
        "og_group_mul", "another multiple",
    ),
    "a product that is not doubled": (
        M4, "og_group_ladder.c", {r"&half_k, p\);\s+og_point_double[^;]*;": "k, p);"},
        "og_group_mul", "not shown to come from a doubling",
    ),
    "an entry keeps its own scale": (
        M4, "og_comb.c", {r"og_fe_mul\(&table->t2d\[i\]": r"if (i != 6) \g<0>"},
        "og_group_mul_pair", "not scaled alike",
    ),
    "a loop that never ends": (
        M4, "og_comb.c", {r"i \+= PAIRS": "i = PAIRS"},
        "og_group_mul_pair", "still running after",
    ),
    "an index that may be out of range": (
        M4, "og_comb.c", {r" & \(ENTRIES - 1\);": ";"},
        "og_group_mul_base", "index of og_comb_add_affine is not shown to be below 8",
    ),
    "the largest batch overruns its array": (
        M4, "og_group.c", {r"og_batch_join\(&before\[i \+ 1\], &products\[i": r"\g<0> % 4"},
        "og_group_encode", "the inverse is not that of the denominators",
    ),
    "the last byte need not be canonical": (
        M4, "og_group.c", {r"canonical, bytes, 32": "canonical, bytes, 31"},
        "og_point_decode", "its result is not the oracle's",
    ),
    "s is not reduced before it is decoded": (
        M4, "og_group.c", {r"og_point_canonical\(s, s\);": ""},
        "og_group_encode_and_decode", "is not shown to be canonical",
    ),
    "a hashed point is not normalised": (
        M4, "og_group.c", {r"og_point_normalise\(p, p\);": ""},
        "og_point_from_hash", "not shown to be normalised",
    ),
    "bit 255 of a hash is kept": (
        M4, "og_group.c", {r"t.word\[7\] &= 0x7fffffff;": ""},
        "og_point_from_hash", "another multiple",
    ),
    "bit 255 of u is kept": (
        M4, "og_montgomery.c", {r"r->word\[7\] &= 0x7fffffff;": ""},
        "og_montgomery_mul_clamped", "bit 255 of u is not cleared",
    ),
    "the output is cleared before an input at its address is read": (
        M4, "og_montgomery.c", {r"load_255_bits\(&x, u\);": r"og_wipe(out, 32); \g<0>"},
        "og_montgomery_mul_clamped", "out is not shown to be the oracle's",
    ),
    "a wrong constant generator": (
        M4_SMALL, "og_group_ladder.c", {r"(\.e = \{\{0x)\w": r"\g<1>0"},
        "og_group_mul_base", "neither the identity nor the generator",
    ),
    "a formula in C reads the sign of an unreduced element": (
        M4_SMALL, "og_point_formulas.c",
        {r"(void og_point_to_field.*?)og_fe_reduce\(": r"\1og_fe_copy("},
        "og_group_mul", "og_point_to_field, which is not proved",
    ),
    "a formula in C subtracts a loose element as if it were tight": (
        M0, "og_ladder_formulas.c", {r"og_fe_sub_tight\(&out->b, x2, z2\)": (
            "og_fe_negate_if(z2, z2, 0); og_fe_sub_tight(&out->b, x2, z2)"
        )},
        "og_group_mul", "b of og_fe_sub_tight is not shown to be tight",
    ),
    "a formula in C overwrites an input that it still needs": (
        M0, "og_ladder_formulas.c", {r"og_fe_select\(a, ": r"og_fe_copy(&out->d, u); \g<0>"},
        "og_group_mul", "out is not what advance() in ladder.py computes",
    ),
}  # fmt: skip
QUICK_FAULTS = {
    "the recoding, on one scalar in 2^32",
    "the last byte need not be canonical",
    "the ladder's swaps, on one scalar in 2^32",
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK_FAULTS else slow) for name in FAULTS]
)
def test_a_fault_is_refused(arm_build, tmp_path, name):
    options, file, edits, function, words = FAULTS[name]
    build = arm_build(*options)
    [report] = curve_reports(build, edited_image(build, tmp_path, file, edits), [function])
    assert (report.outcome, words in report.reason) == ("failed", True), report.reason


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"0x3bfeec90": "0x3bfeec91"}, "entry 3 of a table is no sum of the generator's teeth"),
        # Here every entry is a sum of teeth, but the first two have changed places.
        (
            {rf"(\[4\] = .*?\.{name} = \{{)(.*?\}}\}},)(.*?\}}\}},)": r"\1\3\2"
             for name in ("y_plus_x", "y_minus_x", "t2d")},
            "another multiple",
        ),
    ],
    ids=["one bit", "two entries exchanged"],
)  # fmt: skip
def test_a_wrong_table_entry_is_refused(arm_build, tmp_path, edits, words):
    build = arm_build()
    table = with_edits((build.tree / "src/og_base_table.h").read_text(), edits)
    (tmp_path / "og_base_table.h").write_text(table)  # found first, beside the copy of og_comb.c
    elf = edited_image(build, tmp_path, "og_comb.c", {})
    [report] = curve_reports(build, elf, ["og_group_mul_base"])
    assert (report.outcome, words in report.reason) == ("failed", True), report.reason


REWRITES = {
    "the recoding adds before it multiplies": (
        "og_comb.c",
        {
            r"og_sc_mul\(&c->digits, k, &quarter\);\s+og_sc_add[^;]*;": (
                "og_sc twice; og_sc_add(&twice, &offset, &offset);"
                "og_sc_add(&twice, &twice, &twice); og_sc_add(&twice, &twice, k);"
                "og_sc_mul(&c->digits, &twice, &quarter);"
            )
        },
        "og_group_mul_base",
    ),
    "a sign by other logic": (
        "og_comb.c",
        {
            r"\*flip = c->negated [^;]*;": (
                "volatile uint32_t both = c->negated & bits >> 3, any = c->negated | bits >> 3;"
                "*flip = 1 - (any - both);"
            )
        },
        "og_group_mul_pair",
    ),
    "a ladder with leading zeros": (
        "og_group_ladder.c",
        {r"k->word, 253": "k->word, 256"},
        "og_group_mul",
    ),
    "the halves of a hash in the other order": (
        "og_group.c",
        {r"map_half\(p, hash\);(.*?)hash \+ 32": r"map_half(p, hash + 32);\1hash"},
        "og_point_from_hash",
    ),
}


@slow
@pytest.mark.parametrize("name", REWRITES)
def test_a_harmless_rewrite_is_proved(arm_build, tmp_path, name):
    file, edits, function = REWRITES[name]
    build = arm_build()
    [report] = curve_reports(build, edited_image(build, tmp_path, file, edits), [function])
    assert (report.outcome, report.reason) == ("proved", "")


MUTATED = ["og_comb.c", "og_group.c", "og_group_ladder.c", "og_ladder.c", "og_montgomery.c"]


def gives_right_results(build, elf):
    machine, draw = Machine(elf, core=build.toolchain.core), random.Random(0)
    k, other, digest = draw.randrange(ORDER), draw.randrange(ORDER), draw.randbytes(64)
    scalar, second = (machine.alloc(each.to_bytes(32, "little")) for each in (k, other))
    hashed, point, products, out = (machine.alloc(each) for each in (digest, 128, 5 * 128, 5 * 32))
    machine.call("og_point_from_hash", point, hashed)
    machine.call("og_group_mul", products, scalar, point)
    machine.call("og_group_mul_base", products + 128, scalar)
    machine.call(
        "og_group_encode_and_decode", out, products, point, machine.alloc(bytes(GENERATOR))
    )
    machine.call("og_group_mul_pair", products + 256, scalar, second, point)
    machine.call("og_group_encode", out + 32, products + 128, 3)
    machine.call("og_montgomery_mul_clamped", out + 128, hashed, hashed + 32)
    expected = [k * Element.from_hash(digest), k * GENERATOR, k * GENERATOR, other * GENERATOR]
    shared = x25519.x25519(digest[:32], digest[32:])
    return machine.read(out, 5 * 32) == b"".join(map(bytes, expected)) + shared


@slow
def test_a_mutant_that_is_proved_gives_right_results(arm_build, tmp_path, request):
    build = arm_build()
    assert gives_right_results(build, build.elf)
    sources = {name: (build.tree / "src" / name).read_bytes() for name in MUTATED}
    mutants = [
        (name, mutant)
        for name, source in sources.items()
        for mutant in find_mutants(name, source)
        if mutant.kind is not SiteKind.TABLE
    ]
    if not request.config.getoption("exhaustive"):
        mutants = random.Random(0).sample(mutants, 12)
    refused = 0
    for name, mutant in mutants:
        code = f"({mutant.code})" if mutant.kind is SiteKind.EXPRESSION else ";"
        text = sources[name][: mutant.start] + code.encode() + sources[name][mutant.end :]
        elf = rebuilt(build, tmp_path, name, text.decode())
        if any(each.outcome == "failed" for each in curve_reports(build, elf)):
            refused += 1
        else:
            assert gives_right_results(build, elf), mutant.name
    assert refused > len(mutants) / 2
