"""Tells what differs between identical runs for no reason, such as ids and times, from what matters."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from inspector.analysis.random_ids import names_an_id, words_of
from inspector.analysis.timestamps import TIME, epoch_in, reads_a_stopwatch
from inspector.model.paths import leaves
from inspector.model.roots import roots_of
from inspector.model.values import Json, is_number

MASK = "~"
WORD = re.compile(r"\w+(?:[-.]\w+)*")
_NUMBER = re.compile(r"[\d.]+")
_SHORTEST = 4
_SLACK_SECONDS = 5
_SCREEN_ROOTS = set(roots_of("screen"))
# Stands for the name of any value on the screen, whose keys come from the text around it.
_SCREEN = "ui"


class RunVariance:
    """Times near the present are known by their look. All else is learned from repeated runs."""

    def __init__(self) -> None:
        self._began = time.time() - _SLACK_SECONDS
        self._steady: set[str] = set()
        # By place, the lengths of the words that were drawn anew in each run.
        self._drawn: dict[tuple[str, ...], set[int]] = defaultdict(set)
        # Names under which nothing but such words stood. A number there is one too, whatever its length.
        self._drawn_names: set[str] = set()
        self._masked: dict[tuple[str, str, bool], str] = {}

    def mask(self, value: Json, name: str = "", on_screen: bool = False) -> Json:
        if isinstance(value, dict):
            masked: dict[str, Json] = {}
            for key, member in value.items():
                shown = self._mask_text(key, f"{name} key", on_screen)
                inner = self.mask(member, name if MASK in shown else key, on_screen or key in _SCREEN_ROOTS)
                while shown in masked:
                    shown += MASK
                masked[shown] = inner
            return masked
        if isinstance(value, list):
            return [self.mask(item, name, on_screen) for item in value]
        if name in self._drawn_names and not on_screen and _NUMBER.fullmatch(str(value)):
            return MASK
        if is_number(value):
            return MASK if MASK in self._mask_text(str(value), name, on_screen) else value
        return self._mask_text(value, name, on_screen) if isinstance(value, str) else value

    def learn(self, runs: Sequence[Json]) -> None:
        """Learns from three runs of one schedule. A value that counts up, or that sticks, is left to show."""
        self._learn_names(runs)
        for _ in range(2):
            # Twice, because a key that turns out to be an id gives the values under it another place.
            found = [list(self._words(run)) for run in runs]
            self._steady |= set.intersection(*({word for _, word in each} for each in found))
            by_place: dict[tuple[str, ...], list[list[str]]] = defaultdict(lambda: [[] for _ in runs])
            for number, each in enumerate(found):
                for place, word in each:
                    by_place[place][number].append(word)
            for place, words in by_place.items():
                if lengths := _drawn_lengths(place, words):
                    self._drawn[place] |= lengths
            self._masked.clear()

    def _learn_names(self, runs: Sequence[Json]) -> None:
        """By chance, a time has no fraction, an id no letter, or a number fewer digits than the others."""
        by_name: dict[str, list[list[str]]] = defaultdict(lambda: [[] for _ in runs])
        for number, run in enumerate(runs):
            for segments, value in leaves(run):
                keys = [key for key in segments if isinstance(key, str)]
                if keys and _SCREEN_ROOTS.isdisjoint(keys) and value not in (None, ""):
                    by_name[keys[-1]][number].append(str(value))
        for name, values in by_name.items():
            distinct = [value for each in values for value in set(each)]
            never_repeat = len(distinct) == len(set(distinct)) and all(map(WORD.fullmatch, distinct))
            if never_repeat and (lengths := _drawn_lengths((name,), values)):
                self._drawn_names.add(name)
                if not all(map(_NUMBER.fullmatch, distinct)):
                    self._drawn[name,] |= lengths

    def note_steady(self, run: Json) -> None:
        """Remembers the words of a run that was seen to repeat, so that they are never masked."""
        self._steady |= {word for _, word in self._words(self.mask(run))}
        self._masked.clear()

    def _words(
        self, value: Json, name: str = "", on_screen: bool = False
    ) -> Iterator[tuple[tuple[str, ...], str]]:
        if isinstance(value, dict):
            for key, member in value.items():
                yield from self._words(key, f"{name} key", on_screen)
                is_id = MASK in self._mask_text(key, f"{name} key", on_screen)
                yield from self._words(member, name if is_id else key, on_screen or key in _SCREEN_ROOTS)
        elif isinstance(value, list):
            for item in value:
                yield from self._words(item, name, on_screen)
        elif isinstance(value, str) or is_number(value):
            before = ""
            for word in WORD.findall(self._without_times(str(value))):
                yield _place(word, before, name, on_screen), word
                before = word

    def _mask_text(self, text: str, name: str, on_screen: bool) -> str:
        if (text, name, on_screen) in self._masked:
            return self._masked[text, name, on_screen]
        before = ""

        def replace(found: re.Match[str]) -> str:
            nonlocal before
            word, drawn = found[0], self._is_drawn(found[0], before, name, on_screen)
            before = word
            return MASK if drawn else word

        masked = WORD.sub(replace, self._without_times(text))
        if MASK not in masked:
            self._masked[text, name, on_screen] = masked
        return masked

    def _is_drawn(self, word: str, before: str, name: str, on_screen: bool) -> bool:
        if _NUMBER.fullmatch(word):
            if word.count(".") <= 1 and reads_a_stopwatch(name, float(word)):
                return True
            lengths = self._drawn.get(_place(word, before, name, on_screen), ())
            if lengths and ("." in word or len(word) >= min(lengths) - 2):
                return True
            # A random id may happen to have no letter in it, but so has every amount.
            if len(word) < 6 and not names_an_id(name):
                return False
        lengths = self._drawn.get(_place("word", before, name, on_screen), ())
        return word not in self._steady and any(abs(len(word) - each) <= 1 + each // 8 for each in lengths)

    def _without_times(self, text: str) -> str:
        text = TIME.sub(lambda found: MASK if self._tells_the_time(found) else found[0], text)
        return re.sub(r"[a-z0-9]{8,16}", lambda f: MASK if self._is_now(epoch_in(f[0])) else f[0], text)

    def _tells_the_time(self, found: re.Match[str]) -> bool:
        if found["instant"]:
            with suppress(ValueError, OverflowError, OSError):
                moment = datetime.fromisoformat(found[0])
                # An expiry lies ahead, and gives itself away by its seconds. People choose whole minutes.
                exact = bool(moment.second or moment.microsecond)
                return self._is_now(moment.timestamp(), behind=60, ahead=31 * 86_400 if exact else 0)
        if found["clock"]:
            _, minutes, seconds, *_ = [*map(float, found["clock"].split(":")), 0]
            # Time zones differ by quarter hours.
            grain = 60 if found["clock"].count(":") == 1 else 0
            since = (minutes * 60 + seconds - self._began + grain) % 900
            on_the_quarter = grain and minutes % 15 == 0 and not self._is_this_minute(found)
            return since <= time.time() - self._began + grain + _SLACK_SECONDS and not on_the_quarter
        return bool(found["elapsed"])

    def _is_this_minute(self, found: re.Match[str]) -> bool:
        hours, minutes = map(int, found["clock"].split(":"))
        moments = map(time.localtime, (self._began, time.time()))
        return any((each.tm_hour % 12, each.tm_min) == (hours % 12, minutes) for each in moments)

    def _is_now(self, moment: float | None, behind: float = 0, ahead: float = 0) -> bool:
        return moment is not None and self._began - behind <= moment <= time.time() + _SLACK_SECONDS + ahead


def _place(word: str, before: str, name: str, on_screen: bool) -> tuple[str, ...]:
    """A number varies only under one name and after one word. Amounts are numbers too."""
    if _NUMBER.fullmatch(word):
        return name, before if before.isalpha() else ""
    return (_SCREEN if on_screen else name,)


def _drawn_lengths(place: tuple[str, ...], runs: list[list[str]]) -> set[int]:
    own = [
        [word for word in words if not any(word in other for other in runs if other is not words)]
        for words in runs
    ]
    if not all(own):
        return set()
    lengths = {len(word) for words in own for word in words}
    # A server may number its records without ever starting again.
    if any(names_an_id(name) or "number" in words_of(name) for name in place):
        return lengths
    if all(words[0].isdecimal() for words in own):
        first, second, third = (int(words[0]) for words in own)
        if second - first == third - second:
            return set()
    return {length for length in lengths if length >= _SHORTEST}
