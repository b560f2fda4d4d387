"""A part of a tree, and the recipe that tells each part what to write."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from opaquegen.codegen.formulas.library import FormulaGroup
from opaquegen.codegen.proof.obligations import Obligation
from opaquegen.codegen.render import Files, render
from opaquegen.codegen.targets.target import RoutineGroup, Target
from opaquegen.codegen.transforms.definition import Transform


def _nothing(_recipe: Recipe) -> tuple[()]:
    return ()


@dataclass(frozen=True)
class SelfTest:
    """The function `og_self_test_NAME`, whose template is `og_NAME_self_test.c.j2`."""

    checks: str
    """Its comment in `self_test.h`."""
    values: Callable[[], Mapping[str, bytes]]
    """Its inputs and right answers. Each becomes a constant array of that name."""
    parameters: str = "void"
    names: tuple[str, ...] = ()
    """For a part of several algorithms: one function for each of these, in place of NAME's."""


@dataclass(frozen=True)
class Part:
    """A primitive, such as a hash or a protocol, or code that several primitives share."""

    name: str
    """Also the name of its folder here, and of its templates' folder and suite if it has them."""
    files: Callable[[Recipe], Files]
    """What it renders from templates. Its formulas and routines are printed for it."""
    needs: tuple[str, ...] = ()
    """The parts whose code it calls. Every part may use `common` without naming it."""
    offers: str = ""
    """What its public header NAME.h is for. A part with no such header leaves this empty."""
    formulas: Callable[[Recipe], Sequence[FormulaGroup]] = _nothing
    routines: Callable[[Recipe], Sequence[RoutineGroup]] = _nothing
    obligations: Callable[[Recipe], Iterable[Obligation]] = _nothing
    """What must be proved besides its formulas and routines."""
    self_test: SelfTest | None = None
    """Every part with a public header needs one, unless that header only has definitions."""
    transforms: tuple[Transform, ...] = ()
    """Its number-theoretic transforms, which are printed and proved for it."""


@dataclass(frozen=True)
class Recipe:
    """The user's `Options`, with the target and the parts looked up."""

    target: Target
    profile: str
    scalar_reduction: str
    wipe: bool
    parts: tuple[Part, ...]

    @property
    def small(self) -> bool:
        return self.profile == "small"

    def render(self, folder: str, /, *paths: str, **context: object) -> Files:
        """As `render.render`. The templates see this recipe as `options`."""
        return render(folder, *paths, options=self, **context)
