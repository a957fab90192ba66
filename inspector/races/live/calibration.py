"""Before the search: learns the page's noise, checks that it starts afresh, and finds what rests on what."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from inspector.model.text import show_change
from inspector.model.values import Json
from inspector.races.live.noise import Noise
from inspector.races.live.read_dependencies import ReadDependencies, ask_again, possible_reliance
from inspector.races.live.reusable_page import ReusablePage
from inspector.races.live.run import LaneStep, Run
from inspector.races.live.state_fingerprint import differences
from inspector.races.loading import Race
from inspector.races.shrinking import rotations
from inspector.races.subject import OperationId, Schedule, Stopped

_RESET_ADVICE = "If that is kept on a server, add `reset` steps. If it is noise, `mute` it."

# By write, the reads that it rests on.
Reliances: TypeAlias = dict[OperationId, dict[OperationId, ReadDependencies]]


@dataclass
class Knowledge:
    noise: Noise = field(default_factory=Noise)
    reliances: Reliances = field(default_factory=dict)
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

    def note(self, deed: LaneStep) -> None:
        if deed.accepted or deed.outcome == "waiting":
            self.ran.add(deed.operation)
        else:
            self.obstacles.setdefault(deed.operation, deed.error or str(deed.outcome))
        if deed.changed:
            self.seen_acting.add(deed.operation)
        self.writes_to_a_server |= deed.sent_a_write


class Calibration:
    def __init__(self, race: Race, table: ReusablePage, knowledge: Knowledge) -> None:
        self._race, self._table, self._knowledge = race, table, knowledge
        self._noise = knowledge.noise

    async def prepare(self) -> None:
        orders = rotations(list(self._race.lanes))
        takes = [await self.repeat((), order) for order in orders]
        for first, lane in enumerate(self._race.lanes):
            # By preference in the order that starts with it, unless it needs another lane to have gone.
            successes = [sum(d.accepted for d in _deeds_of(run, lane)) for run, _ in takes]
            best = first if successes[first] == max(successes) else successes.index(max(successes))
            await self._study(lane, orders[best], *takes[best])

    async def repeat(self, schedule: Schedule, order: Sequence[str] = ()) -> tuple[Run, Json]:
        """Plays one schedule until it is clear what is noise. Stops the search if more than that differs."""
        (run, first), (_, second) = await self._take(schedule, order), await self._take(schedule, order)
        if self._noise.mask(first) != self._noise.mask(second):
            _, third = await self._take(schedule, order)
            self._noise.learn([first, second, third])
            self._require_same(first, second)
            self._require_same(second, third)
        self._noise.note_steady(first)
        return run, first

    async def _take(
        self, schedule: Schedule, order: Sequence[str], pairs: Reliances | None = None
    ) -> tuple[Run, Json]:
        """With `pairs`, the reads are made again around the writes that may rest on them."""
        run = await self._table.fresh(self._race, self._noise)
        states, entries = [run.state], iter(schedule)
        while movable := run.movable:
            lane = next(each for lanes in (entries, order, movable) for each in lanes if each in movable)
            await self._before_write(run, (pairs or {}).get(run.upcoming(lane) or ("", 0), {}))
            for deed in await run.advance(lane):
                await self._after_write(run, (pairs or {}).get(deed.operation, {}))
            states.append(run.state)
        for deed in run.deeds.values():
            self._knowledge.note(deed)
        results = [{"outcome": deed.outcome, "result": deed.result} for deed in run.deeds.values()]
        return run, {"states": states, "results": results}

    async def _before_write(self, run: Run, reads: dict[OperationId, ReadDependencies]) -> None:
        for read, reliance in reads.items():
            if not run.deeds[read].accepted:
                continue
            once, twice = await ask_again(run, run.deeds[read]), await ask_again(run, run.deeds[read])
            if once and twice:
                reliance.restless, reliance.before_write = once.differs_from(twice), twice
            run.look()

    async def _after_write(self, run: Run, reads: dict[OperationId, ReadDependencies]) -> None:
        for read, reliance in reads.items():
            if before := reliance.before_write:
                after = await ask_again(run, run.deeds[read])
                changed = set(before.words) if after is None else before.differs_from(after)
                reliance.touched = changed - reliance.restless

    async def _study(self, lane: str, order: Sequence[str], plain: Run, take: Json) -> None:
        deeds = _deeds_of(plain, lane)
        pairs: Reliances = {}
        for end, write in enumerate(deeds):
            for start, read in enumerate(deeds[:end]):
                if reliance := possible_reliance(write, read, deeds[start + 1 : end]):
                    pairs.setdefault(write.operation, {})[read.operation] = reliance
        if not pairs:
            return
        _, probed = await self._take((), order, pairs)
        unaltered = self._noise.mask(probed) == self._noise.mask(take)
        for operation, reads in pairs.items():
            real = {read: each for read, each in reads.items() if each.parts or each.touched}
            self._knowledge.reliances[operation] = real
            self._knowledge.harmless |= {
                read for read, each in real.items() if unaltered and not each.restless
            }
            if not plain.deeds[operation].changed and any(each.touched for each in real.values()):
                self._knowledge.unseen_writes.add(operation)

    def _require_same(self, one: Json, other: Json) -> None:
        redactor = self._table.stage.inspector.recording.redactor
        ours, theirs = self._noise.mask(one), self._noise.mask(other)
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


def _deeds_of(run: Run, lane: str) -> list[LaneStep]:
    return [deed for deed in run.deeds.values() if deed.operation[0] == lane]


def _first_difference(one: Json, other: Json) -> str:
    return next((f" at {each.path} ({show_change(each, 120)})" for each in differences(one, other)), "")
