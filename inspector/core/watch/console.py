"""Records console messages and uncaught errors with the step that they belong to."""

import time
from collections import Counter
from weakref import WeakKeyDictionary

from inspector.browser.adapter_messages import Running
from inspector.browser.document import Document
from inspector.core.watch.step_attribution import OpenStep, StepAttribution
from inspector.model.events import ConsoleMessage
from inspector.model.values import REDACTED

MOST_A_MINUTE = 1000


class Console:
    def __init__(self, steps: StepAttribution) -> None:
        self.running: WeakKeyDictionary[Document, Running] = WeakKeyDictionary()
        self._steps = steps
        self._while_typing: list[ConsoleMessage] = []
        self._counts: Counter[str] = Counter()
        self._minute_ends = 0.0

    def record(self, document: Document | None, message: ConsoleMessage) -> None:
        if (admitted := self._admit(message)) is None:
            return
        running = self.running.get(document) if document else None
        if document is None or running is None:
            self._steps.record(admitted, self._steps.likeliest())
        elif running.typing:
            self._while_typing.append(admitted)
        else:
            self._steps.record(admitted, self._steps.step_of(document, running.cause))

    def typing_ended(self, step: OpenStep, typed: str | None) -> None:
        """Takes the text if it is secret, since a page may have logged each part of it as it was typed."""
        held, self._while_typing = self._while_typing, []
        for message in held:
            if typed and typed[0] in message.text:
                message.text = REDACTED
            self._steps.record(message, step)

    def _admit(self, message: ConsoleMessage) -> ConsoleMessage | None:
        """Counts errors apart, so that a page that logs in a loop fills no recording and hides no error."""
        if (now := time.monotonic()) >= self._minute_ends:
            self._counts, self._minute_ends = Counter(), now + 60
        noun = "errors" if message.level == "error" else "messages"
        self._counts[noun] += 1
        if self._counts[noun] == MOST_A_MINUTE + 1:
            return ConsoleMessage(
                text=f"[cut: more than {MOST_A_MINUTE:,} {noun} in a minute]", level=message.level
            )
        return message if self._counts[noun] <= MOST_A_MINUTE else None
