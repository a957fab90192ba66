"""Writes a recording. Everything passes through the redactor on its way in."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from inspector.model.errors import SetupError
from inspector.model.events import Event, Note
from inspector.model.steps import Step
from inspector.recording import database, step_summaries
from inspector.recording.known_secrets import TextFinder, as_json_text
from inspector.recording.reader import EVENT, Recording, RecordingInfo
from inspector.recording.redaction import Redactor
from inspector.recording.signature import sealed
from inspector.recording.snapshot import Snapshot
from inspector.recording.transaction import Transaction

# A seek replays the events since the last checkpoint. A large state waits longer for its next one, so that
# checkpoints never cost more to write than the log itself.
_EVENTS_PER_CHECKPOINT = 2000
# While the file cannot be written, each attempt costs as much as all that is held in memory.
_MOST_HELD_BYTES = 20_000_000
_SECONDS_BETWEEN_ATTEMPTS = 2

_COUNT_ACTIVITY = "INSERT INTO activity VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET steps = steps + 1"
_WRITE_STEP = f"INSERT OR REPLACE INTO steps VALUES ({', '.join('?' * len(Step.model_fields))})"

# Told the lowest step that changed. After a secret was scrubbed from earlier events, that is step 1.
Listener = Callable[[int], None]
_MOST_FRESH = 20


class Recorder(Recording):
    def __init__(self, path: Path | None, info: RecordingInfo, redactor: Redactor | None = None) -> None:
        self._earlier = database.EarlierRecording(path)
        try:
            super().__init__(database.create(path), path)
        except SetupError:
            self._earlier.restore()
            raise
        self._transaction = Transaction(self._database)
        # Why the file lacks what has happened lately, for as long as it does.
        self.failure: str | None = None
        # Called when no more should be held in memory.
        self.on_overflow: Callable[[], None] = lambda: None
        self._next_attempt = 0.0
        self.redactor = redactor or Redactor()
        self._info = info.model_copy(update={"target": self.redactor.redact_value(info.target)})
        self._written_info: RecordingInfo | None = None
        self._began = time.monotonic()
        self._latest = Snapshot()
        self._position = self._committed_position = self._step_count = 0
        # The events of the latest step, if that is a call which nobody has read yet.
        self._fresh_events: list[Event] | None = None
        self._unwritten_events: list[tuple[int, int, float, str, str]] = []
        self._unwritten_steps: dict[int, Step] = {}
        self._lowest_changed: int | None = None
        self._journal_holds_secrets = False
        self._checkpoint_position = self._bytes_until_checkpoint = 0
        self._listeners: list[Listener] = []
        self._try_to_commit()
        if self.failure:
            self.close()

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

    def append(self, event: Event, number: int | None = None, *, late: bool = False) -> int:
        """Adds an event to a step, or opens a new step with it. Returns the step's number."""
        event = self.redactor.redact(event)
        self._scrub_earlier_events()
        now = time.monotonic() - self._began
        if number is None:
            self._earlier.discard()
            self._fresh_events = [] if event.kind == "call" else None
            number = self._step_count = self._step_count + 1
            step = step_summaries.open_step(number, event, now)
            self._transaction.write(_COUNT_ACTIVITY, [(int(step.start), step.actor)])
        else:
            step = self.step(number)
        self._position += 1
        step_summaries.absorb(step, event, self._latest)
        # Or going back to a step with a late event would show what later steps did.
        if not isinstance(event, Note) and not (late and number < self._step_count):
            step.end, step.last_event = now, self._position
        self._latest.apply(event, step.kind, number)
        if self._fresh_events is not None and number == self._step_count:
            self._fresh_events.append(event)
            self._fresh_events = self._fresh_events if len(self._fresh_events) <= _MOST_FRESH else None
        body = event.model_dump_json()
        self._unwritten_events.append((self._position, number, now, event.kind, body))
        self._unwritten_steps[number] = step
        self._bytes_until_checkpoint -= len(body)
        self._lowest_changed = min(self._lowest_changed or number, number)
        self._checkpoint_if_due()
        return number

    def events_of(self, step: int) -> list[Event]:
        """A call is read back as soon as it has ended, and that first reading needs no query."""
        if step != self._step_count or self._fresh_events is None:
            return super().events_of(step)
        fresh, self._fresh_events = self._fresh_events, None
        return fresh

    def add_secret_paths(self, paths: Iterable[str]) -> None:
        """Hides more paths, in what is already recorded too."""
        if self.redactor.add_paths(paths):
            # Once to learn every value that has stood there, and once more to scrub them all.
            self._latest.state = self.redactor.redact_state(self._latest.state)
            self._rewrite(lambda _: True)
            self._scrub_earlier_events()

    def add_picture(self, step: int, jpeg: bytes) -> None:
        self._transaction.write("INSERT OR REPLACE INTO pictures VALUES (?, ?)", [(step, jpeg)])

    def commit(self) -> None:
        """Once this returns, what was appended survives the death of the process.

        If it raises, all of that can still be read here, and a later commit writes it.
        """
        self._try_to_commit()
        if self.failure:
            raise SetupError(self.failure)

    def commit_if_possible(self) -> None:
        """Commits without raising. A listener finds what went wrong in `failure`."""
        if not self.failure or time.monotonic() >= self._next_attempt:
            self._try_to_commit()
        else:
            self._notify()

    def require_room(self) -> None:
        """Raises if what is about to be done could not be recorded."""
        if self.failure:
            self.commit()

    def save(
        self, path: Path, pictures: Mapping[int, bytes] | None = None, notes: Mapping[int, str] | None = None
    ) -> None:
        """The copy also has what is only in memory."""
        self._try_to_commit()
        super().save(path, pictures, self.redactor.scrub(notes and dict(notes)))

    def close(self) -> None:
        try:
            if error := self._try_to_commit():
                raise SetupError(self._explain(error, "is lost."))
        finally:
            # Leaves one file, which opens read-only without growing a journal beside it.
            with suppress(sqlite3.OperationalError):
                self._database.rollback()
                self._database.execute("PRAGMA journal_mode = DELETE")
            super().close()
            self._earlier.restore()

    def _try_to_commit(self) -> sqlite3.OperationalError | None:
        self._scrub_earlier_events()
        self._write_pending()
        self._write_info()
        was_failing, error = self.failure is not None, None
        try:
            self._transaction.commit()
            self.failure, self._committed_position = None, self._position
        except sqlite3.OperationalError as failure:
            error = failure
            self.failure = self._explain(error, "is only in memory, and is written once there is room.")
            self._next_attempt = time.monotonic() + _SECONDS_BETWEEN_ATTEMPTS
            if self._transaction.size > _MOST_HELD_BYTES:
                self.on_overflow()
        if self._journal_holds_secrets and not error:
            with suppress(sqlite3.OperationalError):
                busy = self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
                self._journal_holds_secrets = bool(busy)
        if was_failing or error:
            self._lowest_changed = self._lowest_changed or self._step_count or 1
        self._notify()
        return error

    def _notify(self) -> None:
        lowest, self._lowest_changed = self._lowest_changed, None
        if lowest is not None:
            for listener in list(self._listeners):
                listener(lowest)

    def _explain(self, error: sqlite3.OperationalError, fate: str) -> str:
        message = database.unwritable(self.path, error)
        first = self._value("SELECT min(+step) FROM events WHERE position > ?", self._committed_position)
        if first is None:
            return message
        step = self.step(first)
        kept = f"It is whole up to step {first - 1}. The rest" if first > 1 else "All"
        return f"{message} {kept}, from step {first} ({step.label[:40]}: {step.status}), {fate}"

    def _copy_into(self, copy: sqlite3.Connection) -> None:
        self._transaction.copy_all_into(copy)

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        self._write_pending()
        return super()._rows(query, *values)

    def _write_pending(self) -> None:
        if self._unwritten_events:
            self._transaction.write("INSERT INTO events VALUES (?, ?, ?, ?, ?)", self._unwritten_events)
            steps = [tuple(vars(step).values()) for step in self._unwritten_steps.values()]
            self._transaction.write(_WRITE_STEP, steps)
            self._unwritten_events, self._unwritten_steps = [], {}

    def _write_info(self) -> None:
        if len(self._info.hidden_paths) != len(self.redactor.hidden_paths):
            self.describe(hidden_paths=sorted(self.redactor.hidden_paths))
        if self._written_info is not self._info:
            self._transaction.write("DELETE FROM info", [()])
            body = sealed(self.redactor.scrub(self._info)).model_dump_json()
            self._transaction.write("INSERT INTO info VALUES (?)", [(body,)])
            self._written_info = self._info

    def _checkpoint_if_due(self) -> None:
        due = self._position - self._checkpoint_position >= _EVENTS_PER_CHECKPOINT
        if due and self._bytes_until_checkpoint <= 0:
            body = self._latest.model_dump_json()
            self._transaction.write("INSERT INTO checkpoints VALUES (?, ?)", [(self._position, body)])
            self._checkpoint_position, self._bytes_until_checkpoint = self._position, len(body)

    def _scrub_earlier_events(self) -> None:
        while fresh := self.redactor.known.take_fresh():
            self._written_info = None
            self._journal_holds_secrets = True
            self._rewrite(TextFinder(map(as_json_text, fresh)).found_in)

    def _rewrite(self, is_affected: Callable[[str], bool]) -> None:
        """Redacts earlier events again, which is the one rewrite that the log allows."""
        self._fresh_events = None
        self._database.create_function("is_affected", 1, is_affected)
        affected = list(self._rows("SELECT position, step FROM events WHERE is_affected(body)"))
        for position, step in affected:
            self._rewrite_event(position, step)
        if not affected:
            return
        for (position,) in list(self._rows("SELECT position FROM checkpoints WHERE is_affected(body)")):
            body = self._redact_snapshot(self.snapshot_at(position)).model_dump_json()
            self._transaction.write("UPDATE checkpoints SET body = ? WHERE position = ?", [(body, position)])
        self._latest = self._redact_snapshot(self._latest)
        self._lowest_changed, self._journal_holds_secrets = 1, True

    def _rewrite_event(self, position: int, step: int) -> None:
        write = self._transaction.write
        event = EVENT.validate_json(self._value("SELECT body FROM events WHERE position = ?", position))
        event = self.redactor.redact(event)
        write("UPDATE events SET body = ? WHERE position = ?", [(event.model_dump_json(), position)])
        # A label is cut short, so it may hold a part of a secret that no search would find.
        if position == self._value("SELECT min(position) FROM events WHERE step = ?", step):
            write("UPDATE steps SET label = ? WHERE number = ?", [(step_summaries.label_of(event), step)])
        elif isinstance(event, Note):
            note = self.redactor.scrub(self.step(step).note)
            write("UPDATE steps SET note = ? WHERE number = ?", [(note, step)])

    def _redact_snapshot(self, snapshot: Snapshot) -> Snapshot:
        snapshot.state = self.redactor.redact_state(snapshot.state)
        snapshot.parity = self.redactor.redact_rows(snapshot.parity)
        return self.redactor.scrub(snapshot)
