"""Calls a manifest app's actions, through the hub."""

from inspector.core.calls.tool_registry import UnknownTool
from inspector.core.connection import Caller
from inspector.core.manifest_connection import AppCall, ManifestConnection
from inspector.model.errors import did_you_mean
from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool
from inspector.model.values import Json


class AppCaller(Caller):
    connection: ManifestConnection

    def __init__(self, connection: ManifestConnection) -> None:
        self.connection, self.manifest = connection, connection.manifest

    async def require_app(self) -> None:
        await self.connection.require_app()

    async def wait_for_tools(self, timeout: float) -> None:
        self.connection.require_page()

    async def check(self, wanted: str | int, args: Json, frame: str | None, timeout: float) -> None:
        tool = self._find(wanted)
        self._check_arguments(tool, SchemaCheck(tool.input_schema), args)

    async def start(
        self, wanted: str | int, args: Json, frame: str | None, force: bool, timeout: float
    ) -> int:
        tool = self._find(wanted)
        if not force:
            self._check_arguments(tool, SchemaCheck(tool.input_schema), args)
        await self.require_app()
        return self.connection.start(tool, args, timeout).step.number

    async def pause(self, step: int, *, through_waiting: bool) -> None:
        await self.recent(step).step.closed.wait()

    async def cancel(self, step: int) -> None:
        """An action that the app has begun goes on, and what it changes is recorded as late."""
        self.connection.end(self.recent(step), "cancelled")

    def recent(self, step: int) -> AppCall:
        for call in reversed(self.connection.calls.values()):
            if call.step.number == step:
                return call
        raise self._no_such_call(step)

    def _find(self, wanted: str | int) -> Tool:
        self.connection.require_page()
        for tool in self.connection.recorder.latest.tools.values():
            if wanted in (tool.name, tool.id):
                return tool
        manifest = self.connection.manifest
        names = list(manifest.actions)
        advice = did_you_mean(str(wanted), names) or f" It has: {', '.join(names[:12])}."
        raise UnknownTool(f"The app {manifest.name} has no action {wanted!r}.{advice}")
