"""A step's changes as a person would tell them: the point first, and like changes as one line."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from inspector.analysis.change_ranking import FEWEST_BOOKKEEPING, Rank, flags_changed, rank_of
from inspector.model.changes import Change
from inspector.model.paths import format_path, last_key, leaves
from inspector.model.roots import kind_of, root_rank, within_frame
from inspector.model.text import Phrase, Side, change_phrases, counted, printable, shorten, show_value
from inspector.model.values import REDACTED, Json

_FEWEST_FOLDED = 4
# Keys say more than indexes do, so it takes more of them.
_FEWEST_KEYS_FOLDED = 8
_WIDTH = 120
_LONGEST_PATH = 56
_MOST_EXAMPLES = 12
_NOUNS = {"text": "line", "button": "button", "link": "link", "heading": "heading"}
_OPPOSITES = {"disabled": "enabled", "expanded": "collapsed", "checked": "unchecked"}
_SIDES: dict[str, Side] = {"added": "new", "removed": "old", "changed": "plain"}
_MIDDLE_OF_SELECTOR = re.compile(" > .* > ")
_WORD = re.compile(r"\w+")


@dataclass
class Line:
    """Stands for one change or for several. Its words are made only when they are asked for."""

    changes: list[Change]
    rank: Rank
    word: Callable[[list[Change]], list[Phrase]] = field(repr=False)

    @cached_property
    def phrases(self) -> list[Phrase]:
        return self.word(self.changes)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def root(self) -> str:
        return str(self.changes[0].segments[0])

    @property
    def is_plain(self) -> bool:
        """It says no more than its two values do, so a view may draw those in its own way."""
        first = self.changes[0]
        if len(self.changes) > 1 or REDACTED in (first.before, first.after):
            return len(self.changes) == 1
        rewords = isinstance(first.before, str) and isinstance(first.after, str)
        return not rewords and kind_of(first.segments) not in ("screen", "style")

    @cached_property
    def steps(self) -> list[str]:
        """The parts of the path that its changes share, with `[*]` where they differ."""
        columns = zip(*(change.segments for change in self.changes), strict=False)
        steps = [format_path(("_", each[0]))[1:] if len(set(each)) == 1 else "[*]" for each in columns]
        while steps[-1] == "[*]" and len(steps) > 1:
            steps.pop()
        return steps

    @property
    def path(self) -> str:
        return printable("".join(self.steps).removeprefix("."))

    @property
    def short_path(self) -> str:
        """The root and the end tell where it is, and the boxes between them seldom do."""
        if len(self.path) <= _LONGEST_PATH:
            return self.path
        if self.root == "style":
            return shorten(_MIDDLE_OF_SELECTOR.sub(" > … > ", self.path), 2 * _LONGEST_PATH)
        room = _LONGEST_PATH - len(self.root) - 1
        tails = (printable("".join(self.steps[start:])) for start in range(2, len(self.steps) - 1))
        tail = next(
            (each for each in tails if len(each) <= room and not each[1].isdigit()), self.path[-room:]
        )
        return f"{printable(self.root)}…{tail.removeprefix('.')}"

    def __str__(self) -> str:
        return f"{self.short_path}  {self.text}"


def summarize(changes: Sequence[Change]) -> list[Line]:
    """Every change is in exactly one line."""
    lines, rest = _fold_bookkeeping(changes)
    for likeness, word, fewest in _FOLDS:
        groups: dict[Hashable, list[Change]] = {}
        for change in rest:
            groups.setdefault(likeness(change), []).append(change)
        folded = [group for key, group in groups.items() if key is not None and len(group) >= fewest]
        lines += [Line(group, _rank_of_fold(group), word) for group in folded]
        taken = {id(change) for group in folded for change in group}
        rest = [change for change in rest if id(change) not in taken]
    lines += [Line([change], rank_of(change), _word_one) for change in rest]
    places = {id(change): place for place, change in enumerate(changes)}
    return sorted(lines, key=lambda line: (line.rank, root_rank(line.root), places[id(line.changes[0])]))


def leading(lines: Sequence[Line], most_per_root: int) -> tuple[list[Line], dict[str, int]]:
    """Returns the first lines of each root, and how many changes of each root that leaves out."""
    seen: Counter[str] = Counter()
    left_out: Counter[str] = Counter()
    shown = []
    for line in lines:
        seen[line.root] += 1
        if seen[line.root] <= most_per_root:
            shown.append(line)
        else:
            left_out[line.root] += len(line.changes)
    return shown, dict(left_out)


def _fold_bookkeeping(changes: Sequence[Change]) -> tuple[list[Line], list[Change]]:
    """Where the screen stayed as it was, hook state is all the evidence, and none of it is folded."""
    hooks = [change for change in changes if kind_of(change.segments) == "component"]
    on_screen = [change for change in changes if kind_of(change.segments) == "screen"] if hooks else []
    if not on_screen:
        return [], list(changes)
    shown = _words_in(on_screen)
    by_root: dict[Hashable, list[Change]] = {}
    for change in hooks:
        if rank_of(change) == Rank.BOOKKEEPING or _is_mirrored(change, shown):
            by_root.setdefault(change.segments[0], []).append(change)
    lines: list[Line] = []
    for group in by_root.values():
        if len(group) < FEWEST_BOOKKEEPING:
            for change in group:
                rank = Rank.BOOKKEEPING if _is_mirrored(change, shown) else Rank.DATA
                lines.append(Line([change], rank, _word_one))
        else:
            lines.append(Line(group, Rank.BOOKKEEPING, _word_bookkeeping))
    taken = {id(change) for line in lines for change in line.changes}
    return lines, [change for change in changes if id(change) not in taken]


def _words_in(changes: Iterable[Change]) -> set[str]:
    return {
        word
        for change in changes
        for _, leaf in leaves(_subject(change))
        if not isinstance(leaf, bool | None)
        for word in _WORD.findall(str(leaf))
    }


def _is_mirrored(change: Change, shown: set[str]) -> bool:
    """A row seldom shows all of its record, so half of the words will do."""
    words = _words_in([change])
    return bool(words) and 2 * len(words & shown) >= len(words)


def _subject(change: Change) -> Json:
    return change.before if change.removed else change.after


def _verb(change: Change) -> str:
    return "added" if change.added else "removed" if change.removed else "changed"


def _rank_of_fold(group: list[Change]) -> Rank:
    ranks = Counter(map(rank_of, group))
    if set(ranks) == {Rank.GONE}:
        # A list that was filtered or emptied is as much news as one that grew.
        return Rank.NEWLY_SHOWN
    if Rank.ANNOUNCED in ranks or len(ranks) == 1:
        return min(ranks)
    # A list that was drawn anew has rows of every kind, and none of them is news.
    return max(ranks.most_common(1)[0][0], Rank.REWORDED) if Rank.DATA not in ranks else Rank.DATA


def _same_place_in_a_list(change: Change) -> Hashable:
    pattern = tuple(None if isinstance(each, int) else each for each in change.segments)
    return (pattern, rank_of(change) == Rank.ANNOUNCED) if None in pattern else None


def _same_flags(change: Change) -> Hashable:
    return flags_changed(change) if kind_of(change.segments) == "screen" else None


def _same_restyling(change: Change) -> Hashable:
    if kind_of(change.segments) != "style" or len(within_frame(change.segments)) != 3:
        return None
    return change.segments[:-2], change.segments[-1], tuple(change_phrases(change))


def _same_for_siblings(change: Change) -> Hashable:
    if len(change.segments) < 3 or kind_of(change.segments) == "style" or rank_of(change) == Rank.ANNOUNCED:
        return None
    return change.segments[:-1], _verb(change)


def _word_one(changes: list[Change]) -> list[Phrase]:
    [change] = changes
    if kind_of(change.segments) != "screen":
        return change_phrases(change, _WIDTH)
    before, after = _as_read(change.before), _as_read(change.after)
    if change.resizes and not _as_read(_subject(change)):
        return [Phrase("appeared", "new") if change.added else Phrase("disappeared", "old")]
    return change_phrases(Change(segments=change.segments, before=before, after=after), _WIDTH)


def _as_read(value: Json) -> Json:
    """A part of the screen is its words. The keys that hold them are the inspector's own."""
    if not isinstance(value, dict | list):
        return value
    words = [leaf for _, leaf in leaves(value) if isinstance(leaf, str) and leaf]
    return " · ".join(words) if words else value


