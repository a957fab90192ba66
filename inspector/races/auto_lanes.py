"""Proposes small races from the calls and clicks that are known to work, the likeliest first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from inspector.analysis.screen_map import route_of
from inspector.model.paths import leaves, value_at
from inspector.model.values import Json
from inspector.probe.discovery import Worked
from inspector.probe.moves import Played, Route, needed_for, scenario_steps
from inspector.races.live.list_positions import positions_named
from inspector.races.live.step_writes import overlap, words_in

AGENT, HUMAN = "agent", "human"
# A call that took less than the first has not waited. On a busy machine, it may take the second.
_SHORT_MS, _LONG_MS = 5, 100
_CONTROLS_FOR_EACH = 4
_READS_FOR_EACH = 2
# How likely a lane is to hold a race, before any control is considered.
_WAITS, _NAMES_A_POSITION, _USES_AN_ANSWER, _MAY_WAIT, _WHOLE = 8, 6, 5, 3, 1


@dataclass
class Proposal:
    """Its parts are steps as a race file has them."""

    tool: str
    setup: list[dict[str, Json]]
    calls: list[dict[str, Json]]
    control: dict[str, Json]
    # The calls wait or rest on each other, and the control contends for their data.
    is_likely: bool = field(compare=False)


class _Lane(NamedTuple):
    worked: Worked
    setup: Route
    calls: Route
    promise: float


def propose(worked: Sequence[Worked]) -> list[Proposal]:
    # What met a stopped write says nothing about the site.
    usable = [each for each in worked if each.seen.ok and not each.seen.is_interfered_with]
    calls = [each for each in usable if each.move.action == "call"]
    clicks = [each for each in usable if each.move.action == "click"]
    ranked: list[tuple[float, Proposal]] = []
    for lane in (lane for call in calls for lane in _lanes(call, calls)):
        # A lane's steps only act, so it cannot hold a call with its approval.
        if any(each.approval for each in lane.calls):
            continue
        rivals = _rivals(lane, clicks)[: 1 if lane.promise == _WHOLE else _CONTROLS_FOR_EACH]
        for earlier, (contention, click) in enumerate(rivals):
            if earlier and not contention:
                break
            # Each lane's best control comes before another lane's third.
            ranked.append(
                (lane.promise * (0.2 + contention) / (1 + earlier), _proposal(lane, click, contention))
            )
    return [proposal for _, proposal in sorted(ranked, key=lambda each: -each[0])]


def _lanes(call: Worked, calls: Sequence[Worked]) -> Iterator[_Lane]:
    seen, played = call.seen, call.played
    if seen.outcome == "navigated":
        return
    ms = seen.ended.ms if seen.ended else 0
    if seen.requests or ms >= _LONG_MS:
        yield _Lane(call, call.route, (played,), _WAITS if played.matters else _MAY_WAIT)
    elif played.matters:
        yield _Lane(call, call.route, (played,), _MAY_WAIT if ms >= _SHORT_MS else _WHOLE)
    if seen.read_only or not played.matters:
        return
    yield from _with_its_source(call)
    reads = [each.played for each in calls if each.seen.is_reading and _on_one_screen(each, call)]
    reads = [*(each for each in reversed(call.place.route) if each.seen and each.seen.is_reading), *reads]
    listing = {each.move.tool: each for each in reversed(reads) if _may_index(played, each)}
    for read in list(listing.values())[-_READS_FOR_EACH:]:
        for variant in _with_first_position(played):
            yield _Lane(
                call,
                needed_for(call.route, call.move, read.move),
                (replace(read), variant),
                _NAMES_A_POSITION,
            )


def _with_its_source(call: Worked) -> Iterator[_Lane]:
    """Yields the call after the latest one whose answer gave it an argument."""
    links = call.move.links
    tools = {link.tool for link in links.values()}
    found = [at for at, each in enumerate(call.route) if each.move.tool in tools and each.result is not None]
    if not found:
        return
    at = found[-1]
    source = call.route[at]
    # A read is made again at the last moment. What made something stays where it was.
    setup, before = (call.route[:at], call.route[at:]) if source.matters else (call.route, (replace(source),))
    if source.matters and all(each is source or each not in setup for each in call.played.sources.values()):
        # With a second thing of the kind on the page, a control that wipes both looks as if it were meant to.
        setup = tuple(each for each in setup if each.move.tool != source.move.tool)
    taken = {place: before[0] for place, link in links.items() if link.tool == source.move.tool}
    yield _Lane(
        call, setup, (*before, replace(call.played, sources=call.played.sources | taken)), _USES_AN_ANSWER
    )


def _may_index(write: Played, read: Played) -> bool:
    numbers = [leaf for at, leaf in leaves(write.move.args) if at not in write.move.links]
    seen = write.seen
    if seen is None:
        return False
    changed = [[each.before, each.after] for each in seen.changes]
    told = words_in(
        [changed, seen.result, [[each.url, each.request_body] for each in seen.requests]], keys=True
    )
    # An amount is a small number too, but what it changes does not name an item.
    for position in positions_named(numbers, read.result):
        other = position._replace(at=0 if position.at else 1).item_in(read.result)
        if told & (words_in(position.item_in(read.result)) - words_in(other)):
            return True
    # Ticking an item off changes only a flag at its position.
    return any(each.segments[-2:-1] in [(n,) for n in numbers] for each in seen.changes)


def _with_first_position(write: Played) -> Iterator[Played]:
    """A filter shortens a list, so the first position is the one that is sure to be taken afterwards."""
    args, tool = write.move.args, write.seen.tool if write.seen else None
    numbers = [name for name, value in args.items() if type(value) is int and (name,) not in write.move.links]
    if tool and len(numbers) == 1:
        first = value_at(tool.input_schema, ("properties", numbers[0], "minimum"))
        first = first if type(first) is int else 0
        if first < args[numbers[0]]:
            yield replace(write, move=write.move.given(args | {numbers[0]: first}))
    yield write


def _rivals(lane: _Lane, clicks: Sequence[Worked]) -> list[tuple[float, Worked]]:
    """Returns the controls that are at hand, those that contend most for the lane's data first."""
    tools = {each.move.operand for each in lane.calls}
    at_hand = [
        each
        for each in clicks
        if _on_one_screen(each, lane.worked)
        and tools.isdisjoint(tool.name for tool in each.seen.effects.tools_removed)
    ]
    scored = sorted(((_contention(lane, each), each) for each in at_hand), key=lambda each: -each[0])
    # Controls that write the same places are much alike, so each kind has its turn before any has a second.
    kinds = [each.effect.values for _, each in scored]
    turns = sorted(range(len(scored)), key=lambda at: (not scored[at][0], kinds[:at].count(kinds[at])))
    return [scored[at] for at in turns]


