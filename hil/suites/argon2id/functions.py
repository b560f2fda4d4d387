"""The functions of `argon2id.h`."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import reduce
from typing import Any

from opaquegen.hil.calls.memory import ArgumentMemory, Callback
from opaquegen.hil.calls.operation import Operation, by_name
from opaquegen.hil.calls.outputs import Output, struct_output
from opaquegen.hil.calls.parameters import Arguments, Fixed, Number, Parameter, String, StructMember
from opaquegen.hil.calls.structs import CallbackMember, Struct
from opaquegen.reference.argon2id import SLICES, argon2id
from opaquegen.reference.errors import ArgumentError
from opaquegen.reference.exchange import LONGEST_STRING

MOST_PASSES = 100
"""With more, the runner would take the device for hung."""


@dataclass(frozen=True)
class WorkArea(StructMember):
    """The members `work` and `work_size`. They follow from `memory_kib`, so take no argument."""

    def defaults(self) -> dict[str, object]:
        return {}

    def c_set_in(self, struct: str) -> list[str]:
        return [f"borrow_work_area(c, &{struct});"]

    def words(self, arguments: Arguments, memory: ArgumentMemory) -> list[int]:
        size = 1024 * arguments["memory_kib"]
        return [memory.work_area(size), size]


@dataclass(frozen=True)
class ProgressHook(CallbackMember):
    """It takes no argument: the dispatcher leaves it null."""

    def defaults(self) -> dict[str, object]:
        return {}

    def c_set_in(self, struct: str) -> list[str]:
        return []


@dataclass(frozen=True)
class LongOutput(Parameter):
    """Room for `size` bytes that stay on the device, since a reply could not hold them."""

    def defaults(self) -> dict[str, object]:
        return {}

    def c_reserve_reply(self) -> list[str]:
        return [f"uint8_t *const {self.name} = borrow(c, size);"]


class Flaw(IntEnum):
    """What `argon2id_observed` does to the config before the call."""

    NONE = 0
    NO_WORK_AREA = 1
    WORK_AREA_A_BYTE_SHORT = 2
    NO_CONFIG = 3


_CONFIG = Struct(
    "config",
    "og_argon2id_config",
    (
        Number("memory_kib"),
        Number("passes", limit=MOST_PASSES),
        Number("lanes"),
        WorkArea("work"),
        ProgressHook("progress", Callback("progress", writes=0, can_fail=False)),
        String("secret", b""),
        String("associated_data", b""),
    ),
)


def _hash(**arguments: Any) -> dict[str, bytes]:
    # RFC 9106 allows longer strings than `argon2id.h` does.
    if any(
        isinstance(value, bytes) and len(value) > LONGEST_STRING for value in arguments.values()
    ):
        raise ArgumentError("a string is too long")
    try:
        return {"out": argon2id(**arguments)}
    except ValueError as error:
        raise ArgumentError(error) from error


def _stretch(**arguments: Any) -> dict[str, bytes]:
    """RFC 9807 stretches with a salt of 16 zero bytes."""
    return _hash(password=arguments.pop("in"), salt=bytes(16), size=64, **arguments)


def _observe(size: int, flaw: int, **config: Any) -> dict[str, bytes]:
    """A refused call leaves all three zero: it zeroes its output and touches nothing else."""
    if flaw != Flaw.NONE or size > LONGEST_STRING:
        raise ArgumentError("the config or the size is unusable")
    tag = _hash(password=b"", salt=bytes(8), size=size, **config)["out"]
    blocks = config["memory_kib"] - config["memory_kib"] % (SLICES * config["lanes"])
    seen = {
        "checksum": reduce(lambda total, byte: (33 * total + byte) % 2**32, tag),
        "progress_calls": blocks * (config["passes"] + 1),
        "bytes_wiped": 1024 * blocks,
    }
    return {name: number.to_bytes(4, "little") for name, number in seen.items()}


OPERATIONS = by_name(
    Operation(
        "argon2id",
        "opaquegen/argon2id.h",
        (
            Output("out", "size"),
            Number("size", limit=1024, type="size_t", name_in_header="out_size"),
            String("password"),
            String("salt"),
            _CONFIG,
        ),
        _hash,
    ),
    Operation(
        "argon2id_stretch",
        "opaquegen/argon2id.h",
        (replace(_CONFIG, as_void_pointer=True), Output("out", 64), Fixed("in", 64)),
        _stretch,
    ),
    # What `argon2id.h` promises beside the tag: its progress calls, and a wiped work area.
    Operation(
        "argon2id_observed",
        "argon2id_adapters.h",
        (
            struct_output("seen", "void", checksum=4, progress_calls=4, bytes_wiped=4),
            Number("size", limit=LONGEST_STRING + 1),
            LongOutput("out"),
            Number("flaw", Flaw.NONE.value, limit=max(Flaw)),
            _CONFIG,
        ),
        _observe,
        adapter=True,
    ),
)
