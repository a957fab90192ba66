"""Starts a browser, or connects to one. Several inspectors can share it, each in a context of its own."""

import asyncio
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from playwright import async_api as playwright

from inspector.browser.find_executable import find_browser
from inspector.browser.launch_arguments import launch_arguments, launch_options_for_server
from inspector.browser.saved_logins import read_login
from inspector.model.errors import InputError, SetupError
from inspector.model.settings import Settings
from inspector.model.urls import URL_IN_MESSAGE, origin_of

# For what a sound browser does at once, and Playwright would wait for without end.
PATIENCE_SECONDS = 20
VIEWPORT: playwright.ViewportSize = {"width": 1024, "height": 720}
_CONNECT_FAILURES = {
    "ECONNREFUSED": "nothing is listening there. Start Chromium with --remote-debugging-port and a "
    "--user-data-dir, or start `playwright run-server --unsafe`.",
    "xecutable doesn't exist": "the server has no browser to start. Run `playwright install chromium` there, "
    "or start it as `playwright run-server --unsafe` and name its browser with --browser.",
}


def summary(error: playwright.Error) -> str:
    """Returns Playwright's message without the name of its method and without its log."""
    first_line = error.message.partition("\n")[0]
    method, colon, rest = first_line.partition(": ")
    return rest if colon and " " not in method else first_line


