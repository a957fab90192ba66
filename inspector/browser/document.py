"""One document in one frame, and the way to ask things of it."""

import asyncio
import json
from contextlib import suppress
from typing import Any, Protocol

from playwright.async_api import Page

from inspector.browser.adapter_messages import Message
from inspector.browser.cdp_records import NativeResponse
from inspector.model.calls import Request
from inspector.model.errors import SiteError
from inspector.model.events import Api, ConsoleMessage, Loss
from inspector.model.tools import Tool
from inspector.model.values import Json

# A page can replace any global but a few, such as `window`.
CONTROL = "window.__webmcpInspector"


class DocumentGone(SiteError):
    """The document was closed, or crashed, before it could answer."""


class DevToolsSession(Protocol):
    page: Page

    async def send(self, method: str, **params: Any) -> dict[str, Any]: ...


class PageListener(Protocol):
    """Hears what happens in the pages, in the order in which it happened."""

    def document_opened(self, document: "Document") -> None: ...
    def document_closed(self, document: "Document") -> None: ...
    def frame_removed(self, frame_id: str) -> None: ...
    def messages_received(self, document: "Document", messages: list[Message]) -> None: ...
    def native_tool_added(self, document: "Document", tool: Tool) -> None: ...
    def native_tool_removed(self, document: "Document", name: str) -> None: ...
    def native_call_began(self, document: "Document", invocation: str, name: str, args: Json) -> None: ...
    def native_call_answered(self, invocation: str, response: NativeResponse) -> None: ...
    def console_message(self, document: "Document | None", message: ConsoleMessage) -> None: ...
    def load_began(self, document: "Document", load: str, request: Request) -> None: ...
    def load_ended(self, load: str, status: int | None, error: str | None) -> None: ...
    def dialog_opened(self, type: str, message: str) -> None: ...
    def dialog_closed(self, *, accepted: bool) -> None: ...
    def renderer_crashed(self, documents: list["Document"]) -> None: ...
    def disconnected(self, cause: Loss, reason: str) -> None: ...


class Document:
    def __init__(self, channel: DevToolsSession, frame_id: str, context_id: int) -> None:
        self.channel = channel
        self.frame_id = frame_id
        self.context_id = context_id
        self.url = ""
        self.api: Api = "none"
        # "" for the inspected page itself, else such as "frame cart" or "tab 2".
        self.name = ""
        self.late = False
        self.load_cause = 0
        self.opened = False
        self.closed = asyncio.Event()

    async def ask(self, method: str, *args: Json, timeout: float | None = None) -> Any:
        """Calls a method of bridge_js/adapter/control.ts."""
        return await self.evaluate(
            f"{CONTROL}.{method}(...{CONTROL}.parse({json.dumps(json.dumps(args))}))", timeout
        )

    async def tell(self, method: str, *args: Json, timeout: float) -> bool:
        """Asks without failing on a page that is gone or stuck. Returns False if it is stuck."""
        try:
            with suppress(SiteError):
                await self.ask(method, *args, timeout=timeout)
        except TimeoutError:
            return False
        return True

    async def evaluate(self, expression: str, timeout: float | None = None) -> Any:
        request = {"expression": expression, "contextId": self.context_id}
        async with asyncio.timeout(timeout):
            reply = await self.channel.send(
                "Runtime.evaluate", **request, awaitPromise=True, returnByValue=True
            )
        if thrown := reply.get("exceptionDetails"):
            raise SiteError(thrown.get("exception", {}).get("description", thrown["text"]).partition("\n")[0])
        return reply["result"].get("value")

    async def invoke_natively(self, name: str, args: Json) -> str:
        reply = await self.channel.send("WebMCP.invokeTool", frameId=self.frame_id, toolName=name, input=args)
        return str(reply["invocationId"])

    async def cancel_natively(self, invocation: str) -> None:
        await self.channel.send("WebMCP.cancelInvocation", invocationId=invocation)

    async def stop_script(self) -> None:
        """Breaks an endless loop. With no script running, it would break the next one instead."""
        await self.channel.send("Runtime.terminateExecution")
