"""A Python program written against release 0.1.0 still runs."""

import dataclasses
import re

import pytest
from released.interface import MODULES, python_breaks, python_interface

from opaquegen import codegen, hil, testing
from opaquegen.reference import field, opaque, scalar
from support.released import recorded
from support.tools import ROOT


def breaks():
    return list(python_breaks(recorded("python.json"), python_interface()))


@pytest.mark.quick
def test_every_public_name_signature_and_constant_is_kept():
    assert breaks() == []


@pytest.mark.quick
@pytest.mark.parametrize(
    ("replacement", "complaint"),
    [
        (lambda folder, options=None, extra=1, *more, flag=False, **rest: 0, None),
        (lambda folder=".", options=None: 0, None),
        (lambda folder: 0, "options is gone"),
        (lambda path, options=None: 0, "folder is gone"),
        (lambda folder, options: 0, "the default of options has changed"),
        (lambda folder, options=1: 0, "the default of options has changed"),
        (lambda folder, extra=1, options=None: 0, "options has moved"),
        (lambda folder, *, options=None: 0, "options is passed in another way"),
        (lambda folder, /, options=None: 0, "folder is passed in another way"),
        (lambda folder, options=None, *, extra: 0, "extra is new and has no default"),
        (7, "has changed from function to constant"),
    ],
)
def test_a_signature_may_only_grow(monkeypatch, replacement, complaint):
    monkeypatch.setattr(codegen, "generate", replacement)
    assert complaint in breaks()[0] if complaint else breaks() == []


@pytest.mark.quick
def test_other_changes_are_noticed(monkeypatch):
    monkeypatch.setattr(scalar, "ORDER", 7)
    monkeypatch.setattr(hil, "__all__", [name for name in hil.__all__ if name != "open_device"])
    monkeypatch.delattr(opaque.ServerKeys, "__bytes__")
    monkeypatch.setattr(field.Bit, "__abstractmethods__", frozenset({"__xor__"}))
    assert {complaint.split()[0] for complaint in breaks()} == {
        "opaquegen.hil.open_device",
        "opaquegen.reference.field.Bit:",
        "opaquegen.reference.opaque.ServerKeys.__bytes__",
        "opaquegen.reference.scalar.ORDER",
    }


def test_an_analysis_has_the_documented_members():
    """These belong to instances, so no signature shows them."""
    analysis = codegen.analyze(lambda a: (a.square() + 7).is_negative())
    reduction = analysis.reductions[0]
    row = "name expression routine bound limit reason source operands slot last_use"
    for instance, names in [
        (analysis.values[0], row),
        (reduction, "value reason source witness"),
        (reduction.witness, "inputs output right wrong"),
        (codegen.FieldRoutine("mul"), "cycles"),
    ]:
        assert [name for name in names.split() if not hasattr(instance, name)] == []
    witness = reduction.witness
    assert analysis.run(witness.inputs)[witness.output] == witness.right
    assert analysis.run(witness.inputs, without=0)[witness.output] == witness.wrong


def test_the_manual_has_every_name_that_is_newly_public():
    added = python_interface().keys() - recorded("python.json").keys()
    paths = [path.rpartition(".") for path in added]
    names = {name for owner, _, name in paths if owner in MODULES} | {*testing.__all__}
    analysis = codegen.analyze(lambda a: a.is_negative())
    names |= {*vars(analysis.values[0]), *vars(analysis.reductions[0])}
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert names - set(re.findall(r"`(\w+)[`(]", manual)) == set()


def test_the_library_s_formulas_and_routines_keep_their_names():
    names = recorded("names.json")
    assert set(names["formulas"]) - codegen.analyze_library().keys() == set()
    assert all(codegen.FieldRoutine(name).cycles > 0 for name in names["field routines"])


@pytest.mark.quick
def test_options_can_be_copied_with_a_change():
    options = dataclasses.replace(codegen.Options("portable", "small", "barrett"), wipe=False)
    assert options == codegen.Options("portable", "small", "barrett", False)


def test_a_device_takes_the_released_arguments_and_gives_the_released_outputs(tree):
    def argument(value, states):
        if isinstance(value, dict):
            return states[value["from_call"]]
        is_hex = isinstance(value, str) and value not in ("identity", "sha512", "failing")
        return bytes.fromhex(value) if is_hex else value

    with hil.open_device(str(tree("portable")), "host") as device:
        for case in recorded("every-operation.json")["cases"]:
            states = []
            for call in case["calls"]:
                arguments = {name: argument(v, states) for name, v in call["arguments"].items()}
                result = device.call(call["operation"], misalign=call["misalign"], **arguments)
                states.append(result.outputs.get("state"))
                assert result.status == call["published"].pop("status"), call["operation"]
                for name, value in call["published"].items():
                    assert result[name].hex() == value, (call["operation"], name)
