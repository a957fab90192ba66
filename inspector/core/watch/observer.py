"""Turns what the browser and the adapter report into the recording's events."""

import asyncio
from collections.abc import Callable

from inspector.analysis.announcements import mark_announced
from inspector.browser import adapter_messages as messages
from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.cdp_records import NativeResponse
from inspector.browser.document import Document
from inspector.core.calls.interrupts import Interrupter
from inspector.core.calls.tool_registry import MOST_TOOLS, ToolRegistry
from inspector.core.calls.tracker import CallTracker, Epilogue
from inspector.core.diagnostics.detector import Diagnoser
from inspector.core.page.dialogs import Dialogs
from inspector.core.watch.chat_threads import MOST_KEPT, Threads
from inspector.core.watch.console import Console
from inspector.core.watch.parity_monitor import ParityMonitor
from inspector.core.watch.resource_loads import ResourceLoads
from inspector.core.watch.state_mirror import StateMirror
from inspector.core.watch.step_attribution import OpenStep, StepAttribution
from inspector.core.watch.stubbed_requests import StubbedRequests
from inspector.model import events
from inspector.model.calls import Request
from inspector.model.changes import Change
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.model.tools import Tool
from inspector.model.values import Json, Secret
from inspector.recording.recorder import Recorder


class Observer:
    def __init__(
        self, settings: Settings, recorder: Recorder, tasks: BackgroundTasks, epilogue: Epilogue
    ) -> None:
        self.mirror = StateMirror()
        self.registry = ToolRegistry(recorder.redactor.scrub)
        self.steps = StepAttribution(recorder, self._on_step_closed)
        self.parity = ParityMonitor(self.steps, self.mirror)
        self.diagnoser = Diagnoser(self.steps)
        self.dialogs = Dialogs(settings, self.steps, tasks)
        interrupter = Interrupter(self.dialogs, self.diagnoser)
        self.calls = CallTracker(settings, self.steps, self.registry, tasks, interrupter, epilogue)
        self.main: Document | None = None
        self.main_opened = asyncio.Event()
        self.lost: str | None = None
        # The step of a navigation that the user asked for, until its document arrives.
        self.requested_load: OpenStep | None = None
        self.on_document: Callable[[Document], None] = lambda _: None
        self.on_step_closed: Callable[[int], None] = lambda _: None
        self._recorder = recorder
        self._tasks = tasks
        self._threads = Threads()
        self._console = Console(self.steps)
        self.stubbed = StubbedRequests(self.steps, lambda: self._frames.values(), lambda: bool(self.lost))
        self.stubbed.on_stayed = self.calls.navigation_stopped
        self._loads = ResourceLoads(self.steps, tasks, self.stubbed)
        self._last_transition: int | None = None
        self._frames: dict[str, Document] = {}
        # For each document that is still loading, the roots that it has reported.
        self._loading: dict[Document, set[str]] = {}

    def document_opened(self, document: Document) -> None:
        # A frame that moves to another process can be heard there before it falls silent in the old one.
        if (earlier := self._frames.get(document.frame_id)) and not earlier.closed.is_set():
            earlier.closed.set()
            self.document_closed(earlier)
        self._frames[document.frame_id] = document
        self._loading[document] = set()
        arrived = events.Navigated(url=document.url, frame_name=document.name, api=document.api)
        waiting = self.steps.arrive(document.frame_id)
        if document.name:
            step = waiting[-1] if waiting else self.steps.likeliest()
        else:
            step = self.requested_load or (waiting[-1] if waiting else None)
            self.main, self.requested_load, self.lost = document, None, None
        if step is None:
            step = self.steps.open(arrived)
        else:
            self.steps.record(arrived, step)
        self.steps.link(step, document, document.load_cause)
        self.steps.release(waiting)
        if not document.name:
            self.diagnoser.page_arrived(document, step)
            self.main_opened.set()
        self.on_document(document)

    def document_closed(self, document: Document) -> None:
        if self.lost:
            return
        step = self.requested_load or self.steps.likeliest()
        self.parity.show(document, [])
        self._loading.pop(document, None)
        self._record_tools(self.registry.remove_all(document), step)
        has_successor = document.frame_id in self._frames
        self.steps.leave(document, has_successor=has_successor)
        self.calls.document_closed(document, has_successor=has_successor)

    def frame_removed(self, frame_id: str) -> None:
        if not self.lost and (document := self._frames.pop(frame_id, None)):
            # In a process of its own, it may not have fallen silent yet.
            if not document.closed.is_set():
                document.closed.set()
                self.document_closed(document)
            step = self.requested_load or self.steps.likeliest()
            self._record_changes(self.mirror.keep_only(document.name, []), step)
        self.steps.release(self.steps.arrive(frame_id))

    def messages_received(self, document: Document, batch: list[messages.Message]) -> None:
        for message in batch:
            if not self.lost and not document.closed.is_set():
                self._receive(document, message, self.steps.step_of(document, message.cause))

    def native_tool_added(self, document: Document, tool: Tool) -> None:
        # The adapter reports every other tool, with the fields that the browser drops.
        known = self.registry.get(document, tool.name)
        if (tool.kind == "declarative" or document.late) and not (known and known.observed):
            self._add_tool(document, tool, self.steps.likeliest(), observed=False)

    def native_tool_removed(self, document: Document, name: str) -> None:
        if (known := self.registry.get(document, name)) and not known.observed:
            self._record_tools(self.registry.remove(document, name), self.steps.likeliest())

    def native_call_began(self, document: Document, invocation: str, name: str, args: Json) -> None:
        if not self.lost:
            self.calls.began_natively(document, invocation, name, args)

    def native_call_answered(self, invocation: str, response: NativeResponse) -> None:
        self.calls.answered_natively(invocation, response)

    def load_began(self, document: Document, load: str, request: Request) -> None:
        if not self.lost:
            self._loads.began(document, load, request)

    def load_ended(self, load: str, status: int | None, error: str | None) -> None:
        if not self.lost:
            self._loads.ended(load, status, error)

    def console_message(self, document: Document | None, message: events.ConsoleMessage) -> None:
        self._console.record(document, message)
        # A module may fail long after the load, and then the sign of it is a page with no tools.
        if message.uncaught and (self.main in self._loading or not any(self.registry)):
            place = f" ({message.source})" if message.source else ""
            self.report_problem("page-error", message.text.partition("\n")[0] + place)

    def dialog_opened(self, type: str, message: str) -> None:
        if call := self.calls.by_step(self.dialogs.opened(type, message)):
            self.calls.set_waiting(call, f"{type}: {message}")

    def dialog_closed(self, *, accepted: bool) -> None:
        if call := self.calls.by_step(self.dialogs.closed(accepted=accepted)):
            self.calls.set_waiting(call, None)

    def renderer_crashed(self, documents: list[Document]) -> None:
        struck = (call for call in self.calls.open if call.document in documents)
        self.calls.crashed(struck, "The tab crashed.")

    def disconnected(self, cause: events.Loss, reason: str) -> None:
        if not self.lost:
            self.calls.crashed(self.calls.open, reason, loss=cause)
            self.steps.record(events.Disconnected(reason=reason, cause=cause), None)
            self.stop(reason)

    def stop(self, reason: str) -> None:
        """Ends all that is open. The state and the tools stay in the recording as they were last seen."""
        self.calls.crashed([call for call in self.calls.open if not call.waiting], reason, "cancelled")
        self.lost = reason
        self.parity.stop()
        self.dialogs.forget()
        for step in list(self.steps.open_steps.values()):
            self.steps.close(step)
        for call in self.calls.open:
            call.progressed.set()
        self.calls.open.clear()
        self.registry.announce_change()
        self.main_opened.set()

    def forget_documents(self) -> None:
        """Forgets every frame, since a new session's are all new."""
        self.lost = None
        for frame_id, document in list(self._frames.items()):
            self.document_closed(document)
            if document.name:
                self.frame_removed(frame_id)
        self._frames.clear()

    def report_problem(self, code: str, detail: str, frame: str = "", step: OpenStep | None = None) -> None:
        self.diagnoser.report(code, detail, frame, step)

    def _receive(self, document: Document, message: messages.Message, step: OpenStep | None) -> None:
        match message:
            case messages.Transition():
                self._transition(document, message, step)
            case messages.CallEntered():
                self.calls.entered(document, message)
            case messages.Asking():
                self.calls.callers.asking(document, message.ticket, message.tool)
            case messages.FormActivity():
                self.calls.form_noticed(document, message.tool, message.cause)
            case messages.Answer() if call := self.calls.by_step(step):
                self.calls.answered(call, message)
            case messages.Waiting() if call := self.calls.by_step(step):
                self.calls.set_waiting(call, message.reason)
            case messages.Cancelled() if call := self.calls.by_step(step):
                self.calls.cancelled(call, message.reason)
            case messages.Settled():
                if message.cause == document.load_cause and document in self._loading:
                    self._record_changes(
                        self.mirror.keep_only(document.name, self._loading.pop(document)), step
                    )
                self._loads.settle(document, message, step)
            case messages.Running():
                self._console.running[document] = message
            case messages.Gesture():
                self._gesture(document, message)
            case messages.Registered():
                self._add_tool(document, message.tool, step, observed=True)
                self.diagnoser.tool_added(document, message.tool, step)
            case messages.Unregistered():
                self._record_tools(self.registry.remove(document, message.name), step)
            case messages.RequestProgress():
                self._request(document, message, step)
            case messages.App():
                self._app(document, message, step)
            case messages.Screen() if not document.name:
                self._record_beside(events.ScreenDeclared(screen=message.screen), step)
            case messages.Threads() if not self._threads.full:
                self._record_threads(document, message, step)
            case messages.Rendered():
                self.parity.show(document, message.bindings)
                self.parity.check_soon(self._recorder.step_count)
            case messages.Mark():
                self._tasks.start(document.ask("heard", message.at))
            case messages.Problem():
                self.diagnoser.page_problem(document, message.code, message.detail, step)

    def _transition(self, document: Document, message: messages.Transition, step: OpenStep | None) -> None:
        if document in self._loading:
            self._loading[document].update(str(edit[1][0]) for edit in message.edits)
        changes = self.mirror.edit(document.name, message.edits)
        if not changes and message.action is None:
            return
        mark_announced(changes, message.announced)
        if step is None and not message.by_timer:
            step = self.steps.likeliest(besides=document)
        transition = events.Transition(
            changes=changes, action=message.action, rejected=message.rejected, uncertain=message.uncertain
        )
        number = self._last_transition = self.steps.record(transition, step)
        for operation, path, *operands in message.edits:
            if path == ("url",) and operation == "set" and operands[0] != document.url:
                document.url = str(operands[0])
                self.steps.write(
                    events.Navigated(url=document.url, frame_name=document.name), number, late=transition.late
                )
        if step is None or step.closed.is_set():
            self.parity.check_soon(self._recorder.step_count if transition.late else number)

    def _request(self, document: Document, message: messages.RequestProgress, step: OpenStep | None) -> None:
        is_listed = message.listed and step is not None
        sender = step or self.stubbed.step_behind(document)
        if message.type == "sent":
            if self.stubbed.sent(document, message.id, message.request, sender) and is_listed:
                self.steps.record(events.RequestSent(id=message.id, request=message.request), step)
        elif (request := self.stubbed.ended(document, message.id, message.request)) and (
            is_listed or request.failed or request.stubbed
        ):
            self.steps.record(
                events.RequestMade(id=message.id, request=request), sender if request.stubbed else step
            )

    def _gesture(self, document: Document, message: messages.Gesture) -> None:
        if message.form is not None and (call := self.calls.filling(document, message.form)):
            step = call.step
        else:
            fields = {name: getattr(message, name) for name in ("gesture", "selector", "name", "value")}
            step = self.steps.open(events.Gesture(**fields, frame_name=document.name))
        self.steps.link(step, document, message.cause)
        self._console.typing_ended(step, message.value if isinstance(message.value, Secret) else None)

    def _app(self, document: Document, message: messages.App, step: OpenStep | None) -> None:
        root = "frames[*].app" if document.name else "app"
        paths = [path.removeprefix("$") for path in message.redact]
        try:
            self._recorder.add_secret_paths(root + ("" if p[:1] in ".[" else ".") + p for p in paths)
        except InputError as error:
            self._recorder.add_secret_paths([root])
            self.report_problem("invalid-redact-path", str(error), document.url, step)
        if not document.name:
            self._record_beside(events.AppDeclared(name=message.name, map=message.map), step)

    def _record_threads(self, document: Document, message: messages.Threads, step: OpenStep | None) -> None:
        number = step.number if step else self._last_transition if message.action else None
        for event in self._threads.news(document, message):
            number = self.steps.write(event, number)
        if self._threads.full:
            self.report_problem("threads-unreadable", f"a recording keeps {MOST_KEPT:,} messages", step=step)

    def _record_beside(self, event: events.Event, step: OpenStep | None) -> None:
        """Records what only describes a change. With no cause of its own, it joins the latest step."""
        self.steps.write(event, step.number if step else self._recorder.step_count)

    def _record_changes(self, changes: list[Change], step: OpenStep | None) -> None:
        if changes:
            self.steps.record(events.Transition(changes=changes), step)

    def _add_tool(self, document: Document, tool: Tool, step: OpenStep | None, *, observed: bool) -> None:
        if self.registry.has_room_for(tool.name):
            self._record_tools(self.registry.add(document, tool, observed=observed), step)
        else:
            self.report_problem("limit-reached", f"{MOST_TOOLS:,} tools", step=step)

    def _record_tools(self, event: events.ToolsChanged, step: OpenStep | None) -> None:
        if event.added or event.removed:
            self.steps.record(event, step)

    def _on_step_closed(self, number: int) -> None:
        if not self.lost:
            self.parity.check(number)
            self.on_step_closed(number)
