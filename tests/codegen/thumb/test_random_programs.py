"""Random word programs, compiled to C and to Thumb-2, must agree with the interpreter."""

import pytest

from opaquegen.codegen.targets.arm.convention import Behind
from opaquegen.codegen.targets.armv7em.emitter.compiler import compile_routine
from opaquegen.codegen.words.interpreter import run
from support.builds import toolchain_or_skip
from support.random_programs import RandomProgram
from support.routines import InEmulator, OnHost


@pytest.fixture(scope="module")
def programs(request):
    count = 3000 if request.config.getoption("--exhaustive") else 200
    return [RandomProgram(seed) for seed in range(count)]


@pytest.fixture(scope="module")
def compiled(programs):
    return [
        compile_routine(program.routine, program.convention(), fpu=position % 3 == 0)
        for position, program in enumerate(programs)
    ]


def test_c_agrees_with_the_interpreter(programs, tmp_path):
    host = OnHost([program.routine for program in programs], tmp_path, flags=["-O0"])
    for program in programs:
        for overwritten in (None, "a", None, "a"):
            routine, arguments = program.routine, program.arguments()
            assert host.run(routine, arguments, overwritten) == run(routine, **arguments), (
                routine.name
            )


@pytest.mark.parametrize("compiler", [None, pytest.param("clang", marks=pytest.mark.slow)])
def test_assembly_agrees_with_the_interpreter_and_its_stated_costs(
    programs, compiled, compiler, tmp_path
):
    emulator = InEmulator(compiled, tmp_path, toolchain_or_skip(compiler, fpu=True))
    for program, code in zip(programs, compiled, strict=True):
        a_in_memory = isinstance(code.convention.operands["a"], Behind)
        for overwritten in (None, "a" if a_in_memory else None):
            arguments = program.arguments()
            expected = run(program.routine, **arguments)
            assert emulator.run(code, arguments, overwritten) == expected, code.symbol
        assert emulator.figures(code) == (code.cycles, code.stack, code.size), code.symbol


def test_the_programs_reach_the_awkward_paths(compiled):
    used = {instruction.mnemonic for code in compiled for instruction in code.instructions}
    assert used >= {"vmov", "ldrd", "strd", "movt", "ubfx", "orn", "ror", "rsbs", "smlal", "push"}
    assert max(code.stack for code in compiled) > 100
