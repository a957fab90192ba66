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
from inspector.model.roots import without_style
from inspector.model.values import Json
from inspector.races.live.run_variance import RunVariance
from inspector.races.live.state_fingerprint import differences, fingerprint, unmuted
from inspector.races.live.step_writes import Span, StepWrites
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
    operation: OperationId
    written: Step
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
    # Another lane moved while it was paused.
    cut: bool = False
    # It ended without an error, but refused in words of its own.
    declined: bool = False
    spans: list[Span] = field(default_factory=list)

    @property
    def lane(self) -> str:
        return self.operation[0]

    @property
    def ended(self) -> bool:
        return self.outcome not in (None, "waiting") and not self.held

    @property
    def accepted(self) -> bool:
        return self.outcome in ("completed", "navigated")

    @property
    def refused(self) -> bool:
        return self.ended and (self.declined or not self.accepted)

    @property
    def writes(self) -> StepWrites:
        return StepWrites(self.spans)

    @property
    def work(self) -> StepWrites:
        """What a step writes before its first wait, it writes whether or not it goes on to refuse."""
        return StepWrites(self.spans[1:] or self.spans)

    @property
    def wrote(self) -> bool:
        return self.changed or self.sent_a_write

    @property
    def sent_a_write(self) -> bool:
        requests = self.call.requests if self.call else []
        return any(each.method not in ("GET", "HEAD") and 0 < (each.status or 0) < 400 for each in requests)


