"""Exports the open recording, after showing what is hidden in it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QCheckBox, QComboBox

from inspector.exports.formats import ExportOptions, export
from inspector.gui import user_data
from inspector.gui.dialogs.base import Dialog, answer_of, choose_file, show_text
from inspector.gui.dialogs.recordings import HiddenPaths
from inspector.gui.window_context import WindowContext
from inspector.recording.reader import Recording

# By format: its title and its file's name.
_CHOICES = {
    "html": ("A page that a reviewer can step through (HTML)", "{}.html"),
    "scenario": ("A scenario (YAML)", "{}.yaml"),
    "pytest": ("A pytest test", "test_{}.py"),
    "jsonl": ("Every event (JSON Lines)", "{}.jsonl"),
    "redux": ("Redux DevTools' state (JSON)", "{}.json"),
    "evals": ("The calls as eval cases (JSON)", "{}.evals.json"),
    "tools": ("The tools' definitions (JSON)", "{}.tools.json"),
}


class ExportDialog(Dialog):
    def __init__(self, context: WindowContext, hidden_paths: list[str]) -> None:
        self._steps = steps = context.selection.steps
        formats, pictures = QComboBox(), QCheckBox("Include pictures of the page, which cannot be redacted")
        part = QCheckBox(
            f"Only the {len(steps):,} selected steps" if len(steps) > 1 else "Only the selected step"
        )
        hidden = HiddenPaths(hidden_paths)
        super().__init__(context.window, "Export", "Choose a file…", formats, part, pictures, hidden)
        self.formats, self.part, self.pictures, self.hidden = formats, part, pictures, hidden
        formats.setAccessibleName("Format")
        formats.currentIndexChanged.connect(self._offer_options)
        for name, (title, _) in _CHOICES.items():
            formats.addItem(title, name)

    @property
    def options(self) -> ExportOptions:
        in_part = self.part.isEnabled() and self.part.isChecked()
        return ExportOptions(
            steps=(self._steps[0], self._steps[-1]) if in_part else (1, None),
            pictures=self.pictures.isEnabled() and self.pictures.isChecked(),
        )

    def _offer_options(self) -> None:
        self.pictures.setEnabled(self.formats.currentData() == "html")
        self.part.setEnabled(
            self.formats.currentData() in ("scenario", "pytest", "evals") and bool(self._steps)
        )


async def export_recording(context: WindowContext) -> None:
    if (recording := context.selection.recording) is None:
        return
    dialog = ExportDialog(context, recording.info.hidden_paths)
    if not await answer_of(dialog):
        return
    chosen, options = dialog.formats.currentData(), dialog.options
    stem = user_data.file_stem(recording.info.target).replace("-", "_")
    suggested = context.folder / _CHOICES[chosen][1].format(stem)
    if path := await choose_file(context.window, "Export", suggested, f"*{suggested.suffix}", save=True):
        context.start(_write(context, chosen, replace(options, path=path)), "Exporting…")


async def _write(context: WindowContext, chosen: str, options: ExportOptions) -> None:
    notes, pictures = dict(context.selection.pending_notes), dict(context.selection.live_pictures)

    def write(recording: Recording) -> Sequence[str]:
        # New notes and a live page's pictures are only in memory, and a live recording keeps growing.
        with TemporaryDirectory() as folder:
            recording.save(copy := Path(folder, "copy.wmcp"), pictures if options.pictures else None, notes)
            with Recording.open(copy) as whole:
                return export(whole, chosen, options)

    omissions = await context.read(write)
    context.announced.emit(f"Wrote {options.path}")
    if omissions:
        show_text(context.window, "What the export does not repeat", "\n".join(omissions))
