"""Judges the calls that a scenario made."""

from inspector.audit.auditor import audit_recording
from inspector.model.settings import Settings
from inspector.recording.reader import Recording
from inspector.scenarios.runner import ScenarioResult
from inspector.scenarios.scenario import StepResult

# These concern the whole page, but it may take a scenario's steps to bring them about.
_CAUSED_BY_STEPS = ("registration-rejected", "tool-churn")


def audit_scenario(result: ScenarioResult, settings: Settings) -> None:
    """Adds a step for each finding about the run. An error fails the scenario, at the line that caused it."""
    if result.error or result.recording is None:
        return
    with Recording.open(result.recording) as recording:
        report = audit_recording(recording, settings.audit)
    played = list(result.steps)
    for finding in report.findings:
        if (finding.step is None and finding.rule not in _CAUSED_BY_STEPS) or not played:
            continue
        cause = next((step for step in played if finding.step in step.recorded), played[-1])
        failed = finding.severity == "error"
        label = f"audit {finding.rule} {finding.tool or ''}".strip()
        result.steps.append(
            StepResult(
                passed=not failed,
                action="audit",
                label=label if failed else f"{label} (warning): {finding.message}",
                message="\n".join([finding.message, *finding.evidence, finding.repair]) if failed else "",
                file=cause.file,
                line=cause.line,
            )
        )
        if failed:
            result.passed, result.exit_code = False, max(result.exit_code, 1)