def _word_bookkeeping(changes: list[Change]) -> list[Phrase]:
    return [Phrase(f"{counted(len(changes), 'change')} of hook state behind the screen", "aside")]


def _word_flags(changes: list[Change]) -> list[Phrase]:
    gained, lost = flags_changed(changes[0]) or (frozenset(), frozenset())
    states = [*sorted(gained), *(_OPPOSITES.get(flag, f"no longer {flag}") for flag in sorted(lost))]
    # Fields carry no flags in the tree, so what is disabled there is a button unless its key says otherwise.
    keys = {last_key(change.segments) for change in changes}
    noun = "button" if "disabled" in gained | lost and keys.isdisjoint({"link", "items"}) else "item"
    return [Phrase(f"{counted(len(changes), noun)} {' and '.join(states)}")]


def _word_restyling(changes: list[Change]) -> list[Phrase]:
    return [*change_phrases(changes[0], _WIDTH), Phrase(f"on {counted(len(changes), 'element')}", "aside")]


def _word_list(changes: list[Change]) -> list[Phrase]:
    last = changes[0].segments[-1]
    if kind_of(changes[0].segments) == "screen":
        noun = _NOUNS.get(last_key(changes[0].segments), "row")
    else:
        noun = "item"
    return _word_many(changes, noun if isinstance(last, int) else "value", _example)


