"""What the data-processing instructions compute when all of their inputs are public."""

from collections.abc import Callable

MASK = 0xFFFF_FFFF


def _half(operand: int, which: str) -> str:
    """The bottom ("b") or the top ("t") half of an operand, as a signed number."""
    return f"signed({{{operand}}}{' >> 16' * (which == 't')}, 16)"


def _product(x: str, y: str) -> str:
    return f"{_half(1, x)} * {_half(2, y)}"


_PLAIN_HALF_PRODUCTS = {
    **{f"smul{x}{y}": _product(x, y) for x in "bt" for y in "bt"},
    **{f"smulw{y}": f"(signed({{1}}) * {_half(2, y)} >> 16)" for y in "bt"},
    "smuad": f"{_product('b', 'b')} + {_product('t', 't')}",
    "smuadx": f"{_product('b', 't')} + {_product('t', 'b')}",
}

# The exact result of each multiplication by signed 16-bit halves. Each also has a form that adds a
# third operand, as SMLABB is to SMULBB and SMLAD to SMUAD.
HALF_PRODUCTS = _PLAIN_HALF_PRODUCTS | {
    name.replace("smul", "smla").replace("smua", "smla"): f"signed({{3}}) + {exact}"
    for name, exact in _PLAIN_HALF_PRODUCTS.items()
}

# A Python expression for each instruction's result. {0}, {1} and so on stand for its operands,
# of which {0} is the destination.
VALUES = {
    "mov": "{1}",
    "movw": "{1}",
    "movt": "{0} & 0xFFFF | {1} << 16",
    "mvn": "{1} ^ 0xFFFFFFFF",
    "and": "{1} & {2}",
    "bic": "{1} & ~{2}",
    "orr": "{1} | {2}",
    "orn": "{1} | {2} ^ 0xFFFFFFFF",
    "eor": "{1} ^ {2}",
    "mul": "{1} * {2} & 0xFFFFFFFF",
    "mla": "{3} + {1} * {2} & 0xFFFFFFFF",
    "mls": "{3} - {1} * {2} & 0xFFFFFFFF",
    "smmul": "signed({1}) * signed({2}) >> 32 & 0xFFFFFFFF",
    "smmla": "{3} + (signed({1}) * signed({2}) >> 32) & 0xFFFFFFFF",
    **{name: f"{exact} & 0xFFFFFFFF" for name, exact in HALF_PRODUCTS.items()},
    "udiv": "{2} and {1} // {2}",
    "sdiv": "{2} and int(signed({1}) / signed({2})) & 0xFFFFFFFF",
    "clz": "32 - {1}.bit_length() & 63",  # the mask shows that a symbolic count is not negative
    "rbit": "int(format({1}, '032b')[::-1], 2)",
    "rev": "reverse_bytes({1})",
    "rev16": "shift('ror', reverse_bytes({1}), 16)",
    "revsh": "signed(reverse_bytes({1}) >> 16, 16) & 0xFFFFFFFF",
    "uxtb": "{1} & 0xFF",
    "uxth": "{1} & 0xFFFF",
    "uxtb16": "{1} & 0xFF00FF",
    "sxtb": "signed({1}, 8) & 0xFFFFFFFF",
    "sxth": "signed({1}, 16) & 0xFFFFFFFF",
    "uxtab": "{1} + ({2} & 0xFF) & 0xFFFFFFFF",
    "uxtah": "{1} + ({2} & 0xFFFF) & 0xFFFFFFFF",
    "sxtab": "{1} + signed({2}, 8) & 0xFFFFFFFF",
    "sxtah": "{1} + signed({2}, 16) & 0xFFFFFFFF",
    "ubfx": "{1} >> {2} & (1 << {3}) - 1",
    "sbfx": "signed({1} >> {2}, {3}) & 0xFFFFFFFF",
    "bfc": "{0} & ~((1 << {2}) - 1 << {1})",
    "bfi": "{0} ^ ({0} ^ {1} << {2}) & (1 << {3}) - 1 << {2}",
    "pkhbt": "{1} & 0xFFFF | {2} & 0xFFFF0000",
    "pkhtb": "{1} & 0xFFFF0000 | {2} & 0xFFFF",
    "sel": "select_bytes({1}, {2}, ge)",
}

