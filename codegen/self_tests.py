"""`self_test.h`, and the functions in it for each of a tree's parts.

A self-test calls the public functions as an application would, and handles no secret. So it has no
wiping entry, and is no subject of the secret checks.
"""

from collections.abc import Mapping
from functools import cache

from opaquegen.codegen.parts.part import Recipe, SelfTest
from opaquegen.codegen.render import Files

HEADER = "self_test.h"


def self_test_files(recipe: Recipe) -> Files:
    tests = {part.name: part.self_test for part in recipe.parts if part.self_test}
    files = recipe.render(
        "self_test", f"include/opaquegen/{HEADER}", "src/og_known_answer.h", tests=tests
    )
    for name, test in tests.items():
        path = f"src/og_{name}_self_test.c"
        files |= recipe.render(name, path, values=_values(test), names=test.names)
    return files


@cache
def _values(test: SelfTest) -> Mapping[str, bytes]:
    return test.values()
