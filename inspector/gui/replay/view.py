"""The Replay view: the open recording and a new run of it, side by side."""

import asyncio
from contextlib import ExitStack

from PySide6.QtWidgets import QCheckBox

from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.dialogs.base import Dialog, answer_of, code_box
from inspector.gui.replay.run_pane import RunPane
from inspector.gui.replay.session import ReplaySession
from inspector.gui.scenarios.env_variables import Variables
from inspector.gui.theme import Symbol
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import Label, LineLabel, action_button, button, icon_button, text_field
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row, splitter
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.widgets.tree_nodes import TreeNode, preview
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.text import counted
from inspector.replay.plan import Plan, plan_replay
from inspector.replay.report import Difference, ReplayReport, StepPair
from inspector.targets.resolve import anchored

_VERDICTS = {
    "same": Symbol("equal", "good"),
    "different": theme.MISMATCH,
    "not run": Symbol("circle-small", "faint"),
}
_MOST_ROWS_HIGH = 4


def _pair_node(pair: StepPair) -> TreeNode:
    step, mark = pair.recorded, _VERDICTS[pair.verdict]
    spans = [
        TextRun(str(step.number), "muted"),
        TextRun(step.label, "muted" if mark.tone == "faint" else "text"),
    ]
    spans += [TextRun(step.actor, step.actor, "pill")]
    return TreeNode(step.number, [Cell(spans, mark)], subject=pair, tip=f"{step.label}\n{pair.verdict}")


def _difference_node(difference: Difference) -> TreeNode:
    spans = (
        TextRun(difference.path, "text", "path"),
        TextRun(preview(difference.recorded), "text", "washed"),
        TextRun(preview(difference.actual), "bad", "washed"),
    )
    cells = [Cell([span]) for span in spans]
    return TreeNode(difference.path, cells, value=difference.as_json(), tip=difference.message)


def _left_out(report: ReplayReport) -> str:
    began = ", ".join(each.path for each in report.began_differently)
    remarks = [f"Different before the first step: {began}."] if began else []
    remarks += [f"Not compared: {', '.join(report.ignored)}."] if report.ignored else []
    remarks += [f"{counted(len(report.new_ids), 'random id')} followed."] if report.new_ids else []
    return " ".join(remarks)


