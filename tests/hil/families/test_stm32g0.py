"""The STM32G0: its registers against ST's description, its strict chip, and choosing its board."""

from dataclasses import replace

import pytest

from opaquegen.codegen import Options
from opaquegen.errors import UsageError
from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.families import stm32g0
from opaquegen.hil.families.family import SHARED_FIRMWARE, Pin
from opaquegen.hil.launch import Setup, emulate, greet
from opaquegen.hil.link import DeviceFailure, LinkError
from opaquegen.hil.machine import Machine
from opaquegen.hil.suites import SUITES
from support.registers import Defines
from support.relinking import relinked, replace_once

BOARD = find_board("emulator-stm32g0")
TREE = ("portable", "small")
USART, COUNTER = (BOARD.family.driver(name).read_text() for name in ("usart.c", "counter.c"))
ONE = (1).to_bytes(32, "little")

# From Include/stm32g071xx.h in ST's repository cmsis-device-g0, at commit 1fad10e. pyOCD, whose
# descriptions serve for the STM32F4, has none of this family.
BASES = {"TIM2": 0x4000_0000, "USART2": 0x4000_4400, "USART1": 0x4001_3800, "RCC": 0x4002_1000}
BASES |= {"GPIOA": 0x5000_0000, "GPIOB": 0x5000_0400, "DBG": 0x4001_5800}
OFFSETS = {
    "RCC": {"IOPENR": 0x34, "APBENR1": 0x3C, "APBENR2": 0x40},
    "GPIO": {"MODER": 0x00, "PUPDR": 0x0C, "AFRL": 0x20, "AFRH": 0x24},
    "TIM2": {"CR1": 0x00, "CNT": 0x24},
    "USART": {"CR1": 0x00, "CR3": 0x08, "BRR": 0x0C, "ISR": 0x1C, "RDR": 0x24, "TDR": 0x28},
}
BITS = {
    "RCC_IOPENR": {"GPIOAEN": 0},
    "RCC_APBENR1": {"TIM2EN": 0, "USART2EN": 17},
    "RCC_APBENR2": {"USART1EN": 14},
    "TIM_CR1": {"CEN": 0},
    "USART_CR1": {"UE": 0, "RE": 2, "TE": 3},
    "USART_CR3": {"OVRDIS": 12},
    "USART_ISR": {"RXNE": 5, "TC": 6, "TXE": 7},  # there RXNE_RXFNE and TXE_TXFNF
}


@pytest.mark.quick
@pytest.mark.parametrize(("usart", "port"), [("USART1", 1), ("USART2", 0)])
def test_every_register_and_bit_is_where_st_has_it(usart, port):
    bases = BASES | {"USART": BASES[usart], "GPIO": BASES[f"GPIO{'AB'[port]}"]}
    expected = {f"{name}_BASE": bases[name] for name in ("USART1", "USART2", "GPIO")}
    for peripheral, offsets in OFFSETS.items():
        expected |= {f"{peripheral}_{name}": bases[peripheral] + at for name, at in offsets.items()}
    for register, bits in BITS.items():
        expected |= {f"{register}_{name}": 1 << bit for name, bit in bits.items()}
    expected["CYCLE_COUNT"] = expected.pop("TIM2_CNT")
    files = [BOARD.family.firmware / name for name in ("stm32g0.h", "counter.h")]
    files.append(BOARD.family.driver("usart.c"))
    own = Defines(*files)
    assert set(own.names) - set(expected) == {"GPIO_CLOCKS", "GPIO_FIRST_CLOCK"}
    defines = Defines(*files, SHARED_FIRMWARE / "stm32_pins.h")
    assert {n: defines.value(n, base=bases["USART"], port=port) for n in expected} == expected
    assert stm32g0.FAMILY.read_device_id({BASES["DBG"]: 0x2000_6460}.__getitem__) == 0x460


@pytest.fixture
def start_changed(firmware, arm_build, tmp_path):
    """Starts firmware in which `text` replaces the source file called `name`."""

    def start(name, text, board=BOARD, cycles=False):
        built, tree = firmware(*TREE, board=BOARD), arm_build(*TREE, core=BOARD.core)
        changed = relinked(built, tree, tmp_path, name, text, BOARD)
        return greet(emulate(changed, board, cycles), changed, board)

    return start


