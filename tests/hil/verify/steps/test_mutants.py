"""The proof of the steps refuses the mutants that `tools.mutation` makes of the protocols' C."""

import tomllib
from pathlib import Path
from random import Random

import pytest

from opaquegen.errors import UsageError
from opaquegen.hil.verify.steps import faults
from support.steps import rebuilt, steps_of
from tools import mutation
from tools.mutation.mutants import SiteKind, find_mutants

# Each file, and steps that run all of it.
FILES = {
    "og_opaque_client.c": "opaque_client,stretch_identity",
    "og_opaque_server.c": "opaque_server",
    "og_opaque_shared.c": "opaque_client_login",
    "og_oprf.c": "opaque_client_register",
    "og_hmac.c": "derive_key,opaque_client_login",
    "og_sha512.c": "derive_key,opaque_client_login",
    "og_cpace.c": "cpace",
    "og_channel.c": "channel,derive_key",
    "og_poly1305.c": "channel_seal",
    "og_aead.c": "channel",
}
SURVIVORS = tomllib.loads(Path(mutation.__file__).with_name("survivors.toml").read_text())
EQUIVALENT = {name for group in SURVIVORS["equivalent"] for name in group["mutants"]}


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
def test_a_mutant_is_refused(arm_build, tmp_path, monkeypatch, file):
    monkeypatch.setattr(faults, "counterexample", lambda *_: None)  # which takes longer
    build = arm_build()
    source = (build.tree / "src" / file).read_bytes()
    mutants = [
        mutant
        for mutant in find_mutants(file, source)
        if mutant.kind is not SiteKind.TABLE and mutant.name not in EQUIVALENT
    ]
    # The order depends on names alone, so that an edit elsewhere leaves the sample as it is.
    mutants.sort(key=lambda mutant: Random(mutant.name).random())
    for mutant in mutants:
        code = ";" if mutant.kind is SiteKind.STATEMENT else f"({mutant.code})"
        text = source[: mutant.start].decode() + code + source[mutant.end :].decode()
        try:
            elf = rebuilt(build, tmp_path, file, text)
        except UsageError:
            continue  # the compiler has refused it
        assert steps_of(build, elf, FILES[file]).failures, mutant.name
        return
    pytest.fail("no mutant of this file compiles")