class PageRun:
    def __init__(
        self, race: Race, scheduler: SchedulingControl, executor: Executor, variance: RunVariance
    ) -> None:
        self.scheduler, self.inspector = scheduler, scheduler.inspector
        self.executor, self.variance, self.redactor = executor, variance, self.inspector.recording.redactor
        self.schedule: Schedule = ()
        self.moves: tuple[Move, ...] = ()
        self.steps: dict[OperationId, LaneStep] = {}
        self.muted = PathPatterns.of(self.inspector.settings.mute)
        self._remaining = {lane: list(steps.items()) for lane, steps in race.lanes.items()}
        self.read_state()

    @property
    def paused(self) -> dict[str, LaneStep]:
        return {step.lane: step for step in self.steps.values() if not step.ended}

    @property
    def movable(self) -> tuple[str, ...]:
        paused = self.paused
        return tuple(
            lane
            for lane, steps in self._remaining.items()
            if (paused[lane].held if lane in paused else steps)
        )

    def upcoming(self, lane: str) -> OperationId | None:
        """Returns the lane's next step, or None while it is inside one."""
        return None if lane in self.paused else (lane, self._remaining[lane][0][0])

    def read_state(self) -> None:
        self.state: dict[str, Json] = unmuted(without_style(self.inspector.read("$")), self.muted)
        tools = sorted(tool.name for tool in self.inspector.tools)
        self.state_key = fingerprint([self.variance.mask(self.state), tools])

    def answer_of(self, result: Json) -> Json:
        """`mute: [result.took]` leaves a part of every result out."""
        return unmuted(result, self.muted.enter("result"))

    def answer(self, step: LaneStep) -> Json:
        """Returns the step's result without what differs from run to run."""
        return self.variance.mask(step.result, "result")

    async def advance(self, lane: str, *, trusting: bool = False) -> list[LaneStep]:
        """Returns the steps that ended. With `trusting`, a person's step is known to be possible."""
        paused, state, state_key = self.paused, self.state, self.state_key
        step = paused.get(lane) or await self._begin(lane, trusting)
        if lane in paused:
            await self.scheduler.release(lane, last=len(step.seen) >= MOST_POINTS_IN_A_STEP)
        step.seen.append((state_key, *map(self.schedule.count, self._remaining)))
        involved = list((paused | {lane: step}).values())
        await self._rest(involved)
        self.read_state()
        step.changed |= self.state_key != state_key
        step.spans.append((state, self.state))
        for each in involved if len(involved) > 1 else ():
            each.overlapped = True
            each.cut |= each is not step
        self.schedule = (*self.schedule, lane)
        self.moves = (*self.moves, self._describe(step, state))
        return [each for each in involved if each.ended]

    def abandon(self) -> None:
        for step in self.steps.values():
            if step.task:
                step.task.cancel()

    async def _begin(self, lane: str, trusting: bool) -> LaneStep:
        index, placed = self._remaining[lane].pop(0)
        step = self.steps[lane, index] = LaneStep((lane, index), placed.step, len(self.schedule))
        written = placed.step
        step.error, _ = await asyncio.gather(self._obstacle(step, trusting), self.scheduler.move(lane))
        if step.error:
            step.outcome = "unavailable"
            return step
        if written.call and not written.save:
            # Only a saved call can be awaited, should it come to wait for a person.
            written = Step.model_validate(
                written.model_dump(exclude_defaults=True) | {"save": _name_of(step)}
            )
        step.task = asyncio.create_task(self.executor.run(PlacedStep(written, placed.file, placed.line)))
        await asyncio.wait([step.task], timeout=_LOOK_AGAIN_SECONDS if written.call else None)
        return step

    async def _obstacle(self, step: LaneStep, trusting: bool) -> str | None:
        """In some orders a step's tool or button has gone. That is a refusal, and no reason to wait."""
        written, scope = step.written, self.executor.scope
        try:
            operand, frame, step.args = map(
                scope.resolve, (written.operand, written.frame, written.args or {})
            )
        except InputError as missing:
            return str(missing)
        if written.call:
            tools = [tool for tool in self.inspector.tools if tool.name == operand]
            step.read_only = any(tool.read_only for tool in tools)
            return None if tools else f"{written.call} is not on offer"
        must_look = written.has_element and not trusting
        return await self.scheduler.obstacle_to(str(operand), frame) if must_look else None

    async def _rest(self, steps: list[LaneStep]) -> None:
        """Waits until each of these steps has ended, is held, or waits for another lane."""
        clock, lanes = asyncio.get_running_loop().time, [step.lane for step in steps]
        patience, waiting = clock() + _BLOCKED_SECONDS, [step for step in steps if step.outcome == "waiting"]
        while True:
            for step in steps:
                self._collect(step)
            statuses = await self.scheduler.rest(lanes)
            anything_held = any(status.held for status in statuses)
            busy = []
            for step, status in zip(steps, statuses, strict=True):
                step.held = status.held
                may_block = anything_held and (step.blocked or clock() > patience)
                if step.task and not _is_paused(status, may_block=may_block):
                    busy.append(step.task)
            if not busy and waiting:
                # This move may have answered their question.
                busy, waiting = [self._check_waiting_call(step) for step in waiting], []
            if not busy:
                break
            await asyncio.wait(busy, timeout=_LOOK_AGAIN_SECONDS)
        for step in steps:
            step.blocked = step.task is not None and not step.held

    def _check_waiting_call(self, step: LaneStep) -> asyncio.Task[StepResult]:
        keys = {"await": _name_of(step), "capture": step.written.capture, "expect": {"outcome": "waiting"}}
        step.task = asyncio.create_task(self.executor.run(PlacedStep(Step.model_validate(keys))))
        step.outcome = None
        return step.task

    def _collect(self, step: LaneStep) -> None:
        if step.task is None or not step.task.done():
            return
        result, step.task = step.task.result(), None
        if result.broken:
            raise SetupError(result.message)
        if (call := result.call) is None:
            step.outcome, step.error = (
                ("completed", None) if result.passed else ("unavailable", result.message)
            )
            return
        step.call, step.outcome, step.error = call, call.outcome, call.error
        with suppress(InputError):
            step.result = self.answer_of(unwrap(self.inspector.real_result(call.step)))

    def _describe(self, step: LaneStep, before: dict[str, Json]) -> Move:
        redactor, changes = self.redactor, []
        if before != self.state:
            changes = differences(redactor.redact_state(before), redactor.redact_state(self.state))
        waits_for = step.held or ("a person" if step.outcome == "waiting" else "another lane")
        return Move(
            lane=step.lane,
            index=step.operation[1],
            part=len(step.seen) - 1,
            label=redactor.scrub(step.written.label),
            waits_for=None if step.ended else waits_for,
            outcome=step.outcome,
            result=(step.call and unwrap(step.call.result)) or redactor.scrub(step.error),
            call=step.call if step.ended else None,
            changes=changes[:_MOST_CHANGES_KEPT],
        )


def _is_paused(status: LaneStatus, *, may_block: bool) -> bool:
    return status.answering and (status.held is not None or may_block)


def _name_of(step: LaneStep) -> str:
    lane, index = step.operation
    return step.written.save or f"_{lane.encode(errors='replace').hex()}_{index}"
