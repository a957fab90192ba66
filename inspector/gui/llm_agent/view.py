"""The Model view: a model uses the live page's tools, beside the page and exactly what it was sent."""

import asyncio
from collections.abc import Callable

from PySide6.QtWidgets import QApplication

from inspector.agents.loop.agent import Agent
from inspector.agents.loop.model_endpoint import KEY_VARIABLE, LOCAL_SERVERS, Endpoint
from inspector.agents.loop.recording_notes import RecordingNotes
from inspector.agents.loop.tool_provider import PageTools
from inspector.agents.loop.transcript import Attempt, Exchange, Turn
from inspector.core.inspector import Inspector
from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.dialogs.base import LONGEST_SHOWN, code_box
from inspector.gui.llm_agent.call_approval import Approval
from inspector.gui.llm_agent.settings_bar import ModelSetup
from inspector.gui.llm_agent.transcript_rows import conversation_nodes
from inspector.gui.page.panel import PagePanel
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import LineLabel, button, icon_button, text_field
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row, splitter
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.widgets.tree_nodes import TreeNode, as_json
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.errors import InspectorError
from inspector.model.text import counted, shorten

_LONGEST_IN_A_CALLOUT = 400
_HOW_TO_START = "\n\n".join(
    [
        "Start a local model, and enter its endpoint above.",
        *(f"{name}: {start}\n{url}" for name, (start, url) in LOCAL_SERVERS.items()),
        f"A hosted one takes its key from {KEY_VARIABLE}.",
    ]
)


class _Watcher(RecordingNotes):
    def __init__(self, inspector: Inspector, endpoint: Endpoint, changed: Callable[[], None]) -> None:
        super().__init__(inspector, endpoint)
        self._changed = changed
        self.pause = ""

    def asking(self, turn: Turn) -> None:
        self.paused("")

    def replied(self, turn: Turn) -> None:
        self.paused("")

    def paused(self, reason: str) -> None:
        self.pause = reason
        self._changed()

    def attempted(self, attempt: Attempt) -> None:
        super().attempted(attempt)
        self._changed()


