"""The same operations on every kind of device, and the Python interface to them."""

import shutil
import subprocess
import sys
import tracemalloc
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha512
from itertools import product

import pytest

from opaquegen.codegen.options import PROFILES
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import CheckFailed, UsageError
from opaquegen.hil import open_device
from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.firmware.build import firmware_includes
from opaquegen.hil.firmware.harness import SOURCES, Harness
from opaquegen.hil.firmware.hosted import run_program
from opaquegen.hil.kit.case import Origin, edge_value, one_call
from opaquegen.hil.launch import Setup
from opaquegen.hil.link import DeviceHung
from opaquegen.hil.runner.judge import run_cases
from opaquegen.hil.runner.report import Report
from opaquegen.hil.runner.soak import soak_case_count, soak_cases
from opaquegen.hil.suites import SUITES
from opaquegen.hil.vectors import read_vectors
from opaquegen.hil.wire.frames import FrameKind
from opaquegen.hil.wire.session import Session
from opaquegen.reference import scalar
from opaquegen.reference.ristretto255 import Element
from support.boards import EMULATOR, QEMU
from support.tools import needs, shared_vector_file

SOAK_ROUNDS, SOAK_SEED = 100, 2024


@pytest.fixture(scope="module")
def powerpc(tree, tmp_path_factory):
    needs("powerpc-linux-gnu-gcc", "qemu-ppc")
    with Setup("powerpc").open(tree("portable"), tmp_path_factory.mktemp("powerpc")) as connection:
        yield connection


def sample(config):
    """All cases with --exhaustive; else the known answers."""
    if config.getoption("--exhaustive"):
        return list(SUITES.cases(seed=1, count=8))
    cases = SUITES.cases(seed=1, count=0)
    return [case for case in cases if case.origin is Origin.KNOWN]


def assert_passes(connection, cases):
    report = run_cases(connection, cases, Report(1))
    assert [failure.describe() for failure in report.failures] == []
    assert report.ok
    return report


FIRST_BUILD, *OTHER_BUILDS = product(TARGETS, PROFILES)


@pytest.mark.parametrize(
    ("target", "profile"),
    [FIRST_BUILD, *(pytest.param(*build, marks=pytest.mark.slow) for build in OTHER_BUILDS)],
)
def test_every_target_and_profile_passes(device, pytestconfig, target, profile):
    assert_passes(device(target, profile), sample(pytestconfig))


@pytest.mark.slow
def test_the_portable_tree_passes_with_products_from_halves(device, pytestconfig):
    on_m0 = device("portable", "small", board=find_board("emulator-stm32g0"))
    assert_passes(on_m0, sample(pytestconfig))


def test_the_portable_tree_passes_on_big_endian_powerpc(powerpc, pytestconfig):
    words = bytes(range(32))
    field = one_call("words", Origin.EDGE, "fe_mul", a=words, b=words)
    assert_passes(powerpc, [field, *sample(pytestconfig)])


@pytest.mark.parametrize("name", ["opaque_rfc9807.json", "oprf_rfc9497.json"])
def test_the_published_files_pass_on_powerpc(powerpc, name):
    assert_passes(powerpc, read_vectors(shared_vector_file(name)).cases)


@pytest.fixture(scope="module")
def soak_digest():
    """Algorithm 8 once more, straight from its description in the manual."""
    seed_hash = sha512(str(SOAK_SEED).encode()).digest()
    first = point = Element.from_hash(seed_hash)
    digest, k = sha512(seed_hash + bytes(first)).digest(), 1
    for _ in range(SOAK_ROUNDS):
        s = scalar.from_bytes(digest)
        point, k = s * point, k * s % scalar.ORDER
        folded = scalar.to_bytes(s) + scalar.to_bytes(scalar.invert(s)) + bytes(point)
        digest = sha512(digest + folded).digest()
    assert scalar.invert(k) * point == first
    return digest


@pytest.fixture
def any_device(request, device, host_device, firmware):
    @contextmanager
    def start(name):
        if name == "qemu":
            needs("qemu-system-arm")
            with Setup(QEMU.name).start(firmware()) as connection:
                yield connection
        elif name == "powerpc":
            yield request.getfixturevalue("powerpc")
        else:
            yield {"host": host_device, "emulator": device}[name]()

    return start


@pytest.mark.parametrize("name", ["host", "powerpc", "emulator", "qemu"])
def test_the_soak_digest_is_the_same_everywhere(any_device, soak_digest, name):
    with any_device(name) as connection:
        chain = connection.call("soak_start", seed=str(SOAK_SEED).encode())["out"]
        chain = connection.call("soak_rounds", chain=chain, count=SOAK_ROUNDS)["out"]
        assert connection.call("soak_finish", chain=chain)["digest"] == soak_digest


def test_the_runner_reaches_that_digest_beside_the_oracle(host_device, soak_digest):
    report = Report(SOAK_SEED)
    run_cases(host_device(), soak_cases(SOAK_ROUNDS, report), report)
    assert (report.soak_digest, report.passed) == (soak_digest, soak_case_count(SOAK_ROUNDS))


def test_the_soak_tests_last_check_can_fail(host_device):
    chain = host_device().call("soak_start", seed=b"")["out"]
    with_k_zero = chain[:64] + bytes(32) + chain[96:]  # as the thesis prints it
    result = host_device().call("soak_finish", chain=with_k_zero)
    assert (result.status, result["digest"]) == (1, bytes(64))
    assert SUITES.operations["soak_finish"].expect({"chain": with_k_zero}).status == 1


