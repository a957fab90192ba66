"""The Changes panel: before and after, for the selected step or stretch of steps."""

from functools import partial

from inspector.analysis import step_remarks
from inspector.analysis.step_effects import effects_of, muted_paths, report_at
from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.details import change_rows
from inspector.gui.details.badges import BUSY, outcome_pill
from inspector.gui.details.path_menu import add_path_items
from inspector.gui.dialogs.base import show_text
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import Glyph, Label, LineLabel, icon_button
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.widgets.tree_nodes import as_json, preview
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model import events
from inspector.model.calls import Call, StepReport
from inspector.model.steps import Step
from inspector.model.text import counted
from inspector.recording.reader import Recording

_CALLERS = {"page": "called by the page's own script", "external": "called by another client"}


class ChangesPanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._glyph, self.title, self.outcome = Glyph(size=14), LineLabel(role="title"), Label(role="pill")
        self.facts = LineLabel(role="small", tone="muted")
        raw = icon_button("code-json", "This step as JSON", self._show_raw)
        heading = column(row(self._glyph, self.title, self.outcome, STRETCH, raw), self.facts)
        self.error, self.mismatch, self._caveat, self._note = (Callout() for _ in range(4))
        self.failed_request, self.pending = Callout(), Callout()
        self.tree = NodeTree("Changes")
        self.tree.extend_menu = partial(add_path_items, context)
        self.tree.entered_node.connect(self.tree.show_in_full)
        callouts = self.error, self.failed_request, self.mismatch, self.pending, self._caveat, self._note
        content = column(row(heading, role="bar"), *callouts, self.tree, grow=self.tree)
        self.body = Explained(content, "swap-horizontal")
        self._raw: Call | list[events.Event] | None = None
        lay_out(self, self.body)

    def refresh(self) -> None:
        recording, step, steps = self.selection.recording, self.selection.step, self.selection.steps
        if recording is None or step is None:
            self.body.explain("No step yet", "Call a tool or use the page, and what it changed shows here.")
            return
        self.body.show_content()
        if not self.is_new(steps, step.last_event, note := self.selection.note_of(step)):
            return
        for callout in (self.error, self.failed_request, self.mismatch, self.pending, self._caveat):
            callout.hide()
        self._note.say(Symbol("note-text-outline", "accent"), note if len(steps) == 1 else "")
        if len(steps) > 1:
            self._head(Symbol("arrow-expand-horizontal", "muted"), f"Steps {steps[0]} to {steps[-1]}", None)
            self.facts.say(f"The net effect of {counted(len(steps), 'step')}")
            self._show_net_effect(recording, steps)
        elif step.change_count > change_rows.MOST_EVENTS_READ * 3:
            self._head(theme.ACTORS[step.actor], step.label, step)
            self.facts.say(
                f"Step {step.number} · {step.actor} · the net effect of {step.change_count:,} changes"
            )
            self._show_net_effect(recording, steps)
        else:
            self._head(theme.ACTORS[step.actor], step.label, step)
            self._show_step(recording, step)

    def _head(self, mark: Symbol, title: str, step: Step | None) -> None:
        self._glyph.set_mark(mark)
        self.title.say(title)
        self.outcome.say(
            *outcome_pill(step.status, step_remarks.badges_of_step(step)) if step else ("", None)
        )

    def _show_net_effect(self, recording: Recording, steps: range) -> None:
        changes = change_rows.changes_across(recording, steps)
        self._raw = [events.Transition(changes=changes)]
        nodes = list(change_rows.change_sections(changes, muted_paths(recording), self.selection.snapshot))
        self.tree.show_nodes(nodes or [change_rows.plain_row("The state is as it was.")])

    def _show_step(self, recording: Recording, step: Step) -> None:
        happened = recording.events_of(step.number)
        report = report_at(recording, step.number)
        call = report if isinstance(report, Call) else None
        effects = effects_of(happened)
        self._raw = call or happened
        nodes = list(change_rows.error_sections(happened))
        nodes += change_rows.report_sections(report, muted_paths(recording), self.selection.snapshot)
        nodes += change_rows.effect_sections(effects, happened)
        facts = [f"Step {step.number}", step.actor]
        if call is not None:
            nodes += change_rows.call_sections(call)
            facts += [
                "" if call.ms is None else f"answered in {change_rows.duration(call.ms / 1000)}",
                _CALLERS.get(call.caller, ""),
            ]
            told = f"An agent is told only: {call.agent_saw}" if call.agent_saw else ""
            self.error.say(theme.OUTCOMES[call.outcome], call.error, told)
        else:
            self.error.say(theme.OUTCOMES["rejected"], " ".join(effects.refusals))
            # A pressed key is in the step's label already.
            if isinstance(gesture := happened[0], events.Gesture) and gesture.gesture != "press":
                facts.append("" if gesture.value is None else preview(gesture.value))
        actions = [action for action in dict.fromkeys(effects.actions) if action != step.label]
        self.facts.say(" · ".join(filter(None, [*facts, ", ".join(actions[:5])])))
        self._show_troubles(report, step)
        if step.mismatch:
            self._show_mismatch(happened)
        self.tree.show_nodes(nodes)

    def _show_troubles(self, report: StepReport, step: Step) -> None:
        if failed := [request for request in report.requests if request.failed]:
            first = step_remarks.request_remark(failed[0]).text
            self.failed_request.say(
                theme.SEVERITIES["error"], f"{counted(len(failed), 'request')} failed", first
            )
        if not report.settled:
            since = "" if step.unfinished or not report.pending else " It has finished since."
            pending = f"Pending: {step_remarks.pending_work(report)}.{since}"
            self.pending.say(BUSY, step_remarks.UNSETTLED, pending)
        if report.uncertain:
            self._caveat.say(Symbol("help-circle-outline", "muted"), step_remarks.UNCERTAIN)

    def _show_mismatch(self, happened: list[events.Event]) -> None:
        checks = [event for event in happened if isinstance(event, events.ParityChecked)]
        wrong = [row for check in reversed(checks) for row in check.rows if row.verdict == "mismatch"]
        for first in wrong[:1]:
            binding, shown, value = first.binding, preview(first.rendered), preview(first.value)
            detail = f"{binding.selector} shows {shown}, but {binding.path} is {value}."
            self.mismatch.say(theme.MISMATCH, "The screen stopped agreeing with the state here.", detail)

    def _show_raw(self) -> None:
        if isinstance(self._raw, list):
            show_text(self, "Events", as_json([event.model_dump(mode="json") for event in self._raw]))
        elif self._raw is not None:
            show_text(self, "Call", as_json(self._raw.model_dump(mode="json")))
