"""A page under a probe: it plays moves, and finds its way back to an earlier state."""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from inspector.audit.auditor import Auditor
from inspector.audit.behaviour.effect import DATA
from inspector.audit.behaviour.evidence import likeness
from inspector.audit.behaviour.history import key_of
from inspector.audit.behaviour.observation import Observation
from inspector.core.inspector import Inspector
from inspector.core.page.reset import PageReset
from inspector.core.wait_until import comes_true
from inspector.model.controls import Control
from inspector.model.errors import InputError, SetupError, SiteError
from inspector.model.tools import Tool
from inspector.model.urls import origin_of, url_parts
from inspector.probe.calling import PRESS_SECONDS, Caller
from inspector.probe.links import Renaming
from inspector.probe.moves import Move, Played
from inspector.probe.site import Site
from inspector.scenarios.restart import restart

_log = logging.getLogger(__name__)
# What `list_tools` waits out by itself.
_USUAL_GAP_SECONDS = 0.25
# Long enough for a toast to go.
PATIENCE_SECONDS = 6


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
        self.inspector, self.site = inspector, site
        self.auditor = Auditor(inspector.recording, source)
        # Since the page was last opened.
        self.played: list[Played] = []
        # By step of the recording, all that was played on its page.
        self.trials: dict[int, list[Played]] = {}
        # It has to be opened anew before anything more is played on it.
        self.is_lost = False
        self._is_stuck = self._has_own_rules = False
        # How many observations are whole, with what the watchers said after them.
        self._whole = 0
        self._renaming = Renaming()
        self._caller = Caller(inspector, site, self._observe)

    @property
    def tools(self) -> dict[str, Tool]:
        """Leaves out the tools of other origins, which are not ours to call."""
        return {key_of(tool): tool for tool in self.inspector.tools if self.is_ours(tool)}

    @property
    def observations(self) -> list[Observation]:
        return self.auditor.behaviour.observations[: self._whole]

    def is_ours(self, tool: Tool) -> bool:
        return origin_of(tool.frame) == origin_of(self.site.home) or tool.frame.startswith("about:")

    def has_played(self, move: Move) -> bool:
        return any(each.move.key == move.key for each in self.played)

    def has_just_refused(self, move: Move) -> bool:
        since = (each for each in reversed(self.played) if each.matters or each.move.tool == move.tool)
        last = next(since, None)
        return last is not None and not last.matters and last.seen is not None and not last.seen.ok

    def is_past(self, route: Sequence[Played], move: Move) -> bool:
        """Tells whether the page has gone on from the route's end, is sound, and can still take the move."""
        done = [each for each in self.played if each.matters]
        wanted = [each.key for each in route if each.matters]
        if self.is_lost or self._has_own_rules or move.tool not in self.tools or len(done) <= len(wanted):
            return False
        if any(
            not (seen := e.seen) or seen.violations or seen.errors or seen.is_interfered_with for e in done
        ):
            return False
        # What the move names may be gone by now.
        lost = [value for each in done[len(wanted) :] if each.seen for _, value in each.seen.effect.lost]
        return (
            [each.key for each in done[: len(wanted)]] == wanted
            and all(self._has_answer_of(link.tool) for link in move.links.values())
            and not any(value in lost for value in move.args.values() if isinstance(value, str))
        )

    async def begin(self) -> None:
        """Waits until a page that has just been opened is as the first one was."""
        inspector = self.inspector
        await inspector.stay_on_origin(self.site.home)
        if not await self._offers(self.site.first_tools, inspector.settings.timeout):
            # What was stored on the server may have changed the first screen for good.
            self.site.first_tools = Counter(tool.name for tool in inspector.tools)
        self.played, self._renaming = [], Renaming()
        self.is_lost = self._is_stuck = False
        self.conclude()
        if load := self.auditor.behaviour.history.latest:
            self.trials[load.step] = self.played

    async def reach(self, route: Sequence[Played]) -> bool:
        """Brings the page into the state that the route led to, from where it is if it can."""
        self._note_late_work()
        done = [each.key for each in self.played if each.matters]
        wanted = [each.key for each in route if each.matters]
        if self.is_lost or self._has_own_rules or done != wanted[: len(done)]:
            await self._reopen()
            done = []
        passed = 0
        for each in route:
            passed += each.matters
            if each.matters and passed <= len(done):
                continue
            if each.matters:
                await self._watch()
            elif self._has_read(each.move) or (passed < len(done) and self._has_answer_of(each.move.tool)):
                continue
            played = await self.play(each.move, watched=False)
            if played is None or (each.seen and each.seen.ok and not (played.seen and played.seen.ok)):
                self.is_lost = True
                return False
            played.key, played.matters = each.key, each.matters
        await self._watch()
        return not self.is_lost

    async def play(
        self, move: Move, *, watched: bool = True, like: Observation | None = None
    ) -> Played | None:
        """Returns None if it could not be done. If it is answered `like` a success, it is seen to its end."""
        if self.is_lost and move.action != "restart":
            return None
        played = Played(move, matters=move.action != "call")
        try:
            step = await self._do(played)
            if step is not None and move.action == "call":
                await self._see_to_the_end(played, step, like)
        except (InputError, SetupError, SiteError) as error:
            _log.debug("Could not %s: %s", move.action, self.inspector.recording.redactor.scrub(str(error)))
            self._catch_up()
            self.is_lost = self._is_stuck = move.action != "click" or self.inspector.fault is not None
            return None
        if step is None:
            self.played += [played] if move.action == "network" else []
            return None if move.action in ("call", "click") else played
        self.played.append(played)
        played.seen, self.trials[step] = self._observe(step), self.played
        await self._note_where_it_left_the_page(played.seen)
        if watched:
            await self._watch()
        played.matters = played.seen is None or _matters(played.seen)
        played.was_left_unfinished = played.seen is not None and played.seen.unfinished
        return played

    def conclude(self) -> None:
        """Lets all that has been seen so far be judged."""
        self._catch_up()
        self._whole = len(self.auditor.behaviour.observations)

    async def cancel_midway(self, move: Move, seconds: float) -> None:
        if (tool := self.tools.get(move.tool)) is not None:
            self.site.spend_call(tool.name)
            self._renaming.apply(played := Played(move), self.played)
            with suppress(InputError, SetupError, SiteError):
                await self._caller.cancel_midway(tool, played, seconds)
            self.is_lost = self._is_stuck = True
            self.conclude()

    async def controls(self) -> list[Control]:
        found = await self.inspector.controls()
        return [each for each in found if self.site.policy.may_press(each, self.site.home)]

    async def _do(self, played: Played) -> int | None:
        inspector, move = self.inspector, played.move
        if move.action == "call":
            return await self._call(played)
        if move.action == "click":
            return next(iter(await inspector.perform("click", move.operand, timeout=PRESS_SECONDS)), None)
        if move.action == "reload":
            had = Counter(tool.name for tool in inspector.tools)
            steps = await inspector.reload()
            await self._offers(had, 1)
            return next(iter(steps), None)
        if move.action == "network":
            self._has_own_rules = True
            await inspector.set_network(move.rules)
        else:
            await self._reopen()
        return None

    async def _call(self, played: Played) -> int | None:
        # A tool may be defined anew on another screen.
        if (tool := self.tools.get(played.move.tool)) is None or self.site.policy.refusal_to_call(tool):
            return None
        self.site.spend_call(tool.name)
        self._renaming.apply(played, self.played)
        played.frame = url_parts(tool.frame).path if tool.frame_name else ""
        return await self._caller.call(tool, played)

    async def _see_to_the_end(self, played: Played, step: int, like: Observation | None) -> None:
        """No rule accuses a call whose work is pending. Most of that is toasts, so few are awaited."""
        seen, works_late = self._observe(step), self.site.works_late
        if seen is None or not seen.unfinished or seen.outcome not in ("completed", "rejected", "failed"):
            return
        kinds, ending = seen.effect.kinds, (seen.name, seen.outcome)
        may_be_false = like is not None and not kinds & DATA and likeness(seen, like) != "different"
        if may_be_false or works_late.get(ending, True):
            # Other pages need not wait for the answer too.
            works_late.setdefault(ending, False)
            played.awaited = True
            await self.inspector.wait_until_finished(step, PATIENCE_SECONDS)
            await self.inspector.refresh()
            self._catch_up()
            works_late[ending] |= bool(seen.effect.kinds - kinds - {"style"} or seen.following is not None)

    async def _note_where_it_left_the_page(self, seen: Observation | None) -> None:
        inspector, forms = self.inspector, self.site.forms
        page = inspector.recording.latest
        is_away = page.disconnected or origin_of(page.url) != origin_of(self.site.home)
        if seen is None or is_away or seen.outcome in ("timeout", "crashed", "running", "cancelled"):
            self.is_lost = self._is_stuck = True
        elif seen.navigated and seen.kind != "reload" and not inspector.tools:
            await inspector.list_tools(timeout=0.6)
            self._catch_up()
        if any(t.kind == "declarative" and (t.frame_name, t.name) not in forms for t in inspector.tools):
            forms |= {(form.frame_name, form.tool): form for form in await inspector.forms()}

    async def _watch(self) -> None:
        for move in list(self.site.watchers):
            if not self._has_read(move) and move.tool in self.tools and not self.is_lost:
                played = await self.play(move, watched=False)
                self.site.note_answer(move, played.seen) if played and played.seen else None
        self.conclude()

    async def _reopen(self) -> None:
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

    async def _offers(self, wanted: Counter[str], timeout: float) -> bool:
        inspector = self.inspector
        return await comes_true(
            lambda: wanted <= Counter(tool.name for tool in inspector.tools), inspector.recording, timeout
        )

    def _note_late_work(self) -> None:
        """A timer that nobody waited for may have changed the page since, or left it."""
        self._catch_up()
        for each in self.played:
            each.matters |= each.was_left_unfinished and each.seen is not None and each.seen.moved_the_page
        latest = self.auditor.behaviour.history.latest
        self.is_lost |= bool(self.played) and (latest is None or latest.kind == "load")

    def _has_read(self, move: Move) -> bool:
        """Tells whether it was asked since anything else was done."""
        watchers = {each.key for each in self.site.watchers}
        for each in reversed(self.played):
            if each.move.key == move.key:
                return True
            if each.move.key not in watchers and not (each.seen and each.seen.is_reading):
                return False
        return False

    def _has_answer_of(self, tool: str) -> bool:
        return any(each.move.tool == tool and each.result is not None for each in self.played)

    def _observe(self, step: int) -> Observation | None:
        self._catch_up()
        return self.auditor.behaviour.history.by_step.get(step)

    def _catch_up(self) -> None:
        self.inspector.recording.commit()
        self.auditor.catch_up()


def _matters(seen: Observation) -> bool:
    if seen.moved_the_page or seen.kind == "reload" or seen.errors:
        return True
    # A tool that keeps its data to itself may have changed that.
    is_silent = seen.kind == "call" and seen.ok and not seen.read_only and not seen.is_reading
    return is_silent and seen.answer.affirms and not seen.answer.carries_data
