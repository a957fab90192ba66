"""The recording's file: one SQLite database. docs/recordings.md describes the format."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from inspector.model.errors import InputError, SetupError

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"WMCP")

# `events` is the log. `steps`, `activity` and `checkpoints` are indexes kept while it is written, so that
# opening and seeking never scan it.
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
BEGIN;
CREATE TABLE info (body TEXT NOT NULL);
CREATE TABLE events (position INTEGER PRIMARY KEY, step INTEGER, time REAL, kind TEXT, body TEXT);
CREATE INDEX events_by_step ON events (step);
CREATE INDEX events_by_kind ON events (kind) WHERE kind <> 'transition';
CREATE TABLE steps (
    number INTEGER PRIMARY KEY, actor TEXT, kind TEXT, label TEXT, status TEXT, start REAL, "end" REAL,
    last_event INTEGER, change_count INTEGER, mismatch INTEGER, noise INTEGER, note TEXT,
    problems INTEGER, unfinished INTEGER
);
CREATE INDEX steps_by_start ON steps (start);
CREATE INDEX mismatched_steps ON steps (number) WHERE mismatch;
CREATE TABLE activity (second INTEGER, actor TEXT, steps INTEGER, PRIMARY KEY (second, actor)) WITHOUT ROWID;
CREATE TABLE checkpoints (position INTEGER PRIMARY KEY, body TEXT);
CREATE TABLE pictures (step INTEGER PRIMARY KEY, jpeg BLOB);
COMMIT;
"""
_PARTS = ("", "-wal", "-shm")
_TABLES = {"info", "events", "steps", "activity", "checkpoints", "pictures"}


def create(path: Path | None) -> sqlite3.Connection:
    """Makes a recording, in memory if there is no path. It replaces a recording, but no other file."""
    try:
        if path is not None:
            clear_the_way(path)
        connection = sqlite3.connect(path or ":memory:")
        # A write-ahead log survives a killed process without a sync for every step.
        connection.executescript(
            f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; {_SCHEMA}"
        )
    except (OSError, sqlite3.Error) as error:
        # What was begun would not open.
        if path is not None and isinstance(error, sqlite3.Error):
            with suppress(OSError, InputError):
                clear_the_way(path)
        raise SetupError(unwritable(path, error)) from error
    return connection


def unwritable(path: Path | None, error: OSError | sqlite3.Error) -> str:
    if isinstance(error, OSError):
        cause = error.strerror
    elif error.sqlite_errorname == "SQLITE_FULL":
        cause = "the disk is full"
    elif error.sqlite_errorname.startswith("SQLITE_IOERR"):
        cause = "the disk is full, over a quota or failing"
    else:
        cause = str(error)
    return f"Cannot write the recording {path}: {cause}."


def clear_the_way(path: Path) -> None:
    if path.is_file() and path.stat().st_size and path.suffix.lower() != ".wmcp":
        raise InputError(f"{path} exists and is not a .wmcp recording, so it is not overwritten.")
    path.parent.mkdir(parents=True, exist_ok=True)
    for suffix in _PARTS:
        Path(f"{path}{suffix}").unlink(missing_ok=True)


class EarlierRecording:
    """Keeps the last recording aside, since a run that never reaches a page must not cost it."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._aside = path, None
        if path and path.is_file() and path.suffix.lower() == ".wmcp":
            self._aside = path.with_name(f"{path.stem}.{uuid4().hex[:8]}.wmcp")
            _move(path, self._aside)

    def discard(self) -> None:
        if self._aside:
            with suppress(OSError):
                clear_the_way(self._aside)
            self._aside = None

    def restore(self) -> None:
        if self._aside and self._path:
            clear_the_way(self._path)
            _move(self._aside, self._path)
            self._aside = None


def _move(path: Path, to: Path) -> None:
    try:
        for suffix in _PARTS:
            if (part := Path(f"{path}{suffix}")).exists():
                part.replace(f"{to}{suffix}")
    except OSError as error:
        raise SetupError(f"Cannot move the recording {path}: {error.strerror}.") from error


def open_read_only(path: Path) -> sqlite3.Connection:
    if not path.is_file():
        raise InputError(f"There is no recording at {path}.")
    try:
        connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
    except sqlite3.Error as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    try:
        _check(connection, path)
    except InputError:
        connection.close()
        raise
    return connection


def _check(connection: sqlite3.Connection, path: Path) -> None:
    not_ours = InputError(f"{path} is not a WebMCP Inspector recording.")
    try:
        connection.execute("PRAGMA trusted_schema = OFF")
        application, version, pages, page_size = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count", "page_size")
        )
        objects = connection.execute("SELECT type, name, sql FROM sqlite_schema").fetchall()
    except (sqlite3.Error, UnicodeError) as error:
        # Bytes that are not UTF-8, in the schema or in SQLite's message about it, are Python's own error.
        is_other_file = getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB"
        raise (not_ours if is_other_file else damaged(path, error)) from error
    if application != _APPLICATION_ID:
        raise not_ours
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} was written by a newer WebMCP Inspector (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade to open it."
        )
    # SQLite reads a last page that was cut short as if it ended in zeros.
    if not Path(f"{path}-wal").exists() and path.stat().st_size < pages * page_size:
        raise damaged(path, "its end is missing")
    # Views, triggers and virtual tables are code, and a recording from a stranger runs none.
    plain = {name for kind, name, sql in objects if kind == "table" and str(sql).startswith("CREATE TABLE")}
    if not plain >= _TABLES or any(kind != "index" and name not in plain for kind, name, _ in objects):
        raise not_ours
    _check_numbering(connection, path, pages * page_size)


def _check_numbering(connection: sqlite3.Connection, path: Path, size: int) -> None:
    """Views are as long as the highest number. Numbers have no gaps, so none can pass the file's size."""
    try:
        for table, key in (("steps", "number"), ("events", "position")):
            for end in ("min", "max"):
                (number,) = connection.execute(f"SELECT {end}({key}) FROM {table}").fetchone()
                if not (number is None or (isinstance(number, int) and 0 < number <= size)):
                    raise damaged(path, f"its {table} are misnumbered")
    except sqlite3.Error as error:
        raise damaged(path, error) from error


def damaged(path: Path | None, detail: object) -> InputError:
    first_line = str(detail).partition("\n")[0]
    return InputError(f"{path} is damaged or truncated ({first_line}). Ask for a fresh copy.")
