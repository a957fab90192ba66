"""A race file on a real page, as the search sees it."""

import asyncio
import math
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from inspector.races.live.calibration import Knowledge
from inspector.races.live.invariants import broken_invariants
from inspector.races.live.learned_refusals import declined
from inspector.races.live.page_run import MOST_POINTS_IN_A_STEP, LaneStep, PageRun
from inspector.races.live.read_dependencies import ToolAnswer, answer_given, ask_again
from inspector.races.live.reusable_page import ReusablePage
from inspector.races.live.serializability import SerialEndings, cut_step, is_excused
from inspector.races.live.stale_commits import OutdatedRead, judge_write
from inspector.races.live.state_fingerprint import fingerprint
from inspector.races.live.wiped_work import wiped_work
from inspector.races.loading import Race, names_saved, names_used
from inspector.races.report import Failure
from inspector.races.search import fill
from inspector.races.search_space import Budget, OperationId, Position, Schedule, Stopped
from inspector.races.state_graph import StateGraph
from inspector.scenarios.scenario import PlacedStep

# Up to this many orders of whole steps are all played, since state out of sight may change an answer.
_MOST_ORDERS_UNJOINED = 12
# Long enough to move a stopwatch that counts whole seconds.
_STOPWATCH_SECONDS = 1.05


class Diverged(Stopped):
    def __init__(self, schedule: Schedule) -> None:
        message = f"The schedule {', '.join(schedule) or '(a fresh load)'} did not end as it had before."
        super().__init__("unrepeatable", f"{message} The page may be random, or keep state between loads.")
        self.schedule = schedule


@dataclass
class PageSearchSpace:
    race: Race
    pages: Sequence[ReusablePage]
    knowledge: Knowledge
    budget: Budget
    merge: bool = True
    # A step is never cut into, and nothing is judged: this finds the endings that count as right.
    whole_steps: bool = False
    # By state and lane, the state that the move led to, what it broke, and whether it could be made.
    known: dict[Hashable, tuple[Hashable, tuple[Failure, ...], bool]] = field(
        default_factory=dict, init=False
    )
    stale: dict[Hashable, list[OutdatedRead]] = field(default_factory=dict, init=False)
    _endings_known: bool = field(default=False, init=False)
    _finding_endings: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    def __post_init__(self) -> None:
        steps = {(lane, at): each.step for lane, own in self.race.lanes.items() for at, each in own.items()}
        used = set[str]().union(*map(names_used, steps.values()), *map(names_used, self.race.invariants))
        self.endings = SerialEndings(self.knowledge.dependencies)
        self.lanes, self.operations = list(self.race.lanes), list(steps)
        # The results that can matter later. On a page that shows nothing, results are all there is to go by.
        self.remembered = {read for reads in self.knowledge.dependencies.values() for read in reads} | {
            operation
            for operation, step in steps.items()
            if names_saved(step) & used or not self.knowledge.seen_acting
        }

    def players(self) -> list["PagePlayer"]:
        return [PagePlayer(self, page) for page in self.pages]

    def keeping(self, operations: Sequence[OperationId]) -> "PageSearchSpace | None":
        race = narrowed(self.race, operations)
        return None if race is None else replace(self, race=race)

    async def right_endings(self, page: ReusablePage) -> SerialEndings:
        async with self._finding_endings:
            if not self._endings_known:
                self.endings, self._endings_known = await self._find_endings(page), True
        return self.endings

    async def _find_endings(self, page: ReusablePage) -> SerialEndings:
        lengths = [len(steps) for steps in self.race.lanes.values()]
        orders = math.factorial(sum(lengths)) // math.prod(map(math.factorial, lengths))
        serial = replace(self, whole_steps=True, merge=self.merge and orders > _MOST_ORDERS_UNJOINED)
        played = [
            run
            for run in self.knowledge.whole_runs
            if run.steps.keys() == set(self.operations) and not any(s.overlapped for s in run.steps.values())
        ]
        if len(played) < orders:
            await fill(StateGraph(merge=serial.merge), [PagePlayer(serial, page)], self.budget)
        for run in played:
            serial.endings.add(run)
            for step in run.steps.values():
                serial.endings.add_answer(run, step)
        return serial.endings


