"""Tries the races that `auto_lanes` proposes, likeliest first, for as long as there is time."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from inspector.browser.launcher import Browser
from inspector.files.yaml_reader import parse_yaml
from inspector.model.errors import InputError, SiteError
from inspector.model.network import NetworkRule
from inspector.model.settings import Settings
from inspector.model.text import counted, show_value
from inspector.probe.discovery import Worked
from inspector.races.auto_lanes import AGENT, HUMAN, Proposal, propose
from inspector.races.counterexample import play_on, write_race
from inspector.races.live.calibration import Calibration, Knowledge
from inspector.races.live.page_search_space import Diverged, PageSearchSpace
from inspector.races.live.reusable_page import ReusablePage
from inspector.races.live.run_variance import RunVariance
from inspector.races.live.search_page import page_opener, take_project_reset
from inspector.races.loading import KnownFinding, Race, race_from
from inspector.races.report import Failure, Move, RaceFinding, Report
from inspector.races.search_space import Budget, Schedule, Stopped
from inspector.races.shrinking import finding_of, next_lane
from inspector.targets.resolve import anchored

# Of a call's waits, a person steps into this many.
_MOST_CUTS = 3


@dataclass
class FoundRace:
    """A race that was seen twice, each time on a fresh page."""

    tool: str
    finding: RaceFinding
    # What leads to the race and then its moves, as lines for a person. They are redacted.
    steps: list[str]
    race: Race
    settings: Settings

    def write(self, path: Path, target: str | None = None) -> None:
        """Writes the file for `run`. Give `target` if the hunt was on a copy that is served only for now."""
        renamed = {"target": anchored(target, Path.cwd())} if target else {}
        write_race(self.race, self.settings.model_copy(update=renamed), path)


@dataclass
class Hunted:
    races: list[FoundRace] = field(default_factory=list)
    report: Report = field(default_factory=lambda: Report(complete=False))


async def hunt(
    worked: Sequence[Worked],
    target: str,
    settings: Settings,
    *,
    browser: Browser | None = None,
    seconds: float | None = None,
    network: Sequence[NetworkRule] = (),
    on_found: Callable[[FoundRace], None] | None = None,
    budget: Budget | None = None,
) -> Hunted:
    """The report is complete if every proposed race was tried. It passes only if there was one to try."""
    hunter = Hunter(target, settings, network, budget or Budget(), on_found)
    await hunter.try_all(propose(worked), browser, seconds)
    return hunter.outcome()


class Hunter:
    """It can be given more proposals as they turn up, and tries each only once."""

    def __init__(
        self,
        target: str,
        settings: Settings,
        network: Sequence[NetworkRule],
        budget: Budget,
        on_found: Callable[[FoundRace], None] | None = None,
    ) -> None:
        self._settings = settings.model_copy(update={"target": anchored(target, Path.cwd())})
        self._network, self._budget, self._on_found = network, budget, on_found
        self.stop: Stopped | None = None
        self._found: list[FoundRace] = []
        self._done: list[Proposal] = []
        # What one race shows of the page's noise spares the next a false lead.
        self._variance = RunVariance()
        self._tried, self._schedules, self._states, self._lanes = 0, 0, 0, dict[str, int]()
        self._obstacles: list[str] = []

    async def try_all(
        self, proposals: list[Proposal], browser: Browser | None, seconds: float | None
    ) -> None:
        try:
            async with asyncio.timeout(seconds) as clock:
                await self._try_in_turn(proposals, browser)
        except TimeoutError:
            if not clock.expired():
                raise
            if left := self._left(proposals):
                self.stop = Stopped("time", f"The time ran out with {counted(len(left), 'race')} untried.")
        except Stopped as stopped:
            self.stop = stopped

    def outcome(self) -> Hunted:
        notes = [f"{counted(self._tried, 'race')} tried, each of one click against a few calls."]
        if self._obstacles:
            notes += [f"{counted(len(self._obstacles), 'race')} allowed no verdict. {self._obstacles[0]}"]
        if not self._tried:
            notes = [] if self.stop else ["No call was found to work beside a control that could race it."]
        report = Report(
            complete=self.stop is None,
            stopped=self.stop.reason if self.stop else None,
            message=str(self.stop or ""),
            schedules=self._schedules,
            counterexamples=len(self._found),
            runs=self._budget.runs,
            states=self._states,
            lanes=self._lanes,
            findings=[each.finding for each in self._found],
            notes=notes,
        )
        return Hunted(self._found, report)

    def _left(self, proposals: list[Proposal]) -> list[Proposal]:
        # One cause is one finding, however many controls show it.
        guilty = {each.tool for each in self._found}
        return [each for each in proposals if each.tool not in guilty and each not in self._done]

    async def _try_in_turn(self, proposals: list[Proposal], browser: Browser | None) -> None:
        if not self._left(proposals):
            return
        async with page_opener(self._race(proposals[0]), self._settings, browser, self._budget) as opener:
            page = await opener.open()
            await page.inspector.stay_on_origin(page.inspector.recording.latest.url)
            while left := self._left(proposals):
                self._budget.activity = f"Trying races, {len(left)} to go"
                self._tried += 1
                await self._try_or_note(page, left[0])
                self._done.append(left[0])

    async def _try_or_note(self, page: ReusablePage, proposal: Proposal) -> None:
        try:
            await self._try(page, proposal)
        except (SiteError, InputError) as error:
            if isinstance(error, Stopped) and error.reason in ("cancelled", "max-runs"):
                raise
            self._obstacles.append(page.inspector.recording.redactor.scrub(str(error)))
            if page.inspector.fault:
                await page.inspector.reconnect()
        except asyncio.CancelledError:
            # A run that diverged gives up its steps, and the next run may come upon one of them.
            if (task := asyncio.current_task()) is None or task.cancelling():
                raise
            self._obstacles.append("The page did not behave alike from one run to the next.")

    async def _try(self, page: ReusablePage, proposal: Proposal) -> None:
        race = self._race(proposal)
        try:
            lead = await self._screen(page, race, thorough=False)
        except Diverged:
            lead = await self._screen(page, race, thorough=True)
        if lead is None:
            return
        failure, schedule = lead
        known = KnownFinding(kind=failure.kind, name=failure.name)
        race, knowledge = replace(race, schedule=list(schedule), finding=known), Knowledge()
        # This is what `run` does with the file, so the file fails as this does.
        played = await play_on(page, race, knowledge, self._budget)
        self._variance = knowledge.variance
        if played.failure and played.failure.evident:
            finding = finding_of(played, failure, len(schedule))
            known.message = finding.message
            setup = [placed.step.label for placed in race.steps if not placed.step.network]
            finding.setup = page.inspector.recording.redactor.scrub(setup)
            steps = [*finding.setup, *map(_line, finding.steps)]
            self._found.append(FoundRace(proposal.tool, finding, steps, race, self._settings))
            if self._on_found:
                self._on_found(self._found[-1])

    async def _screen(
        self, page: ReusablePage, race: Race, *, thorough: bool
    ) -> tuple[Failure, Schedule] | None:
        """Plays the person's step before the calls, after them, and at each point within them."""
        knowledge = Knowledge(self._variance)
        await Calibration(race, page, knowledge).prepare(thorough=thorough)
        space = PageSearchSpace(race, [page], knowledge, self._budget)
        self._states += len({run.state_key for run in knowledge.whole_runs})
        for operation in space.operations:
            if operation not in knowledge.usual:
                raise Stopped(
                    "step-never-ran", f"{race.lanes[operation[0]][operation[1]].step.label} failed."
                )
        self._schedules += len(knowledge.whole_runs)
        for lane, steps in race.lanes.items():
            self._lanes[lane] = self._lanes.get(lane, 0) + len(steps)
        moves = sum(len(knowledge.usual[AGENT, at].spans) for at in race.lanes[AGENT])
        try:
            for cut in range(1, min(moves, _MOST_CUTS + 1)):
                player, played, entries = space.players()[0], Schedule(), iter([*[AGENT] * cut, HUMAN])
                position = await player.play(played)
                while position.lanes:
                    played = (*played, next_lane(position.lanes, entries, (HUMAN,)))
                    position = await player.play(played)
                    failure = next((each for each in position.failures if each.evident), None)
                    if failure and not _met_a_rule(position.moves):
                        self._schedules += 1
                        return failure, played
                self._schedules += 1
        finally:
            self._states += len({key for key, _, _ in space.known.values()})
        return None

    def _race(self, proposal: Proposal) -> Race:
        rules = [rule.model_dump(mode="json", exclude_defaults=True) for rule in self._network]
        setup = [*([{"network": rules}] if rules else []), *proposal.setup]
        content = {"name": f"A person acts beside {proposal.tool}", "setup": setup}
        text = json.dumps(content | {"lanes": {AGENT: proposal.calls, HUMAN: [proposal.control]}}, indent=1)
        race = race_from(parse_yaml(text, Path("proposed.race.yaml")))
        take_project_reset(race, self._settings)
        return race


def _met_a_rule(moves: Sequence[Move]) -> bool:
    """What follows from a stopped write is not held against the site."""
    return any(request.stubbed for move in moves if move.call for request in move.call.requests)


def _line(move: Move) -> str:
    args = f" {show_value(move.call.args, 120)}" if move.call and move.call.args and not move.part else ""
    return f"{move.lane}: {move.title}{args}{f' ({move.ending})' if move.ending else ''}"
