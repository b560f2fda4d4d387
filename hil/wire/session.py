"""One request and its reply over a link that cannot be trusted.

A device keeps nothing between requests, so sending one again is always safe.
"""

import secrets
import struct
import time
from collections.abc import Callable
from enum import Enum

from opaquegen.hil.faults import FaultCause
from opaquegen.hil.link import DeviceFailure, DeviceHung, Link, LinkError
from opaquegen.hil.wire.frames import Frame, FrameKind, FrameReader

ATTEMPTS = 10
_FIRST_WAIT = 1 / 16  # as a share of the patience; it doubles each time that nothing arrives
_FIRST_PAUSE = 0.05  # seconds for the line to settle after trouble; it doubles with each attempt
_BEFORE_ANY_REQUEST = 0
_FAULT = struct.Struct("<4I")
_REPLIES = (FrameKind.IDENTITY, FrameKind.RESULT, FrameKind.REFUSED, FrameKind.NO_ROOM)
_BITS_PER_BYTE = 10  # with the start and stop bits
_SLOWEST_EMULATED_LINK = 5000  # bytes a second


def line_speed(baud: int) -> float:
    """The bytes a second that a serial line can be trusted to carry, be it real or emulated."""
    return min(baud / _BITS_PER_BYTE, _SLOWEST_EMULATED_LINK)


class _Trouble(Enum):
    SILENCE = "silence"
    DAMAGE = "damage"
    RESET = "reset"


class Session:
    def __init__(
        self,
        link: Link,
        bytes_per_second: float = _SLOWEST_EMULATED_LINK,
        locate: Callable[[int], str] = "{:#010x}".format,
    ) -> None:
        """`locate` names a code address for a fault's report."""
        self._link, self._bytes_per_second, self._locate = link, bytes_per_second, locate
        self._reader = FrameReader()
        # Unpredictable, so that replies left over from an earlier run match nothing.
        self._sequence = 1 + secrets.randbelow(2**31)
        self.retries = 0

    def exchange(self, kind: FrameKind, payload: bytes, patience: float) -> Frame:
        """Send a request and return its reply. Wait `patience` seconds plus the sending time."""
        self._sequence = self._sequence % (2**32 - 1) + 1
        request = bytes(Frame(kind, self._sequence, payload))
        sending = len(request) / self._bytes_per_second
        deadline, wait = time.monotonic() + patience, patience * _FIRST_WAIT
        trouble = _Trouble.SILENCE
        for attempt in range(ATTEMPTS):
            deadline += sending
            self._link.write(request)
            until = min(time.monotonic() + sending + wait, deadline)
            outcome = self._await_reply(until, pause=sending + _FIRST_PAUSE * 2**attempt)
            if isinstance(outcome, Frame):
                self.retries += attempt
                return outcome
            trouble = outcome
            if time.monotonic() >= deadline:
                break
            if trouble is _Trouble.SILENCE:
                wait *= 2
        raise _giving_up(trouble, kind)

    def _await_reply(self, until: float, pause: float) -> Frame | _Trouble:
        trouble = _Trouble.SILENCE
        while (remaining := until - time.monotonic()) > 0 and (data := self._link.read(remaining)):
            for frame in self._reader.feed(data):
                outcome = self._interpret(frame)
                if isinstance(outcome, Frame):
                    return outcome
                if outcome:
                    # A device that is still sending would miss the start of an immediate retry.
                    trouble, until = outcome, min(until, time.monotonic() + pause)
        return trouble

    def _interpret(self, frame: Frame | None) -> Frame | _Trouble | None:
        """The awaited reply, or trouble, or None for a frame that is none of our concern."""
        if frame is None or frame.kind == FrameKind.DAMAGED:
            return _Trouble.DAMAGE
        if frame.kind == FrameKind.STARTED:
            return _Trouble.RESET
        if frame.kind == FrameKind.FAULT and frame.sequence in (
            self._sequence,
            _BEFORE_ANY_REQUEST,
        ):
            raise DeviceFailure(self._describe_fault(frame.payload))
        return frame if frame.kind in _REPLIES and frame.sequence == self._sequence else None

    def _describe_fault(self, payload: bytes) -> str:
        pc, lr, cause, address = _FAULT.unpack(payload)
        where = f" at {self._locate(pc)}, with lr {self._locate(lr & ~1)}" if pc or lr else ""
        return f"hard fault{where}: {FaultCause(cause).describe(address)}"


def _giving_up(trouble: _Trouble, kind: FrameKind) -> Exception:
    if trouble is _Trouble.DAMAGE:
        return LinkError(
            "frames keep arriving damaged.\n"
            "  Check the baud rate, the ground wire, and that nothing else uses the port."
        )
    if trouble is _Trouble.RESET:
        return DeviceHung(
            "the device resets again and again: its code faults, its watchdog fires, or its "
            "power fails"
        )
    if kind is FrameKind.HELLO:
        return LinkError(
            "the device does not answer.\n"
            "  Check that it runs opaquegen's firmware or harness, that the port and baud rate\n"
            "  are right, and that TX and RX are crossed."
        )
    return DeviceHung("the device fell silent: its code faulted or is stuck, or a wire came loose")
