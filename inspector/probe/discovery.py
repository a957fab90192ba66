"""Finds, for each tool, a state of the page and an input with which it works."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from inspector.analysis.random_ids import has_digit
from inspector.analysis.screen_map import route_of
from inspector.audit.behaviour.answers import words_in
from inspector.audit.behaviour.effect import Effect, holds
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.observation import Observation
from inspector.audit.words import intent_of, words
from inspector.model.controls import Control
from inspector.model.paths import last_key
from inspector.model.roots import roots_of
from inspector.model.schemas import flatten
from inspector.model.text import shorten, show_value
from inspector.model.tools import Tool
from inspector.model.urls import url_parts
from inspector.model.values import Json
from inspector.probe.inputs import Inputs
from inspector.probe.moves import Arguments, Move, Played, Route, linked, needed_for
from inspector.probe.page import ProbedPage
from inspector.probe.seen_values import SeenValues
from inspector.probe.site import Site

_FIRST_TRIES = 10
_LATER_TRIES = 3
_MOST_DEFINITIONS = 3
_MOST_WATCHERS = 3
_QUICK_MS = 250
_LONGEST_ROUTE = 8
_MOST_PER_SHAPE = 2


@dataclass(eq=False)
class Place:
    """A state of the page, with the way to it and what is on offer there."""

    route: Route
    tools: dict[str, Tool]
    url: str
    state: dict[str, Json]
    marked: list[tuple[str, str]]
    # Its address or its tools are new, so it may have controls of its own.
    is_new_screen: bool = False
    tried: set[str] = field(default_factory=set)

    @property
    def depth(self) -> int:
        return sum(each.matters for each in self.route)


@dataclass(eq=False)
class Worked:
    """A call or a click that worked."""

    # What leads to it from a fresh page. `moves.scenario_steps` writes that, and `played`, as steps.
    route: Route
    played: Played
    seen: Observation
    place: Place

    @property
    def move(self) -> Move:
        return self.played.move

    @property
    def effect(self) -> Effect:
        return self.seen.effect


class Discovery:
    def __init__(
        self, site: Site, seed: int, on_place: Callable[[Place], None], on_worked: Callable[[Worked], None]
    ) -> None:
        self.tools: dict[str, Tool] = {}
        # By tool or selector. A call that did something replaces one that only answered.
        self.worked: dict[str, Worked] = {}
        self.clicks: list[Worked] = []
        # For tools that have not worked, the attempt that came nearest.
        self.attempts: dict[str, Worked] = {}
        self.places: list[Place] = []
        self.calls: dict[str, list[Observation]] = defaultdict(list)
        self._site, self._seed, self._on_place, self._on_worked = site, seed, on_place, on_worked
        self._screens: set[tuple[str, frozenset[str]]] = set()
        self._pressed: set[str] = set()
        # Answers from other places. A catalogue is the same everywhere.
        self._answers: dict[str, Json] = {}
        # By tool, the places in the source whose definitions have been seen to do something.
        self._proven: dict[str, set[str]] = defaultdict(set)

    def is_done_with(self, key: str, place: Place | None = None) -> bool:
        """Each page of a site may have its own code for a tool of one name."""
        sources = self._proven[key]
        return bool(sources) and (
            place is None or len(sources) >= _MOST_DEFINITIONS or str(place.tools[key].source) in sources
        )

    def inputs_at(self, place: Place, key: str) -> Inputs:
        tool, calls = place.tools[key], [each for each in reversed(place.route) if each.seen and each.seen.ok]
        # What was just put into the cart is what can be taken out of it.
        sources: list[tuple[str, Json]] = []
        for each in calls:
            sources += (
                [(each.move.operand, each.result)] if each.move.operand != tool.name or tool.read_only else []
            )
            sources += (
                [(each.move.operand, [each.move.args])]
                if each.matters and each.move.operand != tool.name
                else []
            )
        here = {each.move.tool for each in calls}
        sources += [(name, answer) for name, answer in self._answers.items() if name not in here]
        sources += [(name, {name: value}) for name, value in place.marked if not _is_past(value)]
        sources += [
            (root, held)
            for root, held in place.state.items()
            if root not in roots_of("screen", "url", "style")
        ]
        refusals = [each.error or each.result for each in self.calls[key][-3:] if not each.effect]
        sources += [(tool.name, said) for said in refusals if key not in self.worked]
        # A description or a refusal often says which tool has the ids.
        hints = f"{tool.description} {tool.input_schema} {refusals}"
        sources.sort(
            key=lambda source: source[0] == tool.name or source[0] not in hints or source[0] not in self.tools
        )
        form = self._site.forms.get((tool.frame_name, tool.name))
        return Inputs(tool, SeenValues(sources, place.state.get("ui")), self._seed, self._site.home, form)

    async def note_place(self, page: ProbedPage, *, always: bool) -> Place | None:
        url, tools = page.inspector.recording.latest.url, page.tools
        screen = page.inspector.recording.latest.declared_screen or route_of(url), frozenset(tools)
        is_new = screen not in self._screens
        route = tuple(
            each
            for each in page.played
            if each.matters or (each.seen and each.seen.ok and each.seen.answer.carries_data)
        )
        if not (always or is_new) or sum(each.matters for each in route) > _LONGEST_ROUTE or page.is_lost:
            return None
        self._screens.add(screen)
        self.tools |= tools
        seen = page.auditor.behaviour.history.latest
        place = Place(
            route, tools, url, seen.after if seen else {}, await page.inspector.marked_values(), is_new
        )
        self.places.append(place)
        self._on_place(place)
        return place

    def untried(self, place: Place) -> list[str]:
        """Reading comes first, for the values that it turns up, and removing comes last."""
        policy = self._site.policy
        keys = [
            k for k, tool in place.tools.items() if k not in place.tried and not policy.refusal_to_call(tool)
        ]
        keys = [key for key in keys if not self.is_done_with(key, place) and not self.is_too_slow(key)]
        return sorted(keys, key=lambda key: _order(place.tools[key]))

    def is_too_slow(self, key: str) -> bool:
        """Nobody wants to wait for a slow tool dozens of times."""
        waits = [each.ended.ms / 1000 for each in self.calls[key] if each.ended and each.ended.ms > 2500]
        return sum(waits) > 10 or any(each.outcome in ("timeout", "crashed") for each in self.calls[key][:1])

    async def try_call(
        self, page: ProbedPage, route: Route, move: Move, like: Observation | None = None
    ) -> Played | None:
        if self.is_too_slow(move.tool) or not await page.reach(needed_for(route, move)):
            return None
        return await self.play(page, move, like)

    async def play(self, page: ProbedPage, move: Move, like: Observation | None = None) -> Played | None:
        played = await page.play(move, like=like)
        if played is not None and played.seen is not None and move.action == "call":
            self.calls[move.tool].append(played.seen)
        return played

    def move_for(self, place: Place, key: str, args: Arguments) -> Move:
        tool = place.tools[key]
        return linked(Move("call", tool.name, args, frame_name=tool.frame_name), place.route)

    async def find_input(self, page: ProbedPage, place: Place, key: str) -> None:
        place.tried.add(key)
        tries, sent, endings = (
            _LATER_TRIES if self.calls[key] else _FIRST_TRIES,
            list[Arguments](),
            Counter[str](),
        )
        candidates = self.inputs_at(place, key).plausible()
        # Of the inputs that were refused elsewhere, one is enough to see whether this place is any better.
        refused = [each.args for each in self.calls[key] if not each.ok]
        again = [each for each in candidates if each in refused][1:]
        candidates = (
            [each for each in candidates if each not in again] if not place.is_new_screen else candidates
        )
        schema = json.dumps(place.tools[key].input_schema, ensure_ascii=False)
        while candidates and len(sent) < tries and not self.is_done_with(key, place):
            sent.append(args := candidates.pop(0))
            played = await self.try_call(page, place.route, self.move_for(place, key, args))
            if played is None or (seen := played.seen) is None:
                return
            await self.learn(page, place, played)
            if (
                seen.is_interfered_with
                or seen.outcome == "cancelled"
                or (played.approval and not seen.ok and len(sent) > 1)
            ):
                return
            if played.approval and not seen.ok:
                candidates.insert(0, args)
            # The same words for many different inputs: the input is not what is wrong.
            endings[ending := str(sorted(words_in(seen.error or str(seen.result), seen.answer.echoes)))] += 1
            ending_text = seen.error or str(seen.result)
            guesses = [
                at for at, value in seen.given.items() if isinstance(value, str) and not holds(schema, value)
            ]
            if endings[ending] >= (3 if not guesses else 5 if played.move.links else 7):
                return
            # Words that quote nothing of the input are about the state, and another input will not help.
            is_about_the_state = bool(guesses) and not any(
                holds(ending_text, value) for value in seen.given.values()
            )
            if is_about_the_state and endings[ending] >= (2 if len(self.calls[key]) > len(sent) else 6):
                return
            if len(self.calls[key]) == 1 and not self.is_done_with(key):
                # A refusal often lists what would be taken.
                candidates = [
                    each for each in self.inputs_at(place, key).plausible() if each not in sent
                ] or candidates

    async def learn(self, page: ProbedPage, place: Place, played: Played) -> None:
        """Takes in a valid call that was just made at the place."""
        seen, key = played.seen, played.move.tool
        assert seen is not None
        found = Worked(needed_for(page.played[: page.played.index(played)], played.move), played, seen, place)
        if seen.is_interfered_with or seen.errors or Evidence(self.calls[key]).refuses(seen):
            known = self.attempts.get(key)
            if known is None or (_came_near(seen) and not _came_near(known.seen)):
                self.attempts[key] = found
                self._on_worked(found) if seen.is_interfered_with else None
            return
        is_first = not self.is_done_with(key, place) and _has_substance(seen)
        if (is_first and not self._proven[key]) or key not in self.worked:
            self.worked[key] = found
        self._proven[key].update([str(place.tools[key].source)] if is_first else [])
        is_richer = len(str(seen.result)) > 1.3 * len(str(self._answers.get(key, ""))) + 10
        if seen.answer.carries_data and (is_first or is_richer):
            self._answers[key] = seen.result
        if seen.is_reading or (seen.read_only and not seen.effect.kinds & {"tools", "url"}):
            place.route += (played,) if not played.matters else ()
            self._enlist(played)
        if is_first:
            self._on_worked(found)
        if played.matters:
            if is_first and not seen.read_only:
                await self._fill(page, found)
            is_needed = is_richer and seen.answer.carries_data and not all(map(self.is_done_with, page.tools))
            await self.note_place(page, always=is_first or is_needed)

    def _enlist(self, played: Played) -> None:
        seen, watchers = played.seen, self._site.watchers
        is_quick = seen is not None and seen.is_reading and seen.ended and seen.ended.ms < _QUICK_MS
        if (
            is_quick
            and not played.move.args
            and played.move.tool not in self._site.unwatched
            and all(each.tool != played.move.tool for each in watchers)
        ):
            sizes = {each.tool: len(str(self._answers.get(each.tool))) for each in (*watchers, played.move)}
            # A catalogue is large and stays as it is, so the small answers are the ones to watch.
            watchers[:] = sorted([*watchers, played.move], key=lambda each: sizes[each.tool])[:_MOST_WATCHERS]

    async def _fill(self, page: ProbedPage, found: Worked) -> None:
        """With two things in a list, it shows which of them a later call takes."""
        effect, seen = found.effect, found.seen
        adds = {each.place for each in effect.gained} - {each.place for each in effect.lost}
        grew = any(place[0] != "style" for place in adds) and len(effect.lost) < len(effect.gained)
        is_quick = seen.ended is not None and seen.ended.ms < 1000 and not seen.unfinished
        if grew and is_quick and found.move.args and not effect.kinds & {"tools", "url"}:
            for args in self.inputs_at(found.place, found.move.tool).variations(found.move.args)[:1]:
                await self.play(page, self.move_for(found.place, found.move.tool, args))

    async def controls_at(self, page: ProbedPage, place: Place) -> list[Control]:
        """Returns those that have not been pressed on any screen, and only a few of each kind."""
        # What a call or a button has brought up may be a confirmation, in whatever markup.
        is_revealed = any(each.matters and not each.move.is_link for each in place.route)
        if (is_revealed and not self._site.policy.approves) or not await page.reach(needed_for(place.route)):
            return []
        controls, chosen = await page.controls(), []
        shapes, taken = Counter(each.shape for each in controls), Counter[str]()
        for control in controls:
            leads_to = route_of(control.link) if control.link else ""
            mark = (
                leads_to
                if leads_to and leads_to != route_of(place.url)
                else f"{control.shape} {control.name}"
            )
            is_row = shapes[control.shape] >= 8 or (not control.name and not control.link)
            if mark not in self._pressed and not (is_row and taken[control.shape] >= _MOST_PER_SHAPE):
                self._pressed.add(mark)
                taken[control.shape] += 1
                chosen.append(control)
        return chosen

    async def press(self, page: ProbedPage, place: Place, control: Control) -> None:
        route = needed_for(place.route)
        played = (
            await page.play(Move("click", control.selector, name=control.name, is_link=bool(control.link)))
            if await page.reach(route)
            else None
        )
        if played is None or played.seen is None or not played.matters or played.seen.errors:
            return
        self.clicks.append(Worked(route, played, played.seen, place))
        is_needed = any(not self.is_done_with(key) for key in page.tools) and played.seen.effect.kinds - {
            "style"
        }
        await self.note_place(page, always=bool(is_needed) and len(self.places) < 25)

    def is_exercised(self, key: str) -> bool:
        worked = self.worked.get(key)
        return worked is not None and not Evidence(self.calls[key]).refuses(worked.seen)

    def why_not(self, key: str, tool: Tool, *, complete: bool) -> str:
        attempt = self.attempts.get(key) or self.worked.get(key)
        if attempt is None:
            late = "the budget ran out" if self._site.calls >= self._site.budget else "the time ran out"
            return self._site.policy.refusal_to_call(tool) or (
                "no valid input was found" if complete else late
            )
        seen = attempt.seen
        if stopped := next((each for each in seen.requests if each.stubbed), None):
            sent = f"{stopped.method} {shorten(url_parts(stopped.url).path, 80)}"
            way = (
                "if that only reads, --query lets it through"
                if tool.read_only
                else "--allow-writes lets it through"
            )
            return f"its write ({sent}) was stopped; {way}"
        if seen.is_interfered_with:
            return "it needs a write that was stopped; --allow-writes lets that through"
        if seen.waited and seen.outcome == "cancelled":
            form = tool.kind == "declarative" and attempt.played.submitted
            return (
                "its form did not take any input"
                if form
                else "it waits for a person, and that was not approved"
            )
        said = seen.error or next((e.message for e in seen.errors), "") or show_value(seen.result)
        return f"no input worked; it gave: {shorten(said, 120)}"


def _has_substance(seen: Observation) -> bool:
    """A call that only answered may do more in another state."""
    ids = [value for at, value in seen.given.items() if words(last_key(at))[-1:] == ("id",)]
    # A tool that takes any id may do more with a real one.
    offered = str(
        [each.result for each in seen.readings_before() if not each.answer.echoes & set(map(str, ids))]
    )
    if seen.navigated and not all(has_digit(str(value)) or holds(offered, value) for value in ids):
        return False
    if seen.effect.kinds - {"dialog"}:
        return not (seen.args and (seen.result == {} or (seen.answer.has_empty_list and seen.read_only)))
    return (seen.answer.carries_data and not (seen.answer.has_empty_list and seen.args)) or (
        seen.read_only and not seen.args
    )


def _is_past(text: str) -> bool:
    """A calendar shows the days that have gone too."""
    return re.fullmatch(r"\d{4}-\d\d-\d\d", text) is not None and text < date.today().isoformat()


def _came_near(seen: Observation) -> bool:
    """Only the probe's own caution kept it from working."""
    return seen.is_interfered_with or seen.waited


def _order(tool: Tool) -> tuple[bool, bool, bool, int]:
    needs_input = bool(flatten(tool.input_schema, tool.input_schema)["required"])
    intent = intent_of(tool.name)
    return (
        not tool.read_only and (intent is not None or needs_input),
        intent == "remove",
        needs_input,
        tool.id,
    )
