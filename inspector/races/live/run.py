"""One load of the page, on which the lanes are moved one at a time."""

import asyncio
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field

from inspector.analysis.tool_results import unwrap
from inspector.core.page.scheduling_control import SchedulingControl, Standing
from inspector.model.calls import Call
from inspector.model.errors import InputError, SetupError
from inspector.model.paths import PathPatterns
from inspector.model.values import Json
from inspector.races.live.noise import Noise
from inspector.races.live.state_fingerprint import differences, fingerprint, unmuted
from inspector.races.loading import Race
from inspector.races.report import Move
from inspector.races.subject import OperationId, Schedule
from inspector.scenarios.executor import Executor
from inspector.scenarios.format import Step
from inspector.scenarios.scenario import PlacedStep, StepResult

# Past this many, a step is taken to be polling or animating, and runs on to its end.
MOST_POINTS_IN_A_STEP = 12
_LOOK_AGAIN_SECONDS = 0.01
# A call that holds nothing and stays silent for this long is waiting for another lane, as on a lock.
_BLOCKED_SECONDS = 0.3
_MOST_CHANGES_KEPT = 20


@dataclass
class LaneStep:
    """One step of a lane, from its start."""

    operation: OperationId
    placed: PlacedStep
    # The length of the schedule when it began.
    began: int
    # How things stood at each of its moves. A paused call may remember any of that.
    seen: list[Hashable] = field(default_factory=list)
    task: asyncio.Task[StepResult] | None = None
    held: str | None = None
    blocked: bool = False
    outcome: str | None = None
    error: str | None = None
    call: Call | None = None
    # With real values.
    args: Json = None
    result: Json = None
    read_only: bool = False
    changed: bool = False
    # Another lane moved while it was paused, or it ran while another was.
    overlapped: bool = False

    @property
    def ended(self) -> bool:
        return self.outcome not in (None, "waiting") and not self.held

    @property
    def accepted(self) -> bool:
        return self.outcome in ("completed", "navigated") and "STATE_CHANGED" not in str(self.result)

    @property
    def sent_a_write(self) -> bool:
        requests = self.call.requests if self.call else []
        return any(each.method not in ("GET", "HEAD") and 0 < (each.status or 0) < 400 for each in requests)


