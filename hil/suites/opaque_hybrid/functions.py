"""The functions of `opaque_hybrid.h`. Each is its plain namesake, with longer messages."""

from dataclasses import replace

from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output, StateSlot
from opaquegen.hil.calls.parameters import Message, Parameter
from opaquegen.hil.calls.steps import step
from opaquegen.hil.suites.opaque.functions import CONVERTERS
from opaquegen.hil.suites.opaque.functions import OPERATIONS as PLAIN
from opaquegen.reference import opaque_hybrid
from opaquegen.reference.ml_kem import SEED_SIZE

CLIENT_START = "opaque_hybrid_client_login_start"
SERVER_START = "opaque_hybrid_server_login_start"
CLIENT_FINISH = "opaque_hybrid_client_login_finish"
SERVER_FINISH = "opaque_server_login_finish"  # the plain one

_SIZES = {"ke1": opaque_hybrid.KE1_SIZE, "ke2": opaque_hybrid.KE2_SIZE}
_CLIENT_STATE_SIZE = 1536


def _lengthened(parameter: Parameter) -> Parameter:
    match parameter:
        case Output() | Message() if parameter.name in _SIZES:
            return replace(parameter, size=_SIZES[parameter.name])
        case StateSlot(type="og_opaque_client_state"):
            return replace(parameter, type="og_opaque_hybrid_client_state", size=_CLIENT_STATE_SIZE)
    return parameter


def _step(name: str, more_draws: int = 0) -> Operation:
    short = name.removeprefix("opaque_hybrid_")
    plain, oracle = PLAIN[f"opaque_{short}"], getattr(opaque_hybrid, short)
    draws = plain.draw_count({}) + more_draws
    described = step(name, oracle, CONVERTERS, *map(_lengthened, plain.parameters), draws=draws)
    return replace(described, header="opaquegen/opaque_hybrid.h")


OPERATIONS = by_name(
    _step(CLIENT_START, 2 * SEED_SIZE), _step(SERVER_START, SEED_SIZE), _step(CLIENT_FINISH)
)
