"""Follows each call from its start to its outcome.

Two witnesses report on a call. The adapter sees the real result, the real error and when the page has
settled. The browser sees forms, cancellations and what an agent is told. Neither knows the other's number
for the call, so they are paired by tool and arguments, in order.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from inspector.analysis.results import refusal
from inspector.browser import messages
from inspector.browser.document import Document, DocumentGone, NativeResponse
from inspector.browser.tasks import BackgroundTasks
from inspector.core.journal import Journal, OpenStep
from inspector.core.live_call import Ending, LiveCall
from inspector.core.registry import LiveTool, Registry
from inspector.model.calls import Caller, Outcome
from inspector.model.errors import SiteError
from inspector.model.events import CallEnded, CallStarted, CallWaiting
from inspector.model.settings import Settings
from inspector.model.values import Json

# A page that does not answer within this is taken to be stuck in a loop.
_RESPONSIVE_SECONDS = 1.0
_GENERIC_FAILURE = "UnknownError: Tool was executed but the invocation failed."

# Given a call that has settled, returns any further work that has to be done before it ends.
Epilogue = Callable[[LiveCall], Awaitable[None] | None]


class Calls:
    def __init__(
        self,
        settings: Settings,
        journal: Journal,
        registry: Registry,
        tasks: BackgroundTasks,
        epilogue: Epilogue,
    ) -> None:
        self.open: list[LiveCall] = []
        self.blocked_by_dialog = False
        self._settings = settings
        self._journal = journal
        self._registry = registry
        self._tasks = tasks
        self._epilogue = epilogue
        # Calls by others that the browser has reported and the adapter has yet to.
        self._announced: deque[tuple[Document, str, str]] = deque(maxlen=1000)

    def start(self, live: LiveTool, args: Json, timeout: float) -> LiveCall:
        call = self._begin(live.document, live.tool.name, args, "inspector")
        call.timeout = timeout
        self._restart_clock(call)
        self._tasks.start(self._send(call))
        return call

    async def cancel(self, call: LiveCall) -> None:
        if not call.ended and call.ending is None:
            await self._interrupt(call, "cancelled", None)
        await call.step.closed.wait()

    def by_step(self, step: OpenStep | None) -> LiveCall | None:
        return next((call for call in self.open if call.step is step), None)

    def filling(self, document: Document, form: str) -> LiveCall | None:
        """The call for which the browser may be filling in that form right now."""
        return next(
            (call for call in self.to_form(document, form) if not (call.waiting or call.ending)), None
        )

    def to_form(self, document: Document, form: str) -> list[LiveCall]:
        calls = reversed(self.open)
        return [
            call for call in calls if call.document is document and call.name == form and not call.observed
        ]

    def entered(self, document: Document, message: messages.CallEntered) -> None:
        unentered = (call for call in self.open if call.observed and call.cause is None)
        call = _pair(unentered, document, message.tool, message.args)
        if call is None:
            call = self._begin(
                document, message.tool, message.args, "page" if message.in_page else "external"
            )
            if announced := next(
                (each for each in self._announced if each[:2] == (document, call.name)), None
            ):
                self._announced.remove(announced)
                call.invocation = announced[2]
        call.observed, call.cause = True, message.cause
        self._journal.link(call.step, document, message.cause)

    def began_natively(self, document: Document, invocation: str, name: str, args: Json) -> None:
        uninvoked = (call for call in self.open if call.native and call.invocation is None)
        call = _pair(uninvoked, document, name, args)
        live = self._registry.get(document, name)
        if call is None and (live is None or live.observed):
            self._announced.append((document, name, invocation))
            return
        call = call or self._begin(document, name, args, "external")
        call.invocation = invocation

    def answered(self, call: LiveCall, message: messages.Answer) -> None:
        outcome: Outcome = "completed" if message.error is None else "failed"
        stack = message.stack and "\n".join(
            line for line in message.stack.split("\n") if "webmcp-inspector:" not in line
        )
        call.ending = call.ending or Ending(outcome, message.ms, message.result, message.error, stack)
        self.set_waiting(call, None)

    def answered_natively(self, invocation: str, response: NativeResponse) -> None:
        call = next((call for call in self.open if call.invocation == invocation), None)
        # A tool that answers and then navigates gets two responses.
        if call is None or call.response is not None:
            return
        call.response = response
        if response.status == "Canceled":
            self.cancelled(call)
        elif not call.observed and call.ending is None:
            call.end_as("completed" if response.status == "Completed" else "failed", response.error)
            assert call.ending is not None
            call.ending.result = response.output
            self.set_waiting(call, None)
            self._tasks.start(self._settle_unobserved(call))

    def cancelled(self, call: LiveCall) -> None:
        if call.ending is None:
            self._tasks.start(self._interrupt(call, "cancelled", None, tell_the_tool=False))

    def set_waiting(self, call: LiveCall, reason: str | None) -> None:
        if call.waiting == (reason is not None) or (reason is not None and call.ending):
            return
        call.waiting = call.step.dormant = reason is not None
        self._journal.write(CallWaiting(reason=reason), call.step.number)
        self._restart_clock(call)
        call.progressed.set()

    def document_closed(self, document: Document) -> None:
        for call in self.open:
            if call.document is document:
                call.end_as("navigated")
                call.step.awaited_frames.add(document.frame_id)
                self.set_waiting(call, None)
                self._restart_clock(call)

    def crashed(self, calls: Iterable[LiveCall], reason: str, outcome: Outcome = "crashed") -> None:
        for call in list(calls):
            call.ending = None if outcome == "crashed" else call.ending
            call.end_as(outcome, reason)
            self._finish(call, settled=False)

    def _begin(self, document: Document, name: str, args: Json, caller: Caller) -> LiveCall:
        live = self._registry.get(document, name)
        call = LiveCall(
            document,
            name,
            args,
            observed=live is None or live.observed,
            native=document.api == "native" if live is None else live.native,
        )
        event = CallStarted(
            tool=name,
            args=args,
            tool_id=live.tool.id if live else 0,
            frame=document.url,
            frame_name=document.name,
            caller=caller,
        )
        call.step = self._journal.open(event, lambda complete: self._on_quiet(call, complete))
        self.open.append(call)
        return call

    async def _send(self, call: LiveCall) -> None:
        document = call.document
        try:
            if not call.observed:
                call.cause = await document.ask("expectCall")
                self._journal.link(call.step, document, call.cause)
            if call.native:
                await document.invoke_natively(call.name, call.args)
            elif not await document.ask("invoke", call.name, call.args, call.step.number):
                raise SiteError("Tool not found")
        except SiteError as error:
            # If the tool ran at all, its witnesses say how it ended.
            if call.invocation is None and (call.cause is None or not call.observed) and not call.ended:
                call.end_as("navigated" if document.closed.is_set() else "failed", str(error))
                await self._settle_unobserved(call)

    async def _settle_unobserved(self, call: LiveCall) -> None:
        with suppress(DocumentGone):
            await call.document.ask("settle", call.cause)
            self._journal.release([call.step])

    def _restart_clock(self, call: LiveCall) -> None:
        """A person may take as long as they like; the tool's own time starts anew after each wait."""
        if call.deadline is not None:
            call.deadline.cancel()
        timeout = call.timeout or (self._settings.timeout if call.ending else None)
        if timeout is not None and not call.waiting and not call.ended:
            call.deadline = asyncio.get_running_loop().call_later(timeout, self._time_out, call)

    def _time_out(self, call: LiveCall) -> None:
        self._tasks.start(
            self._interrupt(
                call, "timeout", f"No answer within {call.timeout or self._settings.timeout:g} s."
            )
        )

    async def _interrupt(
        self, call: LiveCall, outcome: Outcome, error: str | None, *, tell_the_tool: bool = True
    ) -> None:
        document = call.document
        try:
            # An answer may be waiting in the adapter's batch, or the tool may be stuck in a loop.
            responsive = self.blocked_by_dialog or await document.tell("flush", timeout=_RESPONSIVE_SECONDS)
            answered = call.ending is not None
            call.end_as(outcome, error)
            if not responsive:
                await asyncio.wait_for(document.stop_script(), _RESPONSIVE_SECONDS)
            if tell_the_tool and not answered:
                await asyncio.wait_for(self._abort(call), _RESPONSIVE_SECONDS)
        except (SiteError, TimeoutError):
            # Chromium 150 cannot cancel a waiting form, and a call that has just ended is unknown.
            pass
        await document.tell("setAside", call.cause, not call.observed, timeout=_RESPONSIVE_SECONDS)
        self._finish(call, settled=False if outcome == "timeout" else call.step.complete)

    async def _abort(self, call: LiveCall) -> None:
        if call.invocation is not None:
            await call.document.cancel_natively(call.invocation)
        else:
            await call.document.ask("cancel", call.step.number)

    def _on_quiet(self, call: LiveCall, complete: bool) -> None:
        if call.ending is None or call.concluding:
            return
        call.concluding = True
        remaining = self._epilogue(call)
        if remaining is None:
            self._finish(call, settled=complete)
        else:
            self._tasks.start(self._finish_after(remaining, call, complete))

    async def _finish_after(self, remaining: Awaitable[None], call: LiveCall, complete: bool) -> None:
        try:
            await remaining
        finally:
            self._finish(call, settled=complete)

    def _finish(self, call: LiveCall, *, settled: bool) -> None:
        if call.ended or call.ending is None:
            return
        if call.deadline is not None:
            call.deadline.cancel()
        self.open.remove(call)
        call.waiting = False
        self._journal.write(self._ended_event(call, call.ending, settled), call.step.number)
        self._journal.close(call.step)
        call.progressed.set()

    def _ended_event(self, call: LiveCall, ending: Ending, settled: bool) -> CallEnded:
        if ending.outcome == "navigated" and call.response is not None and ending.result is None:
            ending.result = call.response.output
        if ending.outcome == "completed":
            ending.error = refusal(ending.result, self._settings.outcomes.get(call.name))
            ending.outcome = "completed" if ending.error is None else "rejected"
        threw = ending.outcome == "failed" and call.observed and call.cause is not None
        ending.ms = round(ending.ms, 2)
        return CallEnded(**vars(ending), agent_saw=_GENERIC_FAILURE if threw else None, settled=settled)


def _pair(calls: Iterable[LiveCall], document: Document, name: str, args: Json) -> LiveCall | None:
    namesakes = [call for call in calls if call.document is document and call.name == name]
    return next((call for call in namesakes if call.args == args), namesakes[0] if namesakes else None)
