"""JUnit XML: one test case for each scenario."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from inspector.model.text import printable
from inspector.scenarios.runner import ScenarioResult
from inspector.scenarios.suite import SuiteResult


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
    lines = [
        f"{'ok    ' if step.passed else 'FAILED'} {step.file}:{step.line} {step.label}"
        for step in scenario.steps
    ]
    # Jenkins and GitLab attach a file that is named this way.
    lines += [f"[[ATTACHMENT|{scenario.recording}]]"] if scenario.recording else []
    SubElement(case, "system-out").text = "\n".join(lines)
    return case
