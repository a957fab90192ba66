"""Puts a report or a generated file on disk."""

from pathlib import Path

from inspector.model.errors import SetupError


def save_text(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None