class Browser:
    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self._executable: Path | None = None
        self._driver: playwright.Playwright | None = None
        self._browser: playwright.Browser | None = None
        self._profile: playwright.BrowserContext | None = None
        self._is_wanted = self._is_alive = False
        self._restarting = asyncio.Lock()
        self._driver_watchers: list[Callable[[], None]] = []

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def version(self) -> str:
        return f"Chromium {self._browser.version}" if self._browser else ""

    @property
    def description(self) -> str:
        return f"{self.version} at {self._executable or urlsplit(self._address).hostname}"

    @property
    def _address(self) -> str:
        address = self.settings.connect or ""
        return address if "://" in address else f"http://{address}"

    @property
    def is_connected(self) -> bool:
        return self._is_alive and self._browser is not None and self._browser.is_connected()

    @property
    def is_borrowed(self) -> bool:
        """Returns whether this is somebody's running browser, whose tabs are theirs."""
        address = urlsplit(self._address)
        is_server = address.scheme in ("ws", "wss") and "/devtools/" not in address.path
        return bool(self.settings.connect) and not is_server

    async def start(self) -> None:
        try:
            driver = await self._start_driver()
            await (self._connect if self.settings.connect else self._launch)(driver.chromium)
        except BaseException:
            await self._stop()
            raise
        self._is_wanted = True

    async def close(self) -> None:
        self._is_wanted = False
        await self._stop()

    async def check_pulse(self) -> bool:
        """Brings `is_connected` up to date: a dead browser's tabs are reported closed before it is."""
        if (browser := self._browser) is None or not self.is_connected:
            return False
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await (await browser.new_browser_cdp_session()).detach()
        except (playwright.Error, TimeoutError):
            self._is_alive &= browser is not self._browser
            return False
        return True

    async def revive(self) -> None:
        """Starts it again if it has died."""
        async with self._restarting:
            if self._is_wanted and not self.is_connected:
                await self._stop()
                await self.start()

    def on_driver_lost(self, watcher: Callable[[], None]) -> Callable[[], None]:
        """No page is reported closed when Playwright's own process dies. Returns the way to stop watching."""
        self._driver_watchers.append(watcher)
        return lambda: self._driver_watchers.remove(watcher)

    async def context(self, settings: Settings) -> tuple[playwright.BrowserContext, bool]:
        """Returns a context to open the target in, and whether it is the caller's to close."""
        if self._browser is None:
            raise SetupError("The shared browser is not running. Use it with `async with`.")
        if self.is_borrowed:
            return self._browser.contexts[0], False
        if self._profile:
            return self._profile, False
        login = settings.storage_state
        try:
            return await self._browser.new_context(
                storage_state=read_login(login) if login else None, **self._options(settings)
            ), True
        except playwright.Error as error:
            reason = summary(error)
            if login and self.is_connected:
                raise InputError(f"Cannot use the saved login {login}: {reason}") from error
            raise SetupError(f"The browser could not open a window: {reason}") from error

    def settings_without_effect(self, settings: Settings) -> list[str]:
        ignored = {
            "profile": bool(self.settings.connect),
            "storage_state": self.is_borrowed or self._profile is not None,
            "accept_self_signed": self.is_borrowed,
            "browser_args": self.is_borrowed,
        }
        names = [name for name, is_ignored in ignored.items() if is_ignored and getattr(settings, name)]
        return [*names, "native"] if self.is_borrowed and not settings.native else names

    def _options(self, settings: Settings) -> dict[str, Any]:
        size = {"viewport": VIEWPORT} if self.settings.headless else {"no_viewport": True}
        return {**size, "ignore_https_errors": settings.accept_self_signed}

    async def _start_driver(self) -> playwright.Playwright:
        try:
            driver = self._driver = await playwright.async_playwright().start()
        except playwright.Error as error:
            raise SetupError(f"Playwright did not start: {summary(error)}") from error
        self._is_alive = True
        # Playwright has no public event for this.
        with suppress(AttributeError):
            driver._impl_obj._connection.on("close", lambda: self._lose(driver))
        return driver

    def _lose(self, driver: playwright.Playwright) -> None:
        if driver is self._driver:
            self._is_alive = False
            for watcher in list(self._driver_watchers):
                watcher()

    async def _stop(self) -> None:
        driver, closing = self._driver, self._profile or self._browser
        self._driver = self._browser = self._profile = None
        try:
            # Closing a browser that we connected to only lets go of it.
            with suppress(playwright.Error, TimeoutError):
                if closing:
                    await asyncio.wait_for(closing.close(), PATIENCE_SECONDS)
        finally:
            if driver:
                await driver.stop()

    async def _launch(self, chromium: playwright.BrowserType) -> None:
        settings = self.settings
        executable = self._executable = find_browser(settings.browser, chromium.executable_path)
        options: dict[str, Any] = {
            "executable_path": executable,
            "args": launch_arguments(settings),
            "headless": settings.headless,
            # Chromium refuses to start as root with its sandbox on.
            "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),
            # Ctrl-C is ours to handle: the browser has to outlive it until the recording is closed.
            "handle_sigint": False,
        }
        try:
            if settings.profile:
                self._profile = await chromium.launch_persistent_context(
                    settings.profile.expanduser(), **options, **self._options(settings)
                )
                self._browser = self._profile.browser
            else:
                self._browser = await chromium.launch(**options)
        except playwright.Error as error:
            raise SetupError(f"The browser {executable} did not start: {_launch_failure(error)}") from error

    async def _connect(self, chromium: playwright.BrowserType) -> None:
        address, timeout = self._address, self.settings.timeout * 1000
        try:
            if self.is_borrowed:
                self._browser = await chromium.connect_over_cdp(address, timeout=timeout, no_defaults=True)
                # With no listener, Playwright would dismiss the dialogs of the person's other tabs.
                self._browser.contexts[0].on("dialog", lambda _: None)
            else:
                headers = {
                    "x-playwright-launch-options": json.dumps(launch_options_for_server(self.settings))
                }
                # Targets are mostly on this machine's loopback, which is not the server's.
                self._browser = await chromium.connect(
                    address, timeout=timeout, headers=headers, expose_network="<loopback>"
                )
        except playwright.Error as error:
            reason = next((why for sign, why in _CONNECT_FAILURES.items() if sign in error.message), None)
            message = f"Cannot connect to the browser at {address}: {reason or summary(error)}"
            # A hosted browser's key is in the path or the query, under any name.
            raise SetupError(URL_IN_MESSAGE.sub(lambda url: origin_of(url[0]), message)) from None


def _launch_failure(error: playwright.Error) -> str:
    causes = {
        "XServer|Missing X server": "there is no display. Use --headless.",
        "ProcessSingleton|existing browser session": (
            "another browser is using that profile. Close it, or use --connect."
        ),
        "sandboxing failed|No usable sandbox|SUID sandbox": (
            "this system does not allow Chromium's sandbox. Use a distribution's or Google's build."
        ),
        "ENOSPC|No space left": "the disk is full.",
    }
    return next((cause for signs, cause in causes.items() if re.search(signs, error.message)), summary(error))
