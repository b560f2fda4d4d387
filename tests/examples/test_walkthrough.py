"""The host program that prints a registration and a login."""

import re
import subprocess

import pytest


@pytest.fixture
def walkthrough(built_example):
    def run(*passwords):
        program = built_example("walkthrough") / "walkthrough"
        done = subprocess.run([program, *passwords], capture_output=True, text=True)
        shown = re.findall(r"^([^,\n]+).* \(\d+ bytes\)((?:\n    \w+)+)", done.stdout, re.M)
        return done, [(what, bytes.fromhex(digits)) for what, digits in shown]

    return run


def test_it_prints_six_messages_and_keys_that_agree(walkthrough):
    done, shown = walkthrough()
    assert done.returncode == 0
    assert [len(data) for what, data in shown if "->" in what] == [32, 64, 192, 96, 320, 64]
    for key in ("export key", "session key"):
        first, second = (data for what, data in shown if what.endswith(key))
        assert first == second != bytes(64)


def test_a_wrong_password_stops_at_ke2(walkthrough):
    done, shown = walkthrough("right", "wrong")
    assert done.returncode == 1
    assert shown[-1][0].endswith("KE2")
    assert "wrong password" in done.stdout
