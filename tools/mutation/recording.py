"""Runs the built-in cases once against the oracle, and keeps each request and its reply."""

import struct
from pathlib import Path
from typing import Any

from opaquegen.errors import CheckFailed
from opaquegen.hil.device import Connection, Result
from opaquegen.hil.firmware import hosted
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.runner.judge import run_cases
from opaquegen.hil.runner.report import Report
from opaquegen.hil.wire.frames import Frame, FrameKind
from opaquegen.hil.wire.session import Session

_CALL_HEADER = struct.Struct("=3I3i")  # replay.c's call_header
_NONE = -1
_SEED, _RANDOM_CASES = 0, 1
"""As in `verify`. A default run of `hil` has more random cases."""


class _TappedSession(Session):
    request = reply = b""

    def exchange(self, kind: FrameKind, payload: bytes, patience: float) -> Frame:
        frame = super().exchange(kind, payload, patience)
        self.request, self.reply = payload, frame.payload
        return frame


class _RecordingConnection(Connection):
    def __init__(self, session: _TappedSession, harness: Harness) -> None:
        super().__init__(session, harness)
        self.calls: list[bytes] = []
        self._tap = session
        self._left_by: dict[bytes, int] = {}  # the latest call that left each live state

    def call(self, operation: str, /, *, misalign: int = 0, **arguments: Any) -> Result:
        result = super().call(operation, misalign=misalign, **arguments)
        request, reply = self._tap.request, self._tap.reply
        taken, left = arguments.get("state", b""), result.outputs.get("state", b"")
        source = self._left_by.get(taken, _NONE)
        state_in = _NONE if source == _NONE else request.index(taken)
        state_out = _NONE
        if any(left):
            state_out, self._left_by[left] = reply.rindex(left), len(self.calls)
        sizes = len(request), len(reply), len(left)
        self.calls.append(_CALL_HEADER.pack(*sizes, source, state_in, state_out) + request + reply)
        return result


def record(harness: Harness, folder: Path) -> Path:
    with hosted.run_program(hosted.build_program(harness, folder)) as link:
        device = _RecordingConnection(_TappedSession(link), harness)
        report = run_cases(device, device.suites.cases(_SEED, _RANDOM_CASES), Report(_SEED))
    if not report.ok or report.skipped:
        raise CheckFailed(f"{harness.tree} must pass every case before it is mutated.")
    recording = folder / "recording"
    recording.write_bytes(b"".join(device.calls))
    return recording
