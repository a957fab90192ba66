"""The hub's side of one app: actions go out once each, and reports come in once each."""

import asyncio
import json
import secrets
from collections import deque
from collections.abc import AsyncIterator
from itertools import count
from typing import Literal, Protocol

from pydantic import BaseModel

from inspector.model.values import Json

_KEEP_ALIVE_SECONDS = 15


class AppReport(BaseModel):
    session: str
    # Counted from 1 in each session, so that a report that is sent again is known.
    sequence: int
    state: dict[str, Json]
    actor: Literal["human", "agent", "page"] = "page"
    action: str | None = None
    params: Json = None
    # The id of the event that asked for the action.
    ack: str | None = None
    result: Json = None
    # What the handler threw.
    error: str | None = None


class AppListener(Protocol):
    def app_replaced(self) -> None:
        """Another run of the app has connected, which knows nothing of earlier actions."""

    def app_reported(self, report: AppReport, *, first: bool) -> None: ...

    def report_refused(self, reason: str) -> None: ...

    def presence_changed(self) -> None: ...


class AppChannel:
    def __init__(self, listener: AppListener) -> None:
        # Stands for one run of the app talking to this link.
        self.session = ""
        self._listener = listener
        self._instance: str | None = None
        self._replaced: deque[str] = deque(maxlen=100)
        self._sequence = 0
        self._numbers = count(1)
        # By event id, the actions that have not been acknowledged.
        self._pending: dict[str, tuple[int, str]] = {}
        # Wakes the one stream that is current.
        self._stream: asyncio.Event | None = None

    @property
    def connected(self) -> bool:
        return self._stream is not None and self._sequence > 0

    def send(self, action: str, params: Json) -> str:
        """Returns the id by which the app acknowledges it."""
        number = next(self._numbers)
        event_id = f"{self.session}-{number}"
        data = json.dumps({"action": action, "params": params})
        self._pending[event_id] = number, f"event: action\nid: {event_id}\ndata: {data}\n\n"
        if self._stream is not None:
            self._stream.set()
        return event_id

    def withdraw(self, event_id: str) -> None:
        """Drops an action that the app has not received yet."""
        self._pending.pop(event_id, None)

    def admit(self, instance: str) -> bool:
        """The newest run of the app wins, and the one that it replaced cannot come back."""
        if instance in self._replaced:
            return False
        if instance != self._instance:
            self.cut()
            self._replaced.append(self._instance or "")
            self._instance, self.session, self._sequence = instance, secrets.token_hex(6), 0
            self._pending.clear()
            self._listener.app_replaced()
        return True

    def cut(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.set()
            self._listener.presence_changed()

    async def events(self, last_event_id: str) -> AsyncIterator[str]:
        session, _, seen = last_event_id.partition("-")
        sent = int(seen) if session == self.session and seen.isdecimal() and len(seen) < 16 else 0
        self.cut()
        stream = self._stream = asyncio.Event()
        self._listener.presence_changed()
        try:
            yield f"event: hello\ndata: {json.dumps({'session': self.session})}\n\n"
            while self._stream is stream:
                stream.clear()
                if due := next((each for each in self._pending.values() if each[0] > sent), None):
                    sent, text = due
                    yield text
                    continue
                try:
                    await asyncio.wait_for(stream.wait(), _KEEP_ALIVE_SECONDS)
                except TimeoutError:
                    yield ": alive\n\n"
        finally:
            if self._stream is stream:
                self.cut()

    def refuse(self, reason: str) -> None:
        self._listener.report_refused(reason)

    def receive(self, report: AppReport) -> None:
        if report.sequence > self._sequence:
            first, self._sequence = self._sequence == 0, report.sequence
            self.withdraw(report.ack or "")
            self._listener.app_reported(report, first=first)
