"""The harness: the C that is linked with a tree so that the runner can call its functions."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from opaquegen.codegen.manifest import digest, read_manifest
from opaquegen.codegen.options import Options
from opaquegen.hil.kit.catalog import Catalog
from opaquegen.hil.suites import SUITES
from opaquegen.hil.wire import fields, frames
from opaquegen.user_files import visible_files

SOURCES = Path(__file__).parent
HOSTED_MEMORY = 128 << 20
"""Room for Argon2id at the costs that browsers use. Only what is touched is ever allocated."""

_CHIP_FAMILIES = SOURCES.parent / "families"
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

    @cached_property
    def suites(self) -> Catalog:
        return SUITES.of_tree(self.tree)

    @property
    def identity(self) -> bytes:
        """A digest of every source, by which the runner knows firmware from before an edit."""
        identity = hashlib.sha256(self._dispatcher().encode())
        ours = (self.sources, _CHIP_FAMILIES, *self._suite_folders)
        for root in (self.tree / "include", self.tree / "src", *ours):
            for name in sorted(path.relative_to(root).as_posix() for path in visible_files(root)):
                if (root / name).suffix in _SOURCE_SUFFIXES:
                    identity.update(f"{name!a} {digest((root / name).read_bytes())}\n".encode())
        return identity.digest()

    def includes(self, folder: Path) -> list[Path]:
        ours = (folder, self.sources / "portable", *self._suite_folders)
        return [*ours, self.tree / "include", self.tree / "src"]

    def write_portable_sources(self, folder: Path) -> list[Path]:
        """Write the generated files into `folder`, and list what every device compiles."""
        dispatcher = folder / "operations.c"
        folder.mkdir(parents=True, exist_ok=True)
        dispatcher.write_text(self._dispatcher())
        self._forward_old_headers(folder)
        self.write(
            folder / "wire.h",
            frames=frames,
            fill=fields.FILL,
            hosted_memory=HOSTED_MEMORY,
            identity=self.identity,
            parts=[suite.name for suite in self.suites],
        )
        return [dispatcher, *sorted((self.sources / "portable").glob("*.c")), *self._adapters(".c")]

    def write(self, path: Path, **context: object) -> Path:
        """Render the template of the same name."""
        path.write_text(self._render(path.name, **context))
        return path

    def _forward_old_headers(self, folder: Path) -> None:
        """Release 0.1.0 named a tree's private headers without the og_ that adapters now use."""
        for path in read_manifest(self.tree).files:
            name = path.removeprefix("src/")
            if path.startswith("src/") and name.endswith(".h") and not name.startswith("og_"):
                (folder / f"og_{name}").write_text(f'#include "{name}"\n')

    @property
    def _suite_folders(self) -> list[Path]:
        return [suite.folder for suite in self.suites if suite.folder]

    def _adapters(self, suffix: str) -> list[Path]:
        files = (path for suite in self.suites for path in suite.firmware_files)
        return [path for path in files if path.suffix == suffix]

    def _dispatcher(self) -> str:
        operations = list(self.suites.operations.values())
        headers = [path.name for path in self._adapters(".h")]
        headers += [operation.header for operation in operations]
        return self._render("operations.c", operations=operations, headers=headers)

    def _render(self, name: str, **context: object) -> str:
        environment = Environment(
            loader=FileSystemLoader(self.sources),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        return environment.get_template(f"templates/{name}.j2").render(**context)
