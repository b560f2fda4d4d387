"""Edits to one function of a generated tree's assembly."""

import re
from itertools import pairwise


def assembly_files(tree):
    return {f"src/{path.name}": path.read_text() for path in sorted(tree.glob("src/*.S"))}


def instructions(files, symbol):
    """The lines of a function, without comments or frame information, and with single spaces."""
    body = _function(files, symbol)[1][1]
    lines = (" ".join(line.partition("@")[0].split()) for line in body.splitlines())
    return [line for line in lines if line and not line.startswith(".cfi_")]


def with_instructions(files, symbol, lines):
    path, found = _function(files, symbol)
    text = files[path][: found.start(1)] + "\n".join(lines) + "\n" + files[path][found.end(1) :]
    return files | {path: text}


def edited(files, symbol, pattern, replacement, which=0):
    """Replace one match of the pattern in a function. In both, "; " separates instructions."""
    body = "; ".join(instructions(files, symbol)) + "; "
    found = list(re.finditer(pattern, body))[which]
    changed = body[: found.start()] + found.expand(replacement) + body[found.end() :]
    assert changed != body
    return with_instructions(files, symbol, changed.split("; "))


def with_harmless_swap(files, symbol):
    """Exchange a multiplication and the next instruction, where they share no register."""
    lines = instructions(files, symbol)
    for at, (first, second) in enumerate(pairwise(lines)):
        ours, theirs = (set(re.findall(r"\b(?:r\d+|lr)\b", line)) for line in (first, second))
        if first.startswith("umaal") and second.startswith(("ldr", "str")) and not ours & theirs:
            return with_instructions(files, symbol, [*lines[:at], second, first, *lines[at + 2 :]])
    raise AssertionError(f"{symbol} has no such pair")


def mutated(draw, lines, registers=13):
    """Drop, repeat or move an instruction, or change one register, number or flag in it."""
    at = draw.randrange(len(lines) - 1)
    line, following = lines[at : at + 2]
    mnemonic, _, rest = line.partition(" ")
    token = draw.choice(list(re.finditer(r"r\d+|lr|(?<=#)\d+|$", line)))
    other = (
        str(int(token[0]) + draw.choice([1, 4]))
        if token[0].isdigit()
        else f"r{draw.randrange(registers)}"
    )
    flipped = mnemonic[:-1] if mnemonic.endswith("s") else mnemonic + "s"
    changes = [
        [following],
        [line, line, following],
        [following, line],
        [line[: token.start()] + other + line[token.end() :], following],
        [f"{flipped} {rest}", following],
    ]
    return lines[:at] + draw.choice(changes) + lines[at + 2 :]


def write_files(tree, files):
    for path, text in files.items():
        (tree / path).write_text(text)


def _function(files, symbol):
    pattern = re.compile(rf"^FUNCTION {symbol}\n(.*?)^END {symbol}$", re.DOTALL | re.MULTILINE)
    [match] = [(path, found) for path, text in files.items() if (found := pattern.search(text))]
    return match
