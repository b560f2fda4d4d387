"""Cases for CPace. Both parties run on the device."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any

from opaquegen.hil.cases.inputs import NEVER_STARTED, RandomScript, text, wrong_lengths
from opaquegen.hil.runner.case import Case, Check, Origin, Published
from opaquegen.reference.cpace import KEY_SIZE, Role
from opaquegen.reference.known_answers import cpace as answers

_ORDERED = (Role.INITIATOR.value, Role.RESPONDER.value)
_SYMMETRIC = (Role.SYMMETRIC.value, Role.SYMMETRIC.value)
_SUITES = {
    "x25519": (answers.X25519, answers.X25519_LOW_ORDER),
    "ristretto255": (answers.RISTRETTO255, answers.RISTRETTO255_INVALID),
}


def _exchange(
    check: Check,
    suite: str,
    configs: Sequence[dict[str, Any]],
    passwords: Sequence[bytes],
    published: Published | None = None,
) -> None:
    """Two parties, through confirmation. `published` is about the result that each finish gives."""
    started = [
        check(f"cpace_{suite}_start", password=password, **config)
        for password, config in zip(passwords, configs, strict=True)
    ]
    confirming = []
    for own, peer in ((0, 1), (1, 0)):
        config = configs[own] | {"peer_data": configs[peer]["associated_data"]}
        finished = check(
            f"cpace_{suite}_finish",
            state=started[own]["state"],
            peer_share=started[peer]["share"],
            published=published,
            **config,
        )
        confirming.append(check("cpace_confirm_start", result=finished["result"], **config))
    for own, peer in ((0, 1), (1, 0)):
        check(
            "cpace_confirm_finish", state=confirming[own]["state"], peer_tag=confirming[peer]["tag"]
        )


def _configs(known: answers.Exchange, roles: Sequence[int]) -> list[dict[str, Any]]:
    shared = {"channel_id": known.channel_id, "session_id": known.session_id}
    return [
        {"role": role, "random": draws, "associated_data": data, **shared}
        for role, draws, data in zip(
            roles, (known.ya, known.yb), (known.ada, known.adb), strict=True
        )
    ]


def _published_exchanges(suite: str, known: answers.Exchange, check: Check) -> None:
    for roles, key, session_id in (
        (_ORDERED, known.isk_ordered, known.sid_output_ordered),
        (_SYMMETRIC, known.isk_symmetric, known.sid_output_symmetric),
    ):
        published = {"result@0": key, f"result@{KEY_SIZE}": session_id}
        _exchange(check, suite, _configs(known, roles), [known.password] * 2, published)


def _failures(suite: str, known: answers.Exchange, invalid: Sequence[bytes], check: Check) -> None:
    configs = _configs(known, _SYMMETRIC)
    start = partial(check, f"cpace_{suite}_start", password=known.password)
    finish = partial(check, f"cpace_{suite}_finish", **configs[0])
    for change in ({"random": b""}, {"random": None}, {"role": 0}):
        start(**configs[0] | change)
    started = start(**configs[0])
    for share in (*invalid, *wrong_lengths(known.share_b), started["share"]):
        finish(state=started["state"], peer_share=share)
    finish(state=NEVER_STARTED, peer_share=known.share_b)
    check("cpace_confirm_finish", state=started["state"], peer_tag=bytes(64))
    _exchange(check, suite, configs, [known.password, b"wrong"])


def fixed_cases() -> Iterator[Case]:
    for suite, (known, invalid) in _SUITES.items():
        yield Case("CPace draft 21", Origin.KNOWN, partial(_published_exchanges, suite, known))
        yield Case("CPace failures", Origin.EDGE, partial(_failures, suite, known, invalid))


def _random_exchange(suite: str, check: Check, random: Random) -> None:
    shared = {"channel_id": text(random), "session_id": text(random)}
    configs = [
        {"role": role, "random": random.randbytes(32), "associated_data": text(random), **shared}
        for role in random.choice((_ORDERED, _SYMMETRIC))
    ]
    _exchange(check, suite, configs, [text(random)] * 2)


RANDOM_SCRIPTS: dict[str, RandomScript] = {
    f"CPace on {suite}": partial(_random_exchange, suite) for suite in _SUITES
}
