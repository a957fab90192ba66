"""Opening and saving recordings, and notes on their steps."""

import asyncio
from datetime import datetime

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from inspector.gui import user_data
from inspector.gui.dialogs.base import Dialog, answer_of, choose_file, code_box
from inspector.gui.widgets.controls import Label
from inspector.gui.widgets.layouts import lay_out
from inspector.gui.window_context import WindowContext
from inspector.model.text import counted

_RECORDINGS = "Recordings (*.wmcp)"
_NOTES_GO_TO_A_COPY = "The opened file is never changed. Save as writes your notes to a copy."


class HiddenPaths(QWidget):
    def __init__(self, paths: list[str]) -> None:
        super().__init__()
        self.list = code_box("\n".join(paths), read_only=True, most_lines=6, name="Hidden values")
        heading = Label("These are hidden in the file:" if paths else "Nothing was found to be a secret.")
        advice = Label("To hide more, right-click a value in State while its page is live.", "small", "muted")
        lay_out(self, heading, self.list, advice, gap=4)
        self.list.setVisible(bool(paths))


async def open_recording(context: WindowContext) -> None:
    if path := await choose_file(context.window, "Open a recording", context.folder, _RECORDINGS):
        await context.open(str(path))


async def save_recording(context: WindowContext) -> None:
    if (recording := context.selection.recording) is None:
        return
    info = recording.info
    pictures = QCheckBox("Include pictures of the page")
    dialog = Dialog(
        context.window,
        "Save the recording",
        "Choose a file…",
        Label(f"It has {counted(recording.step_count, 'step')}."),
        HiddenPaths(info.hidden_paths),
        pictures,
        Label("Pictures cannot be redacted: they show whatever was on screen.", "small", "warn", wrap=True),
        Label(user_data.PRUNING_RULE, "small", "muted", wrap=True),
    )
    if not await answer_of(dialog):
        return
    with_pictures = pictures.isChecked()
    suggested = context.folder / f"{user_data.file_stem(info.target)}-{datetime.now():%Y%m%d-%H%M}.wmcp"
    if path := await choose_file(context.window, "Save the recording", suggested, _RECORDINGS, save=True):
        # The job reports its own failure.
        await asyncio.wait([context.start(context.save(path, pictures=with_pictures), "Saving…")])


async def edit_note(context: WindowContext) -> None:
    selection = context.selection
    if (step := selection.step) is None:
        return
    text = QLineEdit(selection.note_of(step), placeholderText="What should a reader notice here?")
    kept = "" if selection.inspector else _NOTES_GO_TO_A_COPY
    members = Label(step.label, tone="muted", wrap=True), text, Label(kept, "small", "muted", wrap=True)
    if await answer_of(Dialog(context.window, f"Note on step {step.number}", "Keep note", *members)):
        selection.set_note(step.number, text.text().strip())
