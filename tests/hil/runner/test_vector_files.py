"""Reading the CFRG's files and saved failures, and judging a device by them."""

import json
import re
import tracemalloc
from contextlib import suppress

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.parameters import Fixed
from opaquegen.hil.kit.case import Case, CheckedCall, Origin
from opaquegen.hil.kit.catalog import Catalog
from opaquegen.hil.kit.document import LARGEST_FILE
from opaquegen.hil.kit.suite import Suite
from opaquegen.hil.runner.judge import run_cases
from opaquegen.hil.runner.report import Failure, Report
from opaquegen.hil.vectors import read_vectors, replay
from opaquegen.reference import scalar
from opaquegen.reference.ristretto255 import GENERATOR
from support import cfrg
from support.tools import shared_vector_file, shared_vectors


@pytest.fixture
def read(tmp_path):
    def read_content(content):
        path = tmp_path / "vectors.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read_vectors(path)

    return read_content


@pytest.fixture
def run(read, host_device):
    return lambda content: run_cases(host_device(), read(content).cases, Report(0))


@pytest.mark.parametrize(
    ("name", "cases", "skipped"), [("opaque_rfc9807.json", 3, 6), ("oprf_rfc9497.json", 3, 2)]
)
def test_the_published_files_pass_on_the_emulator(device, name, cases, skipped):
    found = read_vectors(shared_vector_file(name))
    assert (len(found.cases), found.skipped.total()) == (cases, skipped)
    assert run_cases(device(), found.cases, Report(0)).ok


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: re.sub(r'"[0-9a-f]{4,}"', lambda m: m[0].upper(), text).encode(),
        lambda text: text.upper().encode(),
        lambda text: text.lower().encode(),
    ],
    ids=["BOM", "UTF-16", "CRLF", "upper-case hex", "all upper case", "all lower case"],
)
def test_spelling_changes_nothing(run, encode):
    report = run(encode(json.dumps([cfrg.fake_entry(), cfrg.oprf_entry()], indent=1)))
    assert (report.passed, report.failed) == (10, 0)


@pytest.mark.parametrize("field", cfrg.opaque_entry()["outputs"])
def test_each_wrong_opaque_output_fails(run, field):
    entry = cfrg.opaque_entry()
    entry["outputs"][field] = cfrg.spoil(entry["outputs"][field])
    [failure] = run([entry]).failures
    assert [difference.source for difference in failure.differences] == ["published"]


def test_each_wrong_intermediate_fails(run):
    for field, digits in shared_vectors("opaque_rfc9807.json")[0]["intermediates"].items():
        entry = shared_vectors("opaque_rfc9807.json")[0]
        entry["intermediates"][field] = cfrg.spoil(digits)
        assert run([entry]).failed == 1, field


@pytest.mark.parametrize("field", ["skSm", "BlindedElement", "EvaluationElement", "Output"])
def test_each_wrong_oprf_value_fails(run, field):
    entry = cfrg.oprf_entry()
    holder = entry if field in entry else entry["vectors"][0]
    holder[field] = cfrg.spoil(holder[field])
    assert run([entry]).failed > 0


def test_a_wrong_public_key_fails(run):
    entry = cfrg.oprf_entry()
    key = bytes(scalar.from_bytes(bytes.fromhex(entry["skSm"])) * GENERATOR).hex()
    assert run([entry | {"pkSm": key}]).ok
    assert run([entry | {"pkSm": cfrg.spoil(key)}]).failed == 1


def test_a_wrong_entry_fails_however_its_suite_is_capitalised(run):
    wrong = cfrg.opaque_entry()
    wrong["config"]["KSF"] = "identity"
    wrong["outputs"]["session_key"] = cfrg.spoil(wrong["outputs"]["session_key"])
    assert run([cfrg.opaque_entry(), wrong]).failed == 1


def test_each_member_of_a_batch_is_checked(run):
    entry = cfrg.oprf_entry()
    [vector] = entry["vectors"]
    entry["vectors"] = [{k: f"{v},{v}" for k, v in vector.items()} | {"Batch": 2}]
    assert run([entry]).ok
    entry["vectors"][0]["Output"] = f"{vector['Output']},{cfrg.spoil(vector['Output'])}"
    assert not run([entry]).ok


