"""Cases for ML-KEM. A call moves over 3 kB, so each tries as much at once as it can."""

from collections.abc import Iterator
from hashlib import sha3_256

from opaquegen.hil.kit.case import Case, Check, Origin, edge_case, known_answer
from opaquegen.hil.kit.inputs import arbitrary, flip, le
from opaquegen.hil.kit.near_misses import forgeries
from opaquegen.hil.suites.ml_kem.encodings import each_encoding
from opaquegen.hil.suites.ml_kem.functions import DECAPSULATE, ENCAPSULATE, KEYGEN
from opaquegen.reference import ml_kem
from opaquegen.reference.known_answers.ml_kem import ENCAPSULATION, KEY_PAIR
from opaquegen.reference.ml_kem import KEY_BITS, K, N, Q, byte_encode

_HASH_AT = sum(ml_kem.PRIVATE_KEY_FIELDS[:2])
_U_SIZE = N * ml_kem.U_BITS // 8
_UNLUCKY_SEED = le(2138)
"""The first entry of its matrix needs a fourth block of SHAKE128, as about one in 120 does."""
_BORDERLINE_SEED = le(67)
"""The first entry of its matrix is offered both q - 1, which it must take, and q."""


def _public_key(coefficients: list[int], seed: bytes = _UNLUCKY_SEED) -> bytes:
    return byte_encode(coefficients, KEY_BITS) + seed


def _private_key(s: list[int], public_key: bytes) -> bytes:
    tail = public_key + sha3_256(public_key).digest() + arbitrary("z", 32)
    return byte_encode(s, KEY_BITS) + tail


def unreduced_keys() -> list[bytes]:
    """Public keys that fail the modulus check at their first or last coefficient, or at two."""
    zeros = [0] * (K * N - 2)
    ends = ((Q, 0), (0, Q), (2**KEY_BITS - 1, 2**KEY_BITS - 1))
    return [_public_key([first, *zeros, last]) for first, last in ends]


def _known_exchange(check: Check) -> None:
    known, published = ENCAPSULATION, {"secret": ENCAPSULATION.secret}
    keys = check(KEYGEN, random=known.d + known.z)
    sent = check(ENCAPSULATE, public_key=keys["public_key"], random=known.m, published=published)
    private_key = keys["private_key"]
    check(DECAPSULATE, ciphertext=sent["ciphertext"], private_key=private_key, published=published)


def _genuine() -> tuple[bytes, bytes, bytes]:
    """A public key, its private key, and a ciphertext."""
    public_key, private_key = ml_kem.keygen_internal(KEY_PAIR.d, KEY_PAIR.z)
    return public_key, private_key, ml_kem.encapsulate_internal(public_key, ENCAPSULATION.m)[0]


def _implicit_rejection(check: Check) -> None:
    """Each change is too small to alter what is decrypted, so only the comparison can find it."""
    _, private_key, good = _genuine()
    in_one_polynomial = flip(flip(good, _U_SIZE), _U_SIZE + 20)
    in_two_polynomials = flip(flip(good, 0), 2 * _U_SIZE)
    top_bit_of_a_word = flip(good, 2 * _U_SIZE + 3, bit=7)
    last_of_u, last_of_v = flip(good, K * _U_SIZE - 1), flip(good, len(good) - 1, bit=4)
    for bad in (in_one_polynomial, in_two_polynomials, top_bit_of_a_word, last_of_u, last_of_v):
        check(DECAPSULATE, ciphertext=bad, private_key=private_key)


def _largest_values(check: Check) -> None:
    """The standard checks neither the secret vector nor the public one in a private key."""
    largest = _public_key([Q - 1] * (K * N), _BORDERLINE_SEED)
    check(ENCAPSULATE, public_key=largest, random=b"\xff" * 32)
    vector = [2**KEY_BITS - 1] * (K * N)
    public_key = _public_key(vector)
    private_key = _private_key(vector, public_key)
    ciphertext, _ = ml_kem.encapsulate_internal(public_key, bytes(32))
    check(DECAPSULATE, ciphertext=ciphertext, private_key=private_key)


def _noisiest_decryption(check: Check) -> None:
    """Decryption forgives an error below q / 4, which hides small faults. This uses most of it.

    With s = 0 and t = (350, 0, 0), the error is about 350 times the sender's noise, which is from
    -2 to 2. This m makes the first two coefficients of that noise 2 and -2.
    """
    public_key, m = _public_key([350, 0] * (N // 2) + [0] * (2 * N)), le(188)
    ciphertext, secret = ml_kem.encapsulate_internal(public_key, m)
    private_key = _private_key([0] * (K * N), public_key)
    check(DECAPSULATE, ciphertext=ciphertext, private_key=private_key, published={"secret": secret})


def _refusals(check: Check) -> None:
    public_key, private_key, ciphertext = _genuine()
    for random in (None, 1, 2):
        check(KEYGEN, random=random)
    check(ENCAPSULATE, public_key=b"", random=None)
    check(ENCAPSULATE, public_key=public_key, random=1)
    for bad in (public_key[:-1], public_key + b"\0", *unreduced_keys()):
        check(ENCAPSULATE, public_key=bad)
    for bad in (ciphertext[:-1], ciphertext + b"\0"):
        check(DECAPSULATE, ciphertext=bad, private_key=private_key)
    for bad in forgeries(private_key, _HASH_AT, 32):
        check(DECAPSULATE, ciphertext=b"", private_key=bad)


def fixed_cases() -> Iterator[Case]:
    published = {f"private_key@{_HASH_AT}": KEY_PAIR.public_key_digest}
    yield known_answer(KEYGEN, random=KEY_PAIR.d + KEY_PAIR.z, published=published)
    yield Case("known exchange", Origin.KNOWN, _known_exchange)
    yield edge_case("encodings", each_encoding)
    yield edge_case("implicit rejection", _implicit_rejection)
    yield edge_case("largest values", _largest_values)
    yield edge_case("noisiest decryption", _noisiest_decryption)
    yield edge_case("refusals", _refusals)
