"""Opening and saving recordings, and notes on their steps."""

from datetime import datetime

from PySide6.QtWidgets import QCheckBox, QLineEdit

from inspector.gui import user_data
from inspector.gui.dialogs.base import Dialog, answer_of, choose_file, code_box
from inspector.gui.widgets.basic import Label
from inspector.gui.workbench import Workbench
from inspector.model.text import counted

_RECORDINGS = "Recordings (*.wmcp)"


async def open_recording(bench: Workbench) -> None:
    if path := await choose_file(bench.window, "Open a recording", bench.folder, _RECORDINGS):
        await bench.open(str(path))


async def save_recording(bench: Workbench) -> None:
    if (recording := bench.selection.recording) is None:
        return
    info = recording.info
    hidden = code_box("\n".join(info.hidden_paths), read_only=True)
    hidden.setFixedHeight(110 if info.hidden_paths else 48)
    hidden.setPlaceholderText("No path has held a secret. Right-click a value in State to redact it.")
    pictures = QCheckBox("Include pictures of the page")
    dialog = Dialog(
        bench.window,
        "Save the recording",
        "Choose a file…",
        Label(
            f"{counted(recording.step_count, 'step')}. Values at these paths are hidden in the file:",
            wrap=True,
        ),
        hidden,
        pictures,
        Label("Pictures cannot be redacted: they show whatever was on screen.", "small", "warn", wrap=True),
        Label(user_data.PRUNING_RULE, "small", "muted", wrap=True),
    )
    if not await answer_of(dialog):
        return
    with_pictures = pictures.isChecked()
    suggested = bench.folder / f"{user_data.file_stem(info.target)}-{datetime.now():%Y%m%d-%H%M}.wmcp"
    if path := await choose_file(bench.window, "Save the recording", suggested, _RECORDINGS, save=True):
        bench.start(bench.save(path, pictures=with_pictures), "Saving…")


async def edit_note(bench: Workbench) -> None:
    selection = bench.selection
    if (step := selection.step) is None:
        return
    text = QLineEdit(selection.note_of(step), placeholderText="What should a reader notice here?")
    kept = (
        ""
        if selection.inspector
        else "The opened file is never changed. Save as writes your notes to a copy."
    )
    members = Label(step.label, tone="muted", wrap=True), text, Label(kept, "small", "muted", wrap=True)
    if await answer_of(Dialog(bench.window, f"Note on step {step.number}", "Keep note", *members)):
        selection.set_note(step.number, text.text().strip())
