"""How the assembly of earlier releases differs from what today's contracts describe.

`verify` holds an earlier release's tree to every contract that is not listed here. When a change
makes `tests/released/` fail to prove such a tree, add the symbols that it changed.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Differences:
    changed: frozenset[str] = frozenset()
    """Functions of that release whose contract has changed or gone. They can only be tested."""
    added: frozenset[str] = frozenset()
    """Functions that are assembly today, and that some trees of that release lack or have as C."""


def _symbols(names: str) -> frozenset[str]:
    return frozenset(f"og_{name}" for name in names.split())


DIFFERENCES_FROM = {
    "0.1.0": Differences(
        changed=_symbols(
            """
            comb_add comb_spread fe_lookup4 ladder_finish ladder_step point_double_thrice
            point_from_field
            """
        ),
        added=_symbols(
            """
            comb_column fe_add_twice_regs fe_invert fe_pow_p58 fe_sub_reversed_regs
            ladder_advance ladder_double ladder_start ladder_to_point ladder_to_u
            point_from_field_inverting point_normalise point_to_u
            """
        ),
    )
}
