"""Whole exchanges: the server on the emulated chip, and the client on this machine."""

import ctypes
import hashlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from opaquegen.hil import emulate, open_device, open_formulas
from opaquegen.reference.formulas import Bits
from support.tabby import (
    EXAMPLE,
    P,
    Q,
    curve,
    elligator,
    invalid_points,
    parties,
    products,
    scalars,
)

pytestmark = pytest.mark.slow

KEY, SALT, RANDOM = bytes(range(64)), bytes(range(16)), bytes(range(100, 164))


def aborts(side, error):
    return pytest.raises(parties.Aborted, match=f"the {side} aborted: TABBY_ERR_{error}")


def client_with(project, password=b"right", username=b"alice"):
    return parties.Client(project / "build/client.so", username, b"realm", password)


@pytest.fixture
def client(project):
    return client_with(project)


@pytest.fixture
def server(project, client):
    server = parties.Server(project / "build/server.elf")
    server.seed(RANDOM[::-1])
    server.enrol(client.enrol(SALT), KEY)
    return server


@pytest.fixture(scope="module")
def variant(project, make_tabby, built_once):
    """`variant(name, *words, edit=)` is a copy of the project whose firmware is built anew."""

    def provide(name, *words, edit=None):
        def build(folder):
            shutil.copytree(project, folder, dirs_exist_ok=True)
            (folder / "build/server.elf").unlink()
            if edit:
                path, old, new = edit
                assert old in (folder / path).read_text()
                (folder / path).write_text((folder / path).read_text().replace(old, new))
            make_tabby(folder, "build/server.elf", *words)

        return built_once(f"tabby-{name}", build)

    return provide


@pytest.fixture
def chip_with_given_draws(variant):
    wrapper = Path(__file__).with_name("given_draws.c")
    folder = variant("given-draws", f"LDFLAGS=-Wl,--wrap=cymric_draw {wrapper}")
    return emulate(folder / "build/server.elf")


def test_known_exchanges(project, chip_with_given_draws, answers):
    chip = chip_with_given_draws
    for answer in answers("exchange"):
        given, messages = answer["inputs"], answer["outputs"]
        login = (given[name] for name in ("username", "realm", "password"))
        client, key = parties.Client(project / "build/client.so", *login), given["server_public"]
        assert client.enrol(given["salt"]) == messages["verifier"]
        chip.exchange(b"E" + messages["verifier"] + key)
        assert chip.exchange(b"C" + given["x_random"]) == bytes(5) + messages["challenge"]
        response = client.respond(messages["challenge"], key, given["y_random"])
        assert response == messages["client_proof"]
        assert chip.exchange(b"R" + response) == bytes(5) + messages["server_proof"]
        client.finish(messages["server_proof"])


def test_the_values_inside_known_exchanges(project, answers):
    """The C does not show these, so they are worked out from its parts and from the formulas."""

    def number(data):
        return int.from_bytes(data, "little")

    def modulo_q(data):
        return bytes(scalars.reduce(Bits.from_bytes(data, Q))[0])

    for answer in answers("exchange"):
        given, messages = answer["inputs"], answer["outputs"]
        login = filter(None, (given[name] for name in ("username", "realm", "password")))
        hashed, out = hashlib.blake2b(b" : ".join(login)).digest(), ctypes.create_string_buffer(64)
        ctypes.CDLL(str(project / "build/client.so")).lyra(out, hashed, given["salt"], 2, 64, 3000)
        seed = hashlib.blake2b(messages["verifier"][:72], digest_size=32).digest()
        e, _ = elligator.elligator(Bits.from_bytes(seed, P))
        points = messages["challenge"][:64] + messages["client_proof"][:64]
        h, v = modulo_q(hashlib.blake2b(points).digest()), modulo_q(out.raw)
        x, y = number(given["x_random"]), number(given["y_random"])
        digits = scalars.recode(Bits(4 * x * (y + number(v) * number(h)) % Q, 256, Q))
        z = products.multiply_generator(Bits(int(digits), 256, P))
        assert answer["intermediates"] == {
            **{"pw_hash": hashed, "lyra_out": out.raw, "v": v, "e": seed, "h": h},
            **{"E_extended": bytes(curve.encode_extended(e)), "Z": bytes(curve.encode(z))},
        }


def test_the_chips_cymric_draws_what_the_hosts_does(project, client, server, chip_with_given_draws):
    """Cymric's known answers run on the host, and the known exchanges replace its draws."""
    twin = parties.Cymric(project / "build/client.so", lambda size: RANDOM[::-1])
    chip_with_given_draws.exchange(b"E" + client.enrol(SALT) + KEY)
    for _ in range(2):
        assert server.challenge() == chip_with_given_draws.exchange(b"C" + twin.draw(64))[5:]


def test_each_login_is_fresh_and_a_response_works_once(client, server):
    first = server.challenge()
    response = client.respond(first, KEY, RANDOM)
    proof = server.finish(response)
    client.finish(proof)
    with aborts("client", "STATE"):
        client.finish(bytes(32))
    with aborts("server", "STATE"):
        server.finish(response)
    assert server.challenge() != first
    with aborts("server", "PROOF"):
        server.finish(response)


