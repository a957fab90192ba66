"""Paths into the state: JSONPath (RFC 9535), with the leading `$.` left out."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, reduce
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from inspector.model.errors import InputError
from inspector.model.values import MISSING, Json

if TYPE_CHECKING:
    from jsonpath_rfc9535 import JSONPathQuery

Segment: TypeAlias = str | int
Segments: TypeAlias = tuple[Segment, ...]

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_NUMBERED_STORE = re.compile(r"""\bredux(?:\.store\d+\b|\[["']store\d+["']\])""")


@lru_cache(maxsize=4096)
def format_path(segments: Segments) -> str:
    return "".join(
        f".{segment}"
        if isinstance(segment, str) and _PLAIN_NAME.fullmatch(segment)
        else f"[{json.dumps(segment, ensure_ascii=False)}]"
        for segment in segments
    ).removeprefix(".")


def value_at(value: Json, segments: Segments) -> Json:
    for segment in segments:
        if isinstance(value, dict):
            value = value.get(segment, MISSING)
        elif isinstance(value, list) and isinstance(segment, int) and -len(value) <= segment < len(value):
            value = value[segment]
        else:
            return MISSING
    return value


def leaves(value: Json, segments: Segments = ()) -> Iterator[tuple[Segments, Json]]:
    """Returns every value that is neither an object nor an array, with its path."""
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(member, (*segments, key))
    else:
        yield segments, value


def map_leaves(value: Json, change: Callable[[Segments, Json], Json], at: Segments = ()) -> Json:
    """Returns a copy in which each leaf is what `change` makes of its path and its value."""
    if isinstance(value, dict):
        return {key: map_leaves(member, change, (*at, key)) for key, member in value.items()}
    if isinstance(value, list):
        return [map_leaves(item, change, (*at, index)) for index, item in enumerate(value)]
    return change(at, value)


def last_key(segments: Segments) -> str:
    return next((segment for segment in reversed(segments) if isinstance(segment, str)), "")


@lru_cache(maxsize=4096)
def compile_path(path: str) -> "JSONPathQuery":
    # Imported here because most commands never parse a path, and start-up time counts.
    import jsonpath_rfc9535

    query = path.strip()
    if not query.startswith("$"):
        query = f"${query}" if query.startswith(("[", "..")) else f"$.{query}"
    try:
        return jsonpath_rfc9535.compile(query)
    except (jsonpath_rfc9535.JSONPathError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{path!r} is not a valid path ({error.args[0]}). "
            'Write it like app.cart.items[0].name, app.users[*].email or ui["order-total"].'
        ) from None


@lru_cache(maxsize=4096)
def plain_segments(path: str) -> Segments | None:
    """Returns the one place that a path names; None if it is malformed or can match several."""
    try:
        query = compile_path(path)
    except InputError:
        return None
    if not query.singular_query():
        return None
    return tuple(_key_of(segment.selectors[0]) for segment in query.segments)


def _key_of(selector: object) -> Segment:
    key: Segment = getattr(selector, "name", getattr(selector, "index", -1))
    return key


def without_store_number(path: str) -> str:
    return _NUMBERED_STORE.sub("redux", path, count=1)


def current_path(state: Json, path: str) -> str:
    """Returns `redux.count` for `redux.store1.count` where no store goes by a number.

    Paths that were written while StrictMode's twins were listed as two stores thus read the live one.
    """
    found = _NUMBERED_STORE.search(path)
    root = found and plain_segments(f"{path[: found.start()]}redux")
    stores = value_at(state, root) if root else MISSING
    if stores is MISSING or (
        isinstance(stores, dict) and any(re.fullmatch(r"store\d+", key) for key in stores)
    ):
        return path
    return without_store_number(path)


def select(value: Json, path: str) -> Json:
    """Returns one value (or MISSING) for a plain path, and a list for one that can match several."""
    path = current_path(value, path)
    segments = plain_segments(path)
    return compile_path(path).find(value).values() if segments is None else value_at(value, segments)


class _Matcher(NamedTuple):
    keys: frozenset[Segment] | None  # None accepts every key
    at_any_depth: bool


def _matchers(path: str) -> tuple[_Matcher, ...]:
    from jsonpath_rfc9535.segments import JSONPathRecursiveDescentSegment

    matchers = []
    for segment in compile_path(path).segments:
        keys = [_key_of(selector) for selector in segment.selectors]
        # Filters, slices and negative indexes depend on the values, so a pattern widens them to `*`.
        exact = all(isinstance(key, str) or key >= 0 for key in keys)
        descends = isinstance(segment, JSONPathRecursiveDescentSegment)
        matchers.append(_Matcher(frozenset(keys) if exact else None, descends))
    return tuple(matchers)


class PathPatterns:
    """Matches locations against paths one key at a time, so a walk through a value needs no second pass."""

    def __init__(self, remaining: frozenset[tuple[_Matcher, ...]]) -> None:
        self._remaining = remaining
        self.matched = () in remaining

    @classmethod
    def of(cls, paths: Iterable[str]) -> "PathPatterns":
        written = list(paths)
        # A path that ends at a numbered store would come to cover every store.
        inside = [each for each in map(without_store_number, written) if not each.endswith("redux")]
        return cls(frozenset(map(_matchers, written + inside)))

    def enter(self, key: Segment) -> "PathPatterns":
        """Returns the patterns as they apply below `key`. What lies inside a match is a match."""
        if self.matched or not self._remaining:
            return self
        below = {rest[1:] for rest in self._remaining if rest[0].keys is None or key in rest[0].keys}
        below.update(rest for rest in self._remaining if rest[0].at_any_depth)
        return PathPatterns(frozenset(below))

    def at(self, segments: Segments) -> "PathPatterns":
        return reduce(PathPatterns.enter, segments, self)

    def covers(self, segments: Segments) -> bool:
        return self.at(segments).matched
