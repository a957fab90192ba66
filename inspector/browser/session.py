"""The inspected tab, with its frames and the tabs that it opens."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright import async_api as playwright

from inspector.browser import logins
from inspector.browser.channel import Channel, FrameNames
from inspector.browser.document import Document, PageListener
from inspector.browser.launcher import Browser, summary
from inspector.browser.scripts import Scripts, state_script
from inspector.browser.tasks import BackgroundTasks
from inspector.model.errors import InputError, SetupError, SiteError
from inspector.model.settings import Settings


class Response(NamedTuple):
    status: int = 200
    headers: dict[str, str] = {}  # noqa: RUF012


class Session:
    def __init__(
        self, browser: Browser, settings: Settings, listener: PageListener, scripts: Scripts
    ) -> None:
        self.attaching = BackgroundTasks()
        self.tabs: list[Channel] = []
        self.dialog: playwright.Dialog | None = None
        self._browser = browser
        self._settings = settings
        self._listener = listener
        self._scripts = scripts
        self._names = FrameNames()
        self._frame_channels: dict[playwright.Frame, Channel] = {}
        self._context: playwright.BrowserContext | None = None
        self._owns_context = self._closing = False
        self._tabs_opened = 0
        self._guest_tab: playwright.Page | None = None
        self._expected_popups: list[asyncio.Event] = []

    @property
    def documents(self) -> list[Document]:
        channels = [*self.tabs, *self._frame_channels.values()]
        return [
            each for channel in channels for each in channel.documents.values() if not each.closed.is_set()
        ]

    @property
    def main_tab(self) -> Channel:
        if not self.tabs or not self.tabs[0].is_open:
            raise SetupError("The page is gone. Reconnect to go on.")
        return self.tabs[0]

    async def open(self, url: str) -> Response:
        try:
            self._context, self._owns_context = await self._browser.context(self._settings)
            page = self._tab_showing(url, self._context) if self._browser.is_borrowed else None
            # In somebody's own browser, only our tab gets the adapter.
            blank = (
                []
                if self._browser.is_borrowed
                else [p for p in self._context.pages if p.url == "about:blank"]
            )
            tab = page or (blank[0] if blank else await self._context.new_page())
            self._guest_tab = tab if self._browser.is_borrowed and page is None else None
            for script in self._scripts.sources(late=False):
                await (tab if self._browser.is_borrowed else self._context).add_init_script(script)
            await self._watch_tab(tab, running=page is not None)
            await self._check_state_expression()
        except (playwright.Error, SiteError) as error:
            reason = summary(error) if isinstance(error, playwright.Error) else error
            raise SetupError(f"The browser could not open a tab: {reason}") from error
        return await self.goto(url) if page is None else Response()

    async def goto(self, url: str | None) -> Response:
        """With no URL, reloads. Returns once the new document has begun."""
        page, timeout = self.main_tab.page, self._settings.timeout * 1000
        try:
            if url is None:
                response = await page.reload(wait_until="commit", timeout=timeout)
            else:
                response = await page.goto(url, wait_until="commit", timeout=timeout)
        except playwright.Error as error:
            raise SetupError(f"Cannot reach {url or page.url}: {_why_unreachable(error)}") from error
        return Response(response.status, response.headers) if response else Response()

    async def answer_dialog(self, *, accept: bool, text: str | None = None) -> None:
        dialog, self.dialog = self.dialog, None
        # A person may have answered it in the browser's own window.
        with suppress(playwright.Error):
            if dialog is not None:
                await (
                    dialog.accept(dialog.default_value if text is None else text)
                    if accept
                    else dialog.dismiss()
                )

    async def fetch(self, url: str) -> bytes:
        """With the page's cookies, but outside the page, where no policy of its own gets in the way."""
        try:
            response = await self.main_tab.page.request.get(url)
            body = await response.body()
            await response.dispose()
        except playwright.Error as error:
            raise SiteError(f"{url}: {summary(error)}") from error
        if not response.ok:
            raise SiteError(f"{url} answered HTTP {response.status}.")
        return body

    async def request(
        self, method: str, url: str, headers: dict[str, str], body: str | None
    ) -> tuple[int, str]:
        try:
            response = await self.main_tab.page.request.fetch(
                url,
                method=method,
                headers=headers,
                data=body and body.encode(),
                timeout=self._settings.timeout * 1000,
            )
            text = (await response.body()).decode(errors="replace")
            await response.dispose()
        except playwright.Error as error:
            raise SetupError(f"Cannot reach {url}: {_why_unreachable(error)}") from None
        return response.status, text

    async def stay_on_origin(self, home: str) -> None:
        async def hold_back(route: playwright.Route) -> None:
            request, in_frame = route.request, False
            # A popup's first request has no frame yet.
            with suppress(playwright.Error):
                in_frame = request.frame.parent_frame is not None
            with suppress(playwright.Error):
                # To a browser, "no content" means to stay on the page.
                leaves = request.is_navigation_request() and not in_frame
                await (route.fulfill(status=204) if leaves else route.fallback())

        page = self.main_tab.page
        scope = page if self._browser.is_borrowed else page.context
        await scope.route(lambda url: urlsplit(url)[:2] != urlsplit(home)[:2], hold_back)

    async def save_login(self, path: Path) -> None:
        only = [document.url for document in self.documents] if self._browser.is_borrowed else None
        await logins.save_login(self.main_tab.page.context, path, only)

    async def close(self) -> None:
        self._closing = True
        # Chromium can crash if a context is closed while a popup in it is being attached to.
        await self.attaching.finish(1)
        await self.attaching.cancel()
        if self._browser.is_borrowed:
            for document in self.documents:
                await document.tell("detach", timeout=1)
        for channel in [*self.tabs, *self._frame_channels.values()]:
            channel.close()
        with suppress(playwright.Error):
            if self._context is not None and self._owns_context:
                await self._context.close()
            elif self._guest_tab is not None:
                await self._guest_tab.close()

    @staticmethod
    def _tab_showing(url: str, context: playwright.BrowserContext) -> playwright.Page | None:
        exact = [page for page in context.pages if page.url.rstrip("/") == url.rstrip("/")]
        wanted = urlsplit(url)
        below = [
            p for p in context.pages if urlsplit(p.url).netloc == wanted.netloc and p.url.startswith(url)
        ]
        return next(iter(exact + below), None)

    async def _check_state_expression(self) -> None:
        if expression := self._settings.state:
            reply = await self.main_tab.send(
                "Runtime.compileScript",
                expression=state_script(expression),
                sourceURL="",
                persistScript=False,
            )
            if thrown := reply.get("exceptionDetails"):
                problem = thrown.get("exception", {}).get("description", thrown["text"])
                raise InputError(f"The state expression {expression!r} is not JavaScript: {problem}")

    async def _watch_tab(self, page: playwright.Page, *, running: bool) -> None:
        self._tabs_opened += 1
        name = "" if self._tabs_opened == 1 else f"tab {self._tabs_opened}"
        page.on("dialog", self._on_dialog)
        channel = Channel(await page.context.new_cdp_session(page), page, self._listener, self._names)
        self.tabs.append(channel)
        channel.on("Page.windowOpen", lambda _: self._expect_popup())
        page.on("popup", self._on_popup)
        page.on("framenavigated", lambda frame: self.attaching.start(self._watch_frame(frame)))
        page.on("crash", lambda _: self._on_tab_lost(channel, crashed=True))
        page.on("close", lambda _: self._on_tab_lost(channel, crashed=False))
        await channel.open(self._scripts if running else None, name)
        for frame in page.frames:
            await self._watch_frame(frame)

    def _expect_popup(self) -> None:
        """Playwright tells of a popup only once its page has come, and the step must not end before that."""
        self._expected_popups.append(arrived := asyncio.Event())
        waiting = self.attaching.start(asyncio.wait_for(arrived.wait(), self._settings.settle))
        waiting.add_done_callback(lambda _: self._expected_popups.remove(arrived))

    def _on_popup(self, page: playwright.Page) -> None:
        self.attaching.start(self._watch_popup(page))
        if expected := next((each for each in self._expected_popups if not each.is_set()), None):
            expected.set()

    async def _watch_popup(self, page: playwright.Page) -> None:
        with suppress(playwright.Error):
            for script in self._scripts.sources(late=False) if self._browser.is_borrowed else []:
                await page.add_init_script(script)
            await self._watch_tab(page, running=True)

    async def _watch_frame(self, frame: playwright.Frame) -> None:
        known = self._frame_channels.get(frame)
        if frame.parent_frame is None or (known is not None and known.is_open):
            return
        try:
            session = await frame.page.context.new_cdp_session(frame)
        except playwright.Error:
            # It runs in its parent's process, and is heard on its parent's channel.
            return
        if self._frame_channels.get(frame) is known:
            self._frame_channels = {
                f: channel for f, channel in self._frame_channels.items() if channel.is_open
            }
            channel = self._frame_channels[frame] = Channel(session, frame.page, self._listener, self._names)
            await channel.open(self._scripts, None)

    def _on_dialog(self, dialog: playwright.Dialog) -> None:
        self.dialog = dialog
        self._listener.dialog_opened(dialog.type, dialog.message)

    def _on_tab_lost(self, tab: Channel, *, crashed: bool) -> None:
        if self._closing or tab not in self.tabs:
            return
        channels = [tab, *(channel for channel in self._frame_channels.values() if channel.page is tab.page)]
        if tab is self.tabs[0]:
            lost = "The page crashed." if crashed else "The tab or the browser was closed."
            self._listener.disconnected(lost)
            self._closing = True
        else:
            self.tabs.remove(tab)
            if crashed:
                self._listener.renderer_crashed(
                    [each for channel in channels for each in channel.documents.values()]
                )
        for channel in channels:
            channel.close()
            for frame_id in list(channel.documents) if not self._closing else []:
                self._listener.frame_removed(frame_id)


def _why_unreachable(error: playwright.Error) -> str:
    causes = {
        "REFUSED": "nothing is listening there. Is the server running?",
        "ERR_NAME_NOT_RESOLVED": "there is no such host.",
        "ERR_CERT_": "its certificate is not trusted. For a local site, use --accept-self-signed.",
        "ERR_UNSAFE_PORT": "browsers refuse to use that port.",
        "Timeout": "it did not answer in time. --timeout allows longer.",
    }
    reason = summary(error)
    return next((cause for sign, cause in causes.items() if sign in reason), reason)
