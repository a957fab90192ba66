"""Tells who is behind a call that the inspector did not make: a script of the page, or another client."""

from collections import deque
from typing import NamedTuple

from inspector.browser.document import Document
from inspector.model.calls import Caller
from inspector.model.values import Json


class Announced(NamedTuple):
    """A call that the browser has reported and the adapter has yet to."""

    document: Document
    name: str
    invocation: str
    args: Json


class Callers:
    def __init__(self) -> None:
        # The tools that scripts of the page have asked executeTool for, until those calls begin.
        self._asked: dict[tuple[Document, int], str] = {}
        self._announced: deque[Announced] = deque(maxlen=1000)

    def asking(self, document: Document, ticket: int, tool: str | None) -> None:
        """With no tool, that call is over."""
        if tool is None:
            self._asked.pop((document, ticket), None)
        else:
            self._asked[document, ticket] = tool

    def announce(self, call: Announced) -> None:
        self._announced.append(call)

    def take_by_name(self, document: Document, name: str) -> Announced | None:
        return self._take([each for each in self._announced if each[:2] == (document, name)])

    def take_by_invocation(self, invocation: str) -> Announced | None:
        return self._take([each for each in self._announced if each.invocation == invocation])

    def caller_of(self, name: str, *, natively: bool) -> Caller:
        ticket = next((ticket for ticket, asked in self._asked.items() if asked == name), None)
        if ticket is not None:
            del self._asked[ticket]
            return "page"
        # Only the browser's own tools have a door for other clients.
        return "external" if natively else "page"

    def _take(self, matching: list[Announced]) -> Announced | None:
        if not matching:
            return None
        self._announced.remove(matching[0])
        return matching[0]
