"""What the Audit view asks before it checks, probes or writes a file."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from inspector.audit.findings import Finding, Report
from inspector.audit.reports.sarif import sarif_text
from inspector.check.report import CheckReport
from inspector.check.reports.audit_html import audit_html
from inspector.check.reports.formats import FORMATS
from inspector.check.run import DEFAULT_SECONDS
from inspector.files.atomic_write import save_text
from inspector.gui.dialogs.base import Dialog, answer_of, choose_file
from inspector.gui.widgets.controls import Label
from inspector.gui.widgets.layouts import STRETCH, row
from inspector.gui.window_context import WindowContext
from inspector.probe.reproduce import reproduction, scenario_name

_REAL_CALLS = "These calls are real, so use test data. No confirmation is approved."


async def ask_to_check(parent: QWidget, target: str) -> tuple[bool, int] | None:
    """Returns whether writes are allowed, and the seconds; None if there is to be no check."""
    seconds = QSpinBox(minimum=1, maximum=86_400, value=DEFAULT_SECONDS, suffix=" s")
    seconds.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    seconds.setAccessibleName("Seconds")
    writes = QCheckBox("Let writes reach the server")
    members = (
        Label(target, "code", "muted", wrap=True),
        row(Label("Stop after"), seconds, STRETCH),
        writes,
        Label(_REAL_CALLS, "small", "muted", wrap=True),
    )
    wanted = await answer_of(Dialog(parent, "Check the site", "Check", *members))
    return (writes.isChecked(), seconds.value()) if wanted else None


async def ask_to_probe(parent: QWidget) -> bool | None:
    """Returns whether writes are allowed; None if there is to be no probe."""
    words = Label(
        "A probe opens the target on fresh pages and calls its read-only tools with generated input. "
        "Its recording then opens here, in place of the live page.",
        wrap=True,
    )
    writes = QCheckBox("Call the tools that can write, too")
    warning = Label(_REAL_CALLS, "small", "muted", wrap=True)
    wanted = await answer_of(Dialog(parent, "Probe the tools", "Probe", words, writes, warning))
    return writes.isChecked() if wanted else None


async def save_scenario(context: WindowContext, finding: Finding) -> None:
    start = context.folder / scenario_name(finding)
    if path := await choose_file(context.window, "Save as scenario", start, "Scenarios (*.yaml)", save=True):
        _save(context, path, await context.read(lambda own: reproduction(own, finding, path.parent)))


async def export_audit(context: WindowContext, report: Report, kind: str) -> None:
    if not (path := await _choose_report(context, "audit", kind)):
        return
    if kind == "html":
        _save(context, path, await context.read(lambda own: audit_html(report, own, path.parent)))
    else:
        _save(context, path, sarif_text(report, context.folder))


async def export_check(context: WindowContext, report: CheckReport, kind: str) -> None:
    if path := await _choose_report(context, "check", kind):
        _save(context, path, FORMATS[kind](report, context.folder))


async def _choose_report(context: WindowContext, name: str, kind: str) -> Path | None:
    start = context.folder / f"{name}.{'xml' if kind == 'junit' else kind}"
    kinds = f"Reports (*{start.suffix})"
    return await choose_file(context.window, f"Export the {name}", start, kinds, save=True)


def _save(context: WindowContext, path: Path, text: str) -> None:
    save_text(path, text)
    context.announced.emit(f"Saved {path}")
