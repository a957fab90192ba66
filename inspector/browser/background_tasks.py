"""Work that runs beside the caller."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from inspector.model.errors import SiteError


class BackgroundTasks:
    """Keeps tasks alive, and ends them all on closing. A page that goes away under one is no failure."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def start(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        async def run() -> None:
            with suppress(SiteError, TimeoutError):
                await work

        task = asyncio.ensure_future(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        # A task cancelled before its first turn never starts its work.
        task.add_done_callback(lambda _: work.close())
        return task

    async def finish(self, timeout: float) -> None:
        """Waits for the tasks, and for those that they start."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while self._tasks:
                    await asyncio.wait(self._tasks)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
