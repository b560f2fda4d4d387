"""Cases for CPace. Both parties run on the device."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from random import Random
from typing import Any

from opaquegen.hil.kit.case import Case, Check, Origin, RandomCase, expecting
from opaquegen.hil.kit.inputs import text
from opaquegen.hil.suites.cpace.edges import edge_cases
from opaquegen.hil.suites.cpace.script import ORDERED, STRINGS, SYMMETRIC, agree, exchange
from opaquegen.reference.cpace import KEY_SIZE
from opaquegen.reference.known_answers import cpace as answers

_ANSWERS = {"x25519": answers.X25519, "ristretto255": answers.RISTRETTO255}


def _published_exchanges(suite: str, known: answers.Exchange, check: Check) -> None:
    for roles, key, session_id in (
        (ORDERED, known.isk_ordered, known.sid_output_ordered),
        (SYMMETRIC, known.isk_symmetric, known.sid_output_symmetric),
    ):
        result = {"result@0": key, f"result@{KEY_SIZE}": session_id}
        party = expecting(check, {f"cpace_{suite}_finish": result})
        agree(
            party,
            party,
            BytesIO(known.ya + known.yb).read,
            suite,
            roles,
            passwords=(known.password, known.password),
            data=(known.ada, known.adb),
            channel_id=known.channel_id,
            session_id=known.session_id,
        )


def fixed_cases() -> Iterator[Case]:
    for suite, known in _ANSWERS.items():
        yield Case("CPace draft 21", Origin.KNOWN, partial(_published_exchanges, suite, known))
    yield from edge_cases()


def _random_exchange(suite: str, check: Check, random: Random) -> None:
    strings: dict[str, Any] = {name: text(random) for name in (*STRINGS, "peer_data")}
    roles = random.choice((ORDERED, SYMMETRIC))
    exchange(check, check, suite=suite, roles=roles, seed=random.random(), **strings)


RANDOM_CASES: dict[str, RandomCase] = {
    f"CPace on {suite}": partial(_random_exchange, suite) for suite in _ANSWERS
}
