"""Keeps one manifest app connected and recorded, and calls its actions through the hub."""

import asyncio
import time
from collections import OrderedDict
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from inspector.analysis.tool_results import refusal
from inspector.core.calls.live_call import Ending
from inspector.core.connection import Connection
from inspector.core.watch.state_mirror import StateMirror
from inspector.core.watch.step_attribution import OpenStep, StepAttribution
from inspector.manifest.app_channel import AppChannel, AppReport
from inspector.manifest.format import Manifest
from inspector.manifest.hub import hosting
from inspector.manifest.loading import load_manifest
from inspector.model import events
from inspector.model.calls import Outcome
from inspector.model.diagnostics import Diagnostic
from inspector.model.errors import SetupError, UnknownTool, did_you_mean
from inspector.model.schemas import SchemaCheck
from inspector.model.settings import Settings
from inspector.model.tools import Tool
from inspector.model.values import Json

_MOST_REMEMBERED_CALLS = 200
_CLOSED = "The inspector was closed."
_HOW_TO_CONNECT = (
    "Start it: a Python app finds the hub by itself. Open a page with #hub=KEY at the end of its address, "
    "where KEY is what `webmcp-inspector mcp --hub-key` prints."
)


@dataclass
class AppCall:
    tool: str
    args: Json
    step: OpenStep
    event_id: str
    started: float
    ending: Ending | None = None


