"""Makes a person's gestures in the page, and waits for each to settle."""

from collections.abc import Awaitable

from inspector.browser import gestures
from inspector.core.agent_restrictions import is_confined
from inspector.core.page.connection import PageConnection
from inspector.model.errors import InputError, SiteError
from inspector.model.events import GestureKind
from inspector.model.urls import resolved
from inspector.model.values import Json


async def perform(
    page: PageConnection, gesture: GestureKind, selector: str, value: Json, frame: str | None, timeout: float
) -> list[int]:
    """Returns the steps that the gesture was recorded as."""
    first, main = page.recorder.step_count + 1, page.observer.main
    page.server_state.timeout = max(timeout, page.settings.timeout)
    if gesture in ("goto", "reload"):
        await page.navigate(resolved(value, main.url if main else "") if gesture == "goto" else None, timeout)
    else:
        _require_allowed(page)
        action = gestures.perform(page.session, gesture, selector, value, frame=frame, timeout=timeout)
        await _settle_after(page, action, timeout)
    return [step.number for step in page.recorder.steps(first) if step.actor == "human"]


async def submit(page: PageConnection, step: int, timeout: float) -> bool:
    """Returns False, having done nothing, unless the step is a call that waits in a form."""
    call = page.find_call(step)
    if not (call and call.waiting and call.is_form):
        return False
    _require_allowed(page)
    await _settle_after(page, gestures.submit(call.document, call.name, timeout), timeout)
    return True


def _require_allowed(page: PageConnection) -> None:
    page.require_site()
    if is_confined() and any(call.waiting for call in page.observer.calls.open):
        raise InputError("A call is waiting for a person, and steps that an agent wrote cannot answer it.")


async def _settle_after(page: PageConnection, action: Awaitable[None], timeout: float) -> None:
    # The adapter's report of a gesture can come after the gesture's first request.
    page.network.loads.somebody_acts()
    try:
        await page.observer.dialogs.unless_blocked(action)
    except SiteError:
        # A page or a server that is gone is the better explanation.
        page.require_site()
        raise
    await page.flush()
    await page.wait_until_quiet(timeout)