class Run:
    def __init__(self, race: Race, stage: SchedulingControl, executor: Executor, noise: Noise) -> None:
        self.stage, self.inspector, self.executor, self.noise = stage, stage.inspector, executor, noise
        self.schedule: Schedule = ()
        self.moves: tuple[Move, ...] = ()
        self.deeds: dict[OperationId, LaneStep] = {}
        self.muted = PathPatterns.of(self.inspector.settings.mute)
        self._remaining = {lane: list(steps.items()) for lane, steps in race.lanes.items()}
        self.look()

    @property
    def paused(self) -> dict[str, LaneStep]:
        return {deed.operation[0]: deed for deed in self.deeds.values() if not deed.ended}

    @property
    def movable(self) -> tuple[str, ...]:
        paused = self.paused
        return tuple(
            lane
            for lane, steps in self._remaining.items()
            if (paused[lane].held if lane in paused else steps)
        )

    def upcoming(self, lane: str) -> OperationId | None:
        """None while the lane is inside a step."""
        return None if lane in self.paused else (lane, self._remaining[lane][0][0])

    def look(self) -> None:
        self.state: dict[str, Json] = unmuted(self.inspector.read("$"), self.muted)
        self.steady_state: dict[str, Json] = self.noise.mask(self.state)
        self.world = fingerprint([self.steady_state, sorted(tool.name for tool in self.inspector.tools)])

    def answer_of(self, result: Json) -> Json:
        """`mute: [result.took]` leaves a part of every result out."""
        return unmuted(result, self.muted.enter("result"))

    async def advance(self, lane: str, *, trusting: bool = False) -> list[LaneStep]:
        """Returns the steps that ended. With `trusting`, a person's step is known to be possible."""
        paused, state, world = self.paused, self.state, self.world
        deed = paused.get(lane) or await self._begin(lane, trusting)
        if lane in paused:
            await self.stage.release(lane, last=len(deed.seen) >= MOST_POINTS_IN_A_STEP)
        deed.seen.append((world, *map(self.schedule.count, self._remaining)))
        involved = list((paused | {lane: deed}).values())
        await self._rest(involved)
        self.look()
        deed.changed |= self.world != world
        for each in involved if len(involved) > 1 else ():
            each.overlapped = True
        self.schedule = (*self.schedule, lane)
        self.moves = (*self.moves, self._describe(deed, state))
        return [each for each in involved if each.ended]

    def abandon(self) -> None:
        for deed in self.deeds.values():
            if deed.task:
                deed.task.cancel()

    async def _begin(self, lane: str, trusting: bool) -> LaneStep:
        index, placed = self._remaining[lane].pop(0)
        deed = self.deeds[lane, index] = LaneStep((lane, index), placed, len(self.schedule))
        step = placed.step
        deed.error, _ = await asyncio.gather(self._obstacle(deed, trusting), self.stage.move(lane))
        if deed.error:
            deed.outcome = "unavailable"
            return deed
        if step.call and not step.save:
            # Only a saved call can be awaited, should it come to wait for a person.
            step = Step.model_validate(step.model_dump(exclude_defaults=True) | {"save": _name_of(deed)})
        deed.task = asyncio.create_task(self.executor.run(PlacedStep(step, placed.file, placed.line)))
        await asyncio.wait([deed.task], timeout=_LOOK_AGAIN_SECONDS if step.call else None)
        return deed

    async def _obstacle(self, deed: LaneStep, trusting: bool) -> str | None:
        """In some orders a step's tool or button has gone. That is a refusal, and no reason to wait."""
        step, scope = deed.placed.step, self.executor.scope
        try:
            subject, frame, deed.args = map(scope.resolve, (step.subject, step.frame, step.args or {}))
        except InputError as missing:
            return str(missing)
        if step.call:
            tools = [tool for tool in self.inspector.tools if tool.name == subject]
            deed.read_only = any(tool.read_only for tool in tools)
            return None if tools else f"{step.call} is not on offer"
        has_element = step.click or step.fill or step.select or step.check or (step.press and step.value)
        return await self.stage.obstacle_to(str(subject), frame) if has_element and not trusting else None

    async def _rest(self, deeds: list[LaneStep]) -> None:
        """Until each of these has ended, is held, or waits for another lane."""
        clock, lanes = asyncio.get_running_loop().time, [deed.operation[0] for deed in deeds]
        patience, waiting = clock() + _BLOCKED_SECONDS, [deed for deed in deeds if deed.outcome == "waiting"]
        while True:
            for deed in deeds:
                self._collect(deed)
            standings = await self.stage.rest(lanes)
            anything_held = any(standing.held for standing in standings)
            busy = []
            for deed, standing in zip(deeds, standings, strict=True):
                deed.held = standing.held
                may_block = anything_held and (deed.blocked or clock() > patience)
                if deed.task and not _is_paused(standing, may_block=may_block):
                    busy.append(deed.task)
            if not busy and waiting:
                # This move may have answered their question.
                busy, waiting = [self._look_in_on(deed) for deed in waiting], []
            if not busy:
                break
            await asyncio.wait(busy, timeout=_LOOK_AGAIN_SECONDS)
        for deed in deeds:
            deed.blocked = deed.task is not None and not deed.held

    def _look_in_on(self, deed: LaneStep) -> asyncio.Task[StepResult]:
        keys = {
            "await": _name_of(deed),
            "capture": deed.placed.step.capture,
            "expect": {"outcome": "waiting"},
        }
        deed.task = asyncio.create_task(self.executor.run(PlacedStep(Step.model_validate(keys))))
        deed.outcome = None
        return deed.task

    def _collect(self, deed: LaneStep) -> None:
        if deed.task is None or not deed.task.done():
            return
        result, deed.task = deed.task.result(), None
        if result.broken:
            raise SetupError(result.message)
        if (call := result.call) is None:
            deed.outcome, deed.error = (
                ("completed", None) if result.passed else ("unavailable", result.message)
            )
            return
        deed.call, deed.outcome, deed.error = call, call.outcome, call.error
        with suppress(InputError):
            deed.result = self.answer_of(unwrap(self.inspector.real_result(call.step)))

    def _describe(self, deed: LaneStep, before: dict[str, Json]) -> Move:
        redactor = self.inspector.recording.redactor
        changed = before != self.state
        changes = (
            differences(redactor.redact_state(before), redactor.redact_state(self.state)) if changed else []
        )
        waits_for = deed.held or ("a person" if deed.outcome == "waiting" else "another lane")
        return Move(
            lane=deed.operation[0],
            index=deed.operation[1],
            part=len(deed.seen) - 1,
            label=redactor.scrub(deed.placed.step.label),
            waits_for=None if deed.ended else waits_for,
            outcome=deed.outcome,
            result=(deed.call and unwrap(deed.call.result)) or redactor.scrub(deed.error),
            call=deed.call if deed.ended else None,
            changes=changes[:_MOST_CHANGES_KEPT],
        )


def _is_paused(standing: Standing, *, may_block: bool) -> bool:
    return standing.answering and (standing.held is not None or may_block)


def _name_of(deed: LaneStep) -> str:
    lane, index = deed.operation
    return deed.placed.step.save or f"_{lane.encode(errors='replace').hex()}_{index}"
