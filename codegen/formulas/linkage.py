"""Works out which field routines a set of programs needs, and makes them callable from C."""

from collections.abc import Iterable
from dataclasses import dataclass

from opaquegen.codegen.fields.pseudo_mersenne.modulus import P25519, Modulus
from opaquegen.codegen.fields.pseudo_mersenne.routines import field_routines
from opaquegen.codegen.formulas.chaining import plan
from opaquegen.codegen.formulas.library import formulas_in_assembly, modules
from opaquegen.codegen.formulas.program import Kind, Member, Parameter, Program, Value
from opaquegen.codegen.options import Options
from opaquegen.codegen.words.contract import Contract

# What the templates' C and the test firmware call, whatever the formulas need.
_ALWAYS_CALLABLE = {"mul", "sqr", "add", "sub", "negate_if", "reduce"}


@dataclass(frozen=True)
class Linkage:
    """Everything about the field that is printed for one target."""

    modulus: Modulus
    callable_from_c: tuple[str, ...]  # routines, by name: word programs in C, or else wrappers
    private: tuple[str, ...]  # routines in the accumulator convention
    wrappers: tuple[Program, ...]  # one-step programs in assembly
    in_assembly: tuple[Program, ...]
    in_c: tuple[Program, ...]


def _wrapper(modulus: Modulus, variant: str, contract: Contract) -> Program:
    inputs, parameters = [], []
    for operand in contract.operands:
        by_value = operand.total_words == 1
        kind = Kind.WORD if by_value else Kind.TABLE if operand.entries > 1 else Kind.ELEMENT
        member = Member(operand.name, "", kind, operand.entries)
        parameters.append(Parameter(operand.name, "uint32_t" if by_value else "og_fe", (member,)))
        inputs.append(Value("input", kind, member=member, name=operand.name, bound=operand.bound))
    gives_bit = contract.result.words == 1
    operation = variant.removesuffix("_tight").removesuffix("_unfolded").removesuffix("_2p")
    step = Value(
        "lookup" if variant.startswith("lookup") else operation,
        Kind.WORD if gives_bit else Kind.ELEMENT,
        tuple(inputs),
        variant=variant,
        bound=contract.result.bound,
    )
    outputs = {} if gives_bit else {Member("r", "", Kind.ELEMENT): step}
    return Program(
        name=f"og_{contract.name}",
        summary=f"The way in from C to og_{contract.name}_regs.",
        origin="",
        modulus=modulus,
        parameters=(*(Parameter("r", "og_fe", (m,), is_output=True) for m in outputs), *parameters),
        inputs=tuple(inputs),
        steps=(step,),
        outputs=outputs,
        returned=step if gives_bit else None,
    )


def link(
    modulus: Modulus, in_c: Iterable[Program], in_assembly: Iterable[Program], *, assembly: bool
) -> Linkage:
    routines, in_c, in_assembly = field_routines(modulus), tuple(in_c), tuple(in_assembly)
    called = _ALWAYS_CALLABLE | {step.variant for program in in_c for step in program.steps}
    from_c = tuple(name for name in routines if name in called)
    wrappers = tuple(
        _wrapper(modulus, name, routines[name].contract) for name in from_c if assembly
    )
    chained = {move.routine for program in wrappers + in_assembly for move in plan(program).moves}
    private = tuple(name for name in routines if name in chained)
    return Linkage(modulus, from_c, private, wrappers, in_assembly, in_c)


def tree_linkage(options: Options) -> Linkage:
    programs = [program for module in modules(options) for program in module.programs]
    if formulas_in_assembly(options):
        return link(P25519, (), programs, assembly=True)
    return link(P25519, programs, (), assembly=options.assembly)
