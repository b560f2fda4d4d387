"""Every STM32 address and bit that the firmware names, against ST's device description."""

import re

import pytest
from pyocd.coresight.cortex_m import CortexM
from pyocd.coresight.dwt import DWT

from opaquegen.hil.families import stm32f4
from opaquegen.hil.families.family import SHARED_FIRMWARE
from support.registers import Defines
from support.svd import read_svd

FAMILY = stm32f4.FAMILY
DEFINES = Defines(
    *FAMILY.firmware.iterdir(), FAMILY.driver("counter.c"), *SHARED_FIRMWARE.glob("*.h")
)
value = DEFINES.value


@pytest.fixture(scope="module", params=["STM32F41x.svd", "STM32F429x.svd"])
def svd(request):
    return read_svd(request.param)


def test_clocks_and_usart_bases(svd):
    names = [name for name in DEFINES.names if re.match(r"RCC_|FLASH_|USART\d", name)]
    assert len(names) >= 10
    assert {name: value(name) for name in names} == {name: svd[name] for name in names}


def test_the_voltage_regulator():
    """The STM32F41x has no over-drive, and the firmware leaves that alone there."""
    svd, names = read_svd("STM32F429x.svd"), [n for n in DEFINES.names if n.startswith("PWR_")]
    assert len(names) >= 8
    assert {name: value(name) for name in names} == {name: svd[name] for name in names}


@pytest.mark.parametrize("usart", ["USART1", "USART2", "USART6"])
def test_usart_registers(svd, usart):
    names = [name for name in DEFINES.names if re.match("USART_(SR|DR|BRR|CR1)", name)]
    assert len(names) >= 10
    for name in names:
        assert value(name, base=svd[f"{usart}_BASE"]) == svd[name.replace("USART", usart)], name


def test_gpio_registers_and_clocks(svd):
    for port, letter in enumerate("ABCDEFGHI"):
        assert value("RCC_AHB1ENR_GPIOAEN") << port == svd[f"RCC_AHB1ENR_GPIO{letter}EN"]
        for register in ("MODER", "PUPDR", "AFRL", "AFRH"):
            assert value(f"GPIO_{register}", port=port) == svd[f"GPIO{letter}_{register}"]


def test_core_registers_agree_with_pyocd():
    """ST's description leaves out the core."""
    expected = {
        "SCB_AIRCR": CortexM.NVIC_AIRCR,
        "SCB_AIRCR_VECTKEY": CortexM.NVIC_AIRCR_VECTKEY,
        "SCB_AIRCR_SYSRESETREQ": CortexM.NVIC_AIRCR_SYSRESETREQ,
        "SCB_CPACR": CortexM.CPACR,
        "SCB_CPACR_CP10_CP11": CortexM.CPACR_CP10_CP11_MASK,
        "DEMCR": CortexM.DEMCR,
        "DEMCR_TRCENA": CortexM.DEMCR_TRCENA,
        "DWT_CTRL_CYCCNTENA": DWT.DWT_CTRL_CYCCNTENA_MASK,
        "CYCLE_COUNT": value("DWT_CTRL") + DWT.DWT_CYCCNT,
    }
    assert {name: value(name) for name in expected} == expected
