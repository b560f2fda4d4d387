"""How ML-KEM's coefficients are packed into 32-bit words."""

from dataclasses import dataclass
from math import lcm

from opaquegen.codegen.parts.ml_kem.arithmetic import NOISE, REDUCED, TRANSFORMED
from opaquegen.reference.ml_kem import KEY_BITS, U_BITS, V_BITS, Q

_WORD_BITS = 32


@dataclass(frozen=True)
class Encoding:
    bits: int
    bound: int
    """The largest magnitude that is ever encoded. A test tries every value up to it."""

    @property
    def count(self) -> int:
        """The fewest coefficients that fill whole words."""
        return lcm(self.bits, _WORD_BITS) // self.bits

    @property
    def words(self) -> int:
        """How many words they fill."""
        return self.count * self.bits // _WORD_BITS

    @property
    def fields(self) -> list[str]:
        """For each of them, the C that takes it out of the words w0, w1 and so on."""
        return [self._field(*divmod(i * self.bits, _WORD_BITS)) for i in range(self.count)]

    def _field(self, word: int, shift: int) -> str:
        low, mask = f"w{word} >> {shift}" if shift else f"w{word}", f"0x{2**self.bits - 1:X}"
        if shift + self.bits > _WORD_BITS:
            return f"({low} | w{word + 1} << {_WORD_BITS - shift}) & {mask}"
        return low if shift + self.bits == _WORD_BITS else f"{low} & {mask}"


KEY_ENCODING = Encoding(KEY_BITS, TRANSFORMED + REDUCED)
ENCODINGS = (
    KEY_ENCODING,
    Encoding(U_BITS, REDUCED + NOISE),
    Encoding(V_BITS, 2 * REDUCED + NOISE),
    Encoding(1, Q + REDUCED),  # the message
)
