"""Finds the scenarios of a run, and checks every one before anything starts."""

import os
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.recording.known_secrets import KnownSecrets
from inspector.scenarios.file_names import is_passed_over, may_be_scenario
from inspector.scenarios.loading import RaceFile, load_scenario, require_variables
from inspector.scenarios.runner import ScenarioResult, run_scenario, target_of
from inspector.scenarios.scenario import Scenario
from inspector.targets.resolve import serve

MOST_FILES = 20_000
_MOST_ERRORS_LISTED = 20


class Planned(NamedTuple):
    scenario: Scenario
    settings: Settings
    # Takes the arguments of `run_scenario`.
    play: Callable[..., Awaitable[ScenarioResult]] = run_scenario


# Plans a race's counterexample, which this package cannot import.
RacePlanner: TypeAlias = Callable[[Path, Settings, Mapping[str, Any]], Planned]


def find_files(paths: Sequence[Path]) -> list[Path]:
    found: dict[Path, Path] = {}
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            raise InputError(f"There is no file or folder {path}.")
        for file in _files_in(path) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
            if len(found) > MOST_FILES:
                raise InputError(f"{path} holds more than {MOST_FILES:,} YAML and JSON files.")
    return list(found.values())


def plan(
    paths: Sequence[Path],
    project: Settings,
    flags: Mapping[str, Any],
    *,
    name: str = "",
    shard: tuple[int, int] = (1, 1),
    plan_race: RacePlanner | None = None,
) -> list[Planned]:
    """`name` is part of a scenario's name or path. `shard` is which part of how many, counted from 1."""
    found = _load_all(paths, project, flags, plan_race)
    if not found:
        raise InputError(f"There is no scenario (.yaml, .yml or .json) in {', '.join(map(str, paths))}.")
    named = [
        each for each in found if name.casefold() in f"{each.scenario.name}\n{each.scenario.file}".casefold()
    ]
    if not named:
        raise InputError(f"None of the {len(found):,} scenarios has {name!r} in its name or path.")
    chosen = named[shard[0] - 1 :: shard[1]]
    if not chosen:
        raise InputError(f"Shard {shard[0]}/{shard[1]} is empty: use at most {len(named):,} shards.")
    errors = []
    for scenario, settings, _ in chosen:
        try:
            _require_target(scenario, settings)
            require_variables(scenario)
        except InputError as error:
            errors.append(str(error))
    _raise_all(errors)
    return chosen


def _require_target(scenario: Scenario, settings: Settings) -> None:
    target = target_of(scenario, settings)
    try:
        # Nothing is served until the context is entered.
        serve(target)
    except InputError as error:
        secrets = KnownSecrets()
        for name in scenario.secrets_in_target:
            secrets.learn(os.environ.get(name, ""))
        raise InputError(f"{scenario.file}: target: {secrets.scrub(str(error))}") from None


def _load_all(
    paths: Sequence[Path], project: Settings, flags: Mapping[str, Any], plan_race: RacePlanner | None
) -> list[Planned]:
    def load(file: Path) -> Planned | None:
        try:
            scenario = load_scenario(file)
        except RaceFile as race:
            if race.has_schedule and plan_race:
                return plan_race(file, project, flags)
            if race.has_schedule or file in paths:
                raise
            return None
        return Planned(scenario, scenario.settings(project, flags))

    return load_each(find_files(paths), load, named=paths)


def load_each(
    files: Iterable[Path], load: Callable[[Path], Planned | None], named: Iterable[Path] = ()
) -> list[Planned]:
    """Raises the mistakes of all the files at once. `load` gives None for a file to pass over.

    A file that another includes, and that cannot stand alone, is left out unless it is `named`.
    """
    loaded: dict[Path, Planned] = {}
    errors: dict[Path, str] = {}
    for file in files:
        try:
            if planned := load(file):
                loaded[file] = planned
        except InputError as error:
            errors[file] = str(error)
    included = {path for each in loaded.values() for path in each.scenario.included}
    parts = included - {path.resolve() for path in named}
    _raise_all([error for file, error in errors.items() if file.resolve() not in parts])
    return [each for file, each in loaded.items() if each.settings.target or file.resolve() not in parts]


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_passed_over(name))
        yield from filter(may_be_scenario, (Path(parent, name) for name in sorted(names)))


def _raise_all(errors: list[str]) -> None:
    errors = list(dict.fromkeys(errors))
    if errors:
        more = len(errors) - _MOST_ERRORS_LISTED
        rest = f"\n… and {more:,} more." if more > 0 else ""
        raise InputError("\n".join(errors[:_MOST_ERRORS_LISTED]) + rest)
