"""The manual's pages, parsed."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from support.tools import ROOT

README = ROOT / "README.md"
EXAMPLES = [ROOT / "examples/README.md", ROOT / "examples/tabby/README.md"]
PAGES = [*sorted(ROOT.glob("*.md")), *EXAMPLES, *sorted(ROOT.glob("docs/*.md"))]


@dataclass(frozen=True)
class Snippet:
    place: str
    language: str
    title: str | None  # the name of the file that the reader is to save it as
    text: str


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def inline_tokens(page, kind):
    return [child for token in tokens(page) for child in token.children or [] if child.type == kind]


def snippets(page):
    for token in tokens(page):
        if token.type in ("fence", "code_block"):
            title = re.search(r'title="([\w./-]+)"', token.info)
            place = f"{page_name(page)}:{token.map[0] + 1}"
            yield Snippet(place, token.info.partition(" ")[0], title and title[1], token.content)
