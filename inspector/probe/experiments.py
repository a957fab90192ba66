"""Runs a call that worked in other ways, so that the audit's rules have two runs to compare."""

import re
from collections.abc import Awaitable, Callable, Iterator
from enum import IntEnum
from functools import partial
from typing import TypeAlias

from inspector.analysis.random_ids import names_an_id
from inspector.analysis.writes import is_write
from inspector.audit.behaviour.effect import DATA, KEPT, without_ids
from inspector.audit.behaviour.evidence import likeness, was_offered
from inspector.audit.behaviour.result_rules import tripped
from inspector.audit.behaviour.tables import tables
from inspector.model.calls import SOCKET_METHOD
from inspector.model.network import NetworkRule
from inspector.model.paths import last_key, leaves, map_leaves, value_at
from inspector.model.urls import url_parts
from inspector.probe.discovery import Discovery, Worked
from inspector.probe.moves import Arguments, Move, Played, linked, needed_for
from inspector.probe.page import ProbedPage

Job: TypeAlias = Callable[[ProbedPage], Awaitable[object]]
_RELOAD = Move("reload")
_MOST_BROKEN = 14
_MOST_VARIATIONS = 12
# A call has to last this long for a cancellation to reach it midway.
_CANCELLABLE_MS = 200


class Priority(IntEnum):
    PROOF = 0
    NEW_SCREEN = 1
    LATER_STATE = 2
    FIRST_EXPERIMENTS = 3
    BROKEN_INPUT = 4
    CONTROLS = 5
    VARIATIONS = 6
    # From here on, a job is done only if there is time.
    THOROUGH = 7
    LAST = 8


# Of many like inputs, the first few matter most.
_LATER_AND_LATER = (
    Priority.FIRST_EXPERIMENTS,
    Priority.BROKEN_INPUT,
    Priority.VARIATIONS,
    Priority.THOROUGH,
    Priority.LAST,
)


