"""Remembers the text of secrets, and removes it wherever it turns up."""

import json
import re
from collections import deque
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, TypeVar, get_origin
from urllib.parse import quote, quote_plus

from ahocorasick_rs import AhoCorasick, MatchKind
from pydantic import BaseModel

from inspector.model.paths import Segment, format_path, leaves
from inspector.model.roots import ROOTS
from inspector.model.values import REDACTED, Json
from inspector.recording.secrets import names_credential

T = TypeVar("T")

# Shorter text is not searched for everywhere: "12" or "yes" would be found everywhere.
SHORTEST_TRACKED = 6
_SHORTEST_WORD = 3
_OUR_KEYS = {*ROOTS, "session"}


def as_json_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


@cache
def fields_with_page_text(model: type[BaseModel]) -> list[str]:
    fields = model.model_fields.items()
    return [name for name, field in fields if get_origin(field.annotation) is not Literal and name != "api"]


class TextFinder:
    """Finds any of many texts in one pass."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._automaton = AhoCorasick(texts, matchkind=MatchKind.LeftmostLongest)

    def found_in(self, text: str) -> bool:
        return bool(self._automaton.find_matches_as_indexes(text))

    def redact(self, text: str) -> str:
        kept, position = [], 0
        for _, start, end in self._automaton.find_matches_as_indexes(text):
            kept.append(text[position:start])
            position = end
        return REDACTED.join([*kept, text[position:]]) if kept else text


class KnownSecrets:
    def __init__(self) -> None:
        self.typed: deque[str] = deque(maxlen=1000)
        self.supplied: deque[str] = deque(maxlen=1000)
        # Too short to search for, so only whole copies are hidden, and only where copies are to be expected.
        self.short: set[str] = set()
        self._shown: set[str] = set()
        self._shown_pattern: re.Pattern[str] | None = None
        self._texts: set[str] = set()
        self._fresh: set[str] = set()
        self._finder: TextFinder | None = None

    def learn(self, secret: str) -> None:
        if len(secret) < SHORTEST_TRACKED:
            self._remember(self.short, {secret} if len(secret) >= _SHORTEST_WORD else set())
        elif secret not in self._texts:
            # A person who pauses while typing leaves the first part of the secret in an earlier step.
            parts = [typed for typed in self.typed if secret.startswith(typed)]
            if self._remember(self._texts, {form for text in (secret, *parts) for form in _spellings(text)}):
                self._finder = None

    def learn_shown(self, secret: str) -> None:
        """Learns a secret that is known to be on screen, where even a short one is then hidden."""
        self.learn(secret)
        if secret in self.short and self._remember(self._shown, {secret}):
            words = "|".join(map(re.escape, sorted(self._shown, key=len, reverse=True)))
            self._shown_pattern = re.compile(rf"(?<!\w)(?:{words})(?!\w)")

    def take_fresh(self) -> set[str]:
        """Returns the texts learned since the last call, which earlier events may still hold."""
        fresh, self._fresh = self._fresh, set()
        return fresh

    def scrub_shown(self, text: str) -> str:
        return text if self._shown_pattern is None else self._shown_pattern.sub(REDACTED, text)

    def scrub(self, value: T) -> T:
        """Returns a copy of a text, a JSON value or a model, without the secrets known so far."""
        if not self._texts:
            return value
        self._finder = self._finder or TextFinder(self._texts)
        scrubbed: T = _scrub(value, self._finder)
        return scrubbed

    def places_in(self, value: Json) -> list[str]:
        """Returns the paths at which a value gives a secret away, and is no echo of an argument."""
        echoes = TextFinder({form for text in self.supplied for form in _spellings(text)})
        rests = ((at, echoes.redact(leaf)) for at, leaf in leaves(value) if isinstance(leaf, str))
        return [format_path(at) for at, rest in rests if self.scrub(rest) != rest]

    def _remember(self, known: set[str], texts: set[str]) -> bool:
        new = texts - known
        known |= new
        self._fresh |= new
        return bool(new)


def _spellings(secret: str) -> set[str]:
    """Returns the forms that a secret takes on screen, in URLs and inside JSON text."""
    forms = {secret, " ".join(secret.split()), as_json_text(secret), quote_plus(secret)}
    forms |= {quote(secret, safe=safe) for safe in ("", "!'()*", "!'()*@/:,+$&=?#;")}
    return {form for form in forms if len(form) >= SHORTEST_TRACKED and form not in REDACTED}


def _scrub_key(key: Segment, finder: TextFinder) -> Segment:
    # Where the password is "password", renaming that key would only give it away.
    fixed = isinstance(key, int) or key in _OUR_KEYS or names_credential(key)
    return key if fixed else finder.redact(str(key))


def _scrub(value: Any, finder: TextFinder) -> Any:
    if isinstance(value, str):
        return finder.redact(value) if len(value) >= SHORTEST_TRACKED else value
    if isinstance(value, dict):
        return {_scrub_key(key, finder): _scrub(item, finder) for key, item in value.items()}
    if isinstance(value, list):
        return [_scrub(item, finder) for item in value]
    if isinstance(value, tuple):
        return tuple(_scrub_key(key, finder) for key in value)
    if isinstance(value, BaseModel):
        names = fields_with_page_text(type(value))
        return value.model_copy(update={name: _scrub(getattr(value, name), finder) for name in names})
    return value
