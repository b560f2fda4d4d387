"""What the manual points to exists, and the C reference leaves nothing out."""

import re
from itertools import pairwise

import pytest

from opaquegen.hil.toolchain import public_functions
from support.pages import PAGES, inline_tokens, page_name, tokens
from support.tools import ROOT


def anchors(page):
    headings = [text for opening, text in pairwise(tokens(page)) if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", text.content.lower()).replace(" ", "-") for text in headings}


@pytest.mark.quick
@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_its_links_lead_somewhere(page):
    targets = [token.attrs["href"] for token in inline_tokens(page, "link_open")]
    targets += [token.attrs["src"] for token in inline_tokens(page, "image")]
    for target in targets:
        if "://" not in target:
            path, _, anchor = target.partition("#")
            linked = page.parent / path if path else page
            assert linked.exists(), target
            assert not anchor or anchor in anchors(linked), target


def test_the_c_reference_names_every_public_function_and_nothing_else(tree):
    named = set(re.findall(r"\bog_\w+", (ROOT / "docs/c-reference.md").read_text(encoding="utf-8")))
    headers = "".join(path.read_text() for path in (tree() / "include").rglob("*.h"))
    assert set(public_functions(tree())) <= named <= set(re.findall(r"\bog_\w+", headers))


@pytest.mark.quick
@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_the_source_files_that_it_names_exist(page):
    source = re.compile(r"(cli|codegen|docs|hil|reference|templates|tests|tools)/[a-z0-9_./-]*")
    # The architecture page tells its reader to create the files of an example, `toyhash`.
    codes = inline_tokens(page, "code_inline")
    named = [code.content for code in codes if "toyhash" not in code.content]
    assert [path for path in named if source.fullmatch(path) and not (ROOT / path).exists()] == []
