"""Live pictures of a tab, and a person's mouse and keys passed on to it."""

import asyncio
import base64
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from playwright import async_api as playwright

from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.cdp_records import Record
from inspector.browser.cdp_session import CdpSession
from inspector.model.errors import SiteError

MouseButton = Literal["left", "middle", "right"]
# The next picture is sent only once this one is acknowledged, which sets the rate.
_SECONDS_PER_PICTURE = 1 / 20
# While this many are unacknowledged, the browser drops pictures, and never sends them later.
_MOST_UNACKNOWLEDGED = 3


class Picture(NamedTuple):
    jpeg: bytes
    # The page's size in CSS pixels, which is what mouse positions are given in.
    width: int
    height: int


class Viewport:
    def __init__(self, tab: CdpSession, tasks: BackgroundTasks) -> None:
        self.tab = tab
        self.latest: Picture | None = None
        self._tasks = tasks
        self._unacknowledged = 0
        self._may_have_missed_one = False

    async def stream(self, on_picture: Callable[[Picture], None]) -> None:
        def on_frame(record: Record) -> None:
            size = record["metadata"]
            self.latest = Picture(
                base64.b64decode(record["data"]), int(size["deviceWidth"]), int(size["deviceHeight"])
            )
            on_picture(self.latest)
            self._unacknowledged += 1
            self._may_have_missed_one |= self._unacknowledged >= _MOST_UNACKNOWLEDGED
            self._tasks.start(self._acknowledge(record["sessionId"]))

        self.tab.on("Page.screencastFrame", on_frame)
        await self._start()

    async def photograph(self) -> bytes:
        reply = await self.tab.send("Page.captureScreenshot", format="jpeg", quality=80)
        return base64.b64decode(reply["data"])

    async def mouse(
        self,
        action: Literal["move", "down", "up"],
        x: float,
        y: float,
        button: MouseButton = "left",
        clicks: int = 1,
    ) -> None:
        mouse = self.tab.page.mouse
        with suppress(playwright.Error):
            await mouse.move(x, y)
            if action != "move":
                await (mouse.down if action == "down" else mouse.up)(button=button, click_count=clicks)

    async def wheel(self, right: float, down: float) -> None:
        with suppress(playwright.Error):
            await self.tab.page.mouse.wheel(right, down)

    async def key(self, key: str) -> None:
        """Presses a key by its DOM name, with any modifiers: `a`, `Enter`, `Control+a`."""
        with suppress(playwright.Error):
            await self.tab.page.keyboard.press(key)

    async def type(self, text: str) -> None:
        with suppress(playwright.Error):
            await self.tab.page.keyboard.type(text)

    async def resize(self, width: int, height: int) -> None:
        with suppress(playwright.Error, SiteError):
            await self.tab.page.set_viewport_size({"width": width, "height": height})
            # On a busy machine, the browser may send no picture of a still page at its new size.
            await self._start_anew()

    async def _start(self) -> None:
        await self.tab.send("Page.startScreencast", format="jpeg", quality=80)

    async def _start_anew(self) -> None:
        """Brings a picture of the page as it is now."""
        await self.tab.send("Page.stopScreencast")
        await self._start()

    async def _acknowledge(self, picture: int) -> None:
        await asyncio.sleep(_SECONDS_PER_PICTURE)
        await self.tab.send("Page.screencastFrameAck", sessionId=picture)
        self._unacknowledged -= 1
        if self._may_have_missed_one and not self._unacknowledged:
            self._may_have_missed_one = False
            await self._start_anew()
