"""Finds a person's choice that destroys, in passing, what a call had made."""

import json
from collections.abc import Iterator, Mapping

from inspector.model.changes import Change
from inspector.model.paths import leaves, value_at
from inspector.model.values import Json
from inspector.races.live.page_run import LaneStep, PageRun
from inspector.races.live.step_writes import overlap, place_of, words_in
from inspector.races.report import Discrepancy, Failure
from inspector.races.search_space import OperationId

_SHORTEST_HANDLE = 3


def wiped_work(run: PageRun, user: LaneStep, usual: Mapping[OperationId, LaneStep]) -> Iterator[Failure]:
    """`user` was refused. That is right of it, but it may prove that what it asked for is gone."""
    if user.call is None or user.operation not in usual:
        return
    steps = list(run.steps.values())
    for maker in steps:
        if maker.lane != user.lane or maker is user:
            continue
        between = [each for each in steps if maker.began < each.began < user.began and each.call is None]
        for handle in things_made(maker, user):
            for gesture in between:
                wiped = [c for c in gesture.writes.changes if _holds(c.before, handle)]
                gone = wiped and not _holds(gesture.spans[-1][1], handle)
                if gone and _only_chooses(usual.get(gesture.operation), maker, wiped):
                    yield _failure(run, maker, gesture, user, wiped[0])


def things_made(maker: LaneStep, user: LaneStep) -> set[str]:
    """Returns the ids that one call put on the page and handed out, and that the other passed back."""
    if maker.read_only or not maker.accepted:
        return set()
    shared = {str(leaf) for _, leaf in leaves(maker.result)} & {str(leaf) for _, leaf in leaves(user.args)}
    known = [maker.args, maker.spans[0][0]]
    new = {each for each in shared if len(each) >= _SHORTEST_HANDLE and not _holds(known, each)}
    return {each for each in new if _holds(maker.spans[-1][1], each)}


def _only_chooses(alone: LaneStep | None, maker: LaneStep, wiped: list[Change]) -> bool:
    """A control that clears or removes is meant to. One that picks another value for an input is not."""
    if alone is None or not alone.spans or alone.began:
        return False
    if overlap(alone.writes.places, (place_of(change.segments) for change in wiped)):
        return False
    arguments, made = [leaf for _, leaf in leaves(maker.args)], maker.spans[-1][1]
    for change in alone.writes.changes:
        by_call = value_at(made, change.segments)
        if change.resizes or not change.after or by_call == change.after:
            continue
        in_one_frame = words_in(change.before) & words_in(change.after) & words_in(by_call)
        if by_call in arguments or (in_one_frame and by_call != change.before):
            return True
    return False


def _holds(value: Json, handle: str) -> bool:
    return handle in json.dumps(value, ensure_ascii=False, default=lambda _: None)


def _failure(run: PageRun, maker: LaneStep, gesture: LaneStep, user: LaneStep, change: Change) -> Failure:
    made, used = maker.written.operand, user.written.operand
    before, after = map(run.redactor.redact_state, (gesture.spans[0][0], gesture.spans[-1][1]))
    believed = value_at(before, change.segments)
    actual = change.after if change.removed else value_at(after, change.segments)
    return Failure(
        kind="wiped-work",
        name=f"what {made} made",
        message=run.redactor.scrub(
            f"{gesture.written.label} only picks another value, but it wiped what {made} had made, "
            f"and {used} no longer found it."
        ),
        values=[Discrepancy(path=run.redactor.scrub(change.path), believed=believed, actual=actual)],
        read=maker.operation,
        commit=user.operation,
    )