@pytest.mark.parametrize(
    ("step", "instead", "complaint"),
    [
        ("enable_clock(&USART_CLOCKS, USART_CLOCK);", "", "clock of USART2 is off"),
        (
            "USART_FUNCTION(BOARD_TX_PORT, BOARD_TX_PIN)",
            "7u",
            "PA2 is not set to alternate function 1",
        ),
        (" | USART_CR1_RE", "", "receiver is not enabled"),
        ("USART_CR1_UE | ", "1u << 28 | USART_CR1_UE | ", "8 data bits"),
        ("USART_BRR(USART) =", "USART_CR1(USART) = 1; USART_BRR(USART) =", "115200 baud"),
    ],
)
def test_no_byte_passes_without_a_step(start_changed, step, instead, complaint):
    with pytest.raises(LinkError, match=complaint):
        start_changed("usart.c", replace_once(USART, step, instead))


def test_the_other_usart_works_with_a_pin_on_each_port(start_changed, firmware, tmp_path):
    board = replace(BOARD, usart=1, tx=Pin("A", 9), rx=Pin("B", 7), baud=57600)
    firmware(*TREE, board=BOARD).harness.write(tmp_path / "board.h", board=board)
    assert start_changed("usart.c", USART, board).call("fe_reduce", a=ONE)["r"] == ONE


def test_the_timer_follows_the_cycle_model(device, arm_build):
    connection = device(*TREE, board=BOARD, cycles=True)
    direct = Machine(arm_build(*TREE, core=BOARD.core).elf, core=BOARD.core)
    assert connection.loop_cycles == 3000
    cost = direct.call("og_scalar_invert", direct.alloc(32), direct.alloc(ONE), timed=True).cost
    result = connection.call("scalar_invert", scalar=ONE)
    assert result.cycles == pytest.approx(cost.cycles, rel=0.01)
    assert result.stack == cost.stack


def test_a_call_during_which_the_timer_wraps_is_timed_right(start_changed):
    def cycles(counter):
        connection = start_changed("counter.c", counter, cycles=True)
        return connection.call("scalar_invert", scalar=ONE).cycles

    start = "TIM2_CR1 = TIM_CR1_CEN;"  # it runs before each call
    about_to_wrap = replace_once(COUNTER, start, f"{start} REGISTER(0x40000024u) = -2000u;")
    assert cycles(about_to_wrap) == cycles(COUNTER) > 2000


@pytest.mark.parametrize(
    "step", ["enable_clock(&RCC_APBENR1, RCC_APBENR1_TIM2EN);", "TIM2_CR1 = TIM_CR1_CEN;"]
)
def test_the_timer_is_stuck_without_a_step(start_changed, step):
    connection = start_changed("counter.c", replace_once(COUNTER, step, ""), cycles=True)
    assert connection.counter_problem == "the cycle counter is stuck"


@pytest.mark.parametrize(
    "instructions",
    ["mov r0, sp; adds r0, #2; ldr r0, [r0]", ".inst.n 0xb100; nop", ".inst.n 0xbf08; nop"],
    ids=["unaligned", "cbz", "it"],
)
def test_what_only_a_larger_core_runs_faults(start_changed, instructions):
    soak, last = (SUITES.named("soak").folder / "soak.c").read_text(), "out->product[0] = 1;"
    code = f'__asm__ volatile(".syntax unified; {instructions}" ::: "r0", "cc");'
    connection = start_changed("soak.c", replace_once(soak, last, last + code))
    with pytest.raises(
        DeviceFailure, match=r"\(og_hil_soak_start_adapter\+0x\w+\).* recorded no cause"
    ):
        connection.call("soak_start", seed=b"")
    assert connection.call("fe_reduce", a=ONE)["r"] == ONE


@pytest.mark.quick
@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m4f"])
def test_a_tree_for_a_larger_core_is_refused_before_it_is_built(tree, tmp_path, target):
    with pytest.raises(UsageError, match=f"cortex-m0plus, which cannot run a {target} tree"):
        Setup("nucleo-g071rb").build(tree(target), tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.quick
def test_a_portable_tree_is_built_for_the_boards_core():
    assert find_board("nucleo-g071rb").core_for(Options("portable")) == BOARD.core
