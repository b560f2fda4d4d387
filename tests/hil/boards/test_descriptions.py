from dataclasses import replace

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil.boards.catalog import builtin_boards, find_board
from opaquegen.hil.families import FAMILIES, stm32f4
from opaquegen.hil.families.family import Board, Pin
from support.released import RELEASE

pytestmark = pytest.mark.quick

FROZEN = RELEASE / "boards/blackpill-f411.toml"
BLACKPILL = Board(
    name="blackpill-f411",
    family=stm32f4.FAMILY,
    loader="pyocd",
    flash_kib=512,
    ram_kib=128,
    usart=1,
    tx=Pin("B", 6),
    rx=Pin("B", 7),
    baud=460_800,
    pyocd_target="stm32f412xe",
    device_id=0x431,
)


@pytest.fixture
def read(tmp_path):
    def read_content(content):
        path = tmp_path / "my board.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return find_board(path)

    return read_content


def test_the_built_in_boards():
    sizes = {name: (board.flash_kib, board.ram_kib) for name, board in builtin_boards().items()}
    assert sizes == {
        "emulator": (1024, 128),
        "qemu": (1024, 128),
        "stm32f4discovery": (1024, 128),
        "nucleo-f401re": (512, 96),
        "nucleo-f411re": (512, 128),
        "nucleo-f446re": (512, 128),
        "emulator-stm32g0": (512, 128),
        "nucleo-g071rb": (128, 32),
        "emulator-stm32l4": (1024, 96),
        "nucleo-l432kc": (256, 48),
        "nucleo-l476rg": (1024, 96),
    }
    assert find_board("NUCLEO_F401RE").name == "nucleo-f401re"


def test_format_1_still_opens():
    assert find_board(FROZEN) == BLACKPILL


def test_three_lines_are_enough(read):
    board = read("format = 1\nflash_kib = 256\nram_kib = 64\n")
    assert board == Board(
        name="my board",
        family=stm32f4.FAMILY,
        loader="pyocd",
        flash_kib=256,
        ram_kib=64,
        usart=2,
        tx=Pin("A", 2),
        rx=Pin("A", 3),
        baud=115_200,
        pyocd_target="stm32f429xg",
        device_id=None,
    )


def test_a_usart_brings_its_usual_pins(read):
    board = read(FROZEN.read_text().split("usart")[0] + "usart = 6\n")
    assert board == replace(BLACKPILL, usart=6, tx=Pin("C", 6), rx=Pin("C", 7), baud=115_200)


def test_a_bom_crlf_and_lower_case_pins_change_nothing(read):
    assert read("\ufeff" + FROZEN.read_text().replace("\n", "\r\n").lower()) == BLACKPILL


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "", "must start with the line: format = 1"),
        ("format = 1", "format = 2\nnew_key = 1", "its format is 2"),
        ("format = 1", 'format = "1"', "must have no quotes"),
        ("format = 1", "format = true", "its format is True"),
        ("flash_kib = 512", "", "flash_kib is missing"),
        ("flash_kib = 512", "flash = 512", "unknown key 'flash'"),
        ("ram_kib = 128", "ram_kib = 131072", "ram_kib is 131072, but must be .* 32 to 512"),
        ("ram_kib = 128", 'ram_kib = "128"', "without quotes"),
        ("ram_kib = 128", "ram_kib = 128K", "not valid TOML.*line 5"),
        ("blackpill-f411", "two\\nlines", "name is .* one line"),
        ("[serial]", "[[serial]]", "must be a table"),
        ("usart = 1", "usart = 3", "serial.usart is 3, but must be one of 1, 2, 6"),
        ("usart = 1", "usart = [1]", "serial.usart is"),
        ('tx = "PB6"', 'tx = "PB7"', "serial.tx is 'PB7', but must be one of PA9, PA15, PB6"),
        ("460800", "921600", "serial.baud is 921600, but must be within 2%"),
        ("stm32f412xe", "nrf52840", "pyocd_target is 'nrf52840', which is no STM32F4"),
        ("stm32f412xe", "cortex_m", "which is no STM32F4"),
        ("0x431", "0x415", "device_id is 0x415, which is no STM32F4"),
        ("0x431", "431", "device_id is 0x1af, which is no STM32F4: their IDs are 0x413"),
        ("format = 1", 'format = 1\nfamily = "nRF52"', "family is 'nRF52', but must be one of"),
        ("usart = 1", 'usart = 1\ndtr = "false"', "serial.dtr is 'false', but must be true or"),
        ("# Frozen", "#" * 70_000, "larger than 64 KiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(read, old, new, message):
    with pytest.raises(UsageError, match=rf"my board\.toml: .*{message}"):
        read(FROZEN.read_text().replace(old, new))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_a_file_names_its_family_and_may_not_contradict_it(read, family):
    sizes = f"flash_kib = {family.flash.most_kib}\nram_kib = {family.ram.most_kib}\n"
    text = f'format = 1\nfamily = "{family.name.lower()}"\n{sizes}'
    assert read(text).family is family
    for other in set(FAMILIES) - {family}:
        target = f'pyocd_target = "{other.default_pyocd_target}"'
        for line in (target, f"device_id = {min(other.device_ids)}"):
            with pytest.raises(UsageError, match=f"which is no {family.name}"):
                read(text + line)


def test_another_encoding_is_named(read):
    with pytest.raises(UsageError, match="not UTF-8"):
        read(FROZEN.read_text().encode("utf-16"))


@pytest.mark.parametrize(
    ("name", "message"),
    [("nucleo", "unknown board 'nucleo'.\n.*nucleo-f401re"), ("absent.toml", "No such file")],
)
def test_a_board_that_does_not_exist(name, message):
    with pytest.raises(UsageError, match=message):
        find_board(name)
