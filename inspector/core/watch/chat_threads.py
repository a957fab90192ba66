"""Numbers the threads and messages that pages report, and leaves out what the recording already has."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.browser import adapter_messages as messages
from inspector.browser.document import Document
from inspector.model import events

MOST_KEPT = 100_000


class _Known(NamedTuple):
    number: int
    content: int
    document: Document


class Threads:
    """An id may be a secret, and all secrets read alike in the log. So events refer to numbers."""

    def __init__(self) -> None:
        self._threads: dict[tuple[str, str], events.ThreadDeclared] = {}
        self._messages: dict[tuple[int, str], _Known] = {}
        self._count = 0

    @property
    def full(self) -> bool:
        return self._count + len(self._threads) >= MOST_KEPT

    def news(self, document: Document, report: messages.Threads) -> Iterator[events.Event]:
        for thread in report.threads:
            if self.full:
                return
            before = self._threads.get((document.name, thread.id))
            number = before.number if before else len(self._threads) + 1
            now = events.ThreadDeclared(number=number, id=thread.id, title=thread.title, status=thread.status)
            self._threads[document.name, thread.id] = now
            if now != before:
                yield now
            for message in thread.messages:
                if place := self._place(document, number, message):
                    yield events.MessagePosted(
                        thread=number,
                        number=place,
                        actor=message.actor,
                        text=message.text,
                        action=report.action,
                    )

    def _place(self, document: Document, thread: int, message: messages.ThreadMessage) -> int | None:
        known, content = self._messages.get((thread, message.id)), hash((message.actor, message.text))
        is_repeat = known is not None and known.content == content
        # A chat that starts afresh on each load uses its ids again, for other messages.
        if known is not None and (is_repeat or known.document is document):
            number = known.number
        else:
            number = self._count = self._count + 1
        self._messages[thread, message.id] = _Known(number, content, document)
        return None if is_repeat else number
