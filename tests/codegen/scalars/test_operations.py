"""The oracle against og_scalar.h, as host C and as assembly, for every reduction and profile."""

import ctypes
import itertools
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from opaquegen.codegen import Options
from opaquegen.codegen.arithmetic import arithmetic_files
from opaquegen.codegen.options import PROFILES, SCALAR_REDUCTIONS
from opaquegen.codegen.parts import with_needs
from opaquegen.codegen.parts.scalar import divsteps
from opaquegen.codegen.targets import TARGETS
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import usual_toolchain
from opaquegen.reference import scalar as oracle
from opaquegen.reference.scalar import ORDER
from opaquegen.testing import integers_below
from support.callers import EmulatorCaller, HostCaller
from support.host import build_library, library_path

# Found by a beam search over the low bits. Random scalars need about 508 steps, give or take 4.
SLOW_TO_INVERT = [
    0x0CDADE678341ACE7E28A157935F809744860C251AA7CFC599580C4938913E73E,
    0x0E26F55659B5FBEBA35DC194CE5009744860C251AA7CFC599580C4938913E73E,
]
EDGES = [0, 1, 2, ORDER - 1, ORDER, ORDER + 1, 2**252 - 1, 2**252, 15 * ORDER, 2**256 - 1]


def near_multiples(limit):
    multiples = integers_below(limit // ORDER + 1, ORDER).map(lambda k: k * ORDER)
    return st.builds(lambda x, step: (x + step) % limit, multiples, st.integers(-2, 2))


any_scalar = st.sampled_from(EDGES) | integers_below(2**256, ORDER) | near_multiples(2**256)
any_wide = integers_below(2**512, ORDER) | near_multiples(2**512)


def build_scalars(options, folder):
    """Build the scalar part alone, which takes a fraction of the time of a tree."""
    recipe = replace(options.recipe, parts=with_needs(["scalar"]))
    files = arithmetic_files(recipe)
    for part in recipe.parts:
        files |= part.files(recipe)
    for path, text in (files | {"src/og_bodies.h": ""}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    sources = [folder / path for path in files if path.endswith((".c", ".S"))]
    if not recipe.target.runs_on_host:
        toolchain = usual_toolchain(options)
        toolchain.build(sources, folder / "scalars.elf", [folder / "include"])
    else:
        build_library(sources, folder, [folder / "include"])


class Scalars:
    """Calls functions of the form f(out, inputs...) on integers."""

    def __init__(self, caller):
        self.caller = caller

    def put(self, number, size=32, misalign=0):
        return self.caller.alloc(number.to_bytes(size, "little"), misalign)

    def call(self, function, out, *inputs):
        self.caller.call(function, out, *inputs)
        result = int.from_bytes(self.caller.read(out, 32), "little")
        self.caller.free_all()
        return result

    def binary(self, function, a, b, overwritten, misalign=0):
        places = [self.put(number, misalign=misalign) for number in (a, b, 2**256 - 1)]
        return self.call(function, places[overwritten], *places[:2])

    def invert(self, a):
        place = self.put(a, misalign=1)
        return self.call("og_scalar_invert_body", place, place)


@pytest.fixture(
    scope="module",
    params=list(itertools.product(TARGETS, PROFILES, SCALAR_REDUCTIONS)),
    ids="-".join,
)
def scalars(request, built_once):
    options = Options(*request.param)
    folder = built_once(f"scalars-{'-'.join(request.param)}", lambda to: build_scalars(options, to))
    if not options.recipe.target.runs_on_host:
        return Scalars(EmulatorCaller(Machine(folder / "scalars.elf")))
    return Scalars(HostCaller(ctypes.CDLL(str(library_path(folder)))))


@settings(max_examples=60)
@given(wide=any_wide, misalign=st.integers(0, 3))
@example(wide=2**512 - 1, misalign=0)
@example(wide=2**512 // ORDER * ORDER, misalign=1)
@example(wide=2**512 // ORDER * ORDER - 1, misalign=2)
def test_wide_reduction(scalars, wide, misalign):
    place = scalars.put(wide, 64, misalign)
    expected = oracle.from_bytes(wide.to_bytes(64, "little"))
    assert scalars.call("og_scalar_reduce_body", place, place) == expected


@settings(max_examples=60)
@given(a=any_scalar, b=any_scalar, overwritten=st.integers(0, 2))
def test_products_and_sums(scalars, a, b, overwritten):
    assert scalars.binary("og_scalar_mul_body", a, b, overwritten, misalign=3) == a * b % ORDER
    a, b = a % ORDER, b % ORDER
    assert scalars.binary("og_sc_mul", a, b, overwritten) == a * b % ORDER
    assert scalars.binary("og_sc_add", a, b, overwritten) == (a + b) % ORDER


def test_products_of_every_pair_of_edges(scalars):
    for a, b in itertools.product(EDGES, repeat=2):
        assert scalars.binary("og_scalar_mul_body", a, b, overwritten=2) == a * b % ORDER


def test_inversion_of_edges_and_slow_scalars(scalars):
    for a in EDGES + SLOW_TO_INVERT:
        assert scalars.invert(a) == oracle.invert(a)


@settings(max_examples=20)
@given(a=any_scalar)
def test_inversion(scalars, a):
    assert scalars.invert(a) == oracle.invert(a)


def test_predicates(scalars):
    for a in EDGES + [1 << 32 * word for word in range(8)]:
        assert scalars.caller.call("og_sc_is_canonical", scalars.put(a, misalign=1)) == (a < ORDER)
        assert scalars.caller.call("og_sc_is_zero", scalars.put(a % ORDER)) == (a % ORDER == 0)


@pytest.mark.parametrize("a", SLOW_TO_INVERT)
def test_the_slow_scalars_need_all_batches_but_the_last(a):
    zeta, f, g, steps = divsteps.FIRST_ZETA, ORDER, a, 0
    while g:
        zeta, matrix = divsteps.divstep(zeta, odd=g % 2 == 1)
        f, g = ((x * f + y * g) // 2 for x, y in matrix)
        steps += 1
    assert abs(f) == 1
    assert (divsteps.BATCHES - 2) * divsteps.BATCH_STEPS < steps <= divsteps.STEP_BOUND


def test_the_public_inversion_keeps_its_cycle_budget(machine):
    core = machine()
    place = core.alloc(oracle.to_bytes(SLOW_TO_INVERT[0]))
    assert core.call("og_scalar_invert", place, place, timed=True).cost.cycles <= 50_000
    assert core.read(place, 32) == oracle.to_bytes(oracle.invert(SLOW_TO_INVERT[0]))
