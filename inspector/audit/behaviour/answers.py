"""Tells whether two answers are of one kind, without knowing what any word of them means."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice
from typing import Literal, TypeAlias

from inspector.model.paths import Segments, leaves
from inspector.model.values import Json, is_number

# `emptier`: the same words, but with a zero, a null or an empty list where the other has something.
Likeness: TypeAlias = Literal["same", "emptier", "different"]

GARBAGE = re.compile(r"(?<![\w-])(undefined|NaN|Invalid Date)(?![\w-])|\[object [A-Z]\w+\]")
# Scripts that put no spaces between words are compared by their characters.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[^\W_]+|[✓✔✅✗✘❌⚠]")
# A drawn code may happen to have no digit.
_CODE = re.compile(r"\b[A-Z]{1,4}-[A-Z0-9]{5,}\b")
_DEEPEST_MESSAGE = 2
_LONGEST_TEXT = 2000
_LONGEST_ACKNOWLEDGEMENT = 200


def words_in(text: str, leaving_out: Collection[str] = ()) -> set[str]:
    """Leaves out numbers and ids, and whatever stands where a value was missing."""
    text = re.sub(r"\bnull\b", " ", _CODE.sub(" ", GARBAGE.sub(" ", text[:_LONGEST_TEXT]))).casefold()
    for value in sorted(leaving_out, key=len, reverse=True):
        text = re.sub(rf"(?<![a-z]){re.escape(value)}(?![a-z])", " ", text) if value in text else text
    return {word for word in _WORD.findall(text) if not any(map(str.isdigit, word))}


def same_wording(ours: set[str], theirs: set[str]) -> bool:
    """The other may name more, such as the product that was found. Ours may add no word of its own."""
    # A plural differs from its singular at the end.
    own = [word for word in ours - theirs if not any(_share_a_stem(word, other) for other in theirs - ours)]
    return not own and 3 * len(ours) >= len(theirs)


def _share_a_stem(word: str, other: str) -> bool:
    shorter, longer = sorted((word, other), key=len)
    return len(shorter) > 2 and longer.startswith(shorter) and len(longer) - len(shorter) <= 2


class Answer:
    def __init__(self, value: Json, args: Json) -> None:
        self.value = value
        given = [leaf for _, leaf in leaves(args or {})]
        self.echoes = {str(leaf).casefold() for leaf in given if str(leaf).strip() and leaf is not None}
        self._booleans = {(at[-1:], leaf) for at, leaf in leaves(args or {}) if isinstance(leaf, bool)}

    @cached_property
    def parts(self) -> dict[Segments, Json]:
        """Returns what stands near the top, where a verdict would. Deeper down there is only data."""
        return dict(islice(_near_the_top(self.value, ()), 200))

    @cached_property
    def flags(self) -> set[bool]:
        shallow = ((at, part) for at, part in self.parts.items() if len(at) < _DEEPEST_MESSAGE)
        return {part for at, part in shallow if isinstance(part, bool) and (at, part) not in self._booleans}

    @property
    def affirms(self) -> bool:
        """Holds for `{ok: true}`, whatever the key is called."""
        return self.flags == {True}

    @property
    def denies(self) -> bool:
        return self.flags == {False}

    @cached_property
    def own_values(self) -> list[Json]:
        """Returns some of its leaves that are neither flags nor echoes."""
        found = (leaf for _, leaf in islice(leaves(self.value), 100))
        return [v for v in found if not isinstance(v, bool | None) and str(v).casefold() not in self.echoes]

    @cached_property
    def carries_data(self) -> bool:
        has_lists = any(isinstance(part, list) for part in self.parts.values())
        own = self.own_values
        return (
            has_lists or len(own) > 2 or any(map(is_number, own)) or len(str(own)) > _LONGEST_ACKNOWLEDGEMENT
        )

    @property
    def is_empty(self) -> bool:
        """Holds for an answer with no word, and nothing in it that could be counted."""
        return all(not part or part is True for part in self.parts.values()) and not self.denies

    @property
    def has_empty_list(self) -> bool:
        lists = [part for part in self.parts.values() if isinstance(part, list)]
        return bool(lists) and not any(lists)

    def likeness_to(self, other: "Answer", names: Collection[str] = ()) -> Likeness:
        """`other` is known to be a success. `names` are texts that the page holds as data, in lower case."""
        if not self.parts.keys() & other.parts.keys():
            return "different"
        emptier = any(isinstance(other.parts[at], list) for at in other.parts.keys() - self.parts.keys())
        for at, ours in self.parts.items():
            theirs = other.parts.get(at)
            if at not in other.parts and not any(key[: len(at)] == at for key in other.parts):
                return "different"
            if isinstance(ours, str) and isinstance(theirs, str):
                if not self._reads_like(ours, other, theirs, names, bare=not at):
                    return "different"
                emptier |= bool(re.search(r"(?<![\d.,])0(?![\d.,])", ours)) and "0" not in re.findall(
                    r"\d+", theirs
                )
            elif (isinstance(ours, bool) and ours != theirs and (at[-1:], ours) not in self._booleans) or (
                isinstance(ours, str) and str(ours).casefold() not in self.echoes
            ):
                return "different"
            elif not ours and ours is not False and (theirs or at not in other.parts):
                if not at:
                    return "different"
                emptier = True
        return "emptier" if emptier else "same"

    def _reads_like(
        self, ours: str, other: "Answer", theirs: str, names: Collection[str], *, bare: bool
    ) -> bool:
        def words(text: str, echoes: set[str]) -> set[str]:
            lower = text[:_LONGEST_TEXT].casefold()
            # A page may show its last answer, and that is no name.
            named = [name for name in names if name in lower and (len(name) < 0.7 * len(lower) or not bare)]
            return words_in(text, [*echoes, *named])

        plain = words_in(ours, self.echoes), words_in(theirs, other.echoes)
        if same_wording(*plain):
            return True
        mine, its = words(ours, self.echoes), words(theirs, other.echoes)
        return same_wording(mine, its) and (bool(mine) or len(plain[0]) <= len(plain[1]) + 1)


def _near_the_top(value: Json, at: Segments) -> Iterator[tuple[Segments, Json]]:
    if isinstance(value, dict) and value and len(at) < _DEEPEST_MESSAGE:
        for key, member in value.items():
            yield from _near_the_top(member, (*at, key))
    else:
        yield at, value
