"""Whatever a public function of codegen or hil is given, it works or raises `UsageError`."""

import pytest

from opaquegen import codegen, hil
from opaquegen.errors import CheckFailed, UsageError
from opaquegen.hil.calls.parameters import REQUIRED
from opaquegen.hil.calls.structs import Struct

ODD_VALUES = [None, True, -1, 1.5, "a\0", b"x", [], [[]], ("a", 1, None), {"a": "1"}, int, len, ...]


def formula(a):
    return (a + a).is_zero()


def open_device(*arguments, **options):
    with hil.open_device(*arguments, **options):
        pass


CALLS = {
    "folder": codegen.generate,
    "options": lambda x: codegen.generate("tree", x or "portable"),
    **{
        name: lambda x, name=name: codegen.Options(**{name: x}).command
        for name in codegen.Options.__dataclass_fields__
    },
    "formula": codegen.analyze,
    "placement": lambda x: codegen.analyze(formula, placement=x),
    "canonical": lambda x: codegen.analyze(formula, canonical=x),
    "modulus": lambda x: codegen.analyze(formula, modulus=x),
    "library": lambda x: codegen.analyze_library(placement=x),
    "variant": lambda x: codegen.analyze(lambda a: codegen.force(x, a + a)),
    "element": lambda x: codegen.force("add", x),
    "routine": codegen.FieldRoutine,
    "assembly": lambda x: codegen.FieldRoutine("add").prove(x),
    "inputs": lambda x: codegen.analyze(formula).run(x),
    "input": lambda x: codegen.analyze(formula).run({"a": x}),
    "without": lambda x: codegen.analyze(formula).run({"a": 1}, without=x),
    "emit": lambda x: codegen.analyze(formula).emit(x),
    "formulas": lambda x: codegen.emit("absent", x),
    "a formula": lambda x: codegen.emit("absent", [x]),
    **{
        f"emit's {name}": lambda x, name=name: codegen.emit("absent", [len], **{name: x})
        for name in ("modulus", "targets", "name", "wipe", "folding", "reserve")
    },
    "emitted folder": lambda x: hil.open_formulas(x).__enter__(),
    "tree": open_device,
    **{
        name: lambda x, name=name: open_device("absent", **{name: x})
        for name in ("board", "port", "probe", "cycles")
    },
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_an_odd_argument(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for value in ODD_VALUES:
        try:
            call(value)
        except CheckFailed:
            assert isinstance(value, str)  # assembly of the right type, which cannot be proved
        except UsageError as error:
            assert str(error)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("value", [None, 0, "", "False"])
def test_only_false_switches_wiping_off(value):
    with pytest.raises(UsageError, match="True or False"):
        codegen.Options(wipe=value)


def test_an_odd_argument_to_a_device(host_device):
    device, refused = host_device(), 0
    for value in ODD_VALUES:
        calls = [(value, {}), ("sha512", {"message": b"", "misalign": value})]
        for operation in device.suites.operations.values():
            usual = {
                name: bytes(getattr(member, "size", 0) or 0) if default is REQUIRED else default
                for parameter in operation.parameters
                for member in (parameter.members if isinstance(parameter, Struct) else [parameter])
                for name, default in member.defaults().items()
            }
            calls += [(operation.name, usual | {name: value}) for name in usual]
        for name, arguments in calls:
            try:
                device.call(name, **arguments)
            except UsageError:
                refused += 1
    assert refused > 1000
