"""The emulated chip notices each set-up step that the firmware leaves out, and its faults."""

from dataclasses import replace

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil.chip import Chip
from opaquegen.hil.families.family import SHARED_FIRMWARE, Pin
from opaquegen.hil.firmware.harness import SOURCES
from opaquegen.hil.launch import emulate, greet
from opaquegen.hil.link import DeviceFailure, DeviceHung, LinkError
from opaquegen.hil.suites import SUITES
from support.boards import EMULATOR
from support.relinking import relinked, replace_once

USART = (EMULATOR.family.firmware / "usart.c").read_text()
PINS = (SHARED_FIRMWARE / "stm32_pins.h").read_text()
ONE = (1).to_bytes(32, "little")


@pytest.fixture
def start_changed(firmware, arm_build, tmp_path):
    """Starts firmware in which `text` replaces the source file called `name`."""

    def start(name, text, target="cortex-m4", board=EMULATOR, cycles=False):
        changed = relinked(firmware(target), arm_build(target), tmp_path, name, text)
        return greet(emulate(changed, board, cycles), changed, board)

    return start


@pytest.mark.parametrize(
    ("step", "instead", "complaint"),
    [
        ("enable_clock(&USART_CLOCKS, USART_CLOCK);", "", "clock of USART2 is off"),
        ("connect_pin(BOARD_TX_PORT, BOARD_TX_PIN, USART_FUNCTION);", "", "PA2 is not set"),
        ("connect_pin(BOARD_RX_PORT, BOARD_RX_PIN, USART_FUNCTION);", "", "PA3 is not set"),
        ("USART_BRR(USART) =", "(void)0,", "does not give 115200 baud"),
        ("(BOARD_CLOCK_HZ +", "(BOARD_CLOCK_HZ * 21 / 20 +", "does not give 115200 baud"),
        ("USART_CR1_UE | ", "", "is not enabled"),
        (" | USART_CR1_TE", "", "transmitter is not enabled"),
        (" | USART_CR1_RE", "", "receiver is not enabled"),
    ],
)
def test_no_byte_passes_without_a_step(start_changed, step, instead, complaint):
    with pytest.raises(LinkError, match=complaint):
        start_changed("usart.c", replace_once(USART, step, instead))


@pytest.mark.parametrize(
    ("step", "instead", "complaint"),
    [
        ("enable_clock(&GPIO_CLOCKS, GPIO_FIRST_CLOCK << port);", "", "clock of GPIOA is off"),
        ("pin % 8, function", "pin % 8, 0", "alternate function 7"),
        ("pin, GPIO_MODE_ALTERNATE", "pin, 0", "alternate function 7"),
    ],
)
def test_no_byte_passes_without_a_step_for_the_pins(start_changed, step, instead, complaint):
    # The changed copy comes first, so its include guard keeps the real one out.
    header = (EMULATOR.family.firmware / "stm32f4.h").read_text()
    header = replace_once(header, '#include "stm32_pins.h"', replace_once(PINS, step, instead))
    with pytest.raises(LinkError, match=complaint):
        start_changed("usart.c", header + USART)


def test_a_write_before_its_clock_is_lost(start_changed):
    enable = "enable_clock(&USART_CLOCKS, USART_CLOCK);"
    late = replace_once(
        replace_once(USART, enable, ""), "USART_CR1(USART) =", f"{enable} USART_CR1(USART) ="
    )
    with pytest.raises(LinkError, match="baud"):
        start_changed("usart.c", late)


@pytest.mark.parametrize(
    ("usart", "tx", "rx"), [(1, Pin("A", 9), Pin("A", 10)), (6, Pin("C", 6), Pin("G", 9))]
)
def test_the_other_usarts_work(start_changed, firmware, tmp_path, usart, tx, rx):
    board = replace(EMULATOR, usart=usart, tx=tx, rx=rx, baud=57600)
    firmware().harness.write(tmp_path / "board.h", board=board)
    assert start_changed("usart.c", USART, board=board).call("fe_reduce", a=ONE)["r"] == ONE


def test_the_fpu_faults_until_cpacr_is_set(start_changed, device):
    assert device("cortex-m4f").call("fe_invert", a=ONE).status == 0
    startup = (SHARED_FIRMWARE / "startup.c").read_text()
    without = replace_once(startup, "SCB_CPACR |= SCB_CPACR_CP10_CP11;", "")
    with pytest.raises(DeviceFailure, match="FPU instruction while CPACR"):
        start_changed("startup.c", without, "cortex-m4f").call("fe_invert", a=ONE)


