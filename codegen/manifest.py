"""A tree's `manifest.json`: the options it was generated with, and the files that were written."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from opaquegen import __version__
from opaquegen.codegen.options import Options
from opaquegen.codegen.parts import PARTS, with_needs
from opaquegen.codegen.parts.part import Recipe
from opaquegen.errors import UsageError
from opaquegen.user_files import MIB, read_limited, visible_files

MANIFEST = "manifest.json"
FORMAT = 1
LARGEST_MANIFEST, LARGEST_SOURCE = 1 * MIB, 16 * MIB
TREE, FORMULA = "tree", "formula"  # what a folder holds: a library, or emitted formulas

# Release 0.1.0 wrote neither its version nor the parts, since all its trees had the same ones.
_FIRST_RELEASE = "0.1.0"
_FIRST_RELEASE_PARTS = (
    *("common", "argon2id", "sha512", "field", "scalar", "ristretto255", "x25519"),
    *("exchange", "opaque", "cpace", "aucpace"),
)

# No component starts with a dot, so a listed path cannot leave the tree.
_TREE_PATH = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)
_VERSION = re.compile(r"\d{1,4}\.\d{1,4}\.\d{1,4}", re.ASCII)


def digest(content: bytes) -> str:
    """SHA-256 with CRLF read as LF, so that a checkout on Windows does not count as an edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def digest_of_file(path: Path) -> str | None:
    """None for what the generator cannot have written: a folder, a pipe, or a huge file."""
    if not path.is_file() or path.stat().st_size > LARGEST_SOURCE:
        return None
    return digest(path.read_bytes())


@dataclass(frozen=True)
class Manifest:
    options: Options
    files: Mapping[str, str]  # the digest of each file as it was written, by path
    contents: str = TREE
    parts: tuple[str, ...] = ()  # their names
    version: str = __version__  # of the generator that wrote the files
    formulas: Mapping[str, Any] | None = None  # what an emitted folder was made from

    @property
    def recipe(self) -> Recipe:
        """The tree as it was written. An earlier release's may lack parts that exist today."""
        return replace(self.options.recipe, parts=tuple(PARTS[name] for name in self.parts))

    def to_json(self) -> str:
        document = {
            "generator": "opaquegen",
            "format": FORMAT,
            "version": self.version,
            "contents": self.contents,
            "options": self.options.document,
            "parts": self.parts,
            **({"formulas": self.formulas} if self.formulas else {}),
            "files": dict(sorted(self.files.items())),
        }
        return json.dumps(document, indent=2) + "\n"


def _parse(content: bytes, contents: str) -> Manifest:
    try:
        document = json.loads(content)
    except ValueError as error:
        raise ValueError(f"it is not JSON ({error})") from error
    if not isinstance(document, dict) or document.get("generator") != "opaquegen":
        raise ValueError("opaquegen did not write it")
    if document.get("format") != FORMAT:
        found = document.get("format")
        raise ValueError(f"its format is {found!r} and this release reads the number {FORMAT}")
    if document.get("contents") != contents:
        raise ValueError(f"it describes a {document.get('contents')}, not a {contents}")
    options, files = _parse_options(document.get("options")), document.get("files")
    if not isinstance(files, dict) or not files:
        raise ValueError('"files" must map each path to its digest')
    for path in files:
        if not _TREE_PATH.fullmatch(path):
            raise ValueError(f"{path!r} is not a path inside the tree")
    version = document.get("version", _FIRST_RELEASE)
    if not isinstance(version, str) or not _VERSION.fullmatch(version):
        raise ValueError(f'"version" must be three numbers, such as "{__version__}"')
    parts = _parse_parts(document.get("parts", list(_FIRST_RELEASE_PARTS)), version)
    digests = {path: str(files[path]).lower() for path in files}
    formulas = document.get("formulas")
    if not isinstance(formulas, dict | None):
        raise ValueError('"formulas" must be an object')
    return Manifest(options, digests, contents, parts, version, formulas)


def _parse_options(options: object) -> Options:
    expected = {name: type(value) for name, value in Options().document.items()}
    given = options if isinstance(options, dict) else {}
    optional = ("only", "reserve")
    if {name: type(value) for name, value in given.items() if name not in optional} != expected:
        raise ValueError(f'"options" must give {", ".join(expected)}')
    return Options(**given)


def _parse_parts(parts: object, version: str) -> tuple[str, ...]:
    if not isinstance(parts, list) or not all(isinstance(name, str) for name in parts):
        raise ValueError('"parts" must be a list of names')
    if unknown := [name for name in parts if name not in PARTS]:
        raise ValueError(
            f"opaquegen {version} gave it the part {unknown[0]!r}, which {__version__} lacks"
        )
    return tuple(name for name in PARTS if name in parts)


def _check_parts(tree: Path, manifest: Manifest) -> None:
    """The checks cover only the listed parts, so the list may not leave out one that is there."""
    with_header = (name for name in PARTS if (tree / f"include/opaquegen/{name}.h").exists())
    for part in with_needs([*with_header, *manifest.options.only, *manifest.parts]):
        if part.name not in manifest.parts:
            raise UsageError(
                f"the manifest of {tree} leaves out {part.name}, a part that the tree has or "
                "needs, so the checks would miss it. Generate the tree again."
            )


def load_manifest(tree: Path, contents: str = TREE, name: str = MANIFEST) -> Manifest:
    """The manifest of `tree`, whether or not the files that it lists are there."""
    path = tree / name
    try:
        if path.exists() and not path.is_file():  # reading a pipe could wait for ever
            raise ValueError("it is not a file")
        return _parse(read_limited(path, LARGEST_MANIFEST), contents)
    except OSError as error:
        raise UsageError(
            f"{tree} is not a generated tree: cannot read {path} ({error.strerror}).\n"
            "  Name a folder that `opaquegen generate` wrote. If that was killed, run it again."
        ) from error
    except (ValueError, RecursionError, UsageError) as error:
        raise UsageError(
            f"cannot use {path}: {error}\n  Restore the file, or generate into a new folder."
        ) from error


def describes_formulas(folder: Path) -> bool:
    """Whether the folder's manifest says that it was emitted. It may be faulty in other ways."""
    try:
        path = folder / MANIFEST
        document = path.is_file() and json.loads(read_limited(path, LARGEST_MANIFEST))
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(document, dict) and document.get("contents") == FORMULA


def edited_files(tree: Path, manifest: Manifest) -> list[str]:
    """The listed files whose content is no longer what the generator wrote."""
    listed = manifest.files.items()
    return [path for path, written in listed if digest_of_file(tree / path) != written]


def read_manifest(tree: Path) -> Manifest:
    """The manifest of a tree that has all its files. Their content is not compared."""
    manifest = load_manifest(tree)
    if missing := [path for path in manifest.files if not (tree / path).is_file()]:
        raise UsageError(
            f"the tree {tree} is missing {', '.join(missing)}.\n"
            f"  Write it again with `{manifest.options.command}` and --out naming that folder."
        )
    for path in (*visible_files(tree / "include"), *visible_files(tree / "src")):
        if path.suffix in (".c", ".h", ".S") and path.stat().st_size > LARGEST_SOURCE:
            raise UsageError(
                f"{path} is larger than {LARGEST_SOURCE // MIB} MiB, the limit for a source file."
            )
    _check_parts(tree, manifest)
    return manifest
