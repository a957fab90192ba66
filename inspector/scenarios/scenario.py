"""A scenario that has been read and checked, and what came of running it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, Field, SerializerFunctionWrapHandler, model_serializer

from inspector.model.calls import STEP_FIELDS, Call, StepReport
from inspector.model.changes import ReportedChange
from inspector.model.paths import Segments
from inspector.model.settings import Settings, settings_with
from inspector.scenarios.format import Step

Phase: TypeAlias = Literal["setup", "steps", "teardown"]
_LISTS_THAT_ADD_UP = ("redact", "mute", "queries", "browser_args")
_MAPS_THAT_ADD_UP = ("parity", "outcomes")


@dataclass
class PlacedStep:
    step: Step
    file: Path = Path()
    line: int = 0
    phase: Phase = "steps"
    # The line of each part, by its path within the step.
    lines: Mapping[Segments, int] = field(default_factory=dict)
    # The page was loaded before this step prepared its server.
    then_reload: bool = False

    def line_of(self, segments: Segments) -> int:
        while segments and segments not in self.lines:
            segments = segments[:-1]
        return self.lines.get(segments, self.line)


@dataclass
class Scenario:
    name: str
    file: Path
    # Setup, steps and teardown in that order, with includes spelled out.
    steps: list[PlacedStep]
    description: str = ""
    # The fields of `Settings` that the file sets.
    own_settings: dict[str, Any] = field(default_factory=dict)
    # Each environment variable that it reads, with the file and line of its first use.
    variables: dict[str, str] = field(default_factory=dict)
    secrets_in_target: list[str] = field(default_factory=list)
    included: set[Path] = field(default_factory=set)

    def settings(self, project: Settings | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
        """Lays the file's settings over the project's, and flags over both. Secrets and bindings add up."""
        settings = project or Settings()
        for layer in (self.own_settings, flags or {}):
            lists = {n: [*getattr(settings, n), *layer[n]] for n in _LISTS_THAT_ADD_UP if n in layer}
            maps = {n: getattr(settings, n) | layer[n] for n in _MAPS_THAT_ADD_UP if n in layer}
            settings = settings_with(settings, {**layer, **lists, **maps})
        return settings


class StepResult(BaseModel):
    """Everything in it is redacted."""

    passed: bool
    # Empty if it passed.
    message: str = ""
    label: str
    # The kind of step, or `audit` for a finding of `run --audit`.
    action: str = Field("", exclude=True)
    caption: str | None = None
    file: str
    # The line of the expectation that failed, or else of the step.
    line: int
    phase: Phase = "steps"
    ms: float = 0
    call: Call | None = Field(None, exclude_if=lambda call: call is None)
    # What a person's step changed. A call has its own.
    changes: list[ReportedChange] = Field([], exclude_if=lambda changes: not changes)
    # All that a person's step did, or a call that went on after `call` was taken.
    full_report: StepReport | None = Field(None, exclude=True)
    # The steps of the recording that it made.
    recorded: list[int] = []
    # It was the environment that failed, and not the site.
    broken: bool = Field(False, exclude=True)
    # It failed because the recording could not be written.
    unrecorded: bool = Field(False, exclude=True)

    @property
    def report(self) -> StepReport:
        return self.full_report or self.call or StepReport(changes=self.changes)

    @model_serializer(mode="wrap")
    def _with_report(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Every step has these at its top, so that a script need not ask of what kind it is."""
        optional = {name for name in ("late_changes", "interim", "uncertain") if getattr(self.report, name)}
        fields: dict[str, Any] = serialize(self)
        return fields | self.report.model_dump(mode="json", include=STEP_FIELDS | optional)

    @property
    def explanation(self) -> str:
        return f"{self.file}:{self.line}: {self.label}\n{self.message}"
