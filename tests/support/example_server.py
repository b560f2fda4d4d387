"""The example server, on the emulated chip or on this machine, and its Python client."""

import dataclasses
import importlib.util
import io
import subprocess

import pytest

from opaquegen.hil.chip import Chip
from opaquegen.hil.firmware.build import flash_image
from opaquegen.reference import opaque
from support.boards import EMULATOR
from support.stm32_flash import STORE, Flash
from support.stm32_rng import Rng
from support.tools import ROOT

EXAMPLE = ROOT / "examples" / "stm32-server"
MAX_ATTEMPTS = 5
BLANK_FLASH = b"\xff" * len(STORE)
GPIO_IDR = 0x10
POWER_CUT = 3  # as in host_board.c


def _load_client():
    specification = importlib.util.spec_from_file_location("client", EXAMPLE / "client.py")
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    # Skip Argon2id, which only the client runs. The tests under QEMU use the real one.
    module.CONFIG = dataclasses.replace(module.CONFIG, stretch=opaque.stretch_identity)
    return module


client = _load_client()


def refused(reason):
    return pytest.raises(client.Refused, match=reason)


def begin_login(device, name="alice"):
    state, ke1 = opaque.client_login_start(b"right", client.CONFIG)
    return state, client.ask(device, "L", client.padded(name) + ke1)


def attempts(device):
    return MAX_ATTEMPTS - client.ask(device, "S")[1]


class ServerChip:
    """The emulated chip with its generator and flash. To the client it is a serial port."""

    def __init__(self, elf, count_cycles=False):
        self.chip = Chip(EMULATOR, count_cycles)
        self.chip.program(flash_image(elf))
        self.rng, self.flash = Rng(self.chip), Flash(self.chip)
        self._sent = io.BytesIO()

    def boot(self, button):
        self.chip.reset()
        self.chip.peripherals.ports["A"].values[GPIO_IDR] = int(button)
        self.chip.run()
        return self

    def exchange(self, data):
        """Everything that the firmware sends before it waits for more."""
        self.chip.usart.receive(data)
        self.chip.run()
        return self.chip.usart.take_sent()

    def write(self, data):
        self._sent = io.BytesIO(self._sent.read() + self.exchange(data))

    def readline(self):
        return self._sent.readline()


class HostServer:
    """The server on `host_board.c`. Each method is one run, from power on to power off."""

    def __init__(self, program, flash_file):
        self.program, self.flash_file = program, flash_file
        flash_file.write_bytes(BLANK_FLASH)

    def command(self, button=False, cut=0, tear="nothing"):
        return [self.program, self.flash_file, str(int(button)), str(cut), tear]

    def record(self, act, button=False):
        """Let `act(line)` talk to the server, and return the bytes that it sent."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(self.command(button), **pipes) as process:
            line = _RecordedLine(process)
            act(line)
        assert process.returncode == 0
        return line.written

    def replay(self, written, **board):
        """Returns the replies without their numbers, and whether the power was cut."""
        done = subprocess.run(self.command(**board), input=written, capture_output=True)
        assert done.returncode in (0, POWER_CUT), done.stderr
        replies = client.messages_from(io.BytesIO(done.stdout))
        return [reply[client.NUMBER_SIZE :] for reply in replies], done.returncode == POWER_CUT


class _RecordedLine:
    def __init__(self, process):
        self._input, self.readline, self.written = process.stdin, process.stdout.readline, b""

    def write(self, data):
        self.written += data
        self._input.write(data)
        self._input.flush()
