"""The channel's functions, for any keys and any counts of messages."""

from typing import Any

from opaquegen.hil.symbolic.claims import Chain, SuiteProof, chain
from opaquegen.reference import channel
from opaquegen.reference.exchange import State
from opaquegen.reference.hashing import BLOCK_SIZE

_STARTED, _SIZE = b"\x81" * 4, 96
_ROLES = [role.value for role in channel.Role]
_TEXT_SIZES = [0, 13, 63, 64, 65, 300]  # around a block of ChaCha20


def _layout(state: State) -> Any:
    """As `og_channel_state.h` has it."""
    content = _STARTED
    for direction in channel.directions(state):
        # On this path the count fits, or the oracle would have ended the channel.
        count = direction.count % (channel.LAST_COUNT + 1)
        content += direction.key + channel.Direction(direction.key, count).nonce
    return content + bytes(_SIZE - len(content))


def _after_any_messages(name: str, text: str, sizes: list[int], too_short: list[int]) -> Chain:
    """A text that is too long is left to the tests: its refusal zeroes 64 KiB, byte by byte."""
    sampled = {"role": _ROLES[:1], "associated": [0, 15, 16, 17, 256], text: sizes}
    return chain("channel_start", "channel_skip", name, sampled=sampled, refused={text: too_short})


PROOF = SuiteProof(
    chains=(
        chain("channel_start", sampled={"role": _ROLES}, refused={"role": (0, 3)}),
        _after_any_messages("channel_seal", "plaintext", _TEXT_SIZES, []),
        _after_any_messages(
            "channel_open",
            "sealed",
            [size + channel.OVERHEAD for size in _TEXT_SIZES],
            [0, channel.OVERHEAD - 1],
        ),
        chain(
            "derive_key",
            sampled={"size": (32, 1, 63, 64, 65, 128, 300)},
            refused={"size": (0, channel.LONGEST_KEY + 1)},
        ),
        # This is the cheapest way to hash a message that ends at each byte of a block.
        chain("derive_key", sampled={"size": (64,), "label": range(BLOCK_SIZE)}),
    ),
    layouts={"og_channel": _layout},
)
