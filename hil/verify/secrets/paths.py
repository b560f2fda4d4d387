"""Follows a call along its paths: both values of each verdict, and each callback's failure."""

from collections.abc import Iterator
from dataclasses import dataclass

from opaquegen.hil.image import Image
from opaquegen.hil.verify.secrets.arguments import Callback
from opaquegen.hil.verify.secrets.memory import NOISE
from opaquegen.hil.verify.secrets.processor import RETURN, Processor, Snapshot
from opaquegen.hil.verify.secrets.report import Declassification

_VERDICT, _BLOCK_CHOICE = "verdict", "Argon2id block choice"
_MARKERS = {"og_declassify": _VERDICT, "og_declassify_block_choice": _BLOCK_CHOICE}
_FAILURE = 0xFFFF_FFFF
_MAX_VISITS = 4  # of one fork on one path, which bounds a loop that retries on a verdict

Site = object  # a fork, identified by the calls that led to it
Choice = tuple[Site, int]


@dataclass(frozen=True)
class _Path:
    """A state just after a marker or callback returned, but for the result."""

    state: Snapshot
    choices: tuple[Choice, ...]


class _Search:
    """Decides which path to follow next.

    Every combination of results is tried until one path succeeds. After that, a path branches off
    only for a result that none has had, and otherwise does as the successful one did.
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
    def __init__(self, image: Image, processor: Processor) -> None:
        self.declassifications: set[Declassification] = set()
        self._image, self._processor = image, processor
        # Optimisers add suffixes such as ".constprop.0" to the functions that they specialise.
        self._markers = {
            address & ~1: _MARKERS[name.partition(".")[0]]
            for name, address in image.symbols.items()
            if name.partition(".")[0] in _MARKERS
        }
        self._stops = {RETURN, *self._markers, *(callback & ~1 for callback in Callback)}

    def returns(self, function: str) -> Iterator[bool]:
        """Run the prepared call, pausing at each path's return to say whether it succeeded."""
        processor, search = self._processor, _Search()
        address = self._image.symbols[function] & ~1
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
        """The results that a marker or callback may now give; none if the call has returned."""
        while (stop := self._processor.run(address, self._stops)) != RETURN:
            results = self._marker(stop) if stop in self._markers else self._callback(stop)
            if len(results) > 1:
                return results
            address = self._return(results[0])
        return []

    def _marker(self, address: int) -> list[int]:
        what, value = self._markers[address], self._processor.registers["r0"]
        caller, _ = self._image.function_at(self._processor.last_block)
        if "og_declassify" in caller:  # a linker's veneer, which is named after its target
            caller, _ = self._image.function_at(self._processor.registers["lr"] - 2)
        self.declassifications.add(Declassification(caller.partition(".")[0], what))
        if what == _BLOCK_CHOICE:
            return [NOISE if value < 0 else value]
        return [1, 0] if value < 0 else [value & 1]

    def _callback(self, address: int) -> list[int]:
        registers, memory = self._processor.registers, self._processor.memory
        match Callback(address | 1):
            case Callback.RANDOM:
                memory.fill_with_secrets(registers["r1"], registers["r2"])
            case Callback.STRETCH:
                memory.fill_with_secrets(registers["r1"], 64)
            case Callback.PASSWORD_HASH:
                memory.fill_with_secrets(registers["r1"], 32)
            case Callback.PROGRESS:
                return [0]
        return [0, _FAILURE]

    def _return(self, result: int) -> int:
        processor = self._processor
        processor.registers["r0"] = result
        return processor.jump(processor.last_block, processor.registers["lr"])