def changed(entry, path, value):
    *parents, name = path
    holder = entry
    for parent in parents:
        holder = holder[parent]
    if value is ...:
        del holder[name]
    else:
        holder[name] = value
    return [cfrg.other_suite_entry(), entry]


@pytest.mark.parametrize(
    ("entry", "path", "value", "message"),
    [
        (cfrg.opaque_entry, ("inputs", "password"), ..., "inputs.password is missing"),
        (cfrg.opaque_entry, ("inputs", "password"), "abc", "inputs.password must be hex"),
        (cfrg.opaque_entry, ("inputs", "password"), "ab cd", "inputs.password must be hex"),
        (cfrg.opaque_entry, ("inputs", "password"), 1234, "inputs.password must be a string"),
        (
            cfrg.opaque_entry,
            ("inputs", "password"),
            "00" * 65536,
            "inputs.password is over the limit of 65,535",
        ),
        (cfrg.opaque_entry, ("outputs", "KE3"), "00", "outputs.KE3 must have 64 bytes, not 1"),
        (cfrg.opaque_entry, ("outputs",), [], "outputs must be an object"),
        (cfrg.opaque_entry, ("config", "Fake"), "no", "config.Fake must be"),
        (cfrg.opaque_entry, ("config", "KSF"), "Identiy", "config.KSF must be one of Identity,"),
        (cfrg.opaque_entry, ("config", "Hash"), "SHA-512", "config.Hash must be one of SHA512,"),
        (cfrg.opaque_entry, ("config", "Group"), "", "config.Group must be one of"),
        (cfrg.other_suite_entry, ("config", "MAC"), "HMAC", "config.MAC must be one of"),
        (cfrg.opaque_entry, ("config", "ksf"), "scrypt", "config.ksf is given twice"),
        (cfrg.opaque_entry, ("config", "Nh"), "32", "config.Nh must be 64"),
        (cfrg.opaque_entry, ("config", "Contxt"), "", "config.contxt is unknown"),
        (cfrg.opaque_entry, ("intermediate",), {}, "intermediate is unknown"),
        (cfrg.opaque_entry, ("intermediates",), [], "intermediates must be an object"),
        (cfrg.opaque_entry, ("inputs", "client_id"), "00", "inputs.client_id is unknown"),
        (cfrg.opaque_entry, ("outputs", "KE4"), "00", "outputs.ke4 is unknown"),
        (cfrg.fake_entry, ("outputs", "KE3"), "00", "outputs.ke3 is unknown"),
        (cfrg.fake_entry, ("intermediates", "auth_key"), "00", "intermediates.auth_key is unknown"),
        (cfrg.oprf_entry, ("identifier",), "ristretto-SHA512", "identifier must be one of"),
        (cfrg.oprf_entry, ("hash",), "SHA256", "hash must be one of SHA512, not 'SHA256'"),
        (cfrg.oprf_entry, ("seed",), "", "seed must have 32 bytes"),
        (cfrg.oprf_entry, ("vectors", 0, "Proof"), {}, "vectors[0].proof is unknown"),
        (cfrg.oprf_entry, ("mode",), 3, "mode must be 0, 1 or 2"),
        (cfrg.oprf_entry, ("mode",), "0", "mode must be a whole number"),
        (cfrg.oprf_entry, ("groupDST",), "00", "groupDST is not RFC 9497's"),
        (cfrg.oprf_entry, ("vectors", 0, "Blind"), None, "vectors[0].Blind must be a string"),
        (cfrg.oprf_entry, ("vectors", 0, "Batch"), 2, "vectors[0].Input has 1 values"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
@pytest.mark.quick
def test_a_broken_entry_is_named_with_its_field(read, entry, path, value, message):
    with pytest.raises(UsageError, match=re.escape(f"vectors.json: entry 1, field {message}")):
        read(changed(entry(), path, value))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON. At line 1, column 1"),
        (b'[\n{"config": }]', "not JSON. At line 2, column 12"),
        (b"[\xff]", "byte 1 is not utf-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * (LARGEST_FILE + 1), "larger than 16 MiB, which is the limit"),
        (b'{"multiples": []}', "the file must be a list of entries"),
        (b"[1]", "entry 0 is neither"),
        (b'[{"identifier": "a", "identifier": "b"}]', "entry 0, field identifier is given twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.quick
def test_a_broken_file_is_refused(read, content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"absent\.json: No such file"):
        read_vectors(tmp_path / "absent.json")


@pytest.fixture
def saved(host_device):
    """A failure in the second call of a case, whose first call left a state."""

    def script(check):
        started = check("opaque_client_register_start", password=b"", random=bytes(range(64)))
        check(
            "opaque_client_register_finish",
            state=started["state"],
            response=2 * started["request"],
            password=b"",
            random=bytes(32),
            stretch=(8, 1, 1),
            published={"status": 0, "record@96": b"wrong"},
        )

    return run_cases(host_device(), [Case("two steps", Origin.EDGE, script)], Report(seed=7))


def test_a_saved_failure_fails_alike(read, run, saved):
    content = replay.to_json(saved.seed, saved.failures).encode()
    assert read(content).seed == 7
    [original], [replayed] = saved.failures, run(content).failures
    assert (replayed.case, replayed.differences) == (original.case, original.differences)
    assert [difference.output for difference in replayed.differences] == ["record@96"]


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("operation",), "system", "operation is not an operation"),
        (("misalign",), 4, "misalign must be 0 to 3"),
        (("arguments", "state"), {"from_call": 1}, "from_call must be the number of an earlier"),
        (("arguments", "password"), ..., "needs password"),
        (("arguments", "password"), 5, "password must be bytes"),
        (("arguments", "published"), "", "not 'published'"),
        (("arguments", "stretch"), [8, 10**9, 1], "passes of stretch must be"),
        (("published", "record@x"), "00", "OUTPUT@OFFSET"),
        (("published", "recrod"), "", "The outputs are: state, record, export_key, server_public"),
        (("published", "record@999"), "", "would check nothing"),
        (("expected",), {}, "expected is unknown"),
        (("arguments", "stretch"), "identiy", "must be one of identity, failing"),
    ],
)
def test_a_broken_saved_failure_is_refused(read, saved, path, value, message):
    document = json.loads(replay.to_json(saved.seed, saved.failures))
    changed(document["cases"][0]["calls"][1], path, value)
    with pytest.raises(UsageError, match=rf"entry 0, field calls\[1\].*{message}"):
        read(document)


def one_long_string():
    call = {"operation": "sha512", "misalign": 0, "arguments": {"message": "ab" * 10**6}}
    cases = [{"name": "long", "calls": [call | {"published": {}}]}]
    return {"format": replay.FORMAT, "version": 1, "cases": cases}


@pytest.mark.parametrize("document", [one_long_string, lambda: [0] * 10**6])
def test_memory_is_in_proportion_to_the_file(read, document):
    content = json.dumps(document()).encode()
    tracemalloc.start()
    try:
        with suppress(UsageError):
            read(content)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < LARGEST_FILE + 8 * len(content)  # reading reserves room for the largest file


def test_letter_case_changes_nothing_in_a_saved_failure(run, saved):
    [replayed] = run(replay.to_json(saved.seed, saved.failures).upper().encode()).failures
    assert replayed.differences == saved.failures[0].differences


def replay_file(*calls):
    cases = [{"name": "", "calls": list(calls)}]
    return {"format": replay.FORMAT, "version": replay.VERSION, "cases": cases}


@pytest.mark.quick
def test_a_case_without_calls_is_refused(read):
    with pytest.raises(UsageError, match="entry 0, field calls is empty"):
        read(replay_file())


def test_a_saved_call_keeps_the_capitals_of_a_formulas_parameters(tmp_path):
    double = Operation("Double", "formula.h", (Fixed("given_X1", 1),), oracle=dict)
    saved = Failure("a case", (CheckedCall("Double", {"given_X1": b"\7"}, {}, 0),), "it differs")
    (tmp_path / "saved.json").write_text(replay.to_json(0, [saved]))
    suites = Catalog([Suite("formulas", by_name(double))])
    [case], calls = read_vectors(tmp_path / "saved.json", suites).cases, []
    case.script(lambda name, **arguments: calls.append((name, arguments["given_X1"])))
    assert calls == [("Double", b"\7")]
