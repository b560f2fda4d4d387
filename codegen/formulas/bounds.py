"""Bounds analysis: picks the cheapest safe routine for each operation, and places reductions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import product

from opaquegen.codegen.fields.field import Field
from opaquegen.codegen.formulas.expression import expression, operand
from opaquegen.codegen.formulas.legalising import Legaliser
from opaquegen.codegen.formulas.naming import c_identifier
from opaquegen.codegen.formulas.program import Member, Node, NodeKind, Program
from opaquegen.codegen.words.contract import BIT, Bound, Contract
from opaquegen.errors import UsageError

# The routines that may serve each operation, cheapest first; the last takes any elements.
Variants = Mapping[str, Sequence[str]]

GENERAL: Variants = {
    name: (name,)
    for name in (
        "mul",
        "sqr",
        "add",
        "sub",
        "scale_add",
        "negate_if",
        "select",
        "reduce",
        "is_zero",
    )
}
CHEAPEST: Variants = {
    **GENERAL,
    "add": ("add_lazy", "add_unfolded", "add"),
    "sub": ("sub_lazy", "sub_tight", "sub"),
    "reduce": ("reduce_tight", "reduce"),
}
MODULO_2P: Variants = {
    **{name: GENERAL[name] for name in ("negate_if", "select", "reduce", "is_zero")},
    **{name: (f"{name}_2p",) for name in ("mul", "sqr")},
    # A lazy result is exact, or off by 2p, so it holds modulo 2p too.
    **{name: (f"{name}_lazy", f"{name}_2p") for name in ("add", "sub")},
}

_MOST_MULTIPLES = 10_000
_NEEDS_CANONICAL = {"is_zero": "it is compared with zero", "parity": "its sign is read"}
_ARITHMETIC = ("mul", "sqr", "add", "sub", "scale_add", "negate_if", "square_times", "call")


def bound_name(bound: Bound, field: Field) -> str:
    """The tightest of the named bounds that holds."""
    named = (field.canonical, field.tight, field.loose)
    return next(known.name for known in named if bound.implies(known))


def describe(bound: Bound, field: Field) -> str:
    """For instance "tight (< 2^255 + 2^230)" or "loose (< 16p)"."""
    top = bound.limit.bit_length() - 1
    rest = bound.limit - (1 << top)
    limit = f"2^{top} + 2^{(rest - 1).bit_length()}" if rest else f"2^{top}"
    if bound.limit % field.p == 0:
        limit = in_multiples(bound.limit, field.p)
    return bound.name if bound.name.endswith(f" {limit}") else f"{bound.name} (< {limit})"


def in_multiples(limit: int, p: int) -> str:
    """A limit as a multiple of p, rounded up to a hundredth. A huge one is a power of two."""
    if limit > _MOST_MULTIPLES * p:
        return f"2^{(limit - 1).bit_length()}"
    hundredths = -(-100 * limit // p)
    return "p" if hundredths == 100 else f"{hundredths / 100:.12g}p"


def _exact_limit(contract: Contract, inputs: Sequence[Node]) -> int:
    """The limit on a sum or difference that is not reduced at all."""
    names = [wanted.name for wanted in contract.operands]
    corners = product(*((0, value.bound.limit - 1) for value in inputs))
    return 1 + int(max(contract.specification(**dict(zip(names, c, strict=True))) for c in corners))


class _Placement:
    def __init__(self, traced: Program, variants: Variants, eager: bool, omit: int | None) -> None:
        self.field, self.variants, self.eager = traced.field, variants, eager
        self.contracts = {name: r.contract for name, r in self.field.routines().items()}
        self.omit = omit
        self.legaliser = Legaliser(traced)
        self.reduced: list[Node] = []  # traced values, in the order of their reductions
        self.steps: list[Node] = []
        self.current = {value: value for value in traced.inputs}  # by traced value

    def _current(self, traced: Node) -> Node:
        if traced not in self.current:
            constant = self.legaliser.held_constant(traced)
            exact = Bound(f"equal to {constant.number}", constant.number + 1, constant.number)
            self.current[traced] = replace(constant, bound=exact)
        return self.current[traced]

    def canonical(self, traced: Node, reason: str) -> None:
        """Insert a full reduction, unless the value is canonical already. Later steps use it."""
        value = self._current(traced)
        if value.bound.implies(self.field.canonical) or traced in self.reduced:
            return
        self.reduced.append(traced)
        if len(self.reduced) - 1 != self.omit:
            name = value.name and c_identifier(f"{value.name.replace('.', '_')}_reduced")
            step = Node("reduce", NodeKind.ELEMENT, (value,), name=name, source=traced.source)
            self.current[traced] = self._append(step)
            step.reason = reason

    def place(self, traced: Node) -> None:
        steps = self.legaliser.steps_for(traced)
        for step in steps:
            if step not in self.current:
                self._place(step)
        self.current[traced] = self.current[steps[-1]]

    def _place(self, traced: Node) -> None:
        if reason := _NEEDS_CANONICAL.get(traced.operation):
            self.canonical(traced.inputs[0], reason)
        inputs = tuple(map(self._current, traced.inputs))
        self.current[traced] = self._append(replace(traced, inputs=inputs))
        if self.eager and traced.operation in _ARITHMETIC:
            self.canonical(traced, "every result is reduced")

    def own_step(self, traced: Node, taken: Collection[Node]) -> Node:
        """The step that gives an output. An input, or another output's step, is copied first."""
        value = self._current(traced)
        if value.inputs and value not in taken:
            return value
        return self._append(Node("copy", NodeKind.ELEMENT, (value,)))

    def _append(self, step: Node) -> Node:
        if step.operation == "is_zero" and self.omit is not None:
            # A reduction is being left out to find a witness, so the input need not be canonical.
            step.variant = "is_zero"
        elif candidates := self._candidates(step):
            self._choose(step, candidates)
        step.bound = self._result_bound(step)
        self.steps.append(step)
        return step

    def _candidates(self, step: Node) -> Sequence[str]:
        if step.variant:
            self._check_forced(step)
            # A forced routine may be safe only thanks to the reduction that is being left out.
            return [step.variant, *(GENERAL[step.operation] if self.omit is not None else ())]
        if step.operation == "lookup":
            return [f"lookup{step.inputs[0].member.entries if step.inputs[0].member else 0}"]
        operation = "sqr" if step.operation == "square_times" else step.operation
        return [name for name in self.variants.get(operation, ()) if name in self.contracts]

    def _choose(self, step: Node, candidates: Sequence[str]) -> None:
        orders = [step.inputs, step.inputs[::-1]] if step.operation == "add" else [step.inputs]
        for variant in candidates:
            contract = self.contracts[variant]
            for inputs in orders:
                if not _violations(contract, inputs) and self._stays_loose(contract, inputs):
                    step.variant, step.inputs = variant, inputs
                    step.reason = self._why_safe(contract, inputs)
                    return
        raise self._unsafe(step, self.contracts[candidates[-1]])

    def _stays_loose(self, contract: Contract, inputs: Sequence[Node]) -> bool:
        return not contract.is_plain or _exact_limit(contract, inputs) <= self.field.loose.limit

    def _why_safe(self, contract: Contract, inputs: Sequence[Node]) -> str:
        if contract.is_plain:
            limit = _exact_limit(contract, inputs)
            return f"it is below {in_multiples(limit, self.field.p)} unreduced"
        needs = [
            f"{operand(value)} is {wanted.bound.name}"
            for wanted, value in zip(contract.operands, inputs, strict=True)
            if value.kind is NodeKind.ELEMENT and not self.field.loose.implies(wanted.bound)
        ]
        return " and ".join(needs)

    def _result_bound(self, step: Node) -> Bound:
        if step.kind is NodeKind.WORD:
            return BIT
        if step.callee:
            return step.callee.results[0].bound
        if step.operation in ("copy", "select", "lookup"):  # these pass an operand on unchanged
            limit = max(v.bound.limit for v in step.inputs if v.kind is not NodeKind.WORD)
            return Bound(bound_name(Bound("", limit), self.field), limit)
        contract = self.contracts[step.variant]
        if contract.is_plain:
            limit = _exact_limit(contract, step.inputs)
            return Bound(f"below {in_multiples(limit, self.field.p)}", limit)
        return contract.result.bound

    def _check_forced(self, step: Node) -> None:
        known = {*CHEAPEST.get(step.operation, ()), *MODULO_2P.get(step.operation, ())}
        if step.variant not in (known := known & self.contracts.keys()):
            raise UsageError(
                f"{step.source}: {step.variant!r} cannot compute `{expression(step)}`.\n"
                f"  Choose among: {', '.join(sorted(known)) or 'nothing; remove force()'}."
            )

    def _unsafe(self, step: Node, contract: Contract) -> UsageError:
        problem = f"The result might not be {describe(self.field.loose, self.field)}"
        if violations := _violations(contract, step.inputs):
            value, wanted = violations[0]
            origin = f"comes from line {value.source.line}" if value.inputs else "is an input"
            problem = (
                f"{operand(value)} must be {describe(wanted, self.field)}, but it {origin} and is "
                f"only known to be {describe(value.bound, self.field)}"
            )
        return UsageError(
            f"{step.source}: cannot use {contract.name} for `{expression(step)}`\n"
            f"  {problem}.\n"
            f"  Remove force() from line {step.source.line} to let the generator choose. "
            "No files were written."
        )


def _violations(contract: Contract, inputs: Sequence[Node]) -> list[tuple[Node, Bound]]:
    pairs = zip(inputs, (wanted.bound for wanted in contract.operands), strict=True)
    return [(value, wanted) for value, wanted in pairs if not value.bound.implies(wanted)]


def place_reductions(
    traced: Program,
    encoded: Collection[str] = (),
    variants: Variants = CHEAPEST,
    *,
    eager: bool = False,
    omit: int | None = None,
) -> Program:
    """Give every step its routine and bound. The outputs named in `encoded` are made canonical.

    `eager` reduces fully after every operation, as a baseline to compare with. `omit` leaves
    out the reduction of that number, to show what goes wrong without it.
    """
    placement = _Placement(traced, variants, eager, omit)
    for step in traced.steps:
        placement.place(step)
    for member, value in traced.outputs.items():
        if member.parameter in encoded:
            placement.canonical(value, "it is encoded")
    outputs: dict[Member, Node] = {}
    for member, value in traced.outputs.items():
        outputs[member] = placement.own_step(value, outputs.values())
    returned = traced.returned and placement.current[traced.returned]
    steps = tuple(placement.steps)
    return replace(traced, steps=steps, outputs=outputs, returned=returned, traced=traced)
