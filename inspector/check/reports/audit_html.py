"""An audit's HTML page with its reproductions, which the audit's own package cannot write."""

from pathlib import Path

from inspector.audit.findings import Finding, Report
from inspector.audit.reports.html import ScenarioFile, html_text
from inspector.model.errors import InputError
from inspector.probe.reproduce import reproduction, scenario_name
from inspector.recording.reader import Recording


def audit_html(report: Report, recording: Recording, folder: Path) -> str:
    """The scenarios name their target relative to `folder`, where the page will be."""

    def scenario_for(finding: Finding) -> ScenarioFile | None:
        if finding.severity == "info":
            # No scenario fails on a mere suggestion.
            return None
        try:
            return ScenarioFile(scenario_name(finding), reproduction(recording, finding, folder))
        except InputError:
            # A finding about a definition has no steps.
            return None

    return html_text(report, scenario_for)
