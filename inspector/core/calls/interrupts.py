"""Ends a call that will not end by itself, even in a page that is stuck in a loop."""

import asyncio
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from inspector.core.calls.live_call import LiveCall
from inspector.core.diagnostics.detector import Diagnoser
from inspector.core.page.dialogs import Dialogs
from inspector.model.calls import Outcome
from inspector.model.errors import SiteError
from inspector.model.values import storable

# A page that does not answer within this is taken to be stuck in a loop.
RESPONSIVE_SECONDS = 1.0
_PENDING = TypeAdapter(list[str])


class Interrupter:
    def __init__(self, dialogs: Dialogs, diagnoser: Diagnoser) -> None:
        self._dialogs = dialogs
        self._diagnoser = diagnoser

    async def run_out(self, call: LiveCall, timeout: float) -> bool:
        """Waits out the last second of a timeout. Returns whether the page was stuck for all of it."""
        if timeout <= RESPONSIVE_SECONDS:
            await asyncio.sleep(timeout)
            return False
        responsive, _ = await asyncio.gather(self._responds(call), asyncio.sleep(RESPONSIVE_SECONDS))
        return not responsive

    async def interrupt(
        self, call: LiveCall, outcome: Outcome, error: str | None, *, abort: bool, stuck: bool = False
    ) -> list[str]:
        """Ends the call and, with `abort`, aborts the tool's signal too. Returns what is pending of it."""
        document = call.document
        if call.sending is not None and not stuck:
            # A call that is still on its way would arrive after its cancel, and run.
            await asyncio.wait([call.sending], timeout=RESPONSIVE_SECONDS)
        # Asking also brings in an answer that was on its way.
        stuck = stuck or not await self._responds(call)
        answered = call.ending is not None
        call.end_as(outcome, error)
        # Chromium 150 cannot cancel a waiting form, and a call that has just ended is unknown to any version.
        with suppress(SiteError, TimeoutError):
            if self._dialogs.blocking.is_set():
                await self._dialogs.answer(False)
            elif stuck:
                self._diagnoser.report("script-stopped", call.name, document.url, call.step)
                await asyncio.wait_for(document.stop_script(), RESPONSIVE_SECONDS)
                await self._responds(call)
            if abort and not answered:
                await asyncio.wait_for(_abort(call), RESPONSIVE_SECONDS)
        pending = ["the tool's own code"] if call.observed and not answered else []
        with suppress(SiteError, TimeoutError, ValidationError):
            told = await document.ask(
                "setAside", call.cause, stuck or not call.observed, timeout=RESPONSIVE_SECONDS
            )
            pending = _PENDING.validate_python(storable(told))
        if call.observed and call.cause is None and call.response and call.response.status == "Completed":
            self._diagnoser.report("adapter-silent", call.name, document.url, call.step)
        return pending

    async def _responds(self, call: LiveCall) -> bool:
        if self._dialogs.blocking.is_set() or call.document.closed.is_set():
            return True
        return await call.document.tell("deliver", timeout=RESPONSIVE_SECONDS)


async def _abort(call: LiveCall) -> None:
    if invocation := call.invocation or call.sent_as:
        await call.document.cancel_natively(invocation)
    else:
        await call.document.ask("cancel", call.step.number)
