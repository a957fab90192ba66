"""`make bench [ARGS="step log"]`. Each figure is a ratio of two things measured in turns within this run."""

import asyncio
import inspect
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

for name in sys.argv[1:] or BENCHMARKS:
    if inspect.iscoroutine(work := BENCHMARKS[name]()):
        asyncio.run(work)
