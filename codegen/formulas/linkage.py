"""All the code that a tree holds for one field."""

from dataclasses import dataclass

from opaquegen.codegen.fields import Field
from opaquegen.codegen.formulas.library import Module
from opaquegen.codegen.formulas.program import Program

# What the templates' C and the test firmware call, whatever the formulas need.
_ALWAYS_CALLABLE = {"mul", "sqr", "add", "sub", "negate_if", "reduce"}


@dataclass(frozen=True)
class Linkage:
    """A field's formulas, and whether they are printed as C or by the target."""

    field: Field
    modules: tuple[Module, ...]
    formulas_in_c: bool

    @property
    def programs(self) -> tuple[Program, ...]:
        return tuple(program for module in self.modules for program in module.programs)

    @property
    def in_c(self) -> tuple[Program, ...]:
        return self.programs if self.formulas_in_c else ()

    @property
    def in_assembly(self) -> tuple[Program, ...]:
        return () if self.formulas_in_c else self.programs

    @property
    def callable_from_c(self) -> tuple[str, ...]:
        """The names of the field routines that C calls."""
        called = {step.variant for program in self.in_c for step in program.steps}
        return tuple(name for name in self.field.routines() if name in called | _ALWAYS_CALLABLE)
