"""Marks the changes of the screen that the page announces, as it would to a screen reader."""

from collections.abc import Collection, Iterable

from inspector.analysis.screen_changes import itemized
from inspector.model.changes import Change
from inspector.model.paths import leaves
from inspector.model.roots import kind_of

# A shorter text may be part of an announcement by chance, so it has to be the whole of one.
_SHORTEST_PART = 4


def mark_announced(changes: Iterable[Change], texts: Collection[str]) -> None:
    """Takes the texts of the live regions that changed. The texts themselves are never recorded."""
    for change in changes if texts else ():
        change.announced = any(
            words == text or (len(words) >= _SHORTEST_PART and words in text)
            for words in _new_words(change)
            for text in texts
        )


def carry_over(recorded: Iterable[Change], net: Iterable[Change]) -> list[Change]:
    """Returns the net changes, marked by their words, since composing has given them other paths."""
    said = {words for change in recorded if change.announced for words in _new_words(change)}
    return [
        change.model_copy(update={"announced": True})
        if said and not said.isdisjoint(_new_words(change))
        else change
        for change in net
    ]


def _new_words(change: Change) -> list[str]:
    if kind_of(change.segments) != "screen":
        return []
    found = (leaf for part in itemized([change]) for _, leaf in leaves(part.after))
    return [leaf for leaf in found if isinstance(leaf, str) and leaf]
