"""Arithmetic modulo the group order: the routines, and the C that puts them together."""

from opaquegen.codegen.options import Options
from opaquegen.codegen.proof.obligations import listing_of, require
from opaquegen.codegen.proof.scalars import scalars_in_assembly, scalars_in_c
from opaquegen.codegen.render import render
from opaquegen.codegen.scalars import divsteps, order
from opaquegen.codegen.scalars.library import inverts_by_divsteps, rows_per_call, scalar_routines
from opaquegen.codegen.targets.armv7em.convention import aapcs
from opaquegen.codegen.targets.armv7em.emitter.compiler import compile_routine
from opaquegen.codegen.targets.armv7em.emitter.printer import assembly
from opaquegen.codegen.words.c_printer import c_comment, c_function, c_prototype
from opaquegen.reference.scalar import ORDER


def _routine_files(options: Options) -> dict[str, str]:
    routines = scalar_routines(options)
    declarations = [f"{c_comment(r.contract)}\n{c_prototype(r.contract, {})};" for r in routines]
    if options.assembly:
        path = "src/scalar_routines.S"
        texts = [assembly(compile_routine(r, aapcs(r.contract), options.fpu)) for r in routines]
    else:
        path = "src/scalar_routines.c"
        texts = [c_function(routine, {}) for routine in routines]
    functions = [text.rstrip() for text in texts]
    return render(
        options, "src/scalar_routines.h", path, declarations=declarations, functions=functions
    )


def _operation_files(options: Options) -> dict[str, str]:
    return render(
        options,
        "src/scalar.h",
        "src/scalar.c",
        top_bit=order.TOP_BIT,
        tail=order.TAIL,
        rows=rows_per_call(options),
        radix=pow(2, order.WIDTH, ORDER),
        radix_squared=pow(2, 2 * order.WIDTH, ORDER),
        fermat_exponent=None if inverts_by_divsteps(options) else ORDER - 2,
    )


def _inversion_files(options: Options) -> dict[str, str]:
    return render(
        options,
        "src/scalar_inversion.c",
        order=ORDER,
        step_bound=divsteps.STEP_BOUND,
        batches=divsteps.BATCHES,
        batch_steps=divsteps.BATCH_STEPS,
        calls_per_batch=divsteps.BATCH_STEPS // divsteps.STEPS_PER_CALL,
        state=divsteps.STATE,
        first_zeta=divsteps.FIRST_ZETA,
        first_cofactor=divsteps.first_cofactor(),
        lost_bits=divsteps.LOST_BITS,
    )


def build(options: Options) -> dict[str, str]:
    files = _routine_files(options) | _operation_files(options)
    if inverts_by_divsteps(options):
        files |= _inversion_files(options)
    require(files, scalars_in_c(options), scalars_in_assembly(options, listing_of(files)))
    return files
