"""The portable tree on this machine, under Valgrind, with its secrets marked undefined."""

import itertools
import re
import subprocess
from pathlib import Path

from opaquegen.hil.toolchain import public_functions, tree_sources
from support.tools import needs

DRIVER = Path(__file__).with_name("undefined_secrets.c")
SAMPLE = [("fast", "clang", "-O2"), ("small", "cc", "-Os")]
WHOLE = list(itertools.product(["fast", "small"], ["cc", "clang"], ["-O0", "-Os", "-O2", "-O3"]))
LEAKED = 42


def pytest_generate_tests(metafunc):
    if "compiler" in metafunc.fixturenames:
        builds = WHOLE if metafunc.config.option.exhaustive else SAMPLE
        metafunc.parametrize(("profile", "compiler", "level"), builds)


def test_valgrind_finds_the_planted_branch_and_no_other(tree, tmp_path, profile, compiler, level):
    needs("valgrind", compiler)
    source, program = tree("portable", profile), tmp_path / "program"
    wrap = "-Wl,--wrap=og_declassify,--wrap=og_declassify_block_choice"
    sources = [DRIVER, *tree_sources(source)]
    subprocess.run(
        [compiler, level, f"-I{source}/include", *sources, wrap, "-o", program], check=True
    )
    command = ["valgrind", "-q", f"--error-exitcode={LEAKED}", program]
    sound = subprocess.run(command, capture_output=True, text=True)
    assert sound.returncode == 0, sound.stderr
    assert subprocess.run([*command, "plant"], capture_output=True).returncode == LEAKED


def test_the_driver_uses_every_public_function(tree):
    assert set(public_functions(tree("portable"))) <= set(re.findall(r"\w+", DRIVER.read_text()))
