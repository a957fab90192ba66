import runpy
import tempfile
import time
from functools import cache
from pathlib import Path
from statistics import median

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


def report(work, ours, base, reach, unit="ms"):
    verdict = "met" if ours / base <= reach else "MISSED"
    print(
        f"{work:<70}{ours:9.2f} /{base:8.2f} {unit} = {ours / base:5.2f}× (reach {reach}×, {verdict})",
        flush=True,
    )
