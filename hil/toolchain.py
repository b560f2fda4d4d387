"""Finds compilers, and builds sources and trees for Cortex-M."""

import importlib.util
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from opaquegen.codegen import self_tests
from opaquegen.codegen.options import Options
from opaquegen.codegen.prototypes import read_prototypes
from opaquegen.errors import UsageError
from opaquegen.hil.cflags import UserFlags
from opaquegen.hil.cores import DEFAULT_CORE, Core, core_of
from opaquegen.signals import scratch_folder
from opaquegen.user_files import visible_files

COMPILERS = ("gcc", "clang", "zig")
LEVELS = ("0", "1", "2", "3", "s", "g")

_RUNTIME = Path(__file__).with_name("runtime")
_INSTALL_ADVICE = {
    None: 'Put arm-none-eabi-gcc on PATH, or get Zig\'s compiler with: pip install ".[hil]"',
    "gcc": "Put arm-none-eabi-gcc on PATH (Debian: apt install gcc-arm-none-eabi).",
    "clang": "Put clang and ld.lld on PATH (Debian: apt install clang lld).",
    "zig": 'In a clone of opaquegen, run: pip install ".[hil]"',
}
_ERROR_LINES_SHOWN = 30


@dataclass(frozen=True)
class Toolchain:
    """A compiler and the settings that every file of one program shares."""

    compiler: str
    program: str
    core: Core
    level: str = "2"
    lto: bool = False
    flags: tuple[str, ...] = ()
    by_path: bool = False
    """Whether the user named the program itself, and not just a kind of compiler."""

    @property
    def description(self) -> str:
        """The compiler, its version and the settings, for a report."""
        name = f"{self.compiler} {_version(self.compiler, self.program)}"
        place = f" at {shlex.quote(self.program)}" if self.by_path else ""
        abi = UserFlags(self.flags).float_abi or ("hard" if self.core.hard_float else "soft")
        return f"{name}{place} {shlex.join(self._settings)}, {abi} float"

    def check_flags(self) -> None:
        """Raise an error if the compiler refuses the flags, so that no tree gets the blame."""
        with scratch_folder() as folder:
            source = folder / "empty.c"
            source.write_text("typedef int nothing;\n")
            run_tool([*self._command(), "-c", source, "-o", folder / "empty.o"], "use --cflags")

    def compile(
        self,
        sources: Iterable[Path],
        folder: Path,
        includes: Iterable[Path] = (),
        flags: Sequence[str] = (),
    ) -> list[Path]:
        """Compile or assemble each source to `folder`/NAME.o, and return those objects."""
        folder.mkdir(parents=True, exist_ok=True)
        command = [*self._command(), "-ffunction-sections", "-fdata-sections", *flags]
        command += [f"-I{include.absolute()}" for include in includes]

        def compile_one(source: Path) -> Path:
            output = folder.absolute() / f"{source.name}.o"
            run_tool([*command, "-c", source.absolute(), "-o", output], f"compile {source}")
            return output

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(compile_one, sources))

    def compile_tree(self, tree: Path, folder: Path) -> list[Path]:
        return self.compile(tree_sources(tree), folder, [tree / "include"])

    def link(
        self,
        objects: Iterable[Path],
        image: Path,
        script: Path = _RUNTIME / "library.ld",
        keep: Sequence[str] = (),
        flags: Sequence[str] = (),
    ) -> Path:
        """Link an ELF that holds everything, or only what the symbols in `keep` reach.

        The first of `keep` is the entry point. Link-time optimisation needs `keep`.
        """
        roots = ["-Wl,--no-gc-sections", "-Wl,-e,0"]
        if keep:
            roots = ["-Wl,--gc-sections", f"-Wl,-e,{keep[0]}"]
            roots += [f"-Wl,-u,{symbol}" for symbol in keep]
        if self.lto:  # the code is generated now, and unused functions must stay separable
            roots += ["-ffunction-sections", "-fdata-sections"]
        inputs = [path.absolute() for path in objects]
        command: list[str | Path] = [*self._command(), "-T", script.absolute(), *roots, *flags]
        command += [*inputs, *self._stand_in_hook(image.parent), *self._libraries(image.parent)]
        command += ["-Wl,-z,noexecstack"]
        run_tool([*command, "-o", image.absolute()], f"link {image.name}")
        return image

    def build(self, sources: Iterable[Path], image: Path, includes: Iterable[Path] = ()) -> Path:
        """Compile the sources beside `image` and link all of them into it."""
        return self.link(self.compile(sources, image.parent, includes), image)

    def build_tree(self, tree: Path, folder: Path) -> Path:
        """Build `folder`/tree.elf. It holds every function, but `lto` may merge private C ones."""
        keep = public_functions(tree) if self.lto else ()
        objects = self.compile_tree(tree, folder)
        return self.link(objects, folder / "tree.elf", keep=keep, flags=["-Wl,--no-gc-sections"])

    @property
    def _settings(self) -> list[str]:
        ours = [f"-O{self.level}", *["-flto"] * self.lto]
        return [*(flag for flag in ours if flag not in self.flags), *self.flags]

    def _command(self) -> list[str]:
        settings = self._settings
        if self.compiler == "zig":  # it has its own spelling of these, in `_target_flags`
            settings = [flag for flag in settings if not flag.startswith(("-mcpu=", "-mfpu="))]
        return [self.program, *self._target_flags(), *settings]

    def _target_flags(self) -> list[str]:
        flags = self.core.compiler_flags(self.compiler)
        if self.compiler == "zig":
            if "-ffixed-r9" in self.flags:  # Zig ignores that flag, and takes it as part of -mcpu
                flags = [flag + "+reserve_r9" * flag.startswith("-mcpu=") for flag in flags]
            # Undo Zig's defaults: a sanitizer, a frame pointer, and no symbols at -Os.
            return ["cc", *flags, "-fno-sanitize=undefined", "-fomit-frame-pointer", "-g"]
        if self.compiler == "clang":
            # One set of flags serves C, assembly and the link, which -Werror must not mind.
            return ["-ffreestanding", "-fshort-enums", "-Qunused-arguments", *flags]
        return flags if _has_newlib(self.program) else ["-ffreestanding", *flags]

    def _stand_in_hook(self, folder: Path) -> list[Path]:
        """An empty hook, if the flags name one. A program's own definition replaces it."""
        if not any("OG_YIELD=" in flag for flag in self.flags):
            return []
        return self.compile([_RUNTIME / "hook.c"], folder / "runtime", flags=["-fno-lto"])

    def _libraries(self, folder: Path) -> list[str | Path]:
        """Linker arguments that supply `memcpy` and the like, which a compiler may call."""
        if self.compiler == "zig":
            return []
        if self.compiler == "gcc" and _has_newlib(self.program):
            has_nano = any(flag.endswith("nano.specs") for flag in self.flags)  # twice is an error
            return ["-nostartfiles"] if has_nano else ["--specs=nano.specs", "-nostartfiles"]
        has_libgcc = self.compiler == "gcc"
        sources = [_RUNTIME / "memory.c", *([] if has_libgcc else [_RUNTIME / "division.c"])]
        objects = self.compile(sources, folder / "runtime", flags=["-fno-lto"])
        return [*objects, "-nostdlib", "-lgcc" if has_libgcc else "-fuse-ld=lld"]


