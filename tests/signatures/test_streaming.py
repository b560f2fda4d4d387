"""What `signature.h` promises about its sources, and the refusals that the cases only sample."""

import ctypes
import hashlib
from itertools import groupby
from random import Random

import pytest

from opaquegen.codegen.parts.signature.ml_dsa import COMMON_SHIFT, RECIPROCAL_BITS, reciprocal
from opaquegen.hil.kit.inputs import flip, overwrite
from opaquegen.hil.suites.signature import signing
from opaquegen.hil.suites.signature.cases import typical
from opaquegen.hil.suites.signature.functions import PARAMETER_SETS, function_of
from opaquegen.reference import ml_dsa
from opaquegen.reference.ml_dsa import Q
from support.exchanges import ARGUMENT, AUTH, MESSAGE, OK, Lockstep

READ = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
every_set = pytest.mark.parametrize("parameters", PARAMETER_SETS, ids=lambda each: each.name)
every_ml_dsa = pytest.mark.parametrize("parameters", ml_dsa.PARAMETER_SETS, ids=["44", "65"])


class Source(ctypes.Structure):
    _fields_ = (("read", READ), ("user", ctypes.c_void_p), ("size", ctypes.c_size_t))


class Bytes(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t))


def verify(library, parameters, signed, failing_read=None):
    """The status, and the source and size of each read."""
    reads = []

    def source(name):
        def read(_user, out, size):
            start = sum(earlier for source, earlier in reads if source == name)
            reads.append((name, size))
            piece = signed[name][start : start + size]
            ctypes.memmove(out, piece, len(piece))
            return -7 if len(reads) - 1 == failing_read else 0

        return ctypes.pointer(Source(READ(read), None, len(signed[name])))

    key = [signed["key_hash"], source("key")] if "key_hash" in signed else [signed["key"]]
    context = Bytes(signed["context"], len(signed["context"]))
    function = getattr(library, f"og_{function_of(parameters)}")
    return function(*key, source("signature"), source("message"), context), reads


@every_set
def test_the_sources_are_read_in_the_documented_order_whatever_the_verdict(
    host_library, parameters
):
    signed = signing.short(parameters, Random(0), bytes(2500), b"context")
    size = parameters.signature_size
    if isinstance(parameters, ml_dsa.Parameters):
        order = [("message", 2500), ("signature", size), ("key", parameters.key_size)]
    else:
        order = [("signature", 16), ("message", 2500), ("signature", size - 16)]
    for expected, signature in ((OK, signed["signature"]), (AUTH, b"\xff" * size)):
        status, reads = verify(host_library(), parameters, signed | {"signature": signature})
        visits = groupby(reads, lambda read: read[0])
        assert [(name, sum(size for _, size in run)) for name, run in visits] == order
        assert status == expected
        assert all(1 <= size <= 1024 for _, size in reads)


@every_set
def test_any_read_may_fail_and_is_then_the_last(host_library, parameters):
    """Every byte of every source is in one of the reads."""
    signed = signing.short(parameters, Random(0), bytes(2500))
    _, all_reads = verify(host_library(), parameters, signed)
    for number in range(len(all_reads)):
        outcome = verify(host_library(), parameters, signed, failing_read=number)
        assert outcome == (MESSAGE, all_reads[: number + 1])


@every_set
def test_nothing_is_read_if_a_size_is_wrong(host_library, parameters):
    signed = typical(parameters)
    for name in ["signature", *["key"] * ("key_hash" in signed)]:
        for wrong in (b"", signed[name][:-1], signed[name] + b"\0", signed[name] + bytes(65536)):
            assert verify(host_library(), parameters, signed | {name: wrong}) == (MESSAGE, [])
    assert verify(host_library(), parameters, signed | {"context": bytes(256)}) == (ARGUMENT, [])


@every_set
def test_another_key_is_refused(host_library, parameters):
    signed, other = typical(parameters), typical(parameters, seed=1)
    for names in (["key"], ["key_hash"], ["key", "key_hash"]):
        if changes := {name: other[name] for name in names if name in other}:
            assert verify(host_library(), parameters, signed | changes)[0] == AUTH


@every_ml_dsa
def test_changes_throughout_the_key_and_the_signature_are_refused(host_device, parameters):
    signed, host = signing.full_ml_dsa(parameters, Random(0), b"", b""), host_device()
    name = function_of(parameters)
    assert host.call(name, **signed).status == OK
    hints = range(
        parameters.signature_size - parameters.omega - parameters.rows, parameters.signature_size
    )
    offsets = {
        "key": range(0, parameters.key_size, 23),
        "signature": [*range(0, hints[0], 23), *hints],
    }
    for argument, places in offsets.items():
        for offset in places:
            altered = flip(signed[argument], offset, offset % 8)
            assert host.call(name, **signed | {argument: altered}).status == AUTH


@every_ml_dsa
def test_any_count_of_hints_is_handled(host_device, parameters):
    signed, host = typical(parameters), Lockstep(host_device())
    for row in range(parameters.rows):
        for count in (0, parameters.omega + 1, 255):
            offset = parameters.signature_size - parameters.rows + row
            signature = overwrite(signed["signature"], offset, bytes([count]))
            assert (
                host.call(function_of(parameters), **signed | {"signature": signature}).status
                == AUTH
            )


@pytest.mark.quick
@every_ml_dsa
def test_the_division_by_a_reciprocal_is_exact_at_every_step(parameters):
    step = 2 * parameters.gamma2
    for n in (m + offset for m in range(step, Q + parameters.gamma2, step) for offset in (-1, 0)):
        assert (n >> COMMON_SHIFT) * reciprocal(parameters) % 2**32 >> RECIPROCAL_BITS == n // step


@pytest.mark.slow
def test_sha256_counts_beyond_32_bits(host_library):
    library, expected, piece = host_library(), hashlib.sha256(), bytes(range(256)) * 4096
    state, digest = (ctypes.c_uint64 * 16)(), ctypes.create_string_buffer(32)
    library.og_sha256_init(state)
    for _ in range(2**29 // len(piece) + 1):
        library.og_sha256_update(state, piece, ctypes.c_size_t(len(piece)))
        expected.update(piece)
    library.og_sha256_finish(state)
    library.og_sha256_store_words(digest, state, ctypes.c_size_t(8))
    assert digest.raw == expected.digest()
