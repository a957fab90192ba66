"""The base of everything that follows the selection."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.gui import theme
from inspector.gui.window_context import WindowContext

_SHORTEST_REST_SECONDS = 0.05
# A panel rests this many times as long as it last worked, which bounds its share of the event loop.
_REST_FACTOR = 20
_LONGEST_REST_SECONDS = 1.0


class Panel(QWidget):
    """A subclass implements `refresh`, which runs only while it shows, and less often the more it costs."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.context = context
        self.selection = context.selection
        self.setProperty("role", "panel")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._stale = True
        self._rested_at = 0.0
        self._seen_revision = -1
        self._shown: object = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.catch_up)
        self.selection.subscribe(self.invalidate)
        theme.current().changed.connect(self._restyle)

    def refresh(self) -> None:
        raise NotImplementedError

    def is_new(self, *inputs: object) -> bool:
        shown, self._shown = self._shown, (self.selection.epoch, *inputs)
        return shown != self._shown

    def invalidate(self) -> None:
        self._stale = True
        # A flood of events has to wait its turn. A person's click does not.
        grew = self.selection.revision != self._seen_revision
        self._seen_revision = self.selection.revision
        if self.isVisible() and not (grew and self._timer.isActive()):
            self._timer.start(max(0, round((self._rested_at - time.monotonic()) * 1000)) if grew else 0)

    def catch_up(self) -> None:
        if self._stale and self.isVisible():
            self._stale, began = False, time.monotonic()
            with self.context.reporting():
                self.refresh()
            rest = max(_SHORTEST_REST_SECONDS, _REST_FACTOR * (time.monotonic() - began))
            self._rested_at = time.monotonic() + min(rest, _LONGEST_REST_SECONDS)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.catch_up()

    def _restyle(self) -> None:
        self._shown = None
        self.invalidate()
