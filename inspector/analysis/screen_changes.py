"""Breaks changes of the screen down into what a person would say has changed.

Under `ui`, one paragraph is a text and two are a list, and an element with one part stands for that part. So
a second paragraph is recorded as a value of another shape, and has to be read as one added line.
"""

from collections.abc import Iterable, Iterator

from inspector.analysis.diff import diff
from inspector.model.changes import Change
from inspector.model.roots import kind_of, within_frame
from inspector.model.values import Json

_TEXT, _ITEMS = "text", "items"


def itemized(changes: Iterable[Change]) -> list[Change]:
    return [part for change in changes for part in _parts_of(change)]


def _parts_of(change: Change) -> Iterator[Change]:
    before, after, kind = change.before, change.after, kind_of(change.segments)
    # The root comes empty, and an element leaves it only with its document. Neither restyles anything.
    is_whole = kind == "style" and len(within_frame(change.segments)) <= 2
    if is_whole and (change.removed or (change.added and not after)):
        return
    if kind == "style" and isinstance(before, dict) and isinstance(after, dict):
        yield from diff(before, after, change.segments)
    elif kind == "screen" and not change.resizes and before and after and _depth(before) != _depth(after):
        key = change.segments[-1]
        for part in diff(_shaped_as(after, before, key), _shaped_as(before, after, key), change.segments):
            yield from _parts_of(part) if part.segments != change.segments else [part]
    else:
        yield change


def _depth(value: Json) -> int:
    return 2 if isinstance(value, dict) else int(isinstance(value, list))


def _shaped_as(other: Json, value: Json, key: str | int) -> Json:
    if _depth(value) >= _depth(other):
        return value
    if isinstance(other, list):
        return [value]
    names = (_ITEMS, _TEXT, key) if isinstance(value, list) else (_TEXT, key, _ITEMS)
    return {next((name for name in names if name in other), names[0]): value}
