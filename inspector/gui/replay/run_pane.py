"""One of the two runs at one step: the page, and what the step changed."""

from collections.abc import Mapping
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from inspector.analysis.step_effects import muted_paths, report_at
from inspector.analysis.step_remarks import badges_of_step, pending_work
from inspector.gui import theme
from inspector.gui.details import change_rows
from inspector.gui.details.badges import outcome_pill
from inspector.gui.page.screenshot_canvas import Canvas
from inspector.gui.widgets.controls import Label, LineLabel
from inspector.gui.widgets.layouts import lay_out, row, splitter
from inspector.gui.widgets.notices import Explained
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.calls import Call
from inspector.model.steps import Step
from inspector.recording.reader import Recording


@dataclass
class RecordedRun:
    recording: Recording
    # By step: those that are only in memory.
    pictures: Mapping[int, bytes]


class RunPane(QWidget):
    def __init__(self, context: WindowContext, title: str, *buttons: QWidget) -> None:
        super().__init__()
        self._target, self._outcome = LineLabel(" ", "small", "muted"), Label(role="pill")
        self.canvas, self.changes = Canvas(context), NodeTree(f"{title} changes")
        self._picture = Explained(self.canvas, "image-off-outline")
        self.body = Explained(splitter((self._picture, 3), (self.changes, 2)), "debug-step-over")
        bar = row(
            Label(title, "strong"), self._target, self._outcome, *buttons, role="bar", grow=self._target
        )
        bar.setMinimumHeight(theme.px(38))
        lay_out(self, bar, self.body, grow=self.body)

    def show_picture(self, run: RecordedRun, number: int) -> None:
        picture = run.pictures.get(number) or run.recording.picture(number)
        if picture:
            self.canvas.show_picture(picture)
            self._picture.show_content()
        else:
            self._picture.explain("", "There is no picture of this step.")

    def show_step(self, run: RecordedRun | None, step: Step | None) -> None:
        self._target.say(run.recording.info.target if run else " ")
        self._outcome.say(*outcome_pill(step.status, badges_of_step(step)) if step else ("", None))
        if run is None or step is None:
            self.body.explain("This step was not made")
            return
        self.body.show_content()
        recording, number = run.recording, step.number
        self.show_picture(run, number)
        report = report_at(recording, number)
        nodes = list(change_rows.error_sections(recording.events_of(number)))
        nodes += change_rows.report_sections(report, muted_paths(recording), recording.snapshot(number))
        if not report.settled:
            nodes.append(change_rows.plain_row(f"Pending: {pending_work(report)}."))
        nodes += change_rows.call_sections(report) if isinstance(report, Call) else ()
        self.changes.show_nodes(nodes)
