"""Before the search, learns what differs between identical runs and which writes rest on which reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from inspector.model.text import show_change
from inspector.model.values import Json
from inspector.races.live.page_run import LaneStep, PageRun
from inspector.races.live.read_dependencies import ReadDependencies, ask_again, possible_dependency
from inspector.races.live.reusable_page import ReusablePage
from inspector.races.live.run_variance import RunVariance
from inspector.races.live.state_fingerprint import differences
from inspector.races.live.wiped_work import things_made
from inspector.races.loading import Race
from inspector.races.search_space import OperationId, Schedule, Stopped
from inspector.races.shrinking import next_lane, rotations

_RESET_ADVICE = "If that is kept on a server, add `reset` steps. If it is noise, `mute` it."

# By write, the reads that it rests on.
Dependencies: TypeAlias = dict[OperationId, dict[OperationId, ReadDependencies]]


@dataclass
class Knowledge:
    variance: RunVariance = field(default_factory=RunVariance)
    dependencies: Dependencies = field(default_factory=dict)
    # Each step as it went when no other lane disturbed it.
    usual: dict[OperationId, LaneStep] = field(default_factory=dict)
    # For each lane, a run in which it went first and the others followed, whole.
    whole_runs: list[PageRun] = field(default_factory=list)
    # Reads that can be made again in the middle of a run without altering it.
    harmless: set[OperationId] = field(default_factory=set)
    # Writes whose effect shows only in what a read answers.
    unseen_writes: set[OperationId] = field(default_factory=set)
    # Steps that changed something that can be seen, and steps that ran at all.
    seen_acting: set[OperationId] = field(default_factory=set)
    ran: set[OperationId] = field(default_factory=set)
    obstacles: dict[OperationId, str] = field(default_factory=dict)
    writes_to_a_server: bool = False
    applied_invariants: set[str] = field(default_factory=set)
    notes: dict[str, None] = field(default_factory=dict)

    def note(self, step: LaneStep) -> None:
        if step.accepted or step.outcome == "waiting":
            self.ran.add(step.operation)
        else:
            self.obstacles.setdefault(step.operation, step.error or str(step.outcome))
        if step.changed:
            self.seen_acting.add(step.operation)
        self.writes_to_a_server |= step.sent_a_write


class Calibration:
    def __init__(self, race: Race, page: ReusablePage, knowledge: Knowledge) -> None:
        self._race, self._page, self._knowledge = race, page, knowledge
        self._variance = knowledge.variance

    async def prepare(self, *, thorough: bool = True) -> None:
        """Unless `thorough` it learns no noise, so what is then found is only a lead."""
        orders, play = rotations(list(self._race.lanes)), self.repeat if thorough else self._sample
        samples = [await play((), order) for order in orders]
        self._knowledge.whole_runs = [run for run, _ in samples]
        for first, lane in enumerate(self._race.lanes):
            # By preference in the order that starts with it, unless it needs another lane to have gone.
            successes = [sum(d.accepted for d in _steps_of(run, lane)) for run, _ in samples]
            best = first if successes[first] == max(successes) else successes.index(max(successes))
            undisturbed = _steps_of(samples[best][0], lane)
            self._knowledge.usual |= {step.operation: step for step in undisturbed if step.accepted}
            await self._find_dependencies(lane, orders[best], *samples[best], thorough=thorough)

    async def repeat(self, schedule: Schedule, order: Sequence[str] = ()) -> tuple[PageRun, Json]:
        """Plays one schedule until it is clear what varies. Stops the search if more than that differs."""
        (run, first), (_, second) = await self._sample(schedule, order), await self._sample(schedule, order)
        if self._variance.mask(first) != self._variance.mask(second):
            _, third = await self._sample(schedule, order)
            self._variance.learn([first, second, third])
            self._require_same(first, second)
            self._require_same(second, third)
        self._variance.note_steady(first)
        return run, first

    async def _sample(
        self, schedule: Schedule, order: Sequence[str], pairs: Dependencies | None = None
    ) -> tuple[PageRun, Json]:
        """With `pairs`, the reads are made again around the writes that may rest on them."""
        run = await self._page.fresh(self._race, self._variance)
        states, entries = [run.state], iter(schedule)
        while movable := run.movable:
            lane = next_lane(movable, entries, order)
            await self._before_write(run, (pairs or {}).get(run.upcoming(lane) or ("", 0), {}))
            for step in await run.advance(lane):
                await self._after_write(run, (pairs or {}).get(step.operation, {}))
            states.append(run.state)
        for step in run.steps.values():
            self._knowledge.note(step)
        results = [{"outcome": step.outcome, "result": step.result} for step in run.steps.values()]
        return run, {"states": states, "results": results}

    async def _before_write(self, run: PageRun, reads: dict[OperationId, ReadDependencies]) -> None:
        for read, dependency in reads.items():
            if not run.steps[read].accepted:
                continue
            once, twice = await ask_again(run, run.steps[read]), await ask_again(run, run.steps[read])
            if once and twice:
                dependency.note_repeat(once, twice)
            run.read_state()

    async def _after_write(self, run: PageRun, reads: dict[OperationId, ReadDependencies]) -> None:
        for read, dependency in reads.items():
            if before := dependency.before_write:
                dependency.note_write(before, await ask_again(run, run.steps[read]))

    async def _find_dependencies(
        self, lane: str, order: Sequence[str], plain: PageRun, sample: Json, *, thorough: bool
    ) -> None:
        steps = _steps_of(plain, lane)
        pairs: Dependencies = {}
        for end, write in enumerate(steps):
            for start, read in enumerate(steps[:end]):
                # Making a thing again says little of whether the first one is stale, and takes runs.
                if not thorough and things_made(read, write):
                    continue
                if dependency := possible_dependency(plain, write, read, steps[start + 1 : end]):
                    pairs.setdefault(write.operation, {})[read.operation] = dependency
        if not pairs:
            return
        _, probed = await self._sample((), order, pairs)
        unaltered = self._variance.mask(probed) == self._variance.mask(sample)
        for operation, reads in pairs.items():
            real = {read: each for read, each in reads.items() if each.is_real}
            self._knowledge.dependencies[operation] = real
            self._knowledge.harmless |= {
                read for read, each in real.items() if unaltered and not each.varying
            }
            if not plain.steps[operation].changed and any(each.touched for each in real.values()):
                self._knowledge.unseen_writes.add(operation)

    def _require_same(self, one: Json, other: Json) -> None:
        redactor = self._page.inspector.recording.redactor
        ours, theirs = self._variance.mask(one), self._variance.mask(other)
        if ours == theirs:
            return
        for at, (state, again) in enumerate(zip(ours["states"], theirs["states"], strict=False)):
            if state != again:
                where = _first_difference(redactor.redact_state(state), redactor.redact_state(again))
                if at == 0:
                    message = f"The page's state does not reset: two fresh loads differ{where}."
                    raise Stopped("no-reset", f"{message} {_RESET_ADVICE}")
                break
        else:
            results = zip(ours["results"], theirs["results"], strict=False)
            differing: Json = next((pair for pair in results if pair[0] != pair[1]), ({}, {}))
            where = _first_difference(*map(redactor.redact_value, differing))
        message = f"The page's state does not reset, or is random: one schedule played twice differs{where}."
        raise Stopped("no-reset", f"{message} {_RESET_ADVICE}")


def _steps_of(run: PageRun, lane: str) -> list[LaneStep]:
    return [step for step in run.steps.values() if step.lane == lane]


def _first_difference(one: Json, other: Json) -> str:
    return next((f" at {each.path} ({show_change(each, 120)})" for each in differences(one, other)), "")
