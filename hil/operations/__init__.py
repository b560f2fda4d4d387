"""The table of operations, from which the C dispatcher and the oracle's side both come. Private.

To add one, describe its C function in the module for its layer.
"""

from collections.abc import Mapping

from opaquegen.errors import UsageError
from opaquegen.hil.operations.arithmetic import FIELD, GROUP, SCALARS, X25519
from opaquegen.hil.operations.aucpace import AUCPACE
from opaquegen.hil.operations.cpace import CPACE
from opaquegen.hil.operations.hashing import HASHING
from opaquegen.hil.operations.opaque import OPAQUE
from opaquegen.hil.operations.operation import Operation
from opaquegen.hil.operations.soak import SOAK

__all__ = ["OPERATIONS", "Operation", "find_operation"]

OPERATIONS = {
    operation.name: operation
    for layer in (FIELD, SCALARS, GROUP, HASHING, OPAQUE, X25519, CPACE, AUCPACE, SOAK)
    for operation in layer
}


def find_operation(name: str, among: Mapping[str, Operation] = OPERATIONS) -> Operation:
    if name not in among:
        raise UsageError(f"there is no operation {name!r}. Choose from: {', '.join(among)}.")
    return among[name]
