"""Builds the test firmware's dispatcher into programs for this machine, for Valgrind and libFuzzer.

The dispatcher is generated from hil/suites and can call every public function. So a program that
contains it needs no C of its own for any primitive: it is given requests, as a board is.
"""

from functools import cached_property

from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.toolchain import run_tool, tree_sources
from opaquegen.hil.wire.fields import FieldWriter
from support.exchanges import inputs_of


class Request(FieldWriter):
    """The bytes of one call. `places` says where the content of each byte argument is."""

    def __init__(self, dispatcher, call):
        super().__init__(shift=0)
        self.places = {}
        self.number(dispatcher.identity_word)
        self.number(list(dispatcher.harness.suites.operations).index(call.operation))
        self.number(0)  # the shift: buffers are aligned
        arguments = call.description.complete(call.arguments)
        for parameter in inputs_of(call.description):
            self._current = parameter.name
            parameter.send(arguments, self)

    def field(self, data):
        start = len(self.payload) + 4  # its size comes first
        self.places[self._current] = slice(start, start + len(data))
        super().field(data)


class Dispatcher:
    """`main` is the C file that drives it. `command(source)` is the compiler and its flags."""

    def __init__(self, tree, main, command):
        self.harness, self._main, self._command = Harness.around(tree), main, command

    @cached_property
    def identity_word(self):
        return int.from_bytes(self.harness.identity[:4], "little")

    def compile_all(self, folder):
        """Put an object file for each source into `folder`."""
        ours = self.harness.write_portable_sources(folder)
        for source in (self._main, *ours, *tree_sources(self.harness.tree)):
            self._compile(source, folder, folder)

    def objects_with_fault(self, built, folder, sound, broken):
        """The objects in `built`, with the code `sound` replaced in the one file that has it."""
        [source] = [path for path in tree_sources(self.harness.tree) if sound in path.read_text()]
        (folder / source.name).write_text(source.read_text().replace(sound, broken))
        faulty = self._compile(folder / source.name, built, folder)
        return [faulty, *(path for path in built.glob("*.o") if path.name != faulty.name)]

    def _compile(self, source, generated, folder):
        includes = [f"-I{include}" for include in self.harness.includes(generated)]
        output = folder / f"{source.stem}.o"
        run_tool(
            [*self._command(source), *includes, "-c", source, "-o", output], f"compile {source}"
        )
        return output


def wrapping(*functions):
    """The linker flag that sends calls of each function NAME to the main file's `__wrap_NAME`."""
    return "-Wl," + ",".join(f"--wrap={name}" for name in functions)
