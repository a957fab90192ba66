"""One thing that the window can do. Menus, buttons, shortcuts and the palette are all made from these."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence

from inspector.gui import theme
from inspector.gui.widgets.basic import tooltip
from inspector.gui.workbench import Workbench


@dataclass(frozen=True)
class Command:
    name: str
    title: str
    # It may return a coroutine, which is started. Without it, panels listen to the action themselves.
    run: Callable[[Workbench], object] | None = None
    icon: str = ""
    shortcut: str = ""
    enabled: Callable[[Workbench], object] = lambda _: True
    checked: Callable[[Workbench], bool] | None = None
    # The view or tab that it acts in, which is brought forward first.
    place: str = ""

    def make_action(self, bench: Workbench) -> QAction:
        action = QAction(self.title, bench.window, checkable=self.checked is not None)
        action.setShortcut(QKeySequence(self.shortcut))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tooltip(f"{self.title.rstrip('…')}  {keys}".strip()))
        if self.icon:
            action.setIcon(theme.icon(self.icon))
        action.triggered.connect(lambda: self._trigger(bench))
        return action

    def update(self, bench: Workbench) -> None:
        action = bench.actions[self.name]
        action.setEnabled(bool(self.enabled(bench)))
        if self.checked is not None:
            action.setChecked(self.checked(bench))

    def _trigger(self, bench: Workbench) -> None:
        if self.place:
            bench.reveal.emit(self.place)
        with bench.reporting():
            if self.run is not None and asyncio.iscoroutine(work := self.run(bench)):
                bench.start(work)
            self.update(bench)
