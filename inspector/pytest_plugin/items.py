"""A scenario file as a test."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from inspector.core.sync_inspector import block_on
from inspector.model.errors import InputError, InspectorError
from inspector.model.text import printable
from inspector.pytest_plugin.session import session_of
from inspector.races.counterexample import run_counterexample
from inspector.races.loading import Race, load_race
from inspector.scenarios.loading import RaceFile, load_scenario, require_variables
from inspector.scenarios.runner import run_scenario
from inspector.scenarios.scenario import Scenario


class ScenarioCollector(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        here = Path.cwd()
        try:
            scenario = _playable(self.path.relative_to(here) if self.path.is_relative_to(here) else self.path)
        except InputError as error:
            raise self.CollectError(printable(str(error))) from None
        if scenario is not None:
            yield ScenarioItem.from_parent(self, name=printable(scenario.name), scenario=scenario)


def _playable(path: Path) -> Scenario | None:
    """A race file can be played only if it is a counterexample."""
    try:
        return load_scenario(path)
    except RaceFile as race:
        return load_race(path) if race.has_schedule else None


class ScenarioItem(pytest.Item):
    def __init__(self, *, scenario: Scenario, **details: Any) -> None:
        super().__init__(**details)
        self._scenario = scenario

    def runtest(self) -> None:
        try:
            problem = self._run()
        except InspectorError as error:
            problem = printable(str(error))
        if problem:
            pytest.fail(problem, pytrace=False)

    def _run(self) -> str | None:
        scenario, session = self._scenario, session_of(self.config)
        require_variables(scenario)
        settings = scenario.settings(session.project, session.flags)
        browser = block_on(session.browser(settings))
        result = block_on(
            run_counterexample(scenario, settings, browser=browser)
            if isinstance(scenario, Race)
            else run_scenario(
                scenario, settings, browser=browser, record_failure=session.recording_path(self)
            )
        )
        if result.recording:
            self.user_properties.append(("webmcp_recording", result.recording))
        return None if result.passed else result.explanation

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
