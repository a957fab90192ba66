"""The State panel: a searchable tree, and the history of the value chosen in it."""

import asyncio
from functools import partial
from itertools import islice

from inspector.analysis.value_history import Revision, history_of
from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.details.path_menu import add_path_items
from inspector.gui.dialogs.base import show_text
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import LineLabel, icon_button, search_field
from inspector.gui.widgets.layouts import column, lay_out, row, splitter
from inspector.gui.widgets.notices import Explained
from inspector.gui.widgets.tree_nodes import TreeNode, as_json, transition_spans, value_node, value_span
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.paths import Segments, format_path, leaves
from inspector.model.roots import root_rank
from inspector.model.values import Json
from inspector.recording.reader import Recording

_MOST_MATCHES, _MOST_REVISIONS = 200, 100


def _search(state: Json, words: list[str]) -> list[TreeNode]:
    """Each word may be in a value or in a key on the way to it."""
    found = []
    for segments, value in leaves(state):
        text = f"{'.'.join(map(str, segments))} {value}".lower()
        if all(word in text for word in words):
            cell = Cell([TextRun(format_path(segments), look="path"), value_span(value)])
            found.append(TreeNode(segments, [cell], value=value, segments=segments))
            if len(found) == _MOST_MATCHES:
                return [
                    *found,
                    TreeNode("more", [Cell([TextRun("There may be more. Add a word.", "muted")])]),
                ]
    return found


def _history(segments: Segments, recording: Recording) -> list[TreeNode]:
    def node(index: int, revision: Revision) -> TreeNode:
        step = recording.step(revision.step)
        spans = [TextRun(str(step.number), "muted"), TextRun(step.label), *transition_spans(*revision[1:])]
        return TreeNode(index, [Cell(spans, theme.ACTORS[step.actor])], subject=step.number)

    return [node(*each) for each in enumerate(islice(history_of(recording, segments), _MOST_REVISIONS))]


class StatePanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.search = search_field("Search keys and values", self.invalidate)
        self.tree, self.history = NodeTree("State"), NodeTree("History", flat=True)
        self.tree.extend_menu = partial(add_path_items, context)
        self.body = Explained(self.tree, "file-tree-outline")
        self._history_title = LineLabel(role="small", tone="muted")
        close = icon_button("close", "Close the history", lambda: self._watch(None))
        heading = row(self._history_title, close, role="tabs", grow=self._history_title)
        heading.setMaximumHeight(theme.px(30))
        self._history_part = column(heading, self.history)
        self._history_part.hide()
        self._watched: Segments | None = None
        self._reading: asyncio.Task[None] | None = None
        self._read_for: tuple[object, ...] = ()
        raw = icon_button("code-json", "The state as JSON", self._show_raw)
        parts = splitter((self.body, 3), (self._history_part, 2))
        lay_out(self, row(self.search, raw, role="bar"), parts, grow=parts)
        self.tree.chosen.connect(lambda node: self._watch(node.segments))
        self.tree.entered_node.connect(self.tree.show_in_full)
        self.history.chosen.connect(lambda node: self.selection.select(node.subject or self.selection.number))
        context.path_wanted.connect(self._reveal)

    def refresh(self) -> None:
        state, words = self.selection.snapshot.state, self.search.text().lower().split()
        if self.is_new(self.selection.revision, self.selection.moment, words):
            roots = {root: state[root] for root in sorted(state, key=root_rank)}
            nodes = _search(roots, words) if words else self._roots()
            self.tree.show_nodes(nodes)
            if nodes:
                self.body.show_content()
            elif state:
                self.body.explain(
                    "Nothing matches", "The search looks at keys and values at the selected step."
                )
            else:
                self.body.explain("No state yet", "A page's stores, storage, address and screen show here.")
        self._read_history()

    def _roots(self) -> list[TreeNode]:
        state = self.selection.snapshot.state
        roots = enumerate(sorted(state, key=root_rank))
        return [value_node(root, state[root], (root,), open_depth=0 if rank else 1) for rank, root in roots]

    def _reveal(self, segments: Segments) -> None:
        self.search.clear()
        self.tree.show_nodes(self._roots(), segments)
        self._watch(segments)

    def _watch(self, segments: Segments | None) -> None:
        self._watched = segments
        self._history_part.setVisible(segments is not None)
        self._history_title.say(f"History of {format_path(segments or ())}")
        self._read_history()

    def _read_history(self) -> None:
        wanted = self._watched, self.selection.epoch, self.selection.revision
        if self._read_for[:2] != wanted[:2]:
            self.history.show_nodes([])
        if self._watched and self.selection.recording and wanted != self._read_for and self._reading is None:
            self._read_for = wanted
            self._reading = self.context.start(self._show_history(self._watched, self.selection.epoch))

    async def _show_history(self, segments: Segments, epoch: int) -> None:
        loop = asyncio.get_running_loop()
        began = loop.time()
        try:
            nodes = await self.context.read(partial(_history, segments), to_the_end=False)
            if (segments, epoch) == (self._watched, self.selection.epoch):
                self.history.show_nodes(
                    nodes or [TreeNode("", [Cell([TextRun("It has not changed lately.", "muted")])])]
                )
                # On a busy page the next read is due at once, and would take all of a core.
                await asyncio.sleep((loop.time() - began) * 2)
        finally:
            self._reading = None
            self.invalidate()

    def _show_raw(self) -> None:
        show_text(self, "State", as_json(self.selection.snapshot.state))
