"""The formulas that a tree holds, as field programs, grouped by the file they are printed in."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from opaquegen.codegen.algorithms import comb, encoding, ladder
from opaquegen.codegen.algorithms.comb import Comb
from opaquegen.codegen.fields.pseudo_mersenne.modulus import P25519, Modulus
from opaquegen.codegen.formulas.bounds import CHEAPEST, GENERAL, Variants, place_reductions
from opaquegen.codegen.formulas.program import Kind, Program
from opaquegen.codegen.formulas.trace import Formula, trace
from opaquegen.codegen.options import Options
from opaquegen.errors import CheckFailed
from opaquegen.reference import field, ristretto255, x25519
from opaquegen.reference.field import F, P

# Square roots, inverses and Legendre symbols all start with this exponent, so they share its code.
SHARED_EXPONENT = (P - 5) // 8


def pow_p58(a: F) -> F:
    """out = a^((p - 5) / 8). Here onesN is a^(2^N - 1)."""
    return a**SHARED_EXPONENT


SHARED_POWER = Formula(pow_p58, "fe_pow_p58")
NEGATE = Formula(comb.negate, "point_negate")  # the one formula that only `small` has


@dataclass(frozen=True)
class Module:
    stem: str  # of its file names
    summary: str
    programs: tuple[Program, ...]


def comb_shape(options: Options) -> Comb:
    """A variable base's table is on the stack, where each tooth doubles its size."""
    return Comb(teeth=3, base_tables=1) if options.small else Comb(teeth=4, base_tables=4)


def variants_for(options: Options) -> Variants:
    """A specialised routine saves a few cycles, and costs flash beside the general one."""
    return GENERAL if options.small else CHEAPEST


def formulas_in_assembly(options: Options) -> bool:
    """Chaining routines through registers is fastest; calling them from C takes half the flash."""
    return options.assembly and not options.small


def _point_formulas(options: Options) -> list[Formula]:
    entries = comb_shape(options).entries
    formulas = [
        Formula(encoding.canonical, "point_canonical", encoded=["out"]),
        Formula(encoding.decode, "point_from_field", takes={"s": P25519.canonical}),
        Formula(encoding.encode, "point_to_field", outputs=["s"], encoded=["s"]),
        Formula(ristretto255.map_to_point, "point_map"),
        Formula(comb.double, "point_double"),
        Formula(comb.cache, "point_cache"),
        Formula(comb.add, "point_add"),
        Formula(comb.add_entry, "comb_add", entries=entries),
    ]
    for_speed = [
        Formula(comb.spread, "comb_spread", outputs=["sum", "difference"]),
        Formula(comb.add_affine_entry, "comb_add_affine", entries=entries),
        Formula(comb.double_thrice, "point_double_thrice"),
        Formula(encoding.join_batch, "batch_join"),
        Formula(encoding.leave_batch, "batch_leave", outputs=["s", "rest"], encoded=["s"]),
    ]
    return formulas + ([NEGATE] if options.small else for_speed)


def _montgomery_formulas() -> list[Formula]:
    return [
        Formula(ladder.step, "ladder_step", takes={"p": P25519.tight}),
        Formula(ladder.finish, "ladder_finish", outputs=["u"], encoded=["u"]),
        Formula(ladder.from_wide, "fe_from_wide"),
        Formula(x25519.elligator2, "elligator2", outputs=["u"], encoded=["u"]),
    ]


def build_program(
    formula: Formula,
    variants: Variants,
    modulus: Modulus = P25519,
    *,
    eager: bool = False,
    omit: int | None = None,
) -> Program:
    """Trace a formula and place its reductions; `place_reductions` explains the options."""
    powers = {}
    if modulus == P25519 and formula is not SHARED_POWER:
        powers[SHARED_EXPONENT] = build_program(SHARED_POWER, variants, eager=eager)
    traced = trace(formula, modulus, powers, scaling="scale_add" in variants)
    encoded = [p.name for p in traced.parameters if formula.encodes(p.name)]
    return place_reductions(traced, encoded, variants, eager=eager, omit=omit)


def formulas(options: Options) -> dict[str, list[Formula]]:
    """Every formula of a tree, by module."""
    return {
        "power": [SHARED_POWER, Formula(field.invert, "fe_invert")],
        "point": _point_formulas(options),
        "montgomery": _montgomery_formulas(),
    }


_SUMMARIES = {
    "power": "Fixed powers of a field element.",
    "point": "Points of edwards25519, and their ristretto255 encodings.",
    "montgomery": "The u-coordinates of Curve25519.",
}


# Two formulas take less than any words. The C that calls them passes on what these ones give.
_SUPPLIERS = {"og_ladder_step": "og_ladder_step", "og_point_from_field": "og_point_canonical"}


def _require_supplied(programs: Iterable[Program]) -> None:
    """A bound that slipped here would lose a carry on inputs too rare for any test to meet."""
    by_name = {program.name: program for program in programs}
    for name, program in by_name.items():
        supplier = by_name.get(_SUPPLIERS.get(name, ""))
        given = [v.bound for v in supplier.outputs.values()] if supplier else [P25519.loose]
        for value in (value for value in program.inputs if value.kind is not Kind.WORD):
            if not all(bound.implies(value.bound) for bound in given):
                raise CheckFailed(
                    f"cannot prove {name}: {value.name} must be {value.bound.name}, and what C "
                    "passes is not known to be.\n  Let the formula take loose values, in "
                    "codegen/formulas/library.py. No files were written."
                )


@cache
def modules(options: Options) -> tuple[Module, ...]:
    variants = variants_for(options)
    grouped = tuple(
        Module(
            f"{name}_formulas", _SUMMARIES[name], tuple(build_program(f, variants) for f in group)
        )
        for name, group in formulas(options).items()
    )
    _require_supplied(program for module in grouped for program in module.programs)
    return grouped
