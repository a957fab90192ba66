"""The one owner of what is being looked at. Every panel is a function of this, and it knows nothing of Qt."""

import asyncio
from collections import deque
from collections.abc import Callable, Mapping

from inspector.core.inspector import Inspector
from inspector.model.events import Note
from inspector.model.steps import Step, StepFilter
from inspector.recording.reader import Recording
from inspector.recording.snapshot import Snapshot

_SECONDS_PER_PLAYED_STEP = 0.8
_STEPS_PER_SEARCH = 500
_STEPS_FOLLOWED = 20_000
_PROBLEMS = StepFilter(only_problems=True), StepFilter(only_mismatches=True)
_NOT_NOISE = StepFilter(hide_noise=True)
_PROMPTED = StepFilter(kinds=["call", "gesture", "navigation", "disconnected"])


class Selection:
    def __init__(self) -> None:
        self.recording: Recording | None = None
        # None for a saved recording.
        self.inspector: Inspector | None = None
        # Whether the cursor stays on the newest step of a live page.
        self.following = False
        self.filter = _NOT_NOISE
        # Notes on an opened file, which is never written. Save as puts them in the copy.
        self.pending_notes: dict[int, str] = {}
        # Grows with every change to the recording.
        self.revision = 0
        # Grows when nothing read so far can be trusted: another recording, or a secret scrubbed.
        self.epoch = 0
        self._step = self._anchor = self._followed_until = 0
        self._lowest_changed: deque[int] = deque(maxlen=1000)
        self._snapshot: tuple[object, Snapshot] | None = None
        self._listeners: list[Callable[[], None]] = []
        self._stop_listening: Callable[[], None] | None = None
        self._next_played: asyncio.TimerHandle | None = None

    def subscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def notify(self) -> None:
        for listener in self._listeners:
            listener()

    def show(self, source: Inspector | Recording | None) -> None:
        self._stop_playing()
        if self._stop_listening is not None:
            self._stop_listening()
        self.inspector = source if isinstance(source, Inspector) else None
        self.recording = source.recording if isinstance(source, Inspector) else source
        self._stop_listening = self.inspector.recording.subscribe(self.changed) if self.inspector else None
        self.following, self.pending_notes = self.inspector is not None, {}
        self._step = self._anchor = 0 if self.following else self.step_count
        self.changed(1)

    def changed(self, lowest_step: int) -> None:
        """Says that this step, and any after it, may read differently now."""
        self.revision += 1
        self.epoch += lowest_step == 1
        self._lowest_changed.append(lowest_step)
        self._followed_until = min(self._followed_until, lowest_step - 1)
        self.notify()

    def lowest_changed_since(self, revision: int) -> int | None:
        missed = self.revision - revision
        if missed > len(self._lowest_changed):
            return 1
        return min(list(self._lowest_changed)[-missed:]) if missed else None

    @property
    def step_count(self) -> int:
        return self.recording.step_count if self.recording else 0

    @property
    def live(self) -> Inspector | None:
        latest = self.inspector.recording.latest if self.inspector else None
        return self.inspector if latest and latest.url and not latest.disconnected else None

    @property
    def live_pictures(self) -> Mapping[int, bytes]:
        return self.inspector.view.pictures if self.inspector else {}

    @property
    def number(self) -> int:
        if self.following and self.recording and self._followed_until < self.step_count:
            # What the page does by itself must not push the last call or click out of view.
            span = self.step_count, max(self._followed_until, self.step_count - _STEPS_FOLLOWED) + 1, -1
            newest = self._search(_PROMPTED, *span)
            if newest is None and not (self._step and self.recording.step(self._step).actor != "page"):
                newest = self._search(_NOT_NOISE, *span)
            self._step = self._anchor = max(newest or 0, self._step)
            self._followed_until = self.step_count
        return self._step

    @property
    def step(self) -> Step | None:
        return self.recording.step(self.number) if self.recording and self.number else None

    @property
    def steps(self) -> range:
        first, last = sorted((self.number, self._anchor))
        return range(first, last + 1) if first else range(0)

    @property
    def moment(self) -> int:
        return self.step_count if self.following else max(self._step, self._anchor)

    @property
    def snapshot(self) -> Snapshot:
        """Returns the page at that moment, for reading only."""
        if self.recording is None or not self.moment:
            return Snapshot()
        if self.following:
            return self.recording.latest
        key = self.epoch, self.recording.step(self.moment).last_event
        if self._snapshot is None or self._snapshot[0] != key:
            self._snapshot = key, self.recording.snapshot(self.moment)
        return self._snapshot[1]

    @property
    def is_manifest_app(self) -> bool:
        snapshot = self.snapshot
        return bool(snapshot.app_name) and snapshot.url.startswith("file:") and "ui" not in snapshot.state

    def select(self, number: int, anchor: int | None = None) -> None:
        """Selects a step or, with an anchor, every step from the anchor to it."""
        self._stop_playing()
        self._move_to(number, anchor)

    def extend(self, number: int) -> None:
        self.select(number, self._anchor if self.number else None)

    def follow(self) -> None:
        self._stop_playing()
        self.following, self._followed_until = self.inspector is not None, 0
        self.notify()

    def set_filter(self, wanted: StepFilter) -> None:
        self.filter = wanted
        self.notify()

    def move(self, direction: int) -> None:
        self.select(self._neighbour(direction) or self.number)

    def go_to_end(self, direction: int) -> None:
        ends = (self.step_count, 1) if direction > 0 else (1, self.step_count)
        self.select(self._search(self.filter, *ends, -direction) or self.number)

    def go_to_problem(self) -> bool:
        """Selects the next step that failed or broke parity, going round, and says whether one did."""
        for start in (self.number + 1, 1):
            found = (self._search(wanted, start, self.step_count, 1) for wanted in _PROBLEMS)
            if number := min(filter(None, found), default=0):
                self.select(number)
                return True
        return False

    @property
    def playing(self) -> bool:
        return self._next_played is not None

    def toggle_playing(self) -> None:
        if self.playing:
            self.select(self.number)
            return
        if self._neighbour(1) is None:
            self.go_to_end(-1)
        self._play_on(self.number)

    def note_of(self, step: Step) -> str:
        return self.pending_notes.get(step.number, step.note)

    def set_note(self, number: int, text: str) -> None:
        if self.inspector is None:
            self.pending_notes[number] = text
            self.changed(number)
        else:
            self.inspector.recording.append(Note(text=text), number)
            self.inspector.recording.commit()

    def _move_to(self, number: int, anchor: int | None = None) -> None:
        if self.step_count:
            self._step, self._anchor = (min(max(n, 1), self.step_count) for n in (number, anchor or number))
            self.following = False
        self.notify()

    def _play_on(self, number: int | None) -> None:
        self._next_played = None
        if number is not None:
            self._next_played = asyncio.get_running_loop().call_later(
                _SECONDS_PER_PLAYED_STEP, lambda: self._play_on(self._neighbour(1))
            )
        self._move_to(number or self.number)

    def _stop_playing(self) -> None:
        if self._next_played is not None:
            self._next_played.cancel()
        self._next_played = None

    def _neighbour(self, direction: int) -> int | None:
        end = self.step_count if direction > 0 else 1
        return self._search(self.filter, self.number + direction, end, direction)

    def _search(self, wanted: StepFilter, start: int, end: int, direction: int) -> int | None:
        for near in range(start, end + direction, direction * _STEPS_PER_SEARCH) if self.recording else ():
            assert self.recording is not None
            far = near + direction * min(_STEPS_PER_SEARCH - 1, abs(end - near))
            if found := self.recording.find_steps(wanted, min(near, far), max(near, far)):
                return found[0 if direction > 0 else -1]
        return None
