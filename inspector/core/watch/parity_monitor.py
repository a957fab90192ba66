"""Keeps the parity verdicts current. It compares real values; the log gets them redacted."""

import asyncio
import time
from dataclasses import dataclass

from inspector.analysis.parity import check
from inspector.browser.adapter_messages import Shown
from inspector.browser.document import Document
from inspector.core.watch.state_mirror import StateMirror
from inspector.core.watch.step_attribution import StepAttribution
from inspector.model.events import ParityChecked
from inspector.model.parity import Binding, ParityRow
from inspector.model.paths import Segments, format_path, plain_segments, select
from inspector.model.values import MISSING, Json, copy_value, same_value

_LOOK_AGAIN_SECONDS = 0.2
# When the page changes by itself there is no moment at which it has settled, so its screen gets this long.
_CATCH_UP_SECONDS = 0.4
# A value that never rests is often drawn only once a second.
_RESTLESS_CATCH_UP_SECONDS = 2.0
_STILL_CHANGING = "The value keeps changing, and the screen may be about to follow."
_SERVER_UNREAD = "The server has not been read since the screen changed."


@dataclass
class _Watched:
    binding: Binding
    segments: Segments | None
    rendered: Json = MISSING
    row: ParityRow | None = None
    # The step at which the two began to disagree, and the time since which the screen has stood still.
    wrong_since: tuple[int, float] | None = None
    confirmed: bool = False
    awaits_server: bool = False


class ParityMonitor:
    def __init__(self, steps: StepAttribution, mirror: StateMirror) -> None:
        self.rows: list[ParityRow] = []
        self._steps = steps
        self._mirror = mirror
        self._watched: dict[Document, dict[tuple[str, str, str | None], _Watched]] = {}
        self._timer: asyncio.TimerHandle | None = None

    def show(self, document: Document, shown: list[Shown]) -> None:
        earlier = self._watched.pop(document, {})
        for each in _with_the_sites_formats(shown):
            key = each.binding.selector, each.binding.path, each.binding.format
            watched = earlier.get(key) or _watch(each.binding, document.name)
            self._watched.setdefault(document, {})[key] = watched
            if not same_value(watched.rendered, each.rendered):
                self._steps.recorder.redactor.learn_shown(watched.binding.path, each.rendered)
                watched.rendered = each.rendered
                watched.awaits_server = "server" in self._mirror.state and _on_server(watched)

    def server_read(self) -> None:
        for watched in self._all():
            watched.awaits_server = False

    def check(self, step: int) -> None:
        """For a step that has settled, the screen has had all the time it needs."""
        self._compare(step)
        for watched in self._all():
            if (
                watched.wrong_since
                and not watched.awaits_server
                and not self._changes_by_itself(watched, suspected=True)
            ):
                watched.confirmed = True
        self._record(step)
        if self._undecided():
            self._look_again()

    def check_soon(self, step: int) -> None:
        if self._watched or self.rows:
            acting = self._steps.likeliest()
            self._compare(acting.number if acting else step)
            self._look_again()

    def stop(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = None

    def _all(self) -> list[_Watched]:
        return [watched for bindings in self._watched.values() for watched in bindings.values()]

    def _undecided(self) -> list[_Watched]:
        return [
            each for each in self._all() if each.wrong_since and not (each.confirmed or each.awaits_server)
        ]

    def _changes_by_itself(self, watched: _Watched, *, suspected: bool = False) -> bool:
        return self._steps.recorder.latest.changes_by_itself(watched.segments or (), suspected=suspected)

    def _look_again(self) -> None:
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_LOOK_AGAIN_SECONDS, self._check_unprompted)

    def _check_unprompted(self) -> None:
        self._timer = None
        # A step that is under way is checked when it ends.
        if self._steps.likeliest() is not None:
            return
        began = []
        for watched in self._undecided():
            assert watched.wrong_since is not None
            step, since = watched.wrong_since
            allowed = _RESTLESS_CATCH_UP_SECONDS if self._changes_by_itself(watched) else _CATCH_UP_SECONDS
            if time.monotonic() - since >= allowed:
                watched.confirmed = True
                began.append(step)
        if began or not self._undecided():
            self._record(min(began, default=self._steps.recorder.step_count))
        if self._undecided():
            self._look_again()

    def _compare(self, step: int) -> None:
        state = self._mirror.state
        for watched in self._all():
            value = MISSING if watched.segments is None else select(state, watched.binding.path)
            old = watched.row
            redrawn = old is None or not same_value(old.rendered, watched.rendered)
            if not redrawn and old is not None and same_value(old.value, value):
                continue
            watched.row = check(watched.binding, watched.rendered, state)
            watched.row.value = copy_value(value)
            if watched.row.verdict != "mismatch":
                watched.wrong_since, watched.confirmed = None, False
            elif watched.wrong_since is None or redrawn:
                watched.wrong_since = step, time.monotonic()

    def _record(self, step: int) -> None:
        rows = [_reported(watched.row, watched) for watched in self._all() if watched.row is not None]
        if rows != self.rows:
            self.rows = rows
            self._steps.write(ParityChecked(rows=rows), step)


def _with_the_sites_formats(shown: list[Shown]) -> list[Shown]:
    """A user who binds a path need not repeat how the site itself says that it is shown."""
    formats = {each.binding.path: each.binding.format for each in shown if each.binding.origin != "user"}
    for each in shown:
        if each.binding.origin == "user" and each.binding.format is None:
            each.binding.format = formats.get(each.binding.path)
    return shown


def _watch(binding: Binding, frame: str) -> _Watched:
    """A frame's bindings name that frame's own state."""
    segments = plain_segments(binding.path)
    if frame and segments and segments[0] != "server":
        segments = ("frames", frame, *segments)
        binding = binding.model_copy(update={"path": format_path(segments)})
    return _Watched(binding, segments)


def _on_server(watched: _Watched) -> bool:
    return (watched.segments or ())[:1] == ("server",)


def _reported(row: ParityRow, watched: _Watched) -> ParityRow:
    if row.verdict != "mismatch" or watched.confirmed:
        return row
    reason = _SERVER_UNREAD if watched.awaits_server else _STILL_CHANGING
    return row.model_copy(update={"verdict": "unknown", "reason": reason})
