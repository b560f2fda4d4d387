"""Reads a formula from the file that a user names on the command line."""

import inspect
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from opaquegen.errors import UsageError
from opaquegen.user_files import MIB, read_limited

LARGEST_FILE = 1 * MIB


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
    module = ModuleType("opaquegen_user_formula")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their annotations up here
    sys.path.append(str(path.parent))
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
    return module


def load_formula(reference: str) -> Callable[..., Any]:
    """The function that "FILE.py:FUNCTION" names. The file is run, as an import would run it."""
    file, _, name = reference.rpartition(":")
    if not file or not name.isidentifier():
        raise UsageError(f"{reference!r} names no formula. Write FILE.py:FUNCTION.")
    module = _run_file(Path(file))
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function) or inspect.isclass(function):
        own = [
            key
            for key, value in vars(module).items()
            if inspect.isroutine(value) and getattr(value, "__module__", None) == module.__name__
        ]
        raise UsageError(f"{file} has no function {name}. It defines: {', '.join(own) or 'none'}.")
    return function
