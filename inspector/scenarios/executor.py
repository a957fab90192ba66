"""Runs steps one at a time on a page that is already open."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from inspector.analysis.tool_results import unwrap
from inspector.core.inspector import Inspector
from inspector.model.calls import Call
from inspector.model.errors import InputError, InspectorError, SetupError, SiteError
from inspector.model.text import printable, shorten, show_value
from inspector.model.values import MISSING, REDACTED, Json, Secret
from inspector.scenarios.expectations import ExpectationChecker, FailedExpectation, StateBefore
from inspector.scenarios.format import CALLS, Expect, Step
from inspector.scenarios.http_step import send
from inspector.scenarios.matchers import compile_pattern
from inspector.scenarios.references import Scope, as_text
from inspector.scenarios.scenario import PlacedStep, StepResult

_NOTHING_EXPECTED = Expect()
# The core's advice names the command line's flags; a step has keys for the same.
_FLAG_ADVICE = {"--force sends them.": "`force: true` sends them.", "with --frame.": "with `frame:`."}


class _OpenCall(NamedTuple):
    number: int
    before: StateBefore | None


def _remark_on(call: Call | None, failure: FailedExpectation) -> str:
    if call and call.ok and not call.changes and failure.at[:1] in (("state",), ("changes",)):
        return f"\n{call.tool} answered {show_value(unwrap(call.result))}, and changed nothing."
    return ""


class Executor:
    """Holds what steps hand on to later ones: saved results and open calls."""

    def __init__(self, inspector: Inspector, environment: Mapping[str, str] | None = None) -> None:
        self.inspector = inspector
        self.scope = Scope(inspector.recording.redactor.learn, environment)
        self.checker = ExpectationChecker(inspector, self.scope)
        self._calls: dict[str, _OpenCall] = {}
        # The steps of background calls whose outcome no step has looked at.
        self.unattended: set[int] = set()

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
            with self._allowing(step.timeout):
                failure = await self._perform(placed, result)
            if failure is not None:
                result.passed, result.message = False, failure.explain().strip()
                result.message += _remark_on(result.call, failure)
                result.line = placed.line_of(("expect", *failure.at)) if failure.at else placed.line
        except InspectorError as error:
            result.passed, result.message, result.broken = False, str(error), isinstance(error, SetupError)
            for flag, key in _FLAG_ADVICE.items():
                result.message = result.message.replace(flag, key)
        except re.error as error:
            result.passed, result.message = False, f"$pattern is not a regular expression: {error}."
        result.label = recording.redactor.redact_value(result.label)
        if not result.passed:
            result.message = printable(
                self.scope.hide_short_secrets(recording.redactor.scrub(result.message))
            )
        result.ms = (time.perf_counter() - began) * 1000
        return result

    async def _perform(self, placed: PlacedStep, result: StepResult) -> FailedExpectation | None:
        step, expect, before = placed.step, placed.step.expect or _NOTHING_EXPECTED, None
        if step.action in ("await", "cancel"):
            before = self._open_call(step).before
        stays_open = step.background or expect.outcome == "waiting"
        if before is None and (expect.unchanged or expect.changes is not None or stays_open):
            await self.inspector.refresh()
            before = self.checker.remember()
        if step.action in CALLS:
            failures = await self._call(step, expect, result, before)
        elif step.http:
            failures = await self._http(step, expect)
        else:
            result.recorded, failures = await self._gesture(step), iter(())
        for number in result.recorded:
            self.checker.origins.setdefault(number, f"`{step.label}` at {placed.file.name}:{placed.line}")
        if failure := next(failures, None):
            return failure
        if placed.then_reload:
            result.recorded = await self.inspector.reload()
        if step.expect is None:
            return None
        return await self.checker.check(expect, self.inspector.settings.timeout, before)

    async def _call(
        self, step: Step, expect: Expect, result: StepResult, before: StateBefore | None
    ) -> Iterator[FailedExpectation]:
        inspector, resolve = self.inspector, self.scope.resolve
        if step.call:
            tool, frame = self.scope.resolve_text(step.call), resolve(step.frame)
            number = await inspector.start_call(tool, resolve(step.args), frame=frame, force=step.force)
            if step.save:
                self._calls[step.save] = _OpenCall(number, before)
        else:
            number = self._open_call(step).number
        result.recorded = [number]
        if step.background and expect.outcome is None:
            self.unattended.add(number)
            inspector.recording.commit()
            return iter(())
        self.unattended.discard(number)
        if step.cancel:
            call = await inspector.cancel(number)
        else:
            waits_it_out = bool(step.await_) and not step.submit and expect.outcome != "waiting"
            call = await inspector.wait(number, through_waiting=waits_it_out)
            if step.submit and call.outcome == "waiting":
                call = await inspector.submit(number)
        result.call = call
        name = step.save if step.call else step.operand
        real = unwrap(inspector.real_result(number)) if name or step.expect or step.capture else None
        if name:
            self.scope.save(name, real, unwrap(call.result))
        return self._judge_call(step, expect, call, real)

    def _judge_call(self, step: Step, expect: Expect, call: Call, real: Json) -> Iterator[FailedExpectation]:
        wanted = expect.outcome or ("cancelled" if step.cancel else None)
        if wanted is None and expect.error is not MISSING:
            fits, wanted_text = call.outcome in ("failed", "rejected"), "failed or rejected"
        else:
            fits, wanted_text = (call.outcome == wanted if wanted else call.ok), wanted or "completed"
        if not fits:
            detail = (
                shorten(call.error, 1000) if call.error else call.result and show_value(unwrap(call.result))
            )
            message = f"outcome: expected {wanted_text}, got {call.outcome}" + (
                f": {detail}" if detail else ""
            )
            if call.outcome == "waiting":
                message += "\nAdd `submit: true` for a form, or `background: true` and a person's step."
            yield FailedExpectation(("outcome",) if expect.outcome else (), message.strip)
        if step.capture:
            self._capture(step, real, unwrap(call.result))
        yield from self.checker.compare(
            ("result",), "result", expect.result, real, lambda: unwrap(call.result)
        )
        if expect.error is not MISSING:
            error = self.inspector.real_error(call.step) or call.error
            yield from self.checker.compare(("error",), "error", expect.error, error, lambda: call.error)

    async def _http(self, step: Step, expect: Expect) -> Iterator[FailedExpectation]:
        assert step.http is not None
        status, body = await send(self.inspector, step.http, self.scope)
        shown = self.inspector.recording.redactor.redact_value(body)
        if step.save:
            self.scope.save(step.save, body, shown)
        if expect.status is MISSING and status >= 400:
            raise SiteError(f"The server answered {status}: {show_value(shown)}")
        self._capture(step, body, shown)
        return iter(
            [
                *self.checker.compare(("status",), "status", expect.status, status, lambda: status),
                *self.checker.compare(("result",), "result", expect.result, body, lambda: shown),
            ]
        )

    def _capture(self, step: Step, real: Json, shown: Json) -> None:
        for name, pattern in step.capture.items():
            found = compile_pattern(pattern).search(as_text(real))
            if found is None:
                raise SiteError(f"capture: {name}: {show_value(pattern)} is not in {show_value(shown)}")
            text = found[1 if found.re.groups else 0] or ""
            self.scope.save(name, text, text if text in as_text(shown) else REDACTED)

    async def _gesture(self, step: Step) -> list[int]:
        inspector, scope = self.inspector, self.scope
        if step.action in ("expect", "caption"):
            return []
        operand, value, frame = (
            scope.resolve_text(step.operand),
            scope.resolve(step.value),
            scope.resolve(step.frame),
        )
        if isinstance(value, Secret):
            inspector.recording.redactor.known.learn_shown(value)
        match step.action:
            case "click":
                return await inspector.click(operand, frame=frame)
            case "fill":
                return await inspector.fill(operand, as_text(value), frame=frame)
            case "select":
                options = [as_text(each) for each in value] if isinstance(value, list) else as_text(value)
                return await inspector.select(operand, options, frame=frame)
            case "check":
                return await inspector.check(operand, value not in (False, "false"), frame=frame)
            case "press":
                key, selector = (operand, "") if value is None else (as_text(value), operand)
                return await inspector.press(key, selector, frame=frame)
            case "goto":
                return await inspector.goto(operand)
            case "reload":
                return await inspector.reload()
        raise InputError("An `include` is spelled out when its file is read, and cannot be run.")

    def _open_call(self, step: Step) -> _OpenCall:
        if step.operand not in self._calls:
            raise InputError(f"The call saved as {step.operand!r} was never started.")
        return self._calls[step.operand]

    @contextmanager
    def _allowing(self, timeout: float | None) -> Iterator[None]:
        if timeout is None:
            yield
            return
        settings = self.inspector.settings
        usual, settings.timeout = settings.timeout, timeout
        try:
            yield
        finally:
            settings.timeout = usual
