"""Checks the scenarios that are about to run, as they stand in the editor."""

from collections.abc import Mapping
from pathlib import Path

from inspector.gui.scenarios.runner import RunAttempt
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.scenarios.discovery import Planned, load_each
from inspector.scenarios.loading import RaceFile, parse_scenario


def prepare(texts: Mapping[Path, str], project: Settings, target: str) -> list[RunAttempt]:
    """Checks the scenarios, and leaves out race files and parts that cannot stand alone."""

    def load(path: Path) -> Planned | None:
        try:
            scenario = parse_scenario(texts[path], path)
        except RaceFile:
            if len(texts) == 1:
                raise
            return None
        settings = scenario.settings(project, {"target": target} if target else {})
        if not settings.target:
            raise InputError(f"{path}:1: There is no target. Give `target:`, or type one beside Run.")
        return Planned(scenario, settings)

    if not (planned := load_each(texts, load)):
        raise InputError("There is no scenario to run.")
    return [RunAttempt(scenario, settings, texts[scenario.file]) for scenario, settings, _ in planned]
