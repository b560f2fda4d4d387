"""libFuzzer, with the address and undefined-behaviour sanitizers, on every message of every step.

The default is brief and seeded. For a longer run with new seeds, give the seconds for each step:

    OPAQUEGEN_FUZZ_SECONDS=600 pytest tests/protocols/test_fuzzing.py
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from opaquegen.hil.toolchain import run_tool, tree_sources
from support.exchanges import SCRIPTS, honest
from support.tools import needs

HARNESS = sorted(Path(__file__).with_name("fuzz").glob("*.c"))
TARGETS = re.findall(r"TARGET\((\w+),", "".join(path.read_text() for path in HARNESS))
SECONDS = os.environ.get("OPAQUEGEN_FUZZ_SECONDS")
EFFORT = [f"-max_total_time={SECONDS}"] if SECONDS else ["-seed=1", "-runs=300"]

SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
# Arithmetic and hashing take one path whatever the input, so their coverage would guide nothing.
GUIDED = ("opaque", "cpace", "exchange", "element")


def compile_object(source, tree, folder):
    guided = ["-fsanitize=fuzzer-no-link"] if any(word in source.name for word in GUIDED) else []
    flags = ["-std=c99", "-O1", "-g", *SANITIZERS, *guided, f"-I{tree}/include", f"-I{tree}/src"]
    output = folder / f"{source.stem}.o"
    run_tool(["clang", *flags, "-c", source, "-o", output], f"compile {source}")
    return output


def link(objects, program):
    run_tool(["clang", *SANITIZERS, "-fsanitize=fuzzer", *objects, "-o", program], "link")


@pytest.fixture(scope="module")
def built(tree, built_once):
    needs("clang")
    portable = tree("portable")

    def build(folder):
        sources = [*tree_sources(portable), *HARNESS]
        link([compile_object(source, portable, folder) for source in sources], folder / "fuzzer")

    return built_once("fuzzer", build)


def fuzz(program, target, folder, effort):
    """The harness seeds the corpus with the genuine message. Findings are saved in `folder`."""
    corpus = folder / "corpus"
    corpus.mkdir()
    settings = {
        "FUZZ_TARGET": target,
        "FUZZ_GENUINE": str(corpus / "genuine"),
        "ASAN_OPTIONS": "detect_leaks=0",  # there is no heap, and the check needs ptrace
    }
    command = [program, *effort, "-max_len=512", f"-artifact_prefix={folder}/", corpus]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def test_every_message_of_every_step_has_a_target(host):
    steps = [step for script in SCRIPTS.values() for step in honest(script, host)]
    wanted = {f"{s.call.operation}_{message}" for s in steps for message in s.call.messages}
    assert set(TARGETS) == wanted


@pytest.mark.parametrize("target", TARGETS)
def test_fuzzing_finds_nothing(built, target, tmp_path):
    done = fuzz(built / "fuzzer", target, tmp_path, EFFORT)
    assert done.returncode == 0, done.stderr[-4000:]
    assert re.search(r"Done \d+ runs", done.stderr)


@pytest.mark.parametrize(
    ("sound", "broken", "finding"),
    [
        (
            "tag->size != tag_size",
            "tag->size != tag_size && tag->size != 63",
            "heap-buffer-overflow",
        ),
        ("og_wipe(state, 64 * sizeof *state);", "", "state was not wiped"),
        ("og_equal(tag, expected, size)", "og_equal(tag, expected, size / 2)", "forgery"),
    ],
    ids=["short message", "no wipe", "half a tag"],
)
def test_fuzzing_finds_a_planted_fault(built, tree, tmp_path, sound, broken, finding):
    portable = tree("portable")
    source = Path(shutil.copy(portable / "src/exchange.c", tmp_path))
    assert sound in source.read_text()
    source.write_text(source.read_text().replace(sound, broken))
    objects = [path for path in built.glob("*.o") if path.name != "exchange.o"]
    link([*objects, compile_object(source, portable, tmp_path)], tmp_path / "fuzzer")

    effort = ["-seed=1", "-runs=20000"]
    done = fuzz(tmp_path / "fuzzer", "opaque_server_login_finish_ke3", tmp_path, effort)
    assert done.returncode != 0
    assert finding in done.stderr
