"""Calls a tree's functions on whatever is at the other end of a link."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from opaquegen import __version__
from opaquegen.errors import UsageError
from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.link import DeviceFailure
from opaquegen.hil.wire.fields import FenceBroken, FieldReader, FieldWriter
from opaquegen.hil.wire.frames import LARGEST_REPLY, LOOP_TURNS, FrameKind
from opaquegen.hil.wire.session import Session

HELLO_PATIENCE, CALL_PATIENCE = 10.0, 40.0

_IDENTITY = struct.Struct("<16s32s4I")
# SUBS takes one cycle, and a taken branch one plus a refill of one to three.
_PLAUSIBLE_LOOP_CYCLES = range(3 * LOOP_TURNS - 20, 5 * LOOP_TURNS + 20)


class DoesNotFit(UsageError):
    """A call needs more memory than the device has."""


@dataclass(frozen=True)
class Result:
    """What a call returned. `result["ke1"]` is the output of that name."""

    status: int
    """The C function's status; 0 if it has none."""
    outputs: Mapping[str, bytes]
    cycles: int | None
    """Modelled on the emulator, measured on a board, and None without a working counter."""
    stack: int | None
    """Bytes of stack that the call wrote to. None unless the firmware is opaquegen's own."""

    def __getitem__(self, name: str) -> bytes:
        return self.outputs[name]


class Connection:
    """A device that has confirmed that its firmware was built from `harness`."""

    _WAY_OUT = "Flash it again, by leaving out --no-flash."

    def __init__(self, session: Session, harness: Harness) -> None:
        self.session, self._identity = session, harness.identity
        self.suites = harness.suites
        reply = session.exchange(FrameKind.HELLO, b"", HELLO_PATIENCE).payload
        if len(reply) != _IDENTITY.size or not reply.startswith(f"{__version__}\0".encode()):
            raise UsageError(
                "the device runs stale firmware: its harness is from another release of "
                f"opaquegen, and this is {__version__}.\n  {self._WAY_OUT}"
            )
        _, identity, *figures = _IDENTITY.unpack(reply)
        if identity != self._identity:
            raise UsageError(
                f"the device runs stale firmware: it was not built from {harness.tree} as that is "
                f"now, by this release.\n  {self._WAY_OUT}"
            )
        self.capacity, self._has_counter, self._overhead, self.loop_cycles = figures

    @property
    def counts_cycles(self) -> bool:
        return self.counter_problem is None

    @property
    def counter_problem(self) -> str | None:
        """Why there are no cycle counts, if there are none."""
        if self.loop_cycles in _PLAUSIBLE_LOOP_CYCLES:
            return None
        if self.loop_cycles == 0:
            return "the cycle counter is stuck"
        return (
            f"the cycle counter gave {self.loop_cycles} for a loop of about {3 * LOOP_TURNS} cycles"
        )

    def call(self, operation: str, /, *, misalign: int = 0, **arguments: Any) -> Result:
        """Run `og_<operation>`, with its arguments named as in its header.

        Every byte buffer starts `misalign` (0 to 3) bytes past a word boundary.
        """
        if not isinstance(operation, str):
            raise UsageError(f'name the operation as a str, such as "sha512", not {operation!r}.')
        if not isinstance(misalign, int):
            raise UsageError(f"give `misalign` as a number from 0 to 3, not {misalign!r}.")
        chosen, shift = self.suites.operation_for(operation, arguments), misalign % 4
        request = self._request(chosen, arguments, shift)
        reply = self.session.exchange(FrameKind.CALL, request, CALL_PATIENCE)
        if reply.kind == FrameKind.NO_ROOM:
            raise DoesNotFit(
                f"{operation} does not fit: its arguments, results and work area exceed the "
                f"device's {self.capacity:,} bytes, or its results exceed {LARGEST_REPLY:,}."
            )
        if reply.kind != FrameKind.RESULT:
            raise UsageError(
                f"the device refused {operation}: a state has the wrong size, "
                "or it now runs other firmware."
            )
        return self._result(chosen, FieldReader(reply.payload, shift))

    def _request(self, operation: Operation, arguments: Mapping[str, Any], shift: int) -> bytes:
        writer = FieldWriter(shift)
        writer.number(int.from_bytes(self._identity[:4], "little"))
        writer.number(list(self.suites.operations).index(operation.name))
        writer.number(shift)
        operation.send(arguments, writer)
        if len(writer.payload) > self.capacity:
            raise DoesNotFit(
                f"the arguments of {operation.name} need a frame of {len(writer.payload):,} bytes, "
                f"and this device has room for {self.capacity:,}."
            )
        return bytes(writer.payload)

    def _result(self, operation: Operation, reader: FieldReader) -> Result:
        status, cycles, stack = reader.number(signed=True), reader.number(), reader.number()
        outputs: dict[str, bytes] = {}
        for parameter in operation.parameters_in_reply_order:
            try:
                outputs |= parameter.receive(reader)
            except FenceBroken:
                raise DeviceFailure(f"it wrote outside its output {parameter.name}") from None
        counted = self.counts_cycles and cycles > self._overhead
        return Result(status, outputs, cycles - self._overhead if counted else None, stack or None)
