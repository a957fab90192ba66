"""Finds a value that a step showed for a while and then took back, as it does a toast."""

from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from inspector.analysis.interim_changes import STANDS_SECONDS
from inspector.model.events import RequestMade, Transition
from inspector.model.paths import Segments, plain_segments, value_at
from inspector.model.values import Json, copy_value, same_value
from inspector.recording.reader import Recording
from inspector.scenarios.references import shown_by_path

# A value that goes just as a request fails was rolled back, however long the server took.
_ROLLBACK_SECONDS = 0.25


class _Moment(NamedTuple):
    step: int
    time: float
    value: Json


def stood_and_went_back(
    recording: Recording, since_step: int, path: str, mismatch: Callable[[Json], Segments | None]
) -> bool:
    """`mismatch` is given each redacted value that the path has had, and returns where it does not fit."""
    moments = list(_moments(recording, since_step, path))[::-1]
    arrival: _Moment | None = None
    for moment in moments[1:]:
        if (place := mismatch(moment.value)) is None:
            arrival = arrival or moment
            continue
        if arrival and arrival.step == moment.step and moment.time - arrival.time >= STANDS_SECONDS:
            original = value_at(moments[0].value, place)
            is_back = all(same_value(value_at(each.value, place), original) for each in (moment, moments[-1]))
            if is_back and not _meets_a_failure(recording, moment):
                return True
        arrival = None
    return False


def _meets_a_failure(recording: Recording, moment: _Moment) -> bool:
    return any(
        step == moment.step and abs(time - moment.time) < _ROLLBACK_SECONDS
        for _, step, time, event in recording.entries(["request"])
        if isinstance(event, RequestMade) and event.request.failed
    )


def _moments(recording: Recording, since_step: int, path: str) -> Iterator[_Moment]:
    """Yields the value after each change, newest first, and lastly the value that the step found."""
    began, root = recording.step(since_step).start, (plain_segments(path) or ())[:1]
    state = {key: copy_value(v) for key, v in recording.latest.state.items() if root in ((), (key,))}
    value = copy_value(shown_by_path(state, path))
    entries = recording.entries(["transition"], backwards=True)
    for _, step, time, event in takewhile(lambda entry: entry.time >= began, entries):
        if isinstance(event, Transition):
            for change in reversed(event.changes):
                if root in ((), change.segments[:1]):
                    change.reversed().apply_to(state)
            if not same_value(earlier := shown_by_path(state, path), value):
                yield _Moment(step, time, value)
                value = copy_value(earlier)
    yield _Moment(0, began, value)
