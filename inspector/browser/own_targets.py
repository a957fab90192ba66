"""Tells one inspector's tabs, frames and workers from the others in its browser."""

import asyncio
from contextlib import suppress

from playwright import async_api as playwright

from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.cdp_records import Record
from inspector.browser.cdp_session import CdpSession
from inspector.browser.devtools import DevTools
from inspector.browser.document import Document
from inspector.model.urls import origin_of

# A renderer that waits for the very request that is held does not answer.
_CATCH_UP_SECONDS = 0.5
_MOST_SENDERS = 1000


class OwnTargets:
    def __init__(
        self, context: playwright.BrowserContext, attaching: BackgroundTasks, *, shared: bool
    ) -> None:
        """A `shared` context also holds a person's own tabs."""
        self._context, self._attaching, self._shared = context, attaching, shared
        self._context_id = ""
        self._channels: list[CdpSession] = []
        # Those that have gone are kept, since a beacon outlives its frame.
        self._frames: set[str] = set()
        self._targets: dict[str, Record] = {}
        self._strangers: set[str] = set()
        self._senders: dict[str, Document | None] = {}

    async def discover(self, browser: DevTools, tab: CdpSession) -> None:
        self._context_id = (await tab.send("Target.getTargetInfo"))["targetInfo"]["browserContextId"]
        browser.on("Target.targetCreated", self._on_target)
        await browser.send("Target.setDiscoverTargets", discover=True)

    async def follow(self, channel: CdpSession) -> None:
        self._channels = [*(each for each in self._channels if each.is_open), channel]
        channel.on("Page.frameAttached", lambda record: self._frames.add(record["frameId"]))
        channel.on("Network.requestWillBeSent", lambda record: self._on_request(channel, record))
        self._add_frames((await channel.send("Page.getFrameTree"))["frameTree"])

    async def includes(self, frame_id: str) -> bool:
        """A worker's request names the worker as its frame."""
        if (known := self._look_up(frame_id)) is not None:
            return known
        await self._attaching.finish(_CATCH_UP_SECONDS)
        is_sure = await self._catch_up() and not self._attaching.busy
        if (known := self._look_up(frame_id)) is not None:
            return known
        is_alone = self._context.browser is not None and self._context.browser.contexts == [self._context]
        if not self._shared and (is_alone or not is_sure):
            return True
        if is_sure:
            self._strangers.add(frame_id)
        return False

    def includes_target(self, target: Record) -> bool:
        if target.get("browserContextId") != self._context_id:
            return False
        if not self._shared:
            return True
        if target["type"] in ("shared_worker", "service_worker"):
            documents = (each for channel in self._channels for each in channel.documents.values())
            return origin_of(target["url"].removeprefix("blob:")) in {origin_of(d.url) for d in documents}
        relatives = (target.get(key) for key in ("openerId", "parentFrameId"))
        return any(self._look_up(each) for each in relatives if each)

    async def has_live_sender(self, request_id: str) -> bool:
        if request_id not in self._senders:
            await self._catch_up()
        sender = self._senders.get(request_id)
        return sender is not None and not sender.closed.is_set()

    def _look_up(self, frame_id: str) -> bool | None:
        if frame_id in self._frames:
            return True
        if target := self._targets.get(frame_id):
            return self.includes_target(target)
        return False if frame_id in self._strangers else None

    async def _catch_up(self) -> bool:
        """A renderer's news can be overtaken by the browser's. Returns whether all of it has come."""
        with suppress(TimeoutError):
            asking = (each.send("Page.getFrameTree") for each in self._channels)
            await asyncio.wait_for(asyncio.gather(*asking, return_exceptions=True), _CATCH_UP_SECONDS)
            return True
        return False

    def _add_frames(self, tree: Record) -> None:
        self._frames.add(tree["frame"]["id"])
        for child in tree.get("childFrames", []):
            self._add_frames(child)

    def _on_target(self, record: Record) -> None:
        self._targets[record["targetInfo"]["targetId"]] = record["targetInfo"]

    def _on_request(self, channel: CdpSession, record: Record) -> None:
        if record["request"]["method"] != "GET":
            self._senders[record["requestId"]] = channel.documents.get(record.get("frameId", ""))
            if len(self._senders) > _MOST_SENDERS:
                del self._senders[next(iter(self._senders))]
