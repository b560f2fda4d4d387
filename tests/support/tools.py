"""What a test may need from outside the project. It skips without it; in CI a skip fails."""

import json
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PUBLISHED_VECTORS = ROOT.parent / "shared" / "vectors"


def needs(*programs):
    for program in programs:
        if shutil.which(program) is None:
            pytest.skip(f"needs {program} on PATH")


def shared_vector_file(name):
    path = PUBLISHED_VECTORS / name
    if not path.is_file():
        pytest.skip(f"needs the published vector file {name}")
    return path


def shared_vectors(name):
    return json.loads(shared_vector_file(name).read_text())
