"""What someone else needs to know to interpret, or to repeat, a measurement on a board."""

from dataclasses import dataclass

from opaquegen import __version__
from opaquegen.codegen.manifest import digest, read_manifest
from opaquegen.hil.bench.device_meter import DeviceMeter
from opaquegen.hil.chip.system import SystemControl
from opaquegen.hil.families.family import Board, LinkKind
from opaquegen.hil.firmware.build import Firmware
from opaquegen.user_files import visible_files


@dataclass(frozen=True)
class Conditions:
    """docs/boards.md describes each field."""

    version: str
    tree_version: str
    tree_sha256: str
    firmware_sha256: str
    family: str
    device_id: str | None
    cpuid: str
    model: str
    clock_hz: int
    full_clock: bool
    wait_states: int
    counter: str
    link: LinkKind
    flashed: bool


def conditions_of(
    meter: DeviceMeter, firmware: Firmware, board: Board, link: LinkKind, flashed: bool
) -> Conditions:
    tree, full = firmware.harness.tree, board.full_clock
    files = sorted((*visible_files(tree / "include"), *visible_files(tree / "src")))
    listing = [f"{digest(f.read_bytes())} {f.relative_to(tree).as_posix()!a}\n" for f in files]
    return Conditions(
        version=__version__,
        tree_version=read_manifest(tree).version,
        tree_sha256=digest("".join(listing).encode()),
        firmware_sha256=digest(firmware.binary.read_bytes()),
        family=board.family.name,
        device_id=None if board.device_id is None else f"{board.device_id:#x}",
        cpuid=f"{meter.read_word(SystemControl.BASE + SystemControl.CPUID):#010x}",
        model=board.core.mcpu,
        clock_hz=full.hz if full else board.family.clock_hz,
        full_clock=full is not None,
        wait_states=full.wait_states if full else 0,
        counter="DWT" if board.core.has_dwt else "timer",
        link=link,
        flashed=flashed,
    )