class ManifestConnection(Connection):
    manifest: Manifest

    def __init__(self, target: str, settings: Settings, record: Path | None) -> None:
        # Read first, so that a mistake in it leaves no recording behind.
        self.manifest = load_manifest(target)
        super().__init__(target, settings, record)
        self.steps, self.mirror = StepAttribution(self.recorder, lambda _: None), StateMirror()
        self.link = AppChannel(self)
        # By event id, the oldest first.
        self.calls: OrderedDict[str, AppCall] = OrderedDict()
        self._hosted = AsyncExitStack()
        self._closed = False
        self._state_check = self.manifest.state_check()
        self._absent_since = 0.0
        self._changed = asyncio.Event()

    @property
    def fault(self) -> str | None:
        return self.recorder.failure or (_CLOSED if self._closed else None)

    async def open(self, *, legacy_alias: bool = True) -> None:
        """An app that is not running yet may connect at any later time."""
        if not self.url:
            await self._hosted.enter_async_context(hosting(self.manifest.name, self.link))
            self.url = Path(self.target).as_uri()
            number = self._record_arrival()
            tools = [action.as_tool(name) for name, action in self.manifest.actions.items()]
            for index, tool in enumerate(tools, 1):
                tool.id, tool.frame = index, self.url
            self.steps.write(events.ToolsChanged(added=tools), number)
            self.steps.write(events.AppDeclared(name=self.manifest.name), number)
        self._absent_since = time.monotonic()
        if not await self._await_app():
            self._diagnose("app-absent", f"The app {self.manifest.name} is not connected.", _HOW_TO_CONNECT)
        self.steps.commit()

    async def reconnect(self) -> None:
        self.recorder.require_room()
        if not self.url:
            await self.open()

    async def disconnect(self) -> None:
        for call in self.calls.values():
            self.end(call, "cancelled", _CLOSED)
        self._closed = True
        await self.tasks.cancel()
        await self._hosted.aclose()
        self._announce_change()

    async def require_app(self) -> None:
        self._require_open()
        if not await self._await_app():
            raise SetupError(f"The app {self.manifest.name} is not connected. {_HOW_TO_CONNECT}")

    async def wait_for_tools(self, timeout: float) -> None:
        self._require_open()

    async def check_call(self, wanted: str | int, args: Json, frame: str | None, timeout: float) -> None:
        tool = self._find_tool(wanted)
        self._check_arguments(tool, SchemaCheck(tool.input_schema), args)

    async def wait_for_call(self, step: int, person_timeout: float) -> None:
        if call := self.find_call(step):
            await call.step.closed.wait()

    async def cancel_call(self, step: int) -> None:
        """An action that the app has begun goes on, and what it changes is recorded as late."""
        if call := self.find_call(step):
            self.end(call, "cancelled")

    def find_call(self, step: int) -> AppCall | None:
        return next((call for call in reversed(self.calls.values()) if call.step.number == step), None)

    async def start_call(
        self, wanted: str | int, args: Json, frame: str | None, force: bool, timeout: float
    ) -> int:
        tool = self._find_tool(wanted)
        if not force:
            self._check_arguments(tool, SchemaCheck(tool.input_schema), args)
        await self.require_app()
        step = self.steps.open(events.CallStarted(tool=tool.name, args=args, tool_id=tool.id, frame=self.url))
        call = AppCall(tool.name, args, step, self.link.send(tool.name, args), time.perf_counter())
        self.calls[call.event_id] = call
        while len(self.calls) > _MOST_REMEMBERED_CALLS and next(iter(self.calls.values())).ending:
            self.calls.popitem(last=False)
        self.tasks.start(self._watch(call, timeout))
        return step.number

    def end(self, call: AppCall, outcome: Outcome, error: str | None = None, result: Json = None) -> None:
        if call.ending is None:
            self.link.withdraw(call.event_id)
            call.ending = Ending(
                outcome, round((time.perf_counter() - call.started) * 1000, 2), result, error
            )
            self.steps.write(events.CallEnded(**vars(call.ending)), call.step.number)
            self.steps.close(call.step)
            self._announce_change()

    def app_replaced(self) -> None:
        for call in self.calls.values():
            self.end(call, "crashed", "The app started anew before it answered.")

    def report_refused(self, reason: str) -> None:
        if not (self._closed or self._has_diagnosed("report-refused")):
            repair = "Correct what the app sends. Until then, its calls get no answer."
            self._diagnose("report-refused", f"The hub refused a report of the app's. {reason}", repair)
            self.steps.commit()

    def presence_changed(self) -> None:
        self._absent_since = time.monotonic()
        self._announce_change()

    def app_reported(self, report: AppReport, *, first: bool) -> None:
        if self._closed:
            return
        call, steps = self.calls.get(report.ack or ""), self.steps
        refused = report.error or refusal(report.result, self.settings.outcomes.get(report.action or ""))
        changes = self.mirror.set(("app",), report.state)
        transition = events.Transition(
            changes=changes, action=None if first else report.action, rejected=refused
        )
        if call is not None:
            steps.write(transition, call.step.number)
            refused = report.error or refusal(report.result, self.settings.outcomes.get(call.tool))
            outcome: Outcome = "failed" if report.error else "rejected" if refused else "completed"
            self.end(call, outcome, refused, report.result)
        elif first:
            steps.write(transition, self._record_arrival())
        elif report.actor == "human":
            move = events.Gesture(gesture="perform", name=report.action or "", value=report.params)
            steps.write(transition, steps.write(move, None))
        elif changes:
            steps.write(transition, None)
        if changes:
            self._check_state(report.state)
        self._announce_change()

    def _require_open(self) -> None:
        self.recorder.require_room()
        if not self.url or self._closed:
            raise SetupError(_CLOSED if self._closed else "The app has not been opened.")

    def _find_tool(self, wanted: str | int) -> Tool:
        self._require_open()
        for tool in self.recorder.latest.tools.values():
            if wanted in (tool.name, tool.id):
                return tool
        names = list(self.manifest.actions)
        advice = did_you_mean(str(wanted), names) or f" It has: {', '.join(names[:12])}."
        raise UnknownTool(f"The app {self.manifest.name} has no action {wanted!r}.{advice}")

    @property
    def _patience(self) -> float:
        """Returns how much longer an app that is away may take to come back."""
        return self._absent_since + self.settings.timeout / 4 - time.monotonic()

    async def _await_app(self) -> bool:
        while not self.link.connected and self._patience > 0 and not self._closed:
            await self._next_change(self._patience)
        return self.link.connected

    async def _watch(self, call: AppCall, timeout: float) -> None:
        try:
            async with asyncio.timeout(timeout):
                while call.ending is None:
                    if self.link.connected:
                        await self._next_change(None)
                    elif not await self._await_app():
                        self.end(call, "crashed", "The app went away before it answered.")
        except TimeoutError:
            self.end(call, "timeout", f"No answer within {timeout:g} s.")

    async def _next_change(self, timeout: float | None) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), timeout)

    def _announce_change(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def _record_arrival(self) -> int:
        """An arrival clears the diagnostics, as a load does. An app that was running joins the first step."""
        only_opened = self.recorder.step_count == 1 and not self.recorder.latest.state
        return self.steps.write(events.Navigated(url=self.url, api="none"), 1 if only_opened else None)

    def _check_state(self, state: Json) -> None:
        if self._has_diagnosed("state-mismatch"):
            return
        # The validator's own message quotes the value, which may be secret.
        for violation in self._state_check.violations(state)[:1]:
            what = (
                f"app.{violation.segments[0]} is not as"
                if violation.segments
                else "The state lacks a key that"
            )
            self._diagnose(
                "state-mismatch", f"{what} the manifest declares.", "Correct the app or its `state`."
            )

    def _has_diagnosed(self, code: str) -> bool:
        return any(each.code == code for each in self.recorder.latest.diagnostics)

    def _diagnose(self, code: str, message: str, repair: str) -> None:
        diagnostic = Diagnostic(code=code, message=message, repair=repair)
        self.steps.write(events.Diagnosed(diagnostic=diagnostic), self.recorder.step_count)
