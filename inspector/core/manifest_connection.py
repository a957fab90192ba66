"""Keeps one manifest app open and recorded, as `Connection` does a page."""

import asyncio
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from inspector.analysis.tool_results import refusal
from inspector.core.calls.live_call import Ending
from inspector.core.page.connection import Connection
from inspector.core.watch.step_attribution import OpenStep
from inspector.manifest.hub import hosting
from inspector.manifest.link import Link, Report
from inspector.manifest.loading import load_manifest
from inspector.model import events
from inspector.model.calls import Outcome
from inspector.model.diagnostics import Diagnostic
from inspector.model.errors import InputError, SetupError
from inspector.model.settings import Settings
from inspector.model.tools import Tool
from inspector.model.values import Json

_MOST_REMEMBERED_CALLS = 200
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
    """An `AppListener`."""

    def __init__(self, target: str, settings: Settings, record: Path | None) -> None:
        # Read first, so that a mistake in it leaves no recording behind.
        self.manifest = load_manifest(target)
        super().__init__(target, settings, record, None)
        self.link = Link(self)
        # By event id, the oldest first.
        self.calls: OrderedDict[str, AppCall] = OrderedDict()
        self._journal = self.observer.journal
        self._state_check = self.manifest.state_check()
        self._absent_since = 0.0
        self._stirred = asyncio.Event()

    @property
    def session(self) -> NoReturn:
        raise InputError(
            f"{self.manifest.name} is a manifest app. It has actions to call, and no page to act on."
        )

    @property
    def absence(self) -> str:
        return f"The app {self.manifest.name} is not connected."

    def require_page(self) -> None:
        self.recorder.require_room()
        if not self.url or self.observer.lost:
            raise SetupError(self.observer.lost or "The app has not been opened.")

    async def open(self, *, legacy_alias: bool = True) -> None:
        """An app that is not running yet may connect at any later time."""
        if not self.url:
            await self._opened.enter_async_context(hosting(self.manifest.name, self.link))
            self.url = Path(self.target).as_uri()
            number = self._record_arrival()
            tools = [action.as_tool(name) for name, action in self.manifest.actions.items()]
            for index, tool in enumerate(tools, 1):
                tool.id, tool.frame = index, self.url
            self._journal.write(events.ToolsChanged(added=tools), number)
            self._journal.write(events.AppDeclared(name=self.manifest.name), number)
        elif self.observer.lost:
            self.observer.lost = None
            self._record_arrival()
        self._absent_since = time.monotonic()
        if not await self._await_app():
            self._diagnose("app-absent", self.absence, _HOW_TO_CONNECT)
        self._journal.commit()

    async def flush(self, method: str = "flush") -> None:
        """An app reports each change as it happens."""

    async def require_app(self) -> None:
        self.require_page()
        if not await self._await_app():
            raise SetupError(f"{self.absence} {_HOW_TO_CONNECT}")

    def start(self, tool: Tool, args: Json, timeout: float) -> AppCall:
        step = self._journal.open(
            events.CallStarted(tool=tool.name, args=args, tool_id=tool.id, frame=self.url)
        )
        call = AppCall(tool.name, args, step, self.link.send(tool.name, args), time.perf_counter())
        self.calls[call.event_id] = call
        while len(self.calls) > _MOST_REMEMBERED_CALLS and next(iter(self.calls.values())).ending:
            self.calls.popitem(last=False)
        self.tasks.start(self._watch(call, timeout))
        return call

    def end(self, call: AppCall, outcome: Outcome, error: str | None = None, result: Json = None) -> None:
        if call.ending is None:
            self.link.withdraw(call.event_id)
            call.ending = Ending(
                outcome, round((time.perf_counter() - call.started) * 1000, 2), result, error
            )
            self._journal.write(events.CallEnded(**vars(call.ending)), call.step.number)
            self._journal.close(call.step)
            self._stir()

    def app_replaced(self) -> None:
        for call in self.calls.values():
            self.end(call, "crashed", "The app started anew before it answered.")

    def report_refused(self, reason: str) -> None:
        if not (self.observer.lost or self._has_diagnosed("report-refused")):
            repair = "Correct what the app sends. Until then, its calls get no answer."
            self._diagnose("report-refused", f"The hub refused a report of the app's. {reason}", repair)
            self._journal.commit()

    def presence_changed(self) -> None:
        self._absent_since = time.monotonic()
        self._stir()

    def app_reported(self, report: Report, *, first: bool) -> None:
        if self.observer.lost:
            return
        call, journal = self.calls.get(report.ack or ""), self._journal
        refused = report.error or refusal(report.result, self.settings.outcomes.get(report.action or ""))
        changes = self.observer.mirror.set(("app",), report.state)
        transition = events.Transition(
            changes=changes, action=None if first else report.action, rejected=refused
        )
        if call is not None:
            journal.write(transition, call.step.number)
            refused = report.error or refusal(report.result, self.settings.outcomes.get(call.tool))
            outcome: Outcome = "failed" if report.error else "rejected" if refused else "completed"
            self.end(call, outcome, refused, report.result)
        elif first:
            journal.write(transition, self._record_arrival())
        elif report.actor == "human":
            move = events.Gesture(gesture="perform", name=report.action or "", value=report.params)
            journal.write(transition, journal.write(move, None))
        elif changes:
            journal.write(transition, None)
        if changes:
            self._check_state(report.state)
        self._stir()

    async def _close_session(self, reason: str) -> None:
        for call in self.calls.values():
            self.end(call, "cancelled", reason)
        await super()._close_session(reason)
        self._stir()

    @property
    def _patience(self) -> float:
        """How much longer an app that is away may take to come back."""
        return self._absent_since + self.settings.timeout / 4 - time.monotonic()

    async def _await_app(self) -> bool:
        while not self.link.connected and self._patience > 0 and not self.observer.lost:
            await self._next_stir(self._patience)
        return self.link.connected

    async def _watch(self, call: AppCall, timeout: float) -> None:
        try:
            async with asyncio.timeout(timeout):
                while call.ending is None:
                    if self.link.connected:
                        await self._next_stir(None)
                    elif not await self._await_app():
                        self.end(call, "crashed", "The app went away before it answered.")
        except TimeoutError:
            self.end(call, "timeout", f"No answer within {timeout:g} s.")

    async def _next_stir(self, timeout: float | None) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stirred.wait(), timeout)

    def _stir(self) -> None:
        self._stirred.set()
        self._stirred = asyncio.Event()

    def _record_arrival(self) -> int:
        """It clears the diagnostics, as a page's load does. An app that was running joins the first step."""
        only_opened = self.recorder.step_count == 1 and not self.recorder.latest.state
        return self._journal.write(events.Navigated(url=self.url, api="none"), 1 if only_opened else None)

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
        self._journal.write(events.Diagnosed(diagnostic=diagnostic), self.recorder.step_count)
