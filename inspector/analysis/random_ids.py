"""Tells an id that was drawn at random from a value that somebody meant."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

TOKEN = re.compile(r"[A-Za-z0-9_-]+")
_SEPARATED = re.compile(r"([_-])")
_MOST_PARTS = 12
_SHORTEST = 4

_ID_WORDS = {"id", "uuid", "guid", "uid", "key", "token", "nonce", "ref", "reference", "etag", "handle"}
_ID_WORDS |= {"confirmation", "ticket", "receipt", "cursor", "random", "session"}
# A parameter with such a name refers to something that exists, whether or not its value is random.
REFERENCE_WORDS = {"id", "uuid", "key", "slug", "sku", "ref", "handle", "token", "path", "code", "hash"}
# These look random and are not: they describe a thing, or follow from its content.
_DESCRIBING_WORDS = {"sku", "color", "colour", "postcode", "postal", "zip", "hash", "checksum", "digest"}
_DESCRIBING_WORDS |= {"version", "model", "isbn", "plate", "coupon", "promo"}
# What a bug leaves where an id should be.
_NOT_AN_ID = re.compile(
    r"undefined|null|nan|none|unknown|error|pending|missing|invalid|failed", re.IGNORECASE
)
# A number, a UUID, a hash, or a token in which letters and several digits mix.
_IN_URL = re.compile(r"\d+|[0-9a-f-]{32,36}|(?=.*\d)[0-9a-f]{8,}|(?=(.*\d){3})[\w-]{6,}|[a-z]+[-_]\d+", re.I)
_PREFIX = re.compile(r"(?![a-f]+[_-])[a-z]{3,}[_-]")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4}){3,}[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2}")
_WORD_AND_NUMBER = re.compile(r"([A-Za-z]{3,})\d*")
_QUANTITY = re.compile(r"\d+[A-Za-z]{1,4}|[A-Za-z]{1,2}\d{1,4}|\d+x\d+")
# Letters that words hardly ever put side by side.
_UNSPOKEN = re.compile(r"(?=q[^u]|[jv][^aeiouy]|[^aeiounz][xz]|[xz][^aeiouypctz]|[^aeioubdn]j|[^aeiouy]{4})")


@lru_cache(maxsize=4096)
def words_of(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", key)]


def names_an_id(key: str, words: set[str] = _ID_WORDS) -> bool:
    return any(word.removesuffix("s") in words for word in words_of(key)[-1:])


def is_id_in_url(segment: str) -> bool:
    """Tells whether a part of a URL's path names one record, by a drawn id or by a counted one."""
    return _IN_URL.fullmatch(segment) is not None


def looks_random(token: str, key: str = "") -> bool:
    """Tells whether a token looks drawn at random. `key` is the name that the value stands under."""
    named = names_an_id(key)
    if len(token) < (_SHORTEST if named else 6) or _is_described(key):
        return False
    parts = re.split(r"[_-]", token)
    # A long number counts where something says that it is an id: its key, or a prefix as in ORD-4821.
    labelled = named or parts[0].isalpha()
    numbered = labelled and any(part.isdigit() and len(part) >= _SHORTEST for part in parts)
    scrambled = sum(len(part) for part in parts if not _looks_meant(part, named))
    return numbered or scrambled >= (_SHORTEST if named else 6) or _is_uuid(token)


def drawn_apart(recorded: str, actual: str, key: str = "") -> bool:
    """Tells whether two tokens differ as two draws of one id would."""
    ours, theirs = differing_parts(recorded, actual)
    if _is_described(key) or _NOT_AN_ID.fullmatch(ours) or _NOT_AN_ID.fullmatch(theirs):
        return False
    if _PREFIX.match(ours) and _PREFIX.match(theirs):
        # A note where there was a task, whatever their ids.
        return False
    verdicts = looks_random(recorded, key), looks_random(actual, key)
    if ours.isdigit() and theirs.isdigit() and max(len(ours), len(theirs)) < 100:
        # Neighbouring numbers come from a count, and a count that is off is a difference.
        return any(verdicts) and min(len(ours), len(theirs)) >= 3 and abs(int(ours) - int(theirs)) > 10
    shorter, longer = sorted((len(ours), len(theirs)))
    unlike = sum(one != other for one, other in zip(ours, theirs, strict=False))
    return (
        (any(verdicts) if shorter == longer else all(verdicts) and longer - shorter <= max(2, longer // 4))
        and shorter >= _SHORTEST
        # A long id may begin with the time, and then its first characters stay the same.
        and unlike >= (3 if shorter >= 16 else shorter / 2)
        and min(len(set(ours)), len(set(theirs))) > 2
    )


def is_random_base64(text: str, key: str = "") -> bool:
    """Words come in long runs of small letters, and random bytes hardly do."""
    if _is_described(key) or not _BASE64.fullmatch(text):
        return False
    capitals, small = sum(map(str.isupper, text)), sum(map(str.islower, text))
    return (
        min(capitals, small) >= len(text) / 10
        and len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", text)) > len(text) / 4
    )


def spans_of(token: str) -> Iterator[str]:
    """Yields the parts between a token's hyphens and underscores that could be an id, the longest first."""
    pieces = _SEPARATED.split(token)
    if len(pieces) > 2 * _MOST_PARTS:
        yield token
        return
    for length in range(len(pieces), 0, -2):
        for start in range(0, len(pieces) - length + 1, 2):
            if len(span := "".join(pieces[start : start + length])) >= 3:
                yield span


def _is_described(key: str) -> bool:
    return not _DESCRIBING_WORDS.isdisjoint(words_of(key)) and not names_an_id(key)


def _is_uuid(token: str) -> bool:
    return re.search(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", token, re.IGNORECASE) is not None


def _looks_meant(part: str, named: bool) -> bool:
    if not part or part.isdigit() or (not named and _QUANTITY.fullmatch(part)):
        return True
    if (found := _WORD_AND_NUMBER.fullmatch(part)) is None:
        return part.isalpha()
    letters = found[1]
    case_changes = sum(one.islower() and other.isupper() for one, other in pairwise(letters))
    unspoken = sum(len(_UNSPOKEN.findall(word)) for word in words_of(letters))
    return case_changes <= len(letters) // 4 and unspoken < max(2, len(letters) // 4)


def differing_parts(recorded: str, actual: str) -> tuple[str, str]:
    """Returns the two tokens without a prefix or suffix that they share, such as `note-`."""
    ours, theirs = _SEPARATED.split(recorded), _SEPARATED.split(actual)
    start, end, most = 0, 0, min(len(ours), len(theirs)) - 1
    while start < most and ours[start : start + 2] == theirs[start : start + 2]:
        start += 2
    while start + end < most and ours[-end - 1] == theirs[-end - 1] and ours[-end - 2] == theirs[-end - 2]:
        end += 2
    return "".join(ours[start : len(ours) - end]), "".join(theirs[start : len(theirs) - end])


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
