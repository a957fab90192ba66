"""Finds the places in which a call only tells of itself, as a toast or a log does."""

import re
from typing import TYPE_CHECKING

from inspector.audit.behaviour.answers import same_wording, words_in
from inspector.audit.behaviour.effect import KEPT, Place, place_of

if TYPE_CHECKING:
    from inspector.audit.behaviour.observation import Observation

# What ARIA calls the parts of a screen that only announce.
_LIVE_REGIONS = {"status", "alert"}


def remarks_of(seen: "Observation") -> set[Place]:
    return _announcing(seen) | _logging(seen) if seen.effect else set()


def _logging(seen: "Observation") -> set[Place]:
    """Returns the places around an entry that quotes the tool's name, as no word of a sentence would."""
    if seen.kind != "call" or not re.search("[_.-]|[a-z][A-Z]", seen.name):
        return set()
    quoting = {place for place, value in seen.effect.gained if isinstance(value, str) and seen.name in value}
    entries = {place[:-1] if len(place) > 3 else place for place in quoting if place[0] != "url"}
    return {place for place in seen.effect.values if any(place[: len(each)] == each for each in entries)}


def _announcing(seen: "Observation") -> set[Place]:
    said = words_in(" ".join(part for part in seen.answer.parts.values() if isinstance(part, str)))
    said = said or words_in(seen.error)
    # A live region may hold a toast, or a count that matters.
    toasts = [place_of(change.segments) for change in seen.changes if change.announced]
    places = {place for place in seen.effect.values if place[0] == "ui" and _LIVE_REGIONS.intersection(place)}
    places |= {
        place for place, text in seen.effect.gained if place in toasts and len(words_in(str(text))) > 1
    }
    drawn = {str(value) for place, value in seen.effect.gained if place[0] == "ui"}
    # A toast's text is often kept in the state as well.
    texts = [each for each in seen.effect.gained if str(each.value) in drawn and each.kind not in KEPT]
    repeating: dict[Place, bool] = {}
    for place, value in texts[:50] if len(said) > 1 else []:
        shown = words_in(value) if isinstance(value, str) else set()
        repeats = (
            len(words_in(str(value), seen.answer.echoes)) > 1 and said <= shown and same_wording(said, shown)
        )
        repeating[place] = repeating.get(place, True) and repeats
    return places | {place for place, repeats in repeating.items() if repeats}
