"""`emulate` and `check_constant_time`, on images that opaquegen did not build."""

import subprocess

import pytest

from opaquegen.errors import CheckFailed, UsageError
from opaquegen.hil import check_constant_time, emulate
from support.tools import needs

SOURCE = """
#include <stdint.h>
#define AT(address) (*(volatile uint32_t *)(address))

const uint8_t table[256] = {1, 2, 3};

uint32_t sum(const uint8_t *data, int size, int c, int d, const uint8_t *fifth)
{
    uint32_t total = c + d + *fifth;
    while (size-- > 0) total += data[size];
    return total;
}
uint32_t length(const volatile uint8_t *data) { uint32_t n = 0; while (data[n]) n++; return n; }
uint32_t substitute(const uint8_t *data) { return table[data[40]]; }
uint32_t divide(const uint32_t *data) { return data[0] / data[1]; }
uint64_t product(const uint32_t *data) { return (uint64_t)data[0] * data[1]; }
uint32_t peripheral(void) { return AT(0x40004400); }

static void halt(void) { for (;;) __asm__ volatile("yield"); }

void reset(void)
{
    AT(0x40023830) = 1;
    AT(0x40023840) = 1 << 17;
    (void)AT(0x40023840);
    AT(0x40020020) = 0x7700;
    AT(0x40020000) |= 0xA0;
    AT(0x40004408) = DIVISOR;
    AT(0x4000440C) = 0x200C;
    AT(0xE000EDFC) = 1 << 24;
    AT(0xE0001000) = 1;
    for (;;) {
        while (!(AT(0x40004400) & 1 << 5)) __asm__ volatile("yield");
        uint32_t byte = AT(0x40004404);
        if (byte == '!') AT(0x30000000) = 0;
        AT(0x40004404) = byte == '?' ? AT(0xE0001004) != 0 : byte + 1;
    }
}

__attribute__((section(".vectors"))) void (*const vectors[])(void) = {
    (void (*)(void))0x20001000, reset, halt, halt};
"""


def image(folder, origin=0x0800_0000, divisor=139):
    needs("arm-none-eabi-gcc")
    (folder / "own.c").write_text(SOURCE)
    (folder / "own.ld").write_text(f"SECTIONS {{ .text {origin} : {{ *(.vectors) *(.text*) }} }}")
    flags = ["-mcpu=cortex-m4", "-O1", "-nostdlib", "-Town.ld", "-Wl,-n", f"-DDIVISOR={divisor}"]
    subprocess.run(["arm-none-eabi-gcc", *flags, "own.c", "-o", "own.elf"], cwd=folder, check=True)
    return folder / "own.elf"


@pytest.fixture(scope="module")
def elf(built_once):
    return built_once("own-firmware", image) / "own.elf"


@pytest.mark.parametrize("cycles", [False, True])
def test_it_answers_on_its_serial_line_and_counts_cycles_if_asked(elf, cycles):
    chip = emulate(str(elf), cycles=cycles)
    assert [chip.exchange(data) for data in (b"HAL", b"", b"?")] == [b"IBM", b"", bytes([cycles])]


def test_a_fault_is_named(elf):
    with pytest.raises(CheckFailed, match="faulted: a bad memory access at 0x30000000"):
        emulate(elf).exchange(b"!")


def test_a_serial_line_that_is_set_up_wrongly_is_explained(tmp_path):
    with pytest.raises(CheckFailed, match=r"receives nothing: .*baud"):
        emulate(image(tmp_path, divisor=20)).exchange(b"a")


def test_an_image_for_another_address_is_refused(tmp_path):
    with pytest.raises(UsageError, match="Link it to begin at 0x8000000"):
        emulate(image(tmp_path, origin=0x0800_4000))


def test_a_loop_on_a_public_length_is_constant_time(elf):
    check_constant_time(elf, "sum", bytes(9), 9, -1, 2**32 - 1, bytes(1))
    check_constant_time(elf, "product", bytes(8))
    with pytest.raises(CheckFailed, match=r"at product\+"):
        check_constant_time(elf, "product", bytes(8), core="cortex-m3")


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        ("length", r"a branch depends on a secret: .* at length\+"),
        ("substitute", "an address depends on a secret"),  # which lies past the bytes given
        ("divide", "depends on a secret: `udiv"),
        ("peripheral", "cannot be followed"),
    ],
)
def test_a_leak_or_a_dead_end_fails(elf, function, complaint):
    with pytest.raises(CheckFailed, match=complaint):
        check_constant_time(elf, function, bytes(8))


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda elf: check_constant_time(elf, "absent"), "no functions named absent"),
        (lambda elf: check_constant_time(elf, "table"), "no functions named table"),
        (lambda elf: check_constant_time(elf, "sum", "text"), "as bytes or as an int"),
        (lambda elf: check_constant_time(elf, "sum", 2**32), "as bytes or as an int"),
        (lambda elf: check_constant_time(elf, "sum", bytes(2**20)), "at most"),
        (lambda elf: check_constant_time(elf.with_suffix(".c"), "sum"), "not a whole ELF"),
        (lambda elf: emulate(elf.with_suffix(".c")), "not a whole ELF"),
        (lambda elf: emulate(elf.with_suffix(".none")), "cannot read"),
        (lambda elf: emulate(elf, "abacus"), "unknown board"),
        (lambda elf: emulate(elf).exchange("text"), "as bytes"),
    ],
)
def test_bad_input_is_explained(elf, call, complaint):
    with pytest.raises(UsageError, match=complaint):
        call(elf)
