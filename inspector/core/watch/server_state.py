"""The `server` root, which cannot be watched and so is read after each step and its late work."""

import asyncio
from urllib.parse import urljoin

from pydantic_core import from_json

from inspector.analysis.tool_results import refusal, unwrap
from inspector.browser.network import request
from inspector.browser.session import Session
from inspector.core.watch.observer import Observer
from inspector.core.watch.step_attribution import OpenStep
from inspector.model.changes import Change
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
        """With no step, a change is the server's own, unless a step has left work unfinished."""
        steps = self._observer.steps
        if step is None and (unfinished := [each for each in steps.unfinished if each.closed.is_set()]):
            likeliest = max(unfinished, key=lambda each: (bool(each.unanswered_writes), each.number))
            return await self.update_late(session, likeliest)
        async with self._one_at_a_time:
            if changes := await self._read(session):
                steps.write(Transition(changes=changes, uncertain=self._is_another_writing(step)), step)
            self._observer.parity.server_read()
        return None

    async def update_late(self, session: Session, step: OpenStep) -> None:
        """Reads for a step whose wait has ended. One that is under way by now may be behind a change too."""
        steps = self._observer.steps
        async with self._one_at_a_time:
            before = steps.last_action
            was_open = before is not None and not before.closed.is_set()
            if changes := await self._read(session):
                rival = steps.last_action if was_open or steps.last_action is not before else None
                owner = rival if rival and (rival.has_written or not step.has_written) else step
                is_sure = rival is None and step.has_written and not self._is_another_writing(step.number)
                steps.record(Transition(changes=changes, uncertain=not is_sure), owner)
            self._observer.parity.server_read()

    def _is_another_writing(self, step: int | None) -> bool:
        return any(each.unanswered_writes for each in self._observer.steps.unfinished if each.number != step)

    async def _read(self, session: Session) -> list[Change]:
        try:
            async with asyncio.timeout(self.timeout):
                value = await (self._from_tool() if self._settings.state_tool else self._from_url(session))
        except (InspectorError, TimeoutError, ValueError) as error:
            value = MISSING
            self._observer.report_problem("state-unreadable", str(error) or "no answer in time")
        return [] if self._observer.lost else self._observer.mirror.set(("server",), value)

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
