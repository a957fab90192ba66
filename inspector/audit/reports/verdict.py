"""The line that an audit ends with. It never claims more than was tried."""

from typing import Literal, NamedTuple

from inspector.audit.findings import Report
from inspector.model.text import counted


class Verdict(NamedTuple):
    text: str
    concern: Literal["good", "warn", "bad", "plain"]


def verdict_of(report: Report) -> Verdict:
    """Only a probe that exercised every tool, and found nothing amiss, is good."""
    probe, summary = report.probe, report.summary
    if not report.tools:
        return Verdict(f"{summary}: the page offered no tool", "bad")
    if probe is None:
        scope = "" if report.calls else ": definitions only"
        return Verdict(summary + scope, "plain" if report.passed else "bad")
    if probe.not_exercised:
        tried = counted(len(probe.exercised), "tool")
        summary += f", with only {tried} exercised" if probe.exercised else ", with no tool exercised"
    if not report.passed:
        return Verdict(summary, "bad")
    has_warnings = any(finding.severity == "warning" for finding in report.findings)
    return Verdict(summary, "warn" if has_warnings or probe.not_exercised or not probe.complete else "good")
