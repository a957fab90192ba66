"""Compares a call with the same call made again."""

import re
from collections.abc import Iterator

from inspector.audit.behaviour.effect import ANSWERS, DATA, Effect, Place, Placed, kind_of_place, place_of
from inspector.audit.behaviour.evidence import Evidence, likeness
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding
from inspector.audit.rules import Tier
from inspector.model.paths import format_path
from inspector.model.roots import roots_of
from inspector.model.values import Json, is_number

_ABOUT = "a repeat"
_MOST_VALUES = 40


def repeats(evidence: Evidence) -> Iterator[tuple[Observation, Observation]]:
    for calls in evidence.calls.values():
        for second in calls:
            first = second.previous
            while first is not None and first.is_reading and first.key != second.key:
                first = first.previous
            if first is None or first.name != second.name or first.args != second.args:
                continue
            if first.ok and second.ok and not second.violations and first.certain and second.certain:
                yield first, second


def check_repeats(evidence: Evidence) -> Iterator[Finding]:
    for first, second in repeats(evidence):
        if second.is_interfered_with or second.read_only or second.tool is None:
            continue
        sides = [each.side(*evidence.done_by(each)) for each in (first, second)]
        if second.tool.annotations.get("idempotentHint") is True:
            if places := accumulating(first, second, evidence):
                message = (
                    f"It says that it is idempotent, but a repeat changes {format_path(places[0])} again."
                )
                found = second.finding("not-idempotent", message, compared=sides, rests_on=[first])
                # Beside a value that was set once, what grows is a history.
                is_set = {place for place, _ in first.work.lost} - second.work.values
                yield found.as_suspect() if is_set and second.args else found
        elif place := _joined_as_text(first, second):
            message = f"A repeat adds to {format_path(place)} as to a text, and not as to a number."
            yield second.finding("wrong-total", message, compared=sides, rests_on=[first])
        elif second.seen_whole and likeness(second, first) == "same":
            yield from _lost_increment(first, second, evidence)


def _joined_as_text(first: Observation, second: Observation) -> Place | None:
    """Finds a count that goes 1, 11."""
    was, now = ({place: _number_in(value) for place, value in each.effect.gained} for each in (first, second))
    amounts = {1, *(value for value in first.given.values() if is_number(value))}
    before = {place: _number_in(value) for place, value in first.effect.lost}
    return next(
        (
            place
            for place, n in was.items()
            if n in amounts and not before.get(place) and n and now.get(place) == n * 11 and n < 10
        ),
        None,
    )


def accumulating(first: Observation, second: Observation, evidence: Evidence) -> list[Place]:
    """Returns the places that grew or counted on both times."""
    ours, theirs = evidence.effect_of(second), evidence.effect_of(first)
    stepped = [place for place, step in steps_of(ours).items() if steps_of(theirs).get(place) == step]
    grown = [place for place in _grown(ours) if place in _grown(theirs)]
    places = [Placed(place, None) for place in (*grown, *stepped)]
    data = [each.place for each in places if each.kind in DATA and not _counts_versions(each.place, ours)]
    # A toast is added each time too, and it goes again.
    stays = not second.unfinished and second.args
    return data or [
        each.place for each in places if each.kind == "screen" and stays and each.place in stepped
    ]


def _counts_versions(place: Place, effect: Effect) -> bool:
    """A lone counter beside data that the repeat left alone is a revision number."""
    return (
        place in steps_of(effect)
        and len(effect.values) == 1
        and steps_of(effect)[place] == 1
        and place[0] != "answers"
    )


def _grown(effect: Effect) -> list[Place]:
    lost = {each.place for each in effect.lost}
    return list(dict.fromkeys(each.place for each in effect.gained if each.place not in lost))


def _number_in(value: Json) -> float | None:
    if is_number(value):
        return float(value)
    numbers = re.findall(r"\d+(?:\.\d+)?", value) if isinstance(value, str) and len(value) < 40 else []
    return float(numbers[0]) if len(numbers) == 1 else None


