"""What the README's first screen claims: the first command's output, and the speed in words."""

import re

import pytest

from opaquegen.hil.suites import SUITES
from opaquegen.reference.known_answers.opaque import ANONYMOUS
from support.pages import README, snippets

NUMBERS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]

# In the verdict's line: the compiler, the number of calls, the time and the seed.
VARYING = re.compile(r"(?<=emulator )\(.*\)|[\d,]+(?= calls right)|\d+(?= s\.)|(?<=Seed )\d+")


@pytest.mark.slow
def test_the_first_command_needs_only_python_and_prints_what_is_shown(
    opaquegen, monkeypatch, tmp_path
):
    """An ellipsis character in the README stands for text that is left out."""
    monkeypatch.setenv("PATH", str(tmp_path))  # which leaves the Zig that pip installed
    command, shown = [snippet for snippet in snippets(README) if snippet.language != "c"][:2]
    run = opaquegen(*command.text.rpartition("/opaquegen ")[2].split())
    assert run.status == 0
    pattern = ".+".join(map(re.escape, VARYING.sub("?", shown.text).split("…")))
    assert re.fullmatch(pattern, VARYING.sub("?", run.out), re.DOTALL), run.out
    assert "PASSED on emulator (zig " in run.out
    without_soak = [name for name in SUITES.operations if not name.startswith("soak_")]
    assert re.findall(r"^ ?(\w+) .* ok\s*$", run.out, re.MULTILINE) == without_soak
    assert re.search(f"client sends record +192 bytes +{ANONYMOUS.record[:8].hex()}", run.out)
    keys = re.findall(f"(\\w+)'s session key .* {ANONYMOUS.session_key[:8].hex()}", run.out)
    assert keys == ["client", "server"]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.quick
def test_the_speed_in_words_agrees_with_the_table():
    text = README.read_text(encoding="utf-8")

    def login_cycles(row):
        return int(re.search(rf"^\| {row} \| ([\d,]+) \|", text, re.MULTILINE)[1].replace(",", ""))

    claims = re.findall(r"over\s+(\w+)\s+times\s+as\s+fast", text)
    ours = login_cycles("`cortex-m4` `fast`")
    peers = map(login_cycles, ["RFC 9807 on libsodium", "Zeleňák 2024, assembly"])
    assert [2 + NUMBERS.index(word) for word in claims] == [peer // ours for peer in peers]
