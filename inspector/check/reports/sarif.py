"""SARIF 2.1.0, for code scanning. A bug is an error, a suspect a warning, and advice a note."""

from hashlib import sha256
from pathlib import Path

from inspector.audit.reports.places import Places
from inspector.audit.reports.sarif import ACCEPTED, log_text, message_of, result_of
from inspector.check.report import CheckFinding, CheckReport
from inspector.model.values import Json

_LEVELS = {"bug": "error", "suspect": "warning", "advice": "note"}


def sarif_text(report: CheckReport, root: Path) -> str:
    """Files below `root` are named relative to it, as code scanning wants them."""
    places = Places(report.target, report.url, root)

    def result(finding: CheckFinding) -> dict[str, Json]:
        cause = sha256(f"{finding.rule} {finding.tool} {finding.about}".encode()).hexdigest()
        return result_of(finding, places.located(finding).text, places, report.url or report.target) | {
            "level": _LEVELS[finding.tier],
            "partialFingerprints": {"cause/v1": cause},
        }

    results = [result(each) for each in (*report.bugs, *report.suspects, *report.advice)]
    results += [result(each) | ACCEPTED for each in report.accepted]
    notes = [("note" if report.exercised else "error", report.summary)]
    notes += [("warning", places.in_text(note)) for note in report.notes]
    notes += [
        ("warning", f"Never exercised: {', '.join(tools)}: {places.in_text(reason)}")
        for reason, tools in report.unexercised.items()
    ]
    invocation = {
        # Without this, a dead page would read as a clean scan.
        "executionSuccessful": report.exercised > 0,
        "toolExecutionNotifications": [
            {"level": level, "message": message_of(text)} for level, text in notes
        ],
    }
    return log_text({"results": results, "invocations": [invocation]})
