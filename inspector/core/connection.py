"""Finds a tool, checks its arguments, and starts and follows the call."""

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import TYPE_CHECKING, Protocol

from inspector.core.calls.live_call import Ending, LiveCall
from inspector.core.calls.tool_registry import LiveTool, UnknownTool
from inspector.core.page.connection import Connection
from inspector.model.errors import InputError
from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool
from inspector.model.values import Json

if TYPE_CHECKING:
    from inspector.manifest.format import Manifest

# Sites register their tools late, and one after another.
_TOOLS_STAND_SECONDS = 0.25


class BadArguments(InputError):
    """`problem` is the message without its advice, which is for the command line."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem} --force sends them.")
        self.problem = problem


class RealCall(Protocol):
    """With its secrets."""

    ending: Ending | None


class Caller(ABC):
    """What differs between calling a page's tools and a manifest app's actions."""

    connection: Connection
    manifest: "Manifest | None" = None

    @abstractmethod
    async def wait_for_tools(self, timeout: float) -> None: ...

    @abstractmethod
    async def check(self, wanted: str | int, args: Json, frame: str | None, timeout: float) -> None:
        """Raises what `start` would for these arguments, and calls nothing."""

    @abstractmethod
    async def start(
        self, wanted: str | int, args: Json, frame: str | None, force: bool, timeout: float
    ) -> int: ...

    @abstractmethod
    async def pause(self, step: int, *, through_waiting: bool) -> None:
        """Returns once the call has ended, or waits for a person."""

    @abstractmethod
    async def cancel(self, step: int) -> None: ...

    @abstractmethod
    def recent(self, step: int) -> RealCall: ...

    async def require_app(self) -> None:  # noqa: B027
        """A page has no app to wait for."""

    def _check_arguments(self, tool: Tool, check: SchemaCheck, args: Json) -> None:
        if violations := check.violations(args):
            problems = self.connection.recorder.redactor.redact_remark(
                "; ".join(map(str, violations[:5])), args
            )
            raise BadArguments(f"The arguments break the schema of {tool.name}: {problems}.")

    @staticmethod
    def _no_such_call(step: int) -> InputError:
        return InputError(f"Step {step} is not a call that is running or was made here lately.")


class PageCaller(Caller):
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._calls, self._registry = connection.observer.calls, connection.observer.registry

    async def wait_for_tools(self, timeout: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while True:
                    self.connection.require_site()
                    has_tools = any(True for _ in self._registry)
                    await self._registry.wait_for_change(_TOOLS_STAND_SECONDS if has_tools else None)

    async def check(self, wanted: str | int, args: Json, frame: str | None, timeout: float) -> None:
        await self._check_for(await self._find(wanted, frame, timeout), args, timeout)

    async def start(
        self, wanted: str | int, args: Json, frame: str | None, force: bool, timeout: float
    ) -> int:
        live = await self._find(wanted, frame, timeout)
        if not force:
            await self._check_for(live, args, timeout)
        return self._calls.start(live, args, timeout).step.number

    async def pause(self, step: int, *, through_waiting: bool) -> None:
        call = self.recent(step)
        if through_waiting:
            with suppress(TimeoutError):
                await asyncio.wait_for(call.step.closed.wait(), self.connection.settings.timeout)
        await call.pause()

    async def cancel(self, step: int) -> None:
        await self._calls.cancel(self.recent(step))

    def recent(self, step: int) -> LiveCall:
        if (call := self._calls.by_number(step)) is None:
            raise self._no_such_call(step)
        return call

    async def _check_for(self, live: LiveTool, args: Json, timeout: float) -> None:
        if live.tool.kind == "declarative" and live.check.violations(args):
            try:
                async with asyncio.timeout(timeout):
                    await self._calls.learn_secret_arguments(live.document, live.tool.name, args)
            except TimeoutError:
                # Only the page can say which of them may be quoted.
                raise BadArguments(f"The arguments break the schema of {live.tool.name}.") from None
        self._check_arguments(live.tool, live.check, args)

    async def _find(self, wanted: str | int, frame: str | None, timeout: float) -> LiveTool:
        deadline = asyncio.get_running_loop().time() + timeout
        while True:
            self.connection.require_site()
            try:
                return self._registry.find(wanted, frame)
            except UnknownTool as unknown:
                try:
                    await self._registry.wait_for_change(deadline - asyncio.get_running_loop().time())
                except TimeoutError:
                    raise unknown from None
