"""Cases for CPace. Both parties run on the device."""

from collections.abc import Iterator, Sequence
from functools import partial
from io import BytesIO
from random import Random
from typing import Any

from opaquegen.hil.calls.outputs import NEVER_STARTED
from opaquegen.hil.calls.script import Caller
from opaquegen.hil.kit.case import Case, Check, Origin, RandomCase, expecting
from opaquegen.hil.kit.inputs import text, wrong_lengths
from opaquegen.hil.suites.cpace.script import ORDERED, STRINGS, SYMMETRIC, Roles, agree, exchange
from opaquegen.reference.cpace import KEY_SIZE, Role
from opaquegen.reference.known_answers import cpace as answers

_ANSWERS = {
    "x25519": (answers.X25519, answers.X25519_LOW_ORDER),
    "ristretto255": (answers.RISTRETTO255, answers.RISTRETTO255_INVALID),
}


def _known_exchange(
    party: Caller, suite: str, known: answers.Exchange, roles: Roles, second_password: bytes
) -> None:
    agree(
        party,
        party,
        BytesIO(known.ya + known.yb).read,
        suite,
        roles,
        passwords=(known.password, second_password),
        data=(known.ada, known.adb),
        channel_id=known.channel_id,
        session_id=known.session_id,
    )


def _published_exchanges(suite: str, known: answers.Exchange, check: Check) -> None:
    for roles, key, session_id in (
        (ORDERED, known.isk_ordered, known.sid_output_ordered),
        (SYMMETRIC, known.isk_symmetric, known.sid_output_symmetric),
    ):
        result = {"result@0": key, f"result@{KEY_SIZE}": session_id}
        party = expecting(check, {f"cpace_{suite}_finish": result})
        _known_exchange(party, suite, known, roles, known.password)


def _failures(suite: str, known: answers.Exchange, invalid: Sequence[bytes], check: Check) -> None:
    config: dict[str, Any] = {
        "role": Role.SYMMETRIC.value,
        "random": known.ya,
        "associated_data": known.ada,
        "channel_id": known.channel_id,
        "session_id": known.session_id,
    }
    start = partial(check, f"cpace_{suite}_start", password=known.password)
    finish = partial(check, f"cpace_{suite}_finish", **config)
    for change in ({"random": b""}, {"random": None}, {"role": 0}):
        start(**config | change)
    started = start(**config)
    for share in (*invalid, *wrong_lengths(known.share_b), started["share"]):
        finish(state=started["state"], peer_share=share)
    finish(state=NEVER_STARTED, peer_share=known.share_b)
    check("cpace_confirm_finish", state=started["state"], peer_tag=bytes(64))
    _known_exchange(check, suite, known, SYMMETRIC, b"wrong")


def fixed_cases() -> Iterator[Case]:
    for suite, (known, invalid) in _ANSWERS.items():
        yield Case("CPace draft 21", Origin.KNOWN, partial(_published_exchanges, suite, known))
        yield Case("CPace failures", Origin.EDGE, partial(_failures, suite, known, invalid))


def _random_exchange(suite: str, check: Check, random: Random) -> None:
    strings: dict[str, Any] = {name: text(random) for name in (*STRINGS, "peer_data")}
    roles = random.choice((ORDERED, SYMMETRIC))
    exchange(check, check, suite=suite, roles=roles, seed=random.random(), **strings)


RANDOM_CASES: dict[str, RandomCase] = {
    f"CPace on {suite}": partial(_random_exchange, suite) for suite in _ANSWERS
}
