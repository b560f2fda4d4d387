"""One formula with every operation, over many primes: proved and run on every target."""

import ctypes
import random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from opaquegen.codegen import analyze
from opaquegen.codegen.arithmetic import field_files, field_source_obligations
from opaquegen.codegen.formulas.library import Module
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.proof.obligations import require
from opaquegen.codegen.targets import TARGETS
from opaquegen.hil.cores import CORES
from opaquegen.hil.machine import Machine
from opaquegen.reference.field import Bit, invert, select, sqrt
from support.builds import toolchain_or_skip
from support.formulas import Host, assert_agrees, inputs_of
from support.host import build_library
from support.primes import random_case, random_prime, slow
from support.routines import STRICT


def everything(a, b, c, flip: Bit):
    mixed = 2 * a + b.square() - 121665 * c + 12 * a
    signed = (mixed * b - 3).negate_if(flip)
    is_square, root = sqrt(signed)
    total = abs(signed) + (a**13 - 2**100) + (a * b + a * c - b * c) * invert(c)
    return select(total.equals(a) | ~flip, -total, c), root, a.constant(-5), is_square & flip


def proved_and_built(program, target, folder):
    in_c = not target.prints_formulas(small=False, field=program.field)
    linkage = Linkage(program.field, (Module("og_formula", "A test.", (program,)),), in_c)
    files = target.finished(target.prelude() | field_files(target, linkage))
    require(field_source_obligations(target, linkage))
    if code := target.read_assembly(files):
        require(target.field_code_obligations(linkage, code))
    for path, text in files.items():
        (folder / path.removeprefix("src/")).write_text(text)
    sources = sorted(folder.glob("*.[cS]"))
    if target.runs_on_host:
        return Host(ctypes.CDLL(str(build_library(sources, folder, flags=STRICT))))
    core = CORES[target.core]
    toolchain = toolchain_or_skip(core=core, fpu=target.fpu, flags=STRICT)
    return Machine(toolchain.build(sources, folder / "formula.elf", []), core=core)


def check(modulus, target, folder):
    program = analyze(everything, modulus=modulus)._program
    built = proved_and_built(program, TARGETS[target], folder)

    @settings(max_examples=12, phases=[Phase.generate])
    @given(inputs_of(program), st.booleans())
    def agrees(inputs, in_place):
        assert_agrees(built, everything, program, inputs, in_place)

    agrees()


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "modulus",
    [
        "p256",
        17,
        *map(slow, ["secp256k1", "2^448-2^224-1", "2^521-1"]),
        *(random_case(bits, pytest.mark.slow) for bits in (96, 155, 286)),
    ],
)
def test_on_every_target(modulus, target, tmp_path):
    check(modulus, target, tmp_path)


@pytest.mark.parametrize(
    "modulus",
    [
        "2^127-1",
        3,
        *map(slow, ["2^64-2^32+1", "2^130-5", "p224", "2^251-9", "2^414-17"]),
        *(random_case(bits, pytest.mark.slow) for bits in (255, 521)),
    ],
)
def test_on_the_cortex_m4(modulus, tmp_path):
    check(modulus, "cortex-m4", tmp_path)


@pytest.mark.slow
def test_primes_of_random_lengths(request, tmp_path_factory):
    chooser = random.Random(0)
    count, most_bits = (100, 521) if request.config.getoption("--exhaustive") else (2, 200)
    for seed in range(count):
        prime = random_prime(chooser.randint(3, most_bits), seed)
        for target in TARGETS:
            check(prime, target, tmp_path_factory.mktemp(target))
