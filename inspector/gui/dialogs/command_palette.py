"""The command palette and the list of shortcuts, both read from the table of commands."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog

from inspector.gui import theme, user_data
from inspector.gui.command_action import Command
from inspector.gui.dialogs.base import answer_of
from inspector.gui.theme import Symbol
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import search_field
from inspector.gui.widgets.layouts import lay_out
from inspector.gui.widgets.notices import Explained
from inspector.gui.widgets.tree_nodes import TreeNode
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.targets.resolve import DEMO_PREFIX, demo_names

_Menus = Mapping[str, list[list[Command]]]
_MARGIN, _GAP = 10, 8
_LIST_KEYS = {Qt.Key[f"Key_{name}"] for name in ("Up", "Down", "PageUp", "PageDown", "Return", "Enter")}


class Key(NamedTuple):
    title: str
    where: str
    keys: str


def _entry(
    title: str, where: str, icon: str, keys: str = "", run: Callable[[], object] | None = None
) -> TreeNode:
    native = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
    name = Cell([TextRun(title)], Symbol(icon or "circle-small", "muted"))
    cells = [name, Cell([TextRun(where, "muted")]), Cell([TextRun(native, "muted", "pill")])]
    return TreeNode((title, where), cells, subject=run)


def _command_entries(
    context: WindowContext, menus: _Menus, wanted: Callable[[Command], object]
) -> list[TreeNode]:
    return [
        _entry(
            each.title, menu.replace("&", ""), each.icon, each.shortcut, context.actions[each.name].trigger
        )
        for menu, groups in menus.items()
        for each in filter(wanted, chain(*groups))
    ]


class Palette(QDialog):
    def __init__(self, context: WindowContext, title: str, entries: list[TreeNode]) -> None:
        super().__init__(context.window)
        self.setWindowTitle(title)
        self._entries = entries
        self.search = search_field(f"Search {title.lower()}", self._filter)
        self.matches = NodeTree(title, ["", "", ""], flat=True)
        header = self.matches.header()
        header.hide()
        header.setStretchLastSection(False)
        for section in (1, 2):
            header.setSectionResizeMode(section, header.ResizeMode.Fixed)
            header.resizeSection(section, theme.px(110))
        self.matches.entered_node.connect(lambda _: self.accept())
        self.matches.clicked.connect(lambda _: self.accept())
        self._body = Explained(self.matches, "magnify")
        lay_out(self, self.search, self._body, margins=(_MARGIN, _MARGIN), gap=_GAP)
        for part in (self._body, self.matches):
            part.setMinimumHeight(1)
        self._fullest = QSize(theme.px(540), theme.px(520)).boundedTo(context.window.size())
        self._filter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            self.matches.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _filter(self) -> None:
        words = self.search.text().lower().split()

        def matches(cells: list[Cell]) -> bool:
            text = " ".join(cell.text for cell in cells).lower()
            return all(word in text for word in words)

        found = [entry for entry in self._entries if matches(entry.cells)]
        # A match in the title comes before one that needs the menu's name.
        found.sort(key=lambda entry: not matches(entry.cells[:1]))
        self.matches.show_nodes(found, (found[0].key,) if found else None)
        if found:
            self._body.show_content()
        else:
            self._body.explain("Nothing matches", "Try fewer words.")
        self._fit(len(found) * self.matches.sizeHintForRow(0) if found else theme.px(110))

    def _fit(self, wanted: int) -> None:
        """Only the bottom edge moves, so the search field stays under the eye."""
        around = self.search.sizeHint().height() + 2 * _MARGIN + _GAP
        self.setFixedSize(self._fullest.width(), min(around + wanted, self._fullest.height()))


async def _offer(palette: Palette) -> None:
    if await answer_of(palette) and (chosen := palette.matches.current) and chosen.subject:
        chosen.subject()


async def show_palette(context: WindowContext, menus: _Menus) -> None:
    def open_(target: str) -> None:
        context.start(context.open(target))

    tools = dict.fromkeys(tool.name for tool in context.selection.snapshot.tools.values())
    targets = dict.fromkeys([*user_data.recent("targets"), *(DEMO_PREFIX + name for name in demo_names())])
    entries = [
        *_command_entries(context, menus, lambda command: command.enabled(context)),
        *(
            _entry(name, "Tool", "wrench-outline", run=partial(context.tool_wanted.emit, name))
            for name in tools
        ),
        *(_entry(f"Open {target}", "Target", "web", run=partial(open_, target)) for target in targets),
    ]
    await _offer(Palette(context, "Commands, tools and targets", entries))


async def show_shortcuts(context: WindowContext, menus: _Menus, keys: list[Key]) -> None:
    entries = _command_entries(context, menus, lambda command: command.shortcut)
    entries += [_entry(key.title, key.where, "keyboard-outline", key.keys) for key in keys]
    await _offer(Palette(context, "Shortcuts", entries))
