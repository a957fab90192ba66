import os
import resource
from contextlib import contextmanager
from pathlib import Path

import psutil

from inspector import Recording
from inspector.analysis.step_effects import calls_in


def outcomes(path):
    with Recording.open(path) as recording:
        return [(call.tool, call.outcome) for call in calls_in(recording)]


async def process_of(browser):
    """As the browser itself names it, so that no other is ever taken for it."""
    session = await browser._browser.new_browser_cdp_session()
    listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    process = psutil.Process(next(each["id"] for each in listed if each["type"] == "browser"))
    assert os.getpid() in [parent.pid for parent in process.parents()]
    return process


@contextmanager
def full_disk(recording, room=None):
    """No file of this process can grow beyond what the recording's journal has, even for root."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room or Path(f"{recording}-wal").stat().st_size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
