"""Reads scenario files. Every mistake that can be found without a browser is found here, with its line."""

import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from inspector.audit.rules import require_rules
from inspector.files.yaml_reader import YamlFile, parse_yaml, read_yaml
from inspector.model.calls import PageError, Request
from inspector.model.errors import InputError, did_you_mean
from inspector.model.paths import Segments, compile_path, leaves, value_at
from inspector.model.values import Json
from inspector.scenarios.format import FORMAT_VERSION, KINDS, Expect, ScenarioFile, SiteSettings, Step
from inspector.scenarios.matchers import problems
from inspector.scenarios.references import Scope, is_unclosed, references_in
from inspector.scenarios.scenario import Phase, PlacedStep, Scenario
from inspector.targets.resolve import anchored

MOST_STEPS = 20_000
DEEPEST_INCLUDE = 16
_PHASES: tuple[Phase, ...] = ("setup", "steps", "teardown")
# Where a number or a boolean is meant as the text that was typed.
_TEXT_KEYS = {*KINDS, "caption", "frame"} - {"reload", "restart", "network"}


class RaceFile(InputError):
    """The file has lanes in place of steps."""

    def __init__(self, file: YamlFile) -> None:
        where = f"{file.path}:{file.line_of(('lanes',))}"
        self.has_schedule = "schedule" in file.value
        verb, command = ("play", "run") if self.has_schedule else ("search", "races")
        super().__init__(f"{where}: This is a race file: {verb} it with `webmcp-inspector {command}`.")


def load_scenario(path: Path | str) -> Scenario:
    return scenario_from(read_yaml(Path(path)))


def parse_scenario(text: str, path: Path | str = "scenario.yaml") -> Scenario:
    """Reads text that is not saved yet. `path` names it in errors, and anchors its includes and target."""
    return scenario_from(parse_yaml(text, Path(path)))


def require_variables(scenario: Scenario, environment: Mapping[str, str] | None = None) -> None:
    known = os.environ if environment is None else environment
    missing = [
        f"{place}: The environment variable {name} is not set."
        for name, place in scenario.variables.items()
        if name not in known
    ]
    if missing:
        raise InputError("\n".join(missing))


def site_settings(file: YamlFile, content: SiteSettings) -> dict[str, Json]:
    """Returns the settings that a file sets. A target whose variable is not set stays as written."""
    settings = content.model_dump(include=set(SiteSettings.model_fields), exclude_defaults=True)
    if content.clock:
        try:
            datetime.fromisoformat(content.clock)
        except ValueError:
            raise file.error(("clock",), "Write the clock like 2026-01-05 or 2026-01-05T12:30:00Z.") from None
    if content.target:
        if any(reference.variable is None for _, reference in references_in(content.target)):
            raise file.error(("target",), "A target can refer only to ${env.NAME}.")
        with suppress(InputError):
            target = Scope(lambda _: None).resolve_text(content.target)
            settings["target"] = anchored(target, file.path.parent)
    return settings


