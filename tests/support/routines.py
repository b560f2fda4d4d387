"""Runs word programs as C on this machine and as Thumb code in the emulator."""

import ctypes

from opaquegen.codegen.targets.arm.convention import InRegisters
from opaquegen.codegen.targets.armv6m.target import CORTEX_M0
from opaquegen.codegen.targets.armv7em.emitter.printer import assembly
from opaquegen.codegen.targets.armv7em.target import CORTEX_M4
from opaquegen.codegen.targets.portable.target import PORTABLE
from opaquegen.codegen.words.c_printer import c_function
from opaquegen.hil.machine import Machine
from support.host import build_library

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


def _write_source(folder, target, name, functions):
    folder.mkdir(parents=True, exist_ok=True)
    headers = {path.removeprefix("src/"): text for path, text in target.prelude().items()}
    for header, text in headers.items():
        (folder / header).write_text(text)
    includes = [f'#include "{header}"\n' for header in headers]
    (folder / name).write_text("\n".join([*includes, *functions]))
    return folder / name


def write_c(routines, folder):
    functions = [c_function(routine, {}) for routine in routines]
    return _write_source(folder, PORTABLE, "routines.c", functions)


def write_assembly(compiled, folder):
    return _write_source(folder, CORTEX_M4, "routines.S", map(assembly, compiled))


def write_armv6m(functions, folder):
    """Each function is compiled code, or its text."""
    texts = [each if isinstance(each, str) else each.text({}) for each in functions]
    return _write_source(folder, CORTEX_M0, "routines.S", texts)


class OnHost:
    def __init__(self, routines, folder, flags=STRICT):
        self._library = ctypes.CDLL(build_library([write_c(routines, folder)], folder, flags=flags))

    def run(self, routine, arguments, overwriting=None):
        """The result, written over the operand named by `overwriting` if there is one."""
        contract, passed = routine.contract, {}
        for operand in contract.operands:
            words = operand.encode(arguments[operand.name])
            array = (ctypes.c_uint32 * len(words))(*words)
            passed[operand.name] = ctypes.c_uint32(words[0]) if len(words) == 1 else array
        function = getattr(self._library, f"og_{routine.name}")
        function.restype = ctypes.c_uint32
        if contract.result.words == 1:
            return contract.result.decode([function(*passed.values())])
        result = passed[overwriting] if overwriting else (ctypes.c_uint32 * contract.result.words)()
        function(result, *passed.values())
        return contract.result.decode(result[: contract.result.words])


class InEmulator:
    def __init__(self, compiled, folder, toolchain, write=write_assembly):
        elf = toolchain.build([write(compiled, folder)], folder / "routines.elf")
        self.machine = Machine(elf, core=toolchain.core)

    def run(self, compiled, arguments, overwriting=None):
        """As `OnHost.run`. It also checks that the routine keeps its convention."""
        result, place = compiled.routine.contract.result, compiled.convention.result
        outcome, registers = self._call(compiled, arguments, overwriting, timed=False)
        kept = {f"r{number}" for number in compiled.convention.preserved}
        assert not [name for name in outcome.clobbered if name in kept or name[0] != "r"]
        if isinstance(place, InRegisters):
            return result.decode([outcome.registers[f"r{number}"] for number in place.registers])
        stored = self.machine.read(registers[f"r{place.pointer}"], 4 * result.words)
        return int.from_bytes(stored, "little", signed=result.bound.minimum < 0)

    def figures(self, compiled):
        """The cycles, stack and code size that `hil` finds."""
        zeros = {
            operand.name: [0] * operand.entries for operand in compiled.routine.contract.operands
        }
        cost = self._call(compiled, zeros, None, timed=True)[0].cost
        return cost.cycles, cost.stack, self.machine.image.sizes[compiled.symbol]

    def _call(self, compiled, arguments, overwriting, timed):
        contract, convention, machine = compiled.routine.contract, compiled.convention, self.machine
        machine.free_all()
        registers, addresses = {}, {None: machine.alloc(4 * contract.result.words)}
        for operand in contract.operands:
            words, place = (
                operand.encode(arguments[operand.name]),
                convention.operands[operand.name],
            )
            if isinstance(place, InRegisters):
                registers.update(zip(place.registers, words, strict=True))
            else:
                data = b"".join(word.to_bytes(4, "little") for word in words)
                registers[place.pointer] = addresses[operand.name] = machine.alloc(data)
        if not isinstance(convention.result, InRegisters):
            registers[convention.result.pointer] = addresses[overwriting]
        registers = {f"r{number}": word for number, word in registers.items()}
        return machine.call(compiled.symbol, registers=registers, timed=timed), registers