@pytest.mark.parametrize(("password", "key"), [(b"wrong", KEY), (b"right", bytes(64))])
def test_a_wrong_password_or_server_key_fails(project, server, password, key):
    with aborts("server", "PROOF"):
        server.finish(client_with(project, password).respond(server.challenge(), key, RANDOM))


@pytest.mark.parametrize("byte", [0, 31])
def test_both_ends_of_each_proof_are_compared(client, server, byte):
    def damaged(message, at):
        return message[:at] + bytes([message[at] ^ 0x80]) + message[at + 1 :]

    with aborts("server", "PROOF"):
        server.finish(damaged(client.respond(server.challenge(), KEY, RANDOM), 64 + byte))
    proof = server.finish(client.respond(server.challenge(), KEY, RANDOM))
    with aborts("client", "PROOF"):
        client.finish(damaged(proof, byte))


def test_an_invalid_point_aborts_the_server_and_ends_the_exchange(client, server):
    for point in invalid_points().values():
        response = client.respond(server.challenge(), KEY, RANDOM)
        with aborts("server", "POINT"):
            server.finish(point + response[64:])
        with aborts("server", "STATE"):
            server.finish(response)


def test_an_invalid_point_aborts_the_client(client):
    for point in invalid_points().values():
        with aborts("client", "POINT"):
            client.respond(point + SALT, KEY, RANDOM)
        with aborts("client", "STATE"):
            client.finish(bytes(32))


def test_an_invalid_verifier_gets_no_challenge(server):
    for point in invalid_points().values():
        server.enrol(point + SALT, KEY)
        with aborts("server", "VERIFIER"):
            server.challenge()


def test_a_server_without_entropy_gives_no_challenge(project, client):
    server = parties.Server(project / "build/server.elf")
    server.enrol(client.enrol(SALT), KEY)
    with aborts("server", "RANDOM"):
        server.challenge()
    with aborts("server", "RANDOM"):
        server.seed(bytes(64))
    with aborts("server", "RANDOM"):
        server.challenge()
    server.seed(RANDOM)
    assert server.challenge()[64:] == SALT


def test_a_zero_scalar_is_refused(client, server, chip_with_given_draws):
    zero = Q.to_bytes(64, "little")
    chip_with_given_draws.exchange(b"E" + client.enrol(SALT) + KEY)
    assert chip_with_given_draws.exchange(b"C" + zero) == bytes([parties.Status.RANDOM]) + bytes(4)
    with aborts("client", "RANDOM"):
        client.respond(server.challenge(), KEY, zero)


@pytest.mark.parametrize("login", [{"password": b""}, {"username": b""}])
def test_an_empty_name_or_password_is_refused(project, login):
    with aborts("client", "ARGUMENT"):
        client_with(project, **login).enrol(SALT)


@pytest.fixture(scope="module")
def login_output(project, make_tabby):
    return make_tabby(project, "login")


def test_make_login(login_output):
    right, wrong = login_output.split("With the wrong password")
    assert "logged in" in right
    assert wrong.endswith("the server aborted: TABBY_ERR_PROOF\n")


def test_the_examples_own_test(project):
    command = [sys.executable, "-m", "pytest", "-q", "test_on_device.py"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout + done.stderr


def test_make_verify(project, make_tabby):
    report = make_tabby(project, "verify")
    assert report.count("PASSED") == report.count("assembly functions, unchanged") == 2, report
    assert report.count("no branch, address or division depends on a secret\n") >= 3, report


def test_the_timing_check_sees_the_handwritten_c(variant):
    leak = "are_equal(work.proofs, response + 64, 32)", "!memcmp(work.proofs, response + 64, 32)"
    folder = variant("leaky", edit=("protocol/server.c", *leak))
    command = [sys.executable, "check_timing.py", "build/server.elf"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1
    assert re.search(r"tabby_server_finish is not.*\n  a branch .* at memcmp", done.stderr)


def test_the_readme_has_todays_cycles(project, login_output, tree):
    printed = re.findall(r"took ([\d,]+) modelled", login_output)
    challenge, finish, _ = (int(cycles.replace(",", "")) for cycles in printed)
    figures = {"challenge": challenge, "finish": finish}
    with open_device(tree(only=("x25519",)), cycles=True) as device:
        figures["og_x25519"] = device.call("x25519", scalar=RANDOM[:32], u=KEY[:32]).cycles
    with open_formulas(project / "build/order", cycles=True) as device:
        device.call("recode", 1)
        figures["recode"] = device.cycles
    with open_formulas(project / "build/snowshoe", cycles=True) as device:
        g = products.GENERATOR
        calls = {"multiply": (1, g), "multiply_two": (1, g, 1, g), "multiply_generator": (1,)}
        for name, values in (calls | {"elligator": (1,), "decode": (1,), "encode": (g,)}).items():
            device.call(name, *values)
            figures[name] = device.cycles
    readme = (EXAMPLE / "README.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(?:tabby_server_)?(\w+)`.*\| ([\d,]+) \|$", readme, re.MULTILINE)
    stated = {name: int(cycles.replace(",", "")) for name, cycles in rows}
    assert stated == pytest.approx(figures, rel=0.02), figures
