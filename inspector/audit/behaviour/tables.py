"""Finds the rows in an answer or a state, and what names each of them."""

from collections.abc import Iterator
from typing import TypeAlias

from inspector.audit.behaviour.effect import holds
from inspector.model.paths import Segments
from inspector.model.values import Json

Row: TypeAlias = dict[str, Json]
_MOST_ROWS = 500
_DEEPEST = 6


def tables(value: Json, at: Segments = ()) -> Iterator[tuple[Segments, list[Row]]]:
    if isinstance(value, list) and value and all(isinstance(each, dict) and each for each in value):
        yield at, value[:_MOST_ROWS]
    if isinstance(value, dict | list) and len(at) < _DEEPEST:
        for key, member in value.items() if isinstance(value, dict) else enumerate(value[:20]):
            yield from tables(member, (*at, key))


def key_of_row(row: Row) -> tuple[str, Json]:
    """An id usually stands first."""
    return ("id", row["id"]) if "id" in row else next(iter(row.items()))


def title_of(row: Row, rows: list[Row]) -> str | None:
    """Returns the first text after its key, if that sets the row apart from the others."""
    for key, value in list(row.items())[1:]:
        if isinstance(value, str) and len(value) > 2:
            return value if sum(holds(other.get(key), value) for other in rows) == 1 else None
    return None
