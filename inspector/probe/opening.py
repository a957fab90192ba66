"""Opens the pages of a probe that decides for itself what it may do on the target."""

from contextlib import AsyncExitStack
from pathlib import Path

from inspector.browser.launcher import Browser
from inspector.core.inspector import Inspector
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.probe.page import ProbedPage
from inspector.probe.policy import Policy
from inspector.probe.site import Site
from inspector.scenarios.restart import restart
from inspector.targets.resolve import is_manifest, is_recording, serve

# A toast's timer is not waited out after every call. Where a verdict hangs on it, it is.
_SETTLE_SECONDS = 1.0


async def open_site(
    stack: AsyncExitStack,
    target: str,
    settings: Settings,
    browser: Browser,
    *,
    allow_writes: bool,
    record: Path | None = None,
) -> ProbedPage:
    """Returns the first page. Its `site.policy` goes by the target and by where that redirects to."""
    if is_manifest(target) or is_recording(target):
        raise InputError(f"{target} is not a page that can be loaded afresh. `audit` judges it.")
    url = stack.enter_context(serve(target))
    policy = Policy.for_check(url, settings, allow_writes=allow_writes)
    if "settle" not in settings.model_fields_set:
        settings = settings.model_copy(update={"settle": _SETTLE_SECONDS})
    inspector = await _opened(stack, url, policy.settings(settings), browser, policy, record)
    home = inspector.recording.latest.url
    if (
        policy.mode == "stop-writes"
        and (there := Policy.for_check(home, settings, allow_writes=False)) != policy
    ):
        await inspector.close()
        policy = there
        inspector = await _opened(stack, url, policy.settings(settings), browser, policy, record)
    return ProbedPage(inspector, Site(policy, home))


async def open_page(stack: AsyncExitStack, first: ProbedPage, browser: Browser, source: int) -> ProbedPage:
    """Returns one more page of the same site. It is loaded when it is first needed."""
    like, site = first.inspector, first.site
    inspector = Inspector(like.url, like.settings, shared_browser=browser, network=site.policy.network)
    stack.push_async_callback(inspector.close)
    page = ProbedPage(inspector, site, source)
    page.is_lost = True
    return page


async def _opened(
    stack: AsyncExitStack, url: str, settings: Settings, browser: Browser, policy: Policy, record: Path | None
) -> Inspector:
    inspector = Inspector(url, settings, record=record, shared_browser=browser, network=policy.network)
    stack.push_async_callback(inspector.close)
    await restart(inspector)
    return inspector
