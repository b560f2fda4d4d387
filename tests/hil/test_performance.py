"""No tree is worse than its recorded figures or its budget, and the docs quote the record.

After a deliberate change, record again with `python -m tools.regenerate figures`.
"""

import json
from dataclasses import asdict

import pytest

from support.tools import ROOT
from tools.performance.plot import PLOT, describe
from tools.performance.record import (
    FAST,
    FPU,
    PORTABLE,
    SMALL,
    SUBJECTS,
    measure,
    read_record,
)
from tools.performance.tables import CLIENT, LOGIN, pages, with_figures

REGISTRATION, SERVER = "OPAQUE client registration", "OPAQUE server login"
FLASH_CACHE = 1_024  # of an STM32F4

BUDGETS = {
    FAST: {
        ("cycles", LOGIN): 3_000_000,
        ("cycles", REGISTRATION): 1_850_000,
        ("cycles", SERVER): 2_120_000,
        ("stack", CLIENT): 2_712,
        ("flash", CLIENT): 24_576,
        ("cycles", "og_fe_mul_regs"): 174,
        ("cycles", "og_fe_sqr_regs"): 109,
        ("cycles", "og_ristretto255_mul"): 580_000,
        ("cycles", "og_ristretto255_mul_base"): 215_000,
        ("cycles", "og_scalar_invert"): 50_000,
        ("cycles", "og_sha512_compress"): 9_000,
        ("cycles", "og_x25519"): 441_115,
        ("cycles", "CPace on x25519, one party"): 1_300_000,
        ("cycles", "AuCPace server login, partial, plain salt"): 1_350_000,
        ("cycles", "Argon2id per KiB and pass"): 10_000,
        ("loops", "og_argon2id_compress"): FLASH_CACHE,
        ("loops", "og_sha512_compress"): FLASH_CACHE,
        ("stack", "Argon2id per KiB and pass"): 2_048,
    },
    FPU: {
        ("cycles", LOGIN): 2_930_000,
        ("cycles", REGISTRATION): 1_750_000,
        ("cycles", SERVER): 2_070_000,
        ("stack", CLIENT): 3_072,
        ("flash", CLIENT): 24_576,
        ("cycles", "og_x25519"): 430_000,
        ("cycles", "Argon2id per KiB and pass"): 10_000,
    },
    SMALL: {
        ("cycles", LOGIN): 5_000_000,
        ("cycles", REGISTRATION): 3_000_000,
        ("cycles", SERVER): 3_500_000,
        ("stack", CLIENT): 1_664,
        ("flash", CLIENT): 12_288,
    },
    PORTABLE: {
        ("cycles", LOGIN): 11_000_000,
        ("stack", CLIENT): 4_096,
        ("flash", CLIENT): 28_672,
    },
}


@pytest.fixture(scope="module")
def record():
    return read_record(ROOT)


@pytest.fixture(scope="module")
def measured(bench_library, built_once, record):
    def provide(name):
        subject = SUBJECTS[name]
        library = bench_library(compiler="gcc", **asdict(subject.options))
        if library.toolchain.description != record[name]["toolchain"]:
            pytest.skip(f"the figures are those of {record[name]['toolchain']}")

        def save(folder):
            (folder / "figures.json").write_text(json.dumps(measure(library, subject.sections)))

        return json.loads((built_once(f"figures {name}", save) / "figures.json").read_text())

    return provide


def by_kind_and_row(measurement):
    kinds = ("cycles", "stack", "flash", "loops")
    return {(kind, row): value for kind in kinds for row, value in measurement[kind].items()}


def excesses(measurement, limits):
    now = by_kind_and_row(measurement)
    return {key: f"{now[key]:,} > {limit:,}" for key, limit in limits.items() if now[key] > limit}


def slow_except_the_default_tree(names):
    return [pytest.param(name, marks=() if name == FAST else pytest.mark.slow) for name in names]


@pytest.mark.parametrize("name", slow_except_the_default_tree(SUBJECTS))
def test_no_figure_is_1_percent_worse_than_recorded(name, measured, record):
    recorded = by_kind_and_row(record[name])
    assert by_kind_and_row(measured(name)).keys() == recorded.keys()
    limits = {key: value * 101 // 100 for key, value in recorded.items()}
    assert excesses(measured(name), limits) == {}


@pytest.mark.parametrize("name", slow_except_the_default_tree(BUDGETS))
def test_each_tree_keeps_its_budget(name, measured):
    assert excesses(measured(name), BUDGETS[name]) == {}


@pytest.mark.quick
def test_the_docs_quote_the_record(record):
    texts = {page.name: page.read_text(encoding="utf-8") for page in pages(ROOT)}
    assert [name for name, text in texts.items() if with_figures(text, record) != text] == []
    assert f"{record[FAST]['cycles'][LOGIN]:,}" in texts["performance.md"]
    assert describe(record) in (ROOT / PLOT).read_text(encoding="utf-8")