def test_a_long_run_keeps_nothing_for_each_case(host_device):
    def peak(cases):
        stream = (one_call(f"case {i}", Origin.RANDOM, "sha512", message=b"") for i in range(cases))
        tracemalloc.start()
        assert run_cases(host_device(), stream, Report(0)).passed == cases
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    host_device()
    assert peak(2000) < 2 * peak(500)


@pytest.mark.quick
def test_the_seed_alone_decides_the_random_cases():
    def calls(seed):
        made = []
        cases = list(SUITES.cases(seed, count=2))
        assert len(cases) == SUITES.case_count(2)
        for case in cases:
            if case.name.startswith("random field"):
                case.script(lambda operation, **arguments: made.append(arguments))
        return made

    assert calls(1) == calls(1) != calls(2)


def test_a_case_too_large_for_the_device_is_counted_as_skipped(device):
    costs = {"memory_kib": 1024, "passes": 1, "lanes": 1}
    large = edge_value("argon2id", size=4, password=b"", salt=bytes(8), **costs)
    report = run_cases(device(), [replace(large, built_in=True)], Report(0))
    assert (report.skipped.total(), report.passed, report.ok) == (1, 0, False)
    with pytest.raises(UsageError, match="work area exceed"):  # as a case from a file is
        run_cases(device(), [large], Report(0))


def test_the_longest_string_fits_the_emulator_and_more_is_refused(device):
    connection, longest = device(), bytes(65535)
    assert connection.call("sha512", message=longest)["digest"] == sha512(longest).digest()
    with pytest.raises(
        UsageError, match=r"need a frame of 131,\d+ bytes, and this device has room"
    ):
        connection.call("sha512", message=2 * longest)
    with pytest.raises(UsageError, match="work area exceed"):
        connection.call(
            "argon2id", size=4, password=b"", salt=bytes(8), memory_kib=128, passes=1, lanes=1
        )


def test_the_dispatcher_refuses_any_cut_or_foreign_request(host_device):
    connection, requests = host_device(), []
    exchange = connection.session.exchange
    connection.session.exchange = lambda *given: requests.append(given[1]) or exchange(*given)
    connection.call("opaque_client_login_start", password=b"pw", stretch=(8, 1, 1))
    [request] = requests
    foreign = bytes([request[0] ^ 1]) + request[1:]
    unknown = request[:4] + len(SUITES.operations).to_bytes(4, "little") + request[8:]
    for bad in [foreign, unknown, *(request[:size] for size in range(len(request)))]:
        assert exchange(FrameKind.CALL, bad, 10).kind == FrameKind.REFUSED


@pytest.mark.quick
def test_a_program_that_dies_is_reported():
    with run_program([sys.executable, "-c", ""]) as link:
        for _ in range(2):
            with pytest.raises(DeviceHung, match="crashed"):
                Session(link).exchange(FrameKind.HELLO, b"", 30)


def test_a_program_that_stops_reading_cannot_hang_the_runner():
    with run_program([sys.executable, "-c", "import time; time.sleep(600)"]) as link:
        session = Session(link, bytes_per_second=10**9)
        with pytest.raises(DeviceHung, match="fell silent"):
            session.exchange(FrameKind.CALL, bytes(1 << 20), patience=0.1)


def test_an_edit_changes_the_identity_and_a_move_does_not(tree, tmp_path):
    moved = shutil.copytree(tree(), tmp_path / "moved")
    assert Harness.around(moved).identity == Harness.around(tree()).identity
    with (moved / "src/og_bytes.c").open("a") as source:
        source.write("\n")
    assert Harness.around(moved).identity != Harness.around(tree()).identity


def test_the_harness_compiles_without_warnings(firmware):
    needs("arm-none-eabi-gcc")
    built = firmware()
    includes = firmware_includes(built.harness, EMULATOR, built.elf.parent)
    sources = [*built.elf.parent.glob("og_hil_*.c"), *SOURCES.rglob("*.c")]
    sources = [path for path in sources if path.parent.name != "portable"]  # written as og_hil_*
    sources += [path for suite in SUITES for path in suite.bench_sources]
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    sizes = ["-DTIMED_CALL_MEMORY=8", "-DTIMED_CALL_WORDS=4"]  # which bench supplies
    command = ["arm-none-eabi-gcc", *strict, *sizes, *(f"-I{path}" for path in includes), *sources]
    assert subprocess.run(command, capture_output=True, text=True).stderr == ""


def test_the_public_interface(tree, tmp_path):
    crashing = shutil.copytree(tree("portable", "small"), tmp_path / "tree")
    with (crashing / "src/og_hmac.h").open("a") as header:
        header.write("#ifdef SHA512_ADAPTERS_H\n")
        header.write("#define og_hkdf_extract(...) __builtin_trap()\n#endif\n")
    with open_device(str(crashing), "host") as device:
        result = device.call("opaque_client_login_start", password=b"pw", random=bytes(range(128)))
        assert (result.status, len(result["ke1"]), result.cycles) == (0, 96, None)
        assert device.call("opaque_client_login_start", password=b"pw", random=None).status == -1
        for operation, arguments, message in [
            ("login", {}, "no operation 'login'"),
            ("sha512", {}, "needs message"),
            ("sha512", {"data": b""}, "takes message, split, not 'data'"),
            ("sha512", {"message": "text"}, "message must be bytes"),
            ("scalar_invert", {"scalar": b"1"}, "must have 32 bytes, not 1"),
        ]:
            with pytest.raises(UsageError, match=message):
                device.call(operation, **arguments)
        with pytest.raises(CheckFailed, match="crashed"):  # and Python lives on
            device.call("hkdf_extract", material=b"")
    with pytest.raises(UsageError, match="runs only on a Cortex-M"), open_device(tree(), "host"):
        pass
