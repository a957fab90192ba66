"""Runs steps one at a time on a page that is already open."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import cast

from inspector.analysis.tool_results import unwrap
from inspector.core.inspector import Inspector
from inspector.model.calls import Call
from inspector.model.errors import BadArguments, InputError, InspectorError, OptionError, SetupError
from inspector.model.text import printable, show_value
from inspector.scenarios.actions import Actions
from inspector.scenarios.expectations import ExpectationChecker, FailedExpectation
from inspector.scenarios.references import Scope
from inspector.scenarios.scenario import PlacedStep, Scenario, StepResult
from inspector.scenarios.step_expectations import StepChecker


def _remark_on(call: Call | None, failure: FailedExpectation) -> str:
    idle = call and call.ok and call.settled and not (call.changes or call.late_changes or call.interim)
    if call and idle and failure.at[:1] in (("state",), ("changes",)):
        return f"\n{call.tool} answered {show_value(unwrap(call.result))}, and changed nothing."
    return ""


class Executor:
    """Holds what steps hand on to later ones: saved results and open calls."""

    def __init__(self, inspector: Inspector, environment: Mapping[str, str] | None = None) -> None:
        self.inspector = inspector
        self.scope = Scope(inspector.recording.redactor.learn, environment)
        self.checker = ExpectationChecker(inspector, self.scope)
        self.actions = Actions(inspector, self.scope, self.checker, self._restart)
        self._step_checker = StepChecker(inspector, self.scope)
        self._environment = environment

    def learn_secrets(self, scenario: Scenario) -> None:
        """Tells the redactor of the variables now, since the page may show one before a step uses it."""
        for name in (*scenario.variables, *scenario.secrets_in_target):
            with suppress(InputError):
                self.scope.learn_variable(name)

    async def run(self, placed: PlacedStep) -> StepResult:
        """Never raises for what a site or a file did wrong. By its return, the step is in the recording."""
        step, recording, began = placed.step, self.inspector.recording, time.perf_counter()
        result = StepResult(
            passed=True,
            action=placed.step.action,
            label=step.label,
            caption=step.caption,
            file=str(placed.file),
            line=placed.line,
            phase=placed.phase,
        )
        try:
            if failure := await self._act_and_check(placed, result):
                result.passed, result.message = False, failure.explain().strip()
                result.message += _remark_on(result.call, failure)
                result.line = placed.line_of(("expect", *failure.at)) if failure.at else placed.line
        except OptionError as error:
            key = "`force: true`" if isinstance(error, BadArguments) else f"`{error.option}:`"
            result.passed, result.message = False, error.advise(key)
        except InspectorError as error:
            result.passed, result.message, result.broken = False, str(error), isinstance(error, SetupError)
            result.unrecorded = result.broken and recording.failure is not None
        except re.error as error:
            result.passed, result.message = False, f"$pattern is not a regular expression: {error}."
        result.label = recording.redactor.redact_value(result.label)
        if not result.passed:
            result.message = printable(
                self.scope.hide_short_secrets(recording.redactor.scrub(result.message))
            )
        result.ms = (time.perf_counter() - began) * 1000
        return result

    async def _act_and_check(self, placed: PlacedStep, result: StepResult) -> FailedExpectation | None:
        step, expect = placed.step, placed.step.expected
        before = self.actions.saved_call(step.operand)[1] if step.kind.resumes_call else None
        stays_open = step.background or expect.outcome == "waiting"
        if before is None and (expect.unchanged or expect.changes is not None or stays_open):
            await self.inspector.refresh()
            before = self.checker.remember()
        failures = await self.actions.run(step, result, before)
        for number in result.recorded:
            self.checker.origins.setdefault(number, f"`{step.label}` at {placed.file.name}:{placed.line}")
        for failure in failures:
            return failure
        if placed.then_reload:
            result.recorded = await self.inspector.perform("reload", timeout=step.timeout)
        if not step.expect:
            return None
        timeout = step.timeout or self.inspector.settings.timeout
        unmet = await self.checker.check(expect, timeout, before, min(result.recorded, default=None))
        unmet = unmet or await self._step_checker.check(expect, result.recorded, timeout)
        if result.call and not result.call.settled:
            # The verdict may rest on what the call has done since.
            result.call = cast(Call, self.inspector.report(result.call.step))
        return unmet

    async def _restart(self) -> None:
        # A restart runs steps of its own, with an executor.
        from inspector.scenarios.restart import restart

        await restart(self.inspector, self._environment)
