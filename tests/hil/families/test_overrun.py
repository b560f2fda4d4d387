"""A byte that arrives before the last one has been read."""

import pytest

from opaquegen.hil.boards.catalog import find_board
from opaquegen.hil.link import LinkError
from support.relinking import replace_once

OLDER, NEWER = ["emulator"], ["emulator-stm32g0", "emulator-stm32l4"]
ONE = (1).to_bytes(32, "little")


def overrun(usart):
    """Three bytes arrive while the firmware sends, and does not read."""
    usart.receive(b"abc")
    for byte in b"xyz":
        usart.transmit(byte)
    usart.take_sent()


def test_the_stm32f4_keeps_the_first_byte_and_two_reads_clear_the_flag(start_small):
    usart = start_small(find_board("emulator"))[0].usart
    overrun(usart)
    assert (usart.read(usart.DR), usart.overrun) == (ord("a"), True)
    assert usart.read(usart.SR) & (usart.ORE | usart.RXNE) == usart.ORE
    usart.read(usart.DR)
    assert not usart.read(usart.SR) & usart.ORE


@pytest.mark.parametrize("name", NEWER)
def test_a_newer_usart_is_deaf_until_the_flag_is_cleared(start_small, name):
    board = find_board(name)
    driver = board.family.driver("usart.c").read_text()
    without = replace_once(driver, "USART_CR3(USART) = USART_CR3_OVRDIS;", "")
    usart = start_small(board, "usart.c", without)[0].usart
    overrun(usart)
    assert usart.read(usart.RDR) == ord("a")
    usart.receive(b"d")
    assert usart.read(usart.ISR) & (usart.ORE | usart.RXNE) == usart.ORE
    usart.write(usart.ICR, usart.ORECF)
    usart.receive(b"e")
    assert usart.read(usart.ISR) & (usart.ORE | usart.RXNE) == usart.RXNE
    assert usart.read(usart.RDR) == ord("e")


@pytest.mark.parametrize("name", OLDER + NEWER)
def test_the_firmware_recovers(start_small, name):
    chip, connection = start_small(find_board(name))
    overrun(chip.usart)
    assert connection.call("fe_reduce", a=ONE)["r"] == ONE
    assert not chip.usart.overrun


@pytest.mark.parametrize("name", OLDER + NEWER)
def test_firmware_that_reads_too_slowly_loses_bytes(start_small, name):
    board = find_board(name)
    driver, wait = board.family.driver("usart.c").read_text(), "uint8_t usart_get(void)\n{"
    slow = replace_once(driver, wait, wait + "for (volatile int i = 0; i < 400; i++) {}")
    connection = start_small(board, cycles=True)[1]
    assert (connection.call("fe_mul", a=ONE, b=ONE).status, connection.session.retries) == (0, 0)
    with pytest.raises(LinkError):
        start_small(board, "usart.c", slow, cycles=True)[1].call("fe_mul", a=ONE, b=ONE)
