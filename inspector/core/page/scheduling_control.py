"""Holds back a page's timers and responses, so that the race search decides which lane goes next."""

import asyncio
from typing import Any, NamedTuple

from inspector.browser import page_reset
from inspector.browser.document import Document, DocumentGone
from inspector.core.inspector import Inspector
from inspector.model.errors import SiteError
from inspector.model.values import Json


class LaneStatus(NamedTuple):
    # What the lane's earliest held work is, such as "a timer".
    held: str | None
    # A call of the lane is running and has not answered.
    answering: bool


class SchedulingControl:
    """Calls bridge_js/adapter/race-scheduling.ts in every document."""

    def __init__(self, inspector: Inspector) -> None:
        self.inspector = inspector
        self._connection = inspector._page

    async def move(self, lane: str | None) -> None:
        await self.ask("move", lane)

    async def release(self, lane: str, *, last: bool) -> None:
        await self.ask("release", lane, last)

    async def rest(self, lanes: list[str]) -> list[LaneStatus]:
        """Waits until the page does nothing but what is held, and has reported its state."""
        answers = await self.ask("rest", lanes)
        await self._connection.wait_until_quiet(self.inspector.settings.timeout)
        if self._connection.server_state.wanted:
            await self.inspector.refresh()
        return [
            LaneStatus(
                next((str(each[at]["held"]) for each in answers if each[at]["held"]), None),
                any(each[at]["answering"] for each in answers),
            )
            for at in range(len(lanes))
        ]

    async def obstacle_to(self, selector: str, frame: str | None) -> str | None:
        return await page_reset.obstacle_to(self._connection.session, selector, frame)

    async def ask(self, method: str, *args: Json) -> list[Any]:
        timeout = self.inspector.settings.timeout + self.inspector.settings.settle

        async def ask_one(document: Document) -> Any:
            try:
                return await document.ask(f"scheduling.{method}", *args, timeout=timeout)
            except DocumentGone:
                return None
            except TimeoutError:
                raise SiteError("The page has stopped responding.") from None

        answers = await asyncio.gather(*map(ask_one, self._connection.session.documents))
        return [answer for answer in answers if answer is not None]