def find_toolchain(
    compiler: str | None = None,
    level: str = "2",
    fpu: bool = False,
    lto: bool = False,
    flags: Sequence[str] = (),
    cpu: str | None = None,
    core: Core = DEFAULT_CORE,
) -> Toolchain:
    """The named compiler, or else arm-none-eabi-gcc if present, or else Zig, set up for `core`.

    `compiler` is one of `COMPILERS`, or the path or command of a GCC or Clang.
    `fpu` asks for hard float even if the core's default is soft float. `cpu` replaces the core's
    -mcpu, to compile for a processor that has no `Core` of its own.
    """
    core = replace(core, hard_float=fpu or core.hard_float, mcpu=cpu or core.mcpu)
    if core.hard_float and core.fpu is None:
        raise UsageError(f"the {core.name} has no floating-point unit. Build with soft float.")
    if level not in LEVELS:
        raise UsageError(f"unknown optimisation level {level!r}. Choose from: {', '.join(LEVELS)}.")
    if compiler is not None and compiler not in COMPILERS:
        path = _locate_own(compiler)
        return Toolchain(_kind_of(path), path, core, level, lto, tuple(flags), by_path=True)
    for name in [compiler] if compiler else ["gcc", "zig"]:
        if program := _locate(name):
            return Toolchain(name, program, core, level, lto, tuple(flags))
    missing = f"the compiler {compiler} was not found" if compiler else "no compiler was found"
    raise UsageError(f"{missing} for Cortex-M.\n  {_INSTALL_ADVICE[compiler]}")


