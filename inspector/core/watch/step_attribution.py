"""Decides which step each thing that the page reports belongs to, and writes it there."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from itertools import chain

from inspector.browser.document import Document
from inspector.model.events import Event, RequestMade, RequestSent, Transition, WorkPending
from inspector.recording.recorder import Recorder

_COMMIT_SECONDS = 0.016
_SHARED_KINDS = ("transition", "tools", "console")
_MOST_REMEMBERED_CAUSES = 5000
_AFTERMATH_SECONDS = 1

Cause = tuple[Document, int]


class OpenStep:
    """A call, a gesture or a load, while work that it started may still be pending."""

    def __init__(self, number: int, on_quiet: Callable[[], None] | None = None) -> None:
        self.number = number
        self.causes: set[Cause] = set()
        # Frames whose document went away in mid-step. The step goes on in their next one.
        self.awaited_frames: set[str] = set()
        # A call's document, whose adapter can tell by itself what the call has caused.
        self.home: Document | None = None
        # The documents that have asked for a script since the step began, which it has yet to wait for.
        self.script_documents: set[Document] = set()
        self.dormant = False
        self.pending: dict[Cause, list[str]] = {}
        # Any request but a GET counts here, since it only has to explain a change on the server.
        self.has_written = False
        self.unanswered_writes: set[int] = set()
        self.on_quiet = on_quiet
        # Set while none of its causes is open.
        self.quiet = asyncio.Event()
        self.quiet.set()
        self.closed = asyncio.Event()


class StepAttribution:
    def __init__(self, recorder: Recorder, on_step_closed: Callable[[int], None]) -> None:
        self.recorder = recorder
        # The most recently active comes last.
        self.open_steps: dict[int, OpenStep] = {}
        self.on_action: Callable[[], None] = lambda: None
        # A closed step's write has been answered, or the last of its work has ended.
        self.on_late_write: Callable[[OpenStep], None] = lambda _: None
        self.on_work_ended: Callable[[OpenStep], None] = self.finish
        self.last_action: OpenStep | None = None
        self.unfinished: set[OpenStep] = set()
        self._on_step_closed = on_step_closed
        self._aftermath_ends = 0.0
        self._by_cause: OrderedDict[Cause, OpenStep] = OrderedDict()
        self._page_step: tuple[str, int] | None = None
        self._commit_timer: asyncio.TimerHandle | None = None

    def open(self, event: Event, on_quiet: Callable[[], None] | None = None) -> OpenStep:
        """Without `on_quiet`, the step closes as soon as its causes have settled."""
        step = OpenStep(self.write(event, None), on_quiet)
        self.open_steps[step.number] = step
        self._page_step = None
        if event.kind in ("call", "gesture"):
            self.last_action = step
            if getattr(event, "gesture", None) not in ("goto", "reload"):
                self.on_action()
        return step

    def link(self, step: OpenStep, document: Document, cause: int) -> None:
        step.causes.add((document, cause))
        step.quiet.clear()
        self._by_cause[document, cause] = step
        if len(self._by_cause) > _MOST_REMEMBERED_CAUSES:
            self._by_cause.popitem(last=False)

    def step_of(self, document: Document, cause: int) -> OpenStep | None:
        step = self._by_cause.get((document, cause))
        if step is not None and step.number in self.open_steps:
            self.open_steps[step.number] = self.open_steps.pop(step.number)
        return step

    def likeliest(self, besides: Document | None = None) -> OpenStep | None:
        """Returns the step behind what no adapter could trace, such as a message's work in a frame."""
        for step in reversed(self.open_steps.values()):
            traced_in = [step.home, *(document for document, _ in step.causes)]
            if not step.dormant and (besides is None or besides not in traced_in):
                return step
        return None

    def just_acted(self) -> OpenStep | None:
        """Returns the call or gesture that ended a moment ago, which a worker may still be acting on."""
        return self.last_action if time.monotonic() < self._aftermath_ends else None

    def record(self, event: Event, step: OpenStep | None) -> int:
        """With no step, it is the page's own doing, and shares a step with its like until the next commit."""
        if step is not None:
            late = step.closed.is_set()
            if late and isinstance(event, Transition):
                event.late = True
            elif isinstance(event, RequestSent | RequestMade) and event.request.method != "GET":
                self._note_write(step, event)
            return self.write(event, step.number, late=late)
        shares = self._page_step and self._page_step[0] == event.kind and event.kind in _SHARED_KINDS
        number = self.write(event, self._page_step[1] if self._page_step and shares else None)
        self._page_step = event.kind, number
        return number

    def write(self, event: Event, number: int | None, *, late: bool = False) -> int:
        if self._commit_timer is None:
            self._commit_timer = asyncio.get_running_loop().call_later(_COMMIT_SECONDS, self._commit_unasked)
        return self.recorder.append(event, number, late=late)

    def settle(self, document: Document, cause: int, pending: list[str]) -> None:
        """Notes that the wait for a cause has ended, or that what was pending then has finished since."""
        if (step := self._by_cause.get((document, cause))) is None:
            return
        step.causes.discard((document, cause))
        self.set_pending(step, (document, cause), pending)
        self._check(step)

    def set_pending(self, step: OpenStep, cause: Cause, pending: list[str]) -> None:
        if pending:
            step.pending[cause] = pending
            self.unfinished.add(step)
        elif step.pending.pop(cause, None) and not step.pending:
            if step.closed.is_set() and not cause[0].closed.is_set():
                self.on_work_ended(step)
            else:
                self.finish(step)

    def finish(self, step: OpenStep) -> None:
        """Says that nothing more will come of a step, unless it has taken up new work meanwhile."""
        if step in self.unfinished and not step.pending:
            self.unfinished.remove(step)
            if step.closed.is_set():
                self.record(WorkPending(pending=[]), step)

    def leave(self, document: Document, *, has_successor: bool) -> None:
        # Nothing more can come of a document that is gone.
        for step in list(self.unfinished):
            for cause in [cause for cause in step.pending if cause[0] is document]:
                self.set_pending(step, cause, [])
        for step in list(self.open_steps.values()):
            if left := {cause for cause in step.causes if cause[0] is document}:
                step.causes -= left
                if has_successor and not step.dormant:
                    step.awaited_frames.add(document.frame_id)
                self._check(step)

    def arrive(self, frame_id: str) -> list[OpenStep]:
        """Returns the steps that were waiting for this frame's next document. Calls come last."""
        waiting = [step for step in self.open_steps.values() if frame_id in step.awaited_frames]
        waiting.sort(key=lambda step: step.on_quiet is not None)
        for step in waiting:
            step.awaited_frames.discard(frame_id)
        return waiting

    def release(self, steps: list[OpenStep]) -> None:
        for step in steps:
            self._check(step)

    def close(self, step: OpenStep) -> None:
        if self.open_steps.pop(step.number, None):
            if step.pending:
                self.write(WorkPending(pending=[*chain.from_iterable(step.pending.values())]), step.number)
            if step is self.last_action:
                self._aftermath_ends = time.monotonic() + _AFTERMATH_SECONDS
            self._on_step_closed(step.number)
            step.quiet.set()
            step.closed.set()

    def commit(self) -> None:
        if self._commit_timer is not None:
            self._commit_timer.cancel()
        self._commit_timer = self._page_step = None
        self.recorder.commit()

    def _note_write(self, step: OpenStep, event: RequestSent | RequestMade) -> None:
        step.has_written = True
        if isinstance(event, RequestSent):
            step.unanswered_writes.add(event.id)
        else:
            step.unanswered_writes.discard(event.id)
            if step.closed.is_set():
                self.on_late_write(step)

    def _commit_unasked(self) -> None:
        self._commit_timer = self._page_step = None
        self.recorder.commit_if_possible()

    def _check(self, step: OpenStep) -> None:
        if step.causes or step.awaited_frames or step.number not in self.open_steps:
            return
        step.quiet.set()
        if step.on_quiet is None:
            self.close(step)
        else:
            step.on_quiet()
