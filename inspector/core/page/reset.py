"""Starts an inspected page afresh: clears what it stored, loads it, and waits for its first tools."""

from collections import Counter

from inspector.browser import page_reset
from inspector.browser.launcher import Browser
from inspector.core.inspector import Inspector
from inspector.core.page.scheduling_control import SchedulingControl
from inspector.core.wait_until import comes_true


class PageReset:
    def __init__(self, inspector: Inspector, url: str, *, clears_storage: bool = True) -> None:
        self._inspector, self._url, settings = inspector, url, inspector.settings
        # A profile's storage, or that of somebody's own browser, is never cleared.
        self.clears_storage = clears_storage and not (settings.profile or Browser(settings).is_borrowed)
        self._login = page_reset.Login(settings.storage_state)
        # The names of the tools that a load is to wait for, since sites register them late.
        self.first_tools: Counter[str] | None = None

    @property
    def tools(self) -> Counter[str]:
        return Counter(tool.name for tool in self._inspector.tools)

    async def clear(self) -> None:
        """Puts cookies and storage back as the saved login has them, in the same tab if it can."""
        scheduler = SchedulingControl(self._inspector)
        if not self.clears_storage:
            await scheduler.move(None)
        elif self._login.has_databases:
            # Only a new context can be given those.
            await self._inspector.open()
        else:
            origins = await scheduler.ask("forget", self._login.local)
            await page_reset.restore(self._inspector._page.session, self._login, set(filter(None, origins)))

    async def load(self) -> None:
        page = self._inspector._page
        main = page.observer.main
        if main is None or main.url != self._url:
            await page.navigate(self._url)
        if page.observer.main is main:
            await page.navigate(None)
        await self._wait_for_first_tools()

    async def reopen(self) -> None:
        """Loads in a new context that stays on its origin. Unlike `clear`, a replay can repeat that."""
        if self.clears_storage or self._inspector.recording.latest.disconnected:
            await self._inspector.open()
            await self._inspector.stay_on_origin()
        else:
            await self._inspector.perform("goto", value=self._url)
        if not await self._wait_for_first_tools():
            # What was stored on the server may have changed the first screen for good.
            self.first_tools = self.tools

    async def _wait_for_first_tools(self) -> bool:
        inspector, wanted = self._inspector, self.first_tools or Counter()
        return await comes_true(lambda: wanted <= self.tools, inspector.recording, inspector.settings.timeout)
