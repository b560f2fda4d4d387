"""`opaquegen verify` on an emitted folder: the same three stages as on a tree, for each target."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from random import Random

from opaquegen.codegen.emitted.folder import EmittedFolder
from opaquegen.codegen.emitted.functions import Function, routines_of
from opaquegen.codegen.emitted.sources import Sources
from opaquegen.codegen.manifest import digest, digest_of_file
from opaquegen.codegen.proof.obligations import require
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import UsageError
from opaquegen.hil.emitted.operations import operation_of
from opaquegen.hil.emitted.staging import copy_sources, staged
from opaquegen.hil.emitted.suites import arguments_for
from opaquegen.hil.image import Image
from opaquegen.hil.verify import proofs
from opaquegen.hil.verify.changes import (
    Change,
    Coverage,
    State,
    coverage_of_assembly,
    coverage_of_c,
)
from opaquegen.hil.verify.conditionals import read_source
from opaquegen.hil.verify.job import Job, Progress, Verdict
from opaquegen.hil.verify.machine_code import MachineCode
from opaquegen.hil.verify.objects import assembly_objects
from opaquegen.hil.verify.same_tree import compare_assembly
from opaquegen.hil.verify.secrets.emitted import check_functions, code_used_by
from opaquegen.hil.verify.secrets.scenarios import FollowedCall
from opaquegen.signals import scratch_folder

_STALE = "the Python or opaquegen has changed since it was emitted"


def verify_folder(job: Job, folder: EmittedFolder, progress: Progress) -> dict[str, Verdict]:
    """A verdict for each target that the job is about."""
    job.check_usage()
    targets = [t for t in folder.targets if not (job.proofs_only and TARGETS[t].runs_on_host)]
    if not targets:
        raise UsageError(f"{job.tree} has no assembly to prove. Drop --proofs-only to test its C.")
    if job.elf and len(targets) > 1:
        raise UsageError(
            f"name the target that the image was built from, as in {job.tree}/{targets[-1]}."
        )
    return {name: _verify_target(job, folder, name, progress) for name in targets}


def _verify_target(job: Job, folder: EmittedFolder, target: str, progress: Progress) -> Verdict:
    sources, verdict = folder.sources(target), Verdict()
    toolchain = job.toolchain(sources.options, job.named_core)
    verdict.compiler = toolchain.description
    with scratch_folder() as scratch:
        progress(f"Building {target}")
        copy_sources(folder, target, scratch)
        elf = proofs.build(scratch, toolchain, scratch / "library")
        require(sources.source_obligations())
        assembly = _assembly_of(sources, scratch, elf)
        _prove(sources, assembly, elf, verdict, progress)
        if not (job.proofs_only or verdict.unproved or verdict.conditionals):
            with staged(folder, target) as tree:
                job.test_on_emulator(tree, toolchain, scratch / "firmware", verdict, progress)
            progress(f"Following secrets in {target}")
            calls = _calls(sources.functions), _calls(routines_of(folder.request))
            reserve = job.reserve or sources.options.reserve
            verdict.tree_secrecy = check_functions(elf, sources, *calls, toolchain.core, reserve)
            if job.elf:
                verdict.image_secrecy = check_functions(
                    job.elf, sources, *calls, job.named_core, reserve
                )
                used = partial(code_used_by, job.elf, elf, sources, toolchain.core)
                objects = assembly_objects(scratch, elf.parent)
                verdict.match = compare_assembly(Image(job.elf), Image(elf), objects, used)
    verdict.changes = list(_changes(folder, sources, assembly, verdict))
    return verdict


def _assembly_of(sources: Sources, tree: Path, elf: Path) -> list[proofs.Assembly]:
    prelude = {
        f"src/{name}": text for name, text in sources.renamed(sources.target.prelude()).items()
    }
    return [
        proofs.Assembly(read_source(tree, each.source, prelude), each)
        for each in assembly_objects(tree, elf.parent)
    ]


def _prove(
    sources: Sources,
    assembly: list[proofs.Assembly],
    elf: Path,
    verdict: Verdict,
    progress: Progress,
) -> None:
    found = (line for each in assembly for line in each.reading.dependences)
    verdict.conditionals = list(dict.fromkeys(found))
    for obligation in sources.code_obligations(MachineCode(Image(elf), sources.target)):
        progress(f"Proving: {obligation.symbol}")
        failure = obligation.failure() or proofs.doubt(obligation.symbol, assembly)
        verdict.proved.append(proofs.Proof(obligation.symbol, obligation.claim, failure))


def _calls(functions: Iterable[Function]) -> list[FollowedCall]:
    """One of each function. The checker looks only at the sizes of the arguments."""
    operations = (operation_of(function, header="") for function in functions)
    return [FollowedCall(each, arguments_for(each, Random(0).randrange)) for each in operations]


def _changes(
    folder: EmittedFolder, sources: Sources, assembly: list[proofs.Assembly], verdict: Verdict
) -> Iterator[Change]:
    """The files that are not what the Python, as it is now, would give."""
    target, written = sources.target.name, folder.manifest.files
    fresh = {f"{target}/{name}": text for name, text in sources.files.items()}
    listed = [path for path in written if path.startswith(f"{target}/")]
    on_disk = [f"{target}/{file.name}" for file in (folder.path / target).glob("[!.]*.[chS]")]
    proved = {proof.symbol for proof in verdict.proved if proof.failure is None}
    tested = verdict.tested is not None
    for path in sorted({*fresh, *listed, *on_disk}):
        file = folder.path / path
        found = digest_of_file(file)
        if path in fresh and path in listed and found == digest(fresh[path].encode()):
            continue
        if path not in listed:
            state: State = "added" if found else "missing"
            yield Change(path, state, "not checked", "verify builds only what the manifest lists")
            continue
        coverage: Coverage
        if readers := [each for each in assembly if f"src/{file.name}" in each.reading.files]:
            coverage, detail = coverage_of_assembly(readers, proved, tested)
        elif file.name == "short_names.c":
            coverage, detail = "not checked", "the tests call the full names"
        else:
            coverage, detail = coverage_of_c(file, fresh.get(path), "edited", tested)
        if found == written[path]:
            detail = "; ".join(filter(None, [_STALE, detail]))
        yield Change(path, "edited", coverage, detail)
