"""Threads, and the messages of one, each linked to the step and the transition that brought it."""

from functools import cache

from inspector.analysis.chat_threads import Message, Thread
from inspector.gui.base_panel import Panel
from inspector.gui.conversation.bubbles import Bubble, Bubbles
from inspector.gui.conversation.thread_reader import ThreadReader
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import Label, LineLabel
from inspector.gui.widgets.layouts import column, lay_out, row, splitter
from inspector.gui.widgets.notices import Explained
from inspector.gui.widgets.tree_nodes import TreeNode, in_groups
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.text import counted
from inspector.recording.reader import Recording

_MOST_SHOWN = 500


class ConversationPanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.threads, self.messages = NodeTree("Threads"), Bubbles()
        self.title, self.status = LineLabel(role="strong"), Label(role="pill")
        self.facts = LineLabel(" ", "small", "muted")
        self._reader = ThreadReader(self.selection)
        # A person's choice of thread, which stands until the selected step changes.
        self._choice: tuple[range, int] | None = None
        bar = row(self.title, self.status, self.facts, role="bar", grow=self.facts)
        bar.setMinimumHeight(36)
        self.threads.setRootIsDecorated(False)
        chat = column(bar, self.messages, grow=self.messages)
        self.body = Explained(splitter((self.threads, 1), (chat, 3), across=True), "forum-outline")
        lay_out(self, self.body)
        self.threads.chosen.connect(self._choose)
        self.messages.step_chosen.connect(self._go_to)

    def refresh(self) -> None:
        if self._reader.read_on():
            self.invalidate()
        selection, found = self.selection, self._reader.conversations
        if selection.recording is None or found is None or not found.threads:
            self.body.explain(
                "No conversation yet",
                "A site with a chat declares it with threads(), in the SDK's options or in what it "
                "attaches to the page hook. That returns a list of {id, messages}, and each message is "
                "{id, actor, text}.",
            )
            return
        self.body.show_content()
        if not self.is_new(found.position, selection.steps, selection.moment, self._choice):
            return
        reached = (message for message in reversed(found.messages) if message.step <= selection.moment)
        number = next((message.thread for message in reached), next(iter(found.threads)))
        if self._choice and self._choice[0] == selection.steps and self._choice[1] in found.threads:
            number = self._choice[1]
        self.threads.setVisible(len(found.threads) > 1)
        self.threads.show_nodes(in_groups(list(found.threads.values()), _thread_node), (f"thread {number}",))
        self._show_thread(selection.recording, found.threads[number])

    def _show_thread(self, recording: Recording, thread: Thread) -> None:
        steps, moment = self.selection.steps, self.selection.moment
        label_of = cache(lambda number: recording.step(number).label)

        def bubble(message: Message) -> Bubble:
            parts = dict.fromkeys([f"step {message.step}", label_of(message.step), message.action])
            origin, step = " · ".join(filter(None, parts)), message.step
            return Bubble(message.actor, message.text_at(moment), step, origin, step in steps, step > moment)

        reached = sum(message.step <= moment for message in thread.messages)
        first = max(0, min(reached - _MOST_SHOWN // 2, len(thread.messages) - _MOST_SHOWN))
        shown = thread.messages[first : first + _MOST_SHOWN]
        part = f"{first + 1:,} to {first + len(shown):,} of " if len(shown) < len(thread.messages) else ""
        self.title.say(thread.name[:80])
        self.status.say(thread.status_at(moment)[:40])
        self.facts.say(
            part + counted(len(thread.messages), "message") + (f" · {thread.id}" if thread.title else "")
        )
        self.messages.show_bubbles([*map(bubble, shown)])

    def _choose(self, node: TreeNode) -> None:
        if node.subject:
            self._choice = self.selection.steps, node.subject
            self.invalidate()

    def _go_to(self, step: int) -> None:
        current = self.threads.current
        self.selection.select(step)
        if current is not None:
            self._choose(current)


def _thread_node(thread: Thread) -> TreeNode:
    cell = Cell([TextRun(thread.name)], subtitle=counted(len(thread.messages), "message"))
    return TreeNode(f"thread {thread.number}", [cell], subject=thread.number)
