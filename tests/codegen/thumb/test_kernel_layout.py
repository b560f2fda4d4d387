"""Both assemblers lay the hash kernels out as the generator expects."""

import pytest
from capstone import CS_ARCH_ARM, CS_MODE_THUMB, Cs

from opaquegen.hil.machine import Machine
from support.builds import toolchain_or_skip


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("profile", ["fast", "small"])
@pytest.mark.parametrize(
    "kernel", ["og_sha512_compress", "og_argon2id_compress", "og_keccak_permute"]
)
def test_no_32_bit_instruction_straddles_two_words(tree, tmp_path, kernel, profile, compiler):
    toolchain = toolchain_or_skip(compiler)
    objects = toolchain.compile([tree(profile=profile) / f"src/{kernel}.S"], tmp_path)
    emulator = Machine(toolchain.link(objects, tmp_path / "kernel.elf", keep=[kernel]))
    start, size = emulator.address(kernel) & ~1, emulator.image.sizes[kernel]
    instructions = list(Cs(CS_ARCH_ARM, CS_MODE_THUMB).disasm(emulator.read(start, size), start))
    assert sum(instruction.size for instruction in instructions) == size
    assert [f"{i.address:#x}" for i in instructions if i.size == 4 and i.address % 4] == []
