"""The public fixtures, used as a user's project would use them."""

from contextlib import contextmanager
from unittest.mock import Mock

import pytest
from hypothesis import given, settings

from opaquegen import testing
from opaquegen.codegen import emit
from opaquegen.errors import CheckFailed
from opaquegen.hil import fixtures
from opaquegen.hil.launch import Setup
from opaquegen.hil.link import DeviceHung
from opaquegen.reference.known_answers.opaque import ANONYMOUS as KNOWN
from support.tools import needs

USERS_TEST = """
from hypothesis import given, settings
from opaquegen.testing import field_elements

@settings(deadline=None, derandomize=True)
@given(a=field_elements("2^127-1"), b=field_elements("2^127-1"))
def test_it(og_formulas, a, b):
    og_formulas("emitted").check("total", a, b)
"""


@pytest.fixture(scope="module")
def device(og_tree, tree):
    needs("arm-none-eabi-gcc")
    return og_tree(tree(only=("opaque",)))


@settings(max_examples=25)
@given(testing.scalars(), testing.group_elements() | testing.bad_group_elements())
def test_a_tree_multiplies_as_the_oracle_does(device, scalar, element):
    result = device.check("ristretto255_mul", scalar=scalar, element=element)
    assert result.status == device.call("ristretto255_validate", element=element).status


@settings(max_examples=10)
@given(testing.damaged(KNOWN.ke3))
def test_a_state_is_carried_from_one_check_to_the_next(device, forged):
    state = device.check(
        "opaque_server_login_start",
        ke1=KNOWN.ke1,
        record=KNOWN.record,
        credential_id=KNOWN.credential_id,
        keys=KNOWN.server_keys,
        context=KNOWN.context,
        random=KNOWN.server_login_draws,
    )["state"]
    assert device.check("opaque_server_login_finish", state=state, ke3=forged).status != 0
    accepted = device.check("opaque_server_login_finish", state=state, ke3=KNOWN.ke3)
    assert accepted["session_key"] == KNOWN.session_key


def test_a_wrong_result_fails_with_both_values(device, monkeypatch):
    monkeypatch.setattr("opaquegen.reference.opaque.stretch_identity", lambda data: b"\1" * 64)
    with pytest.raises(CheckFailed, match=r"device +0000.*\n +oracle +0101"):
        device.check("stretch_identity", **{"in": bytes(64)})


def test_a_users_failure_shrinks(pytester):
    """The Python is changed after emitting, so that the two differ unless b is zero."""
    needs("cc")
    formula = pytester.makepyfile(mine="def total(a, b):\n    return a + b\n")
    emit("emitted", ["mine.py:total"], modulus="2^127-1", targets=["portable"])
    formula.write_text("def total(a, b):\n    return a - b\n")
    pytester.makepyfile(test_mine=USERS_TEST)

    run = pytester.runpytest_subprocess("--og-board", "host")
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["*total gives*on the device*", "*a=Residue(*0,*", "*b=Residue(*1,*"])


def test_an_unknown_board_is_one_clear_error(pytester):
    pytester.makepyfile(USERS_TEST)
    run = pytester.runpytest_subprocess("--og-board", "nonesuch")
    run.assert_outcomes(errors=1)
    run.stdout.fnmatch_lines(["*UsageError*nonesuch*"])


@pytest.fixture
def events(monkeypatch):
    """Replaces the opening of folders. Calling the formula "hang" hangs the device."""
    log = []

    def call(formula):
        if formula == "hang":
            raise DeviceHung("no answer")

    @contextmanager
    def opening(folder, *_, **__):
        log.append(f"start {folder.name}")
        yield Mock(call=call)
        log.append(f"stop {folder.name}")

    monkeypatch.setattr(fixtures, "open_formulas", opening)
    return log


@pytest.mark.quick
@pytest.mark.parametrize(
    ("board", "expected"),
    [
        ("emulator", ["start a", "start b"]),
        ("nucleo-f411re", ["start a", "stop a", "start b", "stop b", "start a"]),
    ],
)
def test_only_a_physical_board_holds_one_folder_at_a_time(events, board, expected):
    devices = fixtures.Devices(Setup(board))
    for folder in "aaba":
        devices.formulas(folder).call("f")
    assert events == expected


@pytest.mark.quick
def test_a_device_that_hung_is_started_again(events):
    device = fixtures.Devices(Setup()).formulas("a")
    with pytest.raises(DeviceHung):
        device.call("hang")
    device.call("f")
    assert events == ["start a", "stop a", "start a"]
