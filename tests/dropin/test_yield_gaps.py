"""With -DOG_YIELD the hook comes often enough in every public function, and costs under 1%.

The calls are those of the suites' scenarios, so a new part is covered as soon as it has a suite.
`pytest --exhaustive` runs every build that docs/watchdog.md names.
"""

from itertools import product

import pytest

from opaquegen.codegen.options import PROFILES
from opaquegen.hil.cores import CORES
from opaquegen.hil.kit.inputs import arbitrary
from opaquegen.hil.suites import SUITES
from opaquegen.hil.suites.channel.script import converse
from opaquegen.hil.verify.secrets.scenarios import FUNCTIONS
from support.yielding import WITH_HOOK, Stopwatch, lengthening

LONGEST_GAP = {"cortex-m4": 50_000, "cortex-m4f": 50_000, "cortex-m0plus": 400_000}
SHORT_CALL = 50_000  # cycles. A shorter call may cost as much more as one of this length.

# To hash this many bytes takes longer than a gap, on each core. A scenario that stays cheap even
# so is played again with the longest strings, since it may do less for each byte.
LONG, LONGEST, CHEAP = 3000, 65_535, 20  # bytes, bytes, gaps

# A hook costs most with an FPU, whose registers are saved too. The core cortex-m4f has one.
SAMPLE = [
    "cortex-m4f fast cortex-m4f",
    "cortex-m4 small cortex-m4",
    "cortex-m0 small cortex-m0plus",
    "portable small cortex-m4f",
]
CORES_OF = {
    "cortex-m4": ["cortex-m4", "cortex-m4f"],
    "cortex-m4f": ["cortex-m4f"],
    "cortex-m0": ["cortex-m0plus"],
    "portable": ["cortex-m4", "cortex-m4f", "cortex-m0plus"],
}
WHOLE = [
    f"{target} {profile} {core}"
    for target, cores in CORES_OF.items()
    for profile, core in product(PROFILES, cores)
]


def pytest_generate_tests(metafunc):
    first, *others = WHOLE if metafunc.config.option.exhaustive else SAMPLE
    slow = [pytest.param(settings, marks=pytest.mark.slow) for settings in others]
    metafunc.parametrize("settings", [first, *slow])


@pytest.fixture
def limit(settings):
    return LONGEST_GAP[settings.split()[2]]


@pytest.fixture
def stopwatch(bench_library, settings):
    target, profile, core = settings.split()
    return lambda flags=WITH_HOOK: Stopwatch(
        bench_library(target, profile, compiler="gcc", core=CORES[core], flags=flags)
    )


def too_long(calls, limit):
    return {call.function: call.longest_gap for call in calls if call.longest_gap > limit}


def test_every_scenario_keeps_the_gap_and_the_cost(stopwatch, limit):
    hooked, plain = stopwatch(), stopwatch(flags=())

    def play(scenario, length=None):
        before = len(hooked.calls)
        for each in (hooked, plain):
            if length and scenario.strings:
                scenario.script(each, each, **{s: arbitrary(s, length) for s in scenario.strings})
            else:
                caller = lengthening(each, length) if length else each
                scenario.script(caller, caller)
        return sum(call.cycles for call in hooked.calls[before:])

    for scenario in SUITES.scenarios.values():
        play(scenario)
        if 0 < play(scenario, LONG) < CHEAP * limit and not scenario.strings:
            play(scenario, LONGEST)

    assert {call.function for call in hooked.calls} >= FUNCTIONS
    assert [call.function for call in hooked.calls if call.status] == []
    assert too_long(hooked.calls, limit) == {}
    costly = {}
    for ours, theirs in zip(hooked.calls, plain.calls, strict=True):
        assert ours.outputs == theirs.outputs
        assert not theirs.hook_calls
        if ours.cycles - theirs.cycles >= max(theirs.cycles, SHORT_CALL) / 100:
            costly[ours.function] = theirs.cycles, ours.cycles
    assert costly == {}


@pytest.mark.slow
def test_the_self_tests_keep_the_gap(stopwatch, limit):
    """They have no suite. Each makes several public calls, whose ends must not add up."""
    watch = stopwatch()
    names = [name for name in watch.machine.image.symbols if name.startswith("og_self_test_")]
    names.remove("og_self_test_slh_dsa_sha2_128f")  # the same code as 128s, at three times the cost
    calls = [watch.time(name, watch.machine.alloc(64 * 1024)) for name in names]
    assert {call.status for call in calls} == {0}
    assert too_long(calls, limit) == {}


def test_the_helpers_for_bytes_yield_and_stay_right(stopwatch, limit):
    watch, size = stopwatch(), 150_003
    machine, data = watch.machine, arbitrary("helpers", 251).ljust(size, b"\1")
    first, second = machine.alloc(data, misalign=1), machine.alloc(size + 1)

    def call(function, *pointers):
        timed = watch.time(function, *pointers, size)
        assert timed.longest_gap <= limit < timed.cycles
        return timed.status

    call("og_copy", second, first)
    assert machine.read(second, size + 1) == data + b"\0"
    assert call("og_equal", first, second) == 1
    machine.write(first + size, b"x")
    call("og_wipe", first)
    assert machine.read(first, size + 1) == bytes(size) + b"x"
    assert call("og_is_zero", first) == 1
    for place in range(7):  # each of a turn's four bytes, and each of those that are left over
        zeros, one_bit = machine.alloc(7), machine.alloc((1 << 8 * place).to_bytes(7, "little"))
        assert watch.time("og_is_zero", one_bit, 7).status == 0
        assert watch.time("og_equal", one_bit, zeros, 7).status == 0


def test_gaps_do_not_add_up_between_a_message_s_algorithms(stopwatch, limit):
    """These sizes stop one byte short of a yield point, in one tree or another."""
    sizes = [319, 639, 767, 1535, 2559, 3071]
    watch = stopwatch()
    converse(watch, watch, [(bytes(a), bytes(b)) for a, b in product(sizes, sizes[2:5])])
    assert too_long(watch.calls, limit) == {}


@pytest.mark.slow
def test_argon2id_with_many_blocks_or_lanes(stopwatch, limit):
    watch = stopwatch()
    if limit == LONGEST_GAP["cortex-m4"]:
        shapes = [{"memory_kib": 140, "lanes": 1}, {"memory_kib": 240, "lanes": 30}]
    else:
        shapes = [{"memory_kib": 36, "lanes": 3}]
    for shape in shapes:
        watch("argon2id", size=32, password=b"pw", salt=bytes(8), passes=1, **shape)
    assert [call.status for call in watch.calls] == [0] * len(shapes)
    assert too_long(watch.calls, limit) == {}
