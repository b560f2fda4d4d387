"""A part that brings a field of its own, as the architecture page describes."""

import pytest

from opaquegen.codegen import Options, generate
from opaquegen.codegen.fields import field_of
from opaquegen.codegen.formulas.library import FormulaGroup
from opaquegen.codegen.formulas.trace import Formula
from opaquegen.codegen.parts import PARTS
from opaquegen.codegen.parts.part import Part
from opaquegen.hil.machine import Machine
from opaquegen.hil.toolchain import usual_toolchain

P = 2**127 - 1


def cubic(a):
    return a.square() * a - a


def add_part(monkeypatch, prefix):
    group = FormulaGroup(
        "og_cubic", "A cubic.", field_of(P, prefix), [Formula(cubic, encoded=["out"])]
    )
    part = Part("cubic", files=lambda recipe: {}, formulas=lambda recipe: [group])
    monkeypatch.setitem(PARTS, "cubic", part)


@pytest.mark.parametrize("target", ["cortex-m4", pytest.param("portable", marks=pytest.mark.slow)])
def test_two_fields_link_into_one_image(monkeypatch, tmp_path, target):
    add_part(monkeypatch, "m127")
    options = Options(target)
    generate(tmp_path / "tree", options)
    machine = Machine(usual_toolchain(options).build_tree(tmp_path / "tree", tmp_path / "build"))
    assert {"og_fe_mul", "og_m127_mul"} <= machine.image.symbols.keys()
    a, out = P - 12345, machine.alloc(16)
    machine.call("og_cubic", out, machine.alloc(a.to_bytes(16, "little")))
    assert int.from_bytes(machine.read(out, 16), "little") == (a**3 - a) % P


def test_two_fields_cannot_share_a_prefix(monkeypatch, tmp_path):
    add_part(monkeypatch, "fe")
    with pytest.raises(ValueError, match="same prefix"):
        generate(tmp_path / "tree")