class StepReader:
    """Reads lists of steps in the order in which they run, keeping track of the names that they save."""

    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        self.included: set[Path] = set()
        self._saved: set[str] = set()
        self._calls: set[str] = set()
        self._running: set[str] = set()
        self._including: list[Path] = []
        self._files: dict[Path, YamlFile] = {}
        self._count = 0

    def read(self, file: YamlFile, at: Segments, phase: Phase = "steps") -> list[PlacedStep]:
        """Returns the list that stands at `at`, with its includes spelled out."""
        listed, placed = value_at(file.value, at), []
        restore_text(file, at)
        for index, written in enumerate(listed if isinstance(listed, list) else []):
            place = (*at, index)
            self._count += 1
            if self._count > MOST_STEPS:
                raise file.error(place, f"With its includes, this has more than {MOST_STEPS:,} steps.")
            step = file.validate(Step, written, place)
            if step.include:
                placed += self.include(file, place, step.include, phase)
                continue
            self._check(file, place, step, written)
            parts = {part[:depth] for part, _ in leaves(written) for depth in range(1, min(len(part), 4) + 1)}
            lines = {part: file.line_of((*place, *part)) for part in parts}
            placed.append(PlacedStep(step, file.path, file.line_of(place), phase, lines))
        return placed

    def include(self, file: YamlFile, at: Segments, name: str, phase: Phase) -> list[PlacedStep]:
        path = Path(os.path.normpath(file.path.parent / name))
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            raise file.error(at, f"There is no file {path} to include.")
        real = path.resolve()
        if real == file.path.resolve() or real in self._including:
            raise file.error(at, f"{path} includes itself.")
        if len(self._including) >= DEEPEST_INCLUDE:
            raise file.error(at, f"Includes are nested more than {DEEPEST_INCLUDE} deep.")
        other = self._files[real] = self._files.get(real) or read_yaml(path)
        if not isinstance(other.value, list):
            _validated(other)
            # Dropping a `redact` or a `teardown` in silence would do harm.
            for key in other.value.keys() - {"$schema", "version", "name", "description", "target", "steps"}:
                raise other.error((key,), f"An included file gives only steps. Move `{key}` to {file.path}.")
        self.included.add(real)
        self._including.append(real)
        steps = self.read(other, () if isinstance(other.value, list) else ("steps",), phase)
        self._including.pop()
        return steps

    def check_references(self, file: YamlFile, at: Segments, value: Json) -> None:
        for place, text in leaves(value, at):
            if isinstance(text, str) and is_unclosed(text):
                raise file.error(place, "A ${ is never closed. For the characters themselves, write $${.")
        for place, reference in references_in(value, at):
            if reference.variable is not None:
                if not reference.variable.isidentifier():
                    raise file.error(place, f"{reference} names no variable. Write it like ${{env.NAME}}.")
                self.variables.setdefault(reference.variable, f"{file.path}:{file.line_of(place)}")
            elif reference.name in self._running:
                raise file.error(place, f"{reference} has no value before `await: {reference.name}`.")
            elif reference.name not in self._saved:
                hint = did_you_mean(reference.name, {*self._saved, "env"})
                raise file.error(place, f"{reference}: no earlier step saves {reference.name!r}.{hint}")
            else:
                _check_path(file, place, f"saved{reference.path[1:]}")

    def _check(self, file: YamlFile, at: Segments, step: Step, written: dict[str, Json]) -> None:
        action = {key: value for key, value in written.items() if key not in ("expect", "caption", "capture")}
        self.check_references(file, at, action)
        for name, pattern in step.capture.items():
            for _, problem in problems({"$pattern": pattern}):
                raise file.error((*at, "capture", name), problem.replace("$pattern", "This"))
        self._saved.update(step.capture)
        if "env" in (step.save, *step.capture):
            raise file.error((*at, "save"), "The name `env` stands for the environment. Choose another.")
        if step.kind.resumes_call:
            if step.operand not in self._calls:
                hint = did_you_mean(step.operand, self._calls)
                raise file.error(at, f"No earlier call is saved as {step.operand!r}.{hint}")
            self._running.discard(step.operand)
        if step.save:
            self._saved.add(step.save)
            (self._calls.add if step.call else self._calls.discard)(step.save)
            (self._running.add if step.background else self._running.discard)(step.save)
        if "expect" in written and step.expect is None:
            raise file.error((*at, "expect"), "This `expect` is empty. Indent what it expects under it.")
        if step.expect:
            self.check_references(file, (*at, "expect"), written["expect"])
            check_expectation(file, (*at, "expect"), step.expect)


