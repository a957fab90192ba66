"""Turns what the browser and the adapter report into the recording's events."""

import asyncio
from collections.abc import Callable

from inspector.browser import messages
from inspector.browser.document import Document, NativeResponse
from inspector.browser.tasks import BackgroundTasks
from inspector.core.calls import Calls, Epilogue
from inspector.core.diagnostics import diagnose
from inspector.core.journal import Journal, OpenStep
from inspector.core.mirror import Mirror
from inspector.core.parity_watch import ParityWatch
from inspector.core.registry import Registry
from inspector.model import events
from inspector.model.changes import Change
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.model.tools import Tool
from inspector.model.values import Json
from inspector.recording.recorder import Recorder

_MOST_DIAGNOSTICS = 100


class Observer:
    """A `PageListener`."""

    def __init__(
        self, settings: Settings, recorder: Recorder, tasks: BackgroundTasks, epilogue: Epilogue
    ) -> None:
        self.mirror = Mirror()
        self.registry = Registry()
        self.journal = Journal(recorder, self._on_step_closed)
        self.parity = ParityWatch(self.journal, self.mirror)
        self.calls = Calls(settings, self.journal, self.registry, tasks, epilogue)
        self.main: Document | None = None
        self.main_opened = asyncio.Event()
        self.lost: str | None = None
        # The step of a navigation that the user asked for, until its document arrives.
        self.requested_load: OpenStep | None = None
        self.on_document: Callable[[Document], None] = lambda _: None
        self.on_dialog: Callable[[events.DialogShown], bool] = lambda _: False
        self.on_step_closed: Callable[[int], None] = lambda _: None
        self._recorder = recorder
        self._frames: dict[str, Document] = {}
        # For each document that is still loading, the roots that it has reported.
        self._loading: dict[Document, set[str]] = {}
        self._http_status: int | None = None
        self._dialog: tuple[events.DialogShown, int] | None = None

    def document_opened(self, document: Document) -> None:
        self._frames[document.frame_id] = document
        self._loading[document] = set()
        arrived = events.Navigated(url=document.url, frame_name=document.name, api=document.api)
        waiting = self.journal.arrive(document.frame_id)
        if document.name:
            step = waiting[-1] if waiting else self.journal.likeliest()
        else:
            step = self.requested_load or (waiting[-1] if waiting else None)
            self.main, self.requested_load, self.lost = document, None, None
        if step is None:
            step = self.journal.open(arrived)
        else:
            self.journal.record(arrived, step)
        self.journal.link(step, document, document.load_cause)
        self.journal.release(waiting)
        if not document.name:
            if document.api == "none":
                self.report_problem("insecure-context", document.url)
            if self._http_status is not None:
                self.page_refused(self._http_status)
            self.main_opened.set()
        self.on_document(document)

    def document_closed(self, document: Document) -> None:
        if self.lost:
            return
        step = self.requested_load or self.journal.likeliest()
        self.journal.leave(document)
        self.calls.document_closed(document)
        self.parity.show(document, [])
        self._loading.pop(document, None)
        self._record_tools(self.registry.remove_all(document), step)

    def frame_removed(self, frame_id: str) -> None:
        if document := self._frames.pop(frame_id, None):
            self._record_changes(self.mirror.keep_only(document.name, []), self.journal.likeliest())
        self.journal.release(self.journal.arrive(frame_id))

    def messages_received(self, document: Document, batch: list[messages.Message]) -> None:
        for message in batch:
            if not self.lost:
                self._receive(document, message, self.journal.step_of(document, message.cause))

    def native_tool_added(self, document: Document, tool: Tool) -> None:
        # The adapter reports every other tool, with the fields that the browser drops.
        known = self.registry.get(document, tool.name)
        if (tool.kind == "declarative" or document.late) and not (known and known.observed):
            self._record_tools(self.registry.add(document, tool, observed=False), self.journal.likeliest())

    def native_tool_removed(self, document: Document, name: str) -> None:
        if (known := self.registry.get(document, name)) and not known.observed:
            self._record_tools(self.registry.remove(document, name), self.journal.likeliest())

    def native_call_began(self, document: Document, invocation: str, name: str, args: Json) -> None:
        self.calls.began_natively(document, invocation, name, args)

    def native_call_answered(self, invocation: str, response: NativeResponse) -> None:
        self.calls.answered_natively(invocation, response)

    def page_refused(self, status: int) -> None:
        # The status can be known before or after the adapter in that page has spoken.
        self._http_status = None if self.main_opened.is_set() else status
        if self.main_opened.is_set():
            self.report_problem("http-error", f"HTTP {status}")

    def console_error(self, error: events.ConsoleError) -> None:
        self.journal.record(error, self.journal.likeliest())
        if error.uncaught and self.main in self._loading:
            place = f" ({error.source})" if error.source else ""
            self.report_problem("page-error", error.text.partition("\n")[0] + place)

    def dialog_opened(self, type: str, message: str) -> None:
        shown, step = events.DialogShown(type=type, message=message), self.journal.likeliest()
        self._dialog = shown, self.journal.record(shown, step)
        if self.on_dialog(shown):
            self.calls.blocked_by_dialog = True
            if call := self.calls.by_step(step):
                self.calls.set_waiting(call, f"{type}: {message}")

    def dialog_closed(self, *, accepted: bool) -> None:
        if self._dialog is not None:
            (shown, number), self._dialog = self._dialog, None
            self.journal.write(shown.model_copy(update={"accepted": accepted}), number)
            self.calls.blocked_by_dialog = False
            if call := self.calls.by_step(self.journal.open_steps.get(number)):
                self.calls.set_waiting(call, None)

    def tab_crashed(self, documents: list[Document]) -> None:
        self.calls.crashed(
            (call for call in self.calls.open if call.document in documents), "The tab crashed."
        )

    def disconnected(self, reason: str) -> None:
        if not self.lost:
            self.calls.crashed(self.calls.open, reason)
            self.journal.record(events.Disconnected(reason=reason), None)
            self.stop(reason)

    def stop(self, reason: str) -> None:
        """Ends all that is open. The state and the tools stay in the recording as they were last seen."""
        self.calls.crashed([call for call in self.calls.open if not call.waiting], reason, "cancelled")
        self.lost = reason
        self.parity.stop()
        for step in list(self.journal.open_steps.values()):
            self.journal.close(step)
        for call in self.calls.open:
            call.progressed.set()
        self.calls.open.clear()
        self.registry.announce_change()

    def forget_documents(self) -> None:
        """Before a new session, whose frames are all new."""
        self.lost = None
        for frame_id, document in list(self._frames.items()):
            self.document_closed(document)
            if document.name:
                self.frame_removed(frame_id)
        self._frames.clear()

    def report_problem(self, code: str, detail: str, frame: str = "", step: OpenStep | None = None) -> None:
        diagnostic = diagnose(code, detail, frame)
        known = self._recorder.latest.diagnostics
        if len(known) < _MOST_DIAGNOSTICS and self._recorder.redactor.scrub(diagnostic) not in known:
            self.journal.record(events.Diagnosed(diagnostic=diagnostic), step or self.journal.likeliest())

    def _receive(self, document: Document, message: messages.Message, step: OpenStep | None) -> None:
        match message:
            case messages.Transition():
                self._transition(document, message, step)
            case messages.CallEntered():
                self.calls.entered(document, message)
            case messages.Answer() if call := self.calls.by_step(step):
                self.calls.answered(call, message)
            case messages.Waiting() if call := self.calls.by_step(step):
                self.calls.set_waiting(call, message.reason)
            case messages.Cancelled() if call := self.calls.by_step(step):
                self.calls.cancelled(call)
            case messages.Settled():
                if message.cause == document.load_cause and document in self._loading:
                    self._record_changes(
                        self.mirror.keep_only(document.name, self._loading.pop(document)), step
                    )
                self.journal.settle(document, message.cause, complete=message.complete)
            case messages.Gesture():
                self._gesture(document, message)
            case messages.Registered():
                self._record_tools(self.registry.add(document, message.tool, observed=True), step)
            case messages.Unregistered():
                self._record_tools(self.registry.remove(document, message.name), step)
            case messages.RequestDone() if step is not None:
                self.journal.record(events.RequestMade(request=message.request), step)
            case messages.App():
                self._app(document, message, step)
            case messages.Screen() if not document.name:
                self._record_beside(events.ScreenDeclared(screen=message.screen), step)
            case messages.Rendered():
                self.parity.show(document, message.bindings)
                self.parity.check_soon(self._recorder.step_count)
            case messages.Problem():
                self.report_problem(message.code, message.detail, document.url, step)

    def _transition(self, document: Document, message: messages.Transition, step: OpenStep | None) -> None:
        if document in self._loading:
            self._loading[document].update(str(edit[1][0]) for edit in message.edits)
        changes = self.mirror.edit(document.name, message.edits)
        if not changes and message.action is None:
            return
        if step is None and not message.by_timer:
            step = self.journal.likeliest(besides=document)
        transition = events.Transition(
            changes=changes, action=message.action, rejected=message.rejected, uncertain=message.uncertain
        )
        number = self.journal.record(transition, step)
        for operation, path, *operands in message.edits:
            if path == ("url",) and operation == "set" and operands[0] != document.url:
                document.url = str(operands[0])
                self.journal.write(events.Navigated(url=document.url, frame_name=document.name), number)
        if step is None or step.closed.is_set():
            self.parity.check_soon(number)

    def _gesture(self, document: Document, message: messages.Gesture) -> None:
        if message.form is not None and (call := self.calls.filling(document, message.form)):
            step = call.step
        else:
            fields = {name: getattr(message, name) for name in ("gesture", "selector", "name", "value")}
            step = self.journal.open(events.Gesture(**fields, frame_name=document.name))
        self.journal.link(step, document, message.cause)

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

    def _record_beside(self, event: events.Event, step: OpenStep | None) -> None:
        """For what only describes a change: with no cause of its own, it joins the latest step."""
        self.journal.write(event, step.number if step else self._recorder.step_count)

    def _record_changes(self, changes: list[Change], step: OpenStep | None) -> None:
        if changes:
            self.journal.record(events.Transition(changes=changes), step)

    def _record_tools(self, event: events.ToolsChanged, step: OpenStep | None) -> None:
        if event.added or event.removed:
            self.journal.record(event, step)

    def _on_step_closed(self, number: int) -> None:
        if not self.lost:
            self.parity.check(number)
            self.on_step_closed(number)
