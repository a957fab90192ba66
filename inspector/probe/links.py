"""Gives a move's arguments the ids that this page drew, in place of those that another page did."""

from collections.abc import Sequence
from dataclasses import replace

from inspector.audit.behaviour.effect import without_ids
from inspector.model.paths import Segments, map_leaves
from inspector.model.values import Json
from inspector.probe.moves import Link, Played


class Renaming:
    def __init__(self) -> None:
        # Each old value with its stand-in, and the step whose answer gave that.
        self._renamed: dict[Json, tuple[Json, Played]] = {}

    def apply(self, played: Played, earlier: Sequence[Played]) -> None:
        move = played.move

        def current(at: Segments, value: Json) -> Json:
            if (link := move.links.get(at)) is None:
                return value
            if value not in self._renamed:
                answers = [each for each in reversed(earlier) if each.move.tool == link.tool and each.result]
                self._learn(value, link, answers)
            if value in self._renamed:
                value, played.sources[at] = self._renamed[value]
            return value

        played.move = replace(move, args=map_leaves(move.args, current))

    def _learn(self, value: Json, link: Link, answers: list[Played]) -> None:
        if holder := next((each for each in answers if link.is_still_offered(value, each.result)), None):
            # An id that looks drawn may be another on the next page, so a scenario has to refer to it.
            if link.read(holder.result) == value and without_ids(str(value)) != str(value):
                self._renamed[value] = value, holder
            return
        taken = {drawn for drawn, _ in self._renamed.values()}
        found = [(drawn, each) for each in answers if (drawn := link.read(each.result)) is not None]
        for drawn, source in sorted(found, key=lambda each: each[0] in taken)[:1]:
            self._renamed[value] = str(drawn) if isinstance(value, str) else drawn, source
