"""Takes messages, has each one answered once and in order, and tells those who are watching."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from weakref import WeakValueDictionary

from anyio.to_thread import run_sync
from sqlalchemy.exc import SQLAlchemyError

from demo_site.consultation.agent.answer import answer
from demo_site.consultation.api import Actor, Post, RefusalError, ThreadView
from demo_site.consultation.config import Config
from demo_site.consultation.database import open_database
from demo_site.consultation.thread_store import StoredThread, ThreadStore

# What another server writes to the same database is noticed within this many seconds.
_LOOK_AGAIN = 1

log = logging.getLogger(__name__)


class Service:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._threads = ThreadStore(open_database(config.database()))
        self._answering: dict[str, asyncio.Task[None]] = {}
        self._news: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._post_times: deque[float] = deque(maxlen=config.posts_per_minute)
        self._closed = False

    async def post(self, thread_id: str | None, actor: Actor, post: Post, after: int) -> ThreadView:
        self._count_post()
        if thread_id is None:
            thread_id, posted = await run_sync(self._threads.start, actor, post)
        else:
            posted = await run_sync(self._threads.post, thread_id, actor, post)
        self._announce(thread_id)
        # A repeated post gets its reply again, although the caller has heard it from the stream.
        return (await self._await_reply(thread_id, posted)).view(min(after, posted - 1), posted)

    async def status(self, thread_id: str, after: int) -> ThreadView:
        return (await self._await_reply(thread_id, None)).view(after)

    async def read(self, thread_id: str) -> StoredThread:
        """Whoever finds a message unanswered has it answered, which also covers a restart."""
        thread = await run_sync(self._threads.read, thread_id)
        if thread.unanswered() and thread_id not in self._answering and not self._closed:
            self._answering[thread_id] = asyncio.create_task(self._answer_all(thread_id))
        return thread

    async def watch(self, thread_id: str) -> AsyncGenerator[StoredThread]:
        while True:
            news = self._news.setdefault(thread_id, asyncio.Event())
            yield await self.read(thread_id)
            if self._closed:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), _LOOK_AGAIN)

    async def close(self) -> None:
        self._closed = True
        for task in self._answering.values():
            task.cancel()
        for news in list(self._news.values()):
            news.set()
        await asyncio.gather(*self._answering.values(), return_exceptions=True)
        self._threads.close()

    async def _await_reply(self, thread_id: str, to: int | None) -> StoredThread:
        deadline = time.monotonic() + self._config.patience
        async with aclosing(self.watch(thread_id)) as versions:
            async for thread in versions:
                waiting = any(to in (None, message.id) for message in thread.unanswered())
                if not waiting or time.monotonic() >= deadline:
                    break
        return thread

    async def _answer_all(self, thread_id: str) -> None:
        try:
            while unanswered := (thread := await run_sync(self._threads.read, thread_id)).unanswered():
                text, plan, uses = await answer(self._config, thread.exchanges(), unanswered[0].text)
                await run_sync(self._threads.reply, thread_id, unanswered[0].id, text, plan, uses)
                self._announce(thread_id)
            # For a message that came during the last look.
            self._announce(thread_id)
        except SQLAlchemyError as error:
            log.error("A reply could not be stored, and will be made again: %s", error)
        finally:
            del self._answering[thread_id]

    def _announce(self, thread_id: str) -> None:
        if news := self._news.pop(thread_id, None):
            news.set()

    def _count_post(self) -> None:
        now, times = time.monotonic(), self._post_times
        if len(times) == times.maxlen and now - times[0] < 60:
            raise RefusalError(429, "TOO_MANY_MESSAGES", "Too many messages at once. Try again in a minute.")
        times.append(now)
