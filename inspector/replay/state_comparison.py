"""Finds where two values differ, looking only where either run changed something."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from inspector.model.changes import Change
from inspector.model.paths import Segment, Segments, last_key, value_at
from inspector.model.values import MISSING, Json
from inspector.replay.equivalence import Equivalence

# Pairing random keys compares each with several others. They mostly come in the same order.
_MOST_KEYS_TRIED = 20


@dataclass
class Touched:
    """Holds the places that steps changed, as a tree."""

    # The last step that changed anything here or below.
    step: int = 0
    whole: bool = False
    below: dict[Segment, "Touched"] = field(default_factory=dict)

    @classmethod
    def by(cls, changes: Iterable[tuple[int, Change]]) -> "Touched":
        root = cls()
        for step, change in changes:
            # Adding or removing an item moves those after it, so it touches the whole array.
            shifts = isinstance(change.segments[-1], int) and change.resizes
            node = root
            for segment in change.segments[: -1 if shifts else None]:
                node = node.below.setdefault(segment, cls())
                node.step = step
            node.whole = True
        return root

    def enter(self, key: Segment | None) -> "Touched":
        inner = self.below.get(key) if key is not None else None
        if inner is None:
            return Touched(self.step, True) if self.whole else _UNTOUCHED
        return Touched(inner.step, inner.whole or self.whole, inner.below)


_UNTOUCHED = Touched()
EVERYTHING = Touched(whole=True)


class Mismatch(NamedTuple):
    segments: Segments
    recorded: Json
    actual: Json
    # The step that last changed the place in each run, or 0.
    recorded_step: int
    actual_step: int


@dataclass
class StateComparison:
    equivalence: Equivalence
    is_ignored: Callable[[Segments], bool] = lambda _: False

    def mismatches(
        self,
        recorded: Json,
        actual: Json,
        ours: Touched = EVERYTHING,
        theirs: Touched = _UNTOUCHED,
        at: Segments = (),
    ) -> Iterator[Mismatch]:
        whole = ours.whole or theirs.whole
        if not (whole or ours.below or theirs.below) or self.is_ignored(at):
            return
        pairs: Iterable[tuple[Segment | None, Segment | None]]
        if isinstance(recorded, dict) and isinstance(actual, dict):
            if whole:
                pairs = self._pair_keys(recorded, actual, recorded, actual)
            else:
                pairs = self._pair_keys(recorded, actual, ours.below, theirs.below)
        elif isinstance(recorded, list) and isinstance(actual, list):
            indexes = range(max(len(recorded), len(actual))) if whole else {**ours.below, **theirs.below}
            pairs = ((index, index) for index in indexes)
        else:
            if not self.equivalence.same(recorded, actual, last_key(at)):
                yield Mismatch(at, recorded, actual, ours.step, theirs.step)
            return
        for old, new in pairs:
            name = new if old is None else old
            assert name is not None
            yield from self.mismatches(
                _member(recorded, old), _member(actual, new), ours.enter(old), theirs.enter(new), (*at, name)
            )

    def _pair_keys(
        self, recorded: Json, actual: Json, old_keys: Iterable[Segment], new_keys: Iterable[Segment]
    ) -> Iterator[tuple[Segment | None, Segment | None]]:
        """Keys can be random ids too, as in a table of notes by id."""
        unpaired = dict.fromkeys(new_keys)
        lonely = []
        for old in old_keys:
            new = old if old in actual else self.equivalence.translate(old)
            if new in actual or old not in recorded:
                unpaired.pop(new, None)
                self.equivalence.mark_as_meant(new)
                yield old, new
            else:
                lonely.append(old)
        for old in lonely:
            tried = zip(unpaired, range(_MOST_KEYS_TRIED), strict=False)
            fresh = (new for new, _ in tried if new in actual and new not in recorded)
            twin = next((new for new in fresh if self.equivalence.same(old, new, "key")), None)
            if twin is not None:
                del unpaired[twin]
            yield old, twin
        if unpaired:
            old_names = {self.equivalence.translate(old): old for old in recorded}
            yield from ((old_names.get(new), new) for new in unpaired)


def _member(value: Json, key: Segment | None) -> Json:
    return MISSING if key is None else value_at(value, (key,))
