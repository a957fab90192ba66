"""Reads a recording. A live page is a recording that is still growing, so every view reads through this."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from inspector.model.errors import InputError, SetupError
from inspector.model.events import Event, Note, Transition
from inspector.model.steps import Actor, Step, StepFilter
from inspector.model.values import Json
from inspector.recording import database
from inspector.recording.snapshot import Snapshot

EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_STEP_FIELDS = list(Step.model_fields)
_END = 2**62
_LONGEST_SECONDS = 1e9
_DEEPEST_CHANGE = 200
# SQLite keeps any value in any column, so a file's rows are checked as they are read.
_Seconds = Annotated[float, Field(ge=0, le=_LONGEST_SECONDS)]
_SECONDS: TypeAdapter[float] = TypeAdapter(_Seconds)
_PLACE_IN_LOG: TypeAdapter[tuple[int, float]] = TypeAdapter(tuple[Annotated[int, Field(gt=0)], _Seconds])


class RecordingInfo(BaseModel):
    target: str = ""
    started: datetime = Field(default_factory=lambda: datetime.now(UTC))
    browser: str = ""
    # How the page was watched, so that a replay can watch it the same way. Nothing here names a program.
    settings: dict[str, Json] = {}
    hidden_paths: list[str] = []
    # See signature.py.
    seal: str = ""


class Entry(NamedTuple):
    position: int
    step: int
    time: float
    event: Event


class Activity(NamedTuple):
    second: int
    actor: Actor
    steps: int


_ACTIVITY = TypeAdapter(list[Activity])


class Recording:
    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self._database = connection
        self.path = path

    @staticmethod
    def open(path: Path | str) -> "Recording":
        """Opens a saved recording, read-only."""
        return Recording(database.open_read_only(Path(path)), Path(path))

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def info(self) -> RecordingInfo:
        with self._reading():
            return RecordingInfo.model_validate_json(self._value("SELECT body FROM info") or "")

    @property
    def format_version(self) -> int:
        return int(self._value("PRAGMA user_version"))

    @property
    def step_count(self) -> int:
        return self._value("SELECT max(number) FROM steps") or 0

    @property
    def duration(self) -> float:
        with self._reading():
            return _SECONDS.validate_python(
                self._value("SELECT time FROM events ORDER BY position DESC LIMIT 1") or 0
            )

    def step(self, number: int) -> Step:
        for step in self.steps(number, 1):
            if step.number == number:
                return step
        raise InputError(f"The recording has no step {number}; it has {self.step_count}.")

    def steps(self, first: int = 1, count: int = -1) -> Iterator[Step]:
        return self._steps("number >= ? ORDER BY number LIMIT ?", first, count)

    def steps_between(self, start: float, end: float, limit: int, skip: int = 0) -> Iterator[Step]:
        """Returns the steps that began in a span of seconds."""
        return self._steps("start BETWEEN ? AND ? ORDER BY start LIMIT ? OFFSET ?", start, end, limit, skip)

    def find_steps(self, wanted: StepFilter, first: int = 1, last: int = _END) -> list[int]:
        """Returns the numbers of the steps that pass the filter."""
        conditions = ["number BETWEEN ? AND ?"]
        values: list[Any] = [first, last]
        for column, allowed in (
            ("actor", wanted.actors),
            ("status", wanted.statuses),
            ("kind", wanted.kinds),
        ):
            if allowed:
                conditions.append(f"{column} IN ({', '.join('?' * len(allowed))})")
                values += allowed
        if wanted.text:
            conditions.append(
                "EXISTS (SELECT 1 FROM events WHERE step = number"
                " AND instr(lower(label || ' ' || body), lower(?)))"
            )
            values.append(wanted.text)
        if wanted.only_problems:
            # A version 1 recording has not counted them.
            counted = " OR problems" if self.format_version > 1 else ""
            conditions.append(f"(status NOT IN ('completed', 'navigated', 'running', 'waiting'){counted})")
        flags = {
            "change_count": wanted.only_changes,
            "mismatch": wanted.only_mismatches,
            "NOT noise": wanted.hide_noise,
        }
        conditions += [condition for condition, is_set in flags.items() if is_set]
        query = f"SELECT number FROM steps WHERE {' AND '.join(conditions)} ORDER BY number"
        return [number for (number,) in self._rows(query, *values)]

    def activity(self) -> list[Activity]:
        """Returns how many steps each actor began in each second: an overview that costs no scan."""
        with self._reading():
            return _ACTIVITY.validate_python(list(self._rows("SELECT second, actor, steps FROM activity")))

    def events_of(self, step: int) -> list[Event]:
        return [entry.event for entry in self._entries("step = ? ORDER BY position", step)]

    def entries(
        self, kinds: Iterable[str] = (), *, after: int = 0, until: int = _END, backwards: bool = False
    ) -> Iterator[Entry]:
        """Returns events in log order, between two positions. Any kind but `transition` is found by index."""
        kinds = list(kinds)
        condition = "position > ? AND position <= ?"
        if kinds:
            condition += f" AND kind IN ({', '.join('?' * len(kinds))})"
            condition += "" if "transition" in kinds else " AND kind <> 'transition'"
        order = "DESC" if backwards else "ASC"
        return self._entries(f"{condition} ORDER BY position {order}", after, until, *kinds)

    def snapshot(self, step: int | None = None) -> Snapshot:
        """Returns the page as a step left it, or at the end. The caller may change what it gets."""
        return self.snapshot_at(_END if step is None else self.step(step).last_event if step else 0)

    @property
    def latest(self) -> Snapshot:
        """Returns the page at the end, for reading only. While recording this costs nothing."""
        return self.snapshot()

    def snapshot_at(self, position: int) -> Snapshot:
        start, snapshot = 0, Snapshot()
        with self._reading():
            for start, body in self._rows(  # noqa: B007
                "SELECT position, body FROM checkpoints WHERE position <= ? ORDER BY position DESC LIMIT 1",
                position,
            ):
                snapshot = Snapshot.model_validate_json(body)
            for body, opened_by, step in self._rows(
                "SELECT body, steps.kind, step FROM events JOIN steps ON number = step"
                " WHERE position > ? AND position <= ? ORDER BY position",
                start,
                position,
            ):
                snapshot.apply(self._event(body), opened_by, step)
        return snapshot

    def picture(self, step: int) -> bytes | None:
        """Returns a JPEG of the page after the step, if the file was asked to keep pictures."""
        jpeg = self._value("SELECT jpeg FROM pictures WHERE step = ?", step)
        return jpeg if isinstance(jpeg, bytes) else None

    def save(
        self, path: Path, pictures: Mapping[int, bytes] | None = None, notes: Mapping[int, str] | None = None
    ) -> None:
        """Writes a copy, with more notes on its steps if given.

        It holds no pictures unless given some to add to its own, even an empty mapping.
        """
        if self.path is not None and path.resolve() == self.path.resolve():
            raise InputError(f"{path} is the recording that is open. Choose another name.")
        partial = path.with_name(f".{path.name}.partial.wmcp")
        try:
            database.clear_the_way(partial)
            with closing(sqlite3.connect(partial)) as copy:
                self._copy_into(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
                if pictures is None:
                    copy.execute("DELETE FROM pictures")
                copy.executemany("INSERT OR REPLACE INTO pictures VALUES (?, ?)", (pictures or {}).items())
                for step, text in (notes or {}).items():
                    note = step, self.duration, "note", Note(text=text).model_dump_json()
                    copy.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", note)
                    copy.execute("UPDATE steps SET note = ? WHERE number = ?", (text, step))
                copy.commit()
                copy.execute("VACUUM")
            database.clear_the_way(path)
            partial.replace(path)
        except (OSError, sqlite3.Error) as error:
            raise SetupError(f"Cannot save {path}: {error}") from error
        finally:
            with suppress(OSError):
                database.clear_the_way(partial)

    def _copy_into(self, copy: sqlite3.Connection) -> None:
        self._database.backup(copy)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeError, ValidationError) as error:
            raise database.damaged(self.path, error) from error

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        with self._reading():
            # Not `yield from`, which would close the cursor of an abandoned query after the database.
            for row in self._database.execute(query, values):  # noqa: UP028
                yield row

    def _value(self, query: str, *values: object) -> Any:
        rows = list(self._rows(query, *values))
        return rows[0][0] if rows else None

    def _steps(self, condition: str, *values: object) -> Iterator[Step]:
        with self._reading():
            for row in self._rows(f"SELECT * FROM steps WHERE {condition}", *values):
                step = Step(**dict(zip(_STEP_FIELDS, row, strict=False)))
                if not (0 <= step.start <= _LONGEST_SECONDS and 0 <= step.end <= _LONGEST_SECONDS):
                    raise database.damaged(self.path, f"step {step.number} has an impossible time")
                yield step

    def _entries(self, condition: str, *values: object) -> Iterator[Entry]:
        with self._reading():
            query = f"SELECT position, step, time, body FROM events WHERE {condition}"
            for position, step, time, body in self._rows(query, *values):
                yield Entry(position, *_PLACE_IN_LOG.validate_python((step, time)), self._event(body))

    def _event(self, body: str) -> Event:
        event = EVENT.validate_json(body)
        for change in event.changes if isinstance(event, Transition) else ():
            if not (0 < len(change.segments) <= _DEEPEST_CHANGE and isinstance(change.segments[0], str)):
                raise database.damaged(self.path, "a change has an impossible path")
        return event
