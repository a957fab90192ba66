"""`make bench [ARGS="step log"]`. Each figure is a ratio of two things measured in turns within this run."""

import asyncio
import inspect
import subprocess
import sys

from tests.bench import flood, log, page, start

BENCHMARKS = {
    "step": page.step,
    "start": start.start,
    "state": page.large_state,
    "screen": page.large_screen,
    "frames": page.frames,
    "log": log.long_log,
    "flood": flood.flood,
    "tools": page.many_tools,
}

names = sys.argv[1:] or list(BENCHMARKS)
if len(names) > 1:
    # A process for each, or the memory that one has left behind would count against the next.
    for name in names:
        subprocess.run([sys.executable, "-m", "tests.bench", name], check=True)
elif inspect.iscoroutine(work := BENCHMARKS[names[0]]()):
    asyncio.run(work)