def _contention(lane: _Lane, click: Worked) -> float:
    """Is high where the control writes what the calls write, or changes what they answer."""
    seen = [each.seen for each in lane.calls if each.seen]
    written = {place for each in seen for place in each.effect.values if place[0] != "style"}
    shared = len(overlap(written, click.effect.values))
    answered = words_in([each.result for each in seen])
    touched = words_in([each.value for each in (*click.effect.lost, *click.effect.gained)])
    reorders = bool(click.effect.reordered) and len(lane.calls) > 1
    score = bool(shared) + shared / (len(written) + 1) + bool(answered & touched or reorders)
    # Two steps that write the same values end alike in any order.
    agrees = all(each in lane.worked.effect.gained for each in click.effect.gained) and click.effect.gained
    return score / 4 if agrees or "url" in click.effect.kinds else score


def _on_one_screen(one: Worked, other: Worked) -> bool:
    return route_of(one.place.url) == route_of(other.place.url)


def _proposal(lane: _Lane, click: Worked, contention: float) -> Proposal:
    done = {each.move.key for each in (*lane.setup, *lane.calls)}
    setup = (*lane.setup, *(each for each in click.route if each.move.key not in done))
    steps = scenario_steps((*setup, *lane.calls, click.played))
    calls = [{k: v for k, v in step.items() if k != "expect"} for step in steps[-1 - len(lane.calls) : -1]]
    is_likely = lane.promise > _MAY_WAIT and contention >= 1
    return Proposal(lane.worked.move.operand, steps[: -1 - len(lane.calls)], calls, steps[-1], is_likely)
