"""A person's steps. Each waits for the page to settle, and returns the steps that it was recorded as."""

from collections.abc import Awaitable

from inspector.browser import gestures
from inspector.core.agent_restrictions import is_confined
from inspector.core.page.connection import Connection
from inspector.model.errors import InputError, SiteError
from inspector.model.events import GestureKind
from inspector.model.urls import resolved
from inspector.model.values import Json


class Gestures:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._observer, self._settings = connection.observer, connection.settings

    async def act(self, gesture: GestureKind, selector: str, value: Json, frame: str | None) -> list[int]:
        self._connection.require_site()
        session, timeout = self._connection.session, self._settings.timeout
        self._require_unconfined()
        return await self._take(
            gestures.perform(session, gesture, selector, value, frame=frame, timeout=timeout)
        )

    async def submit(self, step: int) -> bool:
        """Returns False, having done nothing, unless the step is a call that waits in a form."""
        call = self._observer.calls.by_number(step)
        if not (call and call.waiting and call.is_form):
            return False
        self._connection.require_site()
        self._require_unconfined()
        await self._take(gestures.submit(call.document, call.name, self._settings.timeout))
        return True

    async def navigate(self, url: str | None) -> list[int]:
        """With no URL, reloads."""
        first, main = self._connection.recorder.step_count + 1, self._observer.main
        await self._connection.navigate(None if url is None else resolved(url, main.url if main else ""))
        return self._gestures_since(first)

    def _require_unconfined(self) -> None:
        if is_confined() and any(call.waiting for call in self._observer.calls.open):
            raise InputError(
                "A call is waiting for a person, and steps that an agent wrote cannot answer it."
            )

    async def _take(self, action: Awaitable[None]) -> list[int]:
        first = self._connection.recorder.step_count + 1
        try:
            await self._observer.dialogs.unless_blocked(action)
        except SiteError:
            # A page or a server that is gone is the better explanation.
            self._connection.require_site()
            raise
        await self._connection.flush()
        await self._connection.wait_until_quiet(self._settings.timeout)
        return self._gestures_since(first)

    def _gestures_since(self, first: int) -> list[int]:
        return [step.number for step in self._connection.recorder.steps(first) if step.actor == "human"]