def narrowed(race: Race, operations: Sequence[OperationId]) -> Race | None:
    """Drops the other steps and the invariants that use them, or returns None if a kept step uses one."""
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
    def __init__(self, space: PageSearchSpace, page: ReusablePage) -> None:
        self._space, self._page, self._knowledge = space, page, space.knowledge
        self._run: PageRun | None = None
        self._position = Position(None, ())
        # For each write under way, what was out of date as it began.
        self._suspected: dict[OperationId, list[OutdatedRead]] = {}

    async def play(self, schedule: Schedule) -> Position:
        while True:
            run = self._run
            if run is None or run is not self._page.run or run.schedule != schedule[: len(run.schedule)]:
                run = await self._restart()
            if run.schedule == schedule:
                return self._position
            lane = schedule[len(run.schedule)]
            if lane not in run.movable:
                raise Diverged(schedule)
            move = self._position.key, lane
            if move not in self._space.stale:
                self._space.stale[move] = await self._stale_reads(run, lane)
            if run is self._page.run:
                await self._advance(run, lane, move)
                if len(run.schedule) == len(schedule):
                    return self._position

    async def _restart(self) -> PageRun:
        run = self._run = await self._page.fresh(self._space.race, self._knowledge.variance)
        self._suspected = {}
        self._position = Position(self._key(run), run.movable)
        if self._space.known.setdefault("start", (self._position.key, (), True))[0] != self._position.key:
            raise Diverged(())
        return run

    async def _advance(self, run: PageRun, lane: str, move: Hashable) -> None:
        space, known = self._space, self._space.known.get(move)
        if operation := run.upcoming(lane):
            self._suspected[operation] = space.stale[move]
        ended = await run.advance(lane, trusting=bool(known and known[2]))
        suspected = [(step, self._suspected.pop(step.operation)) for step in ended]
        for step in ended:
            step.declined = declined(run, step, self._knowledge.usual.get(step.operation))
        for step in run.steps.values():
            if step.outcome:
                self._knowledge.note(step)
            if len(step.seen) > MOST_POINTS_IN_A_STEP:
                label = run.redactor.scrub(step.written.label)
                note = f"Only the first {MOST_POINTS_IN_A_STEP} waits in {label} were cut into."
                self._knowledge.notes[note] = None
        key, lanes = self._key(run), run.movable
        if space.whole_steps:
            lanes = tuple(each for each in lanes if each in run.paused) or lanes
        if known is None:
            possible = run.moves[-1].outcome != "unavailable"
            known = space.known[move] = key, tuple(await self._judge(run, suspected)), possible
        elif known[0] != key:
            raise Diverged(run.schedule)
        self._position = Position(key, lanes, run.moves, known[1])

    def _key(self, run: PageRun) -> Hashable:
        steps = frozenset(
            (
                operation,
                step.outcome,
                fingerprint(run.answer(step)) if operation in self._space.remembered else None,
                () if step.ended else (*step.seen, step.held, bool(self._suspected.get(operation))),
            )
            for operation, step in run.steps.items()
        )
        return run.state_key, steps, is_excused(run), None if self._space.merge else run.schedule

    async def _judge(self, run: PageRun, ended: list[tuple[LaneStep, list[OutdatedRead]]]) -> list[Failure]:
        space, knowledge = self._space, self._knowledge
        steps = [step for step, _ in ended]
        if space.whole_steps:
            for step in steps:
                space.endings.add_answer(run, step)
            if not run.movable:
                space.endings.add(run)
            return []
        failures: list[Failure] = []
        for step, suspected in ended:
            usual = knowledge.usual.get(step.operation)
            if step.refused:
                failures += wiped_work(run, step, knowledge.usual)
            elif step.wrote or step.operation in knowledge.unseen_writes:
                failures += filter(None, (judge_write(run, step, usual, each) for each in suspected))
        failures += await broken_invariants(run, space.race.invariants, steps, knowledge.applied_invariants)
        if is_excused(run):
            return failures
        if not run.movable and (cut := cut_step(run)):
            failures += (await space.right_endings(self._page)).failures(run, cut)
        # While another step is half done, an answer may rightly tell of that.
        for step in () if run.paused else steps:
            if step.cut and step.call and (failure := await self._wrong_answer(run, step)):
                failures.append(failure)
        return failures

    async def _wrong_answer(self, run: PageRun, step: LaneStep) -> Failure | None:
        usual = self._knowledge.usual.get(step.operation)
        if usual and run.answer(usual) == run.answer(step):
            return None
        endings = await self._space.right_endings(self._page)
        failure = endings.wrong_answer(run, step)
        if failure is None or endings.holds_others_data(run, step):
            return failure
        # A call that is cut into takes longer, and may say so. A wrong answer is the same at any speed.
        slower = await self._page.fresh(self._space.race, self._knowledge.variance)
        for number, lane in enumerate(run.schedule, 1):
            if lane not in slower.movable:
                raise Diverged(run.schedule)
            await asyncio.sleep(_STOPWATCH_SECONDS if number == len(run.schedule) else 0)
            await slower.advance(lane)
        return failure if slower.answer(slower.steps[step.operation]) == run.answer(step) else None

    async def _stale_reads(self, run: PageRun, lane: str) -> list[OutdatedRead]:
        """Asks again what the lane's next step rests on. That may use the run up."""
        write, altered = run.upcoming(lane), False
        reads = self._knowledge.dependencies.get(write, {}) if write and not self._space.whole_steps else {}
        state_key, outdated = run.state_key, []
        for operation, dependency in reads.items():
            read = run.steps.get(operation)
            if read is None or not read.accepted or set(run.schedule[read.began :]) == {lane}:
                continue
            believed, now = answer_given(run, read), await ask_again(run, read)
            altered |= operation not in self._knowledge.harmless or now is None or now.value != believed.value
            if now is None:
                note = f"At times {read.written.operand} could not be asked again, and was not judged."
                self._knowledge.notes[note] = None
            elif (stale := dependency.outdated(believed, now)) or dependency.moved(believed, now):
                outdated.append(OutdatedRead(operation, dependency, believed, now, stale))
            run.read_state()
        if altered or run.state_key != state_key:
            self._page.leave()
        by_others = []
        for each in outdated:
            alone = await self._answer_if_alone(run, run.steps[each.read]) or each.believed
            stale = each.stale & alone.differs_from(each.now)
            if stale or each.dependency.moved(alone, each.now):
                by_others.append(each._replace(stale=stale))
        return by_others

    async def _answer_if_alone(self, run: PageRun, read: LaneStep) -> ToolAnswer | None:
        """Returns the answer after only the lane's own later steps, or None if there are none."""
        lane = read.lane
        later = [each for each in run.steps if each[0] == lane and each[1] > read.operation[1]]
        if not later:
            return None
        alone = await self._page.fresh(self._space.race, self._knowledge.variance)
        for each in run.schedule[: read.began]:
            if each in alone.movable:
                await alone.advance(each)
        while lane in alone.movable and not (later[-1] in alone.steps and alone.steps[later[-1]].ended):
            await alone.advance(lane)
        with suppress(KeyError):
            return await ask_again(alone, alone.steps[read.operation])
        return None
