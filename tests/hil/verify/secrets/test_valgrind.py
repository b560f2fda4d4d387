"""The portable tree on this machine, under Valgrind, with its secrets marked as undefined.

The calls are the scenarios of hil/suites, so a new primitive needs no change here.
"""

import itertools
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from opaquegen.hil.calls.parameters import Fixed, Message
from opaquegen.hil.device import Result
from opaquegen.hil.toolchain import public_functions, run_tool
from opaquegen.hil.wire.fields import FieldReader
from support.dispatcher import Dispatcher, Request, wrapping
from support.exchanges import (
    AUTH,
    MESSAGE,
    SCENARIOS,
    SCRIPTS,
    Call,
    flipped,
    honest,
    inputs_of,
    is_variant,
    run,
)
from support.tools import needs

MAIN = Path(__file__).with_name("valgrind_main.c")
USUAL = ("fast", "clang", "-O2")
SAMPLE = [USUAL, pytest.param("small", "cc", "-Os", marks=pytest.mark.slow)]
WHOLE = list(itertools.product(["fast", "small"], ["cc", "clang"], ["-O0", "-Os", "-O2", "-O3"]))
LEAKED = 42
SECRET = b"\xff"


def pytest_generate_tests(metafunc):
    if "compiler" in metafunc.fixturenames:
        builds = WHOLE if metafunc.config.option.exhaustive else SAMPLE
        metafunc.parametrize(("profile", "compiler", "level"), builds)


class UnderValgrind:
    """A device on which the content of every argument is secret.

    There are two exceptions. A message may begin with public bytes, and a state keeps the mask
    that Valgrind worked out in the call that wrote it.
    """

    def __init__(self, dispatcher, process):
        self._dispatcher, self._process, self._state_masks = dispatcher, process, {}
        self.functions, self.statuses = set(), set()

    def call(self, operation, /, **arguments):
        call = Call(operation, **arguments)
        request = Request(self._dispatcher, call)
        reply, mask = self._exchange(request.payload, self._mask(call, request))
        reader, outputs = FieldReader(reply, 0), {}
        status, _cycles, _stack = reader.number(signed=True), reader.number(), reader.number()
        for parameter in call.description.parameters_in_reply_order:
            outputs |= parameter.receive(reader)
        if state := outputs.get("state"):
            self._state_masks[state] = mask[reply.rindex(state) :][: len(state)]
        self.functions.add(call.description.function)
        self.statuses.add(status)
        return Result(status, outputs, None, None)

    def _mask(self, call, request):
        mask = bytearray(len(request.payload))
        for parameter in inputs_of(call.description) if call.description.has_secrets else ():
            if place := request.places.get(parameter.name):
                public = parameter.public if isinstance(parameter, Message) else 0
                mask[place.start + public : place.stop] = SECRET * len(mask[place][public:])
        if state_mask := self._state_masks.get(call.arguments.get("state")):
            mask[request.places["state"]] = state_mask
        return mask

    def _exchange(self, payload, mask):
        self._process.stdin.write(len(payload).to_bytes(4, sys.byteorder) + payload + mask)
        self._process.stdin.flush()
        size = int.from_bytes(self._process.stdout.read(4), sys.byteorder)
        assert size, "the program crashed, or refused the call"
        return self._process.stdout.read(size), self._process.stdout.read(size)


@contextmanager
def valgrind(dispatcher, program, *arguments):
    """Gives a device. Afterwards, its `exit_status` and `report` are Valgrind's."""
    log, pipe = program.with_name("valgrind.log"), subprocess.PIPE
    command = ["valgrind", "-q", f"--error-exitcode={LEAKED}", f"--log-file={log}", program]
    with subprocess.Popen([*command, *arguments], stdin=pipe, stdout=pipe) as process:
        device = UnderValgrind(dispatcher, process)
        yield device
    device.exit_status, device.report = process.returncode, log.read_text()


@pytest.fixture
def build(tree, built_once, tmp_path):
    """`build(profile, compiler, level)` gives a dispatcher and its program."""

    def provide(profile, compiler, level, fault=None):
        needs("valgrind", compiler)
        dispatcher = Dispatcher(tree("portable", profile), MAIN, lambda _: [compiler, level])
        built = built_once(f"valgrind-{profile}-{compiler}{level}", dispatcher.compile_all)
        objects = list(built.glob("*.o"))
        if fault:
            objects = dispatcher.objects_with_fault(built, tmp_path, *fault)
        markers = wrapping(
            "og_declassify", "og_declassify_block_choice", "og_declassify_public_seed"
        )
        run_tool([compiler, *objects, markers, "-o", tmp_path / "program"], "link")
        return dispatcher, tmp_path / "program"

    return provide


def play_with_refusals(name, device):
    """Play a scenario, and take the paths on which its inputs are refused too."""
    for step in honest(SCENARIOS[name].script, device):
        if is_variant(name):
            continue
        for argument, data in (step.call.messages | step.call.given(Fixed)).items():
            # Bit 255 spoils the encoding of an element, and the last bit spoils a tag.
            for bit in {min(255, 8 * len(data) - 1), 8 * len(data) - 1}:
                step.call.changed(**{argument: flipped(data, bit)}).on(device)
    if name in SCRIPTS:
        wrong_password = run(lambda *parties: SCRIPTS[name](*parties, typed=b"wrong"), device)
        assert wrong_password[-1].result.status == AUTH


def test_no_branch_or_address_depends_on_a_secret(build, tree, profile, compiler, level):
    with valgrind(*build(profile, compiler, level)) as device:
        for name in SCENARIOS:
            play_with_refusals(name, device)
    assert device.exit_status == 0, device.report
    assert device.functions >= set(public_functions(tree("portable", profile)))
    assert device.statuses >= {MESSAGE, AUTH}


def test_a_branch_on_an_output_is_reported(build, profile, compiler, level):
    with valgrind(*build(profile, compiler, level), "leak") as device:
        device.call("scalar_reduce", wide=bytes(range(64)))
    assert device.exit_status == LEAKED


TAG_CHECK = "og_equal(tag, expected, size)"


@pytest.mark.parametrize("secret", ["tag", "expected"], ids=["from a message", "from a state"])
def test_a_leak_planted_in_the_library_is_reported(build, secret):
    lookup = f"((volatile uint8_t[256]){{0}})[{secret}[0]]"
    with valgrind(*build(*USUAL, fault=(TAG_CHECK, f"{lookup} + {TAG_CHECK}"))) as device:
        honest(SCRIPTS["cpace-ristretto255"], device)
    assert device.exit_status == LEAKED
    assert "og_cpace_confirm_finish" in device.report
