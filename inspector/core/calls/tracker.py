"""Follows each call from its start to its outcome.

Two witnesses report on a call. The adapter sees the real result, the real error and when the page has
settled. The browser sees forms, cancellations and what an agent is told. Neither knows the other's number
for the call, so they are paired by tool and arguments, in order.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from itertools import chain

from inspector.browser import adapter_messages as messages
from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.cdp_records import NativeResponse
from inspector.browser.console_messages import without_own_frames
from inspector.browser.document import Document, DocumentGone
from inspector.core.calls.caller_detection import CallerDetector
from inspector.core.calls.interrupts import RESPONSIVE_SECONDS, Interrupter
from inspector.core.calls.live_call import Ending, LiveCall
from inspector.core.calls.tool_registry import LiveTool, ToolRegistry
from inspector.core.watch.step_attribution import OpenStep, StepAttribution
from inspector.model.calls import Caller, Outcome, Request
from inspector.model.errors import SiteError
from inspector.model.events import CallStarted, CallWaiting, Loss
from inspector.model.settings import Settings
from inspector.model.values import Json

_MOST_REMEMBERED_CALLS = 200
_SUPERSEDED = "A later call to the form took its place."

# Given a call that has settled, returns any further work that has to be done before it ends.
Epilogue = Callable[[LiveCall], Awaitable[None] | None]


class CallTracker:
    def __init__(
        self,
        settings: Settings,
        steps: StepAttribution,
        registry: ToolRegistry,
        tasks: BackgroundTasks,
        interrupter: Interrupter,
        epilogue: Epilogue,
    ) -> None:
        self.open: list[LiveCall] = []
        self.callers = CallerDetector()
        self._recent: deque[LiveCall] = deque(maxlen=_MOST_REMEMBERED_CALLS)
        self._settings = settings
        self._steps = steps
        self._registry = registry
        self._tasks = tasks
        self._interrupter = interrupter
        self._epilogue = epilogue

    def start(self, live: LiveTool, args: Json, timeout: float) -> LiveCall:
        call = self._begin(live.document, live.tool.name, args, "inspector")
        call.timeout = timeout
        call.sending = self._tasks.start(self._send(call))
        self._restart_clock(call)
        return call

    async def cancel(self, call: LiveCall) -> None:
        if not call.ended and call.ending is None:
            await self._interrupt(call, "cancelled", None)
        await call.step.closed.wait()

    async def learn_secret_arguments(self, document: Document, form: str, args: Json) -> None:
        """What is meant for a password field is secret, even if the call fails before it gets there."""
        for name in await document.ask("secretParameters", form) or []:
            if isinstance(value := args.get(str(name)), str | int):
                self._steps.recorder.redactor.learn(str(value))

    def by_step(self, step: OpenStep | None) -> LiveCall | None:
        return next((call for call in self.open if call.step is step), None)

    def by_number(self, step: int) -> LiveCall | None:
        known = chain(reversed(self._recent), self.open)
        return next((call for call in known if call.step.number == step), None)

    def filling(self, document: Document, form: str) -> LiveCall | None:
        """Returns the call for which the browser may be filling in that form right now."""
        return next(
            (call for call in self._to_form(document, form) if not (call.waiting or call.ending)), None
        )

    def form_noticed(self, document: Document, form: str, cause: int) -> None:
        if call := next((call for call in self._to_form(document, form) if call.cause is None), None):
            call.cause = cause
            self._steps.link(call.step, document, cause)
        else:
            self._tasks.start(document.ask("settle", cause))

    def entered(self, document: Document, message: messages.CallEntered) -> None:
        unentered = (call for call in self.open if call.observed and call.cause is None)
        call = _pair(unentered, document, message.tool, message.args)
        if call is None:
            invocation = self.callers.take_invocation(document, message.tool)
            caller = self.callers.caller_of(message.tool, natively=invocation is not None)
            call = self._begin(document, message.tool, message.args, caller)
            call.invocation = invocation
        call.observed, call.cause = True, message.cause
        self._steps.link(call.step, document, message.cause)

    def began_natively(self, document: Document, invocation: str, name: str, args: Json) -> None:
        uninvoked = (call for call in self.open if call.native and call.invocation is None)
        call = _pair(uninvoked, document, name, args)
        live = self._registry.get(document, name)
        if call is None and (live is None or live.observed):
            self.callers.announce(document, name, invocation)
            return
        call = call or self._begin(document, name, args, self.callers.caller_of(name, natively=True))
        call.invocation = invocation

    def answered(self, call: LiveCall, message: messages.Answer) -> None:
        outcome: Outcome = "completed" if message.error is None else "failed"
        stack = without_own_frames(message.stack or "") or None
        call.ending = call.ending or Ending(outcome, message.ms, message.result, message.error, stack)
        call.told = message.told or call.told
        self._supersede_earlier(call)
        self.set_waiting(call, None)

    def answered_natively(self, invocation: str, response: NativeResponse) -> None:
        call = next((call for call in self.open if call.invocation == invocation), None)
        # A tool that answers and then navigates gets two responses.
        if call is None or call.response is not None:
            return
        call.response, call.response_ms = response, call.elapsed_ms
        call.responded.set()
        if response.status == "Canceled":
            self.cancelled(call, response.error)
        elif not call.observed and call.ending is None:
            call.end_as_browser_says(response)
            self.set_waiting(call, None)
            self._tasks.start(self._settle_unobserved(call))

    def navigation_stopped(self, step: OpenStep | None, request: Request) -> None:
        """A form that navigates answers with its next page, and now there will be none."""
        if (call := self.by_step(step)) and call.is_form and call.ending is None:
            if request.failed:
                call.told = None
                call.end_as("failed", f"The form was not delivered: {request}")
            call.end_as("completed")
            self.set_waiting(call, None)
            self._tasks.start(self._settle_unobserved(call))

    def cancelled(self, call: LiveCall, reason: str | None = None) -> None:
        if call.ending is None:
            call.end_as("cancelled", reason or None)
            self._tasks.start(self._interrupt(call, "cancelled", None, abort=False))

    def set_waiting(self, call: LiveCall, reason: str | None) -> None:
        if call.waiting == (reason is not None) or (reason is not None and call.ending):
            return
        call.waiting = call.step.dormant = reason is not None
        self._steps.write(CallWaiting(reason=reason), call.step.number)
        self._restart_clock(call)
        if call.waiting:
            self._supersede_earlier(call)
        call.progressed.set()

    def document_closed(self, document: Document, *, has_successor: bool) -> None:
        for call in [call for call in self.open if call.document is document]:
            call.end_as("navigated")
            if call.waiting:
                # The person left without answering, so the next page is not the call's doing.
                self._finish(call)
                continue
            if has_successor:
                call.step.awaited_frames.add(document.frame_id)
            self._restart_clock(call)
            self._steps.release([call.step])

    def crashed(
        self, calls: Iterable[LiveCall], reason: str, outcome: Outcome = "crashed", loss: Loss | None = None
    ) -> None:
        for call in list(calls):
            call.ending = None if outcome == "crashed" else call.ending
            call.end_as(outcome, reason, loss)
            self._finish(call, settled=False)

    def _to_form(self, document: Document, form: str) -> list[LiveCall]:
        """Returns the open calls to a form, the latest first."""
        same = (call for call in reversed(self.open) if call.document is document and call.name == form)
        return [call for call in same if not call.observed]

    def _supersede_earlier(self, call: LiveCall) -> None:
        """The browser never answers a call that was waiting in a form when the next one came."""
        for earlier in self._to_form(call.document, call.name) if call.is_form else []:
            if earlier.waiting and earlier.step.number < call.step.number:
                self.cancelled(earlier, _SUPERSEDED)

    def _begin(self, document: Document, name: str, args: Json, caller: Caller) -> LiveCall:
        live = self._registry.get(document, name)
        native = document.api == "native" if live is None else live.native
        call = LiveCall(document, name, args, observed=live is None or live.observed, native=native)
        call.is_form = live is not None and live.tool.kind == "declarative"
        if live is None or live.tool.surface != "polyfill":
            call.expect_generic_failure()
        event = CallStarted(
            tool=name,
            args=args,
            tool_id=live.tool.id if live else 0,
            frame=document.url,
            frame_name=document.name,
            caller=caller,
        )
        call.step = self._steps.open(event, lambda: self._on_quiet(call))
        call.step.home = document
        self.open.append(call)
        self._recent.append(call)
        return call

    async def _send(self, call: LiveCall) -> None:
        document = call.document
        try:
            if call.is_form:
                await self.learn_secret_arguments(document, call.name, call.args)
            if not call.observed:
                call.cause = await document.ask("expectCall", call.name)
                self._steps.link(call.step, document, call.cause)
            if call.native:
                call.sent_as = await document.invoke_natively(call.name, call.args)
            elif not await document.ask("invoke", call.name, call.args, call.step.number):
                raise SiteError("Tool not found")
        except SiteError as error:
            # If the tool ran at all, its witnesses say how it ended.
            if call.invocation is None and (call.cause is None or not call.observed) and call.ending is None:
                call.told = None
                call.end_as("failed", str(error))
                await self._settle_unobserved(call)

    async def _settle_unobserved(self, call: LiveCall) -> None:
        with suppress(DocumentGone):
            await call.document.ask("settle", call.cause)
        self._steps.release([call.step])

    def _restart_clock(self, call: LiveCall) -> None:
        """A person may take as long as they like; the tool's own time starts anew after each wait."""
        if call.clock is not None:
            call.clock.cancel()
        timeout = call.timeout or (self._settings.timeout if call.ending else None)
        if timeout is not None and not call.waiting and not call.ended:
            last_part = min(timeout, RESPONSIVE_SECONDS)
            loop = asyncio.get_running_loop()
            call.clock = loop.call_later(timeout - last_part, self._start_last_part, call, timeout)

    def _start_last_part(self, call: LiveCall, timeout: float) -> None:
        """A timer serves until now, since a task for each call would slow all of them down."""
        if call in self.open:
            call.clock = self._tasks.start(self._time_out(call, timeout))

    async def _time_out(self, call: LiveCall, timeout: float) -> None:
        stuck = await self._interrupter.run_out(call, timeout)
        call.clock = None
        if call.response is not None:
            # The adapter's account never came: the page has broken it, or floods us.
            call.end_as_browser_says(call.response)
        await self._interrupt(call, "timeout", f"No answer within {timeout:g} s.", stuck=stuck)

    async def _interrupt(
        self, call: LiveCall, outcome: Outcome, error: str | None, *, abort: bool = True, stuck: bool = False
    ) -> None:
        call.concluding = True
        pending = await self._interrupter.interrupt(call, outcome, error, abort=abort, stuck=stuck)
        if (call.document, call.cause) in call.step.causes:
            self._steps.set_pending(call.step, (call.document, call.cause or 0), pending)
        self._finish(call, settled=outcome != "timeout")

    def _on_quiet(self, call: LiveCall) -> None:
        if call.ending is None or call.concluding:
            return
        call.concluding = True
        remaining = self._epilogue(call)
        if remaining is None:
            self._finish(call)
        else:
            self._tasks.start(self._finish_after(remaining, call))

    async def _finish_after(self, remaining: Awaitable[None], call: LiveCall) -> None:
        try:
            await remaining
        finally:
            self._finish(call)

    def _finish(self, call: LiveCall, *, settled: bool = True) -> None:
        if call.ended or call.ending is None:
            return
        if call.clock is not None:
            call.clock.cancel()
        self.open.remove(call)
        call.waiting = False
        ended = call.conclude(
            self._settings.outcomes.get(call.name), settled=settled and not call.step.pending
        )
        self._steps.write(ended, call.step.number)
        self._steps.close(call.step)
        call.progressed.set()


def _pair(calls: Iterable[LiveCall], document: Document, name: str, args: Json) -> LiveCall | None:
    namesakes = [call for call in calls if call.document is document and call.name == name]
    return next((call for call in namesakes if call.args == args), namesakes[0] if namesakes else None)
