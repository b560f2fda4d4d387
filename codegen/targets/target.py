"""What the rest of the generator may ask of a target."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from opaquegen.codegen.fields import P25519, Field
from opaquegen.codegen.formulas.library import Module
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.formulas.order import authors_order
from opaquegen.codegen.formulas.program import Program
from opaquegen.codegen.formulas.storage import allocate
from opaquegen.codegen.proof.code import Code, ParsedInstruction
from opaquegen.codegen.proof.contracts import Prover, prove_contract
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.codegen.proof.obligations import Obligation
from opaquegen.codegen.render import Files, render
from opaquegen.codegen.transforms import c_printer
from opaquegen.codegen.transforms.definition import Transform
from opaquegen.codegen.words.contract import Contract
from opaquegen.codegen.words.program import Routine


@dataclass(frozen=True)
class RoutineGroup:
    """Word programs that C calls, and that share a source file and a header."""

    stem: str  # of those files' names
    summary: str
    routines: Sequence[Routine]
    prover_for: Callable[[Contract], Prover] = lambda _contract: prove_contract


@dataclass(frozen=True)
class Target(ABC):
    """Prints arithmetic and wiping entries for one kind of processor, and says how to prove them.

    There is a subclass for each instruction set. An instance is one choice of `--target`.
    """

    name: str
    core: str
    """The core that `hil` builds such a tree for, by its name in `hil/cores/`."""
    reserved: tuple[int, ...] = field(default=(), kw_only=True)
    """The registers that belong to the firmware. No instruction uses them, even for a moment."""

    home: ClassVar[str]
    """The name of the subclass's folder, both here and in `templates/`."""
    runs_on_host: ClassVar[bool]
    """Whether the tree is plain C, which also runs on the computer that generates it."""
    wipes_completely: ClassVar[bool]
    """Whether the entries promise to clear all the stack and every register that a call used."""
    small_keeps_tables: ClassVar[bool] = False
    """Whether `small` still spends flash on precomputed tables, to make up for slow arithmetic."""

    has_long_multiply: ClassVar[bool] = True
    """Without one, a product of words is so slow and so long that parts choose other methods."""

    @property
    def depths_folder(self) -> Path:
        """Where the measured stack depths are kept. Targets with one home share them."""
        return Path(__file__).parent / self.home / "wipe_depths"

    @property
    def required_flags(self) -> list[str]:
        """What a compiler for Arm needs in order to keep this target's promises in the C too."""
        return [f"-ffixed-r{register}" for register in self.reserved]

    def render(self, *paths: str, **context: object) -> Files:
        """The files at `paths` in a tree, from this target's own templates."""
        return render(self.home, *paths, target=self, **context)

    @abstractmethod
    def prelude(self) -> Files:
        """The header that this target's arithmetic includes."""

    @abstractmethod
    def prints_formulas(self, *, small: bool, field: Field = P25519) -> bool:
        """Whether this profile's formulas come from `formula_files`. Otherwise they are C."""

    def slot_count(self, program: Program) -> int:
        """The most elements that this target's code for a formula keeps in its stack frame."""
        return allocate(program, authors_order(program)).slot_count

    def formula_files(self, module: Module) -> Files:
        raise NotImplementedError(f"{self.name} leaves formulas to the C printer")

    @abstractmethod
    def field_routine_files(self, linkage: Linkage) -> Files:
        """The definitions of the field routines that the linkage needs."""

    @abstractmethod
    def routine_files(self, group: RoutineGroup) -> Files:
        """The definitions of a group's routines, with the prototypes that `c_prototype` gives."""

    def kernel_files(self, kernel: str, *, small: bool) -> Files | None:
        """This target's own code for a routine of `codegen/kernels/`. With None, C is used."""
        return None

    def transform_files(self, transform: Transform) -> Files:
        """The definition of a number-theoretic transform. By default it is C."""
        return c_printer.definition(transform)

    @abstractmethod
    def entry_files(self, *, wipe: bool, **context: object) -> Files:
        """The public functions, and those of og_secret.h. `entries.py` gives the context."""

    def finished(self, files: Files) -> Files:
        """A whole tree's files, after whatever this target does to all of its code."""
        return files

    def field_source_obligations(self, linkage: Linkage) -> Iterable[Obligation]:
        """The proofs of the field routines that are printed as C."""
        return ()

    def routine_source_obligations(self, group: RoutineGroup) -> Iterable[Obligation]:
        """The proofs of a group's routines, if they are printed as C."""
        return ()

    def read_assembly(self, files: Mapping[str, str]) -> Code | None:
        """The assembly among these files, as the proofs read it. None if it writes none."""
        return None

    def parse_instruction(self, text: str) -> ParsedInstruction:
        """Read a disassembled instruction for this target's prover."""
        raise Unproved(f"the {self.name} target has no prover for assembly")

    def field_code_obligations(self, linkage: Linkage, code: Code) -> Iterable[Obligation]:
        """The proofs of the field routines and formulas that are printed as assembly."""
        return ()

    def routine_code_obligations(self, group: RoutineGroup, code: Code) -> Iterable[Obligation]:
        """The proofs of a group's routines, if they are printed as assembly."""
        return ()

    def transform_code_obligations(self, transform: Transform, code: Code) -> Iterable[Obligation]:
        """The proof of a transform, if it is printed as assembly."""
        return ()