def _word_siblings(changes: list[Change]) -> list[Phrase]:
    def example(change: Change) -> str:
        value = "" if change.removed else f" {_example(change)}"
        return printable(shorten(str(change.segments[-1]), 30)) + value

    return _word_many(changes, "value", example)


def _example(change: Change) -> str:
    value = _subject(change)
    value = _as_read(value) if kind_of(change.segments) == "screen" else value
    return show_value(shorten(value, 40), 80) if isinstance(value, str) else show_value(value, 44)


def _word_many(changes: list[Change], noun: str, example: Callable[[Change], str]) -> list[Phrase]:
    (verb, count), *others = Counter(map(_verb, changes)).most_common()
    tally = ", ".join([f"{counted(count, noun)} {verb}", *(f"{many:,} {what}" for what, many in others)])
    alike = [change for change in changes if _verb(change) == verb]
    examples = [example(change) for change in alike[:_MOST_EXAMPLES]]
    if all(_subject(change) == _subject(alike[0]) for change in alike) and len(set(examples)) == 1:
        listed = f"{'now' if verb == 'changed' else 'each'} {examples[0]}"
    else:
        while len(examples) > 1 and len(", ".join(examples)) > _WIDTH - len(tally):
            examples.pop()
        listed = ", ".join([*examples, *["…"][: len(examples) < count]])
    return [Phrase(f"{tally}:", "plain" if others else _SIDES[verb]), Phrase(listed, "aside")]


# What makes changes alike, how a group of them is told, and the size from which it is folded.
_FOLDS: list[tuple[Callable[[Change], Hashable], Callable[[list[Change]], list[Phrase]], int]] = [
    (_same_flags, _word_flags, _FEWEST_FOLDED),
    (_same_restyling, _word_restyling, _FEWEST_FOLDED),
    (_same_place_in_a_list, _word_list, _FEWEST_FOLDED),
    (_same_for_siblings, _word_siblings, _FEWEST_KEYS_FOLDED),
]
