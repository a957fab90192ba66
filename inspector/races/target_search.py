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

    def until(share: float) -> float:
        return began + seconds * share - time.monotonic()

    async with Browser(settings) as browser, AsyncExitStack() as stack:
        first = await open_site(stack, target, settings, browser, allow_writes=allow_writes)
        policy, explorer = first.site.policy, Explorer(first)
        hunter = Hunter(target, first.inspector.settings, policy.network, budget)
        on_start(policy.sentence)
        explorer.runs_experiments = False
        await explorer.begin(min(settings.timeout, seconds / 4))
        # Pages that share a server or a profile would disturb each other.
        for source in range(1, _DISCOVERY_PAGES if policy.mode == "stop-writes" and first.tools else 1):
            explorer.pages.append(await open_page(stack, first, browser, source))
        for share in _PAUSES:
            budget.activity = "Finding the calls and controls that work"
            with suppress(TimeoutError):
                async with asyncio.timeout(until(1)):
                    await _discover(explorer, until(share))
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


async def _discover(explorer: Explorer, seconds: float) -> None:
    """Begins no job after the time, and can go on later from where it stopped."""
    if seconds <= 0 and explorer.done:
        return
    cutoff = explorer.cutoff
    pause = asyncio.get_running_loop().call_later(max(seconds, 0), setattr, explorer, "cutoff", 0)
    try:
        async with asyncio.TaskGroup() as workers:
            for page in explorer.pages:
                workers.create_task(explorer.work(page))
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    finally:
        pause.cancel()
        explorer.cutoff = cutoff
    for page in explorer.pages if explorer.site.policy.mode == "allow-writes" else ():
        # The races will change the server under it.
        page.is_lost = True


def _proposals(explorer: Explorer) -> list[Proposal]:
    return propose([*explorer.discovery.worked.values(), *explorer.discovery.clicks])
