"""What the observations, taken together, say about a site: its language, its noise and what it offers."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, islice

from inspector.audit.behaviour.answers import Likeness
from inspector.audit.behaviour.effect import (
    DATA,
    Effect,
    Place,
    holds,
    kind_of_place,
    place_of,
    texts_on,
)
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import change_lines
from inspector.audit.words import sounds_negative
from inspector.model.paths import Segments, leaves
from inspector.model.roots import roots_of
from inspector.model.values import MISSING, REDACTED, Json, is_number

# Each call is compared with at most this many others of its tool.
MOST_COMPARED = 60
_MOST_LEAVES = 20_000
_MOST_SHOWN = 4


class Evidence:
    """Is made anew for each verdict, since each further observation may change any of it."""

    def __init__(self, observations: Iterable[Observation]) -> None:
        self.observations = [each for each in observations if each.outcome != "running"]
        self.calls: dict[str, list[Observation]] = defaultdict(list)
        for each in self.observations:
            if each.kind == "call":
                self.calls[each.name].append(each)
        self._effects: dict[Observation, Effect] = {}
        self._successes: dict[str, list[Observation]] = {}

    @cached_property
    def ambient(self) -> set[Place]:
        """Returns the places that change whatever is called, as a log or an analytics request does."""
        always: dict[Place, list[str]] = defaultdict(list)
        for name, calls in self.calls.items():
            if answered := [each.effect.values | each.effect.others for each in calls if each.ok]:
                for place in set.intersection(*answered):
                    always[place].append(name)
        readers = {name for name, calls in self.calls.items() if calls[0].read_only}
        idle = [each for calls in self.calls.values() for each in calls if each.outcome == "rejected"]
        ambient = {place for place, names in always.items() if len(names) > 1 and readers.intersection(names)}
        for place, names in always.items():
            if len(names) > 1 and len(names) == len(self.calls):
                is_logged = len(idle) > 1 and all(place in each.effect.places for each in idle)
                ambient.update([place] if is_logged else [])
        return {place for place in ambient if self._is_touched_by_all(place, readers)} | self._revisions()

    def _revisions(self) -> set[Place]:
        """Returns the numbers out of sight that many tools raise by one, and that nothing else moves."""
        raised: dict[Place, set[str]] = defaultdict(set)
        moved: set[Place] = set()
        for seen in (each for calls in self.calls.values() for each in calls):
            for change in seen.effect.changes[:50]:
                if is_number(change.before) and is_number(change.after) and change.segments[0] != "ui":
                    place = place_of(change.segments)
                    raised[place].add(seen.name)
                    moved.update([place] if change.after - change.before != 1 else [])
        return {place for place, names in raised.items() if len(names) > 2 and place not in moved}

    def _is_touched_by_all(self, place: Place, readers: set[str]) -> bool:
        """One read-only tool that writes where a writer does must not pass for a log."""
        touching = {
            name for name, calls in self.calls.items() if any(place in c.effect.places for c in calls)
        }
        return len(touching & readers) != 1 or (len(touching) > 2 and touching == self.calls.keys())

    @cached_property
    def _told(self) -> str:
        """Holds what was answered on a fresh page, less the calls' own input."""
        answered = (
            varied(each for each in calls if each.ok and not each.violations) for calls in self.calls.values()
        )
        return "\n".join(
            leaf
            for seen in chain.from_iterable(answered)
            if seen.answer.carries_data and not seen.route
            for _, leaf in islice(leaves(seen.result), _MOST_LEAVES)
            if isinstance(leaf, str)
            and not any(holds(leaf, value) for value in seen.given.values() if len(leaf) < 200)
        )

    def was_told(self, value: Json) -> bool:
        return isinstance(value, str) and len(value) > 2 and holds(self._told, value)

    def effect_of(self, seen: Observation) -> Effect:
        """Returns what it did besides logging itself and announcing its own answer."""
        if seen not in self._effects:
            self._effects[seen] = seen.work.without(self.ambient)
        return self._effects[seen]

    def successes(self, name: str) -> list[Observation]:
        """Returns the calls that are known to have worked, because they were valid and did something."""
        if name not in self._successes:
            self._successes[name] = varied(each for each in self.calls[name] if self._did_its_work(each))
        return self._successes[name]

    def _did_its_work(self, seen: Observation) -> bool:
        if not seen.ok or seen.violations or seen.errors:
            return False
        if any(request.stubbed or request.failed for request in seen.requests):
            return False
        effect = self.effect_of(seen)
        return bool(effect) and not (seen.answer.denies and not effect.kinds & DATA)

    def claims_success(self, seen: Observation) -> Observation | None:
        """Returns a call that worked and was answered in the same way."""
        others = (each for each in self.successes(seen.name) if each is not seen)
        return next((each for each in others if likeness(seen, each) == "same"), None)

    def refuses(self, seen: Observation) -> bool:
        """Tells a refusal in any words: it did nothing, and wrong input gets the same answer."""
        if not seen.ok:
            return True
        if seen.answer.affirms or self.effect_of(seen).kinds & {*DATA, "url", "tools"}:
            return False
        if seen.answer.denies and not seen.answer.carries_data:
            return not (seen.read_only and len(seen.answer.parts) == 1)
        if seen.answer.carries_data or seen.result is None or self.effect_of(seen):
            return False
        if self.successes(seen.name):
            return not self.claims_success(seen)
        wrong = [each for each in self.calls[seen.name][:MOST_COMPARED] if each.violations and each.ok]
        # One answer to every input is a refusal of all, or a tool that checks nothing.
        is_uniform = not seen.args or not wrong or any(likeness(seen, each) == "same" for each in wrong)
        return is_uniform and sounds_negative(str(seen.result))

    def done_by(self, seen: Observation) -> list[str]:
        effect = self.effect_of(seen)
        lines = change_lines(effect.changes[:_MOST_SHOWN]) + [str(each) for each in seen.requests[:2]]
        more = len(effect.changes) - _MOST_SHOWN
        return [*lines, *([f"… and {more:,} more"] if more > 0 else [])] or ["changed nothing"]