def usual_toolchain(
    options: Options,
    compiler: str | None = None,
    level: str | None = None,
    core: Core | None = None,
    cflags: Sequence[str] = (),
) -> Toolchain:
    """A toolchain with the core and optimisation level that a tree is meant for, unless given."""
    user = UserFlags(tuple(cflags))
    toolchain = find_toolchain(
        compiler,
        level or ("s" if options.small else "2"),
        lto=user.lto,
        flags=[*options.recipe.target.required_flags, *cflags],
        core=user.applied_to(core or core_of(options)),
    )
    toolchain = replace(toolchain, level=user.level(level) or toolchain.level)
    if cflags:
        toolchain.check_flags()
    return toolchain


def host_compiler() -> list[str]:
    """The command that compiles for this machine: `cc` if present, or else Zig."""
    if cc := shutil.which("cc"):
        return [cc]
    if zig := find_zig():
        return [zig, "cc"]
    raise UsageError(
        "no C compiler was found for this machine.\n"
        '  Put cc on PATH, or get Zig\'s compiler with: pip install ".[hil]"'
    )


def find_zig() -> str | None:
    """The compiler inside the `ziglang` package."""
    package = importlib.util.find_spec("ziglang")
    if package is None or package.origin is None:
        return None
    return shutil.which("zig", path=Path(package.origin).parent)


def tree_sources(tree: Path) -> list[Path]:
    sources = [path for path in visible_files(tree / "src") if path.suffix in (".c", ".S")]
    if not sources:
        raise UsageError(f"{tree} has no sources under src/. Make a tree with: opaquegen generate")
    return sources


def public_functions(tree: Path) -> list[str]:
    """The functions that a tree's public headers declare, other than the self-tests."""
    files = visible_files(tree / "include")
    headers = [path for path in files if path.suffix == ".h" and path.name != self_tests.HEADER]
    texts = [header.read_text(encoding="utf-8", errors="replace") for header in headers]
    return [prototype.name for prototype in read_prototypes(texts)]


def run_tool(command: Sequence[str | Path], purpose: str) -> str:
    """Run a program without a shell and return its output. Errors begin "could not `purpose`"."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
    except OSError as error:
        raise UsageError(f"could not {purpose}: {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        lines = (done.stderr + done.stdout).splitlines()[:_ERROR_LINES_SHOWN]
        heading = f"could not {purpose}. {Path(command[0]).name} said:"
        raise UsageError("\n  ".join([heading, *lines]))
    return done.stdout


def _locate(compiler: str) -> str | None:
    if compiler == "zig":
        return find_zig()
    return shutil.which("arm-none-eabi-gcc" if compiler == "gcc" else compiler)


def _locate_own(compiler: str) -> str:
    if program := shutil.which(compiler):
        return str(Path(program).absolute())
    raise UsageError(
        f"unknown compiler {compiler!r}: there is no such program.\n"
        f"  Choose from: {', '.join(COMPILERS)}, or give the path of a GCC or Clang."
    )


@cache
def _kind_of(program: str) -> str:
    """Whether it is "gcc" or "clang", going by the macros that it predefines."""
    macros = run_tool(
        [program, "-dM", "-E", "-x", "c", "-"], f"use {program} as a compiler"
    ).split()
    if "__clang__" in macros:
        return "clang"
    if "__GNUC__" in macros and "__arm__" in macros:
        return "gcc"
    raise UsageError(
        f"{program} is neither Clang nor a GCC for 32-bit Arm.\n"
        "  Give the path of arm-none-eabi-gcc or clang."
    )


@cache
def _has_newlib(gcc: str) -> bool:
    # GCC echoes the bare name of a file that it cannot find.
    found = run_tool([gcc, "-print-file-name=nano.specs"], "ask GCC for its C library")
    return Path(found.strip()).is_absolute()


@cache
def _version(compiler: str, program: str) -> str:
    question = "version" if compiler == "zig" else "-dumpversion"
    return run_tool([program, question], "read the compiler's version").strip()
