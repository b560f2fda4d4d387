"""The JavaScript packages that tests log in with. `conftest.py` loads this fixture."""

import shutil
import subprocess

import pytest

from support.tools import ROOT, needs

PINNED = ROOT / "tests/interop/node"


@pytest.fixture(scope="session")
def node_packages(built_once):
    """A copy of `tests/interop/node`, with the packages of its lock file installed."""
    needs("node", "npm")

    def install(folder):
        shutil.copytree(PINNED, folder, dirs_exist_ok=True)
        flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-update-notifier"]
        done = subprocess.run(["npm", "ci", *flags], cwd=folder, capture_output=True, text=True)
        if done.returncode != 0:
            pytest.skip(f"npm could not install the packages:\n{done.stderr}")

    return built_once("node-packages", install)
