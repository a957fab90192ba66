"""5,000 transitions a second for a minute, with the window open."""

import asyncio
import os
import time
from pathlib import Path

import psutil

from inspector import Settings
from tests.bench.measure import SCRATCH, site
from tests.bench.page import playwright_page

PER_SECOND, SECONDS = 5000, 60


def flood():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = SCRATCH.name
    import qasync
    from PySide6.QtWidgets import QApplication

    application = QApplication.instance() or QApplication([])
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
        runner.run(watch_flood())


async def watch_flood():
    from inspector.gui.window import MainWindow

    window = MainWindow(Settings(), Path(SCRATCH.name))
    window.show()
    await window.bench.open(str(site()))
    inspector, process = window.bench.selection.live, psutil.Process()
    flooding = asyncio.ensure_future(playwright_page(inspector).evaluate(f"flood({PER_SECOND}, {SECONDS})"))
    stall, megabytes, began = 0, [], time.perf_counter()
    while not flooding.done():
        asked = time.perf_counter()
        await asyncio.sleep(0.005)
        stall = max(stall, time.perf_counter() - asked)
        if asked - began > len(megabytes) * SECONDS / 4:
            megabytes.append(round(process.memory_info().rss / 1e6))
    await inspector.refresh()
    taken = time.perf_counter() - began
    recorded = sum(entry.event.action == "count" for entry in inspector.recording.entries(["transition"]))
    await window.bench.close()
    print(
        f"{flooding.result():,} transitions in {taken:.0f} s, window open: {recorded:,} recorded, "
        f"longest stall {stall * 1000:.0f} ms (reach 100), memory by quarter {megabytes} MB (reach 250)"
    )
