"""One tool: what it says of itself, its arguments, and the answer to its last call."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.analysis.step_effects import call_at
from inspector.analysis.step_remarks import Badge, badges_of_step
from inspector.analysis.tool_results import unwrap
from inspector.gui import theme
from inspector.gui.details.badges import outcome_pill
from inspector.gui.details.change_rows import duration
from inspector.gui.dialogs.base import show_text
from inspector.gui.tools.argument_editor import ArgumentDraft, ArgumentEditor
from inspector.gui.widgets.controls import Label, LineLabel, button, icon_button, tooltip
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row, scrolling
from inspector.gui.widgets.tree_nodes import as_json, members
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.calls import Call
from inspector.model.text import counted, shorten
from inspector.model.tools import Tool

# A call with more changes than this is read once it has ended, and not as it grows.
_MOST_CHANGES_REREAD = 2000


def _registered_at(tool: Tool) -> str:
    if tool.source is None:
        return ""
    file = re.split("[?#]", tool.source.url)[0].rpartition("/")[2]
    return f"Registered at {file or '(index)'}:{tool.source.line}"


class CallPane(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.tool: Tool | None = None
        self._context = context
        # By tool id.
        self._drafts: dict[int, ArgumentDraft] = {}
        self._last_steps: dict[int, int] = {}
        self._shown_call: object = None
        self._scrubbed_epoch = 0
        self._name, self._description = LineLabel(role="strong"), Label(tone="muted", wrap=True)
        self._source = LineLabel(role="small", tone="muted")
        self.editor = ArgumentEditor()
        self.problem = Label(role="small", wrap=True)
        self.call_button = button("Call", self.call, primary=True)
        self.force_button = button("Send anyway", lambda: self.call(force=True))
        self.submit_button = button("Submit", self._submit)
        self.cancel_button = button("Cancel", self._cancel)
        self.outcome, self._summary = Label(role="pill"), LineLabel(role="small", tone="muted")
        self._error, self.result = Label(role="small", wrap=True), NodeTree("Result")
        self.result.entered_node.connect(self.result.show_in_full)
        self._answer = column(row(self.outcome, self._summary, STRETCH), self._error, self.result, gap=4)
        buttons = row(self.call_button, self.force_button, self.submit_button, self.cancel_button, STRETCH)
        footer = column(self.problem, buttons, self._answer, margin=8, gap=theme.GAP)
        footer.setProperty("role", "footer")
        definition = icon_button("code-json", "The tool's definition as JSON", self._show_definition)
        heading = row(self._name, definition, grow=self._name)
        about = column(heading, self._description, self._source, gap=2)
        body = scrolling(column(about, self.editor, STRETCH, margin=8, gap=8))
        lay_out(self, body, footer, grow=body)
        self.editor.edited.connect(self._update_buttons)

    def forget(self) -> None:
        self.tool, self._drafts, self._last_steps = None, {}, {}
        self.editor.load(None, ArgumentDraft(None))

    def show_tool(self, tool: Tool) -> None:
        if tool != self.tool:
            self.tool = tool
            self._name.say(tool.title or tool.name)
            self._description.say(shorten(tool.description, 600))
            self._source.say(" · ".join(filter(None, [tool.frame_name, _registered_at(tool)])))
            self._source.setToolTip(tooltip(str(tool.source or tool.frame)))
            self._load()
        self._conceal_known_secrets()
        self._show_answer()
        self._update_buttons()

    def call(self, *, force: bool = False) -> None:
        if self.tool and (self.force_button if force else self.call_button).isEnabled():
            self._context.start(self._call(self.tool, self.editor.draft, force))

    def focus_first_field(self) -> None:
        next(iter(self.editor.form.fields.values()), self.call_button).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(self.focusWidget(), QLineEdit):
            self.call()
        else:
            super().keyPressEvent(event)

    async def _call(self, tool: Tool, draft: ArgumentDraft, force: bool) -> None:
        inspector, sent = self._context.require_live(), draft.real
        self._context.selection.follow()
        step = self._last_steps[tool.id] = await inspector.start_call(tool, sent, force=force)
        call = await inspector.wait(step)
        if call.args != draft.shown and draft.real == sent and isinstance(call.args, dict):
            draft.conceal(call.args)
            if draft is self.editor.draft:
                self._load()
        self._context.selection.notify()

    def _load(self) -> None:
        if (tool := self.tool) is not None:
            self.editor.load(
                tool.input_schema, self._drafts.setdefault(tool.id, ArgumentDraft(tool.input_schema))
            )

    def _conceal_known_secrets(self) -> None:
        selection = self._context.selection
        if selection.inspector is not None and self._scrubbed_epoch != selection.epoch:
            self._scrubbed_epoch = selection.epoch
            for draft in self._drafts.values():
                if (scrubbed := selection.inspector.recording.redactor.scrub(draft.shown)) != draft.shown:
                    draft.conceal(scrubbed)
                    self._load()

    @property
    def _last_step(self) -> int:
        return self._last_steps.get(self.tool.id, 0) if self.tool else 0

    def _show_answer(self) -> None:
        selection = self._context.selection
        step = selection.recording.step(self._last_step) if selection.recording and self._last_step else None
        is_open = step is not None and step.status in ("running", "waiting")
        self._answer.setVisible(step is not None)
        self.cancel_button.setVisible(is_open)
        is_form = self.tool is not None and self.tool.kind == "declarative"
        self.submit_button.setVisible(is_form and step is not None and step.status == "waiting")
        if step is None or selection.recording is None:
            return
        progress = step.last_event if step.change_count < _MOST_CHANGES_REREAD else 0
        key = selection.epoch, step.number, step.status, step.unfinished, step.problems, progress
        if key != self._shown_call:
            self._shown_call = key
            self._show_call(call_at(selection.recording, step.number), badges_of_step(step))

    def _show_call(self, call: Call, badges: list[Badge]) -> None:
        tone = theme.OUTCOMES[call.outcome].tone
        self.outcome.say(*outcome_pill(call.outcome, badges))
        took = [] if call.ms is None else [duration(call.ms / 1000)]
        changes = [counted(len(call.changes), "change")] if call.changes or call.settled else []
        late = [f"{len(call.late_changes):,} late"] if call.late_changes else []
        self._summary.say(" · ".join([f"step {call.step}", *took, *changes, *late]))
        self._error.say(shorten(call.error or "", 200), tone)
        nodes = [] if call.result is None else members(unwrap(call.result))
        self.result.show_nodes(nodes)
        self.result.setVisible(bool(nodes))
        self.result.setFixedHeight(
            theme.px(22) * min(len(nodes) + any(n.make_children for n in nodes), 4) + 2
        )

    def _update_buttons(self) -> None:
        selection = self._context.selection
        live, unreadable = selection.live, self.editor.unreadable
        on_offer = live is not None and self.tool is not None and self.tool.id in live.recording.latest.tools
        violations = self.editor.violations()
        if live is None:
            saved = selection.inspector is None
            self.problem.say("A recording is read-only." if saved else "The page is not connected.", "muted")
        elif live.recording.failure:
            self.problem.say("Calls are off until the recording can be written.", "warn")
        elif not on_offer:
            self.problem.say("The page does not offer this tool now.", "warn")
        else:
            problems = live.recording.redactor.scrub("\n".join(str(each) for each in violations[:2]))
            unfilled = not unreadable and all(each.is_missing_property for each in violations)
            self.problem.say(shorten(unreadable or problems, 200), "muted" if unfilled else "bad")
        self.call_button.setText("Call again" if self._last_step else "Call")
        sendable = on_offer and not unreadable and not self._context.unsaved.failure
        self.call_button.setEnabled(sendable and not violations)
        self.force_button.setEnabled(sendable and bool(violations))
        self.force_button.setVisible(self.force_button.isEnabled())

    def _submit(self) -> None:
        if live := self._context.selection.live:
            self._context.start(live.submit(self._last_step))

    def _cancel(self) -> None:
        if live := self._context.selection.live:
            self._context.start(live.cancel(self._last_step))

    def _show_definition(self) -> None:
        if self.tool is not None:
            show_text(self, "Definition", as_json(self.tool.model_dump(exclude={"id"}, exclude_none=True)))
