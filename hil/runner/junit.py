"""A report as JUnit XML: one test case for each operation."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from opaquegen.hil.runner.report import Report


def junit_xml(report: Report, board: str, seconds: float, error: str | None = None) -> bytes:
    """`error` is why the run ended without a verdict, if it did."""
    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", name=_text(f"opaquegen hil on {board}"))
    SubElement(SubElement(suite, "properties"), "property", name="seed", value=str(report.seed))

    def add_case(name: str) -> Element:
        return SubElement(suite, "testcase", classname=_text(f"hil.{board}"), name=name)

    for operation, tally in report.tallies.items():
        case = add_case(operation)
        if failure := tally.first_failure:
            detail = SubElement(case, "failure", message=_text(failure.reason))
            detail.text = _text(f"{failure.describe()}\nseed {report.seed}")
    for reason, number in report.skipped.items():
        SubElement(add_case(f"skipped: {reason}"), "skipped", message=f"{number} skipped")
    if error:
        SubElement(add_case("run"), "error", message=_text(error))
    elif not report.tallies:
        SubElement(add_case("run"), "failure", message="nothing was checked")

    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
    for attribute, path in (counted | {"skipped": "*/skipped"}).items():
        suite.set(attribute, str(len(suite.findall(path))))
    suite.set("time", f"{seconds:.3f}")
    indent(suites)
    document: bytes = tostring(suites, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _text(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
