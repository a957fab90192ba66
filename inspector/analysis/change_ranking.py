"""How much a change says about what happened. Every step is put in this order, so it has to be cheap."""

import re
from collections.abc import Hashable, Iterable
from enum import IntEnum, auto

from inspector.model.changes import Change
from inspector.model.paths import last_key
from inspector.model.roots import kind_of, root_rank, within_frame
from inspector.model.values import Json

# Keys of the `ui` tree that come from a role, or from an id that says as much.
_ANNOUNCING = re.compile(r"(status|alert|dialog|toast|snackbar)$", re.IGNORECASE)
# A minified component goes by the element that it draws, which is in lower case.
_NO_COMPONENT_OF_THE_APP = re.compile(r"^[^A-Z]|(Router|RouterProvider|Transition|Presence|Popper|Portal)$")
# Fewer changes than this in such components may well be the data of a production build.
FEWEST_BOOKKEEPING = 4
_FLAG = "(?:disabled|pressed|selected|expanded|checked|current)"
_FLAGS_AT_THE_END = re.compile(rf"(?:^| )\(({_FLAG}(?:, {_FLAG})*)\)$")


class Rank(IntEnum):
    DATA = auto()
    ANNOUNCED = auto()
    HEADING = auto()
    NEW_SECTION = auto()
    NEWLY_SHOWN = auto()
    NO_LONGER_ANNOUNCED = auto()
    REWORDED = auto()
    GONE = auto()
    FLAGGED = auto()
    BOOKKEEPING = auto()
    STYLE = auto()


def rank_of(change: Change) -> Rank:
    match kind_of(change.segments):
        case "screen":
            return _rank_on_screen(change)
        case "style":
            return Rank.STYLE
        case "component":
            name = within_frame(change.segments)[1:2]
            return Rank.BOOKKEEPING if name and _NO_COMPONENT_OF_THE_APP.search(str(name[0])) else Rank.DATA
    return Rank.DATA


def _rank_on_screen(change: Change) -> Rank:
    announces = change.announced or bool(_ANNOUNCING.search(last_key(change.segments)))
    if change.removed or (change.after == "" and not change.added):
        return Rank.NO_LONGER_ANNOUNCED if announces else Rank.GONE
    if change.after == "":
        return Rank.REWORDED
    if flags_changed(change):
        return Rank.FLAGGED
    if announces:
        return Rank.ANNOUNCED
    match change.segments:
        case (*_, int(), "heading"):
            # Each card of a list has a heading too, but none of those names the screen.
            pass
        case (*_, "heading") | (*_, "heading", _):
            return Rank.HEADING
        case (*_, str()) if isinstance(change.after, dict) and "heading" in change.after:
            return Rank.NEW_SECTION
    return Rank.NEWLY_SHOWN if change.added or change.before in ("", []) else Rank.REWORDED


def flags_changed(change: Change) -> tuple[frozenset[str], frozenset[str]] | None:
    """Returns the flags that an element gained and lost, such as `disabled`, if its words stayed."""
    (old_words, old), (new_words, new) = _without_flags(change.before), _without_flags(change.after)
    return (new - old, old - new) if old != new and old_words == new_words else None


def _without_flags(value: Json) -> tuple[Json, frozenset[str]]:
    if isinstance(value, str) and value.endswith(")") and (found := _FLAGS_AT_THE_END.search(value)):
        return value[: found.start()], frozenset(found[1].split(", "))
    return value, frozenset()


def in_order_of_meaning(changes: Iterable[Change]) -> list[Change]:
    """The changes within one array move as one, so that the list still applies."""
    if len(changes := list(changes)) < 2:
        return changes
    groups: dict[Hashable, list[Change]] = {}
    for change in changes:
        groups.setdefault(_shared_place(change), []).append(change)
    ranked = [(min(map(rank_of, group)), group) for group in groups.values()]
    if sum(len(group) for rank, group in ranked if rank == Rank.BOOKKEEPING) < FEWEST_BOOKKEEPING:
        ranked = [(Rank.DATA if rank == Rank.BOOKKEEPING else rank, group) for rank, group in ranked]
    ranked.sort(key=lambda each: (each[0], root_rank(each[1][0].segments[0])))
    return [change for _, group in ranked for change in group]


def _shared_place(change: Change) -> Hashable:
    for depth, segment in enumerate(change.segments):
        if isinstance(segment, int):
            return change.segments[:depth]
    return change.segments
