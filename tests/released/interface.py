"""Describes the public Python names and the command-line flags as data, and finds what broke.

To record a release, run this file with that release installed: `python interface.py FOLDER`.
"""

import dataclasses
import enum
import importlib
import inspect
import json
import sys
from pathlib import Path

import typer

from opaquegen import reference
from opaquegen.main import app

MODULES = [
    *("opaquegen.codegen", "opaquegen.errors", "opaquegen.hil"),
    *(f"opaquegen.reference.{name}" for name in reference.__all__),
]

# Outside the oracle, a class's public members are only those that docs/python.md names.
DOCUMENTED_MEMBERS = {
    "Analysis": "values reductions cycles cycles_saved run c_source assembly emit _repr_html_",
    "FieldRoutine": "__init__ assembly register_pressure prove",
    "Options": "__init__ target profile scalar_reduction wipe",
    "Device": "call",
    "Result": "status outputs cycles stack __getitem__",
}

# Python writes these methods for a class, and no program relies on their being there.
_HOUSEKEEPING = {"__repr__", "__setattr__", "__delattr__", "__subclasshook__", "__replace__"}


def python_interface():
    """A description of each public name, by its dotted path."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            found[path] = describe(value)
            if inspect.isclass(value):
                in_oracle = module.__name__.startswith("opaquegen.reference")
                documented = DOCUMENTED_MEMBERS.get(name, "").split()
                for member, description in members(value).items():
                    if in_oracle or member in documented:
                        found[f"{path}.{member}"] = description
    return found


def _is_ours(cls):
    return not cls.__module__.startswith(("builtins", "abc", "enum", "typing"))


def members(cls):
    found = {}
    for base in filter(_is_ours, reversed(cls.__mro__)):
        for name, raw in vars(base).items():
            if name in _HOUSEKEEPING:
                continue
            if name.startswith("_") and name != "__init__":
                # An operator's parameters have no names that a caller could use.
                if (
                    name.endswith("_")
                    and inspect.isfunction(raw)
                    and not issubclass(cls, enum.Enum)
                ):
                    found[name] = {"kind": "operator"}
            elif inspect.isdatadescriptor(raw) or hasattr(raw, "attrname"):  # cached_property
                found[name] = {"kind": "attribute"}
            else:
                found[name] = describe(getattr(cls, name))
    if dataclasses.is_dataclass(cls):
        found |= {field.name: {"kind": "attribute"} for field in dataclasses.fields(cls)}
    return found


def describe(value):
    if inspect.isclass(value):
        bases = [b.__name__ for b in value.__mro__[1:] if _is_ours(b) or b in (int, Exception)]
        abstract = sorted(getattr(value, "__abstractmethods__", ()))
        return {"kind": "class", "bases": bases, "abstract": abstract}
    if inspect.isroutine(value) or hasattr(value, "__wrapped__"):
        parameters = inspect.signature(value).parameters.values()
        return {"kind": "function", "parameters": [_parameter(p) for p in parameters]}
    return {"kind": "constant", "value": _value(value)}


def _value(value):
    """Not simply `repr`, which for most objects may change or holds an address."""
    if hasattr(value, "__bytes__"):
        return f"bytes {bytes(value).hex()}"
    if isinstance(value, int | str | None):
        return json.dumps(value)
    return "an object"


def _parameter(parameter):
    """Its name, how it is passed, and its default or None."""
    default = None if parameter.default is parameter.empty else _value(parameter.default)
    return [parameter.name, parameter.kind.name, default]


def command_line_interface():
    """A description of each flag and positional argument, such as "hil --count" and "hil 0"."""
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        positionals = [p for p in command.params if p.param_type_name == "argument"]
        for parameter in command.params:
            spellings = [*parameter.opts, *parameter.secondary_opts]
            for spelling in (
                [positionals.index(parameter)] if parameter in positionals else spellings
            ):
                found[f"{name} {spelling}"] = {
                    "takes a value": not getattr(parameter, "is_flag", False),
                    "repeats": parameter.multiple,
                    "required": parameter.required,
                    "default": str(parameter.default),
                }
    return found


def python_breaks(released, current):
    """Each way in which a program written against `released` could fail with `current`."""
    for path, old in released.items():
        new = current.get(path)
        if new is None:
            yield f"{path} is gone"
        elif new["kind"] != old["kind"]:
            yield f"{path} has changed from {old['kind']} to {new['kind']}"
        elif old["kind"] == "function":
            for problem in _signature_breaks(old["parameters"], new["parameters"]):
                yield f"{path}: {problem}"
        elif old["kind"] == "class":
            for base in sorted({*old["bases"]} - {*new["bases"]}):
                yield f"{path} no longer derives from {base}"
            for method in sorted({*new["abstract"]} - {*old["abstract"]}):
                yield f"{path}: a subclass must now define {method}"
        elif new != old:
            yield f"{path} has changed from {old['value']} to {new['value']}"


def _signature_breaks(old, new):
    by_name = {parameter[0]: parameter for parameter in new}
    matched = []
    for position, (name, kind, default) in enumerate(old):
        at_position = new[position] if position < len(new) else None
        now = at_position if kind == "POSITIONAL_ONLY" else by_name.get(name)
        matched.append(now)
        if now is None:
            yield f"{name} is gone"
        elif now[1] != kind and (now[1] != "POSITIONAL_OR_KEYWORD" or kind.startswith("VAR")):
            yield f"{name} is passed in another way"
        elif kind == "POSITIONAL_OR_KEYWORD" and now != at_position:
            yield f"{name} has moved"
        elif default not in (None, now[2]):
            yield f"the default of {name} has changed from {default} to {now[2]}"
    for name, kind, default in (parameter for parameter in new if parameter not in matched):
        if default is None and not kind.startswith("VAR"):
            yield f"{name} is new and has no default"


def command_line_breaks(released, current):
    """Each way in which a script written against `released` could fail with `current`."""
    for flag, old in released.items():
        if flag not in current:
            yield f"{flag} is gone"
            continue
        for key, value in current[flag].items():
            if value != old[key] and (key, value) != ("repeats", True):
                yield f"{flag}: {key!r} has changed from {old[key]} to {value}"
    commands = {flag.split()[0] for flag in released}
    for flag in current.keys() - released.keys():
        if current[flag]["required"] and flag.split()[0] in commands:
            yield f"{flag} is new and required"


def _write(path, descriptions):
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in descriptions.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    _write(Path(sys.argv[1], "python.json"), python_interface())
    _write(Path(sys.argv[1], "command-line.json"), command_line_interface())
