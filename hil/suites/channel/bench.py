"""The cost of the channel, for a short command and for 1 KiB."""

from dataclasses import dataclass, replace

from opaquegen.hil.calls.memory import ArgumentMemory
from opaquegen.hil.calls.outputs import OutputLike
from opaquegen.hil.calls.parameters import Arguments
from opaquegen.hil.kit.inputs import BENCH_CONTEXT, arbitrary
from opaquegen.hil.kit.recorder import BenchRow, Recorder
from opaquegen.hil.suites.channel.functions import OPERATIONS
from opaquegen.hil.suites.channel.script import SESSION_KEY
from opaquegen.reference import channel
from opaquegen.reference.channel import Role

_SIZES = {"16 bytes": 16, "1 KiB": 1024}


@dataclass(frozen=True)
class _InWorkArea(OutputLike):
    """A call's own memory has no room for 1 KiB twice. Like any buffer, this one is misaligned."""

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        return [memory.work_area(self.byte_count(arguments) + 1) + 1]


def _run(bench: Recorder, name: str, **arguments: bytes) -> BenchRow:
    operation = OPERATIONS[name]
    parameters = tuple(
        _InWorkArea(p.name, p.size, difference=p.difference) if isinstance(p, OutputLike) else p
        for p in operation.parameters
    )
    return bench.run(replace(operation, parameters=parameters), arguments)[0]


def measure(bench: Recorder) -> None:
    start, client = bench.run(
        OPERATIONS["channel_start"], {"role": Role.CLIENT, "session_key": SESSION_KEY}
    )
    bench.add(start)
    for variant, size in _SIZES.items():
        plaintext = arbitrary("plaintext", size)
        reply = channel.seal(channel.start(Role.SERVER, SESSION_KEY), plaintext)
        bench.add(_run(bench, "channel_seal", state=client["state"], plaintext=plaintext), variant)
        bench.add(_run(bench, "channel_open", state=client["state"], sealed=reply), variant)
    bench.measure("derive_key", size=32, key=SESSION_KEY, label=BENCH_CONTEXT)
