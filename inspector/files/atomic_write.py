"""Puts a text file on disk, whole or not at all."""

import errno
import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from inspector.model.errors import SetupError

_STANDARD_OUTPUT = ("/dev/stdout", "/dev/fd/1")


def save_text(path: Path, text: str | Iterable[str]) -> None:
    """Line ends are written as given. A file that is replaced keeps its permissions, and a link stays one."""
    pieces = [text] if isinstance(text, str) else text
    try:
        if path.as_posix() in _STANDARD_OUTPUT:
            # Even where that is a file, which must be added to and not replaced.
            sys.stdout.writelines(pieces)
        elif path.exists() and not path.is_file():
            # A pipe or a device cannot be replaced, and its reader may leave early.
            with suppress(BrokenPipeError):
                _write(path, pieces)
        else:
            _replace(Path(os.path.realpath(path)), pieces)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(path: Path, pieces: Iterable[str]) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex[:12]}.partial")
    try:
        _write(partial, pieces)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _write(path: Path, pieces: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(pieces)
        if path.is_file():
            file.flush()
            os.fsync(file.fileno())
