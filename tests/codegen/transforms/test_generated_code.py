"""A transform's C and Thumb-2 compute its definition, within the bounds that its plan states."""

import random
import struct
from dataclasses import replace

import pytest

from opaquegen.codegen import Options
from opaquegen.codegen.transforms.definition import Ring, Transform
from opaquegen.codegen.transforms.multipliers import Plantard16
from opaquegen.codegen.transforms.plan import plan
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import usual_toolchain
from opaquegen.hil.verify.machine_code import MachineCode
from support.mutants import write_files
from support.transforms import IN_THE_LIBRARY, STRAINED, files_of

TRANSFORMS = (*STRAINED, *IN_THE_LIBRARY)
BUILDS = [
    pytest.param(Options("cortex-m4"), id="assembly"),
    pytest.param(Options("cortex-m4", reserve="r9"), id="without r9"),
    pytest.param(Options("portable"), id="C", marks=pytest.mark.slow),
    pytest.param(Options("cortex-m0"), id="C with no long multiply", marks=pytest.mark.slow),
]


def by_definition(transform, f):
    rows = map(transform.row, range(256))
    return [sum(weight * f[i] for i, weight in row.items()) % transform.ring.q for row in rows]


def polynomials(bound):
    draw = random.Random(bound)
    yield [bound] * 256
    yield [-bound] * 256
    yield [draw.choice([-bound, bound]) for _ in range(256)]
    yield [draw.randint(-bound, bound) for _ in range(256)]


def built(options, transforms, folder):
    (folder / "src").mkdir()
    for transform in transforms:
        write_files(folder, files_of(transform, options.recipe.target))
    toolchain = usual_toolchain(options)
    elf = toolchain.build(sorted(folder.glob("src/*.[cS]")), folder / "transforms.elf")
    return Machine(elf, core=toolchain.core)


def test_the_linked_bytes_are_proved(tmp_path):
    options = Options("cortex-m4", reserve="r9")
    target = options.recipe.target
    code = MachineCode(built(options, STRAINED, tmp_path).image, target)
    for transform in STRAINED:
        [obligation] = target.transform_code_obligations(transform, code)
        assert obligation.failure() is None


@pytest.mark.parametrize("options", BUILDS)
def test_the_code_computes_the_definition(options, tmp_path):
    machine = built(options, TRANSFORMS, tmp_path)
    for transform in TRANSFORMS:
        layout = struct.Struct("<256" + {16: "h", 32: "i"}[transform.multiplier.bits])
        for f in polynomials(transform.input_bound):
            address = machine.alloc(layout.pack(*f))
            assert not machine.call(transform.symbol, address).clobbered
            result = layout.unpack(machine.read(address, layout.size))
            assert [x % transform.ring.q for x in result] == by_definition(transform, f)
            assert max(map(abs, result)) <= plan(transform).output_bound <= transform.output_bound


@pytest.mark.quick
@pytest.mark.parametrize(("forward", "inverse"), [STRAINED[:2], STRAINED[2:]], ids=["8", "7"])
def test_the_definition_is_the_remainders_and_the_inverse_undoes_it(forward, inverse):
    ring = forward.ring
    f = [random.Random(i).randrange(ring.q) for i in range(256)]
    transformed, degree = by_definition(forward, f), 256 // ring.factors
    for factor in (0, 1, 77, ring.factors - 1):
        remainder = list(f)
        for i in range(255, degree - 1, -1):  # long division by X^degree - point
            remainder[i - degree] += remainder[i] * ring.point(factor) % ring.q
        expected = [x % ring.q for x in remainder[:degree]]
        assert transformed[degree * factor : degree * (factor + 1)] == expected
    assert by_definition(inverse, transformed) == [x * inverse.scale % ring.q for x in f]


@pytest.mark.quick
def test_reductions_appear_only_when_the_bounds_need_them():
    wide = STRAINED[0]
    assert plan(replace(wide, input_bound=2**23, output_bound=2**30)).reduced == 0
    assert plan(replace(wide, input_bound=2**23)).reduced == 256
    assert plan(wide).reduced > 256


@pytest.mark.quick
def test_what_cannot_be_done_is_refused():
    narrow = STRAINED[2]
    with pytest.raises(ValueError, match="cannot promise less than 1665"):
        plan(replace(narrow, output_bound=1000))
    with pytest.raises(ValueError, match="do not fit in 16 bits"):
        plan(replace(narrow, input_bound=40000))
    with pytest.raises(ValueError, match="is not -1"):
        Ring(3329, 16, 7)
    with pytest.raises(ValueError, match="different moduli"):
        Transform("mixed", narrow.ring, Plantard16(7681), 1, 9999)
    with pytest.raises(ValueError, match="not an inverse"):
        replace(narrow, scale=2)
