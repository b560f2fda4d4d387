"""`hil`, `bench` and the secret checker on trees that have only some parts."""

import json

import pytest

from opaquegen import codegen
from opaquegen.codegen.manifest import read_manifest
from opaquegen.codegen.parts import CHOOSABLE
from opaquegen.errors import UsageError
from opaquegen.hil import open_device
from opaquegen.hil.suites import SUITES
from opaquegen.hil.toolchain import public_functions
from support import cfrg


@pytest.fixture
def only(built_once):
    def provide(part, target="portable"):
        options = codegen.Options(target=target, profile="small", only=(part,))
        return built_once(f"only-{part}-{target}", lambda folder: codegen.generate(folder, options))

    return provide


@pytest.mark.parametrize(
    "part",
    [pytest.param(part, marks=() if part == "x25519" else pytest.mark.slow) for part in CHOOSABLE],
)
def test_hil_calls_every_function_that_a_tree_has_and_says_so(opaquegen, only, part):
    run = opaquegen("hil", only(part), "--board", "host", "--count", "1", "--json")
    assert (run.status, run.json["skipped"]) == (0, {})
    assert {f"og_{name}" for name in run.json["operations"]} >= set(public_functions(only(part)))
    with_suite = {suite.name for suite in SUITES} & set(read_manifest(only(part)).parts)
    assert set(run.json["covered"]) == with_suite


def test_bench_measures_what_a_tree_has_and_says_so(opaquegen, only):
    run = opaquegen("bench", only("argon2id", "cortex-m4"), "--json")
    assert (run.status, run.json["parts"]) == (0, ["argon2id"])
    assert {row["section"] for row in run.json["rows"]} == {"argon2id"}


def saved_failure(operation, **arguments):
    call = {"operation": operation, "misalign": 0, "arguments": arguments, "published": {}}
    return {"format": "opaquegen failures", "version": 1, "cases": [{"name": "", "calls": [call]}]}


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        (["bench", "--only", "opaque"], None, "the section opaque needs opaque"),
        (["hil", "--soak", "1"], None, "the soak test needs sha512, scalar, ristretto255"),
        (["hil", "--vectors", "file"], [cfrg.opaque_entry()], "file needs opaque"),
        (["hil", "--vectors", "file"], saved_failure("sha512", message=""), "file needs sha512"),
    ],
)
def test_asking_for_a_missing_part_exits_2(opaquegen, only, tmp_path, arguments, content, message):
    (tmp_path / "file").write_text(json.dumps(content))
    run = opaquegen(*arguments, only("argon2id", "cortex-m4"))
    assert run.status == 2
    assert message in " ".join(run.err.split())


def test_a_call_that_needs_a_missing_part_is_refused(only):
    with open_device(only("opaque"), "host") as device:
        start = {"password": b"", "random": bytes(range(128))}
        assert device.call("opaque_client_login_start", **start).status == 0
        with pytest.raises(
            UsageError, match="needs argon2id, which this tree was generated without"
        ):
            device.call("opaque_client_login_start", stretch=(8, 1, 1), **start)
        with pytest.raises(UsageError, match="x25519_base needs x25519"):
            device.call("x25519_base", scalar=bytes(32))
