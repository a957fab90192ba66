"""The command palette and the list of shortcuts, both read from the table of commands."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog

from inspector.gui.dialogs.base import answer_of
from inspector.gui.theme import Mark
from inspector.gui.widgets.basic import lay_out, search_field
from inspector.gui.widgets.cells import Cell, Span
from inspector.gui.widgets.nodes import Node
from inspector.gui.widgets.notices import Explained
from inspector.gui.widgets.tree import NodeTree
from inspector.gui.workbench import Workbench


def _entry(title: str, icon: str, keys: str, run: Callable[[], object]) -> Node:
    cells = [Cell([Span(title)], Mark(icon or "chevron-right", "muted")), Cell([Span(keys, "muted", "pill")])]
    return Node(title, cells, subject=run)


def _command_entry(action: QAction) -> Node:
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    return _entry(action.text(), action.data(), keys, action.trigger)


class Palette(QDialog):
    def __init__(self, bench: Workbench, title: str, entries: list[Node]) -> None:
        super().__init__(bench.window)
        self.setWindowTitle(title)
        self._entries = entries
        self.search = search_field(f"Search {title.lower()}", self._filter)
        self.matches = NodeTree(title, ["", ""], flat=True)
        header = self.matches.header()
        header.hide()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(1, header.ResizeMode.Fixed)
        header.resizeSection(1, 130)
        self.matches.entered_node.connect(lambda _: self.accept())
        self._body = Explained(self.matches, "magnify")
        lay_out(self, self.search, self._body, margins=(10, 10), gap=8)
        self.resize(520, 460)
        self._filter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.matches.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _filter(self) -> None:
        words = self.search.text().lower().split()
        found = [entry for entry in self._entries if all(word in str(entry.key).lower() for word in words)]
        self.matches.show_nodes(found, (found[0].key,) if found else None)
        if found:
            self._body.show_content()
        else:
            self._body.explain("Nothing matches", "Try fewer words.")


async def _offer(palette: Palette) -> None:
    if await answer_of(palette) and palette.matches.current is not None:
        palette.matches.current.subject()


async def show_palette(bench: Workbench) -> None:
    entries = [_command_entry(action) for action in bench.actions.values() if action.isEnabled()]
    for name in dict.fromkeys(tool.name for tool in bench.selection.snapshot.tools.values()):
        entries.append(_entry(f"Tool {name}", "wrench-outline", "", partial(bench.tool_wanted.emit, name)))  # noqa: PERF401
    await _offer(Palette(bench, "Commands and tools", entries))


async def show_shortcuts(bench: Workbench) -> None:
    entries = [_command_entry(action) for action in bench.actions.values() if not action.shortcut().isEmpty()]
    await _offer(Palette(bench, "Shortcuts", entries))
