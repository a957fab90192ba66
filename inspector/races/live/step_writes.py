"""What a step wrote, as places and words, so that two runs of it can be compared in any language."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

from inspector.analysis.diff import diff
from inspector.model.changes import Change
from inspector.model.paths import Segments, leaves, value_at
from inspector.model.roots import kind_of
from inspector.model.values import MISSING, Json

# The state before and after one move.
Span: TypeAlias = tuple[dict[str, Json], dict[str, Json]]
# In scripts that put no spaces between words, each character stands for one.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff"
_LETTERS = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")


class StepWrites:
    def __init__(self, spans: Sequence[Span]) -> None:
        self._spans = spans

    @cached_property
    def changes(self) -> list[Change]:
        return [change for change, _ in self._with_states]

    @cached_property
    def places(self) -> set[Segments]:
        return {place_of(change.segments) for change in self.changes}

    @cached_property
    def words(self) -> set[str]:
        """Returns every word that stood at a changed place, before or after."""
        return words_in([[each.segments[-1], each.before, each.after] for each in self.changes], keys=True)

    @cached_property
    def subject(self) -> set[str]:
        """Returns the words of what was added, removed or edited, without those that only moved along."""
        before = Counter(word for each in self.changes for word in _words(each.before, keys=True))
        after = Counter(word for each in self.changes for word in _words(each.after, keys=True))
        edited = [_record_around(each, state) for each, state in self._with_states if not each.resizes]
        return {*(before - after), *(after - before), *words_in(edited)}

    def restores(self, other: "StepWrites") -> bool:
        """Tells whether it put a word back where the other step had taken it away."""
        return any(
            place_of(ours.segments) == place_of(theirs.segments)
            and _gained(ours) & _gained(theirs.reversed())
            for ours in self.changes
            for theirs in other.changes
        )

    @cached_property
    def _with_states(self) -> list[tuple[Change, Json]]:
        changes = [(change, before) for before, after in self._spans for change in diff(before, after)]
        # A style follows from the data, and often from what was touched last.
        return [(change, state) for change, state in changes if kind_of(change.segments) != "style"]


def place_of(segments: Segments) -> Segments:
    """All the items of a list are one place."""
    return tuple(key for key in segments if isinstance(key, str))


def overlap(ours: Iterable[Segments], theirs: Iterable[Segments]) -> set[Segments]:
    """Returns those of our places that are, hold or lie within one of theirs."""
    others = list(theirs)
    return {one for one in ours if any(one[: len(other)] == other[: len(one)] for other in others)}


def words_in(value: Json, *, keys: bool = False) -> set[str]:
    """Numbers are left out, since unrelated values share them by chance."""
    return set(_words(value, keys=keys))


def _words(value: Json, *, keys: bool) -> Iterator[str]:
    for path, leaf in leaves(value):
        for text in (*path, leaf) if keys else (leaf,):
            if isinstance(text, str):
                yield from _LETTERS.findall(text.casefold())


def _gained(change: Change) -> set[str]:
    return words_in(change.after) - words_in(change.before)


def _record_around(change: Change, state: Json) -> Json:
    """Ticking off an item changes only a flag, and the item's other fields say which one it was."""
    record = value_at(state, change.segments[:-1])
    is_item = len(change.segments) > 2 and isinstance(change.segments[-2], int)
    return record if is_item and isinstance(record, dict) else MISSING
