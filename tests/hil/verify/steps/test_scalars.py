"""The scalar operations are proved as wholes, and a wrong chain of right routines is refused."""

import re
import shutil
from itertools import product

import pytest

from opaquegen.codegen.options import PROFILES, SCALAR_REDUCTIONS
from opaquegen.codegen.parts.scalar.divsteps import LOST_BITS
from opaquegen.codegen.words.contract import to_words
from opaquegen.reference.scalar import ORDER
from support.contracts import all_proved, discharge, outcomes
from support.steps import with_edits

SOURCES = ["og_scalar*.[cS]", "og_bytes.c"]
FIELD_SOURCES = ["og_field*.[cS]", "og_scalar_routines.S", "og_bytes.c"]
OPERATIONS = [
    f"og_sc_{name}" for name in ("from_bytes", "from_wide", "add", "mul", "is_canonical", "invert")
]
SCALAR_C, INVERSION_C = "og_scalar.c", "og_scalar_inversion.c"

TARGETS = ("cortex-m4", "cortex-m4f", "cortex-m0")
ALL_BUILDS = list(product(TARGETS, PROFILES, SCALAR_REDUCTIONS, ("gcc", "clang"), "2s"))
SAMPLE = [
    ("cortex-m4", "fast", "montgomery", "gcc", "2"),
    pytest.param(("cortex-m4", "small", "barrett", "gcc", "s"), marks=pytest.mark.slow),
    pytest.param(("cortex-m0", "fast", "montgomery", "clang", "2"), marks=pytest.mark.slow),
]


def pytest_generate_tests(metafunc):
    if "build" in metafunc.fixturenames:
        builds = ALL_BUILDS if metafunc.config.getoption("exhaustive") else SAMPLE
        metafunc.parametrize("build", builds, ids="-".join)


def test_the_operations_are_proved(tree, tmp_path, build):
    target, profile, reduction, compiler, level = build
    source, files, symbols = tree(target, profile, scalar_reduction=reduction), SOURCES, OPERATIONS
    if (source / "src/og_field_inversion.c").exists():
        files, symbols = files + FIELD_SOURCES, [*symbols, "og_fe_invert"]
    reports = discharge(source, tmp_path, files, symbols, compiler=compiler, level=level)
    assert outcomes(reports) == all_proved(symbols)


def test_they_are_only_tested_unless_their_routines_are_proved(tree, tmp_path):
    reports = discharge(tree(), tmp_path, SOURCES, OPERATIONS, routines=False)
    assert {each.outcome for each in reports.values()} == {"not proved"}


def with_batches(count):
    """Edits that change the number of batches, and adjust the first cofactor to it."""
    scale = ", ".join(map(hex, to_words(pow(2, LOST_BITS * (count + 1), ORDER), 8)))
    return {"BATCHES = 20": f"BATCHES = {count}", r"(scale\[8\] = \{).*?\}": rf"\g<1>{scale}}}"}


def report_on(source, folder, symbol, name, edits, files=SOURCES):
    return discharge(source, folder, files, [symbol], {name: edits})[symbol]


def test_too_few_batches_are_refused(tree, tmp_path):
    report = report_on(tree(), tmp_path, "og_sc_invert", INVERSION_C, with_batches(19))
    assert report.outcome == "failed"
    assert "570 divsteps, in 19 batches" in report.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ({"BATCHES = 20": "BATCHES = 22"}, "not shown congruent"),
        ({"PER_BATCH = 10": "PER_BATCH = 9"}, "a batch takes 27 divsteps"),
        ({"PER_BATCH = 10": "PER_BATCH = 11"}, "more than 30 divsteps"),
        ({r"\(uint32_t\)-1": "(uint32_t)-2"}, "starts from a delta"),
        ({r"batch\[V\] =": "batch[ZETA] = ~0u; batch[V] ="}, "starts from a delta"),
        ({r"batch\[V\] = batch\[Q\]": "batch[V]"}, "does not start from f, g and 1"),
        ({"0x14def9de": "0x14def9df"}, "neither (f, g) nor (d, e)"),
        ({r"next->g, &batch\[Q\]": "next->g, &batch[V]"}, "no row of a batch's matrix"),
        ({r"cofactor, &batch\[Q\]": "cofactor, &batch[U]"}, "neither (f, g) nor (d, e)"),
        (
            {r"og_sc_reduce\(r->word, last->d": "og_sc_reduce(r->word, last->e"},
            "not shown congruent",
        ),
        ({r"og_sc_mul\(r, r, &sign\);": ""}, "not shown congruent"),
    ],
)
def test_a_wrong_inversion_is_refused(tree, tmp_path, edits, reason):
    report = report_on(tree(), tmp_path, "og_sc_invert", INVERSION_C, edits)
    assert report.outcome == "failed"
    assert reason in report.reason


