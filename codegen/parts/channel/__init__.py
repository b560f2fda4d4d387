"""The channel that protects messages after a login, and `og_derive_key`."""

from opaquegen.codegen.parts.channel.self_test import SELF_TEST
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference import channel
from opaquegen.reference.exchange import LONGEST_STRING


def _files(recipe: Recipe) -> Files:
    return recipe.render(
        "channel",
        *("include/opaquegen/channel.h", "src/og_channel_state.h", "src/og_channel.c"),
        label=channel.LABEL.decode(),
        overhead=channel.OVERHEAD,
        roles=channel.Role,
        count_size=channel.COUNT_SIZE,
        longest_key=channel.LONGEST_KEY,
        longest_string=LONGEST_STRING,
    )


PART = Part(
    "channel",
    _files,
    needs=("sha512", "chacha20poly1305"),
    offers="Encrypted messages after a login, and further keys from its session key",
    self_test=SELF_TEST,
)
