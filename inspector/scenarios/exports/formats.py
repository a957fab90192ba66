"""Writes a recording in one of the export formats."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from inspector.core.files import save_text
from inspector.model.errors import InputError, did_you_mean
from inspector.recording.log import Recording
from inspector.scenarios.exports.data import json_lines, redux_state
from inspector.scenarios.exports.evals import evals_file, tool_list
from inspector.scenarios.exports.page import html_page
from inspector.scenarios.exports.pytest_file import pytest_file
from inspector.scenarios.from_recording.writing import scenario_text

LARGEST_EXPORT = 1024**3


@dataclass(frozen=True)
class Options:
    # Where the result will be kept. It gives a scenario its name, and a local target its relative path.
    path: Path | None = None
    # The first and last step, for `scenario`, `pytest` and `evals`.
    steps: tuple[int, int | None] = (1, None)
    # For `html`. Pictures cannot be redacted.
    pictures: bool = False


def _scenario(recording: Recording, options: Options) -> Iterable[str]:
    path = options.path
    name = path.name.partition(".")[0].replace("_", " ").replace("-", " ").capitalize() if path else ""
    return [scenario_text(recording, *options.steps, name=name, folder=path.parent if path else Path())]


FORMATS: dict[str, Callable[[Recording, Options], Iterable[str]]] = {
    "scenario": _scenario,
    "html": lambda recording, options: html_page(recording, pictures=options.pictures),
    "jsonl": lambda recording, _: json_lines(recording),
    "pytest": lambda recording, options: [pytest_file(recording, *options.steps, path=options.path)],
    "redux": lambda recording, _: redux_state(recording),
    "evals": lambda recording, options: [evals_file(recording, *options.steps)],
    "tools": lambda recording, _: [tool_list(recording)],
}
SUFFIXES = {".yaml": "scenario", ".yml": "scenario", ".html": "html", ".jsonl": "jsonl", ".py": "pytest"}


def exported(recording: Recording, format: str, options: Options) -> Iterable[str]:
    """The text, in pieces."""
    if format not in FORMATS:
        known = f"The formats are: {', '.join(FORMATS)}."
        raise InputError(f"There is no format {format!r}.{did_you_mean(format, FORMATS)} {known}")
    if options.steps != (1, None) and format not in ("scenario", "pytest", "evals"):
        raise InputError(f"Only a scenario, pytest or evals can be made of a range of steps, not {format}.")
    return FORMATS[format](recording, options)


def export(recording: Recording, format: str, options: Options) -> None:
    """Writes `options.path` whole or not at all."""
    path = options.path
    assert path is not None
    _check_destination(recording, path)
    save_text(path, _within_limit(exported(recording, format, options), format))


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
