"""Checks what is expected of the recording rather than of the page: requests, errors and findings."""

import time
from collections.abc import Iterator, Sequence

from inspector.audit.auditor import findings_in
from inspector.audit.rules import TIERS
from inspector.core.inspector import Inspector
from inspector.core.wait_until import next_commit
from inspector.model.calls import PageError, Request
from inspector.model.text import counted, shorten, show_value
from inspector.model.values import Json
from inspector.scenarios.expectations import FailedExpectation
from inspector.scenarios.format import Expect, NoFinding
from inspector.scenarios.matchers import first_mismatch
from inspector.scenarios.references import Scope

_MOST_LISTED = 8


class StepChecker:
    def __init__(self, inspector: Inspector, scope: Scope) -> None:
        self._inspector, self._scope = inspector, scope

    async def check(self, expect: Expect, steps: list[int], timeout: float) -> FailedExpectation | None:
        deadline = time.monotonic() + timeout
        while failure := next(self._failures(expect, steps), None):
            # What has happened cannot be undone by waiting.
            is_final = getattr(expect, str(failure.at[0])) == []
            if is_final or not await next_commit(self._inspector.recording, deadline):
                return failure
        return await self._finding(expect.no_finding) if expect.no_finding else None

    def _failures(self, expect: Expect, steps: list[int]) -> Iterator[FailedExpectation]:
        for key in ("requests", "page_errors"):
            if (expected := getattr(expect, key)) is not None:
                happened = [each for step in steps for each in getattr(self._inspector.report(step), key)]
                yield from self._compare(key, expected, happened)

    def _compare(
        self, key: str, expected: Json, happened: Sequence[Request | PageError]
    ) -> Iterator[FailedExpectation]:
        wanted, shown = self._scope.resolve_expected(expected), self._scope.show(expected)
        lines = [each.message if isinstance(each, PageError) else str(each) for each in happened]
        got = "".join(f"\n  {shorten(line, 300)}" for line in lines[:_MOST_LISTED])
        got = f"got {counted(len(lines), key.replace('_', ' ')[:-1])}{got}"
        if expected == [] or isinstance(expected, dict):
            if first_mismatch(wanted, [each.model_dump() for each in happened]) is not None:
                message = f"{key}: expected {show_value(shown) if shown else 'none'}, {got}"
                yield FailedExpectation((key,), message.strip)
            return
        fits = [[at for at, each in enumerate(happened) if _fits(matcher, each)] for matcher in wanted]
        taken: dict[int, int] = {}
        for index in range(len(wanted)):
            if not _assign(index, fits, taken, set()):
                which = "one more" if fits[index] else "one"
                message = f"{key}: expected {which} like {show_value(shown[index])}, {got}"
                yield FailedExpectation((key, index), message.strip)

    async def _finding(self, unwanted: NoFinding | str) -> FailedExpectation | None:
        unwanted = NoFinding(rule=unwanted) if isinstance(unwanted, str) else unwanted
        fields = {key: self._scope.resolve_text(text) for key, text in unwanted if text is not None}
        tiers = TIERS[: TIERS.index(fields.pop("tier", TIERS[-1])) + 1]
        await self._inspector.parity()
        for finding in findings_in(self._inspector.recording):
            if finding.tier in tiers and all(getattr(finding, key) == text for key, text in fields.items()):
                evidence = (f"  {line}" for line in finding.evidence)
                message = "\n".join([f"{finding.rule}: {finding.message}", *evidence, finding.repair])
                return FailedExpectation(("no_finding",), message.strip)
        return None


def _fits(matcher: Json, happened: Request | PageError) -> bool:
    """A matcher that names no field is for the address, or for the message."""
    names_fields = isinstance(matcher, dict) and not any(key.startswith("$") for key in matcher)
    text = happened.message if isinstance(happened, PageError) else happened.url
    return first_mismatch(matcher, happened.model_dump() if names_fields else text) is None


def _assign(index: int, fits: list[list[int]], taken: dict[int, int], tried: set[int]) -> bool:
    """Gives a matcher an item of its own, moving earlier matchers on to others if that makes room."""
    for item in sorted(fits[index], key=taken.__contains__):
        if item not in tried:
            tried.add(item)
            if item not in taken or _assign(taken[item], fits, taken, tried):
                taken[item] = index
                return True
    return False
