"""What the proof of the steps samples and skips, and how its attempts become a verdict."""

import pytest

from opaquegen.codegen.manifest import read_manifest
from opaquegen.codegen.proof.errors import Unproved
from opaquegen.hil.image import Image
from opaquegen.hil.suites import SUITES
from opaquegen.hil.symbolic.claims import chain
from opaquegen.hil.symbolic.solver import Solver
from opaquegen.hil.symbolic.terms import unknown
from opaquegen.hil.verify.steps import _Attempt, _step_report, faults, prove_steps, subject_of
from opaquegen.hil.verify.steps.builds import of_tree
from opaquegen.hil.verify.steps.samples import samples
from support.steps import edited_image

LADDER = r"\bog_montgomery_mul_clamped\(out, scalar, u\);"


@pytest.fixture
def build(arm_build):
    return arm_build("cortex-m4", "small", only=["x25519"])


def with_hook(build, folder, file, hook, edits):
    """The hook is in assembly, so that the compiler neither inlines it nor drops the call."""
    definition = f"__attribute__((naked)) void og_call_hook(void *p) {{ __asm__({hook}); }}"
    return edited_image(build, folder, file, {r"\A": definition, **edits})


def test_a_fault_cannot_hide_behind_the_name_of_the_hook(build, tmp_path):
    spoil = '"movs r1, #1; strb r1, [r0]; bx lr"'
    elf = with_hook(build, tmp_path, "og_x25519.c", spoil, {LADDER: r"\g<0> og_call_hook(out);"})

    def report(usual_flags):
        manifest, core = read_manifest(build.tree), build.toolchain.core
        return of_tree(elf, manifest, core, (), usual_flags, {"og_x25519"}, lambda _stage: None)

    assert [each.function for each in report(usual_flags=True).failures] == ["og_x25519"]
    assert "the hook behind og_call_hook changes nothing" in report(usual_flags=False).assumptions


def test_a_curve_operation_is_proved_whatever_the_hook_does(build, tmp_path):
    feed_watchdog = '"mov r1, #0x40000000; str r1, [r1]; bx lr"'
    edits = {r"og_elligator2\(&r": r"og_call_hook(0); \g<0>"}
    image = Image(with_hook(build, tmp_path, "og_montgomery.c", feed_watchdog, edits))
    routines = [name for name in image.symbols if name.startswith("og_fe_")]
    subject = subject_of(image, build.toolchain.core, read_manifest(build.tree).recipe, routines)
    contracts = prove_steps(subject, {"og_montgomery_from_hash"}).contracts
    [report] = (each for each in contracts if each.function == "og_montgomery_from_hash")
    assert (report.outcome, report.reason) == ("proved", "")


def test_a_finish_is_also_given_other_lengths_than_its_start():
    login = chain("opaque_client_login_start", "opaque_client_login_finish")
    found = samples(login, [SUITES.operations[name] for name in login.operations])
    lengths = ([dict(call.settings)["password"] for call in each] for each in found)
    assert any(len(set(each)) == 2 and max(each) <= 300 for each in lengths)


def test_a_failure_is_not_hidden_by_an_earlier_doubt_about_the_same_step():
    attempts = [
        _Attempt(chain("derive_key"), "not proved", "it cannot be followed", "og_derive_key"),
        _Attempt(chain("derive_key"), "failed", "a byte is wrong", "og_derive_key"),
    ]
    report = _step_report("og_derive_key", attempts, is_claimed=True)
    assert (report.outcome, report.reason) == ("failed", "a byte is wrong")


def test_a_solver_that_gives_up_proves_nothing(monkeypatch):
    monkeypatch.setattr("opaquegen.hil.symbolic.solver._MOST_WORK", 200)
    a, b, c = (unknown(name, 16) for name in "abc")
    left, right = (a + b) + c, a + (b + c)
    with pytest.raises(Unproved, match="the solver gave up"):
        Solver().allows((left != right).bits[0])
    assert faults._may_differ(left, right, Solver())
