"""The suites' descriptions agree with the headers and the oracle, and leave no function out."""

import re
import subprocess
from contextlib import suppress
from dataclasses import replace
from functools import cache
from unittest.mock import Mock

import pytest

from opaquegen.codegen import self_tests
from opaquegen.codegen.parts import PARTS
from opaquegen.hil.calls.script import trace
from opaquegen.hil.calls.structs import Struct
from opaquegen.hil.kit.meter import CallMemory
from opaquegen.hil.suites import SUITES
from opaquegen.hil.toolchain import public_functions
from opaquegen.reference.errors import RandomError
from support.tools import needs

PUBLIC = {op.function: op for op in SUITES.operations.values() if op.public}


@cache
def calls_of(scenario):
    return trace(SUITES.scenarios[scenario].script, SUITES.operations)


def all_calls():
    return [call for scenario in SUITES.scenarios for call in calls_of(scenario)]


def compile_with_headers(tree, code, *flags):
    """The output of the Arm compiler for `code`, which follows all public headers."""
    needs("arm-none-eabi-gcc")
    headers = sorted(h for h in (tree / "include").rglob("*.h") if h.name != self_tests.HEADER)
    source = "".join(f'#include "{header}"\n' for header in headers) + code
    command = ["arm-none-eabi-gcc", "-ffreestanding", f"-I{tree}/include", *flags, "-xc", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_public_prototype_is_described_word_for_word(tree):
    preprocessed = " ".join(compile_with_headers(tree(), "", "-E", "-P").split())
    found = re.finditer(r"\w+ (og_\w+)\([^()]*\)(?=;)", preprocessed)
    declared = {match[1]: match[0] for match in found}
    assert declared.keys() == set(public_functions(tree()))
    assert {name: operation.prototype for name, operation in PUBLIC.items()} == declared
    for name, operation in PUBLIC.items():
        assert f" {name}(" in (tree() / "include" / operation.header).read_text()


def test_every_struct_has_the_described_size_and_offsets(tree):
    facts = set()
    for call in all_calls():
        for parameter in call.operation.parameters:
            facts.update(layout_facts(parameter, call.arguments))
    assert "offsetof(og_opaque_config, context) == 16" in facts
    code = "".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts)
    compile_with_headers(tree(), code, "-fsyntax-only")


def layout_facts(parameter, arguments):
    c_type = getattr(parameter, "type", None) or getattr(parameter, "element", "")
    if not c_type.startswith("og_"):
        return
    if isinstance(parameter, Struct):
        memory = Mock(CallMemory, inline=lambda data: [0] * (len(data) // 4))
        sizes = {m.name: 4 * len(m.words(arguments, memory)) for m in parameter.members}
        yield f"sizeof({c_type}) == {sum(sizes.values())}"
    else:
        sizes = getattr(parameter, "members", {})
        yield f"sizeof({c_type}) == {parameter.size}"
    offset = 0
    for name, size in sizes.items():
        yield f"offsetof({c_type}, {name}) == {offset}"
        offset += size


@pytest.mark.quick
def test_each_part_with_a_public_header_has_a_suite_of_its_name():
    names = {suite.name for suite in SUITES}
    assert {name for name, part in PARTS.items() if part.offers} <= names
    assert set(SUITES.parts) <= set(PARTS)
    assert len(SUITES.operations) == sum(len(suite.operations) for suite in SUITES)
    assert len(SUITES.scenarios) == sum(len(suite.scenarios) for suite in SUITES)


@pytest.mark.quick
def test_the_scenarios_succeed_and_reach_every_public_function():
    assert {call.status for call in all_calls()} == {0}
    followed = {
        call.operation.function
        for name, scenario in SUITES.scenarios.items()
        for call in calls_of(name)
        if call.party == 0 or not scenario.mirrored
    }
    assert followed == PUBLIC.keys()


def test_a_function_draws_exactly_what_its_description_says():
    # The scripts supply `draws` bytes, and succeed. With one byte less each call must fail.
    checked = set()
    for name, scenario in SUITES.scenarios.items():
        for call in calls_of(name):
            operation, count = call.operation, len(call.arguments.get("random", b""))
            assert count == operation.draw_count(call.arguments)
            if count and (operation.name, count) not in checked:
                checked.add((operation.name, count))
                assert status_with_draws(scenario, operation, count - 1) == RandomError.status
    assert {name for name, _ in checked} == {op.name for op in PUBLIC.values() if op.draws}


class Reached(Exception):
    pass


def status_with_draws(scenario, operation, count):
    """The status of the scenario's first call of `operation`, given only `count` random bytes."""
    statuses = []

    def starved(**arguments):
        statuses.append(
            operation.expect(arguments | {"random": arguments["random"][:count]}).status
        )
        raise Reached

    with suppress(Reached):
        trace(
            scenario.script,
            SUITES.operations | {operation.name: replace(operation, oracle=starved)},
        )
    return statuses[0]


@pytest.mark.parametrize("name", ["password", "salt", "secret", "associated_data"])
def test_argon2id_and_its_oracle_refuse_the_same_lengths(host_device, name):
    usual = {"size": 4, "password": b"", "salt": bytes(8), "memory_kib": 8, "passes": 1, "lanes": 1}
    for size, status in ((65535, 0), (65536, -1)):
        arguments = usual | {name: bytes(size)}
        assert host_device().call("argon2id", **arguments).status == status
        assert SUITES.operations["argon2id"].expect(arguments).status == status
