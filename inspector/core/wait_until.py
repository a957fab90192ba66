"""Waits for a recording to grow, or for a condition on it to come true."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress

from inspector.recording.recorder import Recorder


async def next_commit(recording: Recorder, deadline: float) -> bool:
    """Waits for a commit, and returns False if `time.monotonic()` reaches the deadline first."""
    committed = asyncio.Event()
    stop = recording.subscribe(lambda _: committed.set())
    try:
        return await asyncio.wait_for(committed.wait(), deadline - time.monotonic())
    except TimeoutError:
        return False
    finally:
        stop()


async def comes_true(condition: Callable[[], object], recording: Recorder, timeout: float) -> bool:
    """Tests the condition again after each commit, and returns False if the time runs out."""
    deadline = time.monotonic() + timeout
    while not condition():
        if not await next_commit(recording, deadline):
            return False
    return True


async def to_its_end(work: Coroutine[None, None, None]) -> None:
    """A cancellation waits for the work, since a page that is half closed goes on reporting."""
    task = asyncio.ensure_future(work)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        while not task.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([task])
        raise
