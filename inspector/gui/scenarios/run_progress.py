"""How a run stands: its steps, and at a failure what was expected and what was found."""

from collections.abc import Callable, Iterator

from PySide6.QtWidgets import QSizePolicy, QWidget

from inspector.analysis.step_remarks import badges_of_report
from inspector.gui import theme
from inspector.gui.details.badges import badge_runs, outcome_mark
from inspector.gui.details.change_rows import duration
from inspector.gui.dialogs.base import code_box, fit_to_text
from inspector.gui.scenarios.runner import RunAttempt
from inspector.gui.theme import Symbol
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.layouts import column, lay_out
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.widgets.tree_nodes import TreeNode
from inspector.gui.widgets.tree_view import NodeTree
from inspector.model.text import counted
from inspector.scenarios.scenario import PlacedStep, StepResult

VERDICTS = {
    "passed": theme.OUTCOMES["completed"],
    "failed": theme.OUTCOMES["failed"],
    "running": theme.OUTCOMES["running"],
    "stopped": theme.OUTCOMES["cancelled"],
}
_NEXT = Symbol("arrow-right-bold", "accent")
_NOT_RUN = Symbol("circle-small", "faint")
_MOST_MESSAGE_LINES = 8


def marked_steps(attempt: RunAttempt) -> Iterator[tuple[PlacedStep, StepResult | None, Symbol]]:
    # A failure or a stop skips to the teardown.
    teardown = (result for result in attempt.results if result.phase == "teardown")
    others = (result for result in attempt.results if result.phase != "teardown")
    for placed in attempt.scenario.steps:
        if result := next(teardown if placed.phase == "teardown" else others, None):
            passed = outcome_mark("completed", badges_of_report(result.report))
            yield placed, result, passed if result.passed else VERDICTS["failed"]
        else:
            yield placed, None, _NEXT if placed is attempt.upcoming else _NOT_RUN


def line_marks(attempt: RunAttempt) -> dict[int, Symbol]:
    return {
        result.line if result else placed.line: mark
        for placed, result, mark in marked_steps(attempt)
        if placed.file == attempt.scenario.file and mark != _NOT_RUN
    }


def _step_node(index: int, placed: PlacedStep, result: StepResult | None, mark: Symbol) -> TreeNode:
    spans = [TextRun(result.label if result else placed.step.label, "muted" if mark == _NOT_RUN else "text")]
    spans += [TextRun(placed.phase, "muted", "pill")] if placed.phase != "steps" else []
    spans += badge_runs(badges_of_report(result.report)) if result else []
    spans += [TextRun(duration(result.ms / 1000), "muted")] if result else []
    return TreeNode(index, [Cell(spans, mark)], subject=(placed, result))


class Progress(QWidget):
    def __init__(self, inspect: Callable[[], None]) -> None:
        super().__init__()
        self.inspect_button = button("Inspect", inspect)
        self.verdict = Callout(self.inspect_button)
        self.message = code_box(read_only=True, name="Expected and actual")
        self._message_part = column(self.message, margin=theme.GAP)
        self._message_part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.steps = NodeTree("Steps", flat=True)
        content = column(self.verdict, self._message_part, self.steps, grow=self.steps)
        self.body = Explained(content, "playlist-play")
        lay_out(self, self.body)

    def show_attempt(self, attempt: RunAttempt | None, *, busy: bool, on_screen: bool) -> None:
        """`on_screen` says that the window's page is this attempt's."""
        if attempt is None:
            self.body.explain("Not run yet", "Run opens the scenario's page here, and pauses at a failure.")
            return
        self.body.show_content()
        failure, rows = attempt.failure, list(marked_steps(attempt))
        self.verdict.say(VERDICTS[attempt.verdict], *_words(attempt, busy=busy, on_screen=on_screen))
        self.inspect_button.setVisible(on_screen and failure is not None)
        message = attempt.error or (failure.message if failure else "")
        self._message_part.setVisible(bool(message))
        self.message.setPlainText(message)
        fit_to_text(self.message, _MOST_MESSAGE_LINES)
        wanted = (VERDICTS["failed"], _NEXT)
        shown = next(((index,) for index, (_, _, mark) in enumerate(rows) if mark in wanted), None)
        self.steps.show_nodes([_step_node(index, *each) for index, each in enumerate(rows)], shown)


def _words(attempt: RunAttempt, *, busy: bool, on_screen: bool) -> tuple[str, str]:
    done, total = len(attempt.results), len(attempt.scenario.steps)
    if attempt.error:
        return "The page did not open", ""
    if failure := attempt.failure:
        live = "The page is still live. " if on_screen else ""
        where = "line " if failure.file == str(attempt.scenario.file) else f"{failure.file}:"
        rest = "Continue runs the teardown." if attempt.upcoming is not None and not busy else ""
        return f"Failed at {where}{failure.line}: {failure.label}", f"{live}{rest}".strip()
    if attempt.verdict == "passed":
        seconds = sum(result.ms for result in attempt.results) / 1000
        return f"Passed: {counted(total, 'step')} in {duration(seconds)}", ""
    if attempt.ended:
        return f"Stopped after {done} of {counted(total, 'step')}", ""
    return f"{'Running' if busy else 'Paused before'} step {done + 1} of {total}", ""
