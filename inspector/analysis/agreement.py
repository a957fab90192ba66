"""Infers which values go together: a follower, such as a badge, and the leader that it shows.

Two values are bound once they have agreed at different values, provided that the follower has never moved
to anything but the leader's value. It may have stood still while the leader moved, and that is a lapse.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeAlias

from inspector.analysis.parity import numbers_in
from inspector.model.paths import Segments, format_path
from inspector.model.roots import ROOTS
from inspector.model.values import REDACTED, Json, is_number

Value: TypeAlias = float | str
_MOST_MEASURES = 4000
# When more than this moves at once, one view has replaced another.
_MOST_MOVES = 120
_MOST_LEADERS = 30
_LONGEST_TEXT = 80
_MOST_CATEGORIES = 5


class Measure(NamedTuple):
    segments: Segments
    # Empty for the value itself. Else how it is derived, such as "length" or "sum of quantity".
    derived: str = ""

    @property
    def root(self) -> str:
        return str(self.segments[0])

    def __str__(self) -> str:
        path = format_path(self.segments)
        return path if not self.derived or self.derived.startswith("#") else f"the {self.derived} of {path}"


class Moment:
    """Holds all that can be measured of one state. It shares with the one before what has not changed."""

    def __init__(self, state: Mapping[str, Json], earlier: "Moment | None") -> None:
        self.state, self.earlier = state, earlier
        self.measures: dict[str, dict[Measure, Value]] = {}
        # The latest value of each, also of those that are out of sight now.
        self.known: dict[str, dict[Measure, Value]] = dict(earlier.known) if earlier else {}
        self.moved: dict[str, dict[Measure, Value]] = {}
        self._by_value: dict[str, dict[Value, list[Measure]]] = {}
        for root, value in state.items():
            if earlier and root in earlier.measures and earlier.state[root] is value:
                self.measures[root] = earlier.measures[root]
                continue
            found = _on_screen(value, root) if ROOTS.get(root) == "screen" else _in_data(value, (root,))
            measures = self.measures[root] = dict(islice(found, _MOST_MEASURES))
            known = self.known.get(root, {})
            if earlier is not None:
                self.moved[root] = {each: now for each, now in measures.items() if known.get(each) != now}
            self.known[root] = known | measures if len(known) < 4 * _MOST_MEASURES else measures

    def value_of(self, measure: Measure) -> Value | None:
        return self.measures.get(measure.root, {}).get(measure)

    def holding(self, root: str, value: Value) -> list[Measure]:
        if root not in self._by_value:
            index = self._by_value[root] = defaultdict(list)
            for measure, held in self.measures.get(root, {}).items():
                index[held].append(measure)
        scaled = () if isinstance(value, str) else (round(value * 100, 2), round(value / 100, 2))
        return [measure for each in {value, *scaled} for measure in self._by_value[root].get(each, ())]


@dataclass
class Bond:
    leader: Measure
    follower: Measure
    # The values at which they agreed.
    agreed: set[Value] = field(default_factory=set)
    # Moments, by their run and their index, at which the follower moved onto the leader's value.
    joint_moves: list[tuple[int, int]] = field(default_factory=list)
    lapses: list["Lapse"] = field(default_factory=list)
    compared: int = 0


@dataclass
class Lapse:
    run: int
    # The moment at which they last agreed, and the one at which the leader had moved on alone.
    since: int
    at: int
    leader: Value
    follower: Value
    # Where the follower made up for it, and whether the leader stood still meanwhile.
    caught_up: int | None = None
    unprompted: bool = False


def agree(one: Value, other: Value) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return one == other
    # Money is often kept in cents.
    larger, smaller = max(one, other), min(one, other)
    return one == other or (larger >= 100 and larger.is_integer() and round(larger / 100, 2) == smaller > 1)


def bonds(runs: Sequence[Sequence[Moment]], leaders_of: Mapping[str, Collection[str]]) -> Iterator[Bond]:
    """`leaders_of` names, for each root that can follow, the roots that it can follow."""
    ever_moved = {each for run in runs for moment in run for moved in moment.moved.values() for each in moved}
    candidates: dict[Measure, list[Measure]] = {}
    for moment in (moment for run in runs for moment in run):
        for root, moved in moment.moved.items():
            if root in leaders_of and len(moved) <= _MOST_MOVES:
                for follower, value in moved.items():
                    if not candidates.get(follower):
                        found = (
                            each
                            for at in (moment, moment.earlier)
                            if at
                            for other in leaders_of[root]
                            for each in at.holding(other, value)
                        )
                        candidates[follower] = list(
                            islice(filter(ever_moved.__contains__, found), _MOST_LEADERS)
                        )
    for follower, leaders in candidates.items():
        for leader in leaders:
            if (bond := _followed(Bond(leader, follower), runs)) and len(bond.agreed) > 1:
                yield bond


def _followed(bond: Bond, runs: Iterable[Sequence[Moment]]) -> Bond | None:
    for number, run in enumerate(runs):
        last: tuple[int, Value, Value] | None = None
        lapse: Lapse | None = None
        for index, moment in enumerate(run):
            follower = moment.value_of(bond.follower)
            if follower is None or (leader := moment.value_of(bond.leader)) is None:
                continue
            bond.compared += 1
            has_moved = last is None or last[2] != follower
            if agree(leader, follower):
                bond.agreed.add(follower)
                if has_moved and lapse and last:
                    lapse.caught_up, lapse.unprompted = index, last[1] == leader
                if has_moved and index and (last is None or last[1] != leader):
                    bond.joint_moves.append((number, index))
                lapse = None
            elif (
                has_moved
                and last
                and lapse
                and agree(last[1], follower)
                and not _counts_on(last[2], follower)
            ):
                # It is one step behind, as a closure of the render before is.
                bond.agreed.add(follower)
                lapse.caught_up, lapse.unprompted = index, True
                bond.lapses.append(lapse := Lapse(number, index, index, leader, follower))
            elif has_moved or last is None:
                return None
            elif lapse is None:
                bond.lapses.append(lapse := Lapse(number, last[0], index, leader, follower))
            last = index, leader, follower
    return bond


def _counts_on(was: Value, now: Value) -> bool:
    """Any two small counts are one step apart now and then."""
    return not isinstance(was, str) and not isinstance(now, str) and abs(now - was) == 1


def _as_value(leaf: Json) -> Value | None:
    if is_number(leaf):
        return round(float(leaf), 2) if abs(leaf) < 1e9 else None
    if not isinstance(leaf, str) or not 0 < len(leaf) <= _LONGEST_TEXT or REDACTED in leaf:
        return None
    return (
        round(float(leaf), 2)
        if re.fullmatch(r"-?\d{1,9}(\.\d+)?", leaf)
        else " ".join(leaf.casefold().split())
    )


def _in_data(value: Json, at: Segments) -> Iterator[tuple[Measure, Value]]:
    if not isinstance(value, dict | list):
        if (measured := _as_value(value)) is not None:
            yield Measure(at), measured
        if isinstance(value, str) and isinstance(measured, str) and at[0] not in ROOTS:
            yield from _numbers_in(value, at)
        return
    members = list(value.values()) if isinstance(value, dict) else value
    is_collection = isinstance(value, list) or len({type(each) for each in members}) <= 1
    if is_collection and len(at) > (2 if at[0] == "storage" else 1):
        yield Measure(at, "length"), float(len(members))
        yield from _totals(members, at)
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _in_data(member, (*at, key))


def _totals(members: list[Json], at: Segments) -> Iterator[tuple[Measure, Value]]:
    if members and all(map(is_number, members)):
        yield Measure(at, "sum"), round(float(sum(members)), 2)
    rows = [each for each in members if isinstance(each, dict)]
    columns: dict[str, list[Json]] = (
        {key: [row.get(key) for row in rows] for key in islice(rows[0], 20)} if rows else {}
    )
    numeric = {
        key: cells for key, cells in columns.items() if all(is_number(c) and abs(c) < 1e9 for c in cells)
    }
    for key, cells in columns.items():
        if key in numeric:
            # A row's id stands first, and ids do not add up.
            yield from [(Measure(at, f"total {key}"), round(float(sum(cells)), 2))] * (
                key != next(iter(columns)) or len(columns) == 1
            )
        elif all(isinstance(cell, bool) for cell in cells):
            for wanted in (True, False):
                yield Measure(at, f"count of {key} = {wanted}".lower()), float(cells.count(wanted))
        elif (
            all(isinstance(cell, str) for cell in cells) and len(counts := Counter(cells)) <= _MOST_CATEGORIES
        ):
            yield from ((Measure(at, f"count of {key} = {cell}"), float(n)) for cell, n in counts.items())
    keys = list(numeric)[:4]
    for index, one in enumerate(keys):
        for other in keys[index + 1 :]:
            total = sum(a * b for a, b in zip(numeric[one], numeric[other], strict=True))
            yield Measure(at, f"total {one} × {other}"), round(float(total), 2)


def _on_screen(screen: Json, root: str) -> Iterator[tuple[Measure, Value]]:
    rows: Counter[Segments] = Counter()
    stack: list[tuple[Segments, Json]] = [((root,), screen)]
    for at, value in stack:
        if isinstance(value, dict | list):
            members = value.items() if isinstance(value, dict) else enumerate(value)
            stack += [((*at, key), member) for key, member in members]
            continue
        rows[tuple(key for key in at if isinstance(key, str))] += 1
        if isinstance(value, str) and len(value) <= _LONGEST_TEXT:
            if isinstance(text := _as_value(value.rpartition(": ")[2]), str):
                yield Measure(at), text
            yield from _numbers_in(value, at)
    yield from ((Measure(at, "number"), float(count)) for at, count in rows.items())


def _numbers_in(text: str, at: Segments) -> Iterator[tuple[Measure, Value]]:
    for index, number in enumerate(islice(numbers_in(text), 4)):
        yield Measure(at, f"#{index}"), round(number, 2)
