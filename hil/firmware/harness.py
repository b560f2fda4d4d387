"""The harness: the C that is linked with a tree so that the runner can call its functions.

Every device compiles the same files: our firmware, a process on the host, and a user's firmware.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from opaquegen import __version__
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
_PUBLIC_HEADER = "og_hil.h"
_PREFIX = "og_hil_"
_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
# The name in a header's declaration of a function or an object. These start in the first column.
_GLOBAL_NAME = re.compile(r"^(?!typedef|static)\w[\w *]*[ *](\w+)(?:\(|\[\w*\];|;)", re.MULTILINE)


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

    @property
    def files(self) -> dict[str, str]:
        """The text of each file, by name.

        The sources use short names. Here each file and each global symbol gets a prefix, so that
        none can collide with those of a user's firmware.
        """
        written = (*sorted((self.sources / "portable").glob("*.[ch]")), *self._adapters(".c", ".h"))
        texts = {path.name: path.read_text(encoding="utf-8") for path in written}
        public = texts.pop(_PUBLIC_HEADER)
        texts |= {"operations.c": self._dispatcher(), "wire.h": self._wire_header()}
        headers = (text for name, text in texts.items() if name.endswith(".h"))
        symbols = {symbol for text in headers for symbol in _GLOBAL_NAME.findall(text)}
        unprefixed = sorted(symbol for symbol in symbols if not symbol.startswith("og_"))
        new_names = {name: _PREFIX + name for name in texts} | self._old_header_names()
        files = {_PUBLIC_HEADER: public}
        files[f"{_PREFIX}names.h"] = self._render("names.h", names=unprefixed)
        for name, text in texts.items():
            files[new_names[name]] = with_new_includes(text, new_names)
        return files

    def includes(self, folder: Path) -> list[Path]:
        """The include path, once the files have been written to `folder`."""
        return [folder, self.tree / "include", self.tree / "src"]

    def write_portable_sources(self, folder: Path) -> list[Path]:
        """Write the files into `folder`, and list those to compile."""
        folder.mkdir(parents=True, exist_ok=True)
        files = self.files
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        return [folder / name for name in files if name.endswith(".c")]

    def write(self, path: Path, **context: object) -> Path:
        """Render the template of the same name."""
        path.write_text(self._render(path.name, **context))
        return path

    def _old_header_names(self) -> dict[str, str]:
        """Release 0.1.0 named a tree's private headers without the og_ that adapters now use."""
        paths = (path for path in read_manifest(self.tree).files if path.startswith("src/"))
        names = (path.removeprefix("src/") for path in paths if path.endswith(".h"))
        return {f"og_{name}": name for name in names if not name.startswith("og_")}

    @property
    def _suite_folders(self) -> list[Path]:
        return [suite.folder for suite in self.suites if suite.folder]

    def _adapters(self, *suffixes: str) -> list[Path]:
        files = (path for suite in self.suites for path in suite.firmware_files)
        return [path for path in files if path.suffix in suffixes]

    def _dispatcher(self) -> str:
        operations = list(self.suites.operations.values())
        headers = [path.name for path in self._adapters(".h")]
        headers += [operation.header for operation in operations]
        return self._render("operations.c", operations=operations, headers=headers)

    def _wire_header(self) -> str:
        return self._render(
            "wire.h",
            frames=frames,
            fill=fields.FILL,
            hosted_memory=HOSTED_MEMORY,
            release=__version__,
            identity=self.identity,
            parts=[suite.name for suite in self.suites],
        )

    def _render(self, name: str, **context: object) -> str:
        environment = Environment(
            loader=FileSystemLoader(self.sources),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        return environment.get_template(f"templates/{name}.j2").render(**context)


def with_new_includes(text: str, new_names: dict[str, str]) -> str:
    """`text` with the files that it includes renamed, and the symbols' prefixes included first."""
    renamed = _INCLUDE.sub(lambda line: f'#include "{new_names.get(line[1], line[1])}"', text)
    return _INCLUDE.sub(rf'#include "{_PREFIX}names.h"\n\g<0>', renamed, count=1)
