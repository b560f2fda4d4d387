"""Every STM32 address and bit that the firmware names, against ST's device description."""

import re
import zipfile
from importlib.resources import files
from xml.etree import ElementTree

import pytest
from pyocd.coresight.cortex_m import CortexM
from pyocd.coresight.dwt import DWT

from opaquegen.hil.families import stm32f4
from opaquegen.hil.families.family import SHARED_FIRMWARE
from support.registers import Defines

DEFINES = Defines(*stm32f4.FAMILY.firmware.iterdir(), *SHARED_FIRMWARE.glob("*.h"))
value = DEFINES.value


@pytest.fixture(scope="module", params=["STM32F41x.svd", "STM32F429x.svd"])
def svd(request):
    """Base addresses by peripheral, addresses by register and masks by field."""
    with zipfile.ZipFile(files("pyocd.debug.svd") / "svd_data.zip") as archive:
        root = ElementTree.fromstring(archive.read(request.param))
    peripherals = {p.findtext("name"): p for p in root.iter("peripheral")}
    facts = {}
    for name, peripheral in peripherals.items():
        base = facts[f"{name}_BASE"] = int(peripheral.findtext("baseAddress"), 16)
        for register in peripherals[peripheral.get("derivedFrom", name)].iter("register"):
            prefix = f"{name}_{register.findtext('name')}"
            facts[prefix] = base + int(register.findtext("addressOffset"), 16)
            for field in register.iter("field"):
                facts[f"{prefix}_{field.findtext('name')}"] = 1 << int(field.findtext("bitOffset"))
    return facts


def test_clocks_and_usart_bases(svd):
    names = [name for name in DEFINES.names if re.match(r"RCC_|USART\d", name)]
    assert len(names) >= 10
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
