"""A race file on a real page, as the search sees it."""

import asyncio
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from inspector.races.graph import Graph
from inspector.races.live.calibration import Knowledge
from inspector.races.live.invariants import broken_invariants
from inspector.races.live.read_dependencies import (
    Answer,
    answer_given,
    ask_again,
    discrepancies,
    stale_commit,
)
from inspector.races.live.reusable_page import ReusablePage
from inspector.races.live.run import MOST_POINTS_IN_A_STEP, LaneStep, Run
from inspector.races.live.serializability import SerialEndings, cut_step, is_excused
from inspector.races.live.state_fingerprint import fingerprint
from inspector.races.loading import Race, names_saved, names_used
from inspector.races.report import Failure
from inspector.races.search import fill
from inspector.races.subject import Budget, OperationId, Position, Schedule, Stopped
from inspector.scenarios.scenario import PlacedStep


class Diverged(Stopped):
    def __init__(self, schedule: Schedule) -> None:
        message = f"The schedule {', '.join(schedule) or '(a fresh load)'} did not end as it had before."
        super().__init__("unrepeatable", f"{message} The page may be random, or keep state between loads.")
        self.schedule = schedule


@dataclass
class PageSubject:
    race: Race
    tables: Sequence[ReusablePage]
    knowledge: Knowledge
    budget: Budget
    merge: bool = True
    # A step is never cut into, and nothing is judged: this finds the endings that count as right.
    whole_steps: bool = False
    # By state and lane, the state that the move led to, what it broke, and whether it could be made.
    known: dict[Hashable, tuple[Hashable, tuple[Failure, ...], bool]] = field(
        default_factory=dict, init=False
    )
    stale: dict[Hashable, list[Failure]] = field(default_factory=dict, init=False)
    _endings_known: bool = field(default=False, init=False)
    _finding_endings: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    def __post_init__(self) -> None:
        steps = {(lane, at): each.step for lane, own in self.race.lanes.items() for at, each in own.items()}
        used = set[str]().union(*map(names_used, steps.values()), *map(names_used, self.race.invariants))
        self.endings = SerialEndings(self.knowledge.reliances)
        self.lanes, self.operations = list(self.race.lanes), list(steps)
        # The results that can matter later. On a page that shows nothing, results are all there is to go by.
        self.remembered = {read for reads in self.knowledge.reliances.values() for read in reads} | {
            operation
            for operation, step in steps.items()
            if names_saved(step) & used or not self.knowledge.seen_acting
        }

    def players(self) -> list["PagePlayer"]:
        return [PagePlayer(self, table) for table in self.tables]

    def keeping(self, operations: Sequence[OperationId]) -> "PageSubject | None":
        race = narrowed(self.race, operations)
        return None if race is None else replace(self, race=race)

    async def right_endings(self, table: ReusablePage) -> SerialEndings:
        async with self._finding_endings:
            if not self._endings_known:
                serial = replace(self, whole_steps=True)
                await fill(Graph(merge=self.merge), [PagePlayer(serial, table)], self.budget)
                self.endings, self._endings_known = serial.endings, True
        return self.endings


def narrowed(race: Race, operations: Sequence[OperationId]) -> Race | None:
    """Without the other steps, and the invariants that refer to them. None if a kept step refers to one."""
    lanes: dict[str, dict[int, PlacedStep]] = {}
    saved = set[str]().union(*(names_saved(placed.step) for placed in (*race.reset, *race.steps)))
    for lane, at in operations:
        placed = lanes.setdefault(lane, {})[at] = race.lanes[lane][at]
        if not names_used(placed.step) <= saved:
            return None
        saved |= names_saved(placed.step)
    return replace(
        race, lanes=lanes, invariants=[each for each in race.invariants if names_used(each) <= saved]
    )


