"""A finding as a race file with a schedule: writing one, and playing it to see whether the finding recurs."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from inspector.browser.launcher import Browser
from inspector.core.inspector import Inspector
from inspector.files.atomic_write import save_text
from inspector.model.errors import InspectorError
from inspector.model.settings import Settings
from inspector.model.text import show_value
from inspector.model.values import Json
from inspector.races.live.calibration import Calibration, Knowledge
from inspector.races.live.page_search_space import Diverged, PageSearchSpace, narrowed
from inspector.races.live.reusable_page import ReusablePage
from inspector.races.live.search_page import page_opener
from inspector.races.loading import KnownFinding, Race, load_race
from inspector.races.report import Failure, Move, RaceFinding
from inspector.races.search_space import Budget, Stopped
from inspector.races.shrinking import Played, follow, next_lane, with_roles
from inspector.scenarios.discovery import Planned
from inspector.scenarios.format import SiteSettings
from inspector.scenarios.references import escape
from inspector.scenarios.runner import ScenarioResult, target_of
from inspector.scenarios.scenario import PlacedStep, StepResult


def counterexample_of(race: Race, finding: RaceFinding) -> Race:
    used = {move.operation for move in finding.steps}
    kept = [(lane, at) for lane, steps in race.lanes.items() for at in steps if (lane, at) in used]
    # A race file needs two lanes, even if the finding came before the second had moved.
    smaller = narrowed(race, kept) if len({lane for lane, _ in kept}) > 1 else None
    known = KnownFinding(kind=finding.kind, name=finding.name, message=finding.message)
    return replace(smaller or race, schedule=finding.schedule, finding=known)


def write_race(race: Race, settings: Settings, path: Path) -> None:
    """Writes the race with the target and the watch settings that were used, wherever those were given."""
    site = settings.model_dump(mode="json", include=set(SiteSettings.model_fields), exclude_defaults=True)
    written = str(race.written_settings.get("target", ""))
    if "${" in written and settings.target == race.own_settings.get("target"):
        site["target"] = written
    elif target := settings.target:
        local = Path(target).is_absolute() and Path(target).anchor == path.resolve().anchor
        site["target"] = escape(os.path.relpath(target, path.resolve().parent) if local else target)
    if site.get("dialogs") == "ask":
        del site["dialogs"]
    content = {
        "name": race.name,
        **site,
        "reset": _written(race.reset),
        "setup": _written(race.steps),
        "lanes": {lane: _written(list(steps.values())) for lane, steps in race.lanes.items()},
        "invariants": [each.model_dump(exclude_defaults=True) for each in race.invariants],
        "schedule": race.schedule,
        "finding": race.finding and race.finding.model_dump(),
    }
    yaml, text = YAML(), StringIO()
    yaml.default_flow_style, yaml.width = None, 110
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump({key: value for key, value in content.items() if value}, text)
    save_text(path, text.getvalue())


def _written(steps: list[PlacedStep]) -> list[Json]:
    return [placed.step.model_dump(exclude_defaults=True) for placed in steps]


async def play_counterexample(
    race: Race, settings: Settings, *, browser: Browser | None = None, budget: Budget | None = None
) -> Played:
    """Raises Stopped if the page does not allow a verdict."""
    budget = budget or Budget()
    async with page_opener(race, settings, browser, budget) as opener:
        page = await opener.open()
        budget.activity = "Replaying the counterexample"
        return await play_on(page, race, Knowledge(), budget)


async def play_on(page: ReusablePage, race: Race, knowledge: Knowledge, budget: Budget) -> Played:
    assert race.finding is not None
    calibration, signature = Calibration(race, page, knowledge), (race.finding.kind, race.finding.name)
    await calibration.prepare()

    async def play() -> Played:
        player = PageSearchSpace(race, [page], knowledge, budget).players()[0]
        return await follow(player, race.schedule, signature)

    try:
        played = await play()
    except Diverged as diverged:
        # As in the search, what did not repeat may be a new random value.
        await calibration.repeat(diverged.schedule)
        played = await play()
    for lane, at in knowledge.obstacles.keys() - knowledge.ran:
        placed = race.lanes[lane][at]
        if played.failure is None and any(
            m.operation == (lane, at) and m.outcome == "unavailable" for m in played.moves
        ):
            reason = knowledge.obstacles[lane, at].rstrip(".")
            raise Stopped("step-never-ran", f"{placed.step.label} cannot be played in any order: {reason}.")
    moves, failure = with_roles(played)
    redactor = page.inspector.recording.redactor
    return Played(tuple(redactor.scrub(list(moves))), redactor.scrub(failure))


async def perform(
    race: Race, inspector: Inspector, *, url: str | None = None, clears_storage: bool = True
) -> list[Move]:
    """Plays the schedule once on an open page, with nothing asked or judged, for a person to watch."""
    page = ReusablePage(inspector, url or inspector.url, Budget(), clears_storage=clears_storage)
    run, entries = await page.fresh(race, Knowledge().variance), iter(race.schedule)
    try:
        while movable := run.movable:
            await run.advance(next_lane(movable, entries))
    finally:
        page.leave()
        await page.scheduler.move(None)
    return list(run.moves)


async def record_schedule(race: Race, settings: Settings, path: Path, browser: Browser | None = None) -> None:
    async with Inspector(
        target_of(race, settings), settings, record=path, shared_browser=browser, network=race.write_rules
    ) as inspector:
        await perform(race, inspector)


def explain(failure: Failure) -> str:
    values = [
        f"  {v.path}: believed {show_value(v.believed)}, actual {show_value(v.actual)}"
        for v in failure.values
    ]
    return "\n".join([f"{failure.kind}: {failure.message}", *values])


def plan_race(path: Path, project: Settings, flags: Mapping[str, Any]) -> Planned:
    race = load_race(path)
    return Planned(race, race.settings(project, flags), run_counterexample)


async def run_counterexample(
    race: Race,
    settings: Settings,
    *,
    browser: Browser | None = None,
    record: Path | None = None,
    on_step: Callable[[StepResult], None] | None = None,
) -> ScenarioResult:
    """Plays the schedule as `run_scenario` plays a scenario, and fails only if the finding recurs."""
    began = time.monotonic()
    result = ScenarioResult(
        name=race.name, file=str(race.file), target=target_of(race, settings), passed=False
    )
    try:
        moves, failure = await play_counterexample(race, settings, browser=browser)
        result.steps = [_step_result(race, move) for move in moves]
        if failure:
            result.steps[-1].passed, result.steps[-1].message = False, explain(failure)
        result.passed, result.exit_code = failure is None, int(failure is not None)
        if record:
            await record_schedule(race, settings, record, browser)
            result.recording = str(record)
    except InspectorError as error:
        result.passed, result.error, result.exit_code = False, str(error), error.exit_code
    if on_step:
        for step in result.steps:
            on_step(step)
    result.seconds = time.monotonic() - began
    return result


def _step_result(race: Race, move: Move) -> StepResult:
    placed = race.lanes[move.lane][move.index]
    ending = f" ({move.ending})" if move.ending else ""
    return StepResult(
        passed=True,
        label=f"{move.lane}: {move.title}{ending}",
        file=str(placed.file),
        line=placed.line,
        call=move.call,
        changes=[] if move.call else move.changes,
    )
