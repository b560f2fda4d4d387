"""An analysis as plain tables, for the terminal and for Jupyter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Protocol

from opaquegen.codegen.analysis.results import Reduction, Row
from opaquegen.codegen.fields.modulus import spell_modulus
from opaquegen.codegen.formulas.bounds import in_multiples


class Analysed(Protocol):
    """What the tables read of an `Analysis`."""

    name: str
    origin: str
    modulus: int

    @property
    def limits(self) -> Mapping[str, int]: ...
    @property
    def values(self) -> Sequence[Row]: ...
    @property
    def reductions(self) -> Sequence[Reduction]: ...
    @property
    def cycles(self) -> int: ...
    @property
    def cycles_saved(self) -> int: ...


@dataclass(frozen=True)
class Table:
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


def legend(analysis: Analysed) -> str:
    """The exact limits, which the table of values rounds up."""
    p = analysis.modulus
    tight, loose = (
        spell_modulus(limit) if limit % p else in_multiples(limit, p)
        for limit in (analysis.limits["tight"], analysis.limits["loose"])
    )
    return (
        f"p = {spell_modulus(p)}. Tight is below {tight}, and loose is below {loose}. "
        "Headroom is the bits by which a value could grow and still be loose."
    )


def _bound(row: Row, p: int, loose: int) -> tuple[str, str]:
    """The bound, rounded up, and the headroom, rounded down."""
    if row.headroom is None:
        return row.bound, ""
    # This is 100 log2(loose / limit) in integers. A float would round 21.999... up to 22.
    hundredths = (loose**100 // row.limit**100).bit_length() - 1
    return f"{row.bound} < {in_multiples(row.limit, p)}", f"{hundredths / 100:.2f}"


def _why(row: Row) -> str:
    # A lazy routine is chosen because of its result's bound, so its two reasons say the same.
    choice = "" if row.routine.endswith("_lazy") else row.reason
    return "; ".join(filter(None, (row.bound_reason, choice)))


def values(analysis: Analysed) -> Table:
    rows = [
        (
            f"{row.name} = {row.expression}" if row.name else row.expression,
            row.routine,
            *_bound(row, analysis.modulus, analysis.limits["loose"]),
            _why(row),
        )
        for row in analysis.values
    ]
    return Table(("Value", "Routine", "Bound", "Headroom", "Why"), list(rows))


def _number(value: object) -> str:
    return f"{value:#x}" if isinstance(value, int) and value > 9 else str(value)


def evidence(reduction: Reduction) -> list[str]:
    """What shows that a reduction is needed, a line at a time."""
    witness = reduction.witness
    if not reduction.searched:
        return ["No witness was looked for, as the formula is too long to search every reduction."]
    if reduction.redundant:
        return ["It is not needed: the bounds show that every result is right without it."]
    if witness is None:
        return ["No witness was found. The reduction stays, as the bounds do not rule one out."]
    return [
        "Witness, confirmed by running it:",
        *(f"  {name} = {_number(value)}" for name, value in witness.inputs.items()),
        "With the reduction:",
        f"  {witness.output} = {_number(witness.right)}",
        "Without it:",
        f"  {witness.output} = {_number(witness.wrong)}",
    ]


def summary(analysis: Analysed) -> str:
    return (
        f"Full reductions: {len(analysis.reductions)}. Modelled cycles in field routines: "
        f"{analysis.cycles:,}, which is {analysis.cycles_saved:,} fewer than with a reduction "
        "after every operation."
    )


def _html_table(table: Table) -> str:
    def row(tag: str, cells: tuple[str, ...]) -> str:
        style = "text-align:left;white-space:pre-wrap"
        return (
            "<tr>" + "".join(f'<{tag} style="{style}">{escape(c)}</{tag}>' for c in cells) + "</tr>"
        )

    return "\n".join(
        ["<table>", row("th", table.headings), *(row("td", r) for r in table.rows), "</table>"]
    )


def as_html(analysis: Analysed) -> str:
    reductions = Table(
        ("Reduced", "At", "Because", "Evidence"),
        [(r.value, r.source, r.reason, "\n".join(evidence(r))) for r in analysis.reductions],
    )
    return "\n".join(
        [
            f"<p><b>{escape(analysis.name)}</b>, from {escape(analysis.origin)}</p>",
            f"<p>{escape(legend(analysis))}</p>",
            _html_table(values(analysis)),
            _html_table(reductions) if reductions.rows else "",
            f"<p>{escape(summary(analysis))}</p>",
        ]
    )
