"""Finds the values that went and came back within a step, which its net changes leave out."""

from collections.abc import Callable

from inspector.analysis.screen_changes import itemized
from inspector.model.calls import Request
from inspector.model.changes import Change
from inspector.model.events import Event, Transition
from inspector.model.paths import Segments
from inspector.model.roots import kind_of
from inspector.model.values import REDACTED, same_value

# A toast of one second, less what a busy machine takes from it. What goes sooner was rolled back.
STANDS_SECONDS = 0.75
_MOST_LISTED = 50
# A step that changes more is drawing a whole screen, and its passing values are of no use to anybody.
_MOST_SEARCHED = 2000


def interim_of(
    happened: list[Event], requests: dict[int, Request], is_muted: Callable[[Change], bool]
) -> list[Change | Request]:
    """Returns their changes in order with the requests, each of which is given by the index of its event."""
    transitions = [(index, each) for index, each in enumerate(happened) if isinstance(each, Transition)]
    if len(transitions) < 2 or sum(len(each.changes) for _, each in transitions) > _MOST_SEARCHED:
        return []
    away: dict[Segments, list[tuple[int, Change]]] = {}
    found: list[tuple[int, Change | Request]] = []
    for index, transition in transitions:
        for change in itemized(transition.changes):
            if kind_of(change.segments) != "style" and not is_muted(change):
                trip = away.setdefault(change.segments, [])
                trip.append((index, change))
                start, first = trip[0]
                if start != index and same_value(first.before, change.after) and change.after != REDACTED:
                    found += away.pop(change.segments)
    if not found:
        return []
    found = found[:_MOST_LISTED] + list(requests.items())
    return [entry for _, entry in sorted(found, key=lambda placed: placed[0])]
