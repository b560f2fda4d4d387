"""Edits to assembled code: whatever the checker accepts must be right on the emulator."""

import random
import re
import shutil
from functools import cache, partial
from itertools import product

from opaquegen.codegen.fields import P25519
from opaquegen.codegen.options import PROFILES, SCALAR_REDUCTIONS, Options
from opaquegen.codegen.parts.scalar.library import scalar_routines
from opaquegen.codegen.targets.arm.convention import Behind, aapcs
from opaquegen.codegen.targets.armv7em.convention import field_convention
from opaquegen.codegen.words.contract import from_words
from opaquegen.errors import UsageError
from opaquegen.hil.machine import Machine
from opaquegen.hil.verify.proofs import obligations
from opaquegen.testing.strategies import EDGE_WORDS, edges
from support.mutants import assembly_files, edited, instructions, mutated, with_instructions

SAMPLE = [
    Options("cortex-m4", "fast"),
    Options("cortex-m4f", "fast"),
    Options("cortex-m4", "small"),
]
ALL_TREES = [
    Options(*choices)
    for choices in product(["cortex-m4", "cortex-m4f"], PROFILES, SCALAR_REDUCTIONS)
]

edges_below = cache(partial(edges, modulus=P25519.p))

SUBTRACT_ALL = """
#include "og_field.h"
void subtract_all(og_fe *pairs, unsigned count)
{
    for (; count; count--, pairs += 2) og_fe_sub(pairs, pairs, pairs + 1);
}
"""


class Rebuilder:
    """Assembles only the files that were edited, and links them with the rest of a build."""

    def __init__(self, arm_build, options, folder):
        choices = {"scalar_reduction": options.scalar_reduction}
        self.build = arm_build(options.target, options.profile, **choices)
        self.options, self.folder = options, folder
        self.files = assembly_files(self.build.tree)
        shutil.copytree(self.build.tree / "src", folder / "src")

    def link(self, files):
        changed = [path for path in files if files[path] != self.files.get(path)]
        for path in changed:
            (self.folder / path).write_text(files[path])
        includes = [self.build.tree / "include"]
        fresh = self.build.toolchain.compile(
            [self.folder / p for p in changed], self.folder, includes
        )
        objects = {path.name: path for path in [*self.build.objects, *fresh]}
        return self.build.toolchain.link(objects.values(), self.folder / "mutant.elf")

    def failure(self, elf, symbol):
        [obligation] = [o for o in obligations(self.options.recipe, elf) if o.symbol == symbol]
        return obligation.failure()

    def symbols(self):
        return [
            obligation.symbol for obligation in obligations(self.options.recipe, self.build.elf)
        ]


def routine_named(options, symbol):
    field = [(r.contract, field_convention(r.contract)) for r in P25519.routines().values()]
    scalar = [(r.contract, aapcs(r.contract)) for r in scalar_routines(options.recipe)]
    [found] = [
        (c, convention) for c, convention in field + scalar if convention.symbol(c) == symbol
    ]
    return found


def aimed_number(draw, operand):
    limit = operand.bound.limit
    patterned = from_words([draw.choice(EDGE_WORDS) for _ in range(operand.words)])
    near_an_edge = draw.choice(edges_below(limit))
    return draw.choice([patterned % limit, near_an_edge, draw.randrange(limit)])


def trials(elf, contract, convention):
    """Yield arguments that aim at the carries, always the same ones, each with its result."""
    machine, draw = Machine(elf), random.Random(contract.name)
    for _ in range(100):
        arguments, registers = {}, {"flags": draw.getrandbits(32)}
        for operand in contract.operands:
            numbers = [aimed_number(draw, operand) for _ in range(operand.entries)]
            arguments[operand.name] = numbers if operand.entries > 1 else numbers[0]
            words, place = operand.encode(numbers), convention.operands[operand.name]
            if isinstance(place, Behind):
                content = b"".join(word.to_bytes(4, "little") for word in words)
                registers[f"r{place.pointer}"] = machine.alloc(content)
            else:
                registers |= {f"r{r}": word for r, word in zip(place.registers, words, strict=True)}
        place, size = convention.result, 4 * contract.result.words
        if isinstance(place, Behind):
            address = registers[f"r{place.pointer}"] = machine.alloc(size)
        after = machine.call(convention.symbol(contract), registers=registers).registers
        if isinstance(place, Behind):
            yield arguments, int.from_bytes(machine.read(address, size), "little")
        else:
            yield arguments, from_words([after[f"r{r}"] for r in place.registers])


