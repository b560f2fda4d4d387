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
    hot_in_assembly: bool = False
    """Whether the target prints the hot modules, even if the other formulas are C."""

    def prints_as_c(self, module: Module) -> bool:
        return self.formulas_in_c and not (module.hot and self.hot_in_assembly)

    @property
    def programs(self) -> tuple[Program, ...]:
        return tuple(program for module in self.modules for program in module.programs)

    @property
    def in_c(self) -> tuple[Program, ...]:
        return tuple(p for m in self.modules if self.prints_as_c(m) for p in m.programs)

    @property
    def in_assembly(self) -> tuple[Program, ...]:
        return tuple(p for m in self.modules if not self.prints_as_c(m) for p in m.programs)

    @property
    def callable_from_c(self) -> tuple[str, ...]:
        """The names of the field routines that C calls."""
        called = {step.variant for program in self.in_c for step in program.steps}
        return tuple(name for name in self.field.routines() if name in called | _ALWAYS_CALLABLE)
