"""Says what was expected, what was found, and which step last touched it. It sees only redacted values."""

from inspector.analysis.diff import diff
from inspector.analysis.value_history import history_of
from inspector.model.changes import Change
from inspector.model.errors import did_you_mean
from inspector.model.paths import Segments, format_path, plain_segments, value_at
from inspector.model.text import show_change, show_value
from inspector.model.values import MISSING, REDACTED, Json
from inspector.recording.reader import Recording
from inspector.scenarios.matchers import is_constraint

_PHRASES = {
    "$eq": "exactly",
    "$ne": "anything but",
    "$gt": "more than",
    "$gte": "at least",
    "$lt": "less than",
    "$lte": "at most",
    "$contains": "text containing",
    "$pattern": "text matching",
    "$type": "a value of type",
    "$length": "a length of",
    "$some": "a list with an item that is",
}
_MOST_KEYS_LISTED = 10


def describe(expected: Json) -> str:
    if not is_constraint(expected):
        return show_value(expected)
    return " and ".join(
        f"{_PHRASES[name]} {describe(operand)}"
        if name in _PHRASES
        else ("any value" if (name == "$any") == (operand is not False) else "nothing")
        for name, operand in expected.items()
    )


def joined(path: str, segments: Segments) -> str:
    below = format_path(("x", *segments))[1:]
    return f"({path}){below}" if below and "*" in path else path + below


def contrast(label: str, expected: Json, actual: Json) -> str:
    if actual == REDACTED:
        # What is expected of a secret is that secret, or near it.
        return f"{label}: the value is secret, and is not what was expected"
    counts_items = isinstance(expected, list) or (is_constraint(expected) and "$length" in expected)
    size = f" (length {len(actual):,})" if counts_items and isinstance(actual, list | str | dict) else ""
    return f"{label}: expected {describe(expected)}, got {show_value(actual)}{size}"


def nearest_keys(state: Json, segments: Segments) -> str:
    """Says what there is at the last place that exists, for a path that leads nowhere."""
    depth = next(d for d in range(len(segments), -1, -1) if value_at(state, segments[:d]) is not MISSING)
    parent = value_at(state, segments[:depth])
    owner = format_path(segments[:depth]) or "The state"
    if depth == len(segments) or parent == REDACTED:
        return ""
    if not isinstance(parent, dict):
        return f"{owner} is {show_value(parent, 100)}."
    keys = ", ".join(list(parent)[:_MOST_KEYS_LISTED]) + (", …" if len(parent) > _MOST_KEYS_LISTED else "")
    missing = str(segments[depth])
    if segments[:1] == ("app",) and depth == 0:
        return f"The state has no `app` root, only: {keys}. Give a JavaScript expression for it as `state:`."
    return f"{owner} has no {missing!r}.{did_you_mean(missing, parent) or f' It has: {keys or None}.'}"


def last_touch(recording: Recording, path: str, below: Segments, origins: dict[int, str]) -> str:
    """`origins` says where in the scenario each step of the recording came from."""
    segments = plain_segments(path)
    while segments is None:
        # The part before the first wildcard holds whatever the path can match.
        path, below = path[: max(path.rfind("."), path.rfind("["), 0)], ()
        segments = plain_segments(path) if path else ()
    segments = (*segments, *below)
    revision = next(history_of(recording, segments), None) if segments else None
    if revision is None:
        return nearest_keys(recording.latest.state, segments)
    if revision.step == 1:
        return f"No step has changed {format_path(segments)} since the page loaded."
    change = show_change(Change(segments=segments, before=revision.before, after=revision.after), 160)
    if isinstance(revision.after, dict | list):
        inside = diff(revision.before, revision.after, segments) if revision.before is not MISSING else []
        change = "".join(f"\n  {each.path}  {show_change(each, 120)}" for each in inside[:3]) or change
    return (
        f"{format_path(segments)} was last changed by {culprit(recording, revision.step, origins)}: {change}"
    )


def culprit(recording: Recording, number: int, origins: dict[int, str]) -> str:
    step = recording.step(number)
    who = origins.get(number) or ("the page itself" if step.actor == "page" else step.label)
    return f"{who} (recorded step {number})"
