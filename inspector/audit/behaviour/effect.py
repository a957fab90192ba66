"""What a step did, in a form that can be compared with what another did."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias

from inspector.analysis.random_ids import TOKEN, has_digit, looks_random
from inspector.analysis.timestamps import epoch_seconds
from inspector.analysis.writes import is_write
from inspector.model import events
from inspector.model.changes import Change
from inspector.model.paths import Segments, leaves
from inspector.model.roots import ROOTS, within_frame
from inspector.model.values import MISSING, Json, is_number

if TYPE_CHECKING:
    from inspector.audit.behaviour.observation import Observation

# A path without its list positions and ids. The first key is a root, or one of the names below.
Place: TypeAlias = tuple[str, ...]

# Read tools' answers count as one more root of the state.
ANSWERS = "answers"
# Kinds of place that hold the application's own data, and those of them that outlast a reload.
DATA = {"store", "server", "storage", ANSWERS, "write"}
KEPT = {"server", "storage", "write"}
_MOST_VALUES = 5000
_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d.*|.{0,12}\b\d\d?:\d\d:\d\d\b.{0,6}")


@lru_cache(maxsize=16384)
def without_ids(text: str) -> str:
    return TOKEN.sub(lambda found: "*" if has_digit(found[0]) and _is_drawn(found[0]) else found[0], text)


def _is_drawn(token: str) -> bool:
    return looks_random(token) or re.search(r"\d{10}", token) is not None


def place_of(segments: Segments) -> Place:
    keys = (key for key in within_frame(segments) if isinstance(key, str))
    return tuple("*" if key.isdigit() else without_ids(key) for key in keys)


def kind_of_place(place: Place) -> str:
    return ROOTS.get(place[0], place[0])


def tells_the_time(value: Json) -> bool:
    if isinstance(value, str):
        return _INSTANT.fullmatch(value) is not None
    return is_number(value) and epoch_seconds(value) is not None


class Placed(NamedTuple):
    place: Place
    value: Json

    @property
    def kind(self) -> str:
        return kind_of_place(self.place)


@dataclass
class Effect:
    gained: list[Placed] = field(default_factory=list)
    lost: list[Placed] = field(default_factory=list)
    # Places whose values only changed their order.
    reordered: set[Place] = field(default_factory=set)
    # Writes that were sent, tools that came or went, dialogs, navigations and muted changes.
    others: set[Place] = field(default_factory=set)
    fetched: set[Place] = field(default_factory=set)
    changes: list[Change] = field(default_factory=list)

    @classmethod
    def of(cls, seen: "Observation", changes: list[Change]) -> Self:
        given = list(seen.given.values())
        gained, lost = (
            [each for each in _values(changes, side) if each.value in given or not tells_the_time(each.value)]
            for side in ("after", "before")
        )
        effect = cls(_beyond(gained, lost), _beyond(lost, gained), changes=changes)
        if not (effect.gained or effect.lost):
            effect.reordered = {each.place for each in gained}
        for request in seen.requests:
            path = without_ids(re.sub(r"/\d+\b", "/*", request.url.partition("?")[0]))
            # A search is often a POST, and a write that the server refused has written nothing.
            is_search = seen.read_only and request.method == "POST" and seen.answer.carries_data
            is_refused = (request.status or 0) >= 400 and not request.stubbed and not seen.ok
            writes = is_write(request, seen.queries) and not (is_search or is_refused)
            (effect.others if writes else effect.fetched).add(("write" if writes else "fetch", path))
        whole = seen.effects
        if whole.tools_added or whole.tools_removed or whole.tools_changed:
            effect.others.add(("tools",))
        if whole.muted:
            effect.others.add(("muted",))
        kinds = {
            each.kind for each in seen.happened if isinstance(each, events.DialogShown | events.Navigated)
        }
        effect.others.update((kind,) for kind in kinds)
        return effect

    @property
    def values(self) -> set[Place]:
        return {each.place for each in (*self.gained, *self.lost)} | self.reordered

    @property
    def places(self) -> set[Place]:
        return self.values | self.others | self.fetched

    @property
    def kinds(self) -> set[str]:
        return {kind_of_place(place) for place in self.values | self.others}

    def __bool__(self) -> bool:
        return bool(self.gained or self.lost or self.reordered or self.others)

    def without(self, places: set[Place]) -> "Effect":
        if not places & self.places:
            return self
        gained, lost = (
            [each for each in side if each.place not in places] for side in (self.gained, self.lost)
        )
        rest = Effect(gained, lost, self.reordered - places, self.others - places, self.fetched - places)
        rest.changes = self.changes_at(rest.values)
        return rest

    def changes_at(self, places: set[Place]) -> list[Change]:
        holders = {place[:end] for place in places for end in range(1, len(place) + 1)}
        return [change for change in self.changes if place_of(change.segments) in holders]

    def outline(self) -> tuple[Counter[Placed], Counter[Placed]]:
        """Is equal for two steps that did the same, whatever ids they drew."""
        gained, lost = (
            Counter(Placed(place, without_ids(str(value))) for place, value in side)
            for side in (self.gained, self.lost)
        )
        return gained, lost


def _values(changes: Iterable[Change], side: str) -> list[Placed]:
    def every() -> Iterator[Placed]:
        for change in changes:
            if (value := getattr(change, side)) is not MISSING:
                yield from (Placed(place_of(at), leaf) for at, leaf in leaves(value, change.segments))

    return list(islice(every(), _MOST_VALUES))


def _beyond(ours: list[Placed], theirs: list[Placed]) -> list[Placed]:
    """A text that stays on screen may get another path when its neighbours change."""

    def identity(each: Placed) -> tuple[Place, str]:
        is_text = each.kind == "screen" and isinstance(each.value, str) and not each.value.isdigit()
        return each.place[:1] if is_text else each.place, repr(each.value)

    spare, rest = Counter(map(identity, theirs)), []
    for each in ours:
        spare[identity(each)] -= 1
        if spare[identity(each)] < 0:
            rest.append(each)
    return rest


def texts_on(state: dict[str, Json]) -> list[str]:
    """Returns what the screen says, in the page and in its frames."""
    frames = state.get("frames")
    documents = [state, *(frames.values() if isinstance(frames, dict) else ())]
    screens = [document.get("ui") for document in documents if isinstance(document, dict)]
    return [leaf for _, leaf in leaves(screens) if isinstance(leaf, str) and leaf]


def holds(found: Json, value: Json) -> bool:
    """Tells whether a leaf is the value, or has it among its words."""
    if isinstance(value, bool) or value is None or isinstance(found, bool):
        return found is value
    wanted, text = _plain(value), _plain(found)
    if wanted == text or not wanted or wanted not in text:
        return wanted == text
    edge = r"[\d.,-]" if is_number(value) else "[a-z0-9]"
    return re.search(rf"(?<!{edge}){re.escape(wanted)}(?![a-z0-9]|[.,]\d)", text) is not None


def _plain(value: Json) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip().casefold()
