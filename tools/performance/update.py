"""Measures every tree, and rewrites the record, the plot and each table of figures in the docs."""

from pathlib import Path
from tempfile import TemporaryDirectory

from opaquegen.codegen import generate
from opaquegen.hil.bench.library import Library
from opaquegen.hil.toolchain import usual_toolchain
from tools.performance.plot import PLOT, draw
from tools.performance.record import SUBJECTS, Measurement, Subject, measure, write_record
from tools.performance.tables import pages, with_figures


def _generate_and_measure(subject: Subject) -> Measurement:
    toolchain = usual_toolchain(subject.options, "gcc")
    with TemporaryDirectory() as scratch:
        tree, folder = Path(scratch, "tree"), Path(scratch, "build")
        generate(tree, subject.options)
        library = Library(tree, toolchain, toolchain.compile_tree(tree, folder), folder)
        return measure(library, subject.sections)


def update_figures(root: Path) -> None:
    record = {}
    for name, subject in SUBJECTS.items():
        print(f"Measuring {name}", flush=True)
        record[name] = _generate_and_measure(subject)
    texts = {page: with_figures(page.read_text(encoding="utf-8"), record) for page in pages(root)}
    draw(record, root / PLOT)
    write_record(root, record)
    for page, text in texts.items():
        page.write_text(text, encoding="utf-8", newline="\n")
