"""Plays the suites' scenarios in the cycle model, and measures the gaps between calls of a hook."""

import struct
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import pairwise

from unicorn import UC_HOOK_BLOCK

from opaquegen.hil.calls.outputs import Output
from opaquegen.hil.calls.parameters import String
from opaquegen.hil.calls.structs import Struct
from opaquegen.hil.cycles import CycleCounter
from opaquegen.hil.machine import Machine
from opaquegen.hil.suites import SUITES

HOOK = "feed_the_watchdog"
WITH_HOOK = (f"-DOG_YIELD={HOOK}",)


@dataclass(frozen=True)
class TimedCall:
    function: str
    status: int
    cycles: int
    hook_calls: tuple[int, ...]  # when each came, in cycles from the start
    outputs: dict | None = None

    @property
    def longest_gap(self):
        return max(b - a for a, b in pairwise([0, *self.hook_calls, self.cycles]))


class Stopwatch:
    """A `Caller` that runs a benchmark's library, and keeps a `TimedCall` for each call."""

    def __init__(self, library):
        self.calls = []
        self._outputs = {}  # of the calls so far, so that none is run twice
        self.machine = machine = Machine(_word_aligned(library), core=library.toolchain.core)
        self._counter = CycleCounter(machine.cpu, library.toolchain.core)
        self._hook_calls = []
        if hook := machine.image.symbols.get(HOOK, 0) & ~1:
            machine.cpu.hook_add(UC_HOOK_BLOCK, self._note_hook_call, begin=hook, end=hook)
        self._counter.attach()

    def __call__(self, name, /, **arguments):
        key = name, repr(arguments)
        if key not in self._outputs:
            self._outputs[key] = self._run(name, arguments)
        return self._outputs[key]

    def _run(self, name, arguments):
        operation, memory = SUITES.operations[name], _Memory(self.machine)
        timed = self.time(operation.function, *operation.words(arguments, memory))
        outputs = {}
        for parameter in operation.parameters:
            if place := memory.outputs.get(parameter.name):
                outputs |= parameter.name_outputs(self.machine.read(*place))
        status = timed.status if operation.returns_status else 0
        self.calls.append(replace(timed, status=status, outputs=outputs))
        return outputs

    def time(self, function, *words):
        self._counter.reset()
        self._hook_calls.clear()
        result = self.machine.call(function, *words)
        assert not result.clobbered
        return TimedCall(function, result.status, self._counter.cycles, tuple(self._hook_calls))

    def _note_hook_call(self, *_):
        self._hook_calls.append(self._counter.cycles)


def _word_aligned(library):
    """The library, linked so that each function starts on a word.

    At -Os a function may start on half of one. A change to any function before it can then move
    its loops, and their time by over 1% either way, which would drown what the hook costs.
    """
    script = library.elf.with_name("aligned.ld")
    usual = (files("opaquegen.hil") / "runtime/library.ld").read_text()
    script.write_text(usual.replace(".text :", ".text : SUBALIGN(4)"))
    return library.toolchain.link(library.objects, script.with_suffix(".elf"), script)


def lengthening(call, length):
    """A caller that stretches each argument whose length is the application's choice.

    Equal strings stay equal, so the two parties of an exchange still agree. What is signed cannot
    be stretched, so the verifiers have long messages in a test of their own.
    """

    def call_with_long_arguments(name, /, **given):
        operation = SUITES.operations[name]
        arguments = operation.complete(given)
        for parameter in operation.parameters:
            for each in parameter.members if isinstance(parameter, Struct) else [parameter]:
                if type(each) is String and "signature" not in arguments:
                    arguments[each.name] = arguments[each.name].ljust(each.limit or length, b".")
                elif type(each) is Output and isinstance(each.size, str):
                    arguments[each.size] = length
        return call(name, **arguments)

    return call_with_long_arguments


class _Memory:
    """An `ArgumentMemory` with room for long arguments."""

    def __init__(self, machine):
        self._machine, self.outputs = machine, {}
        machine.free_all()

    def input(self, data, aligned=False, public=0):
        return self._machine.alloc(data, misalign=0 if aligned else 1)

    def output(self, name, size, aligned=False):
        self.outputs[name] = self.input(bytes(size), aligned), size
        return self.outputs[name][0]

    def state(self, name, value, size):
        address = self.output(name, size, aligned=True)
        self._machine.write(address, value * size if len(value) == 1 else value)
        return address

    def structure(self, words):
        return self.input(struct.pack(f"<{len(words)}I", *words), aligned=True)

    def inline(self, data):
        return [word for (word,) in struct.iter_unpack("<I", data)]

    def callback(self, callback):
        return self._machine.address(callback.stand_in) if callback.stand_in else 0

    def work_area(self, size):
        return self._machine.alloc(size)
