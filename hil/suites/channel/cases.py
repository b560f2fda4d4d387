"""Cases for the channel. Both ends run on the device."""

from collections.abc import Iterator
from random import Random

from opaquegen.hil.calls.outputs import NEVER_STARTED
from opaquegen.hil.calls.parameters import counting
from opaquegen.hil.kit.case import Case, Check, RandomCase, edge_case, edge_value
from opaquegen.hil.kit.inputs import arbitrary, le, text
from opaquegen.hil.kit.near_misses import CROSSING_LENGTHS, every_forgery, forgeries
from opaquegen.hil.suites.channel.script import SESSION_KEY, both_ends, converse, send
from opaquegen.reference.channel import COUNT_SIZE, LAST_COUNT, LONGEST_KEY, OVERHEAD
from opaquegen.reference.exchange import LONGEST_STRING

# A word has 4 bytes, a block of Poly1305 has 16, and a block of ChaCha20 has 64.
_AROUND_BLOCK_ENDS = (0, 1, 2, 3, 4, 5, 15, 16, 17, 32, 63, 64, 65, 67, 128, 129, 255, 256, 257)
_COMMAND, _HEADER = arbitrary("command", 35), arbitrary("header", 19)


def _lengths(check: Check) -> None:
    pairs = zip(_AROUND_BLOCK_ENDS, _AROUND_BLOCK_ENDS[::-1], strict=True)
    messages = [(arbitrary("text", size), arbitrary("data", other)) for size, other in pairs]
    converse(check, check, [(b"", b""), *messages])


def _long_associated_data(check: Check, size: int) -> None:
    converse(check, check, [(_COMMAND, counting(size))])


def _too_much_associated_data(check: Check) -> None:
    client, server = both_ends(check, check)
    too_long = counting(LONGEST_STRING + 1)
    client("seal", plaintext=_COMMAND, associated=too_long)
    sealed = client("seal", plaintext=_COMMAND)
    for message in (sealed, b""):  # an argument is checked before the message
        server("open", sealed=message, associated=too_long)
    server("open", sealed=sealed)
    check("channel_seal", state=NEVER_STARTED, plaintext=_COMMAND, associated=too_long)


def _forgeries(check: Check) -> None:
    """The last call shows that no refusal changed the channel."""
    client, server = both_ends(check, check)
    sealed = client("seal", plaintext=_COMMAND, associated=_HEADER)
    ciphertext, tag = sealed[:-OVERHEAD], sealed[-OVERHEAD:]
    for forged in (
        *(ciphertext + other for other in every_forgery(tag)),
        *(other + tag for other in forgeries(ciphertext)),
        *(b"", tag[:1], tag[1:], tag, sealed[:-1], sealed + b"\0"),
        ciphertext + b"\0" + tag,  # Poly1305 pads with zeros, so only the length tells them apart
    ):
        server("open", sealed=forged, associated=_HEADER)
    for associated in (*forgeries(_HEADER), b"", _HEADER + b"\0"):
        server("open", sealed=sealed, associated=associated)
    server("open", sealed=sealed, associated=_HEADER)


def _out_of_order(check: Check) -> None:
    client, server = both_ends(check, check)
    first, second = client("seal", plaintext=_COMMAND), client("seal", plaintext=_COMMAND)
    client("open", sealed=first)  # sent back to its sender
    for sealed in (second, first, first, second, first):
        server("open", sealed=sealed)
    send(server, client, _COMMAND)


def _count_carries(check: Check) -> None:
    """The count carries into each of its bytes in turn."""
    client, server = both_ends(check, check)
    for size in range(1, COUNT_SIZE):
        count, other = le(256**size - 1, COUNT_SIZE), le(size, COUNT_SIZE)
        client("skip", sent=count, received=other)
        server("skip", sent=other, received=count)
        send(client, server, _COMMAND)
        send(client, server, b"")
    send(server, client, _COMMAND)


def _last_nonce(check: Check) -> None:
    """Two messages pass. After that neither end can seal or open."""
    client, server = both_ends(check, check)
    count, zero = le(LAST_COUNT - 1, COUNT_SIZE), bytes(COUNT_SIZE)
    client("skip", sent=count, received=zero)
    server("skip", sent=zero, received=count)
    reply = server("seal", plaintext=_COMMAND)
    for _ in range(3):
        send(client, server, _COMMAND)
    server("seal", plaintext=_COMMAND)
    client("open", sealed=reply)


def _misuse() -> Iterator[Case]:
    for role in (0, 3, 257, 2**32 - 1):
        yield edge_value("channel_start", role=role, session_key=SESSION_KEY)
    yield edge_value("channel_seal", state=NEVER_STARTED, plaintext=_COMMAND)
    for sealed in (b"", _COMMAND):
        yield edge_value("channel_open", state=NEVER_STARTED, sealed=sealed)
    # A bad role leaves the channel unstarted, which is reported before the plaintext's length.
    yield edge_value("channel_relay", session_key=SESSION_KEY, role=0, size=LONGEST_STRING + 1)
    yield edge_case("too much associated data", _too_much_associated_data)


def _in_place() -> Iterator[Case]:
    for size in (0, 1, 64, 147, 8191, 8192, 16384, LONGEST_STRING):  # 16,384 bytes are 256 blocks
        yield edge_value("channel_relay", session_key=SESSION_KEY, size=size)
    for size, damaged in ((147, 0), (8192, 8191), (LONGEST_STRING + 1, LONGEST_STRING)):
        yield edge_value("channel_relay", session_key=SESSION_KEY, size=size, damaged=damaged)


def _derived_keys() -> Iterator[Case]:
    for size in (0, 1, 32, 63, 64, 65, 128, 255, 256, 257):
        yield edge_value("derive_key", size=size, key=SESSION_KEY, label=counting(size // 2))
    for size in (255, 256, 8192, LONGEST_STRING, LONGEST_STRING + 1):
        yield edge_value("derive_key", size=33, key=SESSION_KEY, label=counting(size))
    for size in (LONGEST_KEY, LONGEST_KEY + 1):
        yield edge_value("derive_long_key", size=size, key=SESSION_KEY, label=_HEADER)


def fixed_cases() -> Iterator[Case]:
    yield edge_case("lengths around the ends of blocks", _lengths)
    for size in (*CROSSING_LENGTHS[-2:], LONGEST_STRING):
        yield edge_case("long associated data", _long_associated_data, size=size)
    yield edge_case("forged messages", _forgeries)
    yield edge_case("messages out of order", _out_of_order)
    yield edge_case("carries in the count", _count_carries)
    yield edge_case("the last nonce", _last_nonce)
    yield from (*_misuse(), *_in_place(), *_derived_keys())


def _random_case(check: Check, random: Random) -> None:
    key = random.randbytes(64)
    converse(check, check, [(text(random), text(random)) for _ in range(3)], key)
    check("derive_key", size=random.randint(1, 200), key=key, label=text(random))


RANDOM_CASES: dict[str, RandomCase] = {"channel": _random_case}
