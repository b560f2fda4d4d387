"""Follows a call along each of the paths that it can take.

Constant-time code has few paths, because it forks in only two kinds of place:
- at a *marker*, a function such as `og_declassify` through which the C makes a secret public. The
  bit that it returns, a *verdict* such as "the MAC is valid", may be 0 or 1;
- at a *callback*, a function of the user's such as the random source, which may succeed or fail.

Neither is run. The explorer stops there, and continues once with each possible result. It also
stops at the hook of a build with `OG_YIELD`, which has no result.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from opaquegen.hil.image import Image, Symbol
from opaquegen.hil.verify.secrets.arguments import CALLBACKS
from opaquegen.hil.verify.secrets.hook import Hook
from opaquegen.hil.verify.secrets.memory import NOISE, Stuck
from opaquegen.hil.verify.secrets.processor import RETURN, Processor, Snapshot
from opaquegen.hil.verify.secrets.report import Declassification

_VERDICT = "verdict"
_MARKERS = {
    "og_declassify": _VERDICT,
    "og_declassify_block_choice": "Argon2id block choice",
    "og_declassify_public_seed": "ML-KEM public seed",
}
_FAILURE = 0xFFFF_FFFF
# How often one path may pass the same fork. This ends loops that retry until a verdict is good.
_MAX_VISITS = 4

Site = object  # a fork, identified by the calls that led to it
Choice = tuple[Site, int]  # a fork, and the result that was given there


@dataclass(frozen=True)
class _Path:
    """The state at a fork, and the choices so far. The last of them is still to be applied."""

    state: Snapshot
    choices: tuple[Choice, ...]


class _Search:
    """Decides which path to follow next.

    Until some path succeeds, every combination of results is tried. After that, each remaining
    result of each fork is tried just once, and at later forks such a path copies the choices of
    the successful one. This keeps the number of paths close to the number of forks.
    """

    def __init__(self) -> None:
        self._choices: tuple[Choice, ...] = ()
        self._pending: list[_Path] = []
        self._tried: set[Choice] = set()
        self._successful: dict[Site, int] | None = None

    def fork(self, state: Snapshot, results: list[int]) -> _Path | None:
        site = state.registers["calls"]
        if sum(visited == site for visited, _ in self._choices) >= _MAX_VISITS:
            return self._backtrack()
        paths = {result: _Path(state, (*self._choices, (site, result))) for result in results}
        usual = paths.pop((self._successful or {}).get(site, results[0]))
        self._pending += paths.values()
        return self._follow(usual)

    def finish(self, succeeded: bool) -> _Path | None:
        if succeeded and self._successful is None:
            self._successful = dict(self._choices)
        return self._backtrack()

    def _backtrack(self) -> _Path | None:
        while self._pending:
            path = self._pending.pop()
            if self._successful is None or path.choices[-1] not in self._tried:
                return self._follow(path)
        return None

    def _follow(self, path: _Path) -> _Path:
        self._choices = path.choices
        self._tried.add(path.choices[-1])
        return path


class Explorer:
    """Drives a `Processor` along the paths of a call, and notes the markers that it passes."""

    def __init__(self, image: Image, processor: Processor) -> None:
        self.declassifications: set[Declassification] = set()
        self._image, self._processor = image, processor
        # Optimisers add suffixes such as ".constprop.0" to the functions that they specialise.
        self._markers = {
            symbol.value & ~1: _MARKERS[symbol.name.partition(".")[0]]
            for symbol in image.definitions
            if symbol.name.partition(".")[0] in _MARKERS and symbol.kind == "STT_FUNC"
        }
        self.hook = Hook(image, processor)
        callbacks = (address & ~1 for address in CALLBACKS)
        self._stops = {RETURN, *self._markers, *callbacks, *self.hook.addresses}

    def returns(self, function: Symbol) -> Iterator[bool]:
        """Run the prepared call along each path, and yield whether that path succeeded.

        At each yield the processor is in the state in which that path returned.
        """
        processor, search = self._processor, _Search()
        address = function.value & ~1
        while True:
            if results := self._run_to_fork(address):
                path = search.fork(processor.snapshot(), results)
            else:
                succeeded = processor.registers["r0"] <= 0  # OG_OK, or a status that is secret
                yield succeeded
                path = search.finish(succeeded)
            if path is None:
                return
            processor.restore(path.state)
            _, result = path.choices[-1]
            address = self._return(result)

    def _run_to_fork(self, address: int) -> list[int]:
        """Run to the next fork and return its possible results, or [] if the call has returned."""
        while (stop := self._processor.run(address, self._stops)) != RETURN:
            if stop in self.hook.addresses:
                address = self.hook.act_out()
                continue
            results = self._marker(stop) if stop in self._markers else self._callback(stop)
            if len(results) > 1:
                return results
            address = self._return(results[0])
        return []

    def _marker(self, address: int) -> list[int]:
        what, value = self._markers[address], self._processor.registers["r0"]
        caller, _ = self._image.function_at(self._processor.last_block)
        if "og_declassify" in caller:  # a linker's stub for a far call; use its caller
            caller, _ = self._image.function_at(self._processor.registers["lr"] - 2)
        self.declassifications.add(Declassification(caller.partition(".")[0], what))
        if what != _VERDICT:  # a whole word, of which one value is followed
            return [NOISE if value < 0 else value]
        return [1, 0] if value < 0 else [value & 1]

    def _callback(self, address: int) -> list[int]:
        registers, memory = self._processor.registers, self._processor.memory
        callback = CALLBACKS[address | 1]
        if size := registers["r2"] if callback.writes is None else callback.writes:
            if registers["r1"] < 0 or not 0 < size <= len(memory.arguments):
                raise Stuck("it gives a callback a buffer whose address or size is secret or wrong")
            memory.fill_with_secrets(registers["r1"], size)
        return [0, _FAILURE] if callback.can_fail else [0]

    def _return(self, result: int) -> int:
        processor = self._processor
        processor.registers["r0"] = result
        return processor.jump(processor.last_block, processor.registers["lr"])
