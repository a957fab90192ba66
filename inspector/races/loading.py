"""Race files: what they may hold, and how they are read."""

# ruff: noqa: RUF012 (it cannot tell that `Strict` is a pydantic model)

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import model_validator

from inspector.files.yaml_reader import YamlFile, read_yaml
from inspector.model.errors import did_you_mean
from inspector.model.network import NetworkRule
from inspector.model.settings import StatePath
from inspector.model.values import Json
from inspector.races.report import Kind
from inspector.scenarios.format import Expect, ExpectedTools, FileHeader, SiteSettings, Step, Strict, Text
from inspector.scenarios.loading import (
    StepReader,
    check_expectation,
    restore_text,
    secrets_in_target,
    site_settings,
)
from inspector.scenarios.references import references_in
from inspector.scenarios.scenario import PlacedStep, Scenario

MOST_LANES = 8
MOST_STEPS = 200


class Invariant(Strict):
    name: Text | None = None
    when: dict[str, Json] = {}
    """It applies only where these paths match."""
    always: bool = False
    """Check it at every scheduling point, and not only at the end."""
    state: dict[str, Json] = {}
    tools: ExpectedTools | None = None
    parity: bool | None = None
    never_below: dict[StatePath, float] = {}
    """Paths, each with a bound that holds at every scheduling point."""
    refusals_change_nothing: bool | list[StatePath] = False
    """A refused call leaves the state, or these paths of it, as they were."""

    @property
    def expect(self) -> Expect:
        return Expect(state=self.state, tools=self.tools, parity=self.parity)

    @property
    def title(self) -> str:
        parts = [*self.state, *(f"{path} is never below {n:g}" for path, n in self.never_below.items())]
        parts += ["the tools on offer"] if self.tools else []
        parts += [] if self.parity is None else ["parity"]
        return self.name or ", ".join(parts) or "refusals change nothing"

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.expect.given or self.never_below or self.refusals_change_nothing):
            raise ValueError(
                "An invariant needs state, tools, parity, never_below or refusals_change_nothing."
            )
        return self


class KnownFinding(Strict):
    kind: Kind
    name: str
    message: str = ""


class RaceFormat(FileHeader):
    description: str = ""
    reset: list[Step] = []
    setup: list[Step] = []
    lanes: dict[Text, list[Step] | None]
    invariants: list[Invariant] = []
    schedule: list[Text] = []
    finding: KnownFinding | None = None


@dataclass
class Race(Scenario):
    """A race's `steps` are its setup, which runs after each load."""

    reset: list[PlacedStep] = field(default_factory=list)
    # Each lane's steps, by their place as written. Shrinking leaves gaps.
    lanes: dict[str, dict[int, PlacedStep]] = field(default_factory=dict)
    invariants: list[Invariant] = field(default_factory=list)
    schedule: list[str] = field(default_factory=list)
    finding: KnownFinding | None = None
    # The file's own settings, with its references unresolved.
    written_settings: dict[str, Json] = field(default_factory=dict)

    @property
    def write_rules(self) -> list[NetworkRule]:
        """Returns the rules for writes that open the setup. They hold from the first load on."""
        given = self.steps[0].step.network if self.steps else None
        rules = given if isinstance(given, list) else [given]
        return [each for each in rules if isinstance(each, NetworkRule) and each.writes and not each.times]


def names_saved(step: Step) -> set[str]:
    return {*step.capture, *filter(None, [step.save])}


def names_used(part: Step | Invariant) -> set[str]:
    written = part.model_dump(exclude_defaults=True, exclude={"caption", "name"})
    return {reference.name for _, reference in references_in(written) if reference.variable is None}


def load_race(path: Path | str) -> Race:
    return race_from(read_yaml(Path(path)))


def race_from(file: YamlFile) -> Race:
    content, reader = _validated(file), StepReader()
    reset, setup = reader.read(file, ("reset",), "setup"), reader.read(file, ("setup",), "setup")
    lanes, owners = {}, dict[str, str]()
    for lane in content.lanes:
        steps = reader.read(file, ("lanes", lane))
        _check_lane(file, lane, steps, owners)
        lanes[lane] = dict(enumerate(steps))
    if not 2 <= len(lanes) <= MOST_LANES or sum(map(len, lanes.values())) > MOST_STEPS:
        message = f"A race needs from 2 to {MOST_LANES} lanes, with at most {MOST_STEPS} steps in all."
        raise file.error(("lanes",), message)
    for index, invariant in enumerate(content.invariants):
        at = ("invariants", index)
        reader.check_references(file, at, invariant.model_dump(exclude_defaults=True, exclude={"name"}))
        check_expectation(file, at, invariant.expect)
        check_expectation(file, at, Expect(state=invariant.when))
    _check_schedule(file, content)
    return Race(
        content.name or file.path.stem.removesuffix(".race"),
        file.path,
        setup,
        content.description,
        site_settings(file, content),
        reader.variables,
        secrets_in_target(content),
        reader.included,
        reset=reset,
        lanes=lanes,
        invariants=content.invariants,
        schedule=content.schedule,
        finding=content.finding,
        written_settings=content.model_dump(include=set(SiteSettings.model_fields), exclude_defaults=True),
    )


def _validated(file: YamlFile) -> RaceFormat:
    if not isinstance(file.value, dict) or ("steps" in file.value and "lanes" not in file.value):
        raise file.error((), "A race file has `lanes`, each with its steps. For a scenario, use `run`.")
    lanes = file.value.get("lanes")
    names = lanes if isinstance(lanes, dict) else ()
    for at in [("reset",), ("setup",), *(("lanes", lane) for lane in names)]:
        restore_text(file, at)
    return file.validate(RaceFormat, {key: value for key, value in file.value.items() if value is not None})


def _check_lane(file: YamlFile, lane: str, steps: list[PlacedStep], owners: dict[str, str]) -> None:
    if not steps:
        raise file.error(("lanes", lane), f"The lane {lane!r} is empty. Give it steps, or remove it.")
    for index, placed in enumerate(steps):
        step, at = placed.step, ("lanes", lane, index)
        if step.expect or not step.kind.acts:
            raise file.error(at, "A lane's steps only act. Put what must hold under `invariants`.")
        if step.background or step.kind.resumes_call:
            raise file.error(
                at, "A lane runs one step at a time. Give what runs beside it a lane of its own."
            )
        for name in names_saved(step):
            if owners.setdefault(name, lane) != lane:
                raise file.error(at, f"The lane {owners[name]!r} saves {name!r} too. Choose another name.")


def _check_schedule(file: YamlFile, content: RaceFormat) -> None:
    for index, lane in enumerate(content.schedule):
        if lane not in content.lanes:
            raise file.error(
                ("schedule", index), f"There is no lane {lane!r}.{did_you_mean(lane, content.lanes)}"
            )
    known, titles = content.finding, {invariant.title for invariant in content.invariants}
    if bool(content.schedule) != bool(known):
        raise file.error(("finding" if known else "schedule",), "`schedule` and `finding` go together.")
    if known and known.kind == "invariant" and known.name not in titles:
        raise file.error(("finding",), f"There is no invariant {known.name!r}, so this could never fail.")