class ModelView(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.agent: Agent | None = None
        self._watcher: _Watcher | None = None
        self._task: asyncio.Task[None] | None = None
        self._progress = 0
        self._follows = True
        self._detail_text = ""
        # Why the last conversation never began.
        self._failure = ""

        self.new_button = icon_button("plus", "Forget this conversation", self.start_over, "New conversation")
        self.setup = ModelSetup(self.invalidate, self.new_button)
        self.tree = NodeTree("Conversation")
        self.tree.chosen.connect(self._choose)
        self.tree.entered_node.connect(lambda _: self.go_to_step())
        self.body = Explained(self.tree, "robot-outline")
        self.status, self.approval = Callout(), Approval()
        self.prompt = text_field("Prompt", "What should the model do on this page?")
        self.prompt.returnPressed.connect(self.send)
        self.prompt.textChanged.connect(lambda _: self.invalidate())
        self.send_button = button("Send", self.send, primary=True)
        self.stop_button = button("Stop", self.stop)
        composer = row(self.prompt, self.send_button, self.stop_button, role="footer", grow=self.prompt)
        conversation = column(self.body, self.status, self.approval, composer, grow=self.body)

        self.detail_title = LineLabel(role="strong")
        self.detail = code_box(read_only=True, name="What the model was sent")
        self.detail.setStyleSheet("border: 0; border-radius: 0")
        self.step_button = icon_button(
            "timeline-outline", "Show this call's changes", self.go_to_step, "Inspect"
        )
        copy = icon_button(
            "content-copy", "Copy", lambda: QApplication.clipboard().setText(self._detail_text)
        )
        heading = row(self.detail_title, STRETCH, self.step_button, copy, role="bar")
        self.sent = Explained(column(heading, self.detail, grow=self.detail), "code-json")
        beside = splitter((PagePanel(context), 3), (self.sent, 2))
        parts = splitter((conversation, 1), (beside, 1), across=True)
        lay_out(self, self.setup, parts, grow=parts)
        self.selection.subscribe(self._leave_with_the_page)

    @property
    def running(self) -> bool:
        return self._task is not None and not self._task.done()

    def send(self) -> None:
        if self.running or not (prompt := self.prompt.text().strip()):
            return
        with self.context.reporting():
            live = self.context.require_live()
            if self.agent is None or self._watcher is None:
                endpoint, options = self.setup.chosen()
                self._watcher = _Watcher(live, endpoint, self._advance)
                tools = PageTools(live, attended=True)
                self.agent = Agent(endpoint, tools, self.approval.ask, options, self._watcher)
            self._watcher.prompt, self.approval.allows_all, self._follows = prompt, False, True
            self._failure = ""
            self.prompt.clear()
            self.selection.follow()
            self._task = self.context.start(self._ask(self.agent, prompt), "The model is at work…")
            self._task.add_done_callback(lambda _: self._advance())

    def stop(self) -> None:
        if self._task is not None:
            self._task.cancel()

    def start_over(self) -> None:
        self.stop()
        self.agent = self._watcher = None
        self._advance()

    def go_to_step(self) -> None:
        if isinstance(subject := self._subject(), Attempt) and subject.call:
            self.selection.select(subject.call.step)
            self.context.reveal.emit("Changes")

    def refresh(self) -> None:
        live, has_endpoint = self.selection.live, bool(self.setup.url.text().strip())
        self.prompt.setEnabled(live is not None)
        self.send_button.setEnabled(live is not None and has_endpoint and bool(self.prompt.text().strip()))
        self.send_button.setVisible(not self.running)
        self.stop_button.setVisible(self.running)
        self.new_button.setEnabled(self.agent is not None)
        for choice in self.setup.choices:
            choice.setEnabled(self.agent is None)
        if self.agent is None or self._watcher is None or not self.agent.exchanges:
            self._explain(has_page=live is not None, has_endpoint=has_endpoint)
            return
        self._show_status(self.agent.exchanges[-1], self._watcher)
        if self.is_new(self._progress):
            nodes = conversation_nodes(self.agent.exchanges, self._watcher.recording.redactor)
            self.body.show_content()
            self.tree.show_nodes(nodes, (nodes[-1].key,) if self._follows else None)
            if self._follows:
                self.tree.scrollToBottom()
            self._show_detail()

    async def _ask(self, agent: Agent, prompt: str) -> None:
        try:
            await agent.ask(prompt)
        except InspectorError as error:
            # With no reply there is no conversation to keep, and the endpoint may need correcting.
            if all(turn.received is None for each in agent.exchanges for turn in each.turns):
                self.agent = self._watcher = None
                self.prompt.setText(self.prompt.text() or prompt)
                self._failure = str(error)

    def _advance(self) -> None:
        self._progress += 1
        self.invalidate()

    def _leave_with_the_page(self) -> None:
        if self._watcher is not None and self._watcher.recording is not self.selection.recording:
            self.start_over()

    def _explain(self, *, has_page: bool, has_endpoint: bool) -> None:
        self.status.say(theme.SEVERITIES["error"], self._failure)
        self.sent.explain("What the model was sent", "Each request shows here in full, with the reply.")
        if not has_endpoint:
            self.body.explain("No model is set", _HOW_TO_START)
        elif not has_page:
            self.body.explain("No live page", "Open a target, and a model can use its tools.")
        else:
            advice = "It gets this page's tools. You approve each call of one that is not marked read-only."
            self.body.explain("Give the model a task", advice)

    def _show_status(self, exchange: Exchange, watcher: _Watcher) -> None:
        scrub, step = watcher.recording.redactor.scrub, self.selection.step
        if exchange.ending == "running":
            waits = step is not None and step.status == "waiting"
            words = "The page is waiting for you. Answer it there." if waits else watcher.pause
            self.status.say(theme.OUTCOMES["waiting"], words)
        elif exchange.ending == "answered":
            answer = scrub(exchange.answer) or "The model ended without a word."
            more = "Select its row above to read all of it." if len(answer) > _LONGEST_IN_A_CALLOUT else ""
            self.status.say(Symbol("message-text-outline", "accent"), answer, more)
        elif exchange.ending == "step-limit":
            words = f"The model had not finished after {counted(len(exchange.turns), 'step')}."
            self.status.say(theme.SEVERITIES["warning"], words, "Send another message to let it go on.")
        elif exchange.ending == "stopped":
            self.status.say(theme.OUTCOMES["cancelled"], "Stopped.")
        else:
            self.status.say(theme.SEVERITIES["error"], scrub(exchange.error))

    def _choose(self, _: TreeNode) -> None:
        self._follows = False
        self._show_detail()

    def _subject(self) -> object:
        node = self.tree.current
        while node is not None and node.subject is None:
            node = node.parent
        return node and node.subject

    def _show_detail(self) -> None:
        if self._watcher is None:
            return
        subject, scrub = self._subject(), self._watcher.recording.redactor.scrub
        if isinstance(subject, Turn):
            title = "What the model was sent" + (", and its reply" if subject.received is not None else "")
            parts = (subject.sent, subject.received)
            text = "\n\n".join(as_json(scrub(part)) for part in parts if part is not None)
        elif isinstance(subject, Attempt):
            title, text = f"What the model was told of {subject.name or 'this'}", scrub(subject.told)
        elif isinstance(subject, str):
            title, text = "What the model said", subject
        elif isinstance(subject, Exchange):
            title, text = "The prompt", scrub(subject.prompt)
        else:
            return
        self.detail_title.say(title)
        self.step_button.setVisible(isinstance(subject, Attempt) and subject.call is not None)
        if text != self._detail_text:
            self._detail_text = text
            self.detail.setPlainText(shorten(text, LONGEST_SHOWN))
        self.sent.show_content()
