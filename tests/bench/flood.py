"""5,000 transitions a second for a minute, with the window open."""

import asyncio
import os
import time

import psutil

from inspector import Settings
from tests.bench.measure import SCRATCH, site
from tests.bench.page import playwright_page

PER_SECOND, SECONDS = 5000, 60


def flood():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = SCRATCH.name
    from inspector.gui.main import run_window

    run_window(Settings(), watch_flood)


async def watch_flood(window):
    try:
        await measure_flood(window)
    finally:
        window.closed.set()


async def measure_flood(window):
    await window.context.open(str(site()))
    inspector, process = window.context.selection.live, psutil.Process()
    flooding = asyncio.ensure_future(playwright_page(inspector).evaluate(f"flood({PER_SECOND}, {SECONDS})"))
    stall, megabytes, began = 0, [], time.perf_counter()
    while not flooding.done():
        asked = time.perf_counter()
        await asyncio.sleep(0.005)
        stall = max(stall, time.perf_counter() - asked - 0.005)
        if asked - began > len(megabytes) * SECONDS / 4:
            megabytes.append(round(process.memory_info().rss / 1e6))
    await inspector.refresh()
    taken = time.perf_counter() - began
    recorded = sum(entry.event.action == "count" for entry in inspector.recording.entries(["transition"]))
    print(
        f"{flooding.result():,} transitions in {taken:.0f} s, window open: {recorded:,} recorded, "
        f"longest stall {stall * 1000:.0f} ms (reach 100), memory by quarter {megabytes} MB (reach 250)"
    )