def test_the_chip_has_the_boards_memory_and_no_more(firmware):
    smaller = replace(EMULATOR, ram_kib=32)
    connection = greet(emulate(firmware(), smaller), firmware(), smaller)
    with pytest.raises(DeviceFailure, match="bad memory access at 0x20008000"):
        connection.call("sha512", message=bytes(16 * 1024))


@pytest.fixture
def sabotaged(start_changed):
    """Starts firmware whose soak_start runs the given C."""

    def start(code):
        soak = (SUITES.named("soak").folder / "soak.c").read_text()
        last = "out->product[0] = 1;"
        return start_changed("soak.c", replace_once(soak, last, last + code))

    return start


@pytest.mark.parametrize(
    ("code", "report"),
    [
        (
            "*(volatile int *)0x70000004 = 1;",
            r"hard fault at 0x080\w+ \(og_hil_soak_start_adapter\+0x\w+\).* access at 0x70000004",
        ),
        ("(void)*(volatile int *)0x50060800;", "bad memory access at 0x50060800"),
        ("*(volatile int *)0x08000100 = 1;", "bad memory access at 0x08000100"),
        ('__asm__ volatile("udf #0");', "soak_start_adapter.*undefined instruction"),
        ("((void (*)(void))0x70000001)();", "hard fault at 0x70000000.*no code"),
        ('__asm__ volatile("1: push {r0-r7}\\nb 1b");', "stack overflowed"),
        ("((volatile uint8_t *)out)[sizeof *out] = 0;", "wrote outside its output out"),
    ],
    ids=["unmapped", "no peripheral", "flash", "undefined", "jump", "overflow", "overrun"],
)
def test_a_fault_is_reported_and_the_firmware_recovers(sabotaged, code, report):
    connection = sabotaged(code)
    with pytest.raises(DeviceFailure, match=report):
        connection.call("soak_start", seed=b"")
    assert connection.call("fe_reduce", a=ONE)["r"] == ONE


def test_an_endless_loop_is_stopped(sabotaged, monkeypatch):
    connection = sabotaged('__asm__ volatile("1: b 1b");')
    monkeypatch.setattr(Chip, "patience", 0.2)
    with pytest.raises(DeviceHung, match="stuck near 0x080"):
        connection.call("soak_start", seed=b"")


def test_painting_finds_the_depth_of_the_stack(sabotaged):
    connection = sabotaged("((volatile char *)__builtin_alloca(seed.data[0] << 10))[0] = 0;")
    shallow, deep = (connection.call("soak_start", seed=bytes([kib])).stack for kib in (10, 14))
    assert deep - shallow == 4096
    assert 10 * 1024 < shallow < 11 * 1024


def test_ctrl_c_gets_through_a_callback(firmware, monkeypatch, press_ctrl_c):
    chip = Chip(EMULATOR)
    chip.program(firmware().binary.read_bytes())
    chip.reset()
    monkeypatch.setattr(chip.usart, "read", lambda offset: press_ctrl_c() or 0)
    with pytest.raises(KeyboardInterrupt):
        chip.run()


def test_the_dwt_follows_the_cycle_model(device, machine):
    connection, direct = device(cycles=True), machine()
    assert connection.loop_cycles == 3000
    out, scalar = direct.alloc(32), direct.alloc(ONE)
    cost = direct.call("og_ristretto255_mul_base", out, scalar, timed=True).cost
    result = connection.call("ristretto255_mul_base", scalar=ONE)
    assert result.cycles == pytest.approx(cost.cycles, rel=0.01)
    assert result.stack == cost.stack


def test_a_stuck_counter_is_reported_and_not_believed(start_changed):
    counter = EMULATOR.family.driver("counter.c").read_text()
    without = replace_once(counter, "DEMCR |= DEMCR_TRCENA;", "")
    connection = start_changed("counter.c", without, cycles=True)
    assert connection.counter_problem == "the cycle counter is stuck"
    assert connection.call("fe_reduce", a=ONE).cycles is None


def test_a_counter_at_the_wrong_rate_is_not_believed(start_changed):
    meter = (SOURCES / "board/meter.S").read_text()
    slow = replace_once(meter, "1:  subs    r0, r0, #1", "1:  nop; nop; nop; nop; subs r0, r0, #1")
    connection = start_changed("meter.S", slow, cycles=True)
    assert "gave 7000 for a loop of about 3000" in connection.counter_problem
    assert connection.call("fe_reduce", a=ONE).cycles is None


def test_firmware_from_another_tree_is_refused(firmware):
    with pytest.raises(UsageError, match="stale firmware"):
        greet(emulate(firmware(), EMULATOR), firmware("cortex-m4f"), EMULATOR)
