"""JUnit XML: one test case for each scenario."""

import textwrap
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from inspector.analysis.change_summary import summarize
from inspector.analysis.step_remarks import badges_of_report, remarks_on
from inspector.model.text import printable
from inspector.scenarios.runner import ScenarioResult
from inspector.scenarios.scenario import StepResult
from inspector.scenarios.suite import SuiteResult

_MOST_LINES = 5


def junit_xml(suite: SuiteResult) -> str:
    errors = sum(scenario.exit_code > 1 for scenario in suite.scenarios)
    totals = {
        "name": "webmcp-inspector",
        "tests": str(len(suite.scenarios)),
        "failures": str(len(suite.failed) - errors),
        "errors": str(errors),
        "time": f"{suite.seconds:.3f}",
    }
    root = Element("testsuites", totals)
    cases = SubElement(root, "testsuite", totals, skipped="0", timestamp=f"{suite.started:%Y-%m-%dT%H:%M:%S}")
    cases.extend([_case(scenario) for scenario in suite.scenarios])
    return xml_text(root)


def xml_text(root: Element) -> str:
    indent(root)
    # XML has no way to hold a control character, escaped or not.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{printable(tostring(root, encoding="unicode"))}\n'


def _case(scenario: ScenarioResult) -> Element:
    file = Path(scenario.file).as_posix()
    case = Element("testcase", name=scenario.name, classname=file, file=file, time=f"{scenario.seconds:.3f}")
    if not scenario.passed:
        first = next(iter(scenario.failures), None)
        if first and first.file == scenario.file:
            case.set("line", str(first.line))
        message = (first.message if first else scenario.error or "").partition("\n")[0]
        kind = "error" if scenario.exit_code > 1 else "failure"
        SubElement(case, kind, message=message).text = scenario.explanation
    lines = [line for step in scenario.steps for line in _step_lines(step)]
    # Jenkins and GitLab attach a file that is named this way.
    lines += [f"[[ATTACHMENT|{scenario.recording}]]"] if scenario.recording else []
    SubElement(case, "system-out").text = "\n".join(lines)
    errors = [
        f"{step.file}:{step.line} {step.label}: {remark.label} {remark.text}"
        for step in scenario.acting_steps
        for remark in remarks_on(step.report)
        if remark.concern == "bad"
    ]
    if errors:
        SubElement(case, "system-err").text = "\n".join(errors)
    return case


def _step_lines(step: StepResult) -> list[str]:
    report = step.report
    badges = "".join(f" ({badge.text})" for badge in badges_of_report(report))
    details = [f"{remark.label:<10}{remark.text}" for remark in remarks_on(report)]
    details += [f"{'late':<10}{line}" for line in summarize(report.late_changes)[:_MOST_LINES]]
    heading = f"{'ok    ' if step.passed else 'FAILED'} {step.file}:{step.line} {step.label}{badges}"
    return [heading, *(textwrap.indent(detail, " " * 7) for detail in details)]
