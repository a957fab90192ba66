"""The audit as the command line, the window and other front ends call it."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from inspector.audit.auditor import Auditor
from inspector.audit.findings import Report, check_settings
from inspector.browser.launcher import Browser
from inspector.core.diagnostics.messages import works_only_here
from inspector.core.inspector import Inspector
from inspector.model.errors import SetupError
from inspector.model.settings import Settings, settings_with
from inspector.probe.explorer import Explorer
from inspector.probe.page import ProbedPage, wait_for_all_tools
from inspector.probe.policy import Policy
from inspector.probe.site import Site


@dataclass(frozen=True)
class ProbeOptions:
    allow_writes: bool = False
    # The most calls to make, those that lead back to a place included.
    budget: int = 1000
    # Told the number of calls so far, and the tool that is next.
    progress: Callable[[int, str], None] = lambda calls, tool: None
    # Also press the page's controls and submit its forms.
    presses: bool = False


async def audit_page(inspector: Inspector) -> Report:
    """Judges a live page's tools and the calls made on it so far. It calls nothing and changes nothing."""
    auditor = Auditor(inspector.recording)
    auditor.forms = await inspector.forms()
    return auditor.report(inspector.settings.audit)


async def audit(
    target: str,
    settings: Settings | None = None,
    *,
    probe: ProbeOptions | None = None,
    record: Path | None = None,
    browser: Browser | None = None,
) -> Report:
    """Opens the target on pages of its own. Only a probe calls tools. Findings name steps of `record`."""
    # Accepting a dialog would approve a confirmation.
    settings = settings_with(settings or Settings(), {"dialogs": "dismiss"})
    check_settings(settings.audit)
    async with AsyncExitStack() as stack:
        browser = browser or await stack.enter_async_context(Browser(settings))
        inspector = await stack.enter_async_context(
            Inspector(target, settings, record=record, shared_browser=browser)
        )
        if probe is None:
            await wait_for_all_tools(inspector)
            forms, coverage = await inspector.forms(), None
        else:
            explorer = await _explore(inspector, probe)
            forms, coverage = list(explorer.site.forms.values()), explorer.coverage()
        # Made last: a secret that is learned late is scrubbed from the earlier events too.
        auditor = Auditor(inspector.recording)
        auditor.forms = forms
        auditor.catch_up()
        if auditor.legacy_tools and not browser.is_borrowed:
            auditor.tools_without_alias = await tools_without_alias(inspector, browser, auditor)
        report = auditor.report(settings.audit)
        report.probe, report.stand_ins = coverage, works_only_here(inspector.recording)
    return report


async def _explore(inspector: Inspector, probe: ProbeOptions) -> Explorer:
    never_call = tuple(inspector.settings.audit.never_call)
    policy = Policy("allow-writes" if probe.allow_writes else "read-only", never_call, probe.presses)
    site = Site(policy, inspector.recording.latest.url, budget=probe.budget)
    site.on_call = lambda tool: probe.progress(site.calls, tool)
    explorer = Explorer(page := ProbedPage(inspector, site))
    await explorer.begin()
    await explorer.work(page)
    if explorer.faults and inspector.fault:
        raise SetupError(explorer.faults[-1])
    return explorer


async def tools_without_alias(first: Inspector, browser: Browser, auditor: Auditor) -> set[str]:
    second = Inspector(first.url, first.settings, shared_browser=browser)
    try:
        await second.open(legacy_alias=False)
        # Twice as long as the first page took is long enough to wait for tools that may never come.
        patience = 1 + 2 * auditor.registrations.first_tool_seconds
        return {tool.name for tool in await second.list_tools(timeout=patience)}
    finally:
        await second.close()
