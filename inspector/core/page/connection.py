"""Keeps one target open in a browser and recorded: starting, navigating, waiting for quiet, ending."""

import asyncio
import time
from collections.abc import Awaitable, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from inspector.browser.document import Document
from inspector.browser.init_scripts import Scripts
from inspector.browser.launcher import Browser
from inspector.browser.network import is_refused
from inspector.browser.session import Response, Session
from inspector.core.calls.interrupts import RESPONSIVE_SECONDS
from inspector.core.calls.live_call import LiveCall
from inspector.core.calls.tool_registry import LiveTool
from inspector.core.connection import Connection, Preparation
from inspector.core.diagnostics.missing_tools import why_missing
from inspector.core.diagnostics.server_outage import Outage
from inspector.core.page.network_rules import NetworkRules
from inspector.core.page.post_step_checks import PostStepChecks
from inspector.core.wait_until import to_its_end
from inspector.core.watch.observer import Observer
from inspector.core.watch.server_state import ServerState
from inspector.core.watch.step_attribution import OpenStep
from inspector.model import events
from inspector.model.calls import Call
from inspector.model.errors import (
    BadArguments,
    InputError,
    InspectorError,
    SetupError,
    SiteError,
    UnknownTool,
    Unreachable,
)
from inspector.model.network import NetworkRule
from inspector.model.settings import Settings
from inspector.model.urls import URL_IN_MESSAGE, is_loopback
from inspector.model.values import Json
from inspector.targets.resolve import serve

# Sites register their tools late, and one after another.
_TOOLS_STAND_SECONDS = 0.25
_REOPENED = "The page was opened anew."
_OVERFLOW = "Watching has stopped, since no more of the recording fits in memory."


