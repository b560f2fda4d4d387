"""Chooses the lengths and numbers that a chain of calls is proved for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opaquegen.hil.calls.operation import Operation
from opaquegen.hil.calls.outputs import GARBLED, NEVER_STARTED, StateSlot
from opaquegen.hil.calls.parameters import Fixed, Message, Number, Parameter, String
from opaquegen.hil.calls.structs import CallbackChoice, CallbackMember, RandomSource, Struct
from opaquegen.hil.symbolic.callbacks import AnyRandomSource, AnyTransform
from opaquegen.hil.symbolic.claims import Chain
from opaquegen.hil.symbolic.terms import unknown_bytes
from opaquegen.reference.exchange import LONGEST_STRING

LENGTHS = (0, 3, 127, 128, 129, 300)
"""Empty, short, around a block of SHA-512, and too long for one byte to count."""

Setting = int | bytes | None
"""A string's length, a number's value, the byte that fills a state, or None for a null callback."""


@dataclass(frozen=True)
class Call:
    """A call with everything fixed but the contents of its arguments."""

    operation_name: str
    settings: tuple[tuple[str, Setting], ...]

    def but(self, name: str, setting: Setting) -> "Call":
        return Call(self.operation_name, tuple({**dict(self.settings), name: setting}.items()))


Sample = tuple[Call, ...]


def inputs_of(operation: Operation) -> list[Parameter]:
    """The parameters, with the members of a struct in its place."""
    return [
        member
        for parameter in operation.parameters
        for member in (parameter.members if isinstance(parameter, Struct) else [parameter])
    ]


def samples(chain: Chain, operations: Sequence[Operation]) -> Iterator[Sample]:
    """First each sampled value of each argument, and then each way to spoil one argument."""
    choices = {
        parameter.name: values
        for operation in operations
        for parameter in inputs_of(operation)
        if (values := _sampled(parameter, chain))
    }

    def sample(turn: int, stagger: int) -> Sample:
        """With `stagger`, neighbouring arguments take different values."""
        chosen = {
            name: values[(turn + stagger * place) % len(values)]
            for place, (name, values) in enumerate(choices.items())
        }
        return tuple(
            Call(
                op.name, tuple((p.name, chosen[p.name]) for p in inputs_of(op) if p.name in chosen)
            )
            for op in operations
        )

    yield (plain := sample(0, stagger=0))
    if chain.mismatched:
        return
    turns = [sample(turn, stagger=1) for turn in range(max(map(len, [[], *choices.values()])))]
    yield from turns
    *earlier, last = (dict(call.settings).keys() for call in plain)
    if len(turns) > 1 and any(last & names for names in earlier):
        # So far, an argument of both calls has had the same length in each. It need not.
        yield (*turns[0][:-1], turns[1][-1])
    for index, operation in enumerate(operations):
        for parameter in inputs_of(operation) if operation.public else ():
            for setting in _spoiled(parameter, chain):
                yield (*plain[:index], plain[index].but(parameter.name, setting))


def _sampled(parameter: Parameter, chain: Chain) -> Sequence[int]:
    if isinstance(parameter, Message) and parameter.size is not None:
        return [parameter.size]
    if isinstance(parameter, String):
        return chain.sampled.get(parameter.name, LENGTHS)
    return chain.sampled[parameter.name] if isinstance(parameter, Number) else ()


def _spoiled(parameter: Parameter, chain: Chain) -> Sequence[Setting]:
    match parameter:
        case Message(size=int(size)):
            return 0, size - 1, size + 1
        case String():
            return chain.refused.get(parameter.name, [LONGEST_STRING + 1])
        case Number():
            return chain.refused.get(parameter.name, ())
        case CallbackMember():
            return [None]
        case StateSlot(started=True):
            return NEVER_STARTED, GARBLED
    return ()


def any_arguments(operation: Operation, call: Call, index: int) -> dict[str, Any]:
    """Arguments that stand for all contents, unrelated to those of a call with another `index`."""
    settings: Mapping[str, Any] = dict(call.settings)
    arguments: dict[str, Any] = {}
    for parameter in inputs_of(operation):
        name, label = parameter.name, f"{parameter.name} of call {index}"
        match parameter:
            case String() if settings[name] > LONGEST_STRING:
                arguments[name] = unknown_bytes("a string that is too long", settings[name])
            case String():
                arguments[name] = unknown_bytes(label, settings[name])
            case _ if name in settings:
                arguments[name] = settings[name]
            case Fixed(size=size):
                arguments[name] = unknown_bytes(label, size)
            case RandomSource():
                arguments[name] = AnyRandomSource(label, operation.draw_count(arguments))
            case CallbackChoice(callback=callback):
                arguments[name] = AnyTransform(label, callback.writes or 0)
    return arguments
