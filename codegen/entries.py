"""The public entry points, which call a function's body and then wipe what it left behind."""

from collections.abc import Mapping, Sequence

from opaquegen import __version__
from opaquegen.codegen import wipe_depths
from opaquegen.codegen.parts.part import Recipe
from opaquegen.codegen.prototypes import Prototype, read_prototypes
from opaquegen.codegen.render import Files

MARK_PREFIX, MARK_SEPARATOR, NO_WIPE = "og_tree_", "__", "no-wipe"

_LINE_WIDTH = 100


def entry_files(recipe: Recipe, files: Mapping[str, str]) -> Files:
    """Entries for the functions that the public headers among `files` declare."""
    headers = sorted(path for path in files if path.startswith("include/"))
    # og_wipe reads no secret, so it leaves none.
    functions = [f for f in read_prototypes(files[p] for p in headers) if f.name != "og_wipe"]
    context = {"functions": functions, "declaration": declaration, "body_call": body_call}
    return recipe.target.entry_files(wipe=recipe.wipe, **context) | recipe.render(
        "common",
        *("src/og_bodies.h", "src/og_secret.h", *["src/og_wipe_depths.h"] * recipe.wipe),
        public_headers=[path.removeprefix("include/") for path in headers],
        depths=wipe_depths.depths(recipe, [function.name for function in functions]),
        build_classes=wipe_depths.BUILD_CLASSES,
        mark=_mark(recipe),
        **context,
    )


def mark_word(text: str) -> str:
    """A version or an option, as a mark spells it."""
    return text.replace(".", "_").replace("-", "_")


def _mark(recipe: Recipe) -> str:
    """The symbol by which a linked image says what kind of tree it was built from."""
    words = [__version__, recipe.target.name, recipe.profile, recipe.scalar_reduction]
    words += [NO_WIPE] * (not recipe.wipe)
    words += [f"r{number}" for number in recipe.target.reserved]
    return MARK_PREFIX + MARK_SEPARATOR.join(map(mark_word, words))


def declaration(function: Prototype, suffix: str = "") -> str:
    parameters = [parameter.declaration for parameter in function.parameters]
    return _wrapped(f"{function.result} {function.name}{suffix}", parameters or ["void"])


def body_call(function: Prototype, prefix: str) -> str:
    arguments = [parameter.name for parameter in function.parameters]
    return _wrapped(f"{prefix}{function.name}_body", arguments)


def _wrapped(head: str, items: Sequence[str]) -> str:
    """`head(items)`, with continuation lines aligned under the first item."""
    lines = [f"{head}({''.join(items[:1])}"]
    for item in items[1:]:
        if len(f"{lines[-1]}, {item});") <= _LINE_WIDTH:
            lines[-1] += f", {item}"
        else:
            lines[-1] += ","
            lines.append(" " * len(f"{head}(") + item)
    return "\n".join(lines) + ")"
