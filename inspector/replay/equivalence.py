"""Decides whether a recorded value and a new one are the same but for random ids, times and places."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from inspector.analysis import random_ids, timestamps
from inspector.analysis.timestamps import TimeShift
from inspector.model.paths import leaves
from inspector.model.values import MISSING, REDACTED, Json, is_number, same_value
from inspector.replay.url_mapping import UrlMapping

_COLOUR = re.compile(r"#(?:[0-9a-f]{6}|[0-9a-f]{8})", re.IGNORECASE)


class Equivalence:
    """Learns which new id stands for which recorded one, and holds both runs to that from then on.

    Only two ids that are both new can stand for each other. So a result that names the wrong one of two
    known items is a difference, however random their ids look.
    """

    def __init__(self, urls: UrlMapping, shift: TimeShift) -> None:
        self.urls = urls
        self.shift = shift
        self.new_ids: dict[str, str] = {}
        self._new_values: dict[Json, Json] = {}
        self._taken: set[Json] = set()

    def translate(self, value: Json, key: str = "") -> Json:
        """Puts this run's ids into a recorded input."""
        if isinstance(value, dict):
            return {self.translate(name): self.translate(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.translate(item, key) for item in value]
        if isinstance(value, str):
            whole = self._new_values.get(value)
            return whole or random_ids.TOKEN.sub(lambda found: self._translate_token(found[0]), value)
        # An amount may happen to equal an id, and stays what it was.
        if is_number(value) and (random_ids.names_an_id(key) or timestamps.epoch_seconds(value)):
            return self._new_values.get(value, value)
        return value

    def mark_as_meant(self, value: Json) -> None:
        """What was typed or passed in is no random id, whatever it looks like."""
        for _, leaf in leaves(value):
            if isinstance(leaf, str):
                self._take(leaf)

    def same(self, recorded: Json, actual: Json, key: str = "") -> bool:
        """Compares two values that are neither objects nor arrays, and stand under the name `key`."""
        if REDACTED in (recorded, actual):
            return all(side not in (MISSING, None, "") for side in (recorded, actual))
        if isinstance(recorded, str) and isinstance(actual, str):
            return any(self._same_text(*pair, key) for pair in self.urls.comparable(recorded, actual))
        if is_number(recorded) and is_number(actual):
            return self._same_number(recorded, actual, key)
        return same_value(recorded, actual)

    def _same_number(self, recorded: float, actual: float, key: str) -> bool:
        if recorded == actual:
            if random_ids.names_an_id(key):
                self._taken.add(str(recorded))
            return True
        if timestamps.reads_a_stopwatch(key, recorded) and timestamps.reads_a_stopwatch(key, actual):
            return True
        # Seconds since 1970 can be an amount too, but then would not move just as the clock did.
        same = self.shift.explains_seconds(
            timestamps.epoch_seconds(recorded), timestamps.epoch_seconds(actual)
        )
        if not same and (random_ids.names_an_id(key) or self.new_ids.get(str(recorded)) == str(actual)):
            same = self._same_token(str(recorded).removeprefix("0."), str(actual).removeprefix("0."), key)
        if same:
            self._new_values[recorded] = actual
            self.new_ids.setdefault(str(recorded), str(actual))
        return same

    def _same_text(self, recorded: str, actual: str, key: str) -> bool:
        if recorded == actual:
            self._take(recorded)
            return True
        if REDACTED in recorded and _fits_around_secrets(recorded, actual):
            return True
        if _COLOUR.fullmatch(recorded) and not random_ids.names_an_id(key):
            return False
        if all(self._same_piece(*pair, key) for pair in zip_longest(_pieces(recorded), _pieces(actual))):
            # A time can be an id too: a later call may hand back an `updatedAt`.
            if (found := timestamps.TIME.fullmatch(recorded)) and found["instant"]:
                self._new_values[recorded] = actual
            return True
        if len(recorded) == len(actual) and all(
            random_ids.is_random_base64(side, key) for side in (recorded, actual)
        ):
            return same_value(self._new_values.setdefault(recorded, actual), actual)
        return False

    def _same_piece(
        self, recorded: str | re.Match[str] | None, actual: str | re.Match[str] | None, key: str
    ) -> bool:
        if isinstance(recorded, re.Match) and isinstance(actual, re.Match):
            return recorded[0] == actual[0] or self.shift.explains(recorded, actual)
        if not (isinstance(recorded, str) and isinstance(actual, str)):
            return False
        if recorded == actual:
            self._take(recorded)
            return True
        return all(map(random_ids.TOKEN.fullmatch, (recorded, actual))) and self._same_token(
            recorded, actual, key
        )

    def _same_token(self, recorded: str, actual: str, key: str) -> bool:
        if self._translate_token(recorded) == actual:
            return True
        parts = random_ids.differing_parts(recorded, actual)
        if self.shift.explains_seconds(timestamps.epoch_in(parts[0]), timestamps.epoch_in(parts[1])):
            self.new_ids[parts[0]] = parts[1]
            return True
        if not self._taken.isdisjoint(parts) or not random_ids.drawn_apart(recorded, actual, key):
            return False
        self.new_ids[parts[0]] = parts[1]
        self._taken.update(parts)
        return True

    def _translate_token(self, token: str) -> str:
        spans = random_ids.spans_of(token) if self.new_ids else ()
        known = next((span for span in spans if span in self.new_ids), None)
        if known is None:
            return token
        before, _, after = token.partition(known)
        return self._translate_token(before) + self.new_ids[known] + self._translate_token(after)

    def _take(self, text: str) -> None:
        for token in random_ids.TOKEN.findall(text):
            if token not in self._taken:
                self._taken.update(random_ids.spans_of(token))


def _pieces(text: str) -> Iterator[str | re.Match[str]]:
    """Yields times, tokens, and what stands between them."""
    position = 0
    for found in [*timestamps.TIME.finditer(text), None]:
        yield from re.split(
            f"({random_ids.TOKEN.pattern})", text[position : found.start() if found else None]
        )
        if found:
            position = found.end()
            yield found


def _fits_around_secrets(recorded: str, actual: str) -> bool:
    """A secret that is too short to be tracked shows in one run where the other has the marker."""
    first, *middle, last = recorded.split(REDACTED)
    position = len(first)
    for piece in middle:
        if (found := actual.find(piece, position + 1)) < 0:
            return False
        position = found + len(piece)
    return actual.startswith(first) and actual.endswith(last) and position < len(actual) - len(last)
