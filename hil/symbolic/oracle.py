"""Lets the oracle run on symbolic values, as it is written.

Terms have the operators of `int` and `bytes`, which is nearly enough. While a proof runs, the
oracle's modules also see versions of `bytes`, `int` and `any` that accept terms, and a `StandIn`
for each function at which a lower layer begins. On known values, all of these act as before.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from hmac import compare_digest
from typing import Any
from unittest.mock import patch

from opaquegen.hil.symbolic.terms import ByteOrder, Term, TermString, from_bytes, string

# The suites convert the oracle's arguments and results. Their `proof` modules are left as they are.
_PACKAGES = ("opaquegen.reference.", "opaquegen.hil.suites.", "opaquegen.hil.calls.")


class Symbolic:
    """The base of any other symbolic value that the oracle is given, such as a group element."""


@dataclass(frozen=True)
class StandIn:
    """`symbolic` is called in place of a function or method whenever an argument is symbolic."""

    owner: object  # a module or a class
    name: str
    symbolic: Callable[..., Any]


class _Builtin(type):
    """Makes a class act as a built-in type does, in `isinstance` and when it is called."""

    kinds: tuple[type, ...]
    convert: Callable[..., Any]

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, cls.kinds)

    def __call__(cls, *arguments: Any) -> Any:
        return cls.convert(*arguments)


class _Bytes(metaclass=_Builtin):
    kinds = (bytes, TermString)
    fromhex = bytes.fromhex

    @staticmethod
    def convert(source: Any = b"") -> Any:
        if hasattr(source, "__bytes__"):
            return source.__bytes__()
        return bytes(source) if isinstance(source, int) else string(source)


class _Int(metaclass=_Builtin):
    kinds = (int,)
    convert = int

    @staticmethod
    def from_bytes(data: Any, order: ByteOrder = "big") -> Any:
        return from_bytes(data, order)


def _any(values: Any) -> Any:
    return from_bytes(values) != 0 if isinstance(values, TermString) else any(values)


@contextmanager
def symbolic_oracle(stand_ins: Iterable[StandIn]) -> Iterator[None]:
    modules = [
        module
        for name, module in sys.modules.items()
        if name.startswith(_PACKAGES) and ".proof" not in name
    ]
    replaced = {id(compare_digest): _either(compare_digest, lambda a, b: a == b)}
    with ExitStack() as stack:
        for each in stand_ins:
            original = getattr(each.owner, each.name)
            replaced[id(original)] = replacement = _either(original, each.symbolic)
            if isinstance(each.owner, type):
                stack.enter_context(patch.object(each.owner, each.name, replacement))
        for module in modules:
            names = vars(module)
            changes = {
                name: replaced[id(old)] for name, old in names.items() if id(old) in replaced
            }
            changes |= {"bytes": _Bytes, "int": _Int, "any": _any}
            stack.callback(_restore, names, {name: names.get(name) for name in changes})
            names.update(changes)
        yield


def _restore(names: dict[str, Any], before: dict[str, Any]) -> None:
    for name, value in before.items():
        if value is None:
            del names[name]
        else:
            names[name] = value


def _either(original: Callable[..., Any], symbolic: Callable[..., Any]) -> Callable[..., Any]:
    def function(*arguments: Any, **named: Any) -> Any:
        values = (*arguments, *named.values())
        is_symbolic = any(isinstance(value, Term | TermString | Symbolic) for value in values)
        return (symbolic if is_symbolic else original)(*arguments, **named)

    return function
