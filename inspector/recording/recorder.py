"""Writes a recording. Everything passes through the redactor on its way in."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from inspector.model.errors import SetupError
from inspector.model.events import Event, Note
from inspector.model.steps import Step
from inspector.recording import database, summaries
from inspector.recording.log import EVENT, Recording, RecordingInfo
from inspector.recording.redaction import Redactor
from inspector.recording.scrubbing import TextFinder, as_json_text
from inspector.recording.seal import sealed
from inspector.recording.snapshot import Snapshot

# A seek replays the events since the last checkpoint. A large state waits longer for its next one, so that
# checkpoints never cost more to write than the log itself.
_EVENTS_PER_CHECKPOINT = 2000

# Told the lowest step that changed. After a secret was scrubbed from earlier events, that is step 1.
Listener = Callable[[int], None]


class Recorder(Recording):
    def __init__(self, path: Path | None, info: RecordingInfo, redactor: Redactor | None = None) -> None:
        # A run that never gets as far as a page must not cost the recording of an earlier one.
        self._earlier = database.set_aside(path) if path else None
        super().__init__(database.create(path), path)
        self.redactor = redactor or Redactor()
        self._info = info
        self._written_info: RecordingInfo | None = None
        self._began = time.monotonic()
        self._latest = Snapshot()
        self._position = self._step_count = 0
        self._unwritten_events: list[tuple[int, int, float, str, str]] = []
        self._unwritten_steps: dict[int, Step] = {}
        self._lowest_changed: int | None = None
        self._journal_holds_secrets = False
        self._checkpoint_position = self._bytes_until_checkpoint = 0
        self._listeners: list[Listener] = []
        self.describe()
        self.commit()

    @property
    def step_count(self) -> int:
        return self._step_count

    @property
    def latest(self) -> Snapshot:
        return self._latest

    def step(self, number: int) -> Step:
        return self._unwritten_steps.get(number) or super().step(number)

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Calls the listener after each commit that changed something. Returns the way to stop."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def describe(self, **details: Any) -> None:
        """Updates fields of `info`."""
        self._info = self._info.model_copy(update=details)
        self.redactor.redact_value(self._info.target)

    def append(self, event: Event, number: int | None = None) -> int:
        """Adds an event to a step, or opens a new step with it. Returns the step's number."""
        event = self.redactor.redact(event)
        self._scrub_earlier_events()
        now = time.monotonic() - self._began
        if number is None:
            self._discard_earlier()
            number = self._step_count = self._step_count + 1
            step = summaries.open_step(number, event, now)
            self._count_activity(step)
        else:
            step = self.step(number)
        self._position += 1
        summaries.absorb(step, event, self._latest)
        if not isinstance(event, Note):
            step.end, step.last_event = now, self._position
        self._latest.apply(event, step.kind)
        body = event.model_dump_json()
        self._unwritten_events.append((self._position, number, now, event.kind, body))
        self._unwritten_steps[number] = step
        self._bytes_until_checkpoint -= len(body)
        self._lowest_changed = min(self._lowest_changed or number, number)
        self._checkpoint_if_due()
        return number

    def add_secret_paths(self, paths: Iterable[str]) -> None:
        """Hides more paths, in what is already recorded too."""
        if self.redactor.add_paths(paths):
            # Once to learn every value that has stood there, and once more to scrub them all.
            self._latest.state = self.redactor.redact_state(self._latest.state)
            self._rewrite(lambda _: True)
            self._scrub_earlier_events()

    def add_picture(self, step: int, jpeg: bytes) -> None:
        with self._writing():
            self._database.execute("INSERT OR REPLACE INTO pictures VALUES (?, ?)", (step, jpeg))

    def commit(self) -> None:
        """Once this returns, what was appended survives the death of the process."""
        self._scrub_earlier_events()
        with self._writing():
            self._write_pending()
            self._write_info()
            self._database.commit()
            if self._journal_holds_secrets:
                busy = self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
                self._journal_holds_secrets = bool(busy)
        lowest, self._lowest_changed = self._lowest_changed, None
        if lowest is not None:
            for listener in list(self._listeners):
                listener(lowest)

    def save(
        self, path: Path, pictures: Mapping[int, bytes] | None = None, notes: Mapping[int, str] | None = None
    ) -> None:
        self.commit()
        super().save(path, pictures, self.redactor.scrub(notes and dict(notes)))

    def close(self) -> None:
        try:
            self.commit()
            # Leaves one file, which opens read-only without growing a journal beside it.
            with suppress(sqlite3.OperationalError):
                self._database.execute("PRAGMA journal_mode = DELETE")
        finally:
            super().close()
            if self._earlier and self.path:
                database.clear_the_way(self.path)
                database.move(self._earlier, self.path)
                self._earlier = None

    def _discard_earlier(self) -> None:
        if self._earlier:
            with suppress(OSError):
                database.clear_the_way(self._earlier)
            self._earlier = None

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        with self._writing():
            self._write_pending()
        return super()._rows(query, *values)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise SetupError(f"Cannot write the recording {self.path}: {error}") from error

    def _write_pending(self) -> None:
        if self._unwritten_events:
            self._database.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", self._unwritten_events)
            self._database.executemany(
                f"INSERT OR REPLACE INTO steps VALUES ({', '.join('?' * len(Step.model_fields))})",
                [tuple(vars(step).values()) for step in self._unwritten_steps.values()],
            )
            self._unwritten_events, self._unwritten_steps = [], {}

    def _write_info(self) -> None:
        if len(self._info.hidden_paths) != len(self.redactor.hidden_paths):
            self.describe(hidden_paths=sorted(self.redactor.hidden_paths))
        if self._written_info is not self._info:
            self._database.execute("DELETE FROM info")
            body = sealed(self.redactor.scrub(self._info)).model_dump_json()
            self._database.execute("INSERT INTO info VALUES (?)", (body,))
            self._written_info = self._info

    def _count_activity(self, step: Step) -> None:
        with self._writing():
            self._database.execute(
                "INSERT INTO activity VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET steps = steps + 1",
                (int(step.start), step.actor),
            )

    def _checkpoint_if_due(self) -> None:
        due = self._position - self._checkpoint_position >= _EVENTS_PER_CHECKPOINT
        if due and self._bytes_until_checkpoint <= 0:
            body = self._latest.model_dump_json()
            with self._writing():
                self._database.execute("INSERT INTO checkpoints VALUES (?, ?)", (self._position, body))
            self._checkpoint_position, self._bytes_until_checkpoint = self._position, len(body)

    def _scrub_earlier_events(self) -> None:
        while fresh := self.redactor.known.take_fresh():
            self._written_info = None
            self._journal_holds_secrets = True
            self._rewrite(TextFinder(map(as_json_text, fresh)).found_in)

    def _rewrite(self, is_affected: Callable[[str], bool]) -> None:
        """The one rewrite that the log allows: redacting again, now that more is known to be secret."""
        execute = self._database.execute
        self._database.create_function("is_affected", 1, is_affected)
        with self._writing():
            self._write_pending()
            affected = execute("SELECT position, step FROM events WHERE is_affected(body)").fetchall()
            for position, step in affected:
                self._rewrite_event(position, step)
            if not affected:
                return
            for (position,) in execute("SELECT position FROM checkpoints WHERE is_affected(body)").fetchall():
                body = self._redact_snapshot(self.snapshot_at(position)).model_dump_json()
                execute("UPDATE checkpoints SET body = ? WHERE position = ?", (body, position))
        self._latest = self._redact_snapshot(self._latest)
        self._lowest_changed, self._journal_holds_secrets = 1, True

    def _rewrite_event(self, position: int, step: int) -> None:
        execute = self._database.execute
        event = EVENT.validate_json(self._value("SELECT body FROM events WHERE position = ?", position))
        event = self.redactor.redact(event)
        execute("UPDATE events SET body = ? WHERE position = ?", (event.model_dump_json(), position))
        # A label is cut short, so it may hold a part of a secret that no search would find.
        if position == self._value("SELECT min(position) FROM events WHERE step = ?", step):
            execute("UPDATE steps SET label = ? WHERE number = ?", (summaries.label_of(event), step))
        elif isinstance(event, Note):
            note = self.redactor.scrub(self.step(step).note)
            execute("UPDATE steps SET note = ? WHERE number = ?", (note, step))

    def _redact_snapshot(self, snapshot: Snapshot) -> Snapshot:
        snapshot.state = self.redactor.redact_state(snapshot.state)
        snapshot.parity = self.redactor.redact_rows(snapshot.parity)
        return self.redactor.scrub(snapshot)
