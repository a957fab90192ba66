"""JUnit XML: one test case for the page, and one for each tool."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from inspector.check.report import PAGE, CheckReport
from inspector.scenarios.reports.junit import xml_text


def junit_xml(report: CheckReport, root: Path) -> str:
    report = report.located(root)
    # A tool whose registration was refused has findings, though the page never offered it.
    names = [tool.name for tool in report.tools] + [each.tool for each in (*report.bugs, *report.suspects)]
    cases = [_case(report, name) for name in dict.fromkeys([None, *names])]
    totals = {
        "name": "webmcp-inspector check",
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": "0",
        "time": f"{report.seconds:.3f}",
    }
    suites = Element("testsuites", totals)
    skipped = sum(case.find("skipped") is not None for case in cases)
    SubElement(suites, "testsuite", totals, skipped=str(skipped)).extend(cases)
    return xml_text(suites)


def _case(report: CheckReport, tool: str | None) -> Element:
    case = Element("testcase", name=PAGE if tool is None else tool, classname=report.target)
    bugs = [bug for bug in report.bugs if bug.tool == tool]
    coverage = next((each for each in report.tools if each.name == tool), None)
    if bugs:
        failure = SubElement(case, "failure", message=bugs[0].message, type=bugs[0].rule)
        failure.text = "\n\n".join(bug.text for bug in bugs)
    elif tool is None and not report.exercised:
        SubElement(case, "failure", message=report.summary).text = "\n".join(report.notes)
    elif tool is not None and not (coverage and coverage.exercised):
        SubElement(case, "skipped", message=(coverage and coverage.reason) or "It was never called.")
    lines = [report.mode_note, *report.remarks, report.summary] if tool is None else []
    lines += [f"Suspect: {each.text}" for each in report.suspects if each.tool == tool]
    # Jenkins and GitLab attach a file that is named this way, so a page's text must not name one.
    lines = [line.replace("[[ATTACHMENT|", "[ [ATTACHMENT|") for line in lines]
    lines += [f"[[ATTACHMENT|{path}]]" for bug in bugs for path in (bug.reproduction, bug.recording) if path]
    if lines:
        SubElement(case, "system-out").text = "\n".join(lines)
    return case
