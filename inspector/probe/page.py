"""The page under a probe: what may be called on it, and how to get it back to an earlier place."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from inspector.analysis.screen_map import route_of
from inspector.analysis.tool_results import unwrap
from inspector.audit.behaviour.evidence import is_writing, lasting_writes
from inspector.core.inspector import Inspector
from inspector.core.page.reset import PageReset
from inspector.model.calls import Call
from inspector.model.errors import InputError, SetupError
from inspector.model.forms import Form
from inspector.model.paths import leaves, value_at
from inspector.model.roots import roots_of
from inspector.model.tools import Tool
from inspector.model.urls import origin_of
from inspector.model.values import Json
from inspector.probe.inputs import Arguments, Inputs
from inspector.probe.seen_values import SeenValues

_log = logging.getLogger(__name__)
# What `list_tools` waits out by itself.
_USUAL_GAP_SECONDS = 0.25


class BudgetSpent(Exception):
    pass


class ProbedScreen(NamedTuple):
    name: str
    tools: frozenset[str]


class RouteCall(NamedTuple):
    tool: str
    args: Arguments
    result: Json


@dataclass
class Place:
    screen: ProbedScreen
    route: tuple[RouteCall, ...] = ()
    tried: set[str] = field(default_factory=set)


def key_of(tool: Tool) -> str:
    return f"{tool.name} in {tool.frame_name}" if tool.frame_name else tool.name


async def wait_for_all_tools(inspector: Inspector) -> None:
    """A page that was slow to register its first tool may leave long gaps between the others."""
    await inspector.list_tools()
    arrivals = inspector.recording.entries(["tools"])
    patience = min(next((entry.time for entry in arrivals), 0) - inspector.recording.step(1).start, 8) / 4
    with suppress(TimeoutError):
        async with asyncio.timeout(inspector.settings.timeout):
            while patience > _USUAL_GAP_SECONDS:
                count = len(inspector.tools)
                await asyncio.sleep(patience)
                if len(inspector.tools) <= count:
                    break


class ProbedPage:
    def __init__(self, inspector: Inspector, budget: int) -> None:
        self.inspector = inspector
        self.seen = SeenValues()
        self.forms: dict[tuple[str, str], Form] = {}
        self.calls = 0
        # The calls that have changed this page since it was fresh; None once it cannot be trusted.
        self.route: tuple[RouteCall, ...] | None = ()
        self._budget = budget
        self._reset = PageReset(inspector, inspector.url)
        self._reset.first_tools = Counter(tool.name for tool in self.tools.values())
        # Ids that the page made up, each with the one that it made up in its stead on the latest page.
        self._renamed: dict[str, str] = {}

    @property
    def tools(self) -> dict[str, Tool]:
        """Leaves out the tools of other origins, which are not ours to call."""
        home = origin_of(self.inspector.url)
        return {
            key_of(tool): tool
            for tool in self.inspector.tools
            if origin_of(tool.frame) == home or tool.frame.startswith("about:")
        }

    @property
    def screen(self) -> ProbedScreen:
        page = self.inspector.recording.latest
        return ProbedScreen(page.declared_screen or route_of(page.url), frozenset(self.tools))

    def inputs_for(self, tool: Tool) -> Inputs:
        return Inputs(tool, self.seen, self.inspector.settings.seed or 0, self.inspector.url)

    async def look(self) -> None:
        """Takes in what the page shows now."""
        state = self.inspector.recording.latest.state
        self.seen.learn(
            "state", {r: value for r, value in state.items() if r not in roots_of("screen", "style", "url")}
        )
        if any(
            t.kind == "declarative" and (t.frame_name, t.name) not in self.forms for t in self.inspector.tools
        ):
            self.forms |= {(form.frame_name, form.tool): form for form in await self.inspector.forms()}

    async def return_to(self, place: Place, *, exactly: bool) -> bool:
        """Unless `exactly`, it is enough to be on the place's screen by way of its route."""
        if self.route == place.route:
            return True
        came_through = self.route is not None and self.route[: len(place.route)] == place.route
        if not exactly and came_through and self.screen == place.screen:
            return True
        if self.route is None or self.route != place.route[: len(self.route)]:
            await self._reset.reopen()
            self.route = ()
            await self.look()
        for move in place.route[len(self.route or ()) :]:
            call = await self.call(move.tool, move.args)
            if call is None or not call.ok:
                self.route = None
                return False
            for segments, was in leaves(move.result):
                if isinstance(was, str) and isinstance(now := value_at(unwrap(call.result), segments), str):
                    self._renamed[was] = now
        self.route = place.route
        return True

    async def call(
        self, key: str, args: Arguments, *, valid: bool = True, cancel_after: float | None = None
    ) -> Call | None:
        """Returns None if the tool is not on offer. A call that waits for a person is withdrawn."""
        inspector, tool = self.inspector, self.tools.get(key)
        if tool is None or self.route is None:
            return None
        if self.calls >= self._budget:
            raise BudgetSpent
        self.calls += 1
        sent = {name: self._renamed.get(v, v) if isinstance(v, str) else v for name, v in args.items()}
        try:
            step = await inspector.start_call(tool, sent, force=True)
        except (InputError, SetupError) as error:
            _log.debug("Could not call %s: %s", key, inspector.recording.redactor.scrub(str(error)))
            self.route = None
            return None
        if cancel_after is not None:
            await asyncio.sleep(cancel_after)
        call = await (inspector.wait(step) if cancel_after is None else inspector.cancel(step))
        if call.outcome == "waiting":
            try:
                await asyncio.wait_for(inspector.cancel(step), inspector.settings.timeout)
            except TimeoutError:
                _log.debug("%s went on waiting after it was cancelled.", key)
        await self._after(key, args, call, valid)
        return call

    async def _after(self, key: str, args: Arguments, call: Call, valid: bool) -> None:
        page = self.inspector.recording.latest
        changed = bool(
            call.changes or call.tools_added or call.tools_removed or any(map(is_writing, call.requests))
        )
        lost = page.disconnected or origin_of(page.url) != origin_of(self.inspector.url)
        if lost or call.outcome in ("timeout", "crashed", "waiting", "cancelled"):
            self.route = None
        elif call.ok and valid and self.route is not None:
            if call.outcome == "navigated":
                await self.inspector.list_tools(timeout=min(self.inspector.settings.timeout, 2))
            self.seen.learn(key, unwrap(call.result))
            # What a read-only tool changes is at most how the page looks.
            if changed and not (
                self.tools.get(key)
                and self.tools[key].read_only
                and not lasting_writes(call.changes)
                and not (call.tools_added or call.tools_removed)
            ):
                self.route = (*self.route, RouteCall(key, args, unwrap(call.result)))
                await self.look()
        elif (
            lasting_writes(call.changes, call)
            or (changed and call.ok)
            or call.tools_added
            or call.tools_removed
        ):
            self.route = None
