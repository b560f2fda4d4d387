"""One way to call a tree's C functions, whether they run on the host or in the emulator."""

import ctypes
import struct


class HostCaller:
    def __init__(self, library):
        self._library, self._buffers = library, []

    def alloc(self, content, misalign=0):
        self._buffers.append(ctypes.create_string_buffer(bytes(misalign) + bytes(content)))
        return ctypes.addressof(self._buffers[-1]) + misalign

    def free_all(self):
        self._buffers.clear()

    def read(self, address, size):
        return ctypes.string_at(address, size)

    def pack(self, layout, *fields):
        """A C struct, where P in `layout` is a pointer or a size_t and I is a uint32_t."""
        return self.alloc(struct.pack(layout, *fields))

    def call(self, function, *words):
        return getattr(self._library, function)(*map(ctypes.c_size_t, words))


class EmulatorCaller:
    def __init__(self, machine):
        self._machine = machine
        self.alloc, self.free_all, self.read = machine.alloc, machine.free_all, machine.read

    def pack(self, layout, *fields):
        return self.alloc(struct.pack("<" + layout.replace("P", "I"), *fields))

    def call(self, function, *words):
        result = self._machine.call(function, *words)
        assert not result.clobbered
        return result.status
