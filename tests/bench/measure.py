import runpy
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import median

import psutil

PAGES = Path(__file__).parent / "pages"
SCRATCH = tempfile.TemporaryDirectory(prefix="bench-")


@cache
def site():
    """The benchmark page, built for production. Its query sets its size."""
    folder = Path(SCRATCH.name, "site")
    runpy.run_path(str(PAGES.parents[2] / "packaging/bundles.py"))["bundle"](PAGES / "rows.jsx", folder)
    (folder / "index.html").write_text('<!doctype html><div id="root"></div><script src="rows.js"></script>')
    return folder


async def in_turns(*works, rounds=10, each=30):
    """The median milliseconds of each. Taking turns spreads the machine's moods evenly over them."""
    times = [[] for _ in works]
    for _ in range(rounds + 1):
        for work, taken in zip(works, times, strict=True):
            for _ in range(each):
                began = time.perf_counter()
                await work()
                taken.append((time.perf_counter() - began) * 1000)
    return [median(taken[each:]) for taken in times]


async def cpu_by_process(work, times=1000):
    """The milliseconds that one run costs each of the three kinds of process."""

    def so_far():
        spent, python = {"Python": 0, "Playwright's driver": 0, "Chromium": 0}, psutil.Process()
        for process in [python, *python.children(recursive=True)]:
            with suppress(psutil.Error):
                is_driver = process.ppid() == python.pid
                kind = "Python" if process == python else "Playwright's driver" if is_driver else "Chromium"
                spent[kind] += sum(process.cpu_times()[:2])
        return spent

    before = so_far()
    for _ in range(times):
        await work()
    return {kind: (seconds - before[kind]) * 1000 / times for kind, seconds in so_far().items()}


def report(work, ours, base, reach, unit="ms"):
    verdict = "met" if ours / base <= reach else "MISSED"
    print(
        f"{work:<70}{ours:9.2f} /{base:8.2f} {unit} = {ours / base:5.2f}× (reach {reach}×, {verdict})",
        flush=True,
    )
