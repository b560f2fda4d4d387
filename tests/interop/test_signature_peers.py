"""The verifiers accept what @noble/post-quantum signs, and it accepts what the tests sign."""

import json
import os
import subprocess
from random import Random

import pytest

from opaquegen.codegen.parts.signature.self_test import SELF_TEST
from opaquegen.hil.kit.inputs import flip
from opaquegen.hil.suites.signature import signing
from opaquegen.hil.suites.signature.cases import typical
from opaquegen.hil.suites.signature.functions import PARAMETER_SETS, function_of
from opaquegen.hil.suites.signature.sources import PERIOD, repeating
from opaquegen.reference import ml_dsa
from opaquegen.reference.ml_dsa import ML_DSA_44, ML_DSA_65
from opaquegen.reference.slh_dsa import SHA2_128F, SHA2_128S
from support.exchanges import AUTH, OK, Lockstep


@pytest.fixture(scope="module")
def noble(node_packages):
    def ask(parameters, requests):
        asked = [
            {k: v.hex() for k, v in each.items()} | {"name": parameters.name} for each in requests
        ]
        command = ["node", node_packages / "signatures.mjs"]
        done = subprocess.run(command, input=json.dumps(asked), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return ask


@pytest.mark.parametrize(
    ("parameters", "count"),
    [
        (ML_DSA_44, 8),
        (ML_DSA_65, 8),
        (SHA2_128F, 2),
        pytest.param(SHA2_128S, 1, marks=pytest.mark.slow),  # it takes seconds to sign
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_fresh_signatures_are_accepted_and_altered_ones_refused(
    noble, host_device, device, parameters, count
):
    seed = os.urandom(8).hex()
    print(f"The seed is {seed}.")  # shown if the test fails
    draw = Random(seed).randbytes
    sizes = [(33, 0), (3000, 255), (0, 1), *((draw(1)[0], draw(1)[0]) for _ in range(5))]
    requests = [
        {"seed": draw(48), "message": draw(m), "context": draw(c)} for m, c in sizes[:count]
    ]
    name, host, emulated = function_of(parameters), Lockstep(host_device()), device()
    for request, answer in zip(requests, noble(parameters, requests), strict=True):
        signed = {key: bytes.fromhex(digits) for key, digits in answer.items()}
        signed |= {"message": request["message"], "context": request["context"]}
        if isinstance(parameters, ml_dsa.Parameters):
            signed["key_hash"] = ml_dsa.hash_of(signed["key"])
        assert host.call(name, **signed).status == emulated.call(name, **signed).status == OK
        for argument, data in signed.items():
            altered = flip(data, int.from_bytes(draw(4)) % len(data)) if data else b"\0"
            assert host.call(name, **signed | {argument: altered}).status == AUTH, argument


@pytest.mark.parametrize("parameters", PARAMETER_SETS, ids=lambda each: each.name)
def test_the_signatures_that_the_cases_build_are_valid_elsewhere_too(noble, parameters):
    built = [typical(parameters)]
    if isinstance(parameters, ml_dsa.Parameters):
        built.append(signing.full_ml_dsa(parameters, Random(0), b"message", b"context"))
    altered = built[0] | {"message": b"another"}
    assert noble(parameters, [*built, altered]) == [True] * len(built) + [False]


@pytest.mark.parametrize("parameters", PARAMETER_SETS, ids=lambda each: each.name)
def test_so_are_those_of_the_self_tests(noble, parameters):
    values, name = SELF_TEST.values(), parameters.name

    def whole(start, size, end=b""):
        return start[:-PERIOD] + repeating(start[-PERIOD:], size - len(start + end) + PERIOD) + end

    start, end = values[f"{name}_signature_start"], values[f"known_{name}_signature_end"]
    signed = {
        "message": values["message"],
        "context": values["context"],
        "signature": whole(start, parameters.signature_size, end),
    }
    if isinstance(parameters, ml_dsa.Parameters):
        key = whole(values[f"{name}_key_start"], parameters.key_size)
    else:
        key = values[f"known_{name}_key"]
    assert noble(parameters, [signed | {"key": key}]) == [True]
