"""Small mistakes in a tree's C that no known answer shows. `hil` and `verify` must both fail.

To save time, only the built-in cases of one name run. With --exhaustive they all do.
"""

import re
import shutil

import pytest

from opaquegen.codegen.parts.scalar.divsteps import BATCH_STEPS, BATCHES, LOST_BITS, STEP_BOUND
from opaquegen.codegen.words.contract import to_words
from opaquegen.hil.kit.catalog import Catalog
from opaquegen.hil.suites.scalar import SLOW_TO_INVERT
from opaquegen.reference.scalar import ORDER
from tools.search_slow_inverses import steps

FEWER_BATCHES = BATCHES - 2
SCALE = ", ".join(map(hex, to_words(pow(2, LOST_BITS * (FEWER_BATCHES + 1), ORDER), 8)))

# The file, its edits, the name of the cases that show the slip, and the call that they fail in.
SLIPS = {
    "differences cancel": (
        "og_bytes.c",
        {r"(?m)^( +difference) \|=": r"\1 ^="},
        "forged MACs",
        "opaque_client_login_finish",
    ),
    "one byte of the server's MAC": (
        "og_opaque_client.c",
        {r"(og_check_tag\(ke2->server_mac, [^;]*)64": r"\g<1>1"},
        "forged MACs",
        "opaque_client_login_finish",
    ),
    "envelope unchecked": (
        "og_opaque_client.c",
        {r"og_declassify\([^;]*envelope_verifies & ": "og_declassify("},
        "forged envelopes",
        "opaque_client_login_finish",
    ),
    "length cut to a byte": (
        "og_exchange.c",
        {r"length\[0\] = [^;]*": "length[0] = 0"},
        "OPAQUE strings of 256 bytes",
        "opaque_client_register_finish",
    ),
    "inversion too short": (
        "og_scalar_inversion.c",
        {
            rf"\bBATCHES = {BATCHES}": f"BATCHES = {FEWER_BATCHES}",
            r"scale\[8\] = \{[^}]*": f"scale[8] = {{{SCALE}",
        },
        "slow to invert",
        "scalar_invert",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["hil", "verify"])
@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_fails(opaquegen, tree, tmp_path, monkeypatch, pytestconfig, slip, command):
    file, edits, case_name, operation = SLIPS[slip]
    broken = shutil.copytree(tree("cortex-m4", only=("opaque", "ristretto255")), tmp_path / "tree")
    source = broken / "src" / file
    for pattern, replacement in edits.items():
        text, count = re.subn(pattern, replacement, source.read_text())
        assert count == 1, pattern
        source.write_text(text)

    if not pytestconfig.getoption("--exhaustive"):
        cases = Catalog.cases
        monkeypatch.setattr(
            Catalog, "cases", lambda *given: (c for c in cases(*given) if c.name == case_name)
        )
    run = opaquegen(command, broken)
    assert run.status == 1
    assert "PASSED" not in run.out
    expected = "failed in case" if pytestconfig.getoption("--exhaustive") else f"{operation} failed"
    assert expected in run.out


@pytest.mark.quick
def test_the_slow_scalars_take_the_steps_that_they_claim():
    assert {scalar: steps(scalar) for scalar in SLOW_TO_INVERT} == SLOW_TO_INVERT
    assert min(SLOW_TO_INVERT.values()) > FEWER_BATCHES * BATCH_STEPS
    assert max(SLOW_TO_INVERT.values()) <= STEP_BOUND
