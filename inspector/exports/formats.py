"""Writes a recording in one of the export formats."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from inspector.exports.evals import evals_file, tool_list
from inspector.exports.html_viewer import html_page
from inspector.exports.jsonl_and_redux import json_lines, redux_state
from inspector.exports.pytest_file import pytest_file
from inspector.exports.scenario.draft import draft_scenario
from inspector.exports.scenario.yaml_writer import draft_text
from inspector.files.atomic_write import save_text
from inspector.model.errors import InputError, did_you_mean
from inspector.recording.reader import Recording

LARGEST_EXPORT = 1024**3


@dataclass(frozen=True)
class ExportOptions:
    # Where the result will be kept. It gives a scenario its name, and a local target its relative path.
    path: Path | None = None
    # The first and last step, for `scenario`, `pytest` and `evals`.
    steps: tuple[int, int | None] = (1, None)
    # For `html`. Pictures cannot be redacted.
    pictures: bool = False


class Export(NamedTuple):
    pieces: Iterable[str]
    # What of the recording it does not repeat.
    omissions: Sequence[str] = ()


def _scenario(recording: Recording, options: ExportOptions) -> Export:
    path = options.path
    name = path.name.partition(".")[0].replace("_", " ").replace("-", " ").capitalize() if path else ""
    draft = draft_scenario(recording, *options.steps, path.parent if path else Path())
    return Export([draft_text(draft, name)], draft.omissions)


def _pytest(recording: Recording, options: ExportOptions) -> Export:
    path, local_target = options.path, Path(recording.info.target).is_absolute()
    draft = draft_scenario(recording, *options.steps, path and path.parent)
    return Export([pytest_file(draft, path, local_target=local_target)], draft.omissions)


FORMATS: dict[str, Callable[[Recording, ExportOptions], Export]] = {
    "scenario": _scenario,
    "html": lambda recording, options: Export(html_page(recording, pictures=options.pictures)),
    "jsonl": lambda recording, _: Export(json_lines(recording)),
    "pytest": _pytest,
    "redux": lambda recording, _: Export(redux_state(recording)),
    "evals": lambda recording, options: Export([evals_file(recording, *options.steps)]),
    "tools": lambda recording, _: Export([tool_list(recording)]),
}
SUFFIXES = {".yaml": "scenario", ".yml": "scenario", ".html": "html", ".jsonl": "jsonl", ".py": "pytest"}


def exported(recording: Recording, format: str, options: ExportOptions) -> Export:
    if format not in FORMATS:
        known = f"The formats are: {', '.join(FORMATS)}."
        raise InputError(f"There is no format {format!r}.{did_you_mean(format, FORMATS)} {known}")
    if options.steps != (1, None) and format not in ("scenario", "pytest", "evals"):
        raise InputError(f"Only a scenario, pytest or evals can be made of a range of steps, not {format}.")
    return FORMATS[format](recording, options)


def export(recording: Recording, format: str, options: ExportOptions) -> Sequence[str]:
    """Writes `options.path` whole or not at all. Returns the omissions."""
    path = options.path
    assert path is not None
    _check_destination(recording, path)
    pieces, omissions = exported(recording, format, options)
    save_text(path, _within_limit(pieces, format))
    return omissions


def _within_limit(pieces: Iterable[str], format: str) -> Iterator[str]:
    size = 0
    for piece in pieces:
        if (size := size + len(piece)) > LARGEST_EXPORT:
            raise InputError(f"As {format}, this recording would be larger than 1 GB.")
        yield piece


def _check_destination(recording: Recording, path: Path) -> None:
    # Path.exists raises on a name that is too long.
    exists = os.path.exists(path)  # noqa: PTH110
    if exists and not path.is_file():
        raise InputError(f"{path} is not a file. Name the file to write.")
    is_input = recording.path is not None and exists and path.samefile(recording.path)
    if is_input or path.name.lower().endswith((".wmcp", ".wmcp-wal", ".wmcp-shm")):
        raise InputError(f"An export never takes the place of a recording. Choose another name than {path}.")
