"""Plays a failure again, and drops every operation that it does not need."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from inspector.races.report import Failure, Move, RaceFinding
from inspector.races.search_space import OperationId, Schedule, SchedulePlayer, SearchSpace, Stopped

_SUGGESTIONS = {
    "stale-commit": "Guard {commit}: have it compare the version that was read with the current one, after "
    "any wait, and answer STATE_CHANGED if they differ. The SDK's withVersionGuard does that.",
    "lost-update": "Have {commit} read the value after its wait, or compare versions just before it writes "
    "and answer STATE_CHANGED if they differ. The SDK's withVersionGuard does that.",
    "wrong-answer": "Have {commit} answer from a value that it kept before its wait, and not from the page.",
    "wiped-work": "Keep what has been made apart from what is being chosen, such as in a list by id.",
}


class Played(NamedTuple):
    moves: tuple[Move, ...]
    # None if it did not happen; otherwise the moves end with it.
    failure: Failure | None


async def follow(
    player: SchedulePlayer,
    schedule: Iterable[str],
    signature: tuple[str, str] | None,
    order: Sequence[str] = (),
) -> Played:
    """Passes over entries whose lane cannot move. Then the lanes finish, the first in `order` first."""
    played, position, entries = Schedule(), await player.play(()), iter(schedule)
    while position.lanes:
        played = (*played, next_lane(position.lanes, entries, order))
        position = await player.play(played)
        for failure in position.failures:
            if failure.signature == signature:
                return Played(position.moves, failure)
    return Played(position.moves, None)


def next_lane(movable: Sequence[str], entries: Iterator[str], order: Sequence[str] = ()) -> str:
    return next(lane for lanes in (entries, order, movable) for lane in lanes if lane in movable)


def rotations(lanes: Sequence[str]) -> list[list[str]]:
    """Each lane gets to go first once."""
    return [[*lanes[first:], *lanes[:first]] for first in range(len(lanes))]


async def examine(space: SearchSpace, failure: Failure, schedule: Schedule) -> RaceFinding:
    afresh = space.keeping(space.operations)
    assert afresh is not None
    best = await follow(afresh.players()[0], schedule, failure.signature)
    # What has been confirmed is worth reporting, even if the budget ends before it is minimal.
    with suppress(Stopped):
        kept, shrunk = list(space.operations), best.failure is not None
        while shrunk:
            shrunk = False
            for candidate in _smaller(kept, best.moves):
                if smaller := await _attempt(space, candidate, best.moves, failure):
                    kept, best, shrunk = candidate, smaller, True
                    break
    return finding_of(best, failure, len(schedule))


def _smaller(kept: list[OperationId], moves: Sequence[Move]) -> Iterator[list[OperationId]]:
    begun = {move.operation for move in moves}
    if len(begun) < len(kept):
        yield [each for each in kept if each in begun]
    # Padding tends to change nothing that the failure is about, but only a run can tell.
    for dropped in reversed(kept):
        yield [each for each in kept if each != dropped]


async def _attempt(
    space: SearchSpace, kept: list[OperationId], moves: Sequence[Move], failure: Failure
) -> Played | None:
    needed = {failure.read, failure.commit} - {None} if failure.kind == "stale-commit" else set()
    smaller = space.keeping(kept) if len({lane for lane, _ in kept}) > 1 and needed <= set(kept) else None
    if smaller is None:
        return None
    player = smaller.players()[0]
    played = await follow(player, [move.lane for move in moves if move.operation in kept], failure.signature)
    if played.failure is None or failure.kind != "invariant":
        return played if played.failure else None
    # "The total is 2" also fails once a step is gone, but then in every order: that is another failure.
    for order in rotations(smaller.lanes):
        if (await follow(player, (), failure.signature, order)).failure is None:
            return played
    return None


def finding_of(played: Played, first_seen: Failure, original_steps: int) -> RaceFinding:
    steps, failure = with_roles(Played(played.moves, played.failure or first_seen))
    assert failure is not None
    commit = next((move.label for move in steps if move.operation == failure.commit), "the write")
    return RaceFinding(
        **dict(failure),
        steps=list(steps),
        schedule=[move.lane for move in steps],
        original_steps=original_steps,
        operations=len({move.operation for move in steps}),
        flaky=played.failure is None,
        suggestion=_SUGGESTIONS.get(failure.kind, "").replace("{commit}", commit.removeprefix("call ")),
    )


def with_roles(played: Played) -> Played:
    """Marks the stale read, the step that overwrote it and the commit, and completes the message."""
    if (failure := played.failure) is None:
        return played
    steps = [move.model_copy() for move in played.moves]
    overwrite = _assign_roles(steps, failure)
    name = overwrite.label if overwrite else "another lane"
    message = failure.message.replace("{overwrite}", name)
    return Played(tuple(steps), failure.model_copy(update={"message": message}))


def _assign_roles(steps: list[Move], failure: Failure) -> Move | None:
    reads = [at for at, move in enumerate(steps) if move.operation == failure.read]
    commits = [at for at, move in enumerate(steps) if move.operation == failure.commit]
    if not reads or not commits:
        return None
    read, commit = steps[reads[0]], steps[commits[-1]]
    if failure.kind in ("stale-commit", "lost-update"):
        read.role, commit.role = "read", "commit"
    between = [at for at in range(reads[0], commits[-1]) if steps[at].lane != commit.lane]
    changing = [at for at in between if steps[at].changes]
    # A commit that was stale as it began owes that to a step before it.
    early = [at for at in changing or between if at < commits[0]]
    writes = [steps[at] for at in early or changing or between]
    if writes:
        writes[-1].role = "overwrite"
    return writes[-1] if writes else None
