"""The functions of `cpace.h`."""

from collections.abc import Callable
from dataclasses import astuple
from functools import partial
from typing import Any

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output, StateSlot
from opaquegen.hil.calls.parameters import (
    Fixed,
    Message,
    Number,
    Parameter,
    String,
)
from opaquegen.hil.calls.steps import step, tape
from opaquegen.hil.calls.structs import RandomSource, Struct
from opaquegen.reference import cpace
from opaquegen.reference.exchange import split
from opaquegen.reference.hashing import concat

_RESULT_MEMBERS = (cpace.KEY_SIZE, 64, cpace.SHARE_SIZE, cpace.SHARE_SIZE)
_RESULT = ("result", sum(_RESULT_MEMBERS), "og_cpace_result")
_CONFIG = Struct(
    "config",
    "og_cpace_config",
    (
        RandomSource("random"),
        Number("role", type="int"),
        String("channel_id", b""),
        String("session_id", b""),
        String("associated_data", b""),
    ),
)
_NEW_STATE = StateSlot("state", "og_cpace_state", started=False)
_STATE = StateSlot("state", "og_cpace_state", started=True)


def _step(
    name: str, function: Callable[..., Any], *parameters: Parameter, draws: int = 0
) -> Operation:
    converters: dict[str, Callable[..., Any]] = {
        "config": lambda random, **rest: cpace.Config(random=tape(random), **rest),
        "result": lambda result: cpace.Result(*split("result", result, *_RESULT_MEMBERS)),
    }
    return step(f"cpace_{name}", function, converters, *parameters, draws=draws)


def _start_and_finish(name: str, suite: cpace.Suite) -> tuple[Operation, Operation]:
    return (
        _step(
            f"{name}_start",
            partial(cpace.start, suite),
            _NEW_STATE,
            Output("share", cpace.SHARE_SIZE),
            String("password"),
            _CONFIG,
            draws=32,
        ),
        _step(
            f"{name}_finish",
            lambda *arguments: concat(astuple(cpace.finish(suite, *arguments))),
            _STATE,
            Output(*_RESULT),
            Message("peer_share", size=cpace.SHARE_SIZE),
            String("peer_data", b""),
            _CONFIG,
        ),
    )


OPERATIONS = by_name(
    *_start_and_finish("x25519", cpace.X25519),
    *_start_and_finish("ristretto255", cpace.RISTRETTO255),
    _step(
        "confirm_start",
        cpace.confirm_start,
        _NEW_STATE,
        Output("tag", cpace.TAG_SIZE),
        Fixed(*_RESULT),
        String("peer_data", b""),
        _CONFIG,
    ),
    _step(
        "confirm_finish",
        cpace.confirm_finish,
        _STATE,
        Output("session_key", cpace.KEY_SIZE),
        Message("peer_tag", size=cpace.TAG_SIZE),
    ),
)
