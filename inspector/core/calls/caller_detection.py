"""Tells who is behind a call that the inspector did not make: a script of the page, or another client."""

from collections import deque

from inspector.browser.document import Document
from inspector.model.calls import Caller


class CallerDetector:
    def __init__(self) -> None:
        # The tools that scripts of the page have asked executeTool for, until those calls begin.
        self._asked: dict[tuple[Document, int], str] = {}
        # Calls that the browser has reported and the adapter has yet to.
        self._announced: deque[tuple[Document, str, str]] = deque(maxlen=1000)

    def asking(self, document: Document, ticket: int, tool: str | None) -> None:
        """Notes a script's executeTool, or that it is over if there is no tool."""
        if tool is None:
            self._asked.pop((document, ticket), None)
        else:
            self._asked[document, ticket] = tool

    def announce(self, document: Document, name: str, invocation: str) -> None:
        self._announced.append((document, name, invocation))

    def take_invocation(self, document: Document, name: str) -> str | None:
        for announced in self._announced:
            if announced[:2] == (document, name):
                self._announced.remove(announced)
                return announced[2]
        return None

    def caller_of(self, name: str, *, natively: bool) -> Caller:
        ticket = next((ticket for ticket, asked in self._asked.items() if asked == name), None)
        if ticket is not None:
            del self._asked[ticket]
            return "page"
        # Only the browser's own tools have a door for other clients.
        return "external" if natively else "page"
