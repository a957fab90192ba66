"""Puts the gates for requests and sockets around a session, once it has a network rule."""

import asyncio
import json
from contextlib import AsyncExitStack, suppress
from uuid import uuid4

from playwright import async_api as playwright

from inspector.browser.background_tasks import BackgroundTasks
from inspector.browser.cdp_session import CdpSession
from inspector.browser.devtools import DirectSession
from inspector.browser.init_scripts import GATE
from inspector.browser.outgoing import Referee
from inspector.browser.own_targets import OwnTargets
from inspector.browser.request_gate import RequestGate, renew_loaders
from inspector.browser.socket_gate import SocketGate
from inspector.model.errors import SiteError

_RESPONSIVE_SECONDS = 1


class NetworkGates:
    def __init__(
        self, browser: DirectSession, tab: CdpSession, referee: Referee, own: OwnTargets, *, shared: bool
    ) -> None:
        self._browser, self._tab, self._referee, self._own, self._shared = browser, tab, referee, own, shared
        self._requests, self._sockets = RequestGate(browser, own, referee), SocketGate(referee, own)
        # A context that is not ours may still have the binding of an earlier session.
        self._binding = f"__webmcpInspector{uuid4().hex}"
        self._scopes: list[playwright.Page | playwright.BrowserContext] = []
        self._channels: list[CdpSession] = []
        self._switch = ""
        self._bindings, self._switches = AsyncExitStack(), AsyncExitStack()

    @classmethod
    async def create(
        cls, tab: CdpSession, referee: Referee, attaching: BackgroundTasks, *, shared: bool
    ) -> "NetworkGates":
        context = tab.page.context
        assert context.browser is not None
        browser = DirectSession(await context.browser.new_browser_cdp_session())
        return cls(browser, tab, referee, OwnTargets(context, attaching, shared=shared), shared=shared)

    async def start(self) -> None:
        await self._own.discover(self._browser, self._tab)
        await self._requests.hold_for(self._referee.rules)
        if not self._shared:
            await self._enter(self._tab.page.context)
        await self._sockets.follow_shared_workers(self._browser)

    async def surround(self, channel: CdpSession, target: playwright.Page | playwright.Frame) -> None:
        if channel in self._channels:
            return
        self._channels = [*(each for each in self._channels if each.is_open), channel]
        await asyncio.gather(self._own.follow(channel), self._sockets.follow_workers_of(channel))
        if self._shared and isinstance(target, playwright.Page):
            await self._enter(target)
        # The channel's own Fetch domain is left to the fence.
        passing = DirectSession(await channel.page.context.new_cdp_session(target))
        await renew_loaders(passing)
        await passing.detach()
        await self._set_switch(channel, self._switch)

    async def update(self) -> None:
        """Follows a change of the rules. The gates never open in between."""
        rules = self._referee.rules
        await self._requests.hold_for(rules)
        holds_messages = any(rule.takes_messages for rule in rules)
        switch = self._switch_script(has_rules=bool(rules), holds_messages=holds_messages)
        if switch != self._switch:
            self._switch = switch
            async with self._switches.pop_all():
                for scope in self._scopes:
                    with suppress(playwright.Error):
                        await self._switches.enter_async_context(await scope.add_init_script(switch))
            await asyncio.gather(*(self._set_switch(channel, switch) for channel in self._channels))
            await self._sockets.switch(has_rules=bool(rules), holds_messages=holds_messages)

    async def release_documents(self) -> None:
        """Leaves a tab that outlives the session as it was found."""
        switch = self._switch_script(has_rules=False, holds_messages=False)
        await asyncio.gather(*(self._set_switch(channel, switch) for channel in self._channels))
        await self._sockets.switch(has_rules=False, holds_messages=False)
        with suppress(playwright.Error):
            await self._switches.aclose()
            await self._bindings.aclose()

    async def close(self) -> None:
        # Whatever the closing pages have sent is announced before this is answered.
        await self._browser.tell("Browser.getVersion")
        await self._sockets.close()
        await self._requests.close()
        await self._browser.detach()

    async def _enter(self, scope: playwright.Page | playwright.BrowserContext) -> None:
        self._scopes.append(scope)
        exposed = await scope.expose_function(self._binding, self._sockets.is_stopped)
        await self._bindings.enter_async_context(exposed)
        if self._switch:
            await self._switches.enter_async_context(await scope.add_init_script(self._switch))

    def _switch_script(self, *, has_rules: bool, holds_messages: bool) -> str:
        ask = f"(message) => {self._binding}(message)" if holds_messages else "undefined"
        return f"if ({GATE}) {{ {GATE}.hasRules = {json.dumps(has_rules)}; {GATE}.ask = {ask}; }}"

    @staticmethod
    async def _set_switch(channel: CdpSession, switch: str) -> None:
        # A document that is stuck runs it when it goes on, before anything else that it is asked.
        with suppress(SiteError, TimeoutError):
            setting = (each.evaluate(switch) for each in channel.documents.values() if switch)
            await asyncio.wait_for(asyncio.gather(*setting, return_exceptions=True), _RESPONSIVE_SECONDS)