def test_more_batches_than_needed_are_proved(tree, tmp_path):
    report = report_on(tree(), tmp_path, "og_sc_invert", INVERSION_C, with_batches(21))
    assert (report.outcome, report.reason) == ("proved", "")


REDUCE_SUM = r"(og_sc_sum\(r->word, a->word, b->word\);)\s*og_sc_reduce\(r->word, r->word\);"
# With the result in a, this has lost a before it reads it again.
NOT_IN_PLACE = r"og_sc_reduce(r->word, b->word); og_sc_sum(r->word, a->word, r->word);"
BACK_DOOR = r"\g<0> if (r->word[3] == 0x12345678) r->word[0] = 0;"
FAULTS = [
    ("og_sc_add", {REDUCE_SUM: r"\1"}, "its result is not shown to be below l"),
    ("og_sc_add", {r"og_sc_sum\(r->word, a->word, b->word\);": NOT_IN_PLACE}, "congruent"),
    ("og_sc_add", {REDUCE_SUM: BACK_DOOR}, "its result is not shown"),
    ("og_sc_from_wide", {r"radix, &wide\[8\]": "radix, &wide[7]"}, "congruent"),
    ("og_sc_from_wide", {r"radix, &wide\[8\]": "&wide[8], radix"}, "a of og_sc_montgomery"),
    ("og_sc_is_canonical", {r"bytes, sizeof encoded": "bytes, 31"}, "right for every input"),
]


@pytest.mark.parametrize(("symbol", "edits", "reason"), FAULTS)
def test_a_wrong_operation_is_refused(tree, tmp_path, symbol, edits, reason):
    report = report_on(tree(scalar_reduction="montgomery"), tmp_path, symbol, SCALAR_C, edits)
    assert report.outcome == "failed"
    assert reason in report.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("symbol", "edits", "reason"),
    [
        ("og_sc_invert", {"0x5cf5d3eb": "0x5cf5d3e9"}, "congruent"),
        ("og_sc_mul", {"row > 0": "row > 2"}, "congruent"),
        ("og_sc_mul", {r"og_sc_quotient\(q, x\);": r"if (row > 2) \g<0>"}, "the quotient of its x"),
        ("og_sc_mul", {r"remainder\(sum, x": "remainder(x + 1, x"}, "overlaps part of its result"),
    ],
)
def test_a_wrong_power_or_barrett_reduction_is_refused(tree, tmp_path, symbol, edits, reason):
    source = tree("cortex-m4", "small", scalar_reduction="barrett")
    report = report_on(source, tmp_path, symbol, SCALAR_C, edits)
    assert report.outcome == "failed"
    assert reason in report.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ({"BATCHES = 20": "BATCHES = 18"}, "in 18 batches"),
        ({r"og_fe_reduce\(out, a\)": "og_copy(out, a, sizeof *a)"}, "at most the modulus"),
        ({r"og_fe_reduce\(out, a\)": r"og_fe_mul(out, a, a); og_fe_reduce(out, out)"}, "operand"),
    ],
)
def test_a_wrong_field_inversion_is_refused(tree, tmp_path, edits, reason):
    name = "og_field_inversion.c"
    report = report_on(tree("cortex-m0"), tmp_path, "og_fe_invert", name, edits, FIELD_SOURCES)
    assert report.outcome == "failed"
    assert reason in report.reason


@pytest.mark.slow
def test_verify_refuses_18_batches_with_the_scale_adjusted(tree, tmp_path, opaquegen):
    """Such a tree inverts all but a few scalars correctly, so random tests do not find it."""
    copy = shutil.copytree(tree(), tmp_path / "tree")
    source = copy / "src" / INVERSION_C
    source.write_text(with_edits(source.read_text(), with_batches(18)))
    result = opaquegen("verify", copy, "--proofs-only", "--steps", "sc_invert")
    assert result.status == 1
    assert re.search(
        r"og_sc_invert: it takes 540 divsteps, in 18\s+batches", result.out + result.err
    )
