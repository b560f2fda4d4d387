"""A user's choice of how values are folded, and of where they are reduced fully."""

from dataclasses import dataclass

from opaquegen.codegen.fields import Field
from opaquegen.codegen.formulas.bounds import CHEAPEST, MODULO_2P, Variants
from opaquegen.errors import UsageError

PLACEMENTS = ("cheapest", "folded", "eager", "2p")
FOLDINGS = {"p": CHEAPEST, "2p": MODULO_2P}
_UNFOLDED = ("add_lazy", "sub_lazy", "add_unfolded")  # the routines that "folded" does without


@dataclass(frozen=True)
class Strategy:
    placement: str = "cheapest"  # "2p" is "cheapest" with that folding
    folding: str = "p"

    def check(self, field: Field) -> None:
        for what, choice, known in (
            ("placement", self.placement, PLACEMENTS),
            ("folding", self.folding, tuple(FOLDINGS)),
        ):
            if choice not in known:
                raise UsageError(f"unknown {what} {choice!r}. Choose one of: {', '.join(known)}.")
        if self._folding not in field.foldings:
            raise UsageError(
                "folding modulo 2p needs a modulus 2^n - c of over 64 bits that leaves s > 0 bits "
                f"of its last word spare, with c * 2^s below 1024, unlike {field}. "
                "Fold modulo p instead."
            )

    @property
    def _folding(self) -> str:
        return "2p" if self.placement == "2p" else self.folding

    @property
    def variants(self) -> Variants:
        variants = FOLDINGS[self._folding]
        if self.placement != "folded":
            return variants
        return {
            operation: tuple(name for name in routines if name not in _UNFOLDED)
            for operation, routines in variants.items()
        }

    @property
    def eager(self) -> bool:
        return self.placement == "eager"
