"""`check` as the command line, the window and the MCP server call it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from inspector.analysis.writes import is_write
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.stale_values import bonds_in, runs_of
from inspector.audit.findings import check_settings
from inspector.browser.find_executable import on_lightest_browser
from inspector.browser.launcher import Browser
from inspector.check.report import CheckFinding, CheckReport, ToolCoverage
from inspector.check.verdicts import Verdicts
from inspector.core.diagnostics.messages import works_only_here
from inspector.model.errors import InputError, SetupError
from inspector.model.settings import Settings
from inspector.probe.experiments import Priority
from inspector.probe.explorer import Explorer
from inspector.probe.live_audit import tools_without_alias
from inspector.probe.opening import open_page, open_site
from inspector.probe.page import ProbedPage
from inspector.races.hunt import hunt

DEFAULT_SECONDS = 60
DEFAULT_FOLDER = Path("found")
# Most of a page's time goes into waiting for the site, so a few pages are faster even on two cores.
_PAGES = 4
# Closing the pages and the browser has to fit into the time as well.
_CLOSING_SHARE = 0.1
# From this share of the time on, suspects get their reproductions too.
_THOROUGH_SHARE = 0.6
_LEAST_OPENING_SECONDS = 15
_RACE_SHARE = 0.45


@dataclass(frozen=True)
class Progress:
    # What is being done, in a few words.
    activity: str
    # From 0 to 1.
    share: float
    exercised: int
    tools: int


@dataclass(frozen=True)
class CheckOptions:
    allow_writes: bool = False
    seconds: float = DEFAULT_SECONDS
    # Where reproductions and their recordings go. It is made only if there is one.
    out: Path = DEFAULT_FOLDER
    # Told what will be allowed, before any tool is called.
    on_start: Callable[[str], None] = lambda sentence: None
    on_progress: Callable[[Progress], None] = lambda progress: None
    on_bug: Callable[[CheckFinding], None] = lambda bug: None


async def check(
    target: str,
    settings: Settings | None = None,
    options: CheckOptions | None = None,
    *,
    browser: Browser | None = None,
    record: Path | None = None,
) -> CheckReport:
    """Opens the target on pages of its own. With `record`, it is probed on one page, which is recorded."""
    settings, options, began = settings or Settings(), options or CheckOptions(), time.monotonic()
    check_settings(settings.audit)
    if not 0 < options.seconds <= 86_400:
        raise InputError("The time is a number of seconds, above 0 and up to 86,400.")
    async with AsyncExitStack() as stack:
        browser = browser or await stack.enter_async_context(Browser(on_lightest_browser(settings)))
        try:
            async with asyncio.timeout(max(options.seconds, _LEAST_OPENING_SECONDS)):
                first = await open_site(
                    stack, target, settings, browser, allow_writes=options.allow_writes, record=record
                )
        except TimeoutError:
            raise SetupError("The time ran out before the page had loaded. --time allows more.") from None
        options.on_start(first.site.policy.sentence)
        is_alone = (
            record or first.site.policy.mode == "allow-writes" or settings.profile or browser.is_borrowed
        )
        first.site.reuses_tabs = not (
            record or settings.profile or browser.is_borrowed or _needs_a_new_context(first)
        )
        run = _Check(target, first, browser, options, began)
        await run.explore(stack, 1 if is_alone else _PAGES)
        report = await run.report()
    report.seconds = round(time.monotonic() - began, 1)
    return report


def _needs_a_new_context(page: ProbedPage) -> bool:
    """Only a new context runs the reset, and lets through what a page writes while it loads."""
    inspector = page.inspector
    sent = inspector.report(1).requests
    return bool(inspector.settings.reset) or any(is_write(each, inspector.settings.queries) for each in sent)


class _Check:
    def __init__(
        self, target: str, first: ProbedPage, browser: Browser, options: CheckOptions, began: float
    ) -> None:
        self._first, self._browser, self._options, self._began = first, browser, options, began
        self._deadline = began + options.seconds * (1 - _CLOSING_SHARE)
        self._explorer = Explorer(first, self._after_job)
        self._verdicts = Verdicts(target, self._explorer, browser, options.out, options.on_bug)
        self._race_notes = ["There was no time to look for races."] * first.site.policy.presses
        first.site.on_call = lambda tool: self._tell(f"Calling {tool}")

    async def explore(self, stack: AsyncExitStack, pages: int) -> None:
        explorer, inspector = self._explorer, self._first.inspector
        self._tell("Waiting for tools")
        with suppress(TimeoutError):
            async with asyncio.timeout(self._deadline - time.monotonic()):
                await explorer.begin(min(inspector.settings.timeout, self._options.seconds / 10))
                for source in range(1, pages if self._first.tools else 1):
                    explorer.pages.append(await open_page(stack, self._first, self._browser, source))
                if self._first.site.policy.presses:
                    explorer.add(Priority.VARIATIONS, self._hunt)
                await self._work()
                await self._look_for_a_fallback()

    async def _work(self) -> None:
        explorer = self._explorer
        while True:
            await _all_of([asyncio.ensure_future(explorer.work(page)) for page in explorer.pages])
            if not self._verdicts.review(final=True):
                return

    async def _hunt(self, page: ProbedPage) -> None:
        explorer, inspector = self._explorer, self._first.inspector
        if explorer.is_discovering:
            # The lanes are chosen from all that works, so this waits its turn once more.
            await explorer.until_a_job_is_done()
            explorer.add(Priority.VARIATIONS, self._hunt, turn=1)
            return
        self._tell("Racing a person against the agent")
        hunted = await hunt(
            [*explorer.discovery.worked.values(), *explorer.discovery.clicks],
            inspector.url,
            inspector.settings,
            browser=self._browser,
            seconds=min(self._deadline - time.monotonic(), self._options.seconds * _RACE_SHARE),
            network=explorer.site.policy.network,
            on_found=self._verdicts.add_race,
        )
        self._race_notes = [hunted.report.message] if hunted.report.message else []
        # On a shared server, the races have changed what the page shows.
        page.is_lost = True

    async def _look_for_a_fallback(self) -> None:
        auditor = self._first.auditor
        if auditor.legacy_tools and not self._browser.is_borrowed:
            auditor.tools_without_alias = await tools_without_alias(
                self._first.inspector, self._browser, auditor
            )

    def _after_job(self) -> None:
        self._verdicts.review(
            final=time.monotonic() > self._began + self._options.seconds * _THOROUGH_SHARE, if_due=True
        )

    def _tell(self, activity: str) -> None:
        explorer, spent = self._explorer, (time.monotonic() - self._began) / self._options.seconds
        share = max(spent, explorer.done / (explorer.done + explorer.waiting + 20))
        discovery = explorer.discovery
        self._options.on_progress(
            Progress(activity, min(share, 1), len(discovery.worked), len(discovery.tools))
        )

    async def report(self) -> CheckReport:
        explorer, inspector, site = self._explorer, self._first.inspector, self._first.site
        coverage = explorer.coverage(with_screens=False)
        tools = [ToolCoverage(name=name, exercised=True) for name in coverage.exercised]
        tools += [
            ToolCoverage(name=n, exercised=False, reason=why) for n, why in coverage.not_exercised.items()
        ]
        evidence = Evidence(seen for page in explorer.pages for seen in page.observations)
        bonds = [
            bond
            for bond in bonds_in(runs_of(evidence))
            if bond.follower.root == "ui" and len(bond.agreed) > 2
        ]
        report = CheckReport(
            target=self._verdicts.target,
            url=site.home,
            mode=site.policy.mode,
            mode_note=site.policy.sentence,
            complete=coverage.complete,
            calls=site.calls,
            tools=sorted(tools, key=lambda tool: tool.name),
            inferred_parity=list(
                {bond.follower: f"{bond.follower} follows {bond.leader}" for bond in reversed(bonds)}.values()
            )[:50],
            stand_ins=works_only_here(inspector.recording),
            definitions=list(explorer.discovery.tools.values()),
        )
        self._verdicts.fill(report)
        if explorer.faults:
            report.notes.append(f"Some experiments were left out: {explorer.faults[-1]}")
        elif not coverage.complete:
            report.notes.append("The time ran out before every experiment was done. --time allows more.")
        report.notes += self._race_notes
        if not tools and not report.bugs:
            report.notes += [each.message for each in inspector.diagnostics if each.severity != "info"]
        return inspector.recording.redactor.scrub(report)


async def _all_of(tasks: list[asyncio.Future[None]]) -> None:
    """Leaves none running if one fails, or if the time runs out."""
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
