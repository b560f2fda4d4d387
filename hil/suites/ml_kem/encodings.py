"""Direct checks of ML-KEM's private encodings. `ml_kem_adapters.h` says why they are needed."""

import struct
from random import Random

from opaquegen.codegen.parts.ml_kem.encodings import ENCODINGS
from opaquegen.errors import UsageError
from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Fixed, Number
from opaquegen.hil.kit.case import Check
from opaquegen.reference.ml_kem import KEY_BITS, N, Q, byte_encode, compress, decompress

_POLYNOMIAL = struct.Struct(f"<{N}h")
_BY_SIZE = {N * encoding.bits // 8: encoding for encoding in ENCODINGS}


def _recode(size: int, coefficients: bytes) -> dict[str, bytes]:
    f, encoding = _POLYNOMIAL.unpack(coefficients), _BY_SIZE.get(size)
    if encoding is None or max(map(abs, f)) > encoding.bound:
        raise UsageError("ml_kem_recode: no encoding takes this size and these coefficients")
    bits = encoding.bits
    values = [x % Q if bits == KEY_BITS else compress(x, bits) for x in f]
    decoded = values if bits == KEY_BITS else [decompress(y, bits) for y in values]
    return {"encoded": byte_encode(values, bits), "decoded": _POLYNOMIAL.pack(*decoded)}


RECODE = Operation(
    "ml_kem_recode",
    "ml_kem_adapters.h",
    (
        Number("size", limit=max(_BY_SIZE)),
        Output("encoded", "size"),
        Output("decoded", _POLYNOMIAL.size),
        Fixed("coefficients", _POLYNOMIAL.size),
    ),
    _recode,
    returns_status=False,
    adapter=True,
)


def each_encoding(check: Check) -> None:
    """On both ends of its range, on the values that are hardest to round, and on random ones."""
    random = Random(0)
    for size, encoding in _BY_SIZE.items():
        bound, scale = encoding.bound, 2 ** (encoding.bits + 1)
        near_halves = [x for x in range(-Q, Q) if (x * scale + Q) % (2 * Q) in (1, 2 * Q - 1)]
        f = [-bound, bound, -1, 0, *(x for x in near_halves if abs(x) <= bound)]
        f += [random.randint(-bound, bound) for _ in range(N - len(f))]
        check(RECODE.name, size=size, coefficients=_POLYNOMIAL.pack(*f))
