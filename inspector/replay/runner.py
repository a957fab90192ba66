"""Makes a recording's actions again on a live page."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from inspector.analysis.tool_results import unwrap
from inspector.browser.launcher import Browser
from inspector.core.inspector import Inspector
from inspector.core.wait_until import next_commit
from inspector.model import events
from inspector.model.errors import InputError, SiteError
from inspector.model.paths import map_leaves, value_at
from inspector.model.steps import StepFilter
from inspector.model.values import MISSING, REDACTED, Json
from inspector.replay.plan import Plan
from inspector.replay.recorded_actions import END_OF_LOG, RecordedAction, rules_at
from inspector.replay.report import Difference, ReplayReport, StepPair
from inspector.replay.run_comparison import RunComparison
from inspector.replay.secret_inputs import FromEnvironment, Source

# A page gets as long as it took in the recording, times this, and a little more.
_SLOWER_BY = 3
_GRACE_SECONDS = 1.0

Progress = Callable[[StepPair], None]


def inspector_for(plan: Plan, record: Path | None = None, shared_browser: Browser | None = None) -> Inspector:
    """Returns an unopened inspector whose recording hides the secrets that the plan supplies."""
    if record and plan.recording.path and record.exists() and record.samefile(plan.recording.path):
        raise InputError(f"{record} is the recording that is being replayed. Choose another name.")
    inspector = Inspector(
        plan.target,
        plan.settings,
        record=record,
        shared_browser=shared_browser,
        patient=plan.patient,
        network=rules_at(plan.recording),
    )
    for secret in plan.supplied.values():
        inspector.recording.redactor.learn(secret)
    return inspector


async def replay(
    plan: Plan, inspector: Inspector, *, keep_going: bool = False, progress: Progress = lambda _: None
) -> ReplayReport:
    """`inspector` has just been opened, and stays open. Tools have effects, so a difference ends the run."""
    return await _Replay(plan, inspector, progress).run(keep_going)


class _Replay:
    def __init__(self, plan: Plan, inspector: Inspector, progress: Progress) -> None:
        self._plan = plan
        self._inspector = inspector
        self._progress = progress
        self._comparison = RunComparison(plan.recording, inspector.recording, plan.settings.mute)
        self._report = ReplayReport()
        numbers = [1, *(action.step for action in plan.actions)] if plan.recording.step_count else []
        self._pairs = {number: StepPair(recorded=plan.recording.step(number)) for number in numbers}
        self._actual_steps = {1: 1}
        self._results: dict[int, Json] = {}
        self._waited_for: set[int] = set()
        # Steps that were made, and whose effects have yet to be compared.
        self._unreported: list[int] = []

    async def run(self, keep_going: bool) -> ReplayReport:
        if not self._pairs:
            raise InputError("The recording holds no steps.")
        self._note(await self._compare_start(), 1)
        for action in self._plan.actions:
            if not (self._report.same or keep_going):
                break
            self._note(await self._make_and_compare(action), action.step, settled=not action.busy)
        self._note([], None)
        self._report.pairs = [self._refreshed(number) for number in sorted(self._pairs)]
        self._report.new_ids = self._comparison.equivalence.new_ids
        # A path can be passed over at one step, and differ at another.
        differing = {each.path for pair in self._report.pairs for each in pair.differences}
        self._report.ignored = sorted(self._comparison.ignored - differing)
        return self._report

    async def _compare_start(self) -> list[Difference]:
        actions, comparison = self._plan.actions, self._comparison
        self._advance(actions[0].position - 1 if actions else END_OF_LOG, 1)
        found = await self._until_same(lambda: comparison.of_page(1, everywhere=True), 0)
        if not actions:
            return found
        self._report.began_differently = [each for each in found if each.kind == "state"]
        # A recording that began before the page had offered its tools says nothing against them.
        return [each for each in found if each.kind != "state" and each.recorded != "absent"]

    def _advance(self, until: int, step: int) -> None:
        self._comparison.advance(until, step, self._plan.settings.timeout)

    async def _make_and_compare(self, action: RecordedAction) -> list[Difference]:
        self._advance(action.until, action.step)
        try:
            found = await self._make(action)
        except (SiteError, InputError) as error:
            was = action.ended.outcome if action.ended else self._pairs[action.step].recorded.status
            why = self._inspector.recording.redactor.scrub(str(error))
            return [
                Difference(
                    step=action.step,
                    kind="outcome",
                    path="outcome",
                    recorded=was,
                    actual="not run",
                    detail=why,
                )
            ]
        if action.busy:
            return found
        await self._catch_up()
        if found:
            found += self._comparison.of_page(action.step)
            self._comparison.start_anew()
            return found
        began = self._pairs[action.step].recorded.start
        return await self._until_same(lambda: self._comparison.of_page(action.step), began)

    async def _catch_up(self) -> None:
        """Waits once for each step's work that was over by this point of the recording."""
        for step in self._comparison.steps_behind():
            if step not in self._waited_for:
                self._waited_for.add(step)
                await self._inspector.wait_until_finished(step)

    async def _until_same(self, compare: Callable[[], list[Difference]], began: float) -> list[Difference]:
        """What the page did by itself after a step, it gets the time to do again."""
        took = max(self._comparison.recorded_interval.last_change - began, 0)
        start, timeout = time.monotonic(), self._plan.settings.timeout
        patience = min(took * _SLOWER_BY + _GRACE_SECONDS, timeout)
        while found := compare():
            allowed = timeout if all(map(self._comparison.is_up_to_a_timer, found)) else patience
            if not await next_commit(self._inspector.recording, start + allowed):
                break
        if found:
            # A full reading, in case an observer missed something.
            await self._inspector.parity()
            found = compare()
        self._comparison.start_anew()
        return found

    async def _make(self, action: RecordedAction) -> list[Difference]:
        inspector, event = self._inspector, action.event
        inspector.settings.dialogs = "accept" if any(action.dialog_answers) else "dismiss"
        first = inspector.recording.step_count + 1
        if action.skipped:
            return []
        if action.kind == "reopen":
            await inspector.open()
            self._repeats(action, inspector.recording.find_steps(StepFilter(kinds=["navigation"]), first)[0])
            return []
        if isinstance(event, events.NetworkChanged):
            await self._change_network(event)
            self._repeats(action, inspector.recording.step_count)
            return []
        if isinstance(event, events.Gesture):
            made = await self._act(event, **self._inputs(action))
            self._repeats(action, made[-1] if made else first - 1)
            return []
        if action.kind == "call":
            args = self._typed_secrets(event, self._inputs(action)["args"])
            frame = self._frame_of(event)
            self._repeats(action, await inspector.start_call(event.tool, args, frame=frame, force=True))
        if (step := self._actual_steps.get(action.step)) is None or (action.background and not action.waits):
            return []
        if action.kind == "cancel":
            call = await inspector.cancel(step)
        else:
            call = await inspector.wait(step, through_waiting=action.kind == "await")
        self._results[action.step] = unwrap(inspector.real_result(step))
        ended = events.CallEnded(outcome="waiting", ms=0) if action.background else action.ended
        assert ended is not None
        if action.on_error_page and ended.outcome == call.outcome == "navigated":
            # Such a call's result is read from the page that it led to.
            return []
        return self._comparison.of_call(action.step, ended, call)

    async def _change_network(self, event: events.NetworkChanged) -> None:
        translate = self._comparison.equivalence.urls.translate
        rules = [rule.model_copy(update={"url": translate(rule.url)}) for rule in event.rules]
        if event.adds:
            for rule in rules:
                await self._inspector.add_network_rule(rule)
        else:
            await self._inspector.set_network(rules)

    async def _act(self, event: events.Gesture, selector: str, value: Any) -> list[int]:
        inspector = self._inspector
        if event.gesture == "perform":
            return [(await inspector.call(event.name, value, force=True)).step]
        # A frame with a random name is not there again, and then its element is looked for everywhere.
        is_there = event.frame_name in inspector.recording.latest.state.get("frames", {})
        if event.gesture in ("fill", "press", "check"):
            value = bool(value) if event.gesture == "check" else str(value)
        return await inspector.perform(
            event.gesture, selector, value, frame=event.frame_name if is_there else None
        )

    def _inputs(self, action: RecordedAction) -> dict[str, Json]:
        equivalence = self._comparison.equivalence
        inputs = equivalence.translate(action.inputs)
        inputs = map_leaves(inputs, lambda _, v: equivalence.urls.translate(v) if isinstance(v, str) else v)
        equivalence.mark_as_meant(inputs)
        filled: dict[str, Json] = self._plan.secrets.fill(action.step, inputs, self._supply)
        return filled

    def _supply(self, source: Source) -> Json:
        if isinstance(source, FromEnvironment):
            return self._plan.supplied[source.name]
        value = value_at(self._results.get(source.step), source.segments)
        if value is MISSING:
            raise SiteError(f"It needs a secret that step {source.step} did not return this time.")
        return value

    def _typed_secrets(self, event: events.CallStarted, args: Json) -> Json:
        """A variable is text, but the secret that it stands for may have been a number or an object."""
        tool = next((tool for tool in self._inspector.tools if tool.name == event.tool), None)
        for key, recorded in event.args.items() if isinstance(event.args, dict) else ():
            wanted = value_at(tool and tool.input_schema, ("properties", key, "type"))
            if recorded == REDACTED and wanted in ("number", "integer", "object", "array"):
                with suppress(ValueError, TypeError):
                    args[key] = from_json(args[key])
        return args

    def _frame_of(self, event: events.CallStarted) -> str | None:
        namesakes = [tool for tool in self._inspector.tools if tool.name == event.tool]
        if len(namesakes) < 2:
            return None
        return event.frame_name or next((tool.frame for tool in namesakes if not tool.frame_name), None)

    def _repeats(self, action: RecordedAction, actual_step: int) -> None:
        self._actual_steps[action.step] = actual_step
        self._comparison.repeats[actual_step] = action.step

    def _note(self, differences: list[Difference], step: int | None, *, settled: bool = True) -> None:
        for difference in differences:
            if difference.step not in self._pairs:
                self._pairs[difference.step] = StepPair(recorded=self._plan.recording.step(difference.step))
            self._pairs[difference.step].differences.append(difference)
        if differences and self._report.same:
            self._report.first_difference = min(differences, key=lambda each: each.step)
        self._unreported += [each.step for each in differences] + ([step] if step else [])
        if settled or differences:
            for number in sorted(set(self._unreported)):
                self._progress(self._refreshed(number))
            self._unreported = []

    def _refreshed(self, number: int) -> StepPair:
        pair = self._pairs[number]
        if (actual := self._actual_steps.get(number)) is not None:
            pair.actual = self._inspector.recording.step(actual).model_copy()
        return pair
