"""Records each request that a network rule took: once, and in the step that sent it."""

import asyncio
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import compress, count

from inspector.browser.document import Document
from inspector.browser.outgoing import BINARY, Stub
from inspector.core.watch.step_attribution import OpenStep, StepAttribution
from inspector.model.calls import SOCKET_METHOD, Request
from inspector.model.events import RequestMade
from inspector.model.paths import map_leaves
from inspector.model.values import REDACTED, Json

_CUT = "cut"
# A document that waits for this very request does not answer.
_DELIVERY_SECONDS = 0.25
# A new frame or popup reports what it has sent only once we have attached to it.
_LATEST_REPORT_SECONDS = 3
_MOST_OPEN = 1000
_LONGEST_BODY = 64 * 1024
# The adapter's requests count upwards, and those of `ResourceLoads` downwards from -1.
_FIRST_ID = -1_000_000_000


@dataclass
class Sent:
    id: int
    request: Request
    step: OpenStep | None
    is_claimed: bool = False
    is_recorded: bool = False


@dataclass
class _Unreported:
    sent: Sent
    # These had told of all that they sent, so it is not theirs.
    not_from: list[Document]
    expires: float


class StubbedRequests:
    def __init__(
        self, steps: StepAttribution, documents: Callable[[], Iterable[Document]], is_lost: Callable[[], bool]
    ) -> None:
        self._steps, self._documents, self._is_lost = steps, documents, is_lost
        # Told of a navigation that a rule has ended with the page where it was.
        self.on_stayed: Callable[[OpenStep | None, Request], None] = lambda *_: None
        self._open: dict[tuple[Document, int], Sent] = {}
        self._unreported: list[_Unreported] = []
        self._ids = count(_FIRST_ID, -1)

    def sent(self, document: Document, id: int, request: Request, step: OpenStep | None) -> bool:
        """Returns whether it is news, and not the late report of a request that a rule has taken."""
        if request.method == SOCKET_METHOD:
            return True
        self._forget_expired()
        others = (each for each in self._unreported if document not in each.not_from)
        if taken := next((each for each in others if _is_alike(request, each.sent.request)), None):
            self._unreported.remove(taken)
        self._open[document, id] = taken.sent if taken else Sent(id, request, step)
        if len(self._open) > _MOST_OPEN:
            del self._open[next(iter(self._open))]
        return taken is None

    def ended(self, document: Document, id: int, request: Request) -> Request | None:
        """Returns what is left to record of a request that its document has seen end."""
        sent = self._open.pop((document, id), None)
        if sent is None or not sent.is_claimed:
            return request
        was_recorded, sent.is_recorded = sent.is_recorded, True
        return None if was_recorded else request.model_copy(update={"stubbed": True})

    def step_behind(self, document: Document) -> OpenStep | None:
        """Returns the step in another frame that may have asked this document to send something."""
        earlier = self._steps.just_acted() if document.name else None
        return self._steps.likeliest(besides=document) or (
            earlier if earlier and earlier.home is not document else None
        )

    async def claim(self, request: Request) -> Sent:
        """Finds the page's own report of a request. Of a worker's or a link's ping there is none."""
        step = self._steps.likeliest() or self._steps.just_acted()
        own = Sent(next(self._ids), request.model_copy(update={"request_body": None}), step)
        if (sent := self._find(request)) is None and request.method != SOCKET_METHOD and not self._is_lost():
            delivered = await self._have_reports_delivered()
            if (sent := self._find(request)) is None:
                self._forget_expired()
                self._unreported.append(
                    _Unreported(own, delivered, time.monotonic() + _LATEST_REPORT_SECONDS)
                )
        sent = sent or own
        if sent.request.request_body in (None, BINARY):
            body = self._without_short_secrets(_cut(request.request_body))
            sent.request = sent.request.model_copy(update={"request_body": body})
        sent.is_claimed = True
        return sent

    def answer(self, sent: Sent, stub: Stub) -> None:
        if sent.is_recorded or self._is_lost():
            return
        sent.is_recorded = True
        ending: dict[str, Json] = {"stubbed": True}
        if sent.request.method != SOCKET_METHOD:
            error = None if stub.status else _CUT
            ending |= {"status": stub.status, "response_body": _cut(stub.body), "error": error}
        request = sent.request.model_copy(update=ending)
        self._steps.record(RequestMade(id=sent.id, request=request), sent.step)
        if stub.stays:
            self.on_stayed(sent.step, request)

    async def _have_reports_delivered(self) -> list[Document]:
        """Returns the documents that answered in time."""
        documents = list(self._documents())
        answers = await asyncio.gather(*(d.tell("deliver", timeout=_DELIVERY_SECONDS) for d in documents))
        return list(compress(documents, answers))

    def _forget_expired(self) -> None:
        self._unreported = [each for each in self._unreported if each.expires > time.monotonic()]

    def _without_short_secrets(self, body: Json) -> Json:
        """A posted form holds what was typed into it, and a short password is not searched for."""
        short = self._steps.recorder.redactor.known.short
        return map_leaves(body, lambda _, leaf: REDACTED if isinstance(leaf, str) and leaf in short else leaf)

    def _find(self, request: Request) -> Sent | None:
        alike = [
            (document, sent)
            for (document, _), sent in self._open.items()
            if not sent.is_claimed and _is_alike(sent.request, request)
        ]
        # One that was let through earlier may still be open, or may have been left behind by its document.
        alike.sort(
            key=lambda each: (
                each[1].request.request_body == request.request_body,
                not each[0].closed.is_set(),
            )
        )
        return alike[-1][1] if alike else None


def _is_alike(reported: Request, held: Request) -> bool:
    return (reported.method, reported.url.partition("#")[0]) == (held.method, held.url)


def _cut(body: Json) -> Json:
    return f"[cut: longer than {_LONGEST_BODY} characters]" if len(str(body)) > _LONGEST_BODY else body
