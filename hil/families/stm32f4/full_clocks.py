"""How each STM32F4 reaches its full clock from the internal oscillator, on 2.7 to 3.6 V."""

from math import ceil

from opaquegen.hil.families.family import FullClock

_MHZ = 1_000_000
# The PLL divides the 16 MHz oscillator by M, and multiplies that by N. An input of 2 MHz would give
# less jitter, but needs an N below 192, which the F401 does not allow.
_PLL_M, _PLL_INPUT_MHZ = 16, 1
_MOST_USB_MHZ = 48  # the PLL's second output is not used, but has this limit


def _full_clock(mhz: int, wait_states: int, voltage: int, overdrive: bool = False) -> FullClock:
    """`voltage` is the value of the field VOS, where more is faster."""
    # The PLL's own oscillator must stay within 192 to 432 MHz, and the slower bus within 42 to 50.
    pll_p, bus_divider = (2, 4) if mhz > 100 else (4, 2)
    settings = {
        "PLL_M": _PLL_M,
        "PLL_N": mhz * pll_p // _PLL_INPUT_MHZ,
        "PLL_P": pll_p,
        "PLL_Q": ceil(mhz * pll_p / _MOST_USB_MHZ),
        "BUS_DIVIDER": bus_divider,
        "VOLTAGE": voltage,
        "OVERDRIVE": int(overdrive),
    }
    return FullClock(mhz * _MHZ, wait_states, mhz * _MHZ // bus_divider, settings)


FULL_CLOCKS = {
    # F401
    **dict.fromkeys((0x423, 0x433), _full_clock(84, wait_states=2, voltage=2)),
    # F411, F412, F410 and F413
    **dict.fromkeys((0x431, 0x441, 0x458, 0x463), _full_clock(100, wait_states=3, voltage=3)),
    # F405 and F407, whose VOS has only one bit
    0x413: _full_clock(168, wait_states=5, voltage=1),
    # F427 and F429, F446, and F469
    **dict.fromkeys(
        (0x419, 0x421, 0x434), _full_clock(180, wait_states=5, voltage=3, overdrive=True)
    ),
}
"""By device ID."""
