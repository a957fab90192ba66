"""Refuses a place that cannot be written, before the work whose result would be lost."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile

from inspector.model.errors import InputError


def require_writable_folder(folder: Path) -> None:
    """The folder need not exist yet, and is not made."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise InputError(f"Cannot write in {folder}: {nearest} is not a folder.")
    try:
        # Permissions alone do not tell of a read-only disk.
        TemporaryFile(dir=nearest).close()
    except OSError:
        raise InputError(f"Cannot write in {folder}. Choose another folder.") from None


def require_writable_file(path: Path) -> None:
    if not os.path.exists(path):  # noqa: PTH110
        require_writable_folder(path.parent)
    elif not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {path}. Choose another file.")


def require_distinct_files(outputs: Iterable[Path | None], others: Iterable[Path | str | None]) -> None:
    """No output may be a folder, another output, or one of the `others` that the command names."""
    paths = [os.path.realpath(path) for path in outputs if path]
    taken = [os.path.realpath(name) for name in others if name]
    for path in paths:
        is_folder = os.path.isdir(path)  # noqa: PTH112
        if is_folder or path in taken or paths.count(path) > 1:
            raise InputError(
                f"{path} is {'a folder' if is_folder else 'named twice'}. Choose another file to write."
            )
