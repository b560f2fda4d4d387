"""Formulas come in many kinds of file and of callable."""

import re
import subprocess
from functools import cache, lru_cache, partial, wraps

import pytest

from opaquegen.codegen import analyze
from opaquegen.codegen.emitted.loading import Loader
from opaquegen.codegen.formulas import tracer
from opaquegen.codegen.formulas.naming import c_identifier
from opaquegen.errors import UsageError
from support.limits import huge_file
from support.tools import needs

pytestmark = pytest.mark.quick


def scaled(k, a, offset, b):
    return k * a + offset + b


def plain(a, b):
    return scaled(3, a, 1, b)


@wraps(plain)
def decorated(*arguments):
    return plain(*arguments)


class Scaler:
    def __call__(self, a, b):
        return plain(a, b)


@pytest.mark.parametrize(
    "formula",
    [
        *(partial(plain), partial(scaled, 3, offset=1), partial(cache(scaled), 3, offset=1)),
        *(cache(plain), lru_cache(8)(plain), decorated, Scaler(), Scaler().__call__),
    ],
)
def test_any_callable_written_in_python(formula):
    assert analyze(formula).run({"a": 5, "b": 7}) == {"out": 23}


def test_a_cached_helper_is_named():
    with pytest.raises(UsageError, match="Remove any functools cache"):
        analyze(lambda a: cache(plain)(a, a))


def test_a_modulus_may_be_text():
    assert analyze(plain, modulus="2^127-1").c_source() == (
        analyze(plain, modulus=2**127 - 1).c_source()
    )


SOURCE = (
    "from functools import *\n# Zeleňák\n@lru_cache\ndef f(a):\n    return a + a\ng = partial(f)\n"
)


@pytest.mark.parametrize("name", ["f", "g"])
def test_a_file_with_a_bom_and_crlf(tmp_path, name):
    (tmp_path / "f.py").write_text(SOURCE, "utf-8-sig", newline="\r\n")
    assert analyze(Loader().formula(f"{tmp_path}/f.py:{name}")).run({"a": 4}) == {"out": 8}


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda path: path.write_text(SOURCE, "utf-16"), "UTF-16.*save it as UTF-8"),
        (lambda path: path.write_text("name = 'café'", "cp1252"), "Save the file as UTF-8"),
        (huge_file, "larger than 1 MiB"),
    ],
)
def test_a_file_that_cannot_be_read(tmp_path, save, message):
    save(tmp_path / "f.py")
    with pytest.raises(UsageError, match=message):
        Loader().formula(f"{tmp_path}/f.py:f")


@pytest.mark.parametrize("compiler", ["cc", "clang", "arm-none-eabi-gcc"])
def test_no_macro_of_the_headers_is_used_as_a_name(compiler):
    needs(compiler)
    command = [compiler, "-std=gnu2x", "-ffreestanding", "-dM", "-E", "-"]
    source = "#include <stddef.h>\n#include <stdint.h>\n"
    listing = subprocess.run(command, input=source, capture_output=True, text=True, check=True)
    macros = re.findall(r"#define (\w+)", listing.stdout)
    assert "WCHAR_MAX" in macros
    assert [name for name in macros if c_identifier(name) == name] == []


def test_a_formula_that_never_ends(monkeypatch):
    def endless(a):
        while True:
            a = a + a

    monkeypatch.setattr(tracer, "MOST_OPERATIONS", 500)
    with pytest.raises(UsageError, match="over 500 operations"):
        analyze(endless)


def test_an_async_formula():
    async def later(a):
        return a

    with pytest.raises(UsageError, match="cannot be async"):
        analyze(later)
