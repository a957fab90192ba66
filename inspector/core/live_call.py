"""A call that may still be running."""

import asyncio
import time
from dataclasses import dataclass

from inspector.browser.document import Document, NativeResponse
from inspector.core.journal import OpenStep
from inspector.model.calls import Outcome
from inspector.model.values import Json


@dataclass
class Ending:
    outcome: Outcome
    ms: float
    result: Json = None
    error: str | None = None
    stack: str | None = None


class LiveCall:
    step: OpenStep

    def __init__(self, document: Document, name: str, args: Json, *, observed: bool, native: bool) -> None:
        self.document = document
        self.name = name
        # As they were sent, secrets and all.
        self.args = args
        self.observed = observed
        self.native = native
        self.started = time.perf_counter()
        # Its number with the adapter, and with the browser.
        self.cause: int | None = None
        self.invocation: str | None = None
        self.response: NativeResponse | None = None
        # Known once the tool has answered. The call ends later, when the page has settled.
        self.ending: Ending | None = None
        self.waiting = False
        self.concluding = False
        self.timeout: float | None = None
        self.deadline: asyncio.TimerHandle | None = None
        self.progressed = asyncio.Event()

    @property
    def ended(self) -> bool:
        return self.step.closed.is_set()

    def end_as(self, outcome: Outcome, error: str | None = None) -> None:
        """The first account of how it ended stands."""
        self.ending = self.ending or Ending(outcome, (time.perf_counter() - self.started) * 1000, error=error)

    async def pause(self) -> None:
        """Returns once the call has ended, or waits for a person."""
        while not (self.ended or self.waiting):
            self.progressed.clear()
            await self.progressed.wait()
