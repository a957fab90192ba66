"""Starts an inspected page afresh, and holds back its timers and responses for the race search."""

import asyncio
from typing import Any, NamedTuple

from inspector.browser import page_reset
from inspector.browser.document import Document, DocumentGone
from inspector.browser.launcher import Browser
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

    def __init__(self, inspector: Inspector, *, clears_storage: bool = True) -> None:
        """A profile's storage, or that of somebody's own browser, is never cleared."""
        self.inspector = inspector
        self._connection = inspector._page
        settings = inspector.settings
        self.clears_storage = clears_storage and not (settings.profile or Browser(settings).is_borrowed)
        self._login = page_reset.Login(settings.storage_state)

    async def clear(self) -> None:
        if not self.clears_storage:
            await self.move(None)
        elif self._login.has_databases:
            # Only a new context can be given those.
            await self.inspector.open()
        else:
            origins = await self._ask("forget", self._login.local)
            await page_reset.restore(self._connection.session, self._login, set(filter(None, origins)))

    async def load(self, url: str) -> None:
        main = self._connection.observer.main
        if main is None or main.url != url:
            await self._connection.navigate(url)
        if self._connection.observer.main is main:
            await self._connection.navigate(None)

    async def move(self, lane: str | None) -> None:
        await self._ask("move", lane)

    async def release(self, lane: str, *, last: bool) -> None:
        await self._ask("release", lane, last)

    async def rest(self, lanes: list[str]) -> list[LaneStatus]:
        """Waits until the page does nothing but what is held, and has reported its state."""
        answers = await self._ask("rest", lanes)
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

    async def _ask(self, method: str, *args: Json) -> list[Any]:
        settings = self.inspector.settings

        async def ask(document: Document) -> Any:
            try:
                return await document.ask(
                    f"scheduling.{method}", *args, timeout=settings.timeout + settings.settle
                )
            except DocumentGone:
                return None
            except TimeoutError:
                raise SiteError("The page has stopped responding.") from None

        answers = await asyncio.gather(*map(ask, self._connection.session.documents))
        return [answer for answer in answers if answer is not None]
