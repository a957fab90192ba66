"""The inspected tab, with its frames and the tabs that it opens."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright import async_api as playwright

from inspector.browser import network, saved_logins
from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.cdp_session import CdpSession
from inspector.browser.document import Document, PageListener
from inspector.browser.frame_names import FrameNames
from inspector.browser.init_scripts import Scripts, state_script
from inspector.browser.launcher import PATIENCE_SECONDS, Browser, summary
from inspector.browser.network_gates import NetworkGates
from inspector.browser.outgoing import Referee
from inspector.model.errors import InputError, SetupError, SiteError
from inspector.model.events import is_error_url
from inspector.model.settings import Settings

_TAB_CLOSED = "The tab or the browser was closed."
# A tab that is stuck never answers.
_DETACH_SECONDS = 3


class Response(NamedTuple):
    status: int = 200
    headers: dict[str, str] = {}  # noqa: RUF012


class Session:
    def __init__(
        self, browser: Browser, settings: Settings, listener: PageListener, scripts: Scripts, referee: Referee
    ) -> None:
        self.attaching = BackgroundTasks()
        self.tabs: list[CdpSession] = []
        self.dialog: playwright.Dialog | None = None
        self._browser = browser
        self._settings = settings
        self._listener = listener
        self._scripts = scripts
        self._referee = referee
        self._gates: NetworkGates | None = None
        self._changing_gates = asyncio.Lock()
        self._was_showing = False
        self._names = FrameNames()
        self._frame_channels: dict[playwright.Frame, CdpSession] = {}
        self._leftovers = AsyncExitStack()
        self._listening: dict[playwright.CDPSession, CdpSession] = {}
        self._owns_context = self._closing = False
        self._home = ""
        self._fence: network.Fence | None = None
        self._tabs_opened = 0
        self._expected_popups: list[asyncio.Event] = []

    @property
    def documents(self) -> list[Document]:
        channels = [*self.tabs, *self._frame_channels.values()]
        return [
            each for channel in channels for each in channel.documents.values() if not each.closed.is_set()
        ]

    @property
    def main_tab(self) -> CdpSession:
        if not self.tabs or not self.tabs[0].is_open:
            raise SetupError("The page is gone. Reconnect to go on.")
        return self.tabs[0]

    async def open(self, url: str, before_load: Callable[[], Awaitable[None]] | None = None) -> Response:
        self._home = url
        try:
            # Playwright sets no limit on these, and a tab that is stuck or shows a dialog never answers.
            async with asyncio.timeout(self._settings.timeout + PATIENCE_SECONDS):
                self._was_showing = await self._take_tab(url)
                await self._update_gates()
                await self._check_state_expression()
        except (playwright.Error, SiteError) as error:
            reason = summary(error) if isinstance(error, playwright.Error) else error
            raise SetupError(f"The browser could not open a tab: {reason}") from error
        except TimeoutError:
            raise SetupError("The tab does not respond. Answer its dialog, or close it.") from None
        if before_load is not None:
            await before_load()
        return Response() if self._was_showing else await self.goto(url, self._settings.timeout)

    async def goto(self, url: str | None, timeout: float) -> Response:
        """Loads the URL, or reloads if there is none. Returns once the new document has begun."""
        tab = self.main_tab
        page = tab.page
        try:
            if url is None:
                response = await page.reload(wait_until="commit", timeout=timeout * 1000)
            else:
                response = await page.goto(url, wait_until="commit", timeout=timeout * 1000)
        except playwright.Error as error:
            if "ERR_ABORTED" in error.message and await self._is_closing(tab):
                raise SetupError(_TAB_CLOSED) from error
            url = url or (self._home if is_error_url(page.url) else page.url)
            raise network.unreachable(url, error) from error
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

    async def stay_on_origin(self, home: str) -> None:
        if self._fence is None:
            page, self._fence = self.main_tab.page, network.Fence(home, BackgroundTasks())
            try:
                route = await self._fence.surround(page if self._browser.is_borrowed else page.context)
                if not self._owns_context:
                    await self._leftovers.enter_async_context(route)
                for tab in list(self.tabs):
                    await self._fence.guard_redirects(tab)
            except (playwright.Error, SiteError):
                raise SetupError(_TAB_CLOSED) from None

    async def apply_rules(self) -> None:
        """Returns once the referee's rules hold in every tab, frame and worker."""
        try:
            async with asyncio.timeout(self._settings.timeout + PATIENCE_SECONDS):
                await self._update_gates()
        except (playwright.Error, SiteError, TimeoutError) as error:
            reason = summary(error) if isinstance(error, playwright.Error) else str(error)
            raise SetupError(
                f"The network rules could not be set: {reason or 'the tab is stuck.'}"
            ) from error

    async def save_login(self, path: Path) -> None:
        only = [document.url for document in self.documents] if self._browser.is_borrowed else None
        await saved_logins.save_login(self.main_tab.page.context, path, only, self._settings.timeout)

    async def close(self) -> None:
        try:
            await self._leave_context()
        finally:
            # Last of all, since a page sends its beacons as it closes.
            if self._gates is not None:
                await self._gates.close()

    async def _leave_context(self) -> None:
        self._closing = True
        # Chromium can crash if a context is closed while a popup in it is being attached to.
        await self.attaching.finish(1)
        await self.attaching.cancel()
        # A context that is not ours lives on, and its tabs would go on reporting to a closed recording.
        listening = [each for each, channel in self._listening.items() if channel.is_open]
        if self._gates is not None and not self._owns_context:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._open_gates(self._gates), PATIENCE_SECONDS)
        if self._browser.is_borrowed:
            for document in self.documents:
                await document.tell("detach", timeout=1)
        for channel in [*self.tabs, *self._frame_channels.values()]:
            channel.close()
        detaching = (asyncio.wait_for(each.detach(), _DETACH_SECONDS) for each in listening)
        await asyncio.gather(*detaching, return_exceptions=True)
        with suppress(playwright.Error, TimeoutError):
            await asyncio.wait_for(self._leftovers.aclose(), PATIENCE_SECONDS)

    async def _update_gates(self) -> None:
        async with self._changing_gates:
            if self._gates is None and self._referee.rules and self.tabs:
                tab, shared = self.main_tab, self._browser.is_borrowed
                gates = await NetworkGates.create(tab, self._referee, self.attaching, shared=shared)
                try:
                    await gates.start()
                except BaseException:
                    await gates.close()
                    raise
                self._gates = gates
            if self._gates is not None:
                for tab in list(self.tabs):
                    await self._surround(tab, tab.page)
                for frame, channel in list(self._frame_channels.items()):
                    await self._surround(channel, frame)
                await self._gates.update()

    async def _surround(self, channel: CdpSession, target: playwright.Page | playwright.Frame) -> None:
        try:
            if self._gates is not None and channel.is_open:
                await self._gates.surround(channel, target)
        except (playwright.Error, SiteError):
            # A frame or a popup may go at any moment.
            if channel is self.tabs[0]:
                raise

    async def _open_gates(self, gates: NetworkGates) -> None:
        """A page of ours that stayed in a lasting context would send what it was kept from sending."""
        for tab in self.tabs[1 if self._was_showing else 0 :] if self._referee.rules else []:
            tab.close()
            with suppress(playwright.Error):
                await tab.page.goto("about:blank", timeout=_DETACH_SECONDS * 1000)
        await gates.release_documents()

    async def _take_tab(self, url: str) -> bool:
        """Returns whether it is somebody's tab, which shows the URL already."""
        browser, leftovers = self._browser, self._leftovers
        context, self._owns_context = await browser.context(self._settings)
        leftovers.callback(browser.on_driver_lost(self._on_driver_lost))
        if self._owns_context:
            leftovers.push_async_callback(context.close)
        showing = self._tab_showing(url, context) if browser.is_borrowed else None
        blank = (page for page in context.pages if page.url == "about:blank" and not browser.is_borrowed)
        tab = showing or next(blank, None) or await context.new_page()
        if browser.is_borrowed and showing is None:
            leftovers.push_async_callback(tab.close)
        for script in self._scripts.sources(late=False):
            # In somebody's own browser, only our tab gets the adapter.
            added = await (tab if browser.is_borrowed else context).add_init_script(script)
            if not self._owns_context:
                # Or the next session in this context would run this one's adapter.
                await leftovers.enter_async_context(added)
        await self._watch_tab(tab, running=showing is not None)
        return showing is not None

    @staticmethod
    async def _is_closing(tab: CdpSession) -> bool:
        """A tab's load is aborted before the news comes that it has closed."""
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(tab.send("Page.getFrameTree"), _DETACH_SECONDS)
        except SiteError:
            return True
        return False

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
        channel = self._channel_for(await page.context.new_cdp_session(page), page)
        self.tabs.append(channel)
        channel.on("Page.windowOpen", lambda _: self._expect_popup())
        page.on("popup", self._on_popup)
        page.on("framenavigated", lambda frame: self.attaching.start(self._watch_frame(frame)))
        page.on("crash", lambda _: self._on_tab_lost(channel, crashed=True))
        page.on("close", lambda _: self._on_tab_lost(channel, crashed=False))
        await channel.open(self._scripts if running else None, name)
        await self._surround(channel, page)
        if self._fence is not None:
            await self._fence.guard_redirects(channel)
        for frame in page.frames:
            await self._watch_frame(frame)

    def _channel_for(self, session: playwright.CDPSession, page: playwright.Page) -> CdpSession:
        channel = CdpSession(session, page, self._listener, self._names)
        if not self._owns_context:
            self._listening = {each: known for each, known in self._listening.items() if known.is_open}
            self._listening[session] = channel
        return channel

    def _expect_popup(self) -> None:
        """Playwright tells of a popup only once its page has come, and the step must not end before that."""
        self._expected_popups.append(arrived := asyncio.Event())
        waiting = self.attaching.start(asyncio.wait_for(arrived.wait(), self._settings.settle))
        waiting.add_done_callback(lambda _: self._expected_popups.remove(arrived))

    def _on_popup(self, page: playwright.Page) -> None:
        if not self._closing:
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
        if self._closing or frame.parent_frame is None or (known is not None and known.is_open):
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
            channel = self._frame_channels[frame] = self._channel_for(session, frame.page)
            await channel.open(self._scripts, None)
            await self._surround(channel, frame)

    def _on_dialog(self, dialog: playwright.Dialog) -> None:
        if not self._closing:
            self.dialog = dialog
            self._listener.dialog_opened(dialog.type, dialog.message)

    def _on_driver_lost(self) -> None:
        for tab in self.tabs[:1]:
            self._on_tab_lost(tab, crashed=False)

    def _on_tab_lost(self, tab: CdpSession, *, crashed: bool) -> None:
        if self._closing or tab not in self.tabs:
            return
        channels = [tab, *(channel for channel in self._frame_channels.values() if channel.page is tab.page)]
        if tab is self.tabs[0]:
            if crashed:
                self._listener.disconnected("crashed", "The page crashed.")
            else:
                self._listener.disconnected("closed", _TAB_CLOSED)
            self._closing = True
        else:
            self.tabs.remove(tab)
            if self.dialog is not None and self.dialog.page is tab.page:
                self.dialog = None
                self._listener.dialog_closed(accepted=False)
            if crashed:
                self._listener.renderer_crashed(
                    [each for channel in channels for each in channel.documents.values()]
                )
        for channel in channels:
            channel.close()
            for frame_id in list(channel.documents) if not self._closing else []:
                self._listener.frame_removed(frame_id)
