"""What the Audit view asks before it probes or writes a file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from inspector.audit.findings import Finding, Report
from inspector.files.atomic_write import save_text
from inspector.gui.dialogs.base import Dialog, answer_of, choose_file
from inspector.gui.widgets.controls import Label
from inspector.gui.window_context import WindowContext
from inspector.probe.reproduce import reproduction, scenario_name


async def ask_to_probe(parent: QWidget) -> bool | None:
    """Returns whether writes are allowed; None if there is to be no probe."""
    words = Label(
        "A probe opens the target on fresh pages and calls its read-only tools with generated input. "
        "Its recording then opens here, in place of the live page.",
        wrap=True,
    )
    writes = QCheckBox("Call the tools that can write, too")
    warning = Label(
        "These calls are real, so use test data. No confirmation is approved.", "small", "muted", wrap=True
    )
    wanted = await answer_of(Dialog(parent, "Probe the tools", "Probe", words, writes, warning))
    return writes.isChecked() if wanted else None


async def save_scenario(context: WindowContext, finding: Finding) -> None:
    start = context.folder / scenario_name(finding)
    if path := await choose_file(context.window, "Save as scenario", start, "Scenarios (*.yaml)", save=True):
        _save(context, path, await context.read(lambda own: reproduction(own, finding, path.parent)))


async def export(
    context: WindowContext, report: Report | None, name: str, render: Callable[[Report], str]
) -> None:
    start = context.folder / name
    kinds = f"Reports (*{start.suffix})"
    if report and (path := await choose_file(context.window, "Export the audit", start, kinds, save=True)):
        _save(context, path, render(report))


def _save(context: WindowContext, path: Path, text: str) -> None:
    save_text(path, text)
    context.announced.emit(f"Saved {path}")