class PagePlayer:
    def __init__(self, subject: PageSubject, table: ReusablePage) -> None:
        self._subject, self._table, self._knowledge = subject, table, subject.knowledge
        self._run: Run | None = None
        self._position = Position(None, ())
        # For each write under way, what was out of date as it began.
        self._suspected: dict[OperationId, list[Failure]] = {}

    async def play(self, schedule: Schedule) -> Position:
        while True:
            run = self._run
            if run is None or run is not self._table.run or run.schedule != schedule[: len(run.schedule)]:
                run = await self._restart()
            if run.schedule == schedule:
                return self._position
            lane = schedule[len(run.schedule)]
            if lane not in run.movable:
                raise Diverged(schedule)
            move = self._position.key, lane
            if move not in self._subject.stale:
                self._subject.stale[move] = await self._stale_reads(run, lane)
            if run is self._table.run:
                await self._advance(run, lane, move)
                if len(run.schedule) == len(schedule):
                    return self._position

    async def _restart(self) -> Run:
        run = self._run = await self._table.fresh(self._subject.race, self._knowledge.noise)
        self._suspected = {}
        self._position = Position(self._key(run), run.movable)
        if self._subject.known.setdefault("start", (self._position.key, (), True))[0] != self._position.key:
            raise Diverged(())
        return run

    async def _advance(self, run: Run, lane: str, move: Hashable) -> None:
        subject, known = self._subject, self._subject.known.get(move)
        if operation := run.upcoming(lane):
            self._suspected[operation] = subject.stale[move]
        ended = await run.advance(lane, trusting=bool(known and known[2]))
        suspected = [(deed, self._suspected.pop(deed.operation)) for deed in ended]
        for deed in run.deeds.values():
            if deed.outcome:
                self._knowledge.note(deed)
            if len(deed.seen) > MOST_POINTS_IN_A_STEP:
                label = run.inspector.recording.redactor.scrub(deed.placed.step.label)
                self._knowledge.notes[
                    f"Only the first {MOST_POINTS_IN_A_STEP} waits in {label} were cut into."
                ] = None
        key, lanes = self._key(run), run.movable
        if subject.whole_steps:
            lanes = tuple(each for each in lanes if each in run.paused) or lanes
        if known is None:
            possible = run.moves[-1].outcome != "unavailable"
            known = subject.known[move] = key, tuple(await self._judge(run, suspected)), possible
        elif known[0] != key:
            raise Diverged(run.schedule)
        self._position = Position(key, lanes, run.moves, known[1])

    def _key(self, run: Run) -> Hashable:
        deeds = frozenset(
            (
                operation,
                deed.outcome,
                fingerprint(run.noise.mask(deed.result, "result"))
                if operation in self._subject.remembered
                else None,
                () if deed.ended else (*deed.seen, deed.held, bool(self._suspected.get(operation))),
            )
            for operation, deed in run.deeds.items()
        )
        return run.world, deeds, is_excused(run), None if self._subject.merge else run.schedule

    async def _judge(self, run: Run, ended: list[tuple[LaneStep, list[Failure]]]) -> list[Failure]:
        subject, knowledge = self._subject, self._knowledge
        if subject.whole_steps:
            if not run.movable:
                subject.endings.add(run)
            return []
        failures = [
            failure
            for deed, suspected in ended
            if deed.accepted
            and (deed.changed or deed.sent_a_write or deed.operation in knowledge.unseen_writes)
            for failure in suspected
        ]
        deeds = [deed for deed, _ in ended]
        failures += await broken_invariants(run, subject.race.invariants, deeds, knowledge.applied_invariants)
        if not run.movable and not is_excused(run) and (cut := cut_step(run)):
            failures += (await subject.right_endings(self._table)).failures(run, cut)
        return failures

    async def _stale_reads(self, run: Run, lane: str) -> list[Failure]:
        """Asks again what the lane's next step rests on. That may use the run up."""
        write, failures, altered = run.upcoming(lane), [], False
        reads = self._knowledge.reliances.get(write, {}) if write and not self._subject.whole_steps else {}
        world, outdated = run.world, []
        for operation, reliance in reads.items():
            read = run.deeds.get(operation)
            if read is None or not read.accepted or set(run.schedule[read.began :]) == {lane}:
                continue
            believed, now = answer_given(run, read), await ask_again(run, read)
            altered |= operation not in self._knowledge.harmless or now is None or now.value != believed.value
            if now is None:
                note = f"At times {read.placed.step.subject} could not be asked again, and was not judged."
                self._knowledge.notes[note] = None
            elif spots := reliance.outdated(believed, now):
                outdated.append((read, believed, now, spots))
            run.look()
        if altered or run.world != world:
            self._table.leave()
        for read, believed, now, spots in outdated:
            alone = await self._answer_if_alone(run, read) or believed
            if write and (spots := spots & alone.differs_from(now)):
                writer = self._subject.race.lanes[lane][write[1]].step.subject
                failures.append(stale_commit(run, read, write, writer, discrepancies(spots, believed, now)))
        return failures

    async def _answer_if_alone(self, run: Run, read: LaneStep) -> Answer | None:
        """What the lane's own later steps do to the answer. None if there are none."""
        lane = read.operation[0]
        later = [each for each in run.deeds if each[0] == lane and each[1] > read.operation[1]]
        if not later:
            return None
        alone = await self._table.fresh(self._subject.race, self._knowledge.noise)
        for each in run.schedule[: read.began]:
            if each in alone.movable:
                await alone.advance(each)
        while lane in alone.movable and not (later[-1] in alone.deeds and alone.deeds[later[-1]].ended):
            await alone.advance(lane)
        with suppress(KeyError):
            return await ask_again(alone, alone.deeds[read.operation])
        return None
