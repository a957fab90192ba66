"""Decides what to call next.

First it finds, for each tool, a place and an input with which it works. Then it tries the limits of that
input, and input past them. What is left of the budget goes to the ways between screens.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from inspector.analysis.screen_map import app_map
from inspector.audit.auditor import Auditor
from inspector.audit.findings import ProbeCoverage, size_of
from inspector.audit.words import intent_of
from inspector.core.inspector import Inspector
from inspector.model.calls import Call
from inspector.model.schemas import flatten
from inspector.model.text import shorten
from inspector.model.tools import Tool
from inspector.model.urls import origin_of
from inspector.probe.confirm_and_shrink import FollowUp
from inspector.probe.inputs import Arguments
from inspector.probe.page import BudgetSpent, Place, ProbedPage, ProbedScreen, key_of

_FIRST_TRIES = 6
_LATER_TRIES = 3
_LONGEST_WAIT_FOR_A_TOOL = 10
# A call has to last this long for a cancellation to reach it midway.
_CANCELLABLE_MS = 200


@dataclass(frozen=True)
class ProbeOptions:
    allow_writes: bool = False
    # The most calls to make, those that lead back to a place included.
    budget: int = 1000
    # Told the number of calls so far, and the tool that is next.
    progress: Callable[[int, str], None] = lambda calls, tool: None


class _Working(NamedTuple):
    place: Place
    tool: Tool
    args: Arguments
    call: Call


class Explorer:
    def __init__(self, inspector: Inspector, options: ProbeOptions) -> None:
        self.page = ProbedPage(inspector, options.budget)
        self._inspector = inspector
        self._options = options
        self._auditor = Auditor(inspector.recording)
        self._places: list[Place] = []
        self._screens: dict[ProbedScreen, Place] = {}
        self._working: dict[str, _Working] = {}
        # For tools that have not worked yet, the latest attempt.
        self._failing: dict[str, _Working] = {}
        # Why each input was refused the last time.
        self._reasons: dict[tuple[str, str], str | None] = {}
        # Tools that have led to another screen.
        self._movers: dict[str, Arguments] = {}
        self._tested: set[str] = set()
        self._abandoned: set[str] = set()
        self._seconds_waited: dict[str, float] = defaultdict(float)
        self._follow_up = FollowUp(self.page, self._auditor)

    async def run(self) -> ProbeCoverage:
        await self._inspector.stay_on_origin()
        await self.page.look()
        self._note_place(always=True)
        with suppress(BudgetSpent):
            while await self._discover() or await self._test_next() or await self._travel():
                pass
            return self._coverage(complete=True)
        return self._coverage(complete=False)

    def _refusal_to_call(self, tool: Tool) -> str | None:
        if tool.name in self._inspector.settings.audit.never_call:
            return "the project file says never to call it"
        if origin_of(tool.frame) != origin_of(self._inspector.url) and not tool.frame.startswith("about:"):
            return "it belongs to another origin"
        if not (tool.read_only or self._options.allow_writes):
            return "it is not read-only, and writes were not allowed"
        return None

    def _note_place(self, *, always: bool) -> None:
        screen, route = self.page.screen, self.page.route
        if (
            route is not None
            and (always or screen not in self._screens)
            and all(p.route != route for p in self._places)
        ):
            self._places.append(Place(screen, route))
            self._screens.setdefault(screen, self._places[-1])

    def _untried(self, place: Place) -> list[str]:
        """Reading comes first, for the values that it turns up, and removing comes last."""
        known = {key_of(tool): tool for tool in self._auditor.registrations.tools.values()} | self.page.tools
        tools = [known[key] for key in place.screen.tools - place.tried - self._abandoned if key in known]
        # A tool that works is tried again only if it is read-only, and there may be something new to read.
        is_news = self._screens[place.screen] is place or bool(intent_of(place.route[-1].tool))
        tools = [tool for tool in tools if not self._refusal_to_call(tool)]
        tools = [tool for tool in tools if key_of(tool) not in self._working or (tool.read_only and is_news)]
        tools.sort(
            key=lambda t: (
                not t.read_only,
                intent_of(t.name) == "remove",
                bool(flatten(t.input_schema, t.input_schema)["required"]),
                t.id,
            )
        )
        return [key_of(tool) for tool in tools]

    async def _discover(self) -> bool:
        """Tries the tools that have yet to work, and the read-only ones again, at one place."""
        pending = [place for place in self._places if self._untried(place)]
        if not pending:
            return False
        place = next((each for each in pending if each.route == self.page.route), pending[0])
        for key in self._untried(place):
            place.tried.add(key)
            if not await self.page.return_to(place, exactly=True):
                place.tried.update(place.screen.tools)
                break
            if (tool := self.page.tools.get(key)) is None:
                continue
            if key in self._working:
                await self._try(place, tool, self._working[key].args)
            elif await self._find_working_input(place, tool) and self.page.route != place.route:
                break
        return True

    async def _find_working_input(self, place: Place, tool: Tool) -> bool:
        key, reasons, nothing_new = key_of(tool), [], False
        for args in self.page.inputs_for(tool).plausible()[
            : _LATER_TRIES if key in self._failing else _FIRST_TRIES
        ]:
            if nothing_new and (key, str(args)) in self._reasons:
                continue
            call = await self._try(place, tool, args, exactly=True)
            if call is None:
                break
            if call.ok or call.outcome == "waiting":
                self._working[key] = _Working(place, tool, args, call)
                self._note_place(always=True)
                return True
            self._failing[key] = _Working(place, tool, args, call)
            reasons.append(call.error)
            nothing_new = self._reasons.get((key, str(args))) == call.error
            self._reasons[key, str(args)] = call.error
            # The same words for three different inputs: the input is not what is wrong.
            if reasons.count(call.error) == 3:
                break
        return False

    async def _test_next(self) -> bool:
        untested = [each for key, each in (self._failing | self._working).items() if key not in self._tested]
        if not untested:
            return False
        place, tool, args, first = min(
            untested, key=lambda each: (not each.call.ok, each.place.route != self.page.route)
        )
        self._tested.add(key_of(tool))
        if first.outcome == "waiting":
            return True
        inputs = self.page.inputs_for(tool)
        # The browser itself checks what goes into a form.
        for invalid in sorted(inputs.invalid(args), key=size_of) if tool.kind == "imperative" else []:
            call = await self._try(place, tool, invalid, valid=False)
            # One fault is proof enough, and each costs a fresh page.
            if call is not None and "error" in self._follow_up.rules_broken_by(call).values():
                break
        for fuller in inputs.complete(args):
            await self._try(place, tool, fuller)
        for together, *singly in inputs.boundaries(args):
            call = await self._try(place, tool, together)
            for each in singly if call is not None and not call.ok else []:
                await self._try(place, tool, each)
        if (
            first.ok
            and not tool.read_only
            and (first.ms or 0) >= _CANCELLABLE_MS
            and await self.page.return_to(place, exactly=True)
        ):
            seconds = (first.ms or 0) / 1000
            await self.page.call(key_of(tool), args, cancel_after=seconds / 3)
            await asyncio.sleep(seconds + 0.2)
        return True

    async def _travel(self) -> bool:
        """Takes one way that may lead off a screen, from where the page is if it can."""
        here = self._screens.get(self.page.screen) if self.page.route is not None else None
        for place in [*filter(None, [here]), *self._screens.values()]:
            for key in sorted((self._movers.keys() & place.screen.tools) - place.tried - self._abandoned):
                place.tried.add(key)
                if place is here or await self.page.return_to(place, exactly=False):
                    await self._try(
                        Place(place.screen, self.page.route or ()), self._working[key].tool, self._movers[key]
                    )
                return True
        return False

    async def _try(
        self, place: Place, tool: Tool, args: Arguments, *, valid: bool = True, exactly: bool = False
    ) -> Call | None:
        key = key_of(tool)
        if key in self._abandoned or not await self.page.return_to(place, exactly=exactly):
            return None
        # A tool may be defined anew on another screen.
        if (current := self.page.tools.get(key)) is None or self._refusal_to_call(current):
            return None
        self._options.progress(self.page.calls, tool.name)
        call = await self.page.call(key, args, valid=valid)
        if call is None:
            return None
        if call.ok and valid and self.page.route is not None and self.page.screen != place.screen:
            self._working.setdefault(key, _Working(place, tool, args, call))
            self._movers.setdefault(key, args)
            self._note_place(always=False)
        await self._follow_up.after(place, tool, args, call)
        # Nobody wants to wait for a slow tool dozens of times.
        self._seconds_waited[key] += seconds if (seconds := (call.ms or 0) / 1000) > 1 else 0
        if call.outcome in ("timeout", "crashed") or self._seconds_waited[key] > _LONGEST_WAIT_FOR_A_TOOL:
            self._abandoned.add(key)
        return call

    def _coverage(self, *, complete: bool) -> ProbeCoverage:
        self._auditor.catch_up()
        tools = {key_of(tool): tool for tool in self._auditor.registrations.tools.values()}
        exercised = [key for key, working in self._working.items() if working.call.ok]
        screens = app_map(self._inspector.recording).screens.values()
        return ProbeCoverage(
            calls=self.page.calls,
            complete=complete,
            skipped_writes=not self._options.allow_writes
            and not all(tool.read_only for tool in tools.values()),
            screens=[screen.id for screen in screens if screen.visits],
            unvisited_screens=[screen.id for screen in screens if not screen.visits],
            exercised=sorted(exercised),
            not_exercised={
                key: self._why_not(tool, complete)
                for key, tool in sorted(tools.items())
                if key not in exercised
            },
        )

    def _why_not(self, tool: Tool, complete: bool) -> str:
        key = key_of(tool)
        if key in self._working:
            return "it waits for a person, and a probe never approves"
        if failing := self._failing.get(key):
            return (
                f"no input worked; the last gave: {shorten(failing.call.error or failing.call.outcome, 120)}"
            )
        return self._refusal_to_call(tool) or (
            "no valid input was found" if complete else "the budget ran out"
        )
