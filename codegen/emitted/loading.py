"""Finds a formula by its reference, FILE.py:FUNCTION, and the reference of a formula."""

import inspect
import os
import sys
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from opaquegen.codegen.formulas.trace import definition_of
from opaquegen.errors import UsageError
from opaquegen.user_files import MIB, read_limited

LARGEST_FILE = 1 * MIB

_MODULE_PREFIX = "opaquegen_user_formula"
_running: ContextVar[Path | None] = ContextVar("the file that is being run", default=None)


def refuse_while_loading() -> None:
    """A file that emits as it is run would rewrite a folder in the middle of its check."""
    if path := _running.get():
        raise UsageError(
            f"{path.name} emits code when it is run for its formulas. Move that call under "
            '`if __name__ == "__main__":`.'
        )


def _new_module(path: Path) -> ModuleType:
    """A module for the file, which can import those beside it, and its package if it is in one."""
    module = ModuleType(f"{_MODULE_PREFIX}_{len(sys.modules)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their annotations up here
    packages = list(takewhile(lambda up: (up / "__init__.py").is_file(), path.resolve().parents))
    module.__package__ = ".".join(folder.name for folder in reversed(packages))
    sys.path += [str(path.parent), *(str(outermost.parent) for outermost in packages[-1:])]
    return module


def _run_file(path: Path) -> ModuleType:
    try:
        source = read_limited(path, LARGEST_FILE)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    if b"\0" in source:
        raise UsageError(
            f"{path} has zero bytes, as text saved in UTF-16 does. Python cannot read that: "
            "save it as UTF-8."
        )
    module, running = _new_module(path), _running.set(path)
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except SyntaxError as error:
        place = f"{Path(error.filename or path).name}:{error.lineno or 1}"
        advice = ". Save the file as UTF-8." if "can't decode" in error.msg else ""
        raise UsageError(f"{place}: {error.msg}{advice}") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f.lineno for f in reversed(frames) if f.filename == str(path)), 1)
        raise UsageError(f"{path.name}:{line}: {type(error).__name__}: {error}") from error
    finally:
        _running.reset(running)
    return module


def _imported(path: Path) -> ModuleType | None:
    """The module that the program itself imported from this file, if it did."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        is_alike = isinstance(file, str) and file.endswith(path.name)
        if is_alike and not name.startswith(_MODULE_PREFIX) and Path(str(file)).resolve() == path:
            return module
    return None


class Loader:
    """Runs each file once, as an import would."""

    def __init__(self, *, reuse_imports: bool = False) -> None:
        """`reuse_imports` lets a program get back its own functions and dataclasses, not copies."""
        self._modules: dict[Path, ModuleType] = {}
        self._reuse_imports = reuse_imports

    def formula(self, reference: str) -> Callable[..., Any]:
        file, _, name = reference.rpartition(":")
        if not file or not name.isidentifier() or "\0" in file:
            raise UsageError(f"{reference!r} names no formula. Write FILE.py:FUNCTION.")
        if (path := Path(os.path.realpath(file))) not in self._modules:
            imported = _imported(path) if self._reuse_imports else None
            self._modules[path] = imported or _run_file(Path(file))
        module = self._modules[path]
        function: Callable[..., Any] | None = getattr(module, name, None)
        if not callable(function) or inspect.isclass(function):
            own = [
                key
                for key, value in vars(module).items()
                if inspect.isroutine(value)
                and getattr(value, "__module__", None) == module.__name__
            ]
            raise UsageError(
                f"{file} has no function {name}. It defines: {', '.join(own) or 'none'}."
            )
        return function


def reference_to(function: Callable[..., Any]) -> str | None:
    """None unless the function has a name at the top level of the file that defines it."""
    names = definition_of(function).__globals__
    found = [name for name, value in names.items() if value is function]
    return f"{names['__file__']}:{found[0]}" if found and names.get("__file__") else None
