"""Edge cases for CPace. Each makes one check fail alone, or only just pass."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from opaquegen.hil.calls.outputs import GARBLED, NEVER_STARTED
from opaquegen.hil.calls.parameters import counting
from opaquegen.hil.calls.script import Outputs
from opaquegen.hil.kit.case import Case, Check, edge_case
from opaquegen.hil.kit.inputs import arbitrary, le
from opaquegen.hil.kit.near_misses import (
    CROSSING_LENGTHS,
    NEARLY_IDENTITY,
    every_forgery,
    forgeries,
    longest,
    nearly_zero,
    spoiled_elements,
    strings_of,
    too_long,
    wrong_lengths,
)
from opaquegen.hil.suites.cpace.script import STRINGS, SYMMETRIC, exchange
from opaquegen.hil.suites.x25519 import nearly_zero_products
from opaquegen.reference import cpace
from opaquegen.reference.hashing import BLOCK_SIZE
from opaquegen.reference.known_answers import cpace as answers

_CONFIG_STRINGS = ("channel_id", "session_id", "associated_data")
_BAD_ROLES = (0, 4, 256 + cpace.Role.INITIATOR)
_RESULT_KEYS = arbitrary("session key and identifier", 128)


@dataclass(frozen=True)
class _Party:
    """Party A of a published exchange, in the symmetric role."""

    check: Check
    suite: str

    @property
    def known(self) -> answers.Exchange:
        return answers.X25519 if self.suite == "x25519" else answers.RISTRETTO255

    def start(self, **changes: Any) -> Outputs:
        usual = {"password": self.known.password, "random": self.known.ya}
        return self._call(f"{self.suite}_start", usual | changes)

    def finish(self, **changes: Any) -> Outputs:
        return self._call(f"{self.suite}_finish", {"peer_share": self.known.share_b} | changes)

    def confirm(self, **changes: Any) -> Outputs:
        usual = {"result": _RESULT_KEYS + self.known.share_a + self.known.share_b}
        return self._call("confirm_start", usual | changes)

    def _call(self, step: str, arguments: dict[str, Any]) -> Outputs:
        arguments.setdefault("role", cpace.Role.SYMMETRIC.value)
        return self.check(f"cpace_{step}", **arguments)


def _bad_arguments(check: Check, suite: str) -> None:
    party = _Party(check, suite)
    for source in (None, b"", 1, bytes(32), le(15 << 252), *nearly_zero()):
        party.start(random=source)
    state = party.start()["state"]
    for role in _BAD_ROLES:
        party.start(role=role)
        party.finish(state=state, role=role)
        party.confirm(role=role)
    party.finish(state=state, role=0, peer_share=b"")


def _bad_shares(check: Check, suite: str) -> None:
    party = _Party(check, suite)
    started, share = party.start(), party.known.share_b
    if suite == "x25519":
        odd = [*answers.X25519_LOW_ORDER, *nearly_zero_products(party.known.ya)]
    else:
        odd = [*answers.RISTRETTO255_INVALID, *spoiled_elements(share), *NEARLY_IDENTITY]
    for peer_share in (*odd, *wrong_lengths(share), started["share"]):
        party.finish(state=started["state"], peer_share=peer_share)


def _similar_shares(check: Check) -> None:
    """They are no echo of our own, and one byte decides which of the two is hashed first."""
    party = _Party(check, "x25519")
    started = party.start()
    own = started["share"]
    by_one = [
        own[:at] + bytes([(own[at] + step) % 256]) + own[at + 1 :]
        for at in (0, 17, 31)
        for step in (-1, 1)
    ]
    for share in (*forgeries(own), *by_one):
        party.finish(state=started["state"], peer_share=share)
    for share in (own, *forgeries(own)):
        party.confirm(result=_RESULT_KEYS + own + share)
    party.confirm(result=bytes(192))


def _forged_tags(check: Check) -> None:
    party = _Party(check, "x25519")
    ours = party.confirm()
    theirs = party.confirm(result=_RESULT_KEYS + party.known.share_b + party.known.share_a)["tag"]
    for tag in (theirs, ours["tag"], *wrong_lengths(theirs), *every_forgery(theirs)):
        check("cpace_confirm_finish", state=ours["state"], peer_tag=tag)


def _calls_out_of_order(check: Check) -> None:
    parties = [_Party(check, "x25519"), _Party(check, "ristretto255")]
    states = [party.start()["state"] for party in parties]
    for state in (NEVER_STARTED, GARBLED, *states, parties[0].confirm()["state"]):
        for party in parties:
            party.finish(state=state)
            party.finish(state=state, role=0)
        check("cpace_confirm_finish", state=state, peer_tag=bytes(64))


def _padding_lengths(check: Check, suite: str) -> None:
    """Passwords with which the zero padding of the first block shrinks to nothing."""
    dsi = (cpace.X25519 if suite == "x25519" else cpace.RISTRETTO255).dsi
    exact_fit = BLOCK_SIZE - len(dsi) - 3  # the three fields each have a byte of length
    for size in range(exact_fit - 1, exact_fit + 3):
        _Party(check, suite).start(password=counting(size))


def _longest_strings(check: Check) -> None:
    party = _Party(check, "x25519")
    for change in longest("password", "channel_id", "session_id"):
        party.start(**change)
    for change in longest("peer_data", "associated_data"):
        party.confirm(**change)


def _too_long_strings(check: Check, suite: str) -> None:
    party = _Party(check, suite)
    state = party.start()["state"]
    for change in too_long("password", *_CONFIG_STRINGS):
        party.start(**change)
    for change in too_long("peer_data", *_CONFIG_STRINGS):
        party.finish(state=state, **change)
        party.confirm(**change)


def _exchange(check: Check, **arguments: Any) -> None:
    exchange(check, check, **arguments)


def edge_cases() -> Iterator[Case]:
    for suite in ("x25519", "ristretto255"):
        case = partial(edge_case, suite=suite)
        yield case("bad CPace arguments", _bad_arguments)
        yield case("bad shares", _bad_shares)
        yield case("wrong CPace password", _exchange, roles=SYMMETRIC, typed=b"wrong")
        yield case("padding lengths", _padding_lengths)
        for size in CROSSING_LENGTHS if suite == "x25519" else (256,):  # they share the hashing
            strings = strings_of(size, (*STRINGS, "peer_data"))
            yield case(f"CPace strings of {size} bytes", _exchange, **strings)
        yield case("too long CPace strings", _too_long_strings)
    yield edge_case("similar shares", _similar_shares)
    yield edge_case("forged CPace tags", _forged_tags)
    yield edge_case("CPace calls out of order", _calls_out_of_order)
    yield edge_case("longest CPace strings", _longest_strings)
