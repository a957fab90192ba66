"""Makes a warm tab as good as a new one, and tells whether a person's step could be taken now."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright import async_api as playwright

from inspector.browser.gestures import frames_matching, is_malformed
from inspector.browser.launcher import summary
from inspector.browser.saved_logins import read_login
from inspector.browser.session import Session
from inspector.model.errors import InputError, SetupError


class Login:
    """Holds what a saved login puts into a new context."""

    def __init__(self, path: Path | None) -> None:
        saved = read_login(path) if path else {}
        origins = saved.get("origins", [])
        self.cookies: list[Any] = saved.get("cookies", [])
        self.local = {
            each["origin"]: {item["name"]: item["value"] for item in each.get("localStorage", [])}
            for each in origins
        }
        self.has_databases = any(each.get("indexedDB") for each in origins)


async def restore(session: Session, login: Login, origins_with_databases: Iterable[str]) -> None:
    """Closes the other tabs, and puts cookies and databases back as the login has them."""
    tab = session.main_tab
    try:
        for other in session.tabs[1:]:
            await other.page.close()
        for origin in origins_with_databases:
            await tab.send("Storage.clearDataForOrigin", origin=origin, storageTypes="indexeddb")
        await tab.page.context.clear_cookies()
        if login.cookies:
            await tab.page.context.add_cookies(login.cookies)
    except playwright.Error as error:
        raise SetupError(f"The page could not be reset: {summary(error)}") from error


async def obstacle_to(session: Session, selector: str, frame: str | None) -> str | None:
    """Looks once, where a gesture would wait: on a page at rest, waiting changes nothing."""
    for candidate in frames_matching(session, frame):
        elements = candidate.locator(selector)
        try:
            usable = await elements.evaluate_all(_USABLE)
        except playwright.Error as error:
            if is_malformed(error):
                raise InputError(f"{selector} is not a selector: {summary(error)}") from None
            continue
        with suppress(IndexError):
            return None if usable[0] else f"{selector} is hidden or disabled"
    return f"{selector} is not on the page"


_USABLE = """(elements) => elements.map((element) =>
  element.checkVisibility({visibilityProperty: true}) &&
  !element.matches(":disabled, [aria-disabled=true], [inert], [inert] *"))"""
