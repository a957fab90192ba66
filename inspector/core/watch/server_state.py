"""The `server` root, which cannot be watched and so is read after each step."""

import asyncio
from urllib.parse import urljoin

from pydantic_core import from_json

from inspector.analysis.tool_results import refusal, unwrap
from inspector.browser.network import request
from inspector.browser.session import Session
from inspector.core.watch.observer import Observer
from inspector.model.errors import InspectorError, SiteError
from inspector.model.events import Transition
from inspector.model.settings import Settings
from inspector.model.values import MISSING, Json, storable


class ServerState:
    def __init__(self, settings: Settings, observer: Observer) -> None:
        self.wanted = bool(settings.state_tool or settings.state_url)
        # A reading belongs to the latest step, and may take as long as that was allowed to.
        self.timeout = settings.timeout
        self._settings = settings
        self._observer = observer
        self._one_at_a_time = asyncio.Lock()

    async def update(self, session: Session, step: int | None) -> None:
        """With no step, a change is the server's own."""
        async with self._one_at_a_time:
            try:
                async with asyncio.timeout(self.timeout):
                    value = await (
                        self._from_tool() if self._settings.state_tool else self._from_url(session)
                    )
            except (InspectorError, TimeoutError, ValueError) as error:
                value = MISSING
                self._observer.report_problem("state-unreadable", str(error) or "no answer in time")
            if not self._observer.lost and (changes := self._observer.mirror.set(("server",), value)):
                self._observer.steps.write(Transition(changes=changes), step)
            self._observer.parity.server_read()

    async def _from_tool(self) -> Json:
        live = self._observer.registry.find(self._settings.state_tool or "")
        result = storable(await live.document.ask("peek", live.tool.name))
        if (reason := refusal(result)) is not None:
            raise SiteError(f"{live.tool.name} refused: {reason}")
        return unwrap(result)

    async def _from_url(self, session: Session) -> Json:
        url = urljoin(session.main_tab.page.url, self._settings.state_url)
        status, body = await request(session.main_tab.page, "GET", url, {}, None, self.timeout)
        if status >= 300:
            raise SiteError(f"{url} answered HTTP {status}.")
        try:
            return storable(from_json(body))
        except ValueError as error:
            raise SiteError(f"{url} is not JSON ({error}).") from None
