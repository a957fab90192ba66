"""Waits for a page to come to something."""

import asyncio
from collections.abc import Callable

from inspector.recording.recorder import Recorder


async def comes_true(condition: Callable[[], object], recording: Recorder, timeout: float) -> bool:
    """Looks again after each commit. False if the time runs out."""
    committed = asyncio.Event()
    stop = recording.subscribe(lambda _: committed.set())
    try:
        async with asyncio.timeout(timeout):
            while not condition():
                await committed.wait()
                committed.clear()
    except TimeoutError:
        return False
    finally:
        stop()
    return True
