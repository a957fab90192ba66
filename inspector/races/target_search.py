"""Searches a page for races with no file: finds what works on it, and then hunts among that."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

from inspector.browser.launcher import Browser
from inspector.core.diagnostics.messages import works_only_here
from inspector.model.settings import Settings
from inspector.probe.explorer import Explorer
from inspector.probe.opening import open_page, open_site
from inspector.probe.page import ProbedPage
from inspector.races.hunt import Hunted, hunt
from inspector.races.search_space import Budget

DEFAULT_SECONDS = 60
_DISCOVERY_SHARE = 0.5
_DISCOVERY_PAGES = 3


async def search_target(
    target: str,
    settings: Settings,
    *,
    allow_writes: bool = False,
    seconds: float = DEFAULT_SECONDS,
    budget: Budget | None = None,
    on_start: Callable[[str], None] = lambda sentence: None,
) -> Hunted:
    """`on_start` is told what will be allowed, before any tool is called."""
    budget, began = budget or Budget(), time.monotonic()
    async with Browser(settings) as browser:
        async with AsyncExitStack() as stack:
            first = await open_site(stack, target, settings, browser, allow_writes=allow_writes)
            policy, explorer = first.site.policy, Explorer(first)
            on_start(policy.sentence)
            budget.activity = "Finding the calls and controls that work"
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds * _DISCOVERY_SHARE):
                    await _discover(stack, explorer, first, browser)
            stand_ins = works_only_here(first.inspector.recording)
        hunted = await hunt(
            [*explorer.discovery.worked.values(), *explorer.discovery.clicks],
            target,
            first.inspector.settings,
            browser=browser,
            seconds=seconds - (time.monotonic() - began),
            network=policy.network,
            budget=budget,
        )
    report = hunted.report
    report.stand_ins = stand_ins
    if report.complete and not (explorer.complete and explorer.discovery.places):
        report.complete, report.stopped = False, "time"
        report.message = "The time ran out before every tool and control had been tried."
    if unused := sorted(explorer.discovery.tools.keys() - explorer.discovery.worked.keys()):
        report.notes.append(f"No race holds these tools, since no call to them worked: {', '.join(unused)}.")
    return hunted


async def _discover(stack: AsyncExitStack, explorer: Explorer, first: ProbedPage, browser: Browser) -> None:
    explorer.runs_experiments = False
    await explorer.begin()
    # Pages that share a server or a profile would disturb each other.
    if first.site.policy.mode == "stop-writes" and first.tools:
        explorer.pages += [await open_page(stack, first, browser, at) for at in range(1, _DISCOVERY_PAGES)]
    try:
        async with asyncio.TaskGroup() as workers:
            for page in explorer.pages:
                workers.create_task(explorer.work(page))
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
