"""A tree's `manifest.json`: the options it was generated with, and the files that were written."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from opaquegen.codegen.options import Options
from opaquegen.errors import UsageError

MANIFEST = "manifest.json"
FORMAT = 1
TREE, FORMULA = "tree", "formula"  # what a folder holds: a library, or one emitted formula

# A manifest that lists no parts is from release 0.1.0, whose trees all had these.
_FIRST_RELEASE_PARTS = (
    *("common", "argon2id", "sha512", "field", "scalar", "ristretto255", "x25519"),
    *("exchange", "opaque", "cpace", "aucpace"),
)

# No component starts with a dot, so a listed path cannot leave the tree.
_TREE_PATH = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)


def digest(content: bytes) -> str:
    """SHA-256 with CRLF read as LF, so that a checkout on Windows does not count as an edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


@dataclass(frozen=True)
class Manifest:
    options: Options
    files: Mapping[str, str]  # the digest of each file as it was written, by path
    contents: str = TREE
    parts: tuple[str, ...] = _FIRST_RELEASE_PARTS

    def to_json(self) -> str:
        document = {
            "generator": "opaquegen",
            "format": FORMAT,
            "contents": self.contents,
            "options": asdict(self.options),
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
        raise ValueError(f"its format is {found!r} and this release reads {FORMAT}")
    if document.get("contents") != contents:
        raise ValueError(f"it describes a {document.get('contents')}, not a {contents}")
    options, files = document.get("options"), document.get("files")
    expected = {name: type(value) for name, value in asdict(Options()).items()}
    if not isinstance(options, dict) or {k: type(v) for k, v in options.items()} != expected:
        raise ValueError(f'"options" must give {", ".join(expected)}')
    if not isinstance(files, dict) or not files:
        raise ValueError('"files" must map each path to its digest')
    for path in files:
        if not _TREE_PATH.fullmatch(path):
            raise ValueError(f"{path!r} is not a path inside the tree")
    return Manifest(
        Options(**options), {path: str(files[path]).lower() for path in files}, contents
    )


def load_manifest(tree: Path, contents: str = TREE) -> Manifest:
    """The manifest of `tree`, whether or not the files that it lists are there."""
    path = tree / MANIFEST
    try:
        return _parse(path.read_bytes(), contents)
    except OSError as error:
        raise UsageError(
            f"{tree} is not a generated tree: cannot read {path} ({error.strerror}).\n"
            "  Name a folder that `opaquegen generate` wrote."
        ) from error
    except (ValueError, RecursionError, UsageError) as error:
        raise UsageError(
            f"cannot use {path}: {error}\n  Restore the file, or generate into a new folder."
        ) from error


def read_manifest(tree: Path) -> Manifest:
    """The manifest of a tree that has all its files. Their content is not compared."""
    manifest = load_manifest(tree)
    if missing := [path for path in manifest.files if not (tree / path).is_file()]:
        raise UsageError(
            f"the tree {tree} is missing {', '.join(missing)}.\n"
            f"  Write it again with `{manifest.options.command}` and --out naming that folder."
        )
    return manifest
