"""What `Inspector` is for a manifest: calls go through the hub, and no browser starts."""

from pathlib import Path

from inspector.analysis.effects import call_at
from inspector.browser.launcher import Browser
from inspector.core.app_connection import AppCall, AppConnection
from inspector.core.inspector import Inspector
from inspector.core.live_call import Ending
from inspector.core.registry import UnknownTool
from inspector.manifest.format import Manifest
from inspector.model.calls import Call
from inspector.model.errors import InputError, did_you_mean
from inspector.model.forms import Form
from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool
from inspector.model.values import Json


class AppInspector(Inspector):
    _connection: AppConnection

    def _connect(self, record: Path | None, browser: Browser | None) -> AppConnection:
        return AppConnection(self.target, self.settings, record)

    @property
    def manifest(self) -> Manifest:
        return self._connection.manifest

    @property
    def connected(self) -> bool:
        return self._connection.link.connected

    async def require_app(self) -> None:
        """Raises SetupError, with what to do, if the app is not there."""
        await self._connection.require_app()

    async def list_tools(self, timeout: float | None = None) -> list[Tool]:
        self._connection.require_page()
        return self.tools

    async def forms(self) -> list[Form]:
        return []

    async def highlight(self, selectors: object) -> None:
        """There is no screen."""

    async def wait(self, step: int, *, through_waiting: bool = False) -> Call:
        await self._app_call(step).step.closed.wait()
        self._observer.journal.commit()
        return call_at(self.recording, step, self._muted)

    async def cancel(self, step: int) -> Call:
        """An action that the app has begun goes on, and what it changes is recorded as late."""
        self._connection.end(self._app_call(step), "cancelled")
        return await self.wait(step)

    async def submit(self, step: int) -> Call:
        return await self.wait(step)

    def real_arguments(self, step: int) -> Json:
        return self._app_call(step).args

    async def _start(
        self, wanted: str | int, args: Json, frame: str | None, force: bool, timeout: float
    ) -> int:
        self._connection.require_page()
        tool = next((tool for tool in self.tools if wanted in (tool.name, tool.id)), None)
        if tool is None:
            names = list(self.manifest.actions)
            advice = did_you_mean(str(wanted), names) or f" It has: {', '.join(names[:12])}."
            raise UnknownTool(f"The app {self.manifest.name} has no action {wanted!r}.{advice}")
        if not force:
            self._check_arguments(tool, SchemaCheck(tool.input_schema), args)
        await self.require_app()
        return self._connection.start(tool, args, timeout).step.number

    def _ending(self, step: int) -> Ending | None:
        return self._app_call(step).ending

    def _app_call(self, step: int) -> AppCall:
        for call in reversed(self._connection.calls.values()):
            if call.step.number == step:
                return call
        raise InputError(f"Step {step} is not a call that is running or was made here lately.")
