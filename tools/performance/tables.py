"""Turns the recorded figures into Markdown tables, and puts them into the docs.

A page asks for a table with `<!-- figures: NAME -->` and `<!-- end of figures -->`. `_TABLES`
lists the names.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Literal

from tools.performance.peers import (
    LIBSODIUM,
    M0_AUCPACE_SERVER_FLASH,
    M0_ROUTINE_PEERS,
    M0_X25519_FLASH,
    OPAQUE_PEERS,
    PQM4_ML_KEM,
    ROUTINE_PEERS,
    SIGNATURE_PEERS,
    THESIS,
)
from tools.performance.record import (
    FAST,
    FAST_OTHER,
    FPU,
    M0_FAST,
    M0_SMALL,
    PORTABLE,
    SMALL,
    SMALL_OTHER,
    SUBJECTS,
    UNWIPED,
    X25519,
    Measurement,
    Record,
)

LOGIN, CLIENT = "OPAQUE client login", "OPAQUE client, both"
ASSEMBLY_TREES = (FAST, FPU, SMALL)
TREES = (*ASSEMBLY_TREES, PORTABLE)
M0_TREES = (M0_FAST, M0_SMALL)

_BLOCK = re.compile(r"(<!-- figures: ([\w-]+) -->\n).*?(<!-- end of figures -->)", re.DOTALL)
_OPAQUE_COLUMNS = ("Client login", "Client registration", "Server login", "Stack", "Flash")
_ROUTINES = (
    *("og_fe_mul_regs", "og_fe_sqr_regs", "og_fe_add_regs", "og_fe_sub_regs"),
    *("og_fe_mul", "og_fe_sqr", "og_fe_invert", "og_sha512_compress", "og_scalar_invert"),
    *("og_ristretto255_from_hash", "og_ristretto255_mul_base", "og_ristretto255_mul", "og_x25519"),
    *("og_channel_start", "og_channel_seal, 16 bytes", "og_channel_seal, 1 KiB"),
    *("og_argon2id_stretch, 8 KiB, 1 pass", "Argon2id per KiB and pass"),
)
_AUCPACE_SERVER = "AuCPace server login, partial, plain salt"
_PROTOCOLS = (
    LOGIN,
    "OPAQUE server login",
    "CPace on x25519, one party",
    "CPace on x25519, confirmed",
    "CPace on ristretto255, one party",
    "AuCPace client login, plain salt",
    _AUCPACE_SERVER,
    "AuCPace server login, full, plain salt",
    "AuCPace server login, full, strong salt",
)
_KEM_ROWS = (*PQM4_ML_KEM, "Hybrid client login", "Hybrid server login")

Cell = str | int | None


def pages(root: Path) -> list[Path]:
    return [root / "README.md", *sorted((root / "docs").glob("*.md"))]


def with_figures(page: str, record: Record) -> str:
    """The page with each marked block filled from `record`."""
    return _BLOCK.sub(lambda block: f"{block[1]}\n{_TABLES[block[2]](record)}\n{block[3]}", page)


def _table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    body = list(rows)
    numeric = [any(isinstance(cell, int) for cell in column) for column in zip(*body, strict=True)]
    lines = [header, ["---:" if right else "---" for right in numeric], *body]
    return "".join(f"| {' | '.join(map(_text, line))} |\n" for line in lines)


def _text(cell: Cell) -> str:
    return f"{cell:,}" if isinstance(cell, int) else cell or ""


def _code(name: str) -> str:
    return re.sub(r"^og_\w+", r"`\g<0>`", name)


def _tree(name: str) -> str:
    return " ".join(f"`{word}`" for word in name.split())


def _opaque_figures(tree: Measurement) -> list[int]:
    phases = (LOGIN, "OPAQUE client registration", "OPAQUE server login")
    return [*(tree["cycles"][row] for row in phases), tree["stack"][CLIENT], tree["flash"][CLIENT]]


def _headline(record: Record) -> str:
    rows: list[Sequence[Cell]] = []
    for name in ASSEMBLY_TREES:
        login, *_, stack, flash = _opaque_figures(record[name])
        rows.append([_tree(name), login, stack, flash])
    rows += [[peer.name, peer.client_login, peer.stack, peer.flash] for peer in (LIBSODIUM, THESIS)]
    for name in M0_TREES:
        login, *_, stack, flash = _opaque_figures(record[name])
        rows.append([f"{_tree(name)}, on an M0+", login, stack, flash])
    return _table(["OPAQUE client", "Login, modelled cycles", "Stack, bytes", "Flash, bytes"], rows)


def _opaque(record: Record) -> str:
    rows: list[Sequence[Cell]] = [[_tree(name), *_opaque_figures(record[name])] for name in TREES]
    rows += map(astuple, OPAQUE_PEERS)
    return _table(["", *_OPAQUE_COLUMNS], rows)


def _cycles_by_tree(record: Record, name: str, trees: Sequence[str] = TREES) -> list[Cell]:
    return [_code(name), *(record[tree]["cycles"].get(name) for tree in trees)]


def _steps(record: Record, kind: Literal["cycles", "stack"]) -> str:
    steps = [name for name in record[FAST][kind] if re.match("og_opaque_(client|server)", name)]
    rows: list[Sequence[Cell]] = [
        [_code(step), *(record[tree][kind][step] for tree in TREES)] for step in steps
    ]
    return _table(["", *map(_tree, TREES)], rows)


def _routines(record: Record) -> str:
    rows = ([*_cycles_by_tree(record, name), ROUTINE_PEERS.get(name)] for name in _ROUTINES)
    return _table(["", *map(_tree, TREES), "Peers"], rows)


def _protocols(record: Record) -> str:
    tree = record[FAST]
    rows: list[Sequence[Cell]] = [
        [name, tree["cycles"][name], tree["stack"][name], tree["flash"][name]]
        for name in _PROTOCOLS
    ]
    return _table([_tree(FAST), "Modelled cycles", "Stack, bytes", "Flash, bytes"], rows)


def _protocols_by_tree(record: Record) -> str:
    trees = (FPU, SMALL, PORTABLE)
    rows = (_cycles_by_tree(record, name, trees) for name in _PROTOCOLS if "OPAQUE" not in name)
    return _table(["", *map(_tree, trees)], rows)


def _signatures(record: Record) -> str:
    tree = record[FAST]
    rows: list[Sequence[Cell]] = [
        [_code(name), tree["cycles"][name], tree["stack"][name], tree["flash"][name], peers]
        for name, peers in SIGNATURE_PEERS.items()
    ]
    return _table([_tree(FAST), "Modelled cycles", "Stack, bytes", "Flash, bytes", "Peers"], rows)


def _signatures_by_tree(record: Record) -> str:
    trees = (FPU, SMALL, PORTABLE, *M0_TREES)
    rows = (_cycles_by_tree(record, name, trees) for name in SIGNATURE_PEERS)
    return _table(["Modelled cycles", *map(_tree, trees)], rows)


def _m0_opaque(record: Record) -> str:
    rows: list[Sequence[Cell]] = [[_tree(t), *_opaque_figures(record[t])] for t in M0_TREES]
    return _table(["", *_OPAQUE_COLUMNS], rows)


def _m0_routines(record: Record) -> str:
    names = [name for name in (*_ROUTINES, *_PROTOCOLS) if "OPAQUE" not in name]
    rows = (
        [*_cycles_by_tree(record, name, M0_TREES), M0_ROUTINE_PEERS.get(name)]
        for name in names
        if name in record[M0_FAST]["cycles"]
    )
    return _table(["", *map(_tree, M0_TREES), "Peers"], rows)


def _m0_flash(record: Record) -> str:
    reported = {_AUCPACE_SERVER: M0_AUCPACE_SERVER_FLASH, X25519: M0_X25519_FLASH}
    rows: list[Sequence[Cell]] = [
        [_code(name), *(record[tree]["flash"][name] for tree in M0_TREES), theirs]
        for name, theirs in reported.items()
    ]
    return _table(["Flash, bytes", *map(_tree, M0_TREES), "Haase and Labrique"], rows)


def _kem_cycles(record: Record) -> str:
    trees, names = (*TREES, M0_FAST), ("og_keccak_permute", *_KEM_ROWS)
    rows = ([*_cycles_by_tree(record, name, trees), PQM4_ML_KEM.get(name)] for name in names)
    return _table(["", *map(_tree, trees), "pqm4"], rows)


def _kem_memory(record: Record) -> str:
    trees = (FAST, SMALL)
    kinds: tuple[Literal["stack", "flash"], ...] = ("stack", "flash")
    rows: list[Sequence[Cell]] = [
        [_code(name), *(record[t][kind][name] for kind in kinds for t in trees)]
        for name in _KEM_ROWS
    ]
    headings = (f"{kind.title()}, {_tree(tree)}" for kind in kinds for tree in trees)
    return _table(["Bytes", *headings], rows)


def _reductions(record: Record) -> str:
    names = ("og_scalar_reduce", "og_scalar_mul", "og_scalar_invert", LOGIN)
    rows: list[Sequence[Cell]] = []
    for name in (FAST, FAST_OTHER, SMALL, SMALL_OTHER):
        tree, options = record[name], SUBJECTS[name].options
        label = _tree(f"{options.profile} {options.scalar_reduction}")
        rows.append([label, *(tree["cycles"][row] for row in names), tree["flash"][CLIENT]])
    return _table(["", *map(_code, names), "Client flash"], rows)


def _wiping(record: Record) -> str:
    wiped, unwiped = _opaque_figures(record[FAST]), _opaque_figures(record[UNWIPED])
    cost = [f"{ours / bare - 1:+.1%}" for ours, bare in zip(wiped, unwiped, strict=True)]
    rows: list[Sequence[Cell]] = [["`--no-wipe`", *unwiped], ["What wiping adds", *cost]]
    return _table(["", *_OPAQUE_COLUMNS], rows)


def _loops(record: Record) -> str:
    """A row for each function that has a hot loop in some tree, largest first."""
    sizes = {
        function: [record[tree]["loops"].get(function) for tree in ASSEMBLY_TREES]
        for function in sorted({name for tree in ASSEMBLY_TREES for name in record[tree]["loops"]})
    }
    largest_first = sorted(sizes.items(), key=lambda row: -max(filter(None, row[1])))
    rows: list[Sequence[Cell]] = [[f"`{function}`", *row] for function, row in largest_first]
    return _table(["Loop in", *map(_tree, ASSEMBLY_TREES)], rows)


def _builds(record: Record) -> str:
    rows = ([_tree(tree), record[tree]["toolchain"]] for tree in (*TREES, *M0_TREES))
    return _table(["Tree", "Built with"], rows)


_TABLES: dict[str, Callable[[Record], str]] = {
    "headline": _headline,
    "opaque": _opaque,
    "step-cycles": partial(_steps, kind="cycles"),
    "step-stack": partial(_steps, kind="stack"),
    "routines": _routines,
    "protocols": _protocols,
    "protocols-by-tree": _protocols_by_tree,
    "signatures": _signatures,
    "signatures-by-tree": _signatures_by_tree,
    "m0-opaque": _m0_opaque,
    "m0-routines": _m0_routines,
    "m0-flash": _m0_flash,
    "kem-cycles": _kem_cycles,
    "kem-memory": _kem_memory,
    "reductions": _reductions,
    "wiping": _wiping,
    "loops": _loops,
    "builds": _builds,
}
