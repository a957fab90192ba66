"""The smallest list of changes that turns one value into another."""

import json
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher

from inspector.model.changes import Change
from inspector.model.paths import Segments
from inspector.model.values import Json, same_value

_ID_KEYS = ("id", "_id", "uuid", "key")
# Aligning costs the product of the lengths when items repeat; past this, very common items anchor nothing.
_LARGEST_EXACT_ALIGNMENT = 250_000


def diff(before: Json, after: Json, segments: Segments = ()) -> list[Change]:
    return list(_diff(before, after, segments))


def _diff(before: Json, after: Json, segments: Segments) -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        yield from _diff_objects(before, after, segments)
    elif isinstance(before, list) and isinstance(after, list):
        yield from diff_items(before, after, segments)
    elif not same_value(before, after):
        yield Change(segments=segments, before=before, after=after)


def _diff_objects(before: dict[str, Json], after: dict[str, Json], segments: Segments) -> Iterator[Change]:
    for key, value in before.items():
        if key not in after:
            yield Change(segments=(*segments, key), before=value)
    ordered = segments[:1] == ("ui",)
    for position, (key, value) in enumerate(after.items()):
        if key in before:
            yield from _diff(before[key], value, (*segments, key))
        else:
            yield Change(segments=(*segments, key), after=value, position=position if ordered else None)


def diff_items(
    before: list[Json], after: list[Json], segments: Segments, offset: int = 0
) -> Iterator[Change]:
    """Yields the changes in a stretch of an array from `offset` on. An item that only shifts is none."""
    for old_items, new_items, start in _align(before, after):
        # An item that became something else is edited in place, unless its id says that it was replaced.
        edited = 0
        for old, new in zip(old_items, new_items, strict=False):
            if _id_of(old) != _id_of(new):
                break
            yield from _diff(old, new, (*segments, offset + start + edited))
            edited += 1
        index = offset + start + edited
        for removed_at, old in reversed(list(enumerate(old_items[edited:], index))):
            yield Change(segments=(*segments, removed_at), before=old)
        for added_at, new in enumerate(new_items[edited:], index):
            yield Change(segments=(*segments, added_at), after=new)


def _align(before: list[Json], after: list[Json]) -> Iterator[tuple[list[Json], list[Json], int]]:
    """Returns stretches of the two arrays that correspond, each with its index in `after`."""
    if not before or not after or len(before) == len(after) == 1:
        yield before, after, 0
        return
    old_marks, new_marks = [_mark(item) for item in before], [_mark(item) for item in after]
    large = len(before) * len(after) > _LARGEST_EXACT_ALIGNMENT
    opcodes = SequenceMatcher(None, old_marks, new_marks, autojunk=large).get_opcodes()
    if len(before) == len(after):
        # In a grid of zeros and ones, edits in place are both fewer and truer than any shift.
        shifted = sum(max(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in opcodes if tag != "equal")
        edits = [old for old, new in zip(old_marks, new_marks, strict=True) if old != new]
        if len(edits) <= shifted and all(isinstance(mark, str) for mark in edits):
            for index, (old, new) in enumerate(zip(before, after, strict=True)):
                yield [old], [new], index
            return
    for _, old_start, old_end, new_start, new_end in opcodes:
        yield before[old_start:old_end], after[new_start:new_end], new_start


def _id_of(item: Json) -> tuple[str, str | int] | None:
    if isinstance(item, dict):
        for key in _ID_KEYS:
            if isinstance(item.get(key), str | int):
                return key, item[key]
    return None


def _mark(item: Json) -> Hashable:
    return _id_of(item) or json.dumps(item, sort_keys=True)
