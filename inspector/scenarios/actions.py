"""What each kind of step does. `KINDS` in format.py says what each may hold."""

import json
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from typing import cast

from inspector.analysis.tool_results import unwrap
from inspector.core.agent_restrictions import is_confined
from inspector.core.inspector import Inspector
from inspector.model.calls import Call
from inspector.model.errors import InputError, SiteError
from inspector.model.events import GestureKind
from inspector.model.network import NetworkRule
from inspector.model.steps import StepFilter
from inspector.model.text import parse_json_text, shorten, show_value
from inspector.model.urls import resolved
from inspector.model.values import MISSING, REDACTED, Json, Secret
from inspector.scenarios.expectations import ExpectationChecker, FailedExpectation, StateBefore
from inspector.scenarios.format import HttpRequest, Network, Step
from inspector.scenarios.matchers import compile_pattern
from inspector.scenarios.references import Scope, as_text
from inspector.scenarios.scenario import StepResult

_METHOD_AND_URL = re.compile(r"([A-Za-z]+) +(.+)")


class Actions:
    def __init__(
        self,
        inspector: Inspector,
        scope: Scope,
        checker: ExpectationChecker,
        restart: Callable[[], Awaitable[None]],
    ) -> None:
        self._inspector, self._scope, self._compare = inspector, scope, checker.compare
        self._restart = restart
        # Steps that an agent wrote cannot take away the rules that they were started under.
        self._lasting_rules = inspector.network_rules if is_confined() else []
        # By its `save` name, each call's step in the recording and the state that it began in.
        self._calls: dict[str, tuple[int, StateBefore | None]] = {}
        # The steps of background calls whose outcome no step has looked at.
        self.unattended: set[int] = set()

    async def run(
        self, step: Step, result: StepResult, before: StateBefore | None
    ) -> Iterable[FailedExpectation]:
        """Does the step's action, and returns how its answer fell short. Each wait gets `step.timeout`."""
        first = self._inspector.recording.step_count + 1
        if step.kind.is_call:
            return await self._call(step, result, before)
        if step.kind.is_gesture:
            result.recorded = await self._gesture(step)
        elif step.http:
            return await self._http(step, step.http)
        elif step.network is not None:
            await self._network(step.network)
        elif step.restart:
            await self._restart()
            result.recorded = self._inspector.recording.find_steps(StepFilter(kinds=["navigation"]), first)[
                -1:
            ]
        elif step.kind.acts:
            raise InputError(f"An `{step.action}` step cannot be run by itself.")
        return ()

    def saved_call(self, name: str) -> tuple[int, StateBefore | None]:
        if name not in self._calls:
            raise InputError(f"The call saved as {name!r} was never started.")
        return self._calls[name]

    async def _call(
        self, step: Step, result: StepResult, before: StateBefore | None
    ) -> Iterable[FailedExpectation]:
        inspector, resolve, timeout = self._inspector, self._scope.resolve, step.timeout
        if step.call:
            tool, frame, args = as_text(resolve(step.call)), resolve(step.frame), resolve(step.args)
            number = await inspector.start_call(tool, args, frame=frame, force=step.force, timeout=timeout)
            if step.save:
                self._calls[step.save] = number, before
        else:
            number, _ = self.saved_call(step.operand)
        result.recorded = [number]
        if step.background and step.expected.outcome in (None, "any"):
            if step.expected.outcome is None:
                self.unattended.add(number)
            inspector.recording.commit()
            return ()
        self.unattended.discard(number)
        if step.cancel:
            call = await inspector.cancel(number)
        else:
            waits_it_out = bool(step.await_) and not step.submit and step.expected.outcome != "waiting"
            call = await inspector.wait(number, through_waiting=waits_it_out, timeout=timeout)
            if step.submit and call.outcome == "waiting":
                call = await inspector.submit(number, timeout=timeout)
        result.call = call
        name = step.save if step.call else step.operand
        real = unwrap(inspector.real_result(number)) if name or step.expect or step.capture else None
        if name:
            self._scope.save(name, real, unwrap(call.result))
        return self._check_call(step, call, real)

    def _check_call(self, step: Step, call: Call, real: Json) -> Iterator[FailedExpectation]:
        expect, shown = step.expected, unwrap(call.result)
        wanted = expect.outcome or ("cancelled" if step.cancel else None)
        if wanted is None and expect.error is not MISSING:
            fits, wanted_text = call.outcome in ("failed", "rejected"), "failed or rejected"
        else:
            fits, wanted_text = (call.outcome == wanted if wanted else call.ok), wanted or "completed"
        if not fits and wanted != "any":
            message = f"outcome: expected {wanted_text}, got {call.outcome}"
            if call.error or call.result:
                message += f": {shorten(call.error, 1000) if call.error else show_value(shown)}"
            if call.outcome == "waiting":
                message += "\nAdd `submit: true` for a form, or `background: true` and a person's step."
            yield FailedExpectation(("outcome",) if expect.outcome else (), message.strip)
        self._capture(step, real, shown)
        yield from self._compare(("result",), "result", expect.result, real, lambda: shown)
        if expect.error is not MISSING:
            error = self._inspector.real_error(call.step) or call.error
            yield from self._compare(("error",), "error", expect.error, error, lambda: call.error)

    async def _gesture(self, step: Step) -> list[int]:
        operand, value = self._scope.resolve_text(step.operand), self._scope.resolve(step.value)
        if isinstance(value, Secret):
            self._inspector.recording.redactor.known.learn_shown(value)
        if not step.has_element:
            operand, value = "", operand
        elif step.check:
            value = value not in (False, "false")
        else:
            value = list(map(as_text, value)) if step.select and isinstance(value, list) else as_text(value)
        gesture, frame = cast(GestureKind, step.action), self._scope.resolve(step.frame)
        return await self._inspector.perform(gesture, operand, value, frame=frame, timeout=step.timeout)

    async def _network(self, written: Network) -> None:
        listed = (
            [written] if isinstance(written, NetworkRule) else written if isinstance(written, list) else []
        )
        resolve, rules = self._scope.resolve, []
        for rule in listed:
            if rule.body is not None and is_confined():
                raise InputError("Steps that an agent wrote cannot give a `body`, which may hold a script.")
            rules.append(
                rule.model_copy(update={"url": as_text(resolve(rule.url)), "body": resolve(rule.body)})
            )
        if isinstance(written, NetworkRule):
            await self._inspector.add_network_rule(rules[0])
        else:
            await self._inspector.set_network([*self._lasting_rules, *rules])

    async def _http(self, step: Step, request: HttpRequest | str) -> Iterable[FailedExpectation]:
        inspector, scope, expect = self._inspector, self._scope, step.expected
        if isinstance(request, str):
            parts = _METHOD_AND_URL.fullmatch(request)
            request = HttpRequest(method=parts[1], url=parts[2]) if parts else HttpRequest(url=request)
        url = resolved(scope.resolve_text(request.url), inspector.url)
        if not url.lower().startswith(("http://", "https://")):
            raise InputError(f"{request.url} is not an http or https URL.")
        headers = {name.lower(): scope.resolve_text(text) for name, text in request.headers.items()}
        sent = None if request.body is None else scope.resolve_text(request.body)
        if (content := scope.resolve(request.json_body)) is not MISSING:
            sent, headers = json.dumps(content), {"content-type": "application/json"} | headers
        # The server may echo a credential, so the redactor has to know of it first.
        inspector.recording.redactor.redact_value([url, headers, sent])
        method = (request.method or ("GET" if sent is None else "POST")).upper()
        status, body = await inspector.request(method, url, headers=headers, body=sent, timeout=step.timeout)
        with suppress(ValueError):
            body = parse_json_text(body)
        shown = inspector.recording.redactor.redact_value(body)
        if step.save:
            scope.save(step.save, body, shown)
        if expect.status is MISSING and status >= 400:
            raise SiteError(f"The server answered {status}: {show_value(shown)}")
        self._capture(step, body, shown)
        return [
            *self._compare(("status",), "status", expect.status, status, lambda: status),
            *self._compare(("result",), "result", expect.result, body, lambda: shown),
        ]

    def _capture(self, step: Step, real: Json, shown: Json) -> None:
        for name, pattern in step.capture.items():
            found = compile_pattern(pattern).search(as_text(real))
            if found is None:
                raise SiteError(f"capture: {name}: {show_value(pattern)} is not in {show_value(shown)}")
            text = found[1 if found.re.groups else 0] or ""
            self._scope.save(name, text, text if text in as_text(shown) else REDACTED)
