"""Installed outside the checkout, from a wheel or a git URL, the commands have all their files."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from zipfile import ZipFile

import pytest

from opaquegen import __version__
from support.tools import ROOT, needs

PACKAGES = {"cli": "", **{name: name for name in ("codegen", "hil", "reference", "templates")}}

USERS_TEST = """
from hypothesis import given, settings, strategies
from opaquegen.testing import field_elements

points = strategies.tuples(*[field_elements("p256")] * 3)

@settings(deadline=None)
@given(points, points)
def test_addition(og_formulas, p, q):
    og_formulas("curve").check("add", p, q)
"""


def run(*command, **settings):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in paths}


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    for name in [*PACKAGES, "tools", "tests"]:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def install(requirement, site):
    """Install into `site`, and check that it got exactly the files of the packaged folders."""
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, requirement)
    expected = {
        site / "opaquegen" / package / path
        for name, package in PACKAGES.items()
        for path in files_in(ROOT / name)
    }
    assert {site / "opaquegen" / path for path in files_in(site / "opaquegen")} == expected


def installed(site, code, cwd):
    """Run `code` with the copy in `site`. -S stops Python loading this clone's editable install."""
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    return run(sys.executable, "-S", "-c", code, cwd=cwd, env=os.environ | {"PYTHONPATH": path})


def command(*arguments, without=()):
    """Python code that runs `opaquegen` as if the modules in `without` were not installed."""
    return (
        f"import sys; sys.modules.update(dict.fromkeys({without!r})); "
        f"sys.argv[1:] = {arguments!r}; from opaquegen.main import main; main()"
    )


@pytest.mark.slow
def test_from_a_wheel(source, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    [wheel] = tmp_path.glob("*.whl")
    with ZipFile(wheel) as archive:
        top_folders = {name.split("/")[0] for name in archive.namelist()}
    assert top_folders == {"opaquegen", f"opaquegen-{__version__}.dist-info"}  # so no tools/

    site = tmp_path / "site"
    install(wheel, site)
    shutil.rmtree(source)

    hil_extra = ("capstone", "elftools", "pyocd", "serial", "unicorn", "ziglang")
    installed(site, command("generate", without=hil_extra), tmp_path)
    checked = installed(site, command("hil", "out/cortex-m4", "--soak", "1"), tmp_path)
    assert "PASSED" in checked.stdout

    shutil.copy(ROOT / "tests/support/p256.py", tmp_path)
    emit = "analyze", "p256.py:add", "--modulus", "p256", "--target", "cortex-m4", "--emit", "curve"
    installed(site, command(*emit, without=hil_extra), tmp_path)
    proved = installed(site, command("verify", "curve", "--json"), tmp_path).stdout
    verdict = json.loads(proved)["targets"]["cortex-m4"]
    assert {proof["symbol"]: proof["proved"] for proof in verdict["proofs"]}["og_p256_add"]
    assert verdict["ok"] and verdict["tested"]["covered"] == ["field", "formulas"]

    (tmp_path / "test_curve.py").write_text(USERS_TEST)
    tested = installed(
        site, "import pytest; raise SystemExit(pytest.main(['test_curve.py']))", tmp_path
    )
    assert "1 passed" in tested.stdout


@pytest.mark.slow
def test_from_a_git_url(source, tmp_path):
    needs("git")
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        run("git", *arguments, cwd=source)
    install(f"git+{source.as_uri()}", tmp_path / "site")
    printed = installed(tmp_path / "site", command("--version"), tmp_path).stdout
    assert printed == f"opaquegen {__version__}\n"