def likeness(seen: Observation, success: Observation) -> Likeness:
    """Tells whether a call was answered as one that worked was, but for the things that each names."""
    if not seen.ok:
        return "different"
    if (plain := seen.answer.likeness_to(success.answer)) != "different":
        return plain
    return seen.answer.likeness_to(success.answer, seen.names_before | success.names_before)


def varied(calls: Iterable[Observation]) -> list[Observation]:
    """Keeps one of each input and start."""
    distinct: dict[tuple[str, tuple[str, ...]], Observation] = {}
    for each in calls:
        distinct.setdefault((each.key, each.route[-8:]), each)
    return list(islice(distinct.values(), MOST_COMPARED))


def was_offered(seen: Observation, value: Json) -> bool:
    """Tells whether the site had shown or named the value before the call."""
    if isinstance(value, bool | None) or value in ("", 0) or REDACTED in str(value):
        return True
    tool = seen.tool
    told = json.dumps([tool.description, tool.input_schema] if tool else [], ensure_ascii=False)
    if holds(told, value) or any(holds(text, value) for text in texts_on(seen.before)):
        return True
    sources = [
        each.result for each in seen.readings_before() if str(value).casefold() not in each.answer.echoes
    ]
    sources += [held for root, held in seen.before.items() if root not in roots_of("style", "screen")]
    return any(
        holds(leaf, value) or str(value) in at[-2:] for at, leaf in islice(leaves(sources), _MOST_LEAVES)
    )


def only_difference(one: Observation, other: Observation) -> Segments | None:
    """Returns the one argument in which two calls differ."""
    ours, theirs = one.given, other.given
    differing = [at for at in ours.keys() | theirs.keys() if ours.get(at, MISSING) != theirs.get(at, MISSING)]
    return differing[0] if len(differing) == 1 and differing[0] in ours and differing[0] in theirs else None


def is_data(place: Place) -> bool:
    return kind_of_place(place) in DATA
