"""Registers and makes a hybrid login with opaque-ke's TripleDhKem, first as client, then as server.

Our side is Cortex-M4 firmware on the emulator, and both sides use fresh random bytes. It needs
cargo, which fetches and builds the crate. It exits with 1 if a login fails.
"""

import secrets
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from opaquegen.codegen import Options, generate
from opaquegen.errors import CheckFailed, UsageError
from opaquegen.hil.api import Device, open_device
from opaquegen.hil.calls.script import Caller, Outputs, drawing
from opaquegen.hil.suites import SUITES
from opaquegen.hil.suites.opaque.script import make_keys
from opaquegen.hil.suites.opaque_hybrid.functions import (
    CLIENT_FINISH,
    CLIENT_START,
    SERVER_FINISH,
    SERVER_START,
)

_PEER_SOURCES = Path(__file__).with_name("hybrid_peer")
_USER, _PASSWORD, _CONTEXT = b"ada", b"correct horse", b"opaquegen hybrid login"


class _Peer(subprocess.Popen[str]):
    """opaque-ke in one role. Its sources say how it is spoken to."""

    def __init__(self, program: Path, role: str) -> None:
        command = [str(program), role, _USER.decode(), _PASSWORD.decode(), _CONTEXT.decode()]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def send(self, message: bytes) -> None:
        print(message.hex(), file=self.stdin, flush=True)

    def receive(self) -> bytes:
        assert self.stdout
        if not (line := self.stdout.readline()):
            raise CheckFailed("opaque-ke stopped, for the reason that it printed above.")
        return bytes.fromhex(line)


def _build_peer(folder: Path) -> Path:
    if not shutil.which("cargo"):
        raise UsageError("this needs cargo, Rust's build tool, on PATH.")
    shutil.copytree(_PEER_SOURCES, folder)
    if subprocess.run(["cargo", "build", "--target-dir", "target"], cwd=folder).returncode:
        raise UsageError("cargo could not build opaque-ke, for the reason that it printed above.")
    return folder / "target/debug/hybrid-peer"


def _caller(device: Device) -> Caller:
    def call(operation: str, /, **arguments: Any) -> Outputs:
        result = device.call(operation, **arguments)
        if result.status:
            raise CheckFailed(f"og_{operation} returned {result.status}.")
        return result.outputs

    return drawing(call, SUITES.operations, secrets.token_bytes)


def _as_client(call: Caller, peer: _Peer) -> bytes:
    user = {"password": _PASSWORD, "context": _CONTEXT}
    asked = call("opaque_client_register_start", **user)
    peer.send(asked["request"])
    state, response = asked["state"], peer.receive()
    made = call("opaque_client_register_finish", state=state, response=response, **user)
    peer.send(made["record"])

    asked = call(CLIENT_START, **user)
    peer.send(asked["ke1"])
    proved = call(CLIENT_FINISH, state=asked["state"], ke2=peer.receive(), **user)
    peer.send(proved["ke3"])
    return bytes(proved["session_key"])


def _as_server(call: Caller, peer: _Peer) -> bytes:
    account = {"credential_id": _USER, "keys": make_keys(call, secrets.token_bytes)}
    peer.send(call("opaque_server_register_start", request=peer.receive(), **account)["response"])
    record = peer.receive()
    call("opaque_server_register_finish", record=record)

    answered = call(SERVER_START, ke1=peer.receive(), record=record, context=_CONTEXT, **account)
    peer.send(answered["ke2"])
    return bytes(call(SERVER_FINISH, state=answered["state"], ke3=peer.receive())["session_key"])


def _log_in_both_ways(folder: Path) -> None:
    program = _build_peer(folder / "peer")
    generate(folder / "tree", Options(only=["opaque_hybrid"]))
    with open_device(folder / "tree") as device:
        for role, our_side in (("server", _as_client), ("client", _as_server)):
            with _Peer(program, role) as peer:
                key = our_side(_caller(device), peer)
                if key != peer.receive():
                    raise CheckFailed(f"opaque-ke's {role} has another session key than we have.")
            print(f"Logged in with opaque-ke's {role}. Both have the key {key[:8].hex()}...")


def main() -> int:
    try:
        with TemporaryDirectory(prefix="opaquegen-") as scratch:
            _log_in_both_ways(Path(scratch))
    except (CheckFailed, UsageError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1 if isinstance(error, CheckFailed) else 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
