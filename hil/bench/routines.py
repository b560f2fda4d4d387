"""Benchmarks of single routines. All are constant-time, so any valid input gives the figure."""

import hashlib
import re

from opaquegen.hil.bench.arguments import WORK_AREA_SIZE, Buffer, Span, Struct, WorkArea
from opaquegen.hil.bench.recorder import Recorder, Row

_PRIVATE_FIELD_ROUTINE = re.compile(r"og_fe_\w+_regs")
_C_FIELD_ROUTINES = ("mul", "sqr", "add", "sub", "reduce", "invert")
_LONGEST_TABLE = 8


def arbitrary(label: str, size: int) -> bytes:
    return hashlib.shake_128(label.encode()).digest(size)


def _aligned(label: str, size: int) -> Buffer:
    return Buffer(arbitrary(label, size), aligned=True)


def field(bench: Recorder) -> None:
    a, b, table = _aligned("a", 32), _aligned("b", 32), _aligned("table", 32 * _LONGEST_TABLE)
    # One call suits them all: factors behind r1 and r2, an element or table behind r8, a bit in r9.
    registers = (0, a, b, 0, 0, 0, 0, 0, table, 1)
    for function in sorted(filter(_PRIVATE_FIELD_ROUTINE.fullmatch, bench.symbols)):
        bench.measure(function, *registers, checked=False, private=True)
    for name in _C_FIELD_ROUTINES:
        bench.measure(f"og_fe_{name}", Buffer(32, aligned=True), a, b, checked=False)


def hashing(bench: Recorder) -> None:
    state, block = _aligned("state", 64), _aligned("block", 128)
    bench.measure("og_sha512_compress", state, block, checked=False)


def scalars(bench: Recorder) -> None:
    a, b = arbitrary("a", 32), arbitrary("b", 32)
    bench.measure("og_scalar_reduce", Buffer(32), a + b, checked=False)
    bench.measure("og_scalar_mul", Buffer(32), a, b, checked=False)
    bench.measure("og_scalar_invert", Buffer(32), a, checked=False)


def group(bench: Recorder) -> None:
    scalar, p, q = arbitrary("scalar", 32), Buffer(32), Buffer(32)
    bench.measure("og_ristretto255_from_hash", p, arbitrary("hash", 64), checked=False)
    bench.measure("og_ristretto255_mul_base", q, scalar, checked=False)
    bench.measure("og_ristretto255_mul", Buffer(32), scalar, p.data)
    bench.measure("og_ristretto255_validate", p.data)
    bench.measure("og_ristretto255_add", Buffer(32), p.data, q.data)
    bench.measure("og_ristretto255_sub", Buffer(32), p.data, q.data)


def x25519(bench: Recorder) -> None:
    public = Buffer(32)
    bench.measure("og_x25519_base", public, arbitrary("theirs", 32), checked=False)
    bench.measure("og_x25519", Buffer(32), arbitrary("ours", 32), public.data)


def argon2id(bench: Recorder) -> None:
    """The fixed cost of hashing in and out cancels between two runs that differ in passes."""
    kib, lanes, more_passes = WORK_AREA_SIZE // 1024, 1, 2

    def arguments(passes: int) -> tuple[Struct, Buffer, bytes]:
        config = Struct(kib, passes, lanes, WorkArea(), WORK_AREA_SIZE, 0, 0, Span(), Span())
        return config, Buffer(64), arbitrary("stretched", 64)

    short = bench.measure("og_argon2id_stretch", *arguments(1), variant=f"{kib} KiB, 1 pass")
    long = bench.call("og_argon2id_stretch", *arguments(1 + more_passes))
    cycles = None
    if long.cycles is not None and short.cycles is not None:
        cycles = round((long.cycles - short.cycles) / (more_passes * kib))
    bench.rows.append(Row("Argon2id per KiB and pass", cycles, long.stack, long.functions))
