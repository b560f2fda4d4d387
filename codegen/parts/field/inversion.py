"""Inversion in the field by divsteps, for a core on which Fermat's power is much slower.

The steps and their proof are those of `parts/scalar/`. Only the reduction of a cofactor differs.
"""

from collections.abc import Iterator
from functools import cache, partial

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.fields.pseudo_mersenne.folding import canonical_form, offset_of
from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.parts.scalar import PART as SCALAR
from opaquegen.codegen.parts.scalar import divsteps
from opaquegen.codegen.parts.scalar.inversion_proof import prove_inversion
from opaquegen.codegen.parts.scalar.order import add_if, padded, signed_words
from opaquegen.codegen.parts.scalar.proofs import prover_for
from opaquegen.codegen.proof.obligations import Obligation
from opaquegen.codegen.render import Files
from opaquegen.codegen.targets.target import RoutineGroup
from opaquegen.codegen.words.builder import Builder
from opaquegen.codegen.words.contract import WORD_BITS, WORD_MASK, Contract, Operand
from opaquegen.codegen.words.program import Routine

_STEM = "og_field_inversion_routines"
# Each batch, and the last step, multiplies the cofactors by 2^32. The first e cancels that.
_FIRST_COFACTOR = pow(2, -WORD_BITS * (divsteps.BATCHES + 1), P25519.p)


def by_divsteps(recipe: Recipe) -> bool:
    return not (recipe.target.has_long_multiply or recipe.small)


@cache
def shrinking() -> Routine:
    """Brings a combination of the cofactors d and e back to eight words."""
    field, operand = P25519, signed_words("x", P25519.words + 1)
    contract = Contract(
        "fe_shrink",
        "reduce a signed combination",
        "x (mod p)",
        (operand,),
        Operand("r", field.words, field.canonical),
        lambda x: x,
        modulus=field.p,
    )
    build = Builder(contract)
    *low, top, above = build.operand("x")
    offset, bits = offset_of(field), WORD_BITS * operand.words
    build.block(f"w = x, read as unsigned, with its bits from 2^{field.bits} up folded")
    negative = build.shift_right("negative", above, WORD_BITS - 1, signed=True)
    spare = build.multiply_low("spare", build.shift_right("spare", top, WORD_BITS - 1), offset)
    folded = build.multiply("folded0, folded1", above, 2 * offset, spare)
    kept = [*low, build.and_("top", top, WORD_MASK >> 1)]
    total = build.add_words("w", kept, padded(folded))[0]
    build.block(f"w += -2^{bits} modulo p, if x is negative")
    total = add_if(build, negative, total, -(1 << bits) % field.p)
    return build.finish(canonical_form(build, field, total, a_is_tight=False))


def routines(recipe: Recipe) -> list[RoutineGroup]:
    """A tree that has the scalars has the other two routines already."""
    if not by_divsteps(recipe):
        return []
    shared = [] if SCALAR in recipe.parts else [divsteps.steps(), divsteps.combination()]
    summary = "What og_field_inversion.c needs. og_field.h defines p."
    return [RoutineGroup(_STEM, summary, [*shared, shrinking()], prover_for)]


def files(recipe: Recipe) -> Files:
    if not by_divsteps(recipe):
        return {}
    headers = ["og_bytes.h", f"{_STEM}.h", "og_power_formulas.h"]
    headers += ["og_scalar_routines.h"] * (SCALAR in recipe.parts)
    context = divsteps.template_context(shrinking().contract, _FIRST_COFACTOR)
    return recipe.render("field", "src/og_field_inversion.c", headers=headers, **context)


def obligations(recipe: Recipe) -> Iterator[Obligation]:
    """That the routines give an inverse when called as `og_field_inversion.c` calls them."""
    if by_divsteps(recipe):
        contracts = divsteps.combination().contract, shrinking().contract
        claim = f"1 / a (mod p), if {divsteps.STEP_BOUND} divsteps bring g to 0"
        yield Obligation(
            "og_fe_invert", claim, partial(prove_inversion, *contracts, _FIRST_COFACTOR)
        )
