"""A dialog that is awaited. `exec` would run a second event loop inside a task, which hangs asyncio."""

import asyncio
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPlainTextEdit, QToolButton, QWidget

from inspector.gui import theme
from inspector.gui.widgets.controls import Label, button
from inspector.gui.widgets.layouts import STRETCH, lay_out, row
from inspector.model.text import shorten

LONGEST_SHOWN = 200_000
_USUAL_COLUMNS = 60
_CHOOSER_ICONS = {"backButton": "arrow-left", "forwardButton": "arrow-right", "toParentButton": "arrow-up"}


async def answer_of(dialog: QDialog) -> bool:
    """The dialog can be read until the caller next waits."""
    answered: asyncio.Future[int] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda code: None if answered.done() else answered.set_result(code))
    dialog.open()
    try:
        return await answered == QDialog.DialogCode.Accepted
    finally:
        dialog.hide()
        dialog.deleteLater()


class Dialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        verb: str,
        *members: QWidget,
        width: int = 480,
        other: QWidget | None = None,
    ) -> None:
        """`other` is a third choice, set apart from the two."""
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.problem = Label(tone="bad", wrap=True)
        self.accept_button = button(verb, self.accept, primary=True)
        self.accept_button.setDefault(True)
        buttons = row(*filter(None, [other]), STRETCH, button("Cancel", self.reject), self.accept_button)
        lay_out(self, Label(title, "title"), *members, self.problem, buttons, margins=(18, 16), gap=10)
        self.setMinimumWidth(theme.px(width))


async def confirm(parent: QWidget, question: str, verb: str, title: str = "") -> bool:
    return await answer_of(Dialog(parent, title or f"{verb}?", verb, Label(question, wrap=True)))


async def choose_file(
    parent: QWidget, title: str, start: Path, kinds: str, *, save: bool = False
) -> Path | None:
    dialog = QFileDialog(parent.window(), title, str(start.parent if save else start), kinds)
    if save:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(start.suffix.lstrip("."))
        dialog.selectFile(start.name)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return await _chosen_in(dialog)


async def choose_folder(parent: QWidget, title: str, start: Path) -> Path | None:
    dialog = QFileDialog(parent.window(), title, str(start))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return await _chosen_in(dialog)


async def _chosen_in(dialog: QFileDialog) -> Path | None:
    # Where the desktop offers no dialog, Qt's own has black arrows, which the dark theme would hide.
    for name, icon in _CHOOSER_ICONS.items():
        if arrow := dialog.findChild(QToolButton, name):
            arrow.setIcon(theme.icon(icon))
    return Path(dialog.selectedFiles()[0]) if await answer_of(dialog) else None


def code_box(
    text: str = "", *, read_only: bool = False, most_lines: int = 0, name: str = ""
) -> QPlainTextEdit:
    box = QPlainTextEdit(readOnly=read_only, tabChangesFocus=True)
    box.setProperty("role", "code")
    box.setAccessibleName(name)
    box.setPlainText(text)
    if most_lines:
        fit_to_text(box, most_lines)
    return box


def fit_to_text(box: QPlainTextEdit, most_lines: int) -> None:
    box.setFixedHeight(_height_of(box, most_lines))


def _height_of(box: QPlainTextEdit, most_lines: int) -> int:
    lines = sum(len(line) // _USUAL_COLUMNS + 1 for line in box.toPlainText().splitlines())
    return min(max(lines, 1), most_lines) * theme.px(15) + theme.px(20)


def show_text(parent: QWidget, title: str, text: str) -> None:
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    cut = Label(
        "Only the start is shown. Copy takes all of it." if len(text) > LONGEST_SHOWN else "", tone="muted"
    )
    copy = button("Copy", lambda: QApplication.clipboard().setText(text))
    buttons = row(cut, STRETCH, copy, button("Close", dialog.accept, primary=True))
    box = code_box(shorten(text, LONGEST_SHOWN), read_only=True)
    lay_out(dialog, box, buttons, margins=(14, 14), gap=10)
    dialog.resize(640, min(_height_of(box, 26) + theme.px(70), 480))
    dialog.open()
