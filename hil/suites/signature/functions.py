"""The functions of `signature.h`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.parameters import Fixed, Parameter, String
from opaquegen.hil.suites.signature.sources import SizedSource, Source
from opaquegen.reference import ml_dsa, slh_dsa
from opaquegen.reference.errors import AuthError

ParameterSet = ml_dsa.Parameters | slh_dsa.Parameters
PARAMETER_SETS: tuple[ParameterSet, ...] = (*ml_dsa.PARAMETER_SETS, *slh_dsa.PARAMETER_SETS)

_CONTEXT = String("context", b"")
_ML_DSA_STACK = 8 * 1024  # enough for either parameter set, in any build


def function_of(parameters: ParameterSet) -> str:
    return f"{parameters.name}_verify"


def _verifier(
    name: str, verify: Callable[..., None], *parameters: Parameter, stack: int = 0
) -> Operation:
    sources = [parameter for parameter in parameters if isinstance(parameter, Source)]

    def oracle(**arguments: Any) -> dict[str, bytes]:
        for source in sources:
            source.check_callback(arguments)
        verdict = None
        try:
            verify(*(arguments[parameter.name] for parameter in parameters))
        except AuthError as error:
            verdict = error  # every source is read to its end first
        for source in sources:
            source.check_reads(arguments)
        if verdict:
            raise verdict
        return {}

    is_private = name.endswith("_internal")
    header = "signature_adapters.h" if is_private else "opaquegen/signature.h"
    return Operation(
        name, header, parameters, oracle, adapter=is_private, has_secrets=False, stack=stack
    )


def _ml_dsa(each: ml_dsa.Parameters) -> list[Operation]:
    name, describe = function_of(each), partial(_verifier, stack=_ML_DSA_STACK)
    inputs = (
        Fixed("key_hash", ml_dsa.HASH_SIZE),
        SizedSource("key", size=each.key_size),
        SizedSource("signature", size=each.signature_size),
        Source("message"),
    )
    return [
        describe(name, partial(ml_dsa.verify, each), *inputs, _CONTEXT),
        describe(f"{name}_internal", partial(ml_dsa.verify_internal, each), *inputs),
    ]


def _slh_dsa(each: slh_dsa.Parameters) -> Operation:
    return _verifier(
        function_of(each),
        partial(slh_dsa.verify, each),
        Fixed("key", 2 * slh_dsa.NODE_SIZE),
        SizedSource("signature", size=each.signature_size),
        Source("message"),
        _CONTEXT,
    )


OPERATIONS = by_name(
    *(operation for each in ml_dsa.PARAMETER_SETS for operation in _ml_dsa(each)),
    *map(_slh_dsa, slh_dsa.PARAMETER_SETS),
)
