"""What a test may need from outside the project: programs, and the standards' vector files.

A test skips when what it needs is missing. In CI a skip fails, unless its reason is
`NO_SHARED_FOLDER`.
"""

import json
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# The standards' full vector files are not part of the project. A maintainer keeps them here.
SHARED = ROOT.parent / "shared"
NO_SHARED_FOLDER = "the published vector files are optional, and there is no ../shared folder"


def needs(*programs):
    for program in programs:
        if shutil.which(program) is None:
            pytest.skip(f"needs {program} on PATH")


def shared_vector_file(name):
    if not SHARED.exists():
        pytest.skip(NO_SHARED_FOLDER)
    path = SHARED / "vectors" / name
    if not path.is_file():
        pytest.skip(f"needs the published vector file ../shared/vectors/{name}")
    return path


def shared_vectors(name):
    return json.loads(shared_vector_file(name).read_text())
