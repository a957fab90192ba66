"""Checks the scenarios that are about to run, as they stand in the editor."""

from collections.abc import Mapping
from pathlib import Path

from inspector.gui.scenarios.player import Attempt
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.scenarios.loading import RaceFile, parse_scenario


def prepare(texts: Mapping[Path, str], project: Settings, target: str) -> list[Attempt]:
    """As with `run` on a folder, race files and parts that cannot stand alone are left out."""
    attempts, errors = [], {}
    for path, text in texts.items():
        try:
            scenario = parse_scenario(text, path)
            settings = scenario.settings(project, {"target": target} if target else {})
            if not settings.target:
                raise InputError(f"{path}:1: There is no target. Give `target:`, or type one beside Run.")
            attempts.append(Attempt(scenario, settings, text))
        except InputError as error:
            if len(texts) == 1 or not isinstance(error, RaceFile):
                errors[path] = error
    parts = {part for attempt in attempts for part in attempt.scenario.included}
    for path, problem in errors.items():
        if path.resolve() not in parts:
            raise problem
    if not attempts:
        raise InputError("There is no scenario to run.")
    return attempts
