"""One thing that the window can do. Menus, buttons, shortcuts and the palette are all made from these."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence

from inspector.gui import theme
from inspector.gui.widgets.controls import tooltip
from inspector.gui.window_context import WindowContext


@dataclass(frozen=True)
class Command:
    name: str
    title: str
    # It may return a coroutine, which is started. Without it, panels listen to the action themselves.
    run: Callable[[WindowContext], object] | None = None
    icon: str = ""
    shortcut: str = ""
    enabled: Callable[[WindowContext], object] = lambda _: True
    checked: Callable[[WindowContext], bool] | None = None
    # The view or tab that it acts in, which is brought forward first.
    place: str = ""

    def make_action(self, context: WindowContext) -> QAction:
        action = QAction(self.title, context.window, checkable=self.checked is not None)
        action.setShortcut(QKeySequence(self.shortcut))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tooltip(f"{self.title.rstrip('…')}  {keys}".strip()))
        if self.icon:
            action.setIcon(theme.icon(self.icon))
        action.triggered.connect(lambda: self._trigger(context))
        return action

    def update(self, context: WindowContext) -> None:
        action = context.actions[self.name]
        action.setEnabled(bool(self.enabled(context)))
        if self.checked is not None:
            action.setChecked(self.checked(context))

    def _trigger(self, context: WindowContext) -> None:
        if self.place:
            context.reveal.emit(self.place)
        with context.reporting():
            if self.run is not None and asyncio.iscoroutine(work := self.run(context)):
                context.start(work)
            self.update(context)
