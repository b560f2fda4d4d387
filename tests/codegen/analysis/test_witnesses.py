"""Witnesses are found where they are promised, and hold on machine code."""

import re
import shutil

import pytest

from opaquegen.codegen import Options, analyze, analyze_library, force
from opaquegen.codegen.analysis.rational import Rational
from opaquegen.codegen.arithmetic import linkages
from opaquegen.hil.machine import Machine
from opaquegen.reference.field import P, select
from support.builds import toolchain_or_skip
from support.formulas import call

DECODING_AND_ENCODING = [
    "og_point_canonical",
    "og_point_from_field",
    "og_point_to_field",
    "og_batch_join",
    "og_batch_leave",
]


def with_reduction_removed(source, function, number):
    """Blank a function's `number`th call to a reduction. The value stays in r0-r7 as it was."""
    start = source.index(f"FUNCTION {function}\n")
    body = source[start : source.index(f"END {function}\n")]
    found = list(re.finditer(r"bl +og_fe_reduce\w*", body))[number]
    return source[: start + found.start()] + "nop.w" + source[start + found.end() :]


def test_each_reduction_in_decoding_and_encoding_has_a_witness_that_breaks_the_assembly(
    tree, tmp_path
):
    folder = shutil.copytree(tree(), tmp_path / "tree")
    formulas, toolchain = folder / "src/og_point_formulas.S", toolchain_or_skip()
    original = formulas.read_text()
    others = [folder / "src/og_field_routines.S", folder / "src/og_power_formulas.S"]
    objects = toolchain.compile(others, tmp_path, [])
    programs = {p.name: p for linkage in linkages(Options().recipe) for p in linkage.programs}

    def build(source):
        formulas.write_text(source)
        toolchain.link([*objects, *toolchain.compile([formulas], tmp_path, [])], tmp_path / "f.elf")
        return Machine(tmp_path / "f.elf")

    intact, analyses = build(original), analyze_library()
    for name in DECODING_AND_ENCODING:
        witnesses = [reduction.witness for reduction in analyses[name].reductions]
        assert witnesses and all(witnesses), name
        # The assembly may reorder steps, so match witnesses and calls as sets.
        broken = [build(with_reduction_removed(original, name, n)) for n in range(len(witnesses))]
        for witness in witnesses:
            assert call(intact, programs[name], witness.inputs)[witness.output] == witness.right
            results = [call(m, programs[name], witness.inputs)[witness.output] for m in broken]
            assert witness.wrong in results, name


def test_a_rare_witness_for_a_users_formula_is_solved_for():
    def formula(a):
        return (a * a * a + 12345).square().is_negative()

    analysis = analyze(formula)
    witness = analysis.reductions[0].witness
    [a] = witness.inputs.values()
    assert (a**3 + 12345) ** 2 % P < 2**16
    assert analysis.run(witness.inputs) == {"returned": witness.right}
    assert analysis.run(witness.inputs, without=0) == {"returned": witness.wrong}


def test_a_forced_routine_may_rest_on_a_reduction():
    def formula(a, b):
        is_zero = a.is_zero()
        return force("sub_tight", b - a), is_zero

    [reduction] = analyze(formula).reductions
    assert reduction.witness.inputs["a"] in (P, 2 * P)


def test_no_witness_is_claimed_for_a_needless_reduction():
    def formula(a):
        return select((a * a).is_negative(), a, a)

    analysis = analyze(formula)
    assert analysis.reductions[0].witness is None
    assert "No witness was found" in analysis._repr_html_()


@pytest.mark.parametrize("roots", [[], [5], [0, 7, P - 1], [1, 4, 9, 16]])
def test_root_finding(roots):
    x = Rational.unknown(P)
    function = x * x + Rational.constant(-2, P)  # 2 is not a square
    for root in roots:
        function = function * (x + Rational.constant(-root, P))
    assert function.roots() == roots
