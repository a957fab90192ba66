"""The page's state with its real values, kept up to date from the adapter's edits. It is never stored."""

from collections.abc import Iterable

from inspector.analysis.diff import diff, diff_items
from inspector.browser.adapter_messages import Edit
from inspector.model.changes import Change
from inspector.model.paths import Segments, value_at
from inspector.model.roots import PAGE_ROOTS
from inspector.model.values import MISSING, Json, storable

# A deep value at the end of a longer path could nest further than a recording can hold.
_LONG_PATH = 50


class StateMirror:
    def __init__(self) -> None:
        self.state: dict[str, Json] = {}
        self._frames: set[str] = set()

    def edit(self, frame: str, edits: Iterable[Edit]) -> list[Change]:
        """Applies a frame's edits, and returns the smallest changes that they come to."""
        changes = []
        for operation, path, *operands in edits:
            if path[0] not in PAGE_ROOTS:
                continue
            segments = self._place(frame, path)
            if len(path) > _LONG_PATH:
                operands = [storable(operand, len(path) - 1) for operand in operands]
            if operation == "splice":
                changes += self._splice(segments, *operands)
            elif operation == "replace":
                # Its source does not follow the value all the time, and so says itself what it was.
                change = Change(segments=segments, before=operands[0], after=operands[1])
                changes += (
                    self._apply([change]) if isinstance(value_at(self.state, segments[:-1]), dict) else []
                )
            else:
                changes += self.set(segments, *(operands or [MISSING]))
        return changes

    def set(self, segments: Segments, value: Json, position: int | None = None) -> list[Change]:
        if value_at(self.state, segments[:-1]) is MISSING:
            # A frame's first root, or a frame that is ready before the page around it.
            wrapped = isinstance(segments[-1], str) and value is not MISSING
            return self.set(segments[:-1], {segments[-1]: value}) if wrapped else []
        before = value_at(self.state, segments)
        if segments == ("ui",) and isinstance(before, dict) and isinstance(value, dict):
            value = value | {frame: before[frame] for frame in before.keys() & self._frames}
        elif len(segments) == 2 and segments[1] in self._frames and before is MISSING and value == {}:
            return []
        changes = diff(before, value, segments)
        if before is MISSING and changes and segments[0] == "ui":
            changes[0].position = position
        return self._apply(changes)

    def keep_only(self, frame: str, roots: Iterable[str]) -> list[Change]:
        """Drops the roots that a frame's earlier document had and its new one has not."""
        gone = sorted(PAGE_ROOTS.keys() - set(roots) - (set() if frame else {"ui"}))
        changes = [change for root in gone for change in self.set(self._place(frame, (root,)), MISSING)]
        for emptied in (("frames", frame), ("frames",)):
            if value_at(self.state, emptied) == {}:
                self._apply(removal := [Change(segments=emptied, before={})])
                changes += removal
        return changes

    def _place(self, frame: str, path: Segments) -> Segments:
        if not frame:
            return path
        self._frames.add(frame)
        return ("ui", frame, *path[1:]) if path[0] == "ui" else ("frames", frame, *path)

    def _splice(self, segments: Segments, start: int, count: int, items: list[Json]) -> list[Change]:
        array = value_at(self.state, segments)
        if not isinstance(array, list):
            return []
        return self._apply(list(diff_items(array[start : start + count], items, segments, start)))

    def _apply(self, changes: list[Change]) -> list[Change]:
        for change in changes:
            change.apply_to(self.state)
        return changes
