"""A page under a probe: it plays moves, and finds its way back to an earlier state."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from inspector.analysis.step_effects import call_at
from inspector.audit.auditor import Auditor
from inspector.audit.behaviour.effect import DATA, without_ids
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.history import key_of
from inspector.audit.behaviour.observation import Observation
from inspector.core.inspector import Inspector
from inspector.core.page.reset import PageReset
from inspector.core.wait_until import comes_true
from inspector.model.calls import Call
from inspector.model.controls import Control
from inspector.model.errors import InputError, SetupError, SiteError
from inspector.model.forms import Form
from inspector.model.paths import Segments, map_leaves
from inspector.model.tools import Tool
from inspector.model.urls import origin_of, url_parts
from inspector.model.values import Json
from inspector.probe.moves import Link, Move, Played
from inspector.probe.policy import Policy
from inspector.scenarios.restart import restart

_log = logging.getLogger(__name__)
# What `list_tools` waits out by itself.
_USUAL_GAP_SECONDS = 0.25
# A control that cannot be pressed this soon is covered, or is moving.
_PRESS_SECONDS = 2
_APPROVAL_SECONDS = 4
_ASKING_SECONDS = 1.5
# Long enough for a toast to go.
PATIENCE_SECONDS = 6


class BudgetSpent(Exception):
    pass


@dataclass
class Site:
    """What the pages of one probe share."""

    policy: Policy
    # Where the target's own redirects end.
    home: str = ""
    first_tools: Counter[str] = field(default_factory=Counter)
    # Quick read tools without arguments. They are asked after every step, since they may see what we cannot.
    watchers: list[Move] = field(default_factory=list)
    forms: dict[tuple[str, str], Form] = field(default_factory=dict)
    # By tool, the controls that turned out not to approve it.
    declining: dict[str, set[str]] = field(default_factory=dict)
    # A tab that is cleared and loaded again costs a third of a new context. A replay could not repeat that.
    reuses_tabs: bool = False
    calls: int = 0
    budget: float = float("inf")
    on_call: Callable[[str], None] = lambda tool: None


async def wait_for_all_tools(inspector: Inspector, timeout: float | None = None) -> None:
    """A page that was slow to register its first tool may leave long gaps between the others."""
    await inspector.list_tools(timeout)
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
    def __init__(self, inspector: Inspector, site: Site, source: int = 0) -> None:
        """The inspector has just been opened."""
        self.inspector, self.site = inspector, site
        self.auditor = Auditor(inspector.recording, source)
        # Since the page was last opened.
        self.played: list[Played] = []
        # By step of the recording, all that was played on its page.
        self.trials: dict[int, list[Played]] = {}
        # How many observations are whole, with what the watchers said after them.
        self.judged = 0
        self.is_lost = self._is_stuck = self._has_own_rules = False
        self._renamed: dict[Json, tuple[Json, Played]] = {}

    @property
    def tools(self) -> dict[str, Tool]:
        """Leaves out the tools of other origins, which are not ours to call."""
        return {key_of(tool): tool for tool in self.inspector.tools if self.is_ours(tool)}

    def is_ours(self, tool: Tool) -> bool:
        return origin_of(tool.frame) == origin_of(self.site.home) or tool.frame.startswith("about:")

    def all_tools(self) -> dict[str, Tool]:
        """Returns every tool that an agent could have met on this page."""
        return {key_of(tool): tool for tool in self.auditor.registrations.met()}

    def has_played(self, move: Move) -> bool:
        return any(each.move.key == move.key for each in self.played)

    def has_just_refused(self, move: Move) -> bool:
        last = next(
            (each for each in reversed(self.played) if each.matters or each.move.tool == move.tool), None
        )
        return last is not None and not last.matters and last.seen is not None and not last.seen.ok

    def conclude(self) -> None:
        self.judged = len(self.auditor.behaviour.observations)

    @property
    def observations(self) -> list[Observation]:
        return self.auditor.behaviour.observations[: self.judged]

    async def begin(self) -> None:
        """Waits until the page is as the first one was."""
        inspector, wanted = self.inspector, self.site.first_tools
        await inspector.stay_on_origin(self.site.home)

        def has_its_tools() -> bool:
            return wanted <= Counter(tool.name for tool in inspector.tools)

        if not await comes_true(has_its_tools, inspector.recording, inspector.settings.timeout):
            # What was stored on the server may have changed the first screen for good.
            self.site.first_tools = Counter(tool.name for tool in inspector.tools)
        self.played, self._renamed = [], {}
        self.is_lost = self._is_stuck = False
        self._catch_up()
        if load := self.auditor.behaviour.history.latest:
            self.trials[load.step] = self.played
        self.judged = len(self.auditor.behaviour.observations)

    async def reopen(self) -> None:
        if self._has_own_rules:
            self._has_own_rules = False
            await self.inspector.set_network(self.site.policy.network)
        if not (self.site.reuses_tabs and self.trials and await self._clear_and_load()):
            await restart(self.inspector)
        await self.begin()

    async def _clear_and_load(self) -> bool:
        inspector, history = self.inspector, self.auditor.behaviour.history
        if inspector.fault or self._is_stuck:
            return False
        self._catch_up()
        history.start_afresh()
        try:
            reset = PageReset(inspector, inspector.url)
            await reset.clear()
            await reset.load()
        except (SetupError, SiteError):
            return False
        finally:
            self._catch_up()
            history.start_afresh(is_over=True)
        return True

    async def reach(self, route: Sequence[Played]) -> bool:
        """Brings the page into the state that the route led to, from where it is if it can."""
        done = [each.move.key for each in self.played if each.matters]
        wanted = [each.move.key for each in route if each.matters]
        if self.is_lost or self._has_own_rules or done != wanted[: len(done)]:
            await self.reopen()
            done = []
        passed = 0
        for each in route:
            passed += each.matters
            if each.matters and passed <= len(done):
                continue
            if each.matters:
                await self.watch()
            elif self._has_read(each.move) or (passed < len(done) and self.has_answer_of(each.move.tool)):
                continue
            played = await self.play(each.move, watched=False)
            if played is None or (each.seen and each.seen.ok and not (played.seen and played.seen.ok)):
                self.is_lost = True
                return False
            played.matters = each.matters
        await self.watch()
        return not self.is_lost

    def is_past(self, route: Sequence[Played], move: Move) -> bool:
        """Tells whether the page has gone on from the route's end, is sound, and still offers the tool."""
        done = [each for each in self.played if each.matters]
        wanted = [each.move.key for each in route if each.matters]
        if self.is_lost or self._has_own_rules or move.tool not in self.tools or len(done) <= len(wanted):
            return False
        is_sound = all(
            each.seen and not (each.seen.violations or each.seen.errors or each.seen.is_interfered_with)
            for each in done
        )
        # What a later step was given may be gone by now.
        named = [value for value in move.args.values() if isinstance(value, str)]
        lost = [
            each.value for played in done[len(wanted) :] if played.seen for each in played.seen.effect.lost
        ]
        return (
            is_sound
            and [each.move.key for each in done[: len(wanted)]] == wanted
            and not any(value in lost for value in named)
        )

    async def watch(self) -> None:
        for move in list(self.site.watchers):
            if not self._has_read(move) and move.tool in self.tools and not self.is_lost:
                await self.play(move, watched=False)
        self.judged = len(self.auditor.behaviour.observations)

    async def play(
        self, move: Move, *, watched: bool = True, like: Observation | None = None
    ) -> Played | None:
        """Returns None if it could not be done. If it is answered `like` a success, it is seen to its end."""
        if self.is_lost and move.action != "restart":
            return None
        played = Played(move, matters=move.action != "call")
        try:
            step = await self._do(played)
            if step is not None and like is not None:
                await self._see_to_the_end(played, step, like)
        except (InputError, SetupError, SiteError) as error:
            _log.debug("Could not %s: %s", move.action, self.inspector.recording.redactor.scrub(str(error)))
            self._catch_up()
            self.is_lost = move.action != "click" or self.inspector.fault is not None
            return None
        if step is None and move.action in ("call", "click"):
            return None
        self._catch_up()
        if move.action != "restart":
            self.played.append(played)
        if step is not None:
            played.seen, self.trials[step] = self.auditor.behaviour.history.by_step.get(step), self.played
            await self._note_where_it_left_the_page(played)
        if watched and played.seen and not played.seen.is_reading:
            await self.watch()
        if played.seen is not None:
            played.matters = self._matters(played.seen)
        if watched:
            self.conclude()
        return played

    async def cancel_midway(self, move: Move, seconds: float) -> None:
        """`seconds` is how long the call takes."""
        if (tool := self.tools.get(move.tool)) is not None and self.site.calls < self.site.budget:
            self.site.calls += 1
            self._follow_links(played := Played(move))
            with suppress(InputError, SetupError, SiteError):
                step = await self.inspector.start_call(tool, played.move.args, force=True)
                await asyncio.sleep(seconds / 3)
                await self.inspector.cancel(step)
                await asyncio.sleep(seconds + 0.2)
            self._catch_up()
            self.is_lost = True
            self.conclude()

    async def controls(self) -> list[Control]:
        found = await self.inspector.controls()
        return [each for each in found if self.site.policy.may_press(each, self.site.home)]

    async def _do(self, played: Played) -> int | None:
        inspector, move = self.inspector, played.move
        if move.action == "call":
            return await self._call(played)
        if move.action == "click":
            return next(iter(await inspector.perform("click", move.operand, timeout=_PRESS_SECONDS)), None)
        if move.action == "reload":
            had = Counter(tool.name for tool in inspector.tools)
            steps = await inspector.reload()
            await comes_true(lambda: had <= Counter(t.name for t in inspector.tools), inspector.recording, 1)
            return next(iter(steps), None)
        if move.action == "network":
            self._has_own_rules = True
            await inspector.set_network(move.rules)
        else:
            await self.reopen()
        return None

    async def _call(self, played: Played) -> int | None:
        inspector, site, tool = self.inspector, self.site, self.tools.get(played.move.tool)
        # A tool may be defined anew on another screen.
        if tool is None or site.policy.refusal_to_call(tool):
            return None
        if site.calls >= site.budget:
            raise BudgetSpent
        site.on_call(tool.name)
        site.calls += 1
        self._follow_links(played)
        played.frame = url_parts(tool.frame).path if tool.frame_name else ""
        step = await inspector.start_call(tool, played.move.args, force=True)
        call = await self._wait_unless_asked(step)
        if call.outcome == "waiting" and tool.kind == "declarative" and site.policy.presses:
            played.submitted = True
            call = await inspector.submit(step, timeout=_APPROVAL_SECONDS)
        elif call.outcome == "waiting" and site.policy.approves:
            call = await self._approve(played, step) or call
        if call.outcome == "waiting":
            with suppress(TimeoutError):
                await asyncio.wait_for(inspector.cancel(step), inspector.settings.timeout)
        return step

    async def _wait_unless_asked(self, step: int) -> Call:
        """A page's own confirmation tells nobody that the call waits. It shows only by its buttons."""
        ending = asyncio.ensure_future(self.inspector.wait(step))
        try:
            while not (await asyncio.wait([ending], timeout=_ASKING_SECONDS))[0]:
                self._catch_up()
                seen = self.auditor.behaviour.history.by_step.get(step)
                is_idle = seen and not seen.ended and all(each.status or each.error for each in seen.requests)
                if seen and is_idle and seen.asks_on_screen and await self._offered_by(seen):
                    return call_at(self.inspector.recording, step).model_copy(update={"outcome": "waiting"})
            return ending.result()
        finally:
            ending.cancel()

    async def _offered_by(self, seen: Observation) -> list[Control]:
        shown = {str(each.value) for each in seen.effect.gained if each.kind == "screen"}
        return [
            each
            for each in await self.inspector.controls()
            if not each.link and (each.in_dialog or each.name in shown)
        ]

    async def _approve(self, played: Played, step: int) -> Call | None:
        """The button that goes ahead usually comes last. If that declines, the next call takes another."""
        self._catch_up()
        seen = self.auditor.behaviour.history.by_step[step]
        controls = [
            each for each in await self._offered_by(seen) if self.site.policy.may_press(each, self.site.home)
        ]
        tried = self.site.declining.setdefault(played.move.tool, set())
        if (
            control := next((each for each in reversed(controls) if each.selector not in tried), None)
        ) is None:
            return None
        await self.inspector.perform("click", control.selector, timeout=_PRESS_SECONDS)
        call = await self.inspector.wait(step, through_waiting=True, timeout=_APPROVAL_SECONDS)
        played.approval = control.selector
        if call.ok:
            tried.update(each.selector for each in controls if each is not control)
        elif len(tried) < len(controls) - 1:
            tried.add(control.selector)
        return call

    def _follow_links(self, played: Played) -> None:
        move = played.move

        def current(at: Segments, value: Json) -> Json:
            if (link := move.links.get(at)) is None:
                return value
            answers = [each for each in reversed(self.played) if each.move.tool == link.tool and each.result]
            if value not in self._renamed and answers:
                holder = next((each for each in answers if link.is_still_offered(value, each.result)), None)
                if holder is None and (drawn := self._unclaimed(link, answers)):
                    self._renamed[value] = (
                        type(value)(drawn[0]) if isinstance(value, str) else drawn[0],
                        drawn[1],
                    )
                elif holder and link.read(holder.result) == value and without_ids(str(value)) != str(value):
                    self._renamed[value] = value, holder
            if value in self._renamed:
                value, played.sources[at] = self._renamed[value]
            return value

        played.move = replace(move, args=map_leaves(move.args, current))

    def _unclaimed(self, link: Link, answers: list[Played]) -> tuple[Json, Played] | None:
        taken = {value for value, _ in self._renamed.values()}
        found = [(value, each) for each in answers if (value := link.read(each.result)) is not None]
        return next((each for each in found if each[0] not in taken), next(iter(found), None))

    async def _see_to_the_end(self, played: Played, step: int, like: Observation) -> None:
        """No rule accuses a call of doing nothing while its work is pending."""
        self._catch_up()
        seen = self.auditor.behaviour.history.by_step.get(step)
        if seen and seen.unfinished and seen.ok and not seen.effect.kinds & DATA:
            if Evidence([]).likeness(seen, like) != "different":
                played.awaited = True
                await self.inspector.wait_until_finished(step, PATIENCE_SECONDS)

    async def _note_where_it_left_the_page(self, played: Played) -> None:
        inspector, seen = self.inspector, played.seen
        page = inspector.recording.latest
        is_away = page.disconnected or origin_of(page.url) != origin_of(self.site.home)
        if seen is None or is_away or seen.outcome in ("timeout", "crashed", "running", "cancelled"):
            self.is_lost = self._is_stuck = True
        elif seen.navigated and seen.kind != "reload" and not inspector.tools:
            await inspector.list_tools(timeout=0.6)
            self._catch_up()
        forms = self.site.forms
        if any(t.kind == "declarative" and (t.frame_name, t.name) not in forms for t in inspector.tools):
            forms |= {(form.frame_name, form.tool): form for form in await inspector.forms()}

    def _matters(self, seen: Observation) -> bool:
        if seen.moved_the_page or seen.kind == "reload" or seen.errors:
            return True
        # A tool that keeps its data to itself may have changed that.
        is_silent = seen.kind == "call" and seen.ok and not seen.read_only and not seen.is_reading
        return is_silent and not seen.answer.denies and not seen.answer.carries_data and seen.answer.affirms

    def _has_read(self, move: Move) -> bool:
        for each in reversed(self.played):
            if each.move.key == move.key:
                return True
            if each.seen is None or (not each.seen.is_reading and each.move.key not in self._watcher_keys):
                return False
        return False

    @property
    def _watcher_keys(self) -> set[str]:
        return {move.key for move in self.site.watchers}

    def has_answer_of(self, tool: str) -> bool:
        return any(each.move.tool == tool and each.result is not None for each in self.played)

    def _catch_up(self) -> None:
        self.inspector.recording.commit()
        self.auditor.catch_up()
