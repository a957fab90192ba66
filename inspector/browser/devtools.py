"""DevTools sessions with what is no page: the browser itself, and workers."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any, Protocol, cast

from playwright import async_api as playwright

from inspector.browser.cdp_records import Record
from inspector.browser.document import DocumentGone
from inspector.browser.launcher import summary
from inspector.model.errors import SiteError

# A worker that is busy or asleep never answers.
_ANSWER_SECONDS = 3


class Channel(Protocol):
    def on(self, event: str, handler: Callable[[Record], object]) -> None: ...
    async def send(self, method: str, **params: Any) -> Record: ...


class DevTools(ABC):
    @abstractmethod
    def on(self, event: str, handler: Callable[[Record], object]) -> None: ...

    @abstractmethod
    async def send(self, method: str, **params: Any) -> Record: ...

    async def tell(self, method: str, **params: Any) -> None:
        """Sends without failing on a target that is gone or stuck."""
        with suppress(SiteError, TimeoutError):
            await asyncio.wait_for(self.send(method, **params), _ANSWER_SECONDS)


class DirectSession(DevTools):
    def __init__(self, session: playwright.CDPSession) -> None:
        self._session = session

    def on(self, event: str, handler: Callable[[Record], object]) -> None:
        cast(Any, self._session).on(event, handler)

    async def send(self, method: str, **params: Any) -> Record:
        try:
            return await self._session.send(method, params)
        except playwright.Error as error:
            raise DocumentGone(summary(error)) from None

    async def detach(self) -> None:
        with suppress(playwright.Error, TimeoutError):
            await asyncio.wait_for(self._session.detach(), _ANSWER_SECONDS)


class NestedSession(DevTools):
    """Playwright gives no session with a worker, so its messages travel inside those of its parent."""

    def __init__(self, parent: Channel, session_id: str) -> None:
        self._parent, self._id = parent, session_id
        self._numbers = count(1)
        self._replies: dict[int, asyncio.Future[Record]] = {}
        self._handlers: defaultdict[str, list[Callable[[Record], object]]] = defaultdict(list)

    def on(self, event: str, handler: Callable[[Record], object]) -> None:
        self._handlers[event].append(handler)

    async def send(self, method: str, **params: Any) -> Record:
        number = next(self._numbers)
        reply = self._replies[number] = asyncio.get_running_loop().create_future()
        try:
            message = json.dumps({"id": number, "method": method, "params": params})
            await self._parent.send("Target.sendMessageToTarget", sessionId=self._id, message=message)
            answer = await reply
        finally:
            del self._replies[number]
        if "error" in answer:
            raise DocumentGone(answer["error"]["message"])
        return cast(Record, answer["result"])

    def receive(self, text: str) -> None:
        message = json.loads(text)
        if (reply := self._replies.get(message.get("id"))) and not reply.done():
            reply.set_result(message)
        for handler in self._handlers.get(message.get("method"), []):
            handler(message["params"])

    def close(self) -> None:
        for reply in self._replies.values():
            if not reply.done():
                reply.set_result({"error": {"message": "The worker is gone."}})
