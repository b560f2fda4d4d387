"""Explains a fault from the core's Configurable Fault Status Register (CFSR)."""

from enum import IntFlag


class FaultCause(IntFlag):
    """The bits of CFSR, under the names that Arm's manuals give them."""

    IACCVIOL = 1 << 0
    IBUSERR = 1 << 8
    PRECISERR = 1 << 9
    IMPRECISERR = 1 << 10
    STKERR = 1 << 12
    BFARVALID = 1 << 15
    UNDEFINSTR = 1 << 16
    INVSTATE = 1 << 17
    NOCP = 1 << 19
    UNALIGNED = 1 << 24

    def describe(self, address: int) -> str:
        """The cause in words. `address` is the content of the Bus Fault Address Register."""
        if not self:
            return _NOT_RECORDED
        where = f" at {address:#010x}" if self & FaultCause.BFARVALID else ""
        reasons = [text.format(where=where) for cause, text in _REASONS.items() if self & cause]
        return "; ".join(reasons) or f"CFSR is {self.value:#010x}"


_NOT_RECORDED = (
    "the core recorded no cause, as an ARMv6-M core never does. "
    "Look for an unaligned or bad address, or an instruction that it lacks"
)
_REASONS = {
    FaultCause.IACCVIOL | FaultCause.IBUSERR: "a jump to where there is no code",
    FaultCause.PRECISERR: "a bad memory access{where}",
    FaultCause.IMPRECISERR: "a bad write shortly before",
    FaultCause.STKERR: "the stack overflowed or its pointer is wrong",
    FaultCause.UNDEFINSTR: "an undefined instruction",
    FaultCause.INVSTATE: "a jump to an address without the Thumb bit",
    FaultCause.NOCP: "an FPU instruction while CPACR has the FPU off",
    FaultCause.UNALIGNED: "an unaligned access",
}
