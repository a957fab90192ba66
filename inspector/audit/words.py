"""What the words in a name say about a tool or a value. English only: other names get no verdict."""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

Intent: TypeAlias = Literal["add", "set", "remove"]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")
_VERBS: dict[Intent, str] = {
    "add": "add append create insert increment decrement toggle buy purchase place reserve book transfer",
    "set": "set update rename change edit save assign",
    "remove": "remove delete clear",
}
_INTENTS = {verb: intent for intent, verbs in _VERBS.items() for verb in verbs.split()}
# As in book_details and transfer_history, which change nothing.
_ALSO_NOUNS = {"book", "place", "purchase", "transfer", "change", "reserve", "update", "set", "edit"}
_READING = re.compile(
    r"get|list|read|find|search|show|view|preview|check|validate|describe|count|can|is|has|lookup|estimate"
    r"|detail|info|status|history|log|summary|option|quote|review|note|availability|number|dry"
)
_NEGATIVE = re.compile(
    r"\b(no|not|cannot|can't|couldn't|unable|unknown|invalid|error|failed|please|must|required|sorry)\b", re.I
)
_TELEMETRY = {
    "analytic",
    "track",
    "tracking",
    "telemetry",
    "metric",
    "collect",
    "log",
    "event",
    "beacon",
    "stat",
}


@lru_cache(maxsize=8192)
def words(text: str) -> tuple[str, ...]:
    """Splits a name into words, in lower case and without a plural's s."""
    found = (word.lower() for word in _WORD.findall(text))
    return tuple(re.sub(r"(?<=\w\w[^su])s$", "", word) for word in found)


def sounds_like_telemetry(path: str) -> bool:
    return bool(_TELEMETRY.intersection(words(path)))


def sounds_negative(text: str) -> bool:
    """Is asked only where no experiment can tell, and never about a bug."""
    return _NEGATIVE.search(text) is not None


def is_reading(word: str) -> bool:
    return _READING.fullmatch(word) is not None


def intent_of(name: str) -> Intent | None:
    """Returns the kind of change that a name promises. The verb may follow one word, as in cart_add."""
    parts = words(name)
    for index, word in enumerate(parts[:2]):
        if word in _INTENTS:
            after = [
                each for each in parts[index + 1 :] if each not in ("status", "note", "option", "number")
            ]
            doubts = [*parts[:index], *(after if word in _ALSO_NOUNS else [])]
            return None if any(map(is_reading, doubts)) else _INTENTS[word]
    return None


def nouns_of(name: str) -> set[str]:
    return {word for word in words(name) if word not in _INTENTS and len(word) > 2} - {"from", "the"}
