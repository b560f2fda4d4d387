"""The sources that surround a tree, and the identity that ties a built program to both."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from opaquegen.codegen.manifest import digest, read_manifest
from opaquegen.codegen.options import Options
from opaquegen.hil.operations import OPERATIONS, Operation
from opaquegen.hil.wire import fields, frames

SOURCES = Path(__file__).parent
HOSTED_MEMORY = 128 << 20
"""Room for Argon2id at the costs that browsers use. Only what is touched is ever allocated."""

_SOURCE_SUFFIXES = (".c", ".h", ".S", ".ld", ".j2")


@dataclass(frozen=True)
class Harness:
    """A tree, and the folder of the sources that go around it."""

    tree: Path
    options: Options
    sources: Path

    @classmethod
    def around(cls, tree: Path, sources: Path = SOURCES) -> "Harness":
        return cls(tree, read_manifest(tree).options, sources)

    @property
    def operations(self) -> dict[str, Operation]:
        return OPERATIONS

    @property
    def identity(self) -> bytes:
        """A digest of every source as it is on disk, so that an edit makes old firmware stale."""
        identity = hashlib.sha256(self._dispatcher().encode())
        for root in (self.tree / "include", self.tree / "src", self.sources):
            for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*")):
                if (root / name).suffix in _SOURCE_SUFFIXES and (root / name).is_file():
                    identity.update(f"{name!a} {digest((root / name).read_bytes())}\n".encode())
        return identity.digest()

    def includes(self, folder: Path) -> list[Path]:
        return [folder, self.sources / "portable", self.tree / "include", self.tree / "src"]

    def write_portable_sources(self, folder: Path) -> list[Path]:
        """Write the generated files into `folder`, and list what every device compiles."""
        dispatcher = folder / "operations.c"
        folder.mkdir(parents=True, exist_ok=True)
        dispatcher.write_text(self._dispatcher())
        self.write(
            folder / "wire.h",
            frames=frames,
            fill=fields.FILL,
            hosted_memory=HOSTED_MEMORY,
            identity=self.identity,
        )
        return [dispatcher, *sorted((self.sources / "portable").glob("*.c"))]

    def write(self, path: Path, **context: object) -> Path:
        """Render the template of the same name."""
        path.write_text(self._render(path.name, **context))
        return path

    def _dispatcher(self) -> str:
        return self._render("operations.c", operations=list(self.operations.values()))

    def _render(self, name: str, **context: object) -> str:
        environment = Environment(
            loader=FileSystemLoader(self.sources),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        return environment.get_template(f"templates/{name}.j2").render(**context)
