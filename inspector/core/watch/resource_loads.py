"""Follows the requests that the adapter cannot see: scripts, style sheets and forms that are posted."""

from dataclasses import dataclass
from itertools import count

from inspector.browser.adapter_messages import Settled
from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.document import Document
from inspector.core.watch.step_attribution import OpenStep, StepAttribution
from inspector.core.watch.stubbed_requests import StubbedRequests
from inspector.model.calls import Request
from inspector.model.events import RequestMade, RequestSent


@dataclass
class _Load:
    id: int
    document: Document
    request: Request
    step: OpenStep | None
    # The adapter has been told to wait for it.
    is_awaited: bool = False


class ResourceLoads:
    def __init__(self, steps: StepAttribution, tasks: BackgroundTasks, stubbed: StubbedRequests) -> None:
        self._steps, self._tasks, self._stubbed = steps, tasks, stubbed
        self._loading: dict[str, _Load] = {}
        # The adapter's requests count upwards.
        self._ids = count(-1, -1)

    def began(self, document: Document, key: str, request: Request) -> None:
        step = self._steps.likeliest()
        load = self._loading[key] = _Load(next(self._ids), document, request, step)
        is_news = self._stubbed.sent(document, load.id, request, step)
        if request.method == "GET":
            for each in self._steps.open_steps.values():
                each.script_documents.add(document)
        elif step is not None and is_news:
            self._steps.record(RequestSent(id=load.id, request=request), step)

    def ended(self, key: str, status: int | None, error: str | None) -> None:
        if (load := self._loading.pop(key, None)) is None:
            return
        request = load.request.model_copy(update={"status": status, "error": error})
        left = self._stubbed.ended(load.document, load.id, request)
        if left and (left.failed or left.stubbed or (left.method != "GET" and load.step)):
            self._steps.record(RequestMade(id=load.id, request=left), load.step)
        if load.is_awaited:
            self._tasks.start(load.document.ask("scriptLoaded", request.url))

    def settle(self, document: Document, settled: Settled, step: OpenStep | None) -> None:
        """Sends a cause back to waiting if scripts were asked for while it was open."""
        is_open = step is not None and not step.closed.is_set() and settled.cause != document.load_cause
        if step is None or not is_open or document not in step.script_documents:
            return self._steps.settle(document, settled.cause, settled.pending)
        step.script_documents.discard(document)
        loads = [
            each
            for each in self._loading.values()
            if each.document is document
            and each.request.method == "GET"
            and each.step
            and each.step.number >= step.number
        ]
        for load in loads:
            load.is_awaited = True
        self._tasks.start(document.ask("awaitScripts", settled.cause, [load.request.url for load in loads]))
        return None
