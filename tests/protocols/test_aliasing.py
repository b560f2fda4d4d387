"""Where a header allows it, an output may be the same buffer as an input."""

import ctypes

import pytest

from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import Fixed, Number, String
from opaquegen.hil.kit.inputs import le
from opaquegen.reference import scalar
from support.exchanges import PUBLIC, SCENARIOS, honest

IN_PLACE = [name for name, operation in PUBLIC.items() if operation.in_place]
PROFILES = ["fast", pytest.param("small", marks=pytest.mark.slow)]


class Bytes(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t))


@pytest.fixture(scope="module")
def calls(host):
    """A call of each function, and the same call with each input replaced by extreme values."""
    steps = [step for scenario in SCENARIOS.values() for step in honest(scenario.script, host)]
    found = []
    for call in {s.call.operation: s.call for s in steps if s.call.operation in IN_PLACE}.values():
        found.append(call)
        for name, data in call.given(Fixed).items():
            # As elements these are invalid. As scalars they are neither reduced nor clamped, and
            # the last makes a product the identity.
            for extreme in (b"\xff" * len(data), b"\xf3" * len(data), le(scalar.ORDER) * len(data)):
                found.append(call.changed(**{name: extreme[: len(data)]}))
    return found


def check_each_input_as_the_output(call, host, place, string, run, read):
    """The last four arguments work on the memory and the code of one build."""
    operation, arguments = call.description, call.description.complete(call.arguments)
    [output] = [p for p in operation.parameters if isinstance(p, Output)]
    size, inputs = output.byte_count(arguments), call.given(Fixed | String)
    for shared in inputs:
        addresses = {name: place(data.ljust(size, b"\0")) for name, data in inputs.items()}
        addresses[output.name] = addresses[shared]
        passed = []
        for parameter in operation.parameters:
            if isinstance(parameter, String):
                passed += string(addresses[parameter.name], len(inputs[parameter.name]))
            else:
                passed.append(
                    (arguments if isinstance(parameter, Number) else addresses)[parameter.name]
                )
        run(operation.function, *passed)
        assert read(addresses[shared], size) == call.on(host)[output.name], (call, shared)


@pytest.mark.quick
def test_the_group_and_scalar_functions_are_among_them():
    headers = ("opaquegen/ristretto255.h", "opaquegen/x25519.h")
    promised = {name for name, operation in PUBLIC.items() if operation.header in headers}
    assert promised - {"ristretto255_validate"} <= set(IN_PLACE)


@pytest.mark.parametrize("profile", PROFILES)
def test_the_portable_tree(host_library, host, calls, profile):
    library, buffers = host_library(profile), []

    def place(data):
        buffers.append(ctypes.create_string_buffer(data, len(data)))
        return ctypes.c_void_p(ctypes.addressof(buffers[-1]))

    def run(function, *arguments):
        getattr(library, function)(*arguments)

    for call in calls:
        check_each_input_as_the_output(
            call, host, place, lambda *string: [Bytes(*string)], run, ctypes.string_at
        )


@pytest.mark.parametrize("profile", PROFILES)
def test_the_assembly_tree(machine, host, calls, profile):
    core = machine("cortex-m4", profile)

    def place(data):
        return core.alloc(data, misalign=1)

    for call in calls:
        check_each_input_as_the_output(
            call, host, place, lambda *words: words, core.call, core.read
        )
        core.free_all()
