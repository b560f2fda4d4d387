"""The functions of `ml_kem.h`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Fixed, Message, Parameter
from opaquegen.hil.calls.steps import step, tape
from opaquegen.hil.calls.structs import RandomPointer
from opaquegen.reference import ml_kem

KEYGEN, ENCAPSULATE, DECAPSULATE = (
    f"ml_kem_768_{name}" for name in ("keygen", "encapsulate", "decapsulate")
)


_RANDOM = RandomPointer("random")
_SECRET = Output("secret", ml_kem.SECRET_SIZE)


def _function(
    name: str, oracle: Callable[..., Any], *parameters: Parameter, draws: int = 0
) -> Operation:
    described = step(name, oracle, {"random": tape}, *parameters, draws=draws)
    return replace(described, header="opaquegen/ml_kem.h")


OPERATIONS = by_name(
    _function(
        KEYGEN,
        ml_kem.keygen,
        Output("public_key", ml_kem.PUBLIC_KEY_SIZE),
        Output("private_key", ml_kem.PRIVATE_KEY_SIZE),
        _RANDOM,
        draws=2 * ml_kem.SEED_SIZE,
    ),
    _function(
        ENCAPSULATE,
        ml_kem.encapsulate,
        Output("ciphertext", ml_kem.CIPHERTEXT_SIZE),
        _SECRET,
        Message("public_key", size=ml_kem.PUBLIC_KEY_SIZE),
        _RANDOM,
        draws=ml_kem.SEED_SIZE,
    ),
    _function(
        DECAPSULATE,
        ml_kem.decapsulate,
        _SECRET,
        Message("ciphertext", size=ml_kem.CIPHERTEXT_SIZE),
        Fixed("private_key", ml_kem.PRIVATE_KEY_SIZE),
    ),
)
