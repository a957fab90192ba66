"""Checks a race file's invariants on a page at rest."""

import re
from collections.abc import Iterator, Sequence

from inspector.model.errors import InputError
from inspector.model.paths import PathPatterns, plain_segments
from inspector.model.roots import kind_of
from inspector.model.text import show_value
from inspector.model.values import REDACTED, Json, is_number
from inspector.races.live.page_run import LaneStep, PageRun
from inspector.races.live.state_fingerprint import data_of
from inspector.races.loading import Invariant
from inspector.races.report import Discrepancy, Failure
from inspector.scenarios.format import Expect
from inspector.scenarios.matchers import matches
from inspector.scenarios.references import shown_by_path

_SHOWN_NUMBER = re.compile(r"(?P<sign>[-−])?[^\w\s−-]?(?P<digits>\d+(\.\d+)?)")


async def broken_invariants(
    run: PageRun, invariants: Sequence[Invariant], ended: list[LaneStep], applied: set[str]
) -> list[Failure]:
    """Adds to `applied` the titles of those that had something to check."""
    failures = []
    for invariant in invariants:
        try:
            if any(_mismatches(run, invariant.when)):
                continue
            values = [*_below_bounds(run, invariant, applied), *_refusals(run, invariant, ended, applied)]
            problem = ""
            if invariant.expect.given and (invariant.always or not run.movable):
                values += _mismatches(run, invariant.state)
                problem = await _other_problem(run, invariant)
                applied.add(invariant.title)
        except InputError:
            # It refers to a result that this schedule has not produced.
            continue
        if values or problem:
            problem = problem or f"{values[0].path} is {show_value(values[0].actual)}"
            message = f"“{invariant.title}” does not hold: {problem}."
            failures.append(Failure(kind="invariant", name=invariant.title, message=message, values=values))
    return failures


def _mismatches(run: PageRun, expected: dict[str, Json]) -> Iterator[Discrepancy]:
    scope, redactor = run.executor.scope, run.redactor
    for written, matcher in expected.items():
        path = scope.resolve_text(written)
        if not matches(scope.resolve_expected(matcher), run.inspector.read(path)):
            actual = _shown(run, path)
            believed = REDACTED if actual == REDACTED else redactor.redact_value(scope.show(matcher))
            yield Discrepancy(path=str(scope.show(written)), believed=believed, actual=actual)


def _shown(run: PageRun, path: str) -> Json:
    return shown_by_path(run.inspector.state, path)


async def _other_problem(run: PageRun, invariant: Invariant) -> str:
    if invariant.tools is None and invariant.parity is None:
        return ""
    failure = await run.executor.checker.check(Expect(tools=invariant.tools, parity=invariant.parity), 0)
    explanation = failure.explain().partition("\n")[0].rstrip(".") if failure else ""
    return run.redactor.scrub(explanation)


def _below_bounds(run: PageRun, invariant: Invariant, applied: set[str]) -> Iterator[Discrepancy]:
    for path, bound in invariant.never_below.items():
        found = run.inspector.read(path)
        numbers = [_number_in(each) for each in (found if plain_segments(path) is None else [found])]
        if any(number is not None for number in numbers):
            applied.add(invariant.title)
        if any(number is not None and number < bound for number in numbers):
            yield Discrepancy(path=path, believed=f"at least {bound:g}", actual=_shown(run, path))


def _number_in(value: Json) -> float | None:
    """The screen shows numbers as text."""
    if is_number(value):
        return float(value)
    found = _SHOWN_NUMBER.search(value.replace(",", "")) if isinstance(value, str) else None
    return float(found["digits"]) * (-1 if found["sign"] else 1) if found else None


def _refusals(
    run: PageRun, invariant: Invariant, ended: list[LaneStep], applied: set[str]
) -> Iterator[Discrepancy]:
    paths = invariant.refusals_change_nothing
    if not paths:
        return
    guarded = PathPatterns.of(data_of(run.state) if paths is True else paths)
    for step in ended:
        if step.call and not step.accepted:
            applied.add(invariant.title)
            for change in step.call.changes:
                is_only_style = paths is True and kind_of(change.segments) == "style"
                if guarded.covers(change.segments) and not is_only_style:
                    yield Discrepancy(path=change.path, believed=change.before, actual=change.after)
