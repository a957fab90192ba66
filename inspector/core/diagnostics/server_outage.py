"""Tells a site whose server has stopped from one that merely fails."""

import asyncio

from inspector.browser import network
from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.document import Document
from inspector.core.watch.observer import Observer
from inspector.model.calls import Call
from inspector.model.errors import Unreachable
from inspector.model.events import Disconnected, is_error_url
from inspector.model.urls import origin_of


class Outage:
    """The server is asked only when there is a sign: the browser's error page, or a request that failed."""

    def __init__(self, observer: Observer, tasks: BackgroundTasks) -> None:
        # Set until the next page has loaded.
        self.message: str | None = None
        self._observer = observer
        self._tasks = tasks
        self._asking: asyncio.Task[None] | None = None

    def page_arrived(self, page: Document, home: str) -> None:
        if is_error_url(page.url):
            self._asking = self._tasks.start(self._ask(page, home))
        else:
            self.message = self._asking = None

    def is_suspected_after(self, call: Call, home: str) -> bool:
        unanswered = (each for each in call.requests if each.status is None and each.error)
        page = self._observer.main
        if not call.ok and page and any(origin_of(each.url) == origin_of(home) for each in unanswered):
            self._asking = self._tasks.start(self._ask(page, home))
        return self._asking is not None

    async def find_out(self) -> None:
        if asking := self._asking:
            await asyncio.wait([asking])
            self._asking = None if self._asking is asking else self._asking

    async def _ask(self, page: Document, home: str) -> None:
        observer = self._observer
        refused = await network.is_refused(page.channel.page, home)
        if page is not observer.main or observer.lost:
            return
        self.message = (
            str(Unreachable(origin_of(home), network.NOT_LISTENING, refused=True)) if refused else None
        )
        if self.message and not observer.steps.recorder.latest.disconnected:
            observer.steps.record(Disconnected(reason=self.message, cause="outage"), None)
            observer.registry.announce_change()
