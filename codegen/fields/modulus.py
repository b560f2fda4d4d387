"""Reads and writes a modulus as people do: by name, in hexadecimal, or as a sum of powers."""

import re

from opaquegen.errors import UsageError

MOST_BITS = 521

_NAMED = {
    ("p192", "secp192r1"): 2**192 - 2**64 - 1,
    ("p224", "secp224r1"): 2**224 - 2**96 + 1,
    ("p256", "secp256r1", "prime256v1"): 2**256 - 2**224 + 2**192 + 2**96 - 1,
    ("p384", "secp384r1"): 2**384 - 2**128 - 2**96 + 2**32 - 1,
    ("p521", "secp521r1"): 2**521 - 1,
    ("secp256k1",): 2**256 - 2**32 - 977,
    ("curve25519", "ed25519", "p25519"): 2**255 - 19,
    ("curve448", "ed448", "p448"): 2**448 - 2**224 - 1,
    ("poly1305",): 2**130 - 5,
}
NAMES = {name: prime for names, prime in _NAMED.items() for name in names}

# Parts of an expression may be larger than the modulus, as in (2^607 - 1) - 2^607 + 8.
_MOST_BITS_OF_A_PART = 4096
_LONGEST_TEXT = 2000
_TOKEN = re.compile(r"0x[0-9a-f_]+|0b[01_]+|0o[0-7_]+|[0-9][0-9_]*|\*\*|<<|\S")
_TYPOGRAPHY = str.maketrans(
    "\N{MINUS SIGN}\N{EN DASH}\N{MULTIPLICATION SIGN}\N{MIDDLE DOT}{}", "--**()"
)
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# Standards print a long number in groups, and OpenSSL puts colons between its bytes.
_GROUPED_HEXADECIMAL = re.compile(r"(?:0x)?([0-9a-f][0-9a-f\s:]*)")

_MOST_TERMS = 5  # in a modulus that is written as a sum
_SMALL = 1 << 16  # a last term below this is written in decimal


def parse_modulus(text: str) -> int:
    """The number that a name or an expression stands for. Nothing is run as Python."""
    if (name := re.sub(r"^nist|[-_\s]", "", text.strip().lower())) in NAMES:
        return NAMES[name]
    try:
        if len(text) > _LONGEST_TEXT:
            raise OverflowError
        return _read(text.strip().lower().translate(_TYPOGRAPHY))
    except OverflowError:
        raise UsageError(f"the modulus is too large. It may have up to {MOST_BITS} bits.") from None
    except (ValueError, RecursionError):
        names = ", ".join(first for first, *_ in _NAMED)
        raise UsageError(
            f"cannot read the modulus {text!r}. Write a number in decimal or with 0x, an "
            f"expression such as 2^256-2^32-977, or one of these names: {names}."
        ) from None


def _read(text: str) -> int:
    is_decimal_or_binary = re.fullmatch(r"[0-9\s:]+|0b[01]+", text)
    if not is_decimal_or_binary and (digits := _GROUPED_HEXADECIMAL.fullmatch(text)):
        return int(re.sub(r"[\s:]", "", digits[1]), 16)
    text = re.sub(f"[{_SUPERSCRIPTS}]+", r"^\g<0>", text)
    tokens = _TOKEN.findall(text.translate(str.maketrans(_SUPERSCRIPTS, "0123456789")))
    return _Parser(tokens).whole()


class _Parser:
    """Recursive descent. From loosest to tightest: <<, then + and -, then *, then ^ or **."""

    def __init__(self, tokens: list[str]) -> None:
        self._waiting = tokens[::-1]

    def whole(self) -> int:
        number = self._shifted()
        if self._waiting:
            raise ValueError("something follows the expression")
        return number

    def _take(self, *operators: str) -> str | None:
        return self._waiting.pop() if self._waiting and self._waiting[-1] in operators else None

    def _shifted(self) -> int:
        number = self._sum()
        return number * _raised(2, self._sum()) if self._take("<<") else number

    def _sum(self) -> int:
        number = -self._product() if self._take("+", "-") == "-" else self._product()
        while sign := self._take("+", "-"):
            number += self._product() if sign == "+" else -self._product()
        return number

    def _product(self) -> int:
        number = self._power()
        while self._take("*"):
            number *= self._power()
        return number

    def _power(self) -> int:
        base = self._atom()
        return _raised(base, self._power()) if self._take("^", "**") else base

    def _atom(self) -> int:
        if not self._take("("):
            return int(self._waiting.pop() if self._waiting else "", 0)
        number = self._shifted()
        if not self._take(")"):
            raise ValueError("a bracket is not closed")
        return number


def _raised(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError("a negative power is no integer")
    if max(1, base.bit_length() - 1) * exponent > _MOST_BITS_OF_A_PART:
        raise OverflowError
    return int(base**exponent)


def spell_modulus(p: int) -> str:
    """A short sum of powers of two if there is one, as "2^255 - 19", and otherwise the digits."""
    if abs(p) < _SMALL:
        return str(p)
    terms: list[str] = []
    rest = p
    while rest and len(terms) < _MOST_TERMS:
        sign, size = "+" if rest > 0 else "-", abs(rest)
        if size < _SMALL:
            term, value = str(size), size
        else:
            nearest = (size + size // 3).bit_length() - 1
            term, value = f"2^{nearest}", 1 << nearest
        terms.append(f"{sign} {term}")
        rest -= value if rest > 0 else -value
    return f"{p:#x}" if rest else " ".join(terms).removeprefix("+ ")