class Experiments:
    def __init__(self, discovery: Discovery, worked: Worked) -> None:
        self._discovery, self._worked, self._move = discovery, worked, worked.move
        self._inputs = discovery.inputs_at(worked.place, worked.move.tool)
        # The place knows more answers than the call needed, and another input may need those.
        self._route = worked.place.route

    def jobs(self) -> Iterator[tuple[Priority, Job]]:
        seen = self._worked.seen
        sent = [each for each in seen.requests if each.method != SOCKET_METHOD]
        if any(each.stubbed or not each.failed for each in sent) and not seen.navigated:
            yield Priority.FIRST_EXPERIMENTS, self.failed_request
        if not seen.is_interfered_with:
            yield from self._valid_jobs()
            yield from self.broken_jobs()

    def _valid_jobs(self) -> Iterator[tuple[Priority, Job]]:
        seen, args, inputs = self._worked.seen, self._move.args, self._inputs
        stays = not seen.navigated or all(
            tool.name != self._move.operand for tool in seen.effects.tools_removed
        )
        if stays and (args or not seen.is_reading):
            yield Priority.FIRST_EXPERIMENTS, self.repeat
        yield Priority.FIRST_EXPERIMENTS, self.invented_values
        if seen.effect.kinds & KEPT or (
            seen.effect.kinds & {*DATA, "component"} and any(tables(seen.after.get("storage")))
        ):
            yield Priority.BROKEN_INPUT, self.reload
        for index, other in enumerate([*inputs.complete(args), *inputs.variations(args)][:_MOST_VARIATIONS]):
            yield _LATER_AND_LATER[1 + min(index // 3, 3)], partial(self.valid_input, other)
        if not seen.read_only and seen.effect:
            yield Priority.VARIATIONS, self.with_its_id
            yield Priority.VARIATIONS, self.with_others
            yield Priority.THOROUGH, self.options
            for pair in inputs.emptied(args)[:4]:
                yield Priority.THOROUGH, partial(self.each_of, pair)
        for group in inputs.boundaries(args):
            yield Priority.THOROUGH, partial(self.limits, group)
        if (
            seen.ended
            and seen.ended.ms >= _CANCELLABLE_MS
            and seen.effect
            and not (seen.read_only or seen.waited)
        ):
            yield Priority.LAST, self.cancel

    def broken_jobs(self) -> Iterator[tuple[Priority, Job]]:
        # The browser itself checks what goes into a form.
        if self._worked.seen.tool and self._worked.seen.tool.kind == "imperative":
            for index, args in enumerate(self._inputs.invalid(self._move.args)[:_MOST_BROKEN]):
                yield _LATER_AND_LATER[min(index // 2, 4)], partial(self.broken_input, args)

    async def _try(self, page: ProbedPage, move: Move) -> Played | None:
        return await self._discovery.try_call(page, self._route, move, self._worked.seen)

    async def _try_wrong(self, page: ProbedPage, move: Move) -> Played | None:
        """Wrong input is mostly refused, and that needs no fresh page."""
        route = needed_for(self._route, move)
        if page.is_past(route, move) and (played := await self._discovery.play(page, move)):
            seen = played.seen
            if seen and not played.matters and likeness(seen, self._worked.seen) == "different":
                return played
        return await self._try(page, move)

    def _with(self, args: Arguments) -> Move:
        return self._discovery.move_for(self._worked.place, self._move.tool, args)

    async def repeat(self, page: ProbedPage) -> None:
        """Makes the call twice, then with another value, so that what lags behind can catch up."""
        others = [self._with(args) for args in self._inputs.variations(self._move.args)[:1]]
        if not await page.reach(needed_for(self._route, self._move, *others)):
            return
        for move in (self._move, self._move, *others):
            played = await self._discovery.play(
                page, move, self._worked.seen if move is self._move and page.has_played(move) else None
            )
            if played is None or played.seen is None or played.seen.errors:
                return
        if self._worked.effect.kinds & KEPT:
            await page.play(_RELOAD)

    async def reload(self, page: ProbedPage) -> None:
        route = needed_for(self._route, self._move)
        if not await page.reach(route):
            return
        if (
            any(each.matters for each in route)
            and self._worked.effect.kinds & KEPT
            and not await page.play(_RELOAD)
        ):
            return
        if await self._discovery.play(page, self._move):
            await page.play(_RELOAD)

    async def invented_values(self, page: ProbedPage) -> None:
        seen = self._worked.seen
        offered = [
            at
            for at, value in seen.given.items()
            if not isinstance(value, bool | None) and (at in self._move.links or was_offered(seen, value))
        ]
        for at, args in list(self._inputs.invented(self._move.args, offered))[:3]:
            played = await self._try_wrong(page, move := self._move.given(args))
            if played is None or played.seen is None or seen.read_only:
                continue
            alike = likeness(played.seen, seen)
            if alike == "emptier" and await self._try(page, self._move):
                await self._discovery.play(page, move)
            if alike != "different" and isinstance(real := seen.given[at], str) and len(real) > 3:
                # If a part of the value does as well as the whole, the parameter is free text.
                part = map_leaves(self._move.args, lambda place, leaf: leaf[:-1] if place == at else leaf)  # noqa: B023
                if self._inputs.is_valid(part) and not re.search(r"\d", real):
                    await self._try(page, self._move.given(part))
        if seen.effect and page.has_just_refused(self._move):
            # A refusal may have left a lock or a flag behind.
            await self._try(page, self._move)

    async def each_of(self, inputs: tuple[Arguments, ...], page: ProbedPage) -> None:
        for args in inputs:
            await self.valid_input(args, page)

    async def with_its_id(self, page: ProbedPage) -> None:
        """Hands an id that the call returned to a tool that has worked with another id."""
        seen = self._worked.seen
        made = [
            (at, leaf)
            for at, leaf in leaves(seen.result)
            if isinstance(leaf, str) and names_an_id(last_key(at))
        ]
        made = [
            (at, leaf) for at, leaf in made if leaf not in seen.given.values() and without_ids(leaf) != leaf
        ]
        for taker in self._discovery.worked.values() if made else ():
            name = next((at[0] for at in taker.move.links if len(at) == 1 and names_an_id(str(at[0]))), None)
            if name and taker.move.tool != self._move.tool and (first := await self._try(page, self._move)):
                args = taker.move.args | {str(name): value_at(first.result, made[0][0])}
                await self._discovery.play(page, linked(taker.move.given(args), page.played))
                return

    async def valid_input(self, args: Arguments, page: ProbedPage) -> Played | None:
        played = await self._try(page, self._with(args))
        if played is not None and played.seen is not None:
            await self._discovery.learn(page, self._worked.place, played)
        return played

    async def limits(self, group: list[Arguments], page: ProbedPage) -> None:
        together, *singly = group
        played = await self.valid_input(together, page)
        for args in singly[:4] if played and played.seen and not played.seen.ok else []:
            played = await self.valid_input(args, page)
            if played and played.seen and tripped(played.seen):
                break
        if played and played.seen and tripped(played.seen):
            await self._shrink(played.move.args, page)

    async def _shrink(self, args: Arguments, page: ProbedPage) -> None:
        """The report shows the smallest input that broke a rule, so it is enough to make the calls."""
        candidates, tried = self._inputs.smaller(args), [args]
        while candidates and len(tried) <= 12:
            tried.append(smaller := candidates.pop(0))
            played = await self._try(page, self._move.given(smaller))
            if played and played.seen and tripped(played.seen):
                candidates = [each for each in self._inputs.smaller(smaller) if each not in tried]

    async def broken_input(self, args: Arguments, page: ProbedPage) -> None:
        played = await self._try_wrong(page, self._move.given(args))
        seen = played and played.seen
        if seen and seen.ok and seen.effect.kinds & KEPT and not seen.errors and not seen.is_interfered_with:
            await page.play(_RELOAD)

    async def options(self, page: ProbedPage) -> None:
        others = self._inputs.options_of(self._move.args)
        if others and await self._try(page, self._move):
            for args in others:
                if not await self._discovery.play(page, self._move.given(args)):
                    return

    async def with_others(self, page: ProbedPage) -> None:
        """Follows the call with others that work on the same things, a person's among them."""
        discovery, mine = self._discovery, self._worked.effect.values
        known = [
            each
            for each in (*discovery.worked.values(), *discovery.clicks)
            if each.move.key != self._move.key
        ]
        akin = [
            each
            for each in known
            if each.effect.values & mine and not each.effect.kinds & {"url", "navigation"}
        ]
        akin.sort(key=lambda each: -len(each.effect.values & mine))
        if not akin or not await self._try(page, self._move):
            return
        for move in (*(each.move for each in akin[:3]), self._move):
            played = await discovery.play(page, move)
            if played and played.seen and played.seen.errors:
                return
        if self._worked.effect.kinds & KEPT:
            await page.play(_RELOAD)

    async def failed_request(self, page: ProbedPage) -> None:
        seen, base = self._worked.seen, tuple(page.site.policy.network)
        if any(is_write(each, seen.queries) for each in seen.requests):
            # A write that was stopped has failed already. What is missing is how a success looks.
            agrees = NetworkRule(writes=True, status=200, echo=True)
            rules = [agrees if seen.is_interfered_with else NetworkRule(writes=True, status=500)]
        else:
            paths = dict.fromkeys(url_parts(each.url).path for each in seen.requests if not each.failed)
            rules = [
                NetworkRule(url=f"**{re.sub(r'[*?{}]', '*', path)}**", status=500) for path in list(paths)[:3]
            ]
        if rules and await page.reach(needed_for(self._route, self._move)):
            await page.play(Move("network", rules=(*base, *rules)))
            await page.play(self._move, watched=False, like=seen)
            page.conclude()

    async def cancel(self, page: ProbedPage) -> None:
        ended = self._worked.seen.ended
        if ended and await page.reach(needed_for(self._route, self._move)):
            await page.cancel_midway(self._move, ended.ms / 1000)
