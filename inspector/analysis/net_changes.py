"""Reduces changes that followed one another to their net effect, without needing the state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from inspector.analysis.diff import diff, diff_items
from inspector.model.changes import Change
from inspector.model.paths import Segments
from inspector.model.values import MISSING, REDACTED, Json, copy_value


@dataclass
class _Replaced:
    before: Json
    after: Json
    # Two markers look the same, so a change between two secrets has to be remembered apart.
    secret_changes: list[Segments] = field(default_factory=list)


@dataclass
class _Slot:
    """An array item that was touched. `index` is where it is now or, once removed, where it would be."""

    index: int
    edit: "_Edit"

    @property
    def gone(self) -> bool:
        return isinstance(self.edit, _Replaced) and self.edit.after is MISSING


_Edit = _Replaced | dict[str, "_Edit"] | list[_Slot]


def net_changes(transitions: Sequence[list[Change]]) -> list[Change]:
    """0 → 1 → 2 becomes 0 → 2, and what was put back as it had been is dropped."""
    by_root: dict[str | int, list[list[Change]]] = {}
    for changes in transitions:
        parts: dict[str | int, list[Change]] = {}
        for change in changes:
            parts.setdefault(change.segments[0], []).append(change)
        for root, part in parts.items():
            by_root.setdefault(root, []).append(part)
    return [change for parts in by_root.values() for change in _compose(parts)]


def _compose(parts: list[list[Change]]) -> list[Change]:
    changes = [change for part in parts for change in part]
    if len(parts) == 1 and len({change.segments for change in changes}) == len(changes):
        return changes
    edit: _Edit | None = None
    for change in changes:
        edit = _fold(edit, change.segments, change)
    return [] if edit is None else list(_flatten(edit, ()))


def _fold(edit: _Edit | None, below: Segments, change: Change) -> _Edit:
    secret = [below] if change.before == change.after == REDACTED else []
    if not below:
        earlier = edit.secret_changes if isinstance(edit, _Replaced) else []
        before = change.before if edit is None else _undo(edit, change.before)
        return _Replaced(before, copy_value(change.after), earlier + secret)
    if isinstance(edit, _Replaced):
        Change(segments=below, before=change.before, after=change.after).apply_to(edit.after)
        edit.secret_changes += secret
        return edit
    key = below[0]
    if isinstance(key, int):
        return _fold_item(edit if isinstance(edit, list) else [], key, below[1:], change)
    members = edit if isinstance(edit, dict) else {}
    members[key] = _fold(members.get(key), below[1:], change)
    return members


def _fold_item(slots: list[_Slot], index: int, below: Segments, change: Change) -> list[_Slot]:
    place = len(slots)
    while place and (slots[place - 1].index, not slots[place - 1].gone) > (index, False):
        place -= 1
    inserts, removes = not below and change.added, not below and change.removed
    if inserts or place == len(slots) or slots[place].index != index:
        slots.insert(place, _Slot(index, _fold(None, below, change)))
    else:
        slots[place].edit = _fold(slots[place].edit, below, change)
    if inserts or removes:
        for slot in slots[place + 1 :]:
            slot.index += 1 if inserts else -1
    return slots


def _undo(edit: _Edit, value: Json) -> Json:
    """Returns what `value` was before the edit."""
    if isinstance(edit, _Replaced):
        return edit.before
    if isinstance(edit, dict) and isinstance(value, dict):
        restored = value | {key: _undo(member, value.get(key, MISSING)) for key, member in edit.items()}
        return {key: member for key, member in restored.items() if member is not MISSING}
    if isinstance(edit, list) and isinstance(value, list):
        items = list(value)
        for slot in reversed(edit):
            if slot.gone:
                items.insert(slot.index, _undo(slot.edit, MISSING))
            elif slot.index < len(items):
                items[slot.index] = _undo(slot.edit, items[slot.index])
        return [item for item in items if item is not MISSING]
    return value


def _flatten(edit: _Edit, segments: Segments) -> Iterator[Change]:
    if isinstance(edit, dict):
        for key, member in edit.items():
            yield from _flatten(member, (*segments, key))
    elif isinstance(edit, list):
        yield from _flatten_items(edit, segments)
    else:
        changes = diff(edit.before, edit.after, segments)
        yield from changes
        for path in dict.fromkeys((*segments, *below) for below in edit.secret_changes):
            if not any(path[: len(change.segments)] == change.segments for change in changes):
                yield Change(segments=path, before=REDACTED, after=REDACTED)


def _flatten_items(slots: list[_Slot], segments: Segments) -> Iterator[Change]:
    # Neighbours that came or went are compared as one stretch, so a row taken out and put back cancels.
    start = 0
    before: list[Json] = []
    after: list[Json] = []
    for slot in slots:
        edit = slot.edit
        whole = isinstance(edit, _Replaced) and not edit.secret_changes
        if not whole or slot.index != start + len(after):
            yield from diff_items(before, after, segments, start)
            start, before, after = slot.index, [], []
        if whole and isinstance(edit, _Replaced):
            before += [] if edit.before is MISSING else [edit.before]
            after += [] if edit.after is MISSING else [edit.after]
        else:
            yield from _flatten(edit, (*segments, slot.index))
    yield from diff_items(before, after, segments, start)
