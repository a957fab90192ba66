"""Keeps one target open in a browser and recorded: starting, navigating, waiting for quiet, ending."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.document import Document
from inspector.browser.init_scripts import Scripts
from inspector.browser.launcher import Browser
from inspector.browser.network import NOT_LISTENING, is_refused
from inspector.browser.session import Response, Session
from inspector.core.calls.interrupts import RESPONSIVE_SECONDS
from inspector.core.calls.live_call import LiveCall
from inspector.core.diagnostics.server_outage import Outage
from inspector.core.page.live_screenshots import LiveView
from inspector.core.page.post_step_checks import PostStepChecks
from inspector.core.watch.observer import Observer
from inspector.core.watch.server_state import ServerState
from inspector.core.watch.step_attribution import OpenStep
from inspector.model import events
from inspector.model.calls import Call
from inspector.model.errors import InputError, InspectorError, SetupError, SiteError
from inspector.model.settings import Settings
from inspector.model.urls import URL_IN_MESSAGE
from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder
from inspector.recording.redaction import Redactor
from inspector.targets.resolve import is_loopback, serve

# What a recording says of how it was made. A replay needs these, and none of them names a local program.
_RECORDED_SETTINGS = {
    "state",
    "state_tool",
    "state_url",
    "redact",
    "mute",
    "parity",
    "outcomes",
    "clock",
    "seed",
}
_REOPENED = "The page was opened anew."
_OVERFLOW = "Watching has stopped, since no more of the recording fits in memory."


class Connection:
    def __init__(self, target: str, settings: Settings, record: Path | None, browser: Browser | None) -> None:
        self.target = target
        self.url = ""
        self.settings = settings
        self.tasks = BackgroundTasks()
        self.recorder = Recorder(record, RecordingInfo(target=target), Redactor(settings.redact))
        self.observer = Observer(settings, self.recorder, self.tasks, self._after_call)
        self.view = LiveView(self.recorder, self.tasks)
        self.server_state = ServerState(settings, self.observer)
        self._shared_browser = browser
        self._browser: Browser | None = None
        self._session: Session | None = None
        self._served, self._opened = AsyncExitStack(), AsyncExitStack()
        self._post_step = PostStepChecks(settings, self.observer, self.server_state)
        self._outage = Outage(self.observer, self._post_step.tasks)
        self.recorder.on_overflow = self._stop_watching
        self.observer.on_document = self._on_document
        self.observer.dialogs.answer = lambda accept: self.session.answer_dialog(accept=accept)
        self.observer.on_step_closed = self._after_step
        self.record_settings()

    @property
    def session(self) -> Session:
        self.require_page()
        assert self._session is not None
        return self._session

    @property
    def fault(self) -> str | None:
        return self.recorder.failure or self.observer.lost or self._outage.message

    def require_page(self) -> None:
        if self._session is None or self.observer.lost:
            raise SetupError(self.observer.lost or "The page has not been opened.")

    def require_site(self) -> None:
        """Before acting: there is room to record it, a page, and a server behind that."""
        self.recorder.require_room()
        self.require_page()
        if self._outage.message:
            raise SetupError(self._outage.message)

    async def blame_set_up(self, call: Call) -> None:
        """Raises if it was no fault of the site that the call ended as it did."""
        if call.outcome == "crashed":
            session = self._session
            if self._browser is not None and not await self._browser.check_pulse():
                quit_early = f"The browser quit before {call.tool} answered."
                # Somebody may have reconnected meanwhile.
                if self._session is session:
                    self.observer.lost = quit_early
                raise SetupError(quit_early)
        elif self._outage.is_suspected_after(call, self.url):
            await self._outage.find_out()
            if self._outage.message:
                raise SetupError(f"{self._outage.message} The call to {call.tool} ended as {call.outcome}.")

    def record_settings(self) -> None:
        kept = self.settings.model_dump(mode="json", include=_RECORDED_SETTINGS, exclude_defaults=True)
        self.recorder.describe(settings=kept)

    async def open(self, *, legacy_alias: bool = True) -> None:
        """Also after the page or the browser was lost: the same recording goes on."""
        self.url = self.url or self._served.enter_context(serve(self.target))
        if self.settings.accept_self_signed and not is_loopback(self.url):
            raise InputError("An untrusted certificate is accepted only from a target on this machine.")
        self.recorder.require_room()
        was_live = self._session is not None and not self.observer.lost
        await self._close_session(self.observer.lost or _REOPENED)
        if was_live:
            self.observer.journal.record(events.Disconnected(reason=_REOPENED, cause="reopened"), None)
        try:
            await self._open_session(Scripts(self.settings, legacy_alias=legacy_alias))
        except InspectorError as error:
            await self._close_session(str(error))
            # The browser's error page may have come meanwhile, and counted as a page.
            self.observer.lost = str(error)
            if was_live:
                self.observer.journal.record(events.Disconnected(reason=str(error)), None)
                self.observer.journal.commit()
            raise
        self.observer.journal.commit()

    async def reconnect(self) -> None:
        self.recorder.require_room()
        if self.observer.lost or not self.url:
            if self._browser is not None:
                await self._browser.check_pulse()
            await self.open()
        elif outage := self._outage.message:
            # A reload would put the browser's error page in the place of the live one.
            if await is_refused(self.session.main_tab.page, self.url):
                raise SetupError(outage)
            await self.navigate(None)

    async def navigate(self, url: str | None) -> None:
        """As a person would, in the address bar. With no URL, reloads."""
        self.recorder.require_room()
        session, journal = self.session, self.observer.journal
        await self._free_the_page()
        step = journal.open(events.Gesture(gesture="reload" if url is None else "goto", value=url))
        self.observer.requested_load, began = step, time.perf_counter()
        try:
            if url is not None and self._is_same_document(url):
                await session.goto(url)
                await self.flush()
            else:
                await self._load(session.goto(url), url or self.url)
        except SetupError as error:
            ms = round((time.perf_counter() - began) * 1000, 2)
            journal.record(events.CallEnded(outcome="failed", error=str(error), ms=ms), step)
            if str(error).endswith(NOT_LISTENING):
                # The browser's error page is on its way, and would interrupt the next navigation.
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.observer.main_opened.wait(), self.settings.timeout)
                await self._outage.find_out()
            raise
        finally:
            self.observer.requested_load = None
            journal.close(step)
            journal.commit()

    async def flush(self, method: str = "flush") -> None:
        """Has every document report what it has not yet."""
        if not self.observer.dialogs.blocking.is_set():
            documents = self.session.documents
            flushes = (each.tell(method, timeout=self.settings.timeout) for each in documents)
            await self.observer.dialogs.unless_blocked(asyncio.gather(*flushes))

    async def wait_until_quiet(self, timeout: float) -> None:
        """Waits for the gestures and loads that are open to settle. Calls have their own waits."""
        with suppress(TimeoutError):
            await self.observer.dialogs.unless_blocked(asyncio.wait_for(self._quiet(self.session), timeout))
        self.observer.journal.commit()

    async def close(self) -> None:
        try:
            with suppress(SetupError, TimeoutError):
                await asyncio.wait_for(self.flush(), RESPONSIVE_SECONDS)
            await self._close_session("The inspector was closed.")
        finally:
            await self._served.aclose()
            try:
                self.observer.journal.commit()
            finally:
                self.recorder.close()

    async def _open_session(self, scripts: Scripts) -> None:
        browser = self._shared_browser or await self._opened.enter_async_context(Browser(self.settings))
        await browser.revive()
        self.observer.forget_documents()
        self.recorder.describe(browser=browser.version)
        self.observer.diagnoser.native_wanted = browser.settings.native
        self._browser, self._session = browser, Session(browser, self.settings, self.observer, scripts)
        self._opened.push_async_callback(self._session.close)
        await self._load(self._session.open(self.url), self.url)
        self.observer.diagnoser.settings_ignored(browser.settings_without_effect(self.settings))

    def _stop_watching(self) -> None:
        if not self.observer.lost:
            self.observer.disconnected("overflow", _OVERFLOW)
            if self._session is not None:
                self.tasks.start(self._session.close())

    async def _close_session(self, reason: str) -> None:
        self.observer.stop(reason)
        await self.tasks.cancel()
        await self._post_step.tasks.cancel()
        await self._opened.aclose()

    async def _quiet(self, session: Session) -> None:
        while True:
            if session.attaching.busy:
                await session.attaching.finish(self.settings.timeout)
            elif steps := self._settling_steps():
                await steps[0].closed.wait()
            else:
                return await self._post_step.tasks.finish(self.settings.timeout)

    async def _free_the_page(self) -> None:
        """A page that is stuck in a loop would never make way for the next one."""
        main = self.observer.main
        if self.observer.dialogs.blocking.is_set():
            await self.session.answer_dialog(accept=False)
        elif main is not None and not await main.tell("deliver", timeout=RESPONSIVE_SECONDS):
            with suppress(SiteError, TimeoutError):
                await asyncio.wait_for(main.stop_script(), RESPONSIVE_SECONDS)
        await self.flush()

    async def _load(self, navigation: Awaitable[Response], url: str) -> None:
        observer = self.observer
        observer.main_opened.clear()
        redacted = self.recorder.redactor.redact_value
        try:
            response = await navigation
            await asyncio.wait_for(observer.main_opened.wait(), self.settings.timeout)
        except SetupError as error:
            message = URL_IN_MESSAGE.sub(lambda found: str(redacted(found[0])), str(error))
            raise SetupError(self.recorder.redactor.scrub(message)) from None
        except TimeoutError:
            raise SetupError(f"{redacted(url)} is not a web page, or never began to load.") from None
        await self.wait_until_quiet(self.settings.timeout)
        self.require_page()
        assert observer.main is not None
        tokens: list[str] = []
        with suppress(SiteError, TimeoutError):
            if not observer.dialogs.blocking.is_set():
                tokens = await observer.main.ask("trialTokens", timeout=RESPONSIVE_SECONDS)
        observer.diagnoser.page_loaded(observer.main, *response, list(map(str, tokens)))

    def _is_same_document(self, url: str) -> bool:
        main = self.observer.main
        return main is not None and "#" in url and url.partition("#")[0] == main.url.partition("#")[0]

    def _settling_steps(self) -> list[OpenStep]:
        return [step for step in self.observer.journal.open_steps.values() if step.on_quiet is None]

    def _on_document(self, document: Document) -> None:
        assert self._session is not None
        self.view.follow(self._session)
        if not document.name:
            self._outage.page_arrived(document, self.url)
        if self.settings.parity and not document.name:
            self.tasks.start(self.send_bindings(document))

    async def send_bindings(self, document: Document) -> None:
        bindings = [
            {"selector": selector, "origin": "user"}
            | ({"path": bound} if isinstance(bound, str) else bound.model_dump(exclude_none=True))
            for selector, bound in self.settings.parity.items()
        ]
        await document.tell("setBindings", bindings, timeout=self.settings.timeout)

    def _after_call(self, call: LiveCall) -> Awaitable[None] | None:
        assert self._session is not None
        return self._post_step.after_call(self._session, call)

    def _after_step(self, number: int) -> None:
        if self._session is not None:
            self._post_step.after_step(self._session, number)