class PageConnection(Connection):
    def __init__(
        self,
        target: str,
        settings: Settings,
        record: Path | None,
        browser: Browser | None,
        patient: bool = True,
    ) -> None:
        super().__init__(target, settings, record)
        self.observer = Observer(settings, self.recorder, self.tasks, self._after_call)
        self.steps, self.mirror = self.observer.steps, self.observer.mirror
        self.server_state = ServerState(settings, self.observer)
        self._shared_browser, self._patient = browser, patient
        self.network = NetworkRules(settings, self.observer.stubbed)
        self.steps.on_action = self.network.loads.somebody_acts
        self._has_loaded = False
        self._browser: Browser | None = None
        self._session: Session | None = None
        self._served, self._opened = AsyncExitStack(), AsyncExitStack()
        self._post_step = PostStepChecks(settings, self.observer, self.server_state)
        self._outage = Outage(self.observer, self._post_step.tasks)
        self.recorder.on_overflow = self._stop_watching
        self.observer.on_document = self._on_document
        self.observer.dialogs.answer = lambda accept: self.session.answer_dialog(accept=accept)
        self.observer.on_step_closed = self._after_step
        if self.server_state.wanted:
            self.steps.on_late_write = self.steps.on_work_ended = self._after_late_work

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
        """Raises unless there is room to record an action, a page, and a server behind that."""
        self.recorder.require_room()
        self.require_page()
        if self._outage.message:
            raise SetupError(self._outage.message)

    async def raise_setup_fault(self, call: Call) -> None:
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

    async def wait_for_tools(self, timeout: float) -> None:
        registry = self.observer.registry
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while True:
                    self.require_site()
                    await registry.wait_for_change(_TOOLS_STAND_SECONDS if any(registry) else None)
        self._note_wait(timeout)

    def _note_wait(self, timeout: float) -> None:
        if not any(self.observer.registry):
            self.waited_for_tools = max(timeout, self.waited_for_tools or 0)

    async def check_call(self, wanted: str | int, args: Json, frame: str | None, timeout: float) -> None:
        await self._check_for(await self._find_tool(wanted, frame, timeout), args, timeout)

    async def start_call(
        self, wanted: str | int, args: Json, frame: str | None, force: bool, timeout: float
    ) -> int:
        live = await self._find_tool(wanted, frame, timeout)
        if not force:
            await self._check_for(live, args, timeout)
        self.server_state.timeout = max(timeout, self.settings.timeout)
        return self.observer.calls.start(live, args, timeout).step.number

    async def wait_for_call(self, step: int, person_timeout: float) -> None:
        if call := self.find_call(step):
            if person_timeout:
                with suppress(TimeoutError):
                    await asyncio.wait_for(call.step.closed.wait(), person_timeout)
            await call.pause()

    async def cancel_call(self, step: int) -> None:
        if call := self.find_call(step):
            await self.observer.calls.cancel(call)

    def find_call(self, step: int) -> LiveCall | None:
        return self.observer.calls.by_number(step)

    async def refresh(self) -> None:
        await self.flush("refresh")
        if self.server_state.wanted:
            await self.server_state.update(self.session, None)

    async def open(self, *, legacy_alias: bool = True, before_load: Preparation | None = None) -> None:
        """Opens a clean page, also after the last one was lost. The same recording goes on."""
        self.url = self.url or self._served.enter_context(serve(self.target))
        if self.settings.accept_self_signed and not is_loopback(self.url):
            raise InputError("An untrusted certificate is accepted only from a target on this machine.")
        self.recorder.require_room()
        was_live = self._session is not None and not self.observer.lost
        await to_its_end(self._close_session(self.observer.lost or _REOPENED))
        if was_live:
            self.steps.record(events.Disconnected(reason=_REOPENED, cause="reopened"), None)
        try:
            await self._open_session(
                Scripts(self.settings, legacy_alias=legacy_alias, patient=self._patient), before_load
            )
        except InspectorError as error:
            await self._close_session(str(error))
            # The browser's error page may have come meanwhile, and counted as a page.
            self.observer.lost = str(error)
            if was_live:
                self.steps.record(events.Disconnected(reason=str(error)), None)
                self.steps.commit()
            raise
        self.steps.commit()

    async def change_network(self, rules: Sequence[NetworkRule], *, adds: bool) -> None:
        if not self.network.rules:
            if not rules:
                return
            # A load that began with no rule is over, as far as these are concerned.
            self.network.loads.end()
        self.network.change(rules, adds=adds)
        if self._session is not None and not self.observer.lost:
            await self._session.apply_rules()
        if self._has_loaded:
            self.steps.record(events.NetworkChanged(rules=list(rules), adds=adds), None)
            self.steps.commit()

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

    async def navigate(self, url: str | None, timeout: float | None = None) -> None:
        """Goes to the URL as a person would in the address bar, or reloads if there is none."""
        timeout = timeout or self.settings.timeout
        self.recorder.require_room()
        session, steps = self.session, self.steps
        if url in (None, self.url):
            self.network.loads.end()
        else:
            # An address can carry a write for the next page to send.
            self.network.loads.somebody_acts()
        await self._free_the_page()
        step = steps.open(events.Gesture(gesture="reload" if url is None else "goto", value=url))
        self.observer.requested_load, began = step, time.perf_counter()
        try:
            if url is not None and self._is_same_document(url):
                await session.goto(url, timeout)
                await self.flush()
            else:
                await self._load(session.goto(url, timeout), url or self.url, timeout)
        except SetupError as error:
            ms = round((time.perf_counter() - began) * 1000, 2)
            steps.record(events.CallEnded(outcome="failed", error=str(error), ms=ms), step)
            if isinstance(error, Unreachable) and error.refused:
                # The browser's error page is on its way, and would interrupt the next navigation.
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.observer.main_opened.wait(), timeout)
                await self._outage.find_out()
            raise
        finally:
            self.observer.requested_load = None
            steps.close(step)
            steps.commit()

    async def flush(self, method: str = "flush") -> None:
        """Has every document report what it has not yet."""
        if not self.observer.dialogs.blocking.is_set():
            documents = self.session.documents
            flushes = (each.tell(method, timeout=self.server_state.timeout) for each in documents)
            await self.observer.dialogs.unless_blocked(asyncio.gather(*flushes))

    async def wait_until_quiet(self, timeout: float) -> None:
        """Waits for the gestures and loads that are open to settle. Calls have their own waits."""
        with suppress(TimeoutError):
            await self.observer.dialogs.unless_blocked(
                asyncio.wait_for(self._quiet(self.session, timeout), timeout)
            )
        self.steps.commit()

    async def disconnect(self) -> None:
        async with self._served:
            with suppress(SetupError, TimeoutError):
                await asyncio.wait_for(self.flush(), RESPONSIVE_SECONDS)
            await self._close_session("The inspector was closed.")

    async def _check_for(self, live: LiveTool, args: Json, timeout: float) -> None:
        if live.tool.kind == "declarative" and live.check.violations(args):
            try:
                async with asyncio.timeout(timeout):
                    await self.observer.calls.learn_secret_arguments(live.document, live.tool.name, args)
            except TimeoutError:
                # Only the page can say which of them may be quoted.
                raise BadArguments(f"The arguments break the schema of {live.tool.name}.") from None
        self._check_arguments(live.tool, live.check, args)

    async def _find_tool(self, wanted: str | int, frame: str | None, timeout: float) -> LiveTool:
        deadline = asyncio.get_running_loop().time() + timeout
        while True:
            self.require_site()
            try:
                return self.observer.registry.find(wanted, frame)
            except UnknownTool as unknown:
                try:
                    await self.observer.registry.wait_for_change(deadline - asyncio.get_running_loop().time())
                except TimeoutError:
                    raise self._with_cause(unknown, wanted, timeout) from None

    def _with_cause(self, unknown: UnknownTool, wanted: str | int, timeout: float) -> UnknownTool:
        self._note_wait(timeout)
        if any(live.tool.name == wanted for live in self.observer.registry):
            return unknown
        return UnknownTool(f"{unknown} {why_missing(self.recorder, wanted, self.waited_for_tools)}".strip())

    async def _open_session(self, scripts: Scripts, before_load: Preparation | None) -> None:
        browser = self._shared_browser or await self._opened.enter_async_context(Browser(self.settings))
        await browser.revive()
        self.observer.forget_documents()
        self.recorder.describe(browser=browser.version)
        self.observer.diagnoser.native_wanted = browser.settings.native
        self.network.loads.opening(is_clean=not (browser.is_borrowed or browser.settings.profile))
        self._browser = browser
        self._session = Session(browser, self.settings, self.observer, scripts, self.network)
        self._opened.push_async_callback(self._session.close)
        await self._load(self._session.open(self.url, before_load), self.url, self.settings.timeout)
        self.observer.diagnoser.settings_ignored(browser.settings_without_effect(self.settings))

    def _stop_watching(self) -> None:
        if not self.observer.lost:
            self.observer.disconnected("overflow", _OVERFLOW)
            if self._session is not None:
                self.tasks.start(self._session.close())

    async def _close_session(self, reason: str) -> None:
        self.network.loads.end()
        self.observer.stop(reason)
        await self.tasks.cancel()
        await self._post_step.tasks.cancel()
        await self._opened.aclose()

    async def _quiet(self, session: Session, timeout: float) -> None:
        while True:
            if session.attaching.busy:
                await session.attaching.finish(timeout)
            elif steps := self._settling_steps():
                await steps[0].closed.wait()
            else:
                return await self._post_step.tasks.finish(timeout)

    async def _free_the_page(self) -> None:
        """A page that is stuck in a loop would never make way for the next one."""
        main = self.observer.main
        if self.observer.dialogs.blocking.is_set():
            await self.session.answer_dialog(accept=False)
        elif main is not None and not await main.tell("deliver", timeout=RESPONSIVE_SECONDS):
            with suppress(SiteError, TimeoutError):
                await asyncio.wait_for(main.stop_script(), RESPONSIVE_SECONDS)
        await self.flush()

    async def _load(self, navigation: Awaitable[Response], url: str, timeout: float) -> None:
        observer = self.observer
        observer.main_opened.clear()
        redacted = self.recorder.redactor.redact_value
        try:
            response = await navigation
            await asyncio.wait_for(observer.main_opened.wait(), timeout)
        except SetupError as error:
            message = URL_IN_MESSAGE.sub(lambda found: str(redacted(found[0])), str(error))
            error.args = (self.recorder.redactor.scrub(message),)
            raise error from None
        except TimeoutError:
            raise SetupError(f"{redacted(url)} is not a web page, or never began to load.") from None
        await self.wait_until_quiet(timeout)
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
        return [step for step in self.steps.open_steps.values() if step.on_quiet is None]

    def _on_document(self, document: Document) -> None:
        assert self._session is not None
        self.view.follow(self._session)
        if not document.name:
            self.waited_for_tools = None
            self._outage.page_arrived(document, self.url)
            step = self.steps.step_of(document, document.load_cause)
            self.network.loads.document_arrived(step)
            if self.network.rules and not self._has_loaded:
                self.steps.record(events.NetworkChanged(rules=self.network.rules, from_start=True), step)
            self._has_loaded = True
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

    def _after_late_work(self, step: OpenStep) -> None:
        assert self._session is not None
        self._post_step.after_late_work(self._session, step)

    def _after_step(self, number: int) -> None:
        self.network.loads.step_closed(number)
        if self._session is not None:
            self._post_step.after_step(self._session, number)
