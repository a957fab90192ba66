"""A call that may still be running."""

import asyncio
import time
from dataclasses import dataclass

from inspector.analysis.tool_results import refusal
from inspector.browser.cdp_records import NativeResponse
from inspector.browser.document import Document
from inspector.core.watch.step_attribution import OpenStep
from inspector.model.calls import Outcome
from inspector.model.events import CallEnded, Loss
from inspector.model.settings import OutcomeRule
from inspector.model.values import Json

# What Chromium tells an agent in place of any error that a script tool throws.
_THREW = "Tool was executed but the invocation failed. For example, the script function threw an error"


@dataclass
class Ending:
    outcome: Outcome
    ms: float
    result: Json = None
    error: str | None = None
    stack: str | None = None
    loss: Loss | None = None


class LiveCall:
    step: OpenStep

    def __init__(self, document: Document, name: str, args: Json, *, observed: bool, native: bool) -> None:
        self.document = document
        self.name = name
        # As they were sent, secrets and all.
        self.args = args
        self.observed = observed
        self.native = native
        self.is_form = False
        self.started = time.perf_counter()
        # Its number with the adapter, and with the browser.
        self.cause: int | None = None
        self.invocation: str | None = None
        # For a call of our own, the sending, and the browser's number in its reply.
        self.sending: asyncio.Task[None] | None = None
        self.sent_as: str | None = None
        self.response: NativeResponse | None = None
        self.response_ms = 0.0
        self.responded = asyncio.Event()
        # What the adapter's own modelContext says of a failure. None where no browser would have a say.
        self.told: str | None = None
        # Known once the tool has answered. The call ends later, when the page has settled.
        self.ending: Ending | None = None
        self.waiting = False
        self.concluding = False
        self.timeout: float | None = None
        self.clock: asyncio.TimerHandle | asyncio.Task[None] | None = None
        self.progressed = asyncio.Event()

    @property
    def ended(self) -> bool:
        return self.step.closed.is_set()

    @property
    def elapsed_ms(self) -> float:
        return (time.perf_counter() - self.started) * 1000

    def end_as(self, outcome: Outcome, error: str | None = None, loss: Loss | None = None) -> None:
        """The first account of how it ended stands."""
        self.ending = self.ending or Ending(outcome, self.elapsed_ms, error=error, loss=loss)

    def end_as_browser_says(self, response: NativeResponse) -> None:
        outcome: Outcome = "completed" if response.status == "Completed" else "failed"
        error = response.error or (response.stack and response.stack.partition("\n")[0])
        self.ending = self.ending or Ending(outcome, self.response_ms, response.output, error, response.stack)

    def expect_generic_failure(self) -> None:
        self.told = _THREW

    async def pause(self) -> None:
        """Returns once the call has ended, or waits for a person."""
        while not (self.ended or self.waiting):
            self.progressed.clear()
            await self.progressed.wait()

    def conclude(self, rule: OutcomeRule | None, *, settled: bool) -> CallEnded:
        """Joins what the adapter and the browser have said of it."""
        assert self.ending is not None
        ending = self.ending
        ending.ms = round(ending.ms, 2)
        if ending.outcome == "navigated" and self.response is not None:
            ending.result = self.response.output
        if ending.outcome == "completed":
            ending.error = refusal(ending.result, rule)
            ending.outcome = "completed" if ending.error is None else "rejected"
        return CallEnded(**vars(ending), agent_saw=self._agent_saw(ending.outcome), settled=settled)

    def _agent_saw(self, outcome: Outcome) -> str | None:
        response = self.response
        if response is not None and response.status == "Error" and outcome in ("failed", "navigated"):
            return f"UnknownError: {response.error or _THREW}"
        if outcome != "failed":
            return None
        # Chromium 150 turns a result with no JSON form into text.
        return str(response.output) if response else self.told and f"UnknownError: {self.told}"
