"""Reads the layout of a dataclass of elements, from its annotations or from an instance."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin, get_type_hints

from opaquegen.codegen.formulas.naming import c_characters, c_identifier
from opaquegen.codegen.formulas.program import NodeKind, Structure
from opaquegen.codegen.formulas.tracer import FormulaError, Traced
from opaquegen.reference.field import Bit, FieldElement
from opaquegen.reference.formulas import Bits, members_of


def _is_structure(declared: Any) -> bool:
    if not (isinstance(declared, type) and is_dataclass(declared)):
        return False
    if issubclass(declared, Bit | Traced):
        return False
    # An element of an extension field is a structure. One that holds an int, as Residue, is not.
    return not (issubclass(declared, FieldElement) and int in get_type_hints(declared).values())


def _structure(
    declared: type, shapes: Mapping[str, Structure | NodeKind], prefix: str
) -> Structure:
    if not shapes or NodeKind.WORD in shapes.values():
        raise FormulaError(
            f"the dataclass {declared.__name__} must hold just field elements, "
            "or dataclasses of them."
        )
    words = re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", declared.__name__).lower()
    members = tuple((c_identifier(name), shape) for name, shape in shapes.items())
    return Structure(prefix + c_characters(words), members, declared)


def declared_structure(annotation: Any, prefix: str) -> Structure | None:
    """The layout of a parameter, if it is a dataclass. `prefix` starts its name in C."""
    shape = _declared_shape(annotation, {}, prefix, ())
    return shape if isinstance(shape, Structure) else None


def _declared_shape(
    annotation: Any,
    variables: Mapping[Any, Structure | NodeKind],
    prefix: str,
    enclosing: tuple[Any, ...],
) -> Structure | NodeKind:
    """`variables` are the shapes that type variables stand for, as F does in Point[Complex]."""
    declared = get_origin(annotation) or annotation
    if declared is Sequence:
        return NodeKind.TABLE
    if declared in (Bit, Bits, list, tuple):
        return NodeKind.WORD  # which no structure may hold
    if not _is_structure(declared):
        return variables.get(annotation, NodeKind.ELEMENT)
    if annotation in enclosing:
        raise FormulaError(f"the dataclass {declared.__name__} holds itself.")
    given = (_declared_shape(each, variables, prefix, enclosing) for each in get_args(annotation))
    inner = dict(zip(getattr(declared, "__parameters__", ()), given, strict=False))
    hints = get_type_hints(declared)
    shapes = {
        member.name: _declared_shape(hints[member.name], inner, prefix, (*enclosing, annotation))
        for member in fields(declared)
    }
    return _structure(declared, shapes, prefix)


def structure_of(result: Any, prefix: str) -> Structure | None:
    """The layout of a result, if it is a dataclass."""
    members = members_of(result)
    if members is None or not is_dataclass(result):
        return None
    shapes = {
        name: structure_of(each, prefix)
        or (NodeKind.WORD if isinstance(each, Bit | Bits | list | tuple) else NodeKind.ELEMENT)
        for name, each in members.items()
    }
    return _structure(type(result), shapes, prefix)
