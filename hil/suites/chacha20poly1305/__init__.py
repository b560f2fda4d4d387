"""ChaCha20, Poly1305 and the two together (RFC 8439). Their functions are private to the library.

The channel derives its keys, so the RFC's vectors and chosen Poly1305 keys need these adapters.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output, OutputLike
from opaquegen.hil.calls.parameters import Fixed, Number, Parameter, String
from opaquegen.hil.kit.case import Case, Check, edge_value, known_answer
from opaquegen.hil.kit.inputs import carry_prone
from opaquegen.hil.kit.suite import Suite
from opaquegen.hil.suites.chacha20poly1305 import carries
from opaquegen.reference import chacha20poly1305 as oracle
from opaquegen.reference.known_answers.chacha20poly1305 import BLOCKS, MACS, SEALED

_KEY, _NONCE = Fixed("key", oracle.KEY_SIZE), Fixed("nonce", oracle.NONCE_SIZE)


def _adapter(
    name: str, function: Callable[..., bytes], output: Output, *inputs: Parameter
) -> Operation:
    return Operation(
        name,
        "aead_adapters.h",
        (output, *inputs),
        lambda **given: {output.name: function(*given.values())},
        returns_status=False,
        adapter=True,
    )


_OPERATIONS = by_name(
    _adapter(
        "chacha20_block", oracle.chacha20_block, Output("out", 64), _KEY, Number("counter"), _NONCE
    ),
    _adapter(
        "poly1305",
        lambda key, message: oracle.poly1305_mac(message, key),
        Output("tag", oracle.TAG_SIZE),
        _KEY,
        String("message"),
    ),
    _adapter(
        "aead_seal",
        oracle.encrypt,
        OutputLike("out", "plaintext", difference=oracle.TAG_SIZE),
        _KEY,
        _NONCE,
        String("plaintext"),
        String("associated", b""),
    ),
)


def _fixed_cases() -> Iterator[Case]:
    for key, counter, nonce, block in BLOCKS:
        yield known_answer(
            "chacha20_block", key=key, counter=counter, nonce=nonce, published={"out": block}
        )
    for key, message, tag in MACS:
        yield known_answer("poly1305", key=key, message=message, published={"tag": tag})
    for key, message in carries.keys_and_messages():
        yield edge_value("poly1305", key=key, message=message)
    for key, nonce, associated, plaintext, sealed in SEALED:
        strings = {"plaintext": plaintext, "associated": associated}
        yield known_answer("aead_seal", key=key, nonce=nonce, **strings, published={"out": sealed})


def _random_case(check: Check, random: Random) -> None:
    key, nonce = carry_prone(random), carry_prone(random, oracle.NONCE_SIZE)
    check("chacha20_block", key=key, counter=random.getrandbits(32), nonce=nonce)
    check("poly1305", key=key, message=carry_prone(random, 4 * random.randrange(32)))


SUITE = Suite(
    "chacha20poly1305",
    _OPERATIONS,
    _fixed_cases,
    {"ChaCha20 and Poly1305": _random_case},
    folder=Path(__file__).parent,
)
