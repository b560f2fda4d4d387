"""What a user asks to have emitted, and the names that it gets in C."""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files

from opaquegen.codegen.fields import P25519, Field
from opaquegen.codegen.fields.modulus import NAMES
from opaquegen.codegen.formulas.naming import c_characters
from opaquegen.codegen.formulas.strategy import Strategy
from opaquegen.codegen.formulas.trace import Formula, name_of
from opaquegen.codegen.options import PROFILES, Options
from opaquegen.errors import UsageError

DEFAULT_TARGETS = ("portable", "cortex-m4")

# Symbols contain these, so the list must never change. Any other modulus gets a digest.
_TAGS = {NAMES[tag]: tag for tag in ("p25519", "p256", "p384", "p448", "p521", "secp256k1")}


@dataclass(frozen=True)
class Request:
    """Each thing has a *full name*, which is its symbol, and a *short name*, which is a macro.

    A full name holds the field's tag, so code for one field cannot link against another's.
    """

    formulas: tuple[Formula, ...]
    base_field: Field
    strategy: Strategy
    targets: tuple[str, ...] = DEFAULT_TARGETS
    wipe: bool = False
    name: str | None = None
    reserve: str | None = None

    def __post_init__(self) -> None:
        if not self.formulas or not self.targets:
            raise UsageError("name at least one formula and one target.")
        if self.name is not None and not (
            isinstance(self.name, str) and re.fullmatch(r"[a-z][a-z0-9_]{0,30}", self.name)
        ):
            raise UsageError(
                f"cannot use the name {self.name!r}. Choose up to 31 lower-case letters, digits "
                "and underscores, starting with a letter."
            )
        for formula in self.formulas:
            c_name(formula)  # refuses what is no function
        self.strategy.check(self.base_field)
        for target in self.targets:
            self.options(target)

    def options(self, target: str) -> Options:
        """Those of a tree that is built in the same way."""
        return Options(target, wipe=self.wipe, reserve=self.reserve)

    @property
    def short_prefix(self) -> str:
        return f"og_{self.name}_" if self.name else "og_"

    @property
    def function_prefix(self) -> str:
        """Of the full names of the formulas."""
        p = self.base_field.p
        digest = hashlib.sha256(hex(p).encode()).hexdigest()[:8]
        tag = _TAGS.get(p, f"p{p.bit_length()}_{digest}")
        return f"og_{tag}_{self.short_prefix.removeprefix('og_')}"

    @property
    def own_prefix(self) -> str:
        """Of the full names of types and routines, of which each folder has its own."""
        return self.function_prefix + ("" if self.name else f"{c_name(self.formulas[0])}_")

    @cached_property
    def field(self) -> Field:
        return replace(self.base_field, prefix=f"{self.own_prefix.removeprefix('og_')}fe")

    def file_name(self, name: str) -> str:
        """What a file of a tree, such as og_formula.h, is called in this folder.

        Users include these, so they keep the names that they were released with.
        """
        plain = name.replace(self.field.stem, "og_field").removeprefix("og_")
        return f"{self.name}_{plain}" if self.name else plain

    def keeps_short_symbol(self, name: str) -> bool:
        """Whether a formula's short name is a symbol too, as it was in the first release."""
        is_default = self.base_field.p == P25519.p and not self.name
        return is_default and f"og_{name}" not in _names_in_trees()


def c_name(formula: Formula) -> str:
    """A formula's name in C, without a prefix."""
    return formula.name or c_characters(name_of(formula.function))


@cache
def _names_in_trees() -> frozenset[str]:
    """The formulas of a tree, and whatever its templates define or call."""
    folders = (each for each in files("opaquegen.templates").iterdir() if each.is_dir())
    templates = (file for each in folders for file in each.iterdir() if file.name.endswith(".j2"))
    names = {name for file in templates for name in re.findall(r"og_\w+", file.read_text("utf-8"))}
    for recipe in (Options(profile=profile).recipe for profile in PROFILES):
        groups = (group for part in recipe.parts for group in part.formulas(recipe))
        names |= {f"og_{c_name(formula)}" for group in groups for formula in group.formulas}
    return frozenset(names)
