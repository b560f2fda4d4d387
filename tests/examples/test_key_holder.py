"""A keyless server in one program, and its keys in another."""

import subprocess
from pathlib import Path

import pytest

from opaquegen.reference.known_answers.opaque import EXCHANGES
from support.tools import ROOT

EXAMPLE = ROOT / "examples/key-holder"
INPUTS = (
    *("request", "ke1", "record", "credential_id", "server_login_draws"),
    *("context", "client_identity", "server_identity"),
)


@pytest.fixture
def built(built_example):
    return built_example("key-holder")


def log_in(built, *arguments):
    return subprocess.run([built / "login", *arguments], capture_output=True, text=True)


def test_a_login_works_until_the_holder_is_gone(built):
    done = log_in(built, built / "holder")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [
        "Registration: done (status 0)",
        "Login: done (status 0)",
        "Login once the holder is gone: refused (status -7)",
    ]


def test_only_the_holder_has_code_that_uses_the_keys(built):
    for function in (b"og_opaque_derive_oprf_key", b"og_keyless_holder_diffie_hellman"):
        assert function in (built / "holder").read_bytes()
        assert function not in (built / "login").read_bytes()


@pytest.mark.parametrize("known", EXCHANGES, ids=["anonymous", "with identities"])
def test_the_rfcs_vectors_pass_through_both_programs(built, tree, tmp_path, known):
    def constant(name):
        data = getattr(known, name)
        text = "".join(f"\\x{byte:02x}" for byte in data)
        return f'#define {name} ((og_bytes){{(const uint8_t *)"{text}", {len(data)}}})\n'

    (tmp_path / "vector.h").write_text("".join(map(constant, INPUTS)))
    (tmp_path / "keys").write_bytes(known.server_keys)
    sources = [Path(__file__).with_name("key_holder_vector.c"), EXAMPLE / "remote.c"]
    includes = [f"-I{folder}" for folder in (tmp_path, EXAMPLE, tree("portable") / "include")]
    program = tmp_path / "server"
    subprocess.run(["cc", *includes, *sources, *built.glob("*.o"), "-o", program], check=True)

    output = subprocess.check_output([program, built / "holder", tmp_path / "keys"])
    assert output == known.response + known.ke2


def test_a_holder_with_erased_keys_fails_the_first_step(built, tmp_path):
    (tmp_path / "keys").write_bytes(b"\xff" * 128)
    done = log_in(built, built / "holder", tmp_path / "keys")
    assert (done.returncode, done.stdout) == (1, "Registration: refused (status -7)\n")


def test_a_holder_that_does_not_start_is_reported(built, tmp_path):
    for arguments in ([tmp_path / "missing"], [built / "holder", tmp_path / "missing"]):
        done = log_in(built, *arguments)
        assert done.returncode == 1
        assert "missing" in done.stderr