# The 64-bit result of each long multiply, whose destinations are {0} and {1}.
PRODUCTS = {
    "umull": "{2} * {3}",
    "smull": "signed({2}) * signed({3})",
    "umlal": "{2} * {3} + ({1} << 32 | {0})",
    "smlal": "signed({2}) * signed({3}) + ({1} << 32 | {0})",
    "umaal": "{2} * {3} + {1} + {0}",
}

# Each addition or subtraction as two addends and a carry in. a - b is a + ~b + 1.
SUMS = {
    "add": ("{1}", "{2}", "0"),
    "addw": ("{1}", "{2}", "0"),
    "adc": ("{1}", "{2}", "c"),
    "sub": ("{1}", "({2} ^ 0xFFFFFFFF)", "1"),
    "subw": ("{1}", "({2} ^ 0xFFFFFFFF)", "1"),
    "sbc": ("{1}", "({2} ^ 0xFFFFFFFF)", "c"),
    "rsb": ("({1} ^ 0xFFFFFFFF)", "{2}", "1"),
}

# The Q flag after those of the half products that add. It is set if the result does not fit.
Q_FLAGS = {
    name: f"q | (not -2**31 <= {exact} < 2**31)"
    for name, exact in HALF_PRODUCTS.items()
    if "+" in exact
}

# Additions and subtractions of separate lanes: the kind of sum, and the bits of a lane.
LANE_SUMS = {f"u{kind}{bits}": (kind, bits) for kind in ("add", "sub") for bits in (8, 16)}

SHIFTS = ("lsl", "lsr", "asr", "ror")


def signed(value: int, bits: int = 32) -> int:
    value &= (1 << bits) - 1
    return value - (value >> bits - 1 << bits)


def halves(value: int) -> tuple[int, int]:
    """The low and the high word of a 64-bit value."""
    return value & MASK, value >> 32 & MASK


def with_nz(value: int) -> tuple[int, int, int]:
    """The value, and the N and Z flags that it gives."""
    return value, value >> 31, value == 0


def add_with_nzcv(a: int, b: int, carry: int) -> tuple[int, int, int, int, int]:
    """The 32-bit sum, and the N, Z, C and V flags that it gives."""
    total = a + b + carry
    value = total & MASK
    return value, value >> 31, value == 0, total >> 32, ((a ^ value) & (b ^ value)) >> 31


def shift(kind: str, value: int, amount: int) -> int:
    amount &= 0xFF
    if kind == "lsl":
        return value << amount & MASK
    if kind == "ror":
        return (value << 32 | value) >> amount % 32 & MASK
    return (signed(value) if kind == "asr" else value) >> amount & MASK


def shifted_out(kind: str, value: int, amount: int, carry: int = 0) -> int:
    """The carry flag after a shift."""
    amount &= 0xFF
    if amount == 0:
        return carry
    almost = shift(kind, value, amount - 1)
    return almost >> 31 if kind == "lsl" else almost & 1


def reverse_bytes(value: int) -> int:
    return int.from_bytes(value.to_bytes(4, "little"), "big")


def add_lanes_with_ge(a: int, b: int, carry: int, bits: int) -> tuple[int, int]:
    """A separate sum in each lane, and the GE flags. Each byte's flag is its lane's carry."""
    mask = (1 << bits) - 1
    totals = {at: (a >> at & mask) + (b >> at & mask) + carry for at in range(0, 32, bits)}
    value = sum((total & mask) << at for at, total in totals.items())
    return value, sum(totals[8 * byte & -bits] >> bits << byte for byte in range(4))


def select_bytes(a: int, b: int, ge: int) -> int:
    """Each byte comes from `a` if its GE flag is set, and otherwise from `b`."""
    return sum((a if ge >> i & 1 else b) & 0xFF << 8 * i for i in range(4))


# The functions that translated instructions call by name.
HELPERS: tuple[Callable[..., object], ...] = (
    signed,
    halves,
    with_nz,
    add_with_nzcv,
    shift,
    shifted_out,
    reverse_bytes,
    add_lanes_with_ge,
    select_bytes,
)
