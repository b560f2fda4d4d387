"""The channel's generated code: ChaCha20's kernel, Poly1305's proofs, and what it all costs."""

import re
import struct

import pytest

from opaquegen.codegen import Options
from opaquegen.codegen.arithmetic import code_obligations
from opaquegen.codegen.parts.chacha20poly1305 import poly1305
from opaquegen.codegen.proof.obligations import word_program
from opaquegen.codegen.tree import tree_files
from opaquegen.codegen.words import interpreter
from opaquegen.hil.bench.meter import ModelMeter
from opaquegen.hil.bench.sections import run_section
from opaquegen.hil.suites.chacha20poly1305.carries import keys_and_messages
from opaquegen.reference.chacha20poly1305 import CLAMP, CONSTANT, P
from opaquegen.reference.known_answers.chacha20poly1305 import BLOCKS
from support.mutants import instructions, with_instructions

ALONE = {"only": ("channel",)}
CHANNEL = ("og_channel_start", "og_channel_seal", "og_channel_open", "og_derive_key")
SERVER = ("og_opaque_server_login_start", "og_opaque_server_login_finish")


@pytest.mark.parametrize("reserve", [None, "r9"])
def test_the_block_function_writes_only_its_output_and_states_its_stack(machine, tree, reserve):
    emulator, guard = machine(reserve=reserve, **ALONE), b"\xa5" * 8
    source = (tree(reserve=reserve, **ALONE) / "src/og_chacha20_block.S").read_text()
    for key, counter, nonce, block in BLOCKS:
        given = CONSTANT + key + struct.pack("<I", counter) + nonce
        memory = emulator.alloc(guard + bytes(64) + guard + given)
        result = emulator.call("og_chacha20_block", memory + 8, memory + 80, timed=True)
        assert emulator.read(memory, 144) == guard + block + guard + given
        assert result.cost.stack == int(re.search(r"@ Stack: +(\d+)", source)[1])
        assert not result.clobbered


@pytest.mark.parametrize("name", ["absorb", "reduce", "tag"])
def test_no_arithmetic_instruction_of_poly1305_can_be_left_out(name):
    options, symbol = Options(**ALONE), f"og_poly1305_{name}"
    files = {path: text for path, text in tree_files(options).items() if "poly1305" in path}

    def failure(files):
        obligations = code_obligations(options.recipe, options.recipe.target.read_assembly(files))
        return next(each for each in obligations if each.symbol == symbol).failure()

    assert failure(files) is None
    lines = instructions(files, symbol)
    for index, line in enumerate(lines):
        if not line.startswith(("mov", "ldr", "str")):
            assert failure(with_instructions(files, symbol, lines[:index] + lines[index + 1 :])), (
                line
            )


@pytest.mark.parametrize(
    ("name", "value", "reason"), [("CLAMP", 2**128 - 1, "congruent"), ("_OFFSET", 4, "congruent")]
)
def test_a_wrong_word_program_is_refused(monkeypatch, name, value, reason):
    """With a key that is not clamped, the product's ninth word is not zero."""
    monkeypatch.setattr(poly1305, name, value)
    assert reason in word_program(poly1305.absorption()).failure()


@pytest.mark.quick
def test_the_built_in_cases_reach_the_final_subtraction_and_its_edge():
    absorb, accumulators = poly1305.absorption(), set()
    for key, message in keys_and_messages():
        h, r = 0, int.from_bytes(key[:16], "little") & CLAMP
        for (block,) in struct.iter_unpack("16s", message):
            h = interpreter.run(absorb, h=h, m=int.from_bytes(block + b"\1", "little"), r=r)
        accumulators.add(h)
    assert {P - 1, P, P + 1, 2**130 - 1, 2**130} <= accumulators


def test_sealing_or_opening_1_kib_takes_at_most_30_000_cycles(bench_library):
    library = bench_library(compiler="gcc", **ALONE)
    rows = run_section("channel", ModelMeter(library.elf, library.toolchain.core))
    cycles = {row.name: row.cycles for row in rows}
    assert cycles["og_channel_seal, 1 KiB"] <= 30_000
    assert cycles["og_channel_open, 1 KiB"] <= 30_000


@pytest.mark.slow
def test_it_adds_at_most_2_560_bytes_to_a_small_server_and_none_unless_called(bench_library):
    with_channel = bench_library(profile="small", compiler="gcc", only=("opaque", "channel"))
    without = bench_library(profile="small", compiler="gcc", only=("opaque",))
    server = without.footprint(SERVER).flash
    assert with_channel.footprint(SERVER).flash == server
    assert 0 < with_channel.footprint(SERVER + CHANNEL).flash - server <= 2_560
