"""How one value came to be what it is."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from inspector.model.changes import Change
from inspector.model.events import Transition
from inspector.model.paths import Segments, value_at
from inspector.model.values import REDACTED, Json, copy_value, same_value
from inspector.recording.reader import Recording

MOST_TRANSITIONS_SEARCHED = 50_000


class Revision(NamedTuple):
    step: int
    before: Json
    after: Json


def history_of(recording: Recording, segments: Segments, until_step: int | None = None) -> Iterator[Revision]:
    """Yields the value's revisions, newest first, as far back as MOST_TRANSITIONS_SEARCHED."""
    if not recording.step_count:
        return
    position = 2**62 if until_step is None else recording.step(until_step).last_event
    state = recording.snapshot_at(position).state
    entries = recording.entries(["transition"], until=position, backwards=True)
    for entry in islice(entries, MOST_TRANSITIONS_SEARCHED):
        assert isinstance(entry.event, Transition)
        changes = [change for change in entry.event.changes if _can_affect(change, segments)]
        if not changes:
            continue
        after = copy_value(value_at(state, segments))
        for change in reversed(changes):
            change.reversed().apply_to(state)
        before = copy_value(value_at(state, segments))
        if not same_value(before, after) or any(c.before == c.after == REDACTED for c in changes):
            yield Revision(entry.step, before, after)


def _can_affect(change: Change, segments: Segments) -> bool:
    # Any item of an array on the way can come to stand at the index that the path names.
    return all(
        mine == theirs or (isinstance(mine, int) and isinstance(theirs, int))
        for mine, theirs in zip(segments, change.segments, strict=False)
    )
