"""Writes a recorded value for a scenario: as it is, as a reference, or not at all if it varies."""

import re
from collections.abc import Callable
from typing import NamedTuple

from inspector.analysis import random_ids, timestamps
from inspector.model.paths import Segments, last_key, leaves
from inspector.model.values import MISSING, REDACTED, Json, is_number
from inspector.replay.secret_inputs import FromResult
from inspector.scenarios.references import as_text, escape

# What differs from one machine or run to the next, besides ids and times.
_UNREPEATABLE = re.compile(rf"{re.escape(REDACTED)}|https?://(localhost|127\.0\.0\.1|\[::1\]):\d+")
_SHORTEST_FRAGMENT = 4
_LONGEST_TEXT = 120
_MOST_ITEMS = 3
_MOST_PLAIN_ITEMS = 12
_MOST_MEMBERS = 8
_DEEPEST = 4
_MOST_CAPTURES = 50
_CAPTURE_CONTEXT = 80


class Capture(NamedTuple):
    step: int
    pattern: str


class _Piece(NamedTuple):
    text: str
    # It will be something else in the next run.
    varies: bool


class ValueReferences:
    def __init__(self, refer: Callable[[FromResult | Capture], str], home: str) -> None:
        """`refer` gives the `${…}` for a part of a result. `home` is the origin of the recording's target."""
        self._refer = refer
        self._home = home
        self._sources: dict[str, FromResult | Capture] = {}
        self._typed: set[str] = set()
        self._at_start: set[str] = set()
        self._drawn: set[str] = set()
        self._shown: set[str] = set()
        # Random ids that steps use and no result holds, since the last time that this was emptied.
        self.unsourced: list[str] = []

    def see_start(self, state: Json) -> None:
        for _, value in leaves(state):
            if isinstance(value, str):
                self._at_start.update(random_ids.TOKEN.findall(value))

    def see(self, value: Json, at: Segments = ()) -> None:
        """Notes the ids that the page came up with, so that they are known wherever they turn up again."""
        for segments, leaf in leaves(value, at):
            if not isinstance(leaf, str):
                continue
            tokens, key = random_ids.TOKEN.findall(leaf), last_key(segments)
            self._shown.update(span for token in tokens for span in random_ids.spans_of(token))
            is_new = leaf not in self._typed and leaf not in self._at_start
            if tokens == [leaf] and is_new and random_ids.names_an_id(key):
                self._drawn.add(leaf)

    def see_result(self, step: int, result: Json, args: Json) -> None:
        echoes = {(last_key(segments), str(value)) for segments, value in leaves(args)}
        for segments, value in leaves(result):
            key = last_key(segments)
            # A reference cannot hold a brace, and should not go by a key that is random itself.
            plain_path = not any(re.search(r"[{}]", str(part)) or self.varies(str(part)) for part in segments)
            if _can_be_id(value) and (key, str(value)) not in echoes and plain_path:
                if self.varies(value, key):
                    self._sources.setdefault(str(value), FromResult(step, segments))
                elif random_ids.names_an_id(key):
                    self._sources[str(value)] = FromResult(step, segments)
        for found in self._ids_in_text(result, {text for _, text in echoes}):
            if pattern := self._pattern_for(found, as_text(result)):
                self._drawn.add(found)
                self._sources[found] = Capture(step, pattern)

    def _ids_in_text(self, result: Json, passed_in: set[str]) -> list[str]:
        texts = [(leaf, last_key(at)) for at, leaf in leaves(result) if isinstance(leaf, str)]
        varying = (part for text, key in texts for part, varies in self._pieces(text, key) if varies)
        new = [part for part in dict.fromkeys(varying) if part not in self._sources and part not in passed_in]
        return [part for part in new if random_ids.TOKEN.fullmatch(part)][:_MOST_CAPTURES]

    def _pattern_for(self, token: str, text: str) -> str | None:
        before, _, after = text.partition(token)
        lead = self._steady(before[-_CAPTURE_CONTEXT:]).rpartition("\0")[2]
        trail = self._steady(after[:_CAPTURE_CONTEXT]).partition("\0")[0]
        words = re.findall(r"\S+\s*", lead)
        for start, end in (("".join(words[-2:]), ""), (lead, ""), (lead, trail)):
            pattern = rf"{_as_pattern(start)}([\w-]+){_as_pattern(end)}"
            if (found := re.search(pattern, text)) and found[1] == token:
                return pattern
        return None

    def _steady(self, text: str, key: str = "") -> str:
        """Returns the text with a NUL for each part that varies."""
        return "".join("\0" if varies else part for part, varies in self._pieces(text, key))

    def varies(self, value: Json, key: str = "") -> bool:
        if isinstance(value, str):
            return any(piece.varies for piece in self._pieces(value, key))
        if not is_number(value) or str(value) in self._typed:
            return False
        return bool(
            random_ids.names_an_id(key)
            or timestamps.epoch_seconds(value)
            or timestamps.reads_a_stopwatch(key, value)
        )

    def input(self, value: Json, key: str = "") -> Json:
        """Writes an argument, a selector or typed text, and leaves the markers of secrets in it."""
        if isinstance(value, dict):
            return {self.input(name): self.input(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.input(item, key) for item in value]
        if not _can_be_id(value):
            return escape(value) if isinstance(value, str) else value
        source = self._sources.get(str(value))
        if source and (random_ids.names_an_id(key) or (self.varies(value, key) and len(str(value)) > 3)):
            return self._refer(source)
        if not isinstance(value, str):
            self._typed.add(str(value))
            return value
        pieces = self._pieces(value, key)
        for text, varies in pieces:
            if varies and text not in self._sources and text in self._shown:
                if random_ids.looks_random(text, key) or text in self._drawn:
                    self.unsourced.append(text)
            elif text not in self._sources:
                self._typed.update([text, *random_ids.TOKEN.findall(text)])
        return self._join(pieces)

    def expected(self, value: Json, key: str = "", depth: int = 0) -> Json:
        """Returns a matcher for what will be the same next time, or MISSING if nothing will."""
        if isinstance(value, dict):
            return self._expected_members(value, depth)
        if isinstance(value, list):
            plain = not any(isinstance(item, dict | list) for item in value)
            if depth >= _DEEPEST or len(value) > (_MOST_PLAIN_ITEMS if plain else _MOST_ITEMS):
                return {"$length": len(value)}
            items = [self.expected(item, key, depth + 1) for item in value]
            if value and all(item is MISSING for item in items):
                return {"$length": len(value)}
            return [{"$any": True} if item is MISSING else item for item in items]
        if isinstance(value, str):
            return self._expected_text(value, key)
        return MISSING if self.varies(value, key) else value

    def exactly(self, text: str, key: str = "") -> str | None:
        """Returns the text with references for what varies in it, or None if a part has no source."""
        pieces = self._pieces(text, key)
        if any(varies and part not in self._sources for part, varies in pieces):
            return None
        return self._join(pieces)

    def _expected_members(self, value: dict[str, Json], depth: int) -> Json:
        if not value:
            return {"$length": 0}
        members = {}
        # Plain values say the most in the least room.
        for name in sorted(value, key=lambda name: isinstance(value[name], dict | list))[:_MOST_MEMBERS]:
            if not (name.startswith("$") or self.varies(name) or depth >= _DEEPEST):
                members[name] = self.expected(value[name], name, depth + 1)
        return {
            escape(name): members[name] for name in value if members.get(name, MISSING) is not MISSING
        } or MISSING

    def _expected_text(self, text: str, key: str) -> Json:
        if len(text) <= _LONGEST_TEXT and (whole := self.exactly(text, key)) is not None:
            return whole
        fragment = max(self._steady(text, key).split("\0"), key=len)[:_LONGEST_TEXT].strip()
        worth_it = sum(map(str.isalnum, fragment)) >= _SHORTEST_FRAGMENT and not random_ids.names_an_id(key)
        return {"$contains": escape(fragment)} if worth_it else MISSING

    def _join(self, pieces: list[_Piece]) -> str:
        spelled, plain = "", ""
        for text, varies in pieces:
            # After a dollar sign, a reference would read as an escape.
            if varies and text in self._sources and not plain.endswith("$"):
                spelled, plain = spelled + escape(plain) + self._refer(self._sources[text]), ""
            else:
                plain += text
        return spelled + escape(plain)

    def _pieces(self, text: str, key: str) -> list[_Piece]:
        if text not in self._typed and random_ids.is_random_base64(text, key):
            return [_Piece(text, True)]
        home = f"|{re.escape(self._home)}" if self._home else ""
        pattern = re.compile(
            f"{_UNREPEATABLE.pattern}{home}|{timestamps.TIME.pattern}|(?P<token>{random_ids.TOKEN.pattern})"
        )
        pieces, position = [], 0
        for found in pattern.finditer(text):
            pieces.append(_Piece(text[position : found.start()], False))
            position = found.end()
            if found["token"]:
                pieces += self._token_pieces(found[0], key)
            else:
                pieces.append(_Piece(found[0], found[0] == REDACTED or found[0] not in self._typed))
        return [*pieces, _Piece(text[position:], False)]

    def _token_pieces(self, token: str, key: str) -> list[_Piece]:
        if token in self._typed:
            return [_Piece(token, False)]
        for span in random_ids.spans_of(token):
            if span in self._drawn or (span in self._sources and random_ids.looks_random(span, "id")):
                before, _, after = token.partition(span)
                return [*self._token_pieces(before, key), _Piece(span, True), *self._token_pieces(after, key)]
        is_time = any(map(timestamps.epoch_in, filter(random_ids.has_digit, re.split(r"[_-]", token))))
        return [_Piece(token, is_time or random_ids.looks_random(token, key))]


def _as_pattern(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")


def _can_be_id(value: Json) -> bool:
    return is_number(value) or (isinstance(value, str) and value not in ("", REDACTED))
