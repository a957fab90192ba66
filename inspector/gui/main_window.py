"""The main window: menus, the header, banners, the views and the status line."""

import asyncio
from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtCore import QByteArray, QMimeData, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from inspector.gui import command_table, keyboard_focus, theme, user_data, view_registry
from inspector.gui.bars.banners import Banners
from inspector.gui.bars.header import Header
from inspector.gui.bars.status import Status
from inspector.gui.base_panel import Panel
from inspector.gui.dialogs.recordings import save_recording
from inspector.gui.tour.bar import TourBar
from inspector.gui.widgets.layouts import column, lay_out
from inspector.gui.widgets.tabs import Tabs
from inspector.gui.window_context import WindowContext
from inspector.model.settings import Settings

# The title bar and the borders, whose size is known only once the window shows.
_DESKTOP_FRAME = QSize(16, 48)


class _Body(Panel):
    """Holds everything, so it always shows and can keep the commands up to date."""

    def refresh(self) -> None:
        for command in command_table.COMMANDS:
            command.update(self.context)
        self.context.actions["play"].setIcon(theme.icon("pause" if self.selection.playing else "play"))


class MainWindow(QMainWindow):
    def __init__(self, settings: Settings, folder: Path) -> None:
        super().__init__()
        self.closed = asyncio.Event()
        self._discarding = False
        self._browser_window: object = None
        self._restore_preferences()
        self.context = context = WindowContext(self, settings, folder, save_recording)
        context.actions.update(
            (command.name, command.make_action(context)) for command in command_table.COMMANDS
        )
        context.step_actions += [context.actions[command.name] for command in command_table.STEP_COMMANDS]
        self.views = Tabs(
            {title: partial(make, context) for title, make in view_registry.VIEWS.items()}, "segments"
        )
        self.header = Header(context, self.views.bar)
        self.banners = Banners(context)
        self.status = Status(context)
        self.tour_bar = TourBar(context, view_registry.TITLES)
        body = _Body(context)
        lay_out(body, column(self.header, self.tour_bar, self.banners), self.views, grow=self.views)
        self.setCentralWidget(body)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().setSizeGripEnabled(False)
        self._fill_menus()
        self.setAcceptDrops(True)
        self.views.setFocus()
        context.reveal.connect(self.views.reveal)
        context.pictured.connect(self._come_before_a_new_browser)
        self.views.bar.currentChanged.connect(self._note_view)
        self._note_view(0)

    def catch_up(self) -> None:
        for panel in self.findChildren(Panel):
            panel.catch_up()

    def focusNextPrevChild(self, next: bool) -> bool:
        return keyboard_focus.to_next_control(self, 1 if next else -1)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.context.unsaved.exists and not self._discarding:
            event.ignore()
            self.context.start(self._close_if_confirmed())
            return
        preferences = user_data.preferences()
        preferences.setValue("geometry", self.saveGeometry())
        preferences.setValue("appearance", theme.current().appearance)
        preferences.setValue("text_percent", round(theme.current().scale * 100))
        self.closed.set()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_dropped_subject(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if subject := _dropped_subject(event.mimeData()):
            self.header.open(subject)

    def _note_view(self, index: int) -> None:
        self.context.view = self.views.titles[index]
        self.context.selection.notify()

    def _come_before_a_new_browser(self) -> None:
        """Raises this window, since a new browser's opens on top of it and takes the keyboard."""
        inspector = self.context.selection.inspector
        if inspector is None or inspector.settings.headless or inspector.settings.connect:
            return
        if self._browser_window != (newest := (inspector.recording.path, inspector.view.openings)):
            self._browser_window = newest
            self.raise_()
            self.activateWindow()

    async def _close_if_confirmed(self) -> None:
        if await self.context.may_discard():
            self._discarding = True
            self.close()

    def _restore_preferences(self) -> None:
        kept = user_data.preferences()
        appearance = next(
            (name for name in get_args(theme.Appearance) if name == kept.value("appearance")), None
        )
        percent = str(kept.value("text_percent"))
        theme.current().apply(appearance, int(percent) / 100 if percent.isdecimal() else None)
        geometry = kept.value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize() - _DESKTOP_FRAME
            self.resize(min(room.width(), 1560), min(room.height(), 980))

    def _fill_menus(self) -> None:
        for title, groups in command_table.MENUS.items():
            menu = self.menuBar().addMenu(title)
            for group in groups:
                menu.addSeparator()
                menu.addActions([self.context.actions[command.name] for command in group])
                if any(command.name == "open" for command in group):
                    menu.addMenu(self.header.recent)


def _dropped_subject(data: QMimeData) -> str | None:
    return next((url.toLocalFile() for url in data.urls() if url.isLocalFile()), None)
