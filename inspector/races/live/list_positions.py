"""Calls that name an item by its position in a list that was read, and the item on which they land."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inspector.analysis.random_ids import names_an_id
from inspector.model.paths import Segments, format_path, leaves, value_at
from inspector.model.values import MISSING, Json
from inspector.races.live.page_run import LaneStep
from inspector.races.live.step_writes import words_in
from inspector.races.report import Discrepancy


class ListPosition(NamedTuple):
    # Where the list is in the answer.
    path: Segments
    at: int

    def item_in(self, answer: Json) -> Json:
        return value_at(_as_list(value_at(answer, self.path)), (self.at,))


def positions_named(args: Json, answer: Json) -> list[ListPosition]:
    """Returns the items that a whole number among the arguments may mean, counted from 0 or from 1."""
    numbers = {int(text) for _, leaf in leaves(args) if re.fullmatch(r"[0-9]{1,4}", text := str(leaf))}
    return [
        ListPosition(path, at)
        for path, items in _lists_in(answer)
        for at in sorted({number - first for number in numbers for first in (0, 1)})
        if 0 <= at < len(items)
    ]


def lands_on(write: LaneStep, item: Json, rival: Json) -> bool:
    """Tells whether the write was about this item and not about its rival."""
    ours, theirs = words_in(item) - words_in(rival), words_in(rival) - words_in(item)
    sent = [[each.url, each.request_body] for each in write.call.requests] if write.call else []
    # The state is the better witness. An answer may list the items that were left alone.
    for evidence in (write.writes.subject, words_in([sent, write.result])):
        if told := (evidence - words_in(write.args)) & (ours | theirs):
            return told <= ours
    return False


def wrong_item(write: LaneStep, usual: LaneStep, position: ListPosition, believed: Json, now: Json) -> bool:
    """Tells whether the write followed the position to another item. `usual` is an undisturbed run of it."""
    meant, there = position.item_in(believed), position.item_in(now)
    if meant is MISSING or there is MISSING or _same_record(meant, there):
        return False
    return lands_on(usual, meant, there) and lands_on(write, there, meant)


def items_compared(position: ListPosition, believed: Json, now: Json) -> Discrepancy:
    path = format_path((*(position.path or ("result",)), position.at))
    return Discrepancy(path=path, believed=position.item_in(believed), actual=position.item_in(now))


def _same_record(one: Json, other: Json) -> bool:
    """An item that was only renamed keeps its id."""
    ids = [key for key in one if names_an_id(key)] if isinstance(one, dict) else []
    return bool(ids) and all(one[key] == value_at(other, (key,)) for key in ids)


def _lists_in(value: Json, path: Segments = ()) -> Iterator[tuple[Segments, list[Json]]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _lists_in(member, (*path, key))
    elif len(items := _as_list(value)) > 1:
        yield path, items


def _as_list(value: Json) -> list[Json]:
    if isinstance(value, str):
        return value.splitlines() if "\n" in value.strip() else value.split(", ")
    return value if isinstance(value, list) else []
