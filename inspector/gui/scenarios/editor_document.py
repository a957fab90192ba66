"""One scenario's text: editing, checking it as it is typed, and saving."""

import asyncio
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from inspector.gui import theme
from inspector.gui.dialogs.base import choose_file, confirm
from inspector.gui.scenarios.editor import Editor
from inspector.gui.scenarios.file_list import FileList
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import Label, LineLabel, button, icon_button
from inspector.gui.widgets.layouts import STRETCH, lay_out, row
from inspector.gui.widgets.notices import Callout
from inspector.gui.window_context import WindowContext
from inspector.model.errors import InputError
from inspector.model.text import counted
from inspector.scenarios.loading import RaceFile, parse_scenario

_TYPING_PAUSE_MILLISECONDS = 250


class EditorDocument(QWidget):
    def __init__(self, context: WindowContext, file_list: FileList, changed: Callable[[], None]) -> None:
        super().__init__()
        self.path: Path | None = None
        self._context, self._file_list, self._changed = context, file_list, changed
        self._wrong_line: int | None = None
        self._run_marks: Mapping[int, Symbol] = {}
        self._checking = asyncio.Lock()
        self.editor = Editor()
        self._title, self._unsaved = LineLabel(role="strong"), Label(role="pill", tone="warn")
        self.save_button = button("Save", lambda: context.start(self.save()))
        self.discard_button = icon_button(
            "restore", "Discard the edits", lambda: context.start(self._discard())
        )
        self._jump = button("Go to line", lambda: self.editor.go_to(self._wrong_line or 1))
        self.verdict = Callout(self._jump)
        bar = row(self._title, self._unsaved, STRETCH, self.discard_button, self.save_button, role="bar")
        lay_out(self, bar, self.editor, self.verdict, grow=self.editor)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._after_typing)
        self.editor.edited.connect(self._on_edit)
        self.editor.save_wanted.connect(self.save_button.click)

    def open(self, path: Path | None) -> None:
        """Opens a file, and reloads it if another program changed it and it has no edits here."""
        self._keep()
        text = self._file_list.text(path) if path else ""
        if path != self.path or text != self.editor.text:
            self.path, self._wrong_line = path, None
            self.editor.load(text)
            self._context.start(self._check())
        self._show_state()

    def show_run(self, marks: Mapping[int, Symbol]) -> None:
        self._run_marks = marks
        wrong = {self._wrong_line: theme.SEVERITIES["error"]} if self._wrong_line else {}
        self.editor.mark({**marks, **wrong})

    async def save(self) -> None:
        if (path := self.path) is None:
            return
        destination: Path | None = path
        if self._file_list.is_new(path):
            destination = await choose_file(self, "Save the scenario", path, "Scenarios (*.yaml)", save=True)
        elif self._file_list.changed_elsewhere(path):
            question = f"Another program has changed {path.name} since you began to edit it."
            destination = path if await confirm(self, question, "Replace the file") else None
        if destination is not None:
            self._file_list.save(path, destination)
            self.open(destination)
            self._context.announced.emit(f"Saved {destination}")

    def hideEvent(self, event: QHideEvent) -> None:
        self._keep()

    async def _discard(self) -> None:
        path = self.path
        if path and await confirm(self, f"Your edits to {path.name} are not saved.", "Discard the edits"):
            self._file_list.discard(path)
            self.open(path if path in self._file_list.paths else next(iter(self._file_list.paths), None))

    def _on_edit(self) -> None:
        if self.path is not None:
            self._file_list.edit(self.path, self.editor.text)
            self._pause.start()
            self._show_state()

    def _after_typing(self) -> None:
        self._keep()
        self._context.start(self._check())

    def _keep(self) -> None:
        with self._context.reporting():
            if self.path is not None:
                self._file_list.keep(self.path)

    def _show_state(self) -> None:
        unsaved = self.path in self._file_list.edits
        self._title.say(self.path.name if self.path else "")
        self._unsaved.say("unsaved" if unsaved else "")
        self.save_button.setEnabled(unsaved)
        self.discard_button.setVisible(unsaved)
        self._changed()

    async def _check(self) -> None:
        async with self._checking:
            if (path := self.path) is None:
                return
            text, line = self.editor.text, None
            try:
                scenario = await asyncio.to_thread(parse_scenario, text, path)
                mark, message = Symbol("check", "muted"), f"Valid: {counted(len(scenario.steps), 'step')}"
            except InputError as error:
                mark = theme.SEVERITIES["info" if isinstance(error, RaceFile) else "error"]
                message = str(error)
                if here := re.match(rf"{re.escape(str(path))}:(\d+): ", message):
                    message = message[here.end() :]
                    if not isinstance(error, RaceFile):
                        line = min(int(here[1]), text.count("\n") + 1)
                        message = f"Line {line}: {message}"
            if (path, text) == (self.path, self.editor.text):
                self._wrong_line = line
                self.verdict.say(mark, message)
                self._jump.setVisible(line is not None)
                self.show_run(self._run_marks)
