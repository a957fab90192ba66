"""The scenario files of a folder. Unsaved edits are kept aside, so they outlive the window."""

import hashlib
import json
from contextlib import suppress
from itertools import count
from pathlib import Path

from inspector.files.atomic_write import save_text
from inspector.files.yaml_reader import LARGEST_FILE
from inspector.gui import user_data
from inspector.model.errors import InputError
from inspector.scenarios.discovery import find_files
from inspector.scenarios.file_names import slug


def _kept_folder() -> Path:
    return user_data.recordings_folder().with_name("unsaved")


def _kept_file(path: Path) -> Path:
    return _kept_folder() / f"{hashlib.sha256(bytes(path)).hexdigest()[:24]}.json"


def _read(path: Path) -> str | None:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is larger than {LARGEST_FILE // 2**20} MB.")
        content = path.read_bytes()
        return content.decode(json.detect_encoding(content))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text.") from None


class FileList:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The text of each file with unsaved edits, in this folder or another.
        self.edits: dict[Path, str] = {}
        self._found: list[Path] = []
        # What each file held when its editing began. None for one that was never saved.
        self._bases: dict[Path, str | None] = {}
        for file in sorted(_kept_folder().glob("*.json")):
            with suppress(OSError, ValueError, TypeError):
                name, text, base = json.loads(file.read_bytes())
                self.edits[Path(name)], self._bases[Path(name)] = text, base

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys([*self._found, *self.edits]))

    def scan(self, folder: Path) -> None:
        self._found, self.folder = find_files([folder]), folder

    def title(self, path: Path) -> str:
        return str(path.relative_to(self.folder) if path.is_relative_to(self.folder) else path)

    def text(self, path: Path) -> str:
        if path in self.edits:
            return self.edits[path]
        base = self._bases[path] = _read(path)
        if base is None:
            raise InputError(f"There is no file {path}.")
        return base.replace("\r\n", "\n")

    def add(self, text: str, stem: str) -> Path:
        names = (f"{slug(stem)}{f'-{number}' if number > 1 else ''}.yaml" for number in count(1))
        path = next(p for name in names if (p := self.folder / name) not in self.edits and not p.exists())
        self._bases[path] = None
        self.edit(path, text)
        self.keep(path)
        return path

    def edit(self, path: Path, text: str) -> None:
        base = self._bases.get(path)
        if base is not None and text == base.replace("\r\n", "\n"):
            self.discard(path)
        else:
            self.edits[path] = text

    def keep(self, path: Path) -> None:
        if path in self.edits:
            save_text(_kept_file(path), json.dumps([str(path), self.edits[path], self._bases.get(path)]))

    def discard(self, path: Path) -> None:
        self.edits.pop(path, None)
        _kept_file(path).unlink(missing_ok=True)

    def is_new(self, path: Path) -> bool:
        return self._bases.get(path) is None

    def changed_elsewhere(self, path: Path) -> bool:
        return _read(path) not in (None, self._bases.get(path))

    def save(self, path: Path, destination: Path) -> None:
        if destination != path and destination in self.edits:
            raise InputError(f"{destination} has unsaved edits of its own. Choose another name.")
        text = self.text(path)
        text = text.replace("\n", "\r\n") if "\r\n" in (self._bases.get(path) or "") else text
        save_text(destination, text)
        self.discard(path)
        self._bases[destination] = text
        self._found = sorted({*self._found, destination})
