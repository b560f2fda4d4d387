"""Checksummed frames, delimited as in SLIP (RFC 1055) so that a reader finds its place again."""

import struct
import zlib
from dataclasses import dataclass
from enum import IntEnum

END, ESCAPE, ESCAPED_END, ESCAPED_ESCAPE = b"\xc0", b"\xdb", b"\xdc", b"\xdd"
HEADER, CHECKSUM = struct.Struct("<II"), struct.Struct("<I")
LARGEST_REPLY = 32 * 1024
LOOP_TURNS = 1000  # a device times a loop this long, so that its cycle counter can be checked

_LONGEST_FRAME = 2 * (HEADER.size + LARGEST_REPLY + CHECKSUM.size)


class FrameKind(IntEnum):
    HELLO = 0x01
    CALL = 0x02
    WATCH_COUNTER = 0x03
    IDENTITY = 0x81
    RESULT = 0x82
    REFUSED = 0x83
    DAMAGED = 0x84
    STARTED = 0x85
    FAULT = 0x86
    NO_ROOM = 0x87


@dataclass(frozen=True)
class Frame:
    kind: int
    sequence: int
    payload: bytes = b""

    def __bytes__(self) -> bytes:
        body = HEADER.pack(self.kind, self.sequence) + self.payload
        body += CHECKSUM.pack(zlib.crc32(body))
        escaped = body.replace(ESCAPE, ESCAPE + ESCAPED_ESCAPE).replace(END, ESCAPE + ESCAPED_END)
        return END + escaped + END


class FrameReader:
    """Finds a device's frames in a stream of bytes."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Frame | None]:
        """The frames that `data` completes. None stands for noise or a damaged frame."""
        *pieces, rest = (self._unfinished + data).split(END)
        self._unfinished = rest[: _LONGEST_FRAME + 1]
        return [_parse(piece) for piece in pieces if piece]


def _parse(piece: bytes) -> Frame | None:
    body = piece.replace(ESCAPE + ESCAPED_END, END).replace(ESCAPE + ESCAPED_ESCAPE, ESCAPE)
    checked, checksum = body[: -CHECKSUM.size], body[-CHECKSUM.size :]
    if len(checked) < HEADER.size or CHECKSUM.pack(zlib.crc32(checked)) != checksum:
        return None
    kind, sequence = HEADER.unpack_from(checked)
    return Frame(kind, sequence, checked[HEADER.size :])
