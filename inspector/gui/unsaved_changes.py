"""What closing would lose: steps that a full disk could not take, or notes on an opened file."""

from pathlib import Path
from typing import Literal, NamedTuple

from PySide6.QtWidgets import QWidget

from inspector.gui.dialogs.base import Dialog, answer_of
from inspector.gui.selection import Selection
from inspector.gui.widgets.controls import Label, button
from inspector.recording.reader import Recording

_DISCARDED = 2


class _Copy(NamedTuple):
    of: Recording
    path: Path
    last_event: int


class Unsaved:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._copy: _Copy | None = None

    @property
    def failure(self) -> str | None:
        return self._selection.inspector.recording.failure if self._selection.inspector else None

    @property
    def is_copied(self) -> bool:
        copy = self._copy_of_this
        return copy is not None and copy.last_event == _last_event(copy.of)

    @property
    def exists(self) -> bool:
        return bool(self._selection.pending_notes or (self.failure and not self.is_copied))

    @property
    def stakes(self) -> str:
        if (copy := self._copy_of_this) is None:
            return "Closing now loses the rest."
        if self.is_copied:
            return f"All of it is saved in {copy.path}, so closing loses nothing."
        return f"More has come since the copy in {copy.path}, and closing now loses that."

    def note_copy(self, recording: Recording, path: Path) -> None:
        self._copy = _Copy(recording, path, _last_event(recording))
        self._selection.notify()

    async def ask(self, window: QWidget) -> Literal["save", "discard", "cancel"]:
        if self.failure:
            title, save, discard = "Save the rest?", "Save elsewhere…", "Discard the rest"
            lines = [self.failure, self.stakes]
        else:
            title, save, discard = "Save your notes?", "Save a copy…", "Discard notes"
            lines = ["Your notes on this recording are not saved. The opened file is never changed."]
        other = button(discard, lambda: dialog.done(_DISCARDED))
        dialog: Dialog = Dialog(window, title, save, *(Label(line, wrap=True) for line in lines), other=other)
        dialog.accept_button.setFocus()
        if await answer_of(dialog):
            return "save"
        return "discard" if dialog.result() == _DISCARDED else "cancel"

    @property
    def _copy_of_this(self) -> _Copy | None:
        copy = self._copy
        return copy if copy and self.failure and copy.of is self._selection.recording else None


def _last_event(recording: Recording) -> int:
    return next((entry.position for entry in recording.entries(backwards=True)), 0)
