"""One load of the page, on which the lanes are moved one at a time."""

import asyncio
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field

from inspector.analysis.tool_results import unwrap
from inspector.core.page.scheduling_control import LaneStatus, SchedulingControl
from inspector.model.calls import Call
from inspector.model.errors import InputError, SetupError
from inspector.model.paths import PathPatterns
from inspector.model.values import Json
from inspector.races.live.run_variance import RunVariance
from inspector.races.live.state_fingerprint import differences, fingerprint, unmuted
from inspector.races.loading import Race
from inspector.races.report import Move
from inspector.races.search_space import OperationId, Schedule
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
    # Secrets are left in these two.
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
        return self.outcome in ("completed", "navigated")

    @property
    def sent_a_write(self) -> bool:
        requests = self.call.requests if self.call else []
        return any(each.method not in ("GET", "HEAD") and 0 < (each.status or 0) < 400 for each in requests)


class PageRun:
    def __init__(
        self, race: Race, scheduler: SchedulingControl, executor: Executor, variance: RunVariance
    ) -> None:
        self.scheduler, self.inspector = scheduler, scheduler.inspector
        self.executor, self.variance = executor, variance
        self.schedule: Schedule = ()
        self.moves: tuple[Move, ...] = ()
        self.steps: dict[OperationId, LaneStep] = {}
        self.muted = PathPatterns.of(self.inspector.settings.mute)
        self._remaining = {lane: list(steps.items()) for lane, steps in race.lanes.items()}
        self.read_state()

    @property
    def paused(self) -> dict[str, LaneStep]:
        return {lane_step.operation[0]: lane_step for lane_step in self.steps.values() if not lane_step.ended}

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

    def read_state(self) -> None:
        self.state: dict[str, Json] = unmuted(self.inspector.read("$"), self.muted)
        self.steady_state: dict[str, Json] = self.variance.mask(self.state)
        self.state_key = fingerprint([self.steady_state, sorted(tool.name for tool in self.inspector.tools)])

    def answer_of(self, result: Json) -> Json:
        """`mute: [result.took]` leaves a part of every result out."""
        return unmuted(result, self.muted.enter("result"))

    async def advance(self, lane: str, *, trusting: bool = False) -> list[LaneStep]:
        """Returns the steps that ended. With `trusting`, a person's step is known to be possible."""
        paused, state, state_key = self.paused, self.state, self.state_key
        lane_step = paused.get(lane) or await self._begin(lane, trusting)
        if lane in paused:
            await self.scheduler.release(lane, last=len(lane_step.seen) >= MOST_POINTS_IN_A_STEP)
        lane_step.seen.append((state_key, *map(self.schedule.count, self._remaining)))
        involved = list((paused | {lane: lane_step}).values())
        await self._rest(involved)
        self.read_state()
        lane_step.changed |= self.state_key != state_key
        for each in involved if len(involved) > 1 else ():
            each.overlapped = True
        self.schedule = (*self.schedule, lane)
        self.moves = (*self.moves, self._describe(lane_step, state))
        return [each for each in involved if each.ended]

    def abandon(self) -> None:
        for lane_step in self.steps.values():
            if lane_step.task:
                lane_step.task.cancel()

    async def _begin(self, lane: str, trusting: bool) -> LaneStep:
        index, placed = self._remaining[lane].pop(0)
        lane_step = self.steps[lane, index] = LaneStep((lane, index), placed, len(self.schedule))
        step = placed.step
        lane_step.error, _ = await asyncio.gather(
            self._obstacle(lane_step, trusting), self.scheduler.move(lane)
        )
        if lane_step.error:
            lane_step.outcome = "unavailable"
            return lane_step
        if step.call and not step.save:
            # Only a saved call can be awaited, should it come to wait for a person.
            step = Step.model_validate(step.model_dump(exclude_defaults=True) | {"save": _name_of(lane_step)})
        lane_step.task = asyncio.create_task(self.executor.run(PlacedStep(step, placed.file, placed.line)))
        await asyncio.wait([lane_step.task], timeout=_LOOK_AGAIN_SECONDS if step.call else None)
        return lane_step

    async def _obstacle(self, lane_step: LaneStep, trusting: bool) -> str | None:
        """In some orders a step's tool or button has gone. That is a refusal, and no reason to wait."""
        step, scope = lane_step.placed.step, self.executor.scope
        try:
            operand, frame, lane_step.args = map(scope.resolve, (step.operand, step.frame, step.args or {}))
        except InputError as missing:
            return str(missing)
        if step.call:
            tools = [tool for tool in self.inspector.tools if tool.name == operand]
            lane_step.read_only = any(tool.read_only for tool in tools)
            return None if tools else f"{step.call} is not on offer"
        must_look = step.has_element and not trusting
        return await self.scheduler.obstacle_to(str(operand), frame) if must_look else None

    async def _rest(self, lane_steps: list[LaneStep]) -> None:
        """Until each of these has ended, is held, or waits for another lane."""
        clock, lanes = asyncio.get_running_loop().time, [lane_step.operation[0] for lane_step in lane_steps]
        patience, waiting = (
            clock() + _BLOCKED_SECONDS,
            [lane_step for lane_step in lane_steps if lane_step.outcome == "waiting"],
        )
        while True:
            for lane_step in lane_steps:
                self._collect(lane_step)
            statuses = await self.scheduler.rest(lanes)
            anything_held = any(status.held for status in statuses)
            busy = []
            for lane_step, status in zip(lane_steps, statuses, strict=True):
                lane_step.held = status.held
                may_block = anything_held and (lane_step.blocked or clock() > patience)
                if lane_step.task and not _is_paused(status, may_block=may_block):
                    busy.append(lane_step.task)
            if not busy and waiting:
                # This move may have answered their question.
                busy, waiting = [self._check_waiting_call(lane_step) for lane_step in waiting], []
            if not busy:
                break
            await asyncio.wait(busy, timeout=_LOOK_AGAIN_SECONDS)
        for lane_step in lane_steps:
            lane_step.blocked = lane_step.task is not None and not lane_step.held

    def _check_waiting_call(self, lane_step: LaneStep) -> asyncio.Task[StepResult]:
        keys = {
            "await": _name_of(lane_step),
            "capture": lane_step.placed.step.capture,
            "expect": {"outcome": "waiting"},
        }
        lane_step.task = asyncio.create_task(self.executor.run(PlacedStep(Step.model_validate(keys))))
        lane_step.outcome = None
        return lane_step.task

    def _collect(self, lane_step: LaneStep) -> None:
        if lane_step.task is None or not lane_step.task.done():
            return
        result, lane_step.task = lane_step.task.result(), None
        if result.broken:
            raise SetupError(result.message)
        if (call := result.call) is None:
            lane_step.outcome, lane_step.error = (
                ("completed", None) if result.passed else ("unavailable", result.message)
            )
            return
        lane_step.call, lane_step.outcome, lane_step.error = call, call.outcome, call.error
        with suppress(InputError):
            lane_step.result = self.answer_of(unwrap(self.inspector.real_result(call.step)))

    def _describe(self, lane_step: LaneStep, before: dict[str, Json]) -> Move:
        redactor = self.inspector.recording.redactor
        changed = before != self.state
        changes = (
            differences(redactor.redact_state(before), redactor.redact_state(self.state)) if changed else []
        )
        waits_for = lane_step.held or ("a person" if lane_step.outcome == "waiting" else "another lane")
        return Move(
            lane=lane_step.operation[0],
            index=lane_step.operation[1],
            part=len(lane_step.seen) - 1,
            label=redactor.scrub(lane_step.placed.step.label),
            waits_for=None if lane_step.ended else waits_for,
            outcome=lane_step.outcome,
            result=(lane_step.call and unwrap(lane_step.call.result)) or redactor.scrub(lane_step.error),
            call=lane_step.call if lane_step.ended else None,
            changes=changes[:_MOST_CHANGES_KEPT],
        )


def _is_paused(status: LaneStatus, *, may_block: bool) -> bool:
    return status.answering and (status.held is not None or may_block)


def _name_of(lane_step: LaneStep) -> str:
    lane, index = lane_step.operation
    return lane_step.placed.step.save or f"_{lane.encode(errors='replace').hex()}_{index}"