def check_expectation(file: YamlFile, at: Segments, expect: Expect) -> None:
    matchers: dict[Segments, Json] = {(key,): getattr(expect, key) for key in ("result", "error", "status")}
    paths: dict[Segments, str] = {("unchanged", index): path for index, path in enumerate(expect.unchanged)}
    for path, expected in expect.state.items():
        paths["state", path], matchers["state", path] = path, expected
    for index, change in enumerate(expect.changes or []):
        paths["changes", index] = change if isinstance(change, str) else change.path
        if not isinstance(change, str):
            matchers["changes", index] = {"before": change.before, "after": change.after}
    for key, model in (("requests", Request), ("page_errors", PageError)):
        matchers[key,] = listed = getattr(expect, key)
        if isinstance(listed, dict) and not (listed and all(name.startswith("$") for name in listed)):
            raise file.error((*at, key), f"`{key}` takes a list. Start each item with a dash.")
        for index, item in enumerate(listed if isinstance(listed, list) else []):
            for name in item.keys() - model.model_fields.keys() if isinstance(item, dict) else ():
                if not name.startswith("$"):
                    hint = did_you_mean(name, model.model_fields)
                    raise file.error((*at, key, index, name), f"Unknown key {name!r}.{hint}")
    if unwanted := expect.no_finding:
        try:
            require_rules([unwanted if isinstance(unwanted, str) else unwanted.rule])
        except InputError as error:
            raise file.error((*at, "no_finding"), str(error)) from None
    for place, path in paths.items():
        if "${" not in path:
            _check_path(file, (*at, *place), path)
    for place, expected in matchers.items():
        for where, problem in problems(expected, (*at, *place)):
            raise file.error(where, problem)


def restore_text(file: YamlFile, at: Segments) -> None:
    """In the list of steps at `at`, `value: 1.10` means the four characters."""
    listed = value_at(file.value, at)
    for index, step in enumerate(listed if isinstance(listed, list) else []):
        for part, value in list(leaves(step)) if isinstance(step, dict) else []:
            typed = part[0] == "value" and "check" not in step
            named = len(part) == 1 and part[0] in _TEXT_KEYS
            sent = part[:2] in (("http", "headers"), ("http", "body"))
            operand = part[0] == "expect" and part[-1] in ("$type", "$contains", "$pattern")
            spelling = file.spellings.get((*at, index, *part))
            if spelling and (operand or (value is not None and (typed or named or sent))):
                value_at(step, part[:-1])[part[-1]] = spelling


def _check_path(file: YamlFile, at: Segments, path: str) -> None:
    try:
        compile_path(path)
    except InputError as error:
        raise file.error(at, str(error)) from None


def _validated(file: YamlFile) -> ScenarioFile:
    if not isinstance(file.value, dict):
        raise file.error((), "A scenario is keys with values, one of them `steps`.")
    if "lanes" in file.value:
        raise RaceFile(file)
    if isinstance(version := file.value.get("version"), int) and version > FORMAT_VERSION:
        raise file.error(("version",), f"Format version {version} needs a newer webmcp-inspector.")
    for phase in _PHASES:
        restore_text(file, (phase,))
    # A key left empty, as after deleting the last item of a list, is a key not given.
    given = {key: value for key, value in file.value.items() if value is not None}
    given |= {
        key: file.spellings[key,] for key in given.keys() & {"name", "clock"} if (key,) in file.spellings
    }
    return file.validate(ScenarioFile, given)


def scenario_from(file: YamlFile) -> Scenario:
    content, reader, steps = _validated(file), StepReader(), []
    settings = site_settings(file, content)
    for name in [content.include] if isinstance(content.include, str) else content.include:
        steps += reader.include(file, ("include",), name, "setup")
    for phase in _PHASES:
        steps += reader.read(file, (phase,), phase)
    if not any(placed.phase == "steps" for placed in steps):
        raise file.error(("steps",), "There are no steps.")
    for placed, following in pairwise(steps):
        goes_on = following.phase == "setup" and following.step.kind.outside_page
        placed.then_reload = placed.phase == "setup" and placed.step.kind.outside_page and not goes_on
    name = content.name or file.path.stem.removesuffix(".scenario")
    description, secrets = content.description or "", secrets_in_target(content)
    return Scenario(name, file.path, steps, description, settings, reader.variables, secrets, reader.included)


def secrets_in_target(content: SiteSettings) -> list[str]:
    # A variable that begins the target is its address. Any that follow may be keys to it.
    return [str(found.variable) for _, found in references_in((content.target or "")[1:])]