class ReplayView(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.session: ReplaySession | None = None
        self._task: asyncio.Task[None] | None = None
        self._position: object = None
        self._held = held = ExitStack()
        self.destroyed.connect(lambda: held.close())
        self._subject = LineLabel(tone="muted")
        self.target = text_field(
            "Replay on another target", "Target: the recording's own", 280, clearable=True
        )
        self.keep_going = QCheckBox("Go on after a difference")
        self.start_button = button("Replay…", lambda: context.start(self.begin()), primary=True)
        self.target.returnPressed.connect(self.start_button.click)
        self.stop_button = button("Stop", lambda: self._task and self._task.cancel())
        self._open_run = icon_button("open-in-app", "Open this run in Inspect", self._inspect_run)
        self.verdict, self._left_out = Callout(), Label(role="small", tone="muted", wrap=True)
        self.steps = NodeTree("Steps", flat=True)
        self.steps.chosen.connect(lambda _: self._show_pair())
        self.differences = NodeTree("Differences", ("Differs at", "Recorded", "Replayed"), flat=True)
        self.recorded = RunPane(context, "Recorded")
        self.replayed = RunPane(context, "Replayed", self._open_run)
        sides = splitter((self.recorded, 1), (self.replayed, 1), across=True)
        self._table = row(self.differences, role="bar")
        steps = column(self.steps, column(self._left_out, margin=theme.MARGIN), grow=self.steps)
        parts = splitter((steps, 24), (column(self._table, sides, grow=sides), 76), across=True)
        self.body = Explained(column(self.verdict, parts, grow=parts), "compare-horizontal")
        bar = row(
            action_button(context.actions["export"], with_text=True),
            *(self._subject, STRETCH, self.keep_going, self.target, self.stop_button, self.start_button),
            role="bar",
        )
        lay_out(self, bar, self.body, grow=self.body)

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    async def begin(self) -> None:
        if self.busy or not self.selection.step_count:
            return
        typed, variables = self.target.text().strip(), Variables.of(self.context)
        target = anchored(typed, self.context.folder) if typed else None
        session = await ReplaySession.of_selection(self.context)
        try:
            wanted = session.variables(target)
            if wanted and not await variables.ask(wanted):
                return
            recording, environment = session.recorded.recording, variables.environment
            plan = plan_replay(recording, self.context.settings, target=target, environment=environment)
            if await self._confirm(plan) and not self.busy:
                self._held.close()
                self._held.callback(session.close)
                self.session = session
                work = session.run(plan, self.invalidate, keep_going=self.keep_going.isChecked())
                self._task = self.context.start(work, "Replaying…")
        finally:
            if session is not self.session:
                session.close()

    def refresh(self) -> None:
        session, total = self.session, self.selection.step_count
        self.start_button.setEnabled(total > 0 and not self.busy)
        self.stop_button.setEnabled(self.busy)
        self._subject.say(f"The timeline holds {counted(total, 'step')}" if total else "")
        if session is None:
            advice = "Replay makes the timeline's calls and a person's steps again on a new page, "
            advice += "and shows the first that differs."
            if total:
                self.body.explain("Does it still do the same?", advice)
            else:
                self.body.explain("Nothing to replay", "Open a recording, or open a page and use it.")
            return
        self.body.show_content()
        position = session, len(session.pairs), len(session.compared), self.busy
        if not self.is_new(position):
            # A step's picture arrives after its verdict.
            if session.replayed and (node := self.steps.current) and node.subject.actual:
                self.replayed.show_picture(session.replayed, node.subject.actual.number)
            return
        pairs = [session.pairs[number] for number in sorted(session.pairs)]
        first = next((pair.recorded.number for pair in pairs if pair.differences), None)
        wanted = (first or max(session.compared, default=1),) if position != self._position else None
        self._position = position
        self.steps.show_nodes([_pair_node(pair) for pair in pairs], wanted)
        self._open_run.setVisible(not self.busy and bool(session.compared))
        self._left_out.say(_left_out(session.report) if session.report else "")
        self._show_verdict(session)
        self._show_pair()

    async def _confirm(self, plan: Plan) -> bool:
        summary = code_box(
            "\n".join(plan.summary), read_only=True, most_lines=12, name="What the replay will do"
        )
        warning = Label(
            "It really calls the tools and clicks the buttons, with all their effects.", wrap=True
        )
        return await answer_of(Dialog(self, "Replay this?", "Replay", warning, summary, width=560))

    def _show_verdict(self, session: ReplaySession) -> None:
        report, progress = session.report, f"{len(session.compared)} of {counted(len(session.pairs), 'step')}"
        if self.busy:
            self.verdict.say(theme.OUTCOMES["running"], f"Replaying: {progress} compared")
        elif session.error:
            self.verdict.say(theme.SEVERITIES["error"], session.error)
        elif report is None:
            self.verdict.say(theme.OUTCOMES["cancelled"], f"Stopped after {progress}")
        elif (first := report.first_difference) is None:
            self.verdict.say(
                theme.OUTCOMES["completed"], f"The same, in {counted(len(report.pairs), 'step')}"
            )
        else:
            label = session.pairs[first.step].recorded.label
            self.verdict.say(
                theme.MISMATCH, f"Step {first.step} ({label}) is the first to differ", first.message
            )

    def _show_pair(self) -> None:
        if self.session is None or self.steps.current is None:
            return
        pair: StepPair = self.steps.current.subject
        self._table.setVisible(bool(pair.differences))
        self.differences.show_nodes([_difference_node(each) for each in pair.differences])
        rows = min(len(pair.differences), _MOST_ROWS_HIGH) * self.differences.sizeHintForRow(0)
        self.differences.setFixedHeight(max(rows, 0) + self.differences.header().sizeHint().height() + 2)
        with self.context.reporting():
            self.recorded.show_step(self.session.recorded, pair.recorded)
            self.replayed.show_step(self.session.replayed, pair.actual)

    def _inspect_run(self) -> None:
        if self.session and self.session.replayed:
            self.context.start(self.context.open(str(self.session.replayed.recording.path)))
            self.context.reveal.emit("Inspect")
