"""The tools that a model is given."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from inspector.core.inspector import Inspector
from inspector.model.calls import Call
from inspector.model.errors import InspectorError
from inspector.model.tools import Tool
from inspector.model.values import Json

_SECONDS_TO_CANCEL = 5


class ToolProvider(Protocol):
    async def tools(self) -> list[Tool]: ...

    async def call(self, tool: Tool, args: Json) -> Call: ...


@dataclass
class PageTools:
    inspector: Inspector
    # Press the submit button of a form that waits for a person.
    submit: bool = False
    # Someone can see the page, so a call that waits for a person is waited out.
    attended: bool = False
    _listed: bool = False

    async def tools(self) -> list[Tool]:
        # A page that has just loaded may still be registering them.
        if not self._listed:
            await self.inspector.list_tools()
            self._listed = True
        return self.inspector.tools

    async def call(self, tool: Tool, args: Json) -> Call:
        inspector = self.inspector
        step = await inspector.start_call(tool, args, force=True)
        try:
            call = await inspector.wait(step)
            if self.submit and call.outcome == "waiting":
                call = await inspector.submit(step)
            while self.attended and call.outcome == "waiting":
                call = await inspector.wait(step, through_waiting=True)
        except asyncio.CancelledError:
            # A run that is stopped must not leave its call going, or its question open.
            with suppress(InspectorError, TimeoutError):
                await asyncio.wait_for(inspector.cancel(step), _SECONDS_TO_CANCEL)
            raise
        self._listed = call.outcome != "navigated"
        return call
