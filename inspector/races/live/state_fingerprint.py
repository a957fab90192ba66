"""The page's state in the forms in which runs are compared."""

import json
import re
from hashlib import blake2b

from inspector.analysis.diff import diff
from inspector.model.changes import Change
from inspector.model.paths import PathPatterns
from inspector.model.roots import ROOTS, root_rank, roots_of
from inspector.model.values import Json

_STORES = set(roots_of("store"))
_RENDERED = roots_of("screen", "component")
_ORDINAL = re.compile(r"\W+\d+\W*$")


def fingerprint(value: Json) -> bytes:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=16).digest()


def unmuted(value: Json, muted: PathPatterns) -> Json:
    if isinstance(value, dict):
        below = {key: muted.enter(key) for key in value}
        return {key: unmuted(value[key], inner) for key, inner in below.items() if not inner.matched}
    if isinstance(value, list):
        entered = [(item, muted.enter(at)) for at, item in enumerate(value)]
        return [unmuted(item, inner) for item, inner in entered if not inner.matched]
    return value


def data_of(state: dict[str, Json]) -> dict[str, Json]:
    """Where there is a store, the screen adds only messages about who finished last."""
    has_store = not _STORES.isdisjoint(state)
    return {root: value for root, value in state.items() if not (has_store and root in _RENDERED)}


def contents(value: Json, on_screen: bool = False) -> bytes:
    """Hashes a value blind to order, since two appends may land either way round and lose nothing."""
    if isinstance(value, dict):
        parts = [
            (_ORDINAL.sub("", key) if on_screen else key.rstrip("~")).encode(errors="replace")
            + contents(member, on_screen or ROOTS.get(key) == "screen")
            for key, member in value.items()
        ]
    elif isinstance(value, list):
        parts = [contents(item, on_screen) for item in value]
    else:
        return fingerprint(value)
    return blake2b(b"".join(sorted(parts)), digest_size=16).digest()


def differences(before: Json, after: Json) -> list[Change]:
    return sorted(
        diff(before, after), key=lambda change: root_rank(change.segments[0]) if change.segments else 0
    )
