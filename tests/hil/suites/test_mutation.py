"""The built-in cases kill a seeded sample of mutants. `python -m tools.mutation` tries them all."""

import subprocess
from random import Random

import pytest

from support.tools import needs
from tools.mutation.mutants import find_mutants
from tools.mutation.score import Score, by_tree_and_file, candidates, listed_survivors
from tools.mutation.switches import with_switches
from tools.mutation.trial import HEADER, Fate, try_mutants

SAMPLE_SIZE, SEED = 200, 0

SOURCE = b"""
#define TWICE(x) ((x) + (x))
static const unsigned char table[2] = {10, 20};

static OG_NOINLINE int f(int a, int b)
{
    int room[4];

    if (a < 5 && b)
        a += table[1];
    else
        a = 0;
    return TWICE(a);
}
"""

MAIN = b"""
#include <stdio.h>
#include <stdlib.h>
unsigned mutant, mutated_site;
_Bool site_reached[MOST_MUTANTS];
int main(int count, char **given)
{
    mutant = atoi(given[1]), mutated_site = atoi(given[2]);
    printf("%d %d %d", f(4, 1), f(5, 1), f(4, 0));
}
"""


def names(source):
    return [mutant.name for mutant in find_mutants("a.c", source)]


@pytest.mark.quick
def test_names_are_unique_and_outlast_edits_elsewhere():
    assert len(set(names(SOURCE))) == len(names(SOURCE))
    moved = b"int g(int a) { return a + 1; }\n" + SOURCE.replace(b" && ", b"\n    && ")
    assert set(names(SOURCE)) < set(names(moved))
    assert "a.c table: flip the last byte of table" in names(SOURCE)


@pytest.mark.quick
def test_a_file_that_does_not_parse_is_an_error():
    with pytest.raises(ValueError, match=r"cannot parse a\.c"):
        names(b"int f(void) { return 1 +; }")


def test_each_switch_turns_on_its_own_mutant(tmp_path):
    needs("gcc")
    mutants = dict(enumerate(find_mutants("a.c", SOURCE), start=1))
    source, sites = with_switches(SOURCE, mutants)
    command = ["gcc", "-DOG_NOINLINE=", "-include", HEADER, "-xc", "-", "-o", tmp_path / "a"]
    subprocess.run(command, input=source + MAIN, check=True)

    def results(number, site):
        return subprocess.check_output([tmp_path / "a", str(number), str(site)], text=True)

    assert results(0, 0) == "48 0 0"
    numbers = {mutant.name: number for number, mutant in mutants.items()}
    for name, expected in {
        "a.c f: {a < 5 => a <= 5}": "48 50 0",
        "a.c f: a < {5 => 5 - 1}": "0 0 0",
        "a.c f: {a < 5 && b => (a < 5)}": "48 0 48",
        "a.c f: drop a += table[1];": "8 0 0",
        "a.c f: drop a = 0;": "48 10 8",
        "a.c f: table[{1 => 1 - 1}]": "28 0 0",
        "a.c TWICE: {(x) + (x) => (x)}": "24 0 0",
    }.items():
        assert results(numbers[name], sites[numbers[name]]) == expected, name


@pytest.mark.quick
def test_an_unlisted_survivor_and_a_stale_entry_each_fail():
    fates = [("a", Fate.KILLED), ("b", Fate.SURVIVED)]

    def score(*listed, whole=True):
        return Score(fates, dict.fromkeys(listed, "equivalent"), lambda name: whole)

    assert score("b").ok and score("b").summary() == "2 mutants: 1 killed, 1 equivalent."
    assert (score().ok, score().unexplained) == (False, ["b"])
    assert (score("a", "b", "gone").ok, score("a", "b", "gone").stale) == (False, ["a", "gone"])
    assert score("b", "gone", whole=False).ok
    assert not Score([], {}, lambda name: True).ok


@pytest.mark.slow
def test_every_mutant_of_a_sample_is_killed_or_listed(tree, tmp_path_factory):
    needs("gcc")
    listed, everything = (
        listed_survivors(),
        candidates([tree("portable"), tree("portable", "small")]),
    )
    harmless = next(each for each in everything if each.mutant.name in listed)
    sample = dict.fromkeys([harmless, *Random(SEED).sample(everything, SAMPLE_SIZE)])
    fates = [
        (mutant.name, fate)
        for source, mutants in by_tree_and_file(sample).items()
        for mutant, fate in try_mutants(source, mutants, tmp_path_factory.mktemp("m"), 1).items()
    ]
    score = Score(fates, listed, lambda name: False)
    assert (len(fates), score.unexplained) == (len(sample), [])
    assert harmless.mutant.name in score.survivors  # so the replay does not just kill everything
