"""Recognises secrets that nobody named, and finds known secrets wherever they turn up."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, quote_plus

from ahocorasick_rs import AhoCorasick, MatchKind

from inspector.model.values import REDACTED

# Shorter text is hidden only where it stands: "12" or "yes" would turn up everywhere.
SHORTEST_TRACKED = 6

JWT = re.compile(r"(?<![\w-])eyJ[\w-]{5,}\.[\w-]{2,}\.[\w-]*", re.ASCII)
# `name=value` in a URL, a cookie or a form body.
PARAMETER = re.compile(r"(?:^|[?&#;] ?)([\w.-]{1,64})=([^&#;\s\"']+)")

_CREDENTIAL = re.compile(
    r"(passw(or)?d|passphrase|passcode|pwd|secret(key)?|apikey|privatekey|accesskey|authorization|cookies?"
    r"|(access|refresh|auth|id|api|bearer|session)token|session(key|id)|[cx]srf(middleware)?(key|token)?"
    r"|(card|cc)(number|num|no)|creditcard|cvv|cvc)"
    r"(confirm(ation)?|repeat|again|hash|value|field|input|header|\d+)?$"
)
# "show password" is a button or a flag, not a password.
_ABOUT_A_CREDENTIAL = re.compile(r"(show|hide|toggle|forgot|reset|change|copy|accept|has|is)(?![a-z])")


@lru_cache(maxsize=8192)
def names_credential(key: str, in_storage: bool = False) -> bool:
    letters = re.sub(r"[^a-z0-9]", "", key.lower())
    if in_storage and letters.endswith(("token", "tokens")):
        return True
    return _CREDENTIAL.search(letters) is not None and not _ABOUT_A_CREDENTIAL.match(key)


def as_json_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def spellings(secret: str) -> set[str]:
    """The forms that a secret takes on screen, in URLs and inside JSON text."""
    forms = {secret, " ".join(secret.split()), as_json_text(secret), quote_plus(secret)}
    forms |= {quote(secret, safe=safe) for safe in ("", "!'()*", "!'()*@/:,+$&=?#;")}
    return {form for form in forms if len(form) >= SHORTEST_TRACKED and form not in REDACTED}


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
