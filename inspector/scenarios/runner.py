"""Runs one scenario: step by step on an open page, or from start to end on a page of its own."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, SkipValidation

from inspector.analysis.step_effects import call_at, muted_paths, report_across
from inspector.analysis.step_remarks import Badge, badges, error_count
from inspector.browser.launcher import Browser
from inspector.core.diagnostics.messages import distinct, works_only_here
from inspector.core.inspector import Inspector
from inspector.core.project_file import PROJECT_FILE
from inspector.model.diagnostics import Diagnostic
from inspector.model.errors import InputError, InspectorError, SetupError
from inspector.model.events import Note
from inspector.model.settings import Settings
from inspector.model.text import printable
from inspector.scenarios.coverage import Visit, visit_of
from inspector.scenarios.executor import Executor
from inspector.scenarios.format import kind_of_step
from inspector.scenarios.references import Scope
from inspector.scenarios.restart import restart
from inspector.scenarios.scenario import PlacedStep, Scenario, StepResult


class ScenarioResult(BaseModel):
    """Everything in it is redacted."""

    name: str
    file: str
    description: str = ""
    target: str = ""
    passed: bool
    # Why the target could not be opened, if it could not.
    error: str | None = None
    seconds: float = 0
    steps: list[StepResult] = []
    # The labels of the steps that a failure kept from running.
    not_run: list[str] = []
    diagnostics: list[Diagnostic] = []
    recording: str | None = None
    exit_code: int = Field(0, exclude=True)
    visit: SkipValidation[Visit | None] = Field(None, exclude=True)

    model_config = {"arbitrary_types_allowed": True}

    @property
    def failures(self) -> list[StepResult]:
        return [step for step in self.steps if not step.passed]

    @property
    def acting_steps(self) -> list[StepResult]:
        """A call that was started in one step and awaited in another is here once, as the later."""
        return list({step.report.step: step for step in self.steps if step.report.step}.values())

    @property
    def page_error_count(self) -> int:
        return sum(error_count(step.report) for step in self.acting_steps)

    @property
    def badges(self) -> list[Badge]:
        return badges(self.page_error_count)

    @property
    def explanation(self) -> str:
        parts = [f"{self.file}: {self.error}"] if self.error else [step.explanation for step in self.failures]
        parts += [f"{each.severity} ({each.code}): {each.message}" for each in self.diagnostics[:5]]
        parts += [f"Recording: {self.recording}"] if self.recording else []
        return printable("\n".join(parts))


class ScenarioRun:
    """Runs a scenario step by step. After a failure only its teardown is left, and the page stays."""

    def __init__(
        self, scenario: Scenario, inspector: Inspector, environment: Mapping[str, str] | None = None
    ) -> None:
        self.scenario = scenario
        self.results: list[StepResult] = []
        self._inspector = inspector
        self._executor = Executor(inspector, environment)
        self._remaining = deque(scenario.steps)
        self._not_run: list[PlacedStep] = []
        self._began = time.monotonic()
        self._executor.learn_secrets(scenario)

    @property
    def upcoming(self) -> PlacedStep | None:
        return self._remaining[0] if self._remaining else None

    async def step(self) -> StepResult:
        placed = self._remaining.popleft()
        result = await self._executor.run(placed)
        self.results.append(result)
        self._report_if_troubled(result)
        if not result.passed:
            self._note(result)
            self.abandon()
        return result

    def abandon(self) -> None:
        """Leaves only the teardown to run."""
        while self._remaining and self._remaining[0].phase != "teardown":
            self._not_run.append(self._remaining.popleft())

    async def finish(self, on_step: Callable[[StepResult], None] | None = None) -> ScenarioResult:
        while self._remaining:
            result = await self.step()
            if on_step:
                on_step(result)
        return self.summary()

    def summary(self, error: InspectorError | None = None) -> ScenarioResult:
        """`error` is what kept the page from opening."""
        recording, scenario = self._inspector.recording, self.scenario
        self._add_effects()
        failures = [result for result in self.results if not result.passed]
        not_run = [placed.step.label for placed in (*self._not_run, *self._remaining)]
        causes = [each for each in self._inspector.diagnostics if failures and each.severity != "info"]
        summary = ScenarioResult(
            name=scenario.name,
            file=str(scenario.file),
            description=scenario.description,
            target=self._inspector.target,
            passed=not (error or failures or not_run),
            error=str(error) if error else None,
            seconds=time.monotonic() - self._began,
            steps=self.results,
            not_run=recording.redactor.redact_value(not_run),
            diagnostics=distinct([*causes, *works_only_here(recording)]),
            exit_code=error.exit_code if error else max((3 if f.broken else 1 for f in failures), default=0),
        )
        # A value may have turned out to be secret after the step that reported it.
        summary = recording.redactor.scrub(summary)
        summary.visit = None if error else visit_of(recording, summary.target)
        return summary

    def _report_if_troubled(self, result: StepResult) -> None:
        """Whoever watches the run must not see plain success. Any other report can wait for the summary."""
        recording = self._inspector.recording
        if result.call and result.call.settled:
            return
        if any(step.problems or step.unfinished for step in map(recording.step, result.recorded)):
            result.full_report = report_across(recording, result.recorded, muted_paths(recording))

    def _add_effects(self) -> None:
        recording = self._inspector.recording
        muted = muted_paths(recording)
        for result in self.results:
            if not result.recorded or kind_of_step([result.action]).outside_page:
                continue
            if call := result.call:
                is_over = call.settled and call.ok and recording.step(call.step).problems == error_count(call)
                result.full_report = None if is_over else call_at(recording, call.step, muted)
            elif recording.step(result.recorded[0]).kind == "call":
                result.full_report = None
                call = result.call = call_at(recording, result.recorded[0], muted)
                has_failed = not call.ok and call.outcome not in ("running", "waiting")
                if has_failed and result.passed and call.step in self._executor.actions.unattended:
                    result.passed = False
                    result.message = printable(
                        f"It was never awaited, and ended as {call.outcome}: {call.error}"
                    )
            else:
                result.full_report = report_across(recording, result.recorded, muted)
                result.changes = result.full_report.changes

    def _note(self, failure: StepResult) -> None:
        """Whoever opens the recording finds the failure in it."""
        recording = self._inspector.recording
        earlier = (result.recorded[-1] for result in reversed(self.results) if result.recorded)
        if number := next(earlier, recording.step_count):
            note = "\n".join(filter(None, (recording.step(number).note, failure.explanation)))
            with suppress(InspectorError):
                recording.append(Note(text=note), number)
                recording.commit()


def target_of(scenario: Scenario, settings: Settings) -> str:
    if not settings.target:
        raise InputError(
            f"{scenario.file}:1: There is no target. Give `target:` here or in {PROJECT_FILE}, or --target."
        )
    if settings.target == scenario.own_settings.get("target"):
        try:
            Scope(lambda _: None).resolve(settings.target)
        except InputError as error:
            raise InputError(f"{scenario.file}: target: {error}") from None
    return settings.target


async def run_scenario(
    scenario: Scenario,
    settings: Settings | None = None,
    *,
    browser: Browser | None = None,
    record: Path | None = None,
    record_failure: Path | None = None,
    on_step: Callable[[StepResult], None] | None = None,
) -> ScenarioResult:
    """`record` is written as the scenario runs, and `record_failure` afterwards if it has failed."""
    settings = settings or scenario.settings()
    target = target_of(scenario, settings)
    try:
        inspector = Inspector(target, settings, record=record, shared_browser=browser)
    except SetupError as error:
        file = str(scenario.file)
        return ScenarioResult(
            name=scenario.name, file=file, passed=False, error=str(error), exit_code=error.exit_code
        )
    try:
        run = ScenarioRun(scenario, inspector)
        try:
            await restart(inspector)
        except InspectorError as error:
            result = run.summary(error)
        else:
            result = await run.finish(on_step)
            if record_failure and not result.passed:
                inspector.recording.save(record := record_failure, {} if settings.pictures else None)
            result.recording = str(record) if record else None
    except BaseException:
        await inspector.close()
        raise
    try:
        await inspector.close()
    except SetupError as error:
        _add_loss(result, error)
    return result


def _add_loss(result: ScenarioResult, error: SetupError) -> None:
    """Reports that the end of the recording is lost, in place of any promise that it would be written."""
    result.passed, result.exit_code, loss = False, error.exit_code, printable(str(error))
    if unrecorded := [step for step in result.failures if step.unrecorded]:
        for step in unrecorded:
            step.message = loss
    elif result.steps:
        last = result.steps[-1]
        result.steps.append(
            StepResult(passed=False, label="save the recording", message=loss, file=last.file, line=last.line)
        )
    else:
        result.error = result.error or loss