def pytest_generate_tests(metafunc):
    if "options" in metafunc.fixturenames:
        trees = ALL_TREES if metafunc.config.getoption("exhaustive") else SAMPLE
        names = [f"{tree.target}-{tree.profile}-{tree.scalar_reduction}" for tree in trees]
        metafunc.parametrize("options", trees, ids=names)


def test_umlal_for_umaal_is_refused_unless_it_changes_nothing(
    arm_build, options, tmp_path, request
):
    """The two agree where the second addend is zero."""
    rebuilder = Rebuilder(arm_build, options, tmp_path)
    files = rebuilder.files
    places = [
        (symbol, which)
        for symbol in rebuilder.symbols()
        for which in range(" ".join(instructions(files, symbol)).count("umaal "))
    ]
    # SHA-512's compression also adds with UMAAL, but it is tested and not proved.
    proved = [text for path, text in files.items() if "sha512" not in path]
    assert len(places) == sum(len(re.findall(r"^\s+umaal\s", text, re.M)) for text in proved)
    if not request.config.getoption("exhaustive"):
        places = random.Random(options.command).sample(places, 6)
    accepted = []
    for symbol, which in places:
        elf = rebuilder.link(edited(files, symbol, "umaal", "umlal", which))
        if rebuilder.failure(elf, symbol) is None:
            accepted.append((symbol, which))
            routine = routine_named(options, symbol)
            assert list(trials(elf, *routine)) == list(trials(rebuilder.build.elf, *routine))
    print(f"{len(accepted)} of {len(places)} stay correct: {accepted}")
    assert len(accepted) < len(places) / 2


def test_every_accepted_mutant_of_a_field_routine_is_right(arm_build, tmp_path, request):
    rebuilder, draw = Rebuilder(arm_build, Options(), tmp_path), random.Random(0)
    routines = [s for s in rebuilder.symbols() if re.fullmatch(r"og_fe_\w+_regs", s)]
    verdicts = []
    for _ in range(100 if request.config.getoption("exhaustive") else 4):
        files = rebuilder.files
        for symbol in routines:
            files = with_instructions(files, symbol, mutated(draw, instructions(files, symbol)))
        elf = link_what_assembles(rebuilder, files)
        for symbol in routines:
            verdicts.append(rebuilder.failure(elf, symbol) is None)
            if verdicts[-1]:
                contract, convention = routine_named(rebuilder.options, symbol)
                right = all(contract.accepts(*trial) for trial in trials(elf, contract, convention))
                assert right, instructions(files, symbol)
    assert 0.05 < sum(verdicts) / len(verdicts) < 0.6


def link_what_assembles(rebuilder, files):
    """A line that the assembler refuses becomes a NOP, which is another mutation."""
    path = "src/og_field_routines.S"
    while True:
        try:
            return rebuilder.link(files)
        except UsageError as error:
            refused = {int(n) for n in re.findall(r"field_routines\.S:(\d+):", str(error))}
            if not refused:
                raise
            lines = enumerate(files[path].split("\n"), 1)
            files = files | {path: "\n".join("nop" if n in refused else x for n, x in lines)}


def test_a_fault_that_100000_random_inputs_miss_is_refused(arm_build, tmp_path):
    rebuilder, symbol = Rebuilder(arm_build, Options(), tmp_path), "og_fe_sub_regs"
    files = edited(rebuilder.files, symbol, r"subs?(\.w)? r0, r0, \w+; ", "", which=-1)
    elf = rebuilder.link(files | {"src/subtract_all.c": SUBTRACT_ALL})
    machine, draw = Machine(elf), random.Random(0)

    def mistakes(pairs):
        machine.free_all()
        address = machine.alloc(b"".join(n.to_bytes(32, "little") for pair in pairs for n in pair))
        machine.call("subtract_all", address, len(pairs))
        after = machine.read(address, 64 * len(pairs))
        results = (int.from_bytes(after[at : at + 32], "little") for at in range(0, len(after), 64))
        return sum((a - b - r) % P25519.p != 0 for (a, b), r in zip(pairs, results, strict=True))

    for _ in range(4):
        assert (
            mistakes([(draw.getrandbits(256), draw.getrandbits(256)) for _ in range(25_000)]) == 0
        )
    assert mistakes([(0, 2**256 - 1)]) == 1
    assert "not shown congruent" in rebuilder.failure(elf, symbol)
