"""A DevTools session with one renderer: a tab, or a frame that runs in a process of its own."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

from playwright import async_api as playwright
from pydantic import ValidationError

from inspector.browser import cdp_records
from inspector.browser.adapter_messages import Hello, parse_batch
from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.console_messages import console_message_from, uncaught_error_from
from inspector.browser.document import CONTROL, Document, DocumentGone, PageListener
from inspector.browser.frame_names import FrameNames
from inspector.browser.init_scripts import Scripts
from inspector.browser.launcher import summary
from inspector.model.calls import ABORTED, Request
from inspector.model.errors import SiteError
from inspector.model.tools import Tool
from inspector.model.values import storable

_BINDING = "__webmcpInspectorSend"


class CdpSession:
    def __init__(
        self, session: playwright.CDPSession, page: playwright.Page, listener: PageListener, names: FrameNames
    ) -> None:
        self.page = page
        self.top_frame_id = ""
        self.documents: dict[str, Document] = {}
        self.is_open = True
        self._session = session
        self._listener = listener
        self._names = names
        self._by_context: dict[int, Document] = {}
        self._leaving: set[str] = set()
        # The loads that the listener has been told of, each with its status once that is known.
        self._loads: dict[str, int | None] = {}
        self._tasks = BackgroundTasks()
        self._requests: set[asyncio.Future[Any]] = set()

    async def open(self, scripts: Scripts | None, tab_name: str | None) -> None:
        """Starts listening. Given the scripts, documents that began without the adapter get it now."""
        handlers: dict[str, Callable[[cdp_records.Record], None]] = {
            "Runtime.executionContextCreated": self._on_context,
            "Runtime.executionContextDestroyed": self._on_context_destroyed,
            "Runtime.executionContextsCleared": lambda _: self._close_documents(),
            "Runtime.bindingCalled": self._on_batch,
            "Runtime.consoleAPICalled": self._on_console,
            "Runtime.exceptionThrown": self._on_exception,
            "Network.requestWillBeSent": self._on_request,
            "Network.responseReceived": self._on_response,
            "Network.loadingFinished": self._on_load_ended,
            "Network.loadingFailed": self._on_load_ended,
            "Page.frameAttached": self._on_frame_attached,
            "Page.frameRequestedNavigation": lambda record: self._leaving.add(record["frameId"]),
            "Page.frameNavigated": self._on_frame_navigated,
            "Page.frameStoppedLoading": self._on_frame_loaded,
            "Page.frameDetached": self._on_frame_detached,
            "Page.javascriptDialogClosed": lambda record: self._listener.dialog_closed(
                accepted=record["result"]
            ),
            "WebMCP.toolsAdded": self._on_tools_added,
            "WebMCP.toolsRemoved": self._on_tools_removed,
            "WebMCP.toolInvoked": self._on_invoked,
            "WebMCP.toolResponded": self._on_responded,
        }
        for event, handler in handlers.items():
            self.on(event, handler)
        self._session.on("close", lambda _: self.close())
        self.top_frame_id = (await self.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        if tab_name is not None:
            self._names.assign(self.top_frame_id, tab_name)
        *_, present = await asyncio.gather(
            self.send("Page.enable"),
            self.send("Runtime.enable"),
            self.send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0, maxPostDataSize=1),
            self.send("Runtime.addBinding", name=_BINDING),
            self.send("Page.getFrameTree"),
        )
        self._note_parents(present["frameTree"])
        for document in list(self._by_context.values()):
            if scripts is not None:
                with suppress(SiteError):
                    await self._catch_up(document, scripts)
        # Older browsers lack the domain; the adapter then supplies the API.
        with suppress(SiteError):
            await self.send("WebMCP.enable")
        for document in list(self.documents.values()):
            # The browser replays the tools of the top frame only.
            if document.late and document.frame_id != self.top_frame_id:
                with suppress(SiteError, ValidationError):
                    for tool in await document.ask("olderTools"):
                        self._listener.native_tool_added(document, Tool.model_validate(storable(tool)))

    def on(self, event: str, handler: Callable[[cdp_records.Record], object]) -> None:
        # Playwright works out a handler's signature anew for each event, unless it finds one stated.
        signed: Any = partial(handler)
        signed.__signature__ = inspect.signature(handler)
        cast(Any, self._session).on(event, signed)

    async def send(self, method: str, **params: Any) -> cdp_records.Record:
        """Sends a command and, unlike Playwright, does not wait for ever on a crashed renderer."""
        if not self.is_open:
            raise DocumentGone("The page is gone.")
        request = asyncio.ensure_future(self._session.send(method, params))
        self._requests.add(request)
        try:
            return await request
        except playwright.Error as error:
            raise DocumentGone(summary(error)) from None
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if task is not None and task.cancelling():
                raise
            raise DocumentGone("The page is gone.") from None
        finally:
            self._requests.discard(request)

    def close(self) -> None:
        self.is_open = False
        for request in self._requests:
            request.cancel()
        self._close_documents()

    async def _catch_up(self, document: Document, scripts: Scripts) -> None:
        if not await document.evaluate(f"{CONTROL}?.resume('{scripts.session}')"):
            for script in scripts.sources(late=True):
                await document.evaluate(script)

    def _on_context(self, record: cdp_records.Record) -> None:
        context = record["context"]
        if self.is_open and context.get("auxData", {}).get("isDefault"):
            self._by_context[context["id"]] = Document(self, context["auxData"]["frameId"], context["id"])

    def _on_context_destroyed(self, record: cdp_records.Record) -> None:
        if document := self._by_context.pop(record["executionContextId"], None):
            self._close_document(document)

    def _note_parents(self, tree: cdp_records.Record) -> None:
        if parent := tree["frame"].get("parentId"):
            self._names.parents[tree["frame"]["id"]] = parent
        for child in tree.get("childFrames", []):
            self._note_parents(child)

    def _on_frame_attached(self, record: cdp_records.Record) -> None:
        self._names.parents[record["frameId"]] = record["parentFrameId"]

    def _on_frame_navigated(self, record: cdp_records.Record) -> None:
        self._leaving.discard(record["frame"]["id"])
        # The browser does not say that the frames of the document before have gone with it.
        for child in self._names.inside(record["frame"]["id"]):
            self._remove_frame(child)

    def _on_frame_loaded(self, record: cdp_records.Record) -> None:
        # Answered with a download or with "no content", a navigation ends without a word to the page.
        if record["frameId"] in self._leaving and (stayed := self.documents.get(record["frameId"])):
            self._tasks.start(stayed.ask("stay"))
        self._leaving.discard(record["frameId"])
        # An adapter that waits in a blank window does not hear of its page in every browser.
        for document in self._by_context.values():
            if document.frame_id == record["frameId"] and not document.opened:
                self._tasks.start(document.evaluate(f'void (location.href !== "about:blank" && {CONTROL})'))

    def _on_frame_detached(self, record: cdp_records.Record) -> None:
        # A "swap" is the frame moving to another process, where another channel takes it up.
        if record.get("reason") != "swap":
            self._remove_frame(record["frameId"])
        self.documents.pop(record["frameId"], None)

    def _remove_frame(self, frame_id: str) -> None:
        for child in self._names.inside(frame_id):
            self._remove_frame(child)
        self._listener.frame_removed(frame_id)
        self._names.release(frame_id)
        self._names.parents.pop(frame_id, None)
        self.documents.pop(frame_id, None)

    def _close_documents(self) -> None:
        self._by_context.clear()
        for document in list(self.documents.values()):
            self._close_document(document)

    def _close_document(self, document: Document) -> None:
        if document.opened and not document.closed.is_set():
            document.closed.set()
            self._listener.document_closed(document)

    def _on_batch(self, record: cdp_records.Record) -> None:
        document = self._by_context.get(record["executionContextId"])
        if document is None or record["name"] != _BINDING:
            return
        messages = parse_batch(record["payload"])
        if messages and isinstance(messages[0], Hello):
            document = self._open_document(document, messages[0])
        if document.opened:
            self._listener.messages_received(document, messages)

    def _open_document(self, unopened: Document, hello: Hello) -> Document:
        if previous := self.documents.get(unopened.frame_id):
            self._close_document(previous)
        # A frame is named after its first real page.
        if self._names.release_if_blank(unopened.frame_id):
            self._listener.frame_removed(unopened.frame_id)
        document = Document(self, unopened.frame_id, unopened.context_id)
        document.url, document.api, document.late, document.load_cause = (
            hello.url,
            hello.api,
            hello.late,
            hello.cause,
        )
        document.name = self._names.assign(document.frame_id, f"frame {hello.name}")
        document.opened = True
        self._by_context[document.context_id] = self.documents[document.frame_id] = document
        self._listener.document_opened(document)
        return document

    def _on_console(self, record: cdp_records.Record) -> None:
        if message := console_message_from(record):
            self._listener.console_message(self._by_context.get(record["executionContextId"]), message)

    def _on_exception(self, record: cdp_records.Record) -> None:
        document = self._by_context.get(record["exceptionDetails"].get("executionContextId"))
        self._listener.console_message(document, uncaught_error_from(record))

    def _on_request(self, record: cdp_records.Record) -> None:
        """The adapter sees fetch and XHR, but neither scripts and style sheets nor a form that is posted."""
        load, sent, kind = record["requestId"], record["request"], record.get("type")
        document, is_posted = self.documents.get(record.get("frameId", "")), sent["method"] != "GET"
        if "redirectResponse" in record:
            if kind == "Document" and self._loads.pop(load, False) is None:
                self._listener.load_ended(load, record["redirectResponse"]["status"], None)
        elif document and (kind in ("Script", "Stylesheet") or (kind == "Document" and is_posted)):
            self._loads[load] = None
            url = "data:" if sent["url"].startswith("data:") else storable(sent["url"])
            self._listener.load_began(document, load, Request(method=sent["method"], url=url))

    def _on_response(self, record: cdp_records.Record) -> None:
        if record["requestId"] in self._loads:
            self._loads[record["requestId"]] = record["response"]["status"]

    def _on_load_ended(self, record: cdp_records.Record) -> None:
        if (load := record["requestId"]) in self._loads:
            status, error = (
                self._loads.pop(load),
                ABORTED if record.get("canceled") else record.get("errorText"),
            )
            self._listener.load_ended(load, status, None if status else error)

    def _on_tools_added(self, record: cdp_records.Record) -> None:
        for tool in record["tools"]:
            if document := self.documents.get(tool["frameId"]):
                self._listener.native_tool_added(document, cdp_records.tool_from(tool))

    def _on_tools_removed(self, record: cdp_records.Record) -> None:
        for tool in record["tools"]:
            if document := self.documents.get(tool["frameId"]):
                self._listener.native_tool_removed(document, tool["name"])

    def _on_invoked(self, record: cdp_records.Record) -> None:
        if document := self.documents.get(record["frameId"]):
            args = cdp_records.arguments_from(record)
            self._listener.native_call_began(document, record["invocationId"], record["toolName"], args)

    def _on_responded(self, record: cdp_records.Record) -> None:
        self._listener.native_call_answered(record["invocationId"], cdp_records.response_from(record))
