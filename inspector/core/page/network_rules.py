"""The network rules in force, and what they make of each request."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from inspector.analysis.writes import is_write
from inspector.browser.outgoing import Outgoing, Stub
from inspector.core.page.load_writes import LoadWrites
from inspector.core.watch.stubbed_requests import StubbedRequests
from inspector.model.calls import Request
from inspector.model.network import NetworkRule
from inspector.model.settings import Settings
from inspector.model.values import Json

# Far above the ids of a test database's rows.
_FIRST_ECHOED_ID = 900_001


@dataclass
class _InForce:
    rule: NetworkRule
    taken: int = 0


class NetworkRules:
    def __init__(self, settings: Settings, stubbed: StubbedRequests) -> None:
        self.loads = LoadWrites()
        self._settings, self._stubbed = settings, stubbed
        self._in_force: list[_InForce] = []
        self._ids = count(_FIRST_ECHOED_ID)

    @property
    def rules(self) -> list[NetworkRule]:
        return [each.rule for each in self._in_force]

    @property
    def remaining(self) -> list[NetworkRule]:
        return [
            each.rule.model_copy(update={"times": each.rule.times and each.rule.times - each.taken})
            for each in filter(_lasts, self._in_force)
        ]

    def change(self, rules: Sequence[NetworkRule], *, adds: bool) -> None:
        self._in_force = [*(self._in_force if adds else []), *map(_InForce, rules)]

    def rules_for(self, request: Request) -> list[NetworkRule]:
        return [each.rule for each in self._matching(request)]

    async def judge(self, outgoing: Outgoing) -> Stub | None:
        matching = self._matching(outgoing.request)
        if any(each.rule.writes for each in matching) and await self.loads.includes(outgoing):
            matching = [each for each in matching if not each.rule.writes]
        delay, rule = _take(matching)
        if rule is None:
            await asyncio.sleep(delay)
            return None
        stub = self._stub_for(rule, outgoing)
        claim = None if outgoing.reports_itself else await self._stubbed.claim(outgoing.request)
        await asyncio.sleep(delay)
        if claim is not None:
            self._stubbed.answer(claim, stub)
        return stub

    def _matching(self, request: Request) -> list[_InForce]:
        """The latest comes first."""
        matching = [each for each in reversed(self._in_force) if each.rule.covers(request) and _lasts(each)]
        if any(each.rule.writes for each in matching) and not is_write(request, self._settings.queries):
            return [each for each in matching if not each.rule.writes]
        return matching

    def _stub_for(self, rule: NetworkRule, outgoing: Outgoing) -> Stub:
        is_posted_form = outgoing.is_navigation and outgoing.request.method != "GET"
        stays = is_posted_form and rule.body is None
        if rule.abort:
            return Stub(None, stays=stays)
        body = self._echo(outgoing.request.request_body, rule.body) if rule.echo else rule.body
        return Stub(rule.status or 200, body, stays)

    def _echo(self, sent: Json, more: Json) -> Json:
        if isinstance(sent, list):
            return [self._echo(each, more) if isinstance(each, dict) else each for each in sent]
        fields = (sent if isinstance(sent, dict) else {}) | (more if isinstance(more, dict) else {})
        return fields if fields.get("id") is not None else fields | {"id": next(self._ids)}


def _lasts(each: _InForce) -> bool:
    return each.rule.times is None or each.taken < each.rule.times


def _take(matching: list[_InForce]) -> tuple[float, NetworkRule | None]:
    """A rule that only delays hands the request on, or else it would open a way past one that stops it."""
    delay = 0.0
    for each in filter(_lasts, matching):
        each.taken += 1
        delay = delay or each.rule.delay
        if each.rule.stubs:
            return delay, each.rule
    return delay, None
