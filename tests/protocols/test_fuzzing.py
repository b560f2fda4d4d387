"""libFuzzer, with the address and undefined-behaviour sanitizers, on every message of every step.

The targets come from hil/suites, so a new primitive needs no change here. By default each run is
brief and seeded. For longer runs with new seeds, give the seconds for each:

    OPAQUEGEN_FUZZ_SECONDS=600 pytest tests/protocols/test_fuzzing.py
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from opaquegen.hil.calls.parameters import Fixed, Message, String
from opaquegen.hil.toolchain import run_tool
from support.dispatcher import Dispatcher, Request, wrapping
from support.exchanges import ARGUMENT, AUTH, MESSAGE, OK, PUBLIC, SCENARIOS, flipped, honest
from support.tools import needs

MAIN = Path(__file__).with_name("fuzz_main.c")
SECONDS = os.environ.get("OPAQUEGEN_FUZZ_SECONDS")
EFFORT = [f"-max_total_time={SECONDS}"] if SECONDS else ["-seed=1", "-runs=300"]

SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
# Arithmetic and hashing take one path whatever the input. Measuring their coverage would only slow
# the fuzzer down.
UNGUIDED = re.compile(
    "field|formulas|scalar|comb|ladder|montgomery|sha512|hmac|blake2b|memory|bytes|wipe"
    "|keccak|ntt|products|encodings"
)


def targets():
    """Every message. The slow tier adds the other inputs of functions that stand alone."""
    for name, operation in PUBLIC.items():
        messages = [p for p in operation.parameters if isinstance(p, Message)]
        yield from (pytest.param(name, message.name) for message in messages)
        is_a_step = operation.state and not operation.state.lasting
        if not (messages or is_a_step or operation.draws):
            inputs = [p for p in operation.parameters if isinstance(p, Fixed | String)]
            yield from (pytest.param(name, p.name, marks=pytest.mark.slow) for p in inputs)


def compile_command(source):
    guided = [] if UNGUIDED.search(source.name) else ["-fsanitize=fuzzer-no-link"]
    return ["clang", "-std=c99", "-O1", "-g", *SANITIZERS, *guided]


def link(objects, folder):
    buffers = [f"og_hil_{name}" for name in ("take_bytes", "take_fixed", "give_room", "give_bytes")]
    flags = ["-fsanitize=fuzzer", wrapping(*buffers)]
    run_tool(["clang", *SANITIZERS, *flags, *objects, "-o", folder / "fuzzer"], "link")


@pytest.fixture(scope="module")
def dispatcher(tree):
    needs("clang")
    return Dispatcher(tree("portable"), MAIN, compile_command)


@pytest.fixture(scope="module")
def built(dispatcher, built_once):
    def build(folder):
        dispatcher.compile_all(folder)
        link(folder.glob("*.o"), folder)

    return built_once("fuzzer", build)


def genuine_calls(operation, host):
    """One successful call for each kind of message, which its public bytes tell apart."""
    messages = [p for p in PUBLIC[operation].parameters if isinstance(p, Message)]
    calls = {}
    for scenario in SCENARIOS.values():
        for call in (step.call for step in honest(scenario.script, host)):
            if call.operation == operation:
                calls.setdefault(tuple(call.arguments[p.name][: p.public] for p in messages), call)
    assert calls, f"no scenario calls {operation}"
    return list(calls.values())


def rules_for(call, argument, host):
    """What fuzz_main.c demands of each run. `host` has checked these calls against the oracle."""
    statuses = [OK, MESSAGE, AUTH] + [ARGUMENT] * (argument not in call.messages)
    genuine = call.arguments[argument]
    altered = call.changed(**{argument: flipped(genuine, 8 * len(genuine) - 1)})
    return {
        "FUZZ_STATUSES": sum(1 << -status for status in statuses),
        "FUZZ_WIPES_STATE": not any(call.on(host).outputs.get("state", b"")),
        "FUZZ_AUTHENTICATES": altered.on(host).status == AUTH,
    }


def fuzz(program, dispatcher, call, argument, host, folder, effort):
    """The corpus starts with the genuine argument. Findings are saved in `folder`."""
    if "random" in call.arguments:  # another kind of message may make the step draw more
        call = call.changed(random=call.arguments["random"] + bytes(range(1, 129)))
    request, corpus = Request(dispatcher, call), folder / "corpus"
    corpus.mkdir(parents=True)
    (corpus / "genuine").write_bytes(request.payload[request.places[argument]])
    (folder / "request").write_bytes(request.payload)
    numbers = rules_for(call, argument, host) | {"FUZZ_OFFSET": request.places[argument].start}
    slot = call.description.state
    numbers["FUZZ_KEPT_STATE"] = request.places["state"].start if slot and slot.lasting else 0
    settings = {name: str(int(value)) for name, value in numbers.items()}
    settings["FUZZ_REQUEST"] = str(folder / "request")
    settings["ASAN_OPTIONS"] = "detect_leaks=0"  # the library has no heap, and this needs ptrace
    longest = max(512, 2 * len(call.arguments[argument]))
    command = [program, *effort, f"-max_len={longest}", f"-artifact_prefix={folder}/", corpus]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


@pytest.mark.parametrize(("operation", "argument"), list(targets()))
def test_fuzzing_finds_nothing(built, dispatcher, host, tmp_path, operation, argument):
    for number, call in enumerate(genuine_calls(operation, host)):
        folder = tmp_path / str(number)
        done = fuzz(built / "fuzzer", dispatcher, call, argument, host, folder, EFFORT)
        assert done.returncode == 0, done.stderr[-4000:]
        assert re.search(r"Done \d+ runs", done.stderr)


@pytest.mark.parametrize(
    ("operation", "argument"),
    [
        ("opaque_client_login_finish", "ke2"),
        ("opaque_server_login_finish", "ke3"),
        ("cpace_confirm_finish", "peer_tag"),
        ("aucpace_server_login_finish", "response"),
        ("aucpace_client_login_finish", "confirmation"),
    ],
)
def test_the_last_steps_are_held_to_the_strictest_rules(host, operation, argument):
    rules = rules_for(genuine_calls(operation, host)[0], argument, host)
    assert rules["FUZZ_AUTHENTICATES"] and rules["FUZZ_WIPES_STATE"]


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
        ("size)) ? OG_OK : OG_ERR_AUTH", "size)) ? OG_OK : OG_ERR_RANDOM", "undocumented status"),
    ],
    ids=["short message", "no wipe", "half a tag", "wrong status"],
)
def test_fuzzing_finds_a_planted_fault(built, dispatcher, host, tmp_path, sound, broken, finding):
    link(dispatcher.objects_with_fault(built, tmp_path, sound, broken), tmp_path)
    [call] = genuine_calls("opaque_server_login_finish", host)
    effort = ["-seed=1", "-runs=20000"]
    done = fuzz(tmp_path / "fuzzer", dispatcher, call, "ke3", host, tmp_path, effort)
    assert done.returncode != 0
    assert finding in done.stderr


@pytest.mark.parametrize(
    ("sound", "broken", "finding"),
    [
        ("og_wipe(out, ciphertext.size);", "", "a failure left output"),
        (
            "og_wipe(out, ciphertext.size);",
            "og_wipe(out, ciphertext.size); count_message(channel, receiving);",
            "a refusal changed the state",
        ),
        ("right_tag, sizeof right_tag)", "right_tag, 15)", "forgery"),
    ],
    ids=["output left", "refusal counted", "short tag"],
)
def test_fuzzing_finds_a_fault_planted_in_the_channel(
    built, dispatcher, host, tmp_path, sound, broken, finding
):
    link(dispatcher.objects_with_fault(built, tmp_path, sound, broken), tmp_path)
    # To find the short tag, the fuzzer must change the last byte alone. That is likely enough only
    # in a short message.
    calls = [step.call for step in honest(SCENARIOS["channel"].script, host)]
    openings = [call for call in calls if call.operation == "channel_open"]
    call = min(openings, key=lambda call: len(call.arguments["sealed"]))
    effort = ["-seed=1", "-runs=20000"]
    done = fuzz(tmp_path / "fuzzer", dispatcher, call, "sealed", host, tmp_path, effort)
    assert done.returncode != 0
    assert finding in done.stderr
