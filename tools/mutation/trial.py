"""Decides the fate of some mutants of one portable tree."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from pathlib import Path

from opaquegen.hil.firmware.harness import Harness
from opaquegen.hil.toolchain import run_tool, tree_sources
from tools.mutation.mutants import Mutant
from tools.mutation.recording import record
from tools.mutation.switches import with_switches

HEADER = Path(__file__).with_name("switches.h")

# Tables must be writable.
_TREE_FLAGS: list[str | Path] = ["-Dconst=", "-include", HEADER]
# A variable that a mutant leaves unset first holds a pattern, as on a board, and then zeros.
_PLAIN = ["-ftrivial-auto-var-init=pattern"]
_CHECKED = ["-ftrivial-auto-var-init=zero", "-fsanitize=address,bounds-strict,shift-exponent"]
_CHECKED += ["-fno-sanitize-recover=all"]


class Fate(StrEnum):
    KILLED = "killed"
    UNDEFINED = "undefined"
    """Its results were right by luck: a case fails under sanitizers, or with a zeroed stack."""
    SURVIVED = "survived"


def try_mutants(
    tree: Path, mutants: Mapping[str, Sequence[Mutant]], folder: Path, jobs: int
) -> dict[Mutant, Fate]:
    """`mutants` are by the name of their file in src/."""
    harness = Harness.around(tree)
    recording = record(harness, folder)
    fates = {mutant: Fate.SURVIVED for group in mutants.values() for mutant in group}
    for fate, flags in ((Fate.KILLED, _PLAIN), (Fate.UNDEFINED, _CHECKED)):
        alive = [mutant for mutant in fates if fates[mutant] is Fate.SURVIVED]
        if not alive:
            break
        numbered = dict(enumerate(alive, start=1))
        sites: dict[int, int] = {}
        mutated = shutil.copytree(tree, folder / fate)
        for file, group in mutants.items():
            path, in_file = mutated / "src" / file, set(group)
            chosen = {number: each for number, each in numbered.items() if each in in_file}
            source, sites_in_file = with_switches(path.read_bytes(), chosen)
            path.write_bytes(source)
            sites |= sites_in_file
        program = _build(harness, mutated, flags, jobs)
        fates |= {numbered[number]: fate for number in _killed(program, recording, sites, jobs)}
    return fates


def _build(harness: Harness, mutated: Path, flags: list[str], jobs: int) -> Path:
    ours = [*harness.write_portable_sources(mutated), HEADER.with_name("replay.c")]
    compiler: list[str | Path] = ["gcc", "-O1", "-w"]
    compiler += [f"-I{include}" for include in harness.includes(mutated)]

    def compile_one(source: Path) -> Path:
        output = mutated / f"{source.stem}.o"
        own_flags = [] if source in ours else [*_TREE_FLAGS, *flags]
        run_tool([*compiler, *own_flags, "-c", source, "-o", output], f"compile {source.name}")
        return output

    with ThreadPoolExecutor(jobs) as pool:
        objects = list(pool.map(compile_one, [*ours, *tree_sources(mutated)]))
    run_tool(["gcc", *flags, *objects, "-o", mutated / "replay"], "link the mutants")
    return mutated / "replay"


def _killed(program: Path, recording: Path, sites: Mapping[int, int], jobs: int) -> list[int]:
    lines = [f"{number} {site}\n" for number, site in sites.items()]
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0:symbolize=0"}

    def replay(share: list[str]) -> str:
        command = [program, recording]
        return subprocess.check_output(command, input="".join(share), env=environment, text=True)

    with ThreadPoolExecutor(jobs) as pool:
        printed = "".join(pool.map(replay, (lines[job::jobs] for job in range(jobs))))
    verdicts = dict(map(str.split, printed.splitlines()))
    return [number for number in sites if verdicts[str(number)] == "1"]
