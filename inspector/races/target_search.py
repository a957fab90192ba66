"""Searches a page for races with no file: finds what works on it, and hunts among that."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

from inspector.browser.launcher import Browser
from inspector.core.diagnostics.messages import works_only_here
from inspector.model.settings import Settings
from inspector.probe.explorer import Explorer
from inspector.probe.opening import open_page, open_site
from inspector.races.auto_lanes import Proposal, propose
from inspector.races.hunt import Hunted, Hunter
from inspector.races.search_space import Budget, Stopped

DEFAULT_SECONDS = 60
# At these shares of the time, discovery pauses for the likely races. At the last, it ends.
_PAUSES = (0.25, 0.45, 0.7)
_EXTRA_PAGES = 2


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

    def until(share: float) -> float:
        return began + seconds * share - time.monotonic()

    async with Browser(settings) as browser, AsyncExitStack() as stack:
        first = await open_site(stack, target, settings, browser, allow_writes=allow_writes)
        policy, explorer = first.site.policy, Explorer(first)
        hunter = Hunter(target, first.inspector.settings, policy.network, budget)
        on_start(policy.sentence)
        explorer.runs_experiments = False
        await explorer.begin(min(settings.timeout, seconds / 4))
        for share in _PAUSES:
            budget.activity = "Finding the calls and controls that work"
            with suppress(TimeoutError):
                async with asyncio.timeout(until(1)):
                    await _discover(explorer, browser, until(share))
            await hunter.try_all([each for each in _proposals(explorer) if each.is_likely], browser, until(1))
            if explorer.complete or hunter.stop:
                break
        await hunter.try_all(_proposals(explorer), browser, until(1))
        if not (explorer.complete or hunter.stop):
            hunter.stop = Stopped("time", "The time ran out before every tool and control had been tried.")
        hunted = hunter.outcome()
        hunted.report.stand_ins = works_only_here(first.inspector.recording)
    if unused := ", ".join(sorted(explorer.discovery.tools.keys() - explorer.discovery.worked.keys())):
        hunted.report.notes.append(f"Left out, since no call to them worked: {unused}.")
    return hunted


async def _discover(explorer: Explorer, browser: Browser, seconds: float) -> None:
    """Begins no job after the time, and can go on later from where it stopped."""
    if seconds <= 0 and explorer.done:
        return
    first, cutoff = explorer.pages[0], explorer.cutoff
    # Pages that share a server or a profile would disturb each other.
    is_alone = explorer.site.policy.mode != "stop-writes" or not explorer.discovery.tools
    pause = asyncio.get_running_loop().call_later(max(seconds, 0), setattr, explorer, "cutoff", 0)
    try:
        # A page that is left open may go on animating, and slow the races down.
        async with AsyncExitStack() as stack, asyncio.TaskGroup() as workers:
            workers.create_task(explorer.work(first))
            for _ in range(0 if is_alone else _EXTRA_PAGES):
                explorer.pages.append(await open_page(stack, first, browser, len(explorer.pages)))
                workers.create_task(explorer.work(explorer.pages[-1]))
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    finally:
        pause.cancel()
        explorer.cutoff = cutoff
    # Where writes go through, the races change the server under it.
    first.is_lost |= explorer.site.policy.mode == "allow-writes"


def _proposals(explorer: Explorer) -> list[Proposal]:
    return propose([*explorer.discovery.worked.values(), *explorer.discovery.clicks])