def steps_of(effect: Effect) -> dict[Place, float]:
    """Returns by how much each lone number rose or fell."""
    was, now = ({place: _number_in(value) for place, value in side} for side in (effect.lost, effect.gained))
    return {
        place: round(number - old, 6)
        for place, number in now.items()
        if number is not None and (old := was.get(place)) is not None and number != old
    }


def _lost_increment(first: Observation, second: Observation, evidence: Evidence) -> Iterator[Finding]:
    did, again = evidence.effect_of(first), evidence.effect_of(second)
    amounts = {1, *(value for value in first.given.values() if is_number(value))}
    counted = {place: step for place, step in steps_of(did).items() if step in amounts}
    # A badge that is hidden at zero appears with its first count.
    was_counting = {place for place, value in did.lost if _number_in(value) is not None}
    lone = {place_of(change.segments) for change in did.changes if _number_in(change.after) == 1}
    counted |= dict.fromkeys(sorted(lone - was_counting), 1.0)
    # Where the store is in sight, a number that only an answer holds counts revisions.
    if any(root in first.before for root in roots_of("store")):
        counted = {place: step for place, step in counted.items() if place[0] != ANSWERS}
    set_to = {place for place, value in did.gained if _number_in(value) in first.given.values()}
    stuck = [
        place for place in counted if place not in again.values and (place not in set_to or _adds(first))
    ]
    # A step that draws a whole view has counted nothing.
    stuck = [
        place for place in stuck if len(did.gained) <= _MOST_VALUES and kind_of_place(place) != "component"
    ]
    if (
        not stuck
        or again.kinds & DATA
        or again.values - did.values - {p for p in again.values if p[0] != "ui"}
    ):
        return
    if any(place in steps_of(again) for place in again.values if place[0] == "ui"):
        return
    place, rests_on = max(stuck, key=lambda each: each[0] == "ui"), [first]
    tier: Tier = "suspect"
    told = [_steps_in_answers(first, second).get(at) == counted[place] for at in second.answer.parts]
    if jump := place[0] == "ui" and _later_jump(second, place, counted[place], evidence):
        tier, rests_on = "bug", [first, jump]
    elif any(told):
        tier = "bug"
    elif _is_a_set(did, amounts):
        return
    message = f"A second call answers just as the first did, but {format_path(place)} stays where it was."
    yield second.finding(
        "false-success",
        message,
        compared=[each.side(*evidence.done_by(each)) for each in (first, second, *rests_on[1:])],
        about=_ABOUT,
        rests_on=rests_on,
        tier=tier,
        severity="error" if tier == "bug" else "warning",
    )


def _adds(seen: Observation) -> bool:
    """With an id beside it, a 1 that shows up as a count may be that id or a quantity, and no setting."""
    return len(seen.given) > 1 and any(_grown(seen.effect))


def _is_a_set(effect: Effect, amounts: set[float]) -> bool:
    """A list that gains a row with no quantity in it, or a flag that is raised, is rightly done once."""
    rows = [
        each for each in effect.gained if each.place in _grown(effect) and each.kind in (*DATA, "component")
    ]
    flags = any(isinstance(each.value, bool) and each.kind in DATA for each in effect.lost)
    return flags or (
        bool(rows)
        and not any(each.value in amounts and each.value is not True and len(each.place) > 3 for each in rows)
        and not all(str(each.value) == "1" for each in rows)
    )


def _steps_in_answers(first: Observation, second: Observation) -> dict[tuple[str | int, ...], float]:
    steps = {}
    for at, part in second.answer.parts.items():
        was, now = _number_in(first.answer.parts.get(at)), _number_in(part)
        if was is not None and now is not None:
            steps[at] = now - was
    return steps


def _later_jump(second: Observation, place: Place, step: float, evidence: Evidence) -> Observation | None:
    """Finds the next call of the tool, if it makes up for the count that did not come."""
    later = second.following
    while later is not None and later.is_reading:
        later = later.following
    is_alike = later is not None and later.name == second.name
    return (
        later if later and is_alike and steps_of(evidence.effect_of(later)).get(place) == 2 * step else None
    )
