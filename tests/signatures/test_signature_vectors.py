"""The oracle and the generated code give NIST's verdict on each of its signatures."""

import pytest

from opaquegen.hil.suites.signature.cases import known_answers
from opaquegen.reference import ml_dsa
from support.exchanges import AUTH, MESSAGE, OK, Lockstep
from support.tools import shared_vectors

FILES = [
    "ml_dsa_verify_internal_acvp.json",
    "ml_dsa_with_context.json",
    "slh_dsa_sha2_128s_verify_acvp.json",
    "slh_dsa_sha2_128f_verify_acvp.json",
]


def calls_in(file):
    """The operation, the arguments and the verdict of each test."""
    document = shared_vectors(file)
    for group in document.get("testGroups", [document]):
        for test in (group | each for each in group["tests"]):
            names = ("signature", "message", "context")
            arguments = {name: bytes.fromhex(test[name]) for name in names if name in test}
            arguments["key"] = bytes.fromhex(test["pk"])
            if file.startswith("ml_dsa"):
                arguments["key_hash"] = ml_dsa.hash_of(arguments["key"])
            suffix = "_verify" if "context" in test else "_verify_internal"
            operation = test["parameterSet"].lower().replace("-", "_") + suffix
            yield operation, arguments, test.get("testPassed", True)


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("target", ["portable", pytest.param("cortex-m4", marks=pytest.mark.slow)])
def test_every_verdict(host_device, device, target, file):
    checked = Lockstep(host_device() if target == "portable" else device(target), misalign=1)
    calls = list(calls_in(file))
    assert len(calls) >= 12
    for operation, arguments, is_valid in calls:
        status = checked.call(operation, **arguments).status
        assert status in ([OK] if is_valid else [AUTH, MESSAGE])


def test_the_built_in_known_answers_are_among_them():
    valid = [(name, arguments) for file in FILES for name, arguments, ok in calls_in(file) if ok]
    assert len(known_answers()) == 4
    assert all(known in valid for known in known_answers().items())
