"""What a check found."""

import shlex

from pydantic import BaseModel, Field

from inspector.audit.findings import Finding
from inspector.model.diagnostics import Diagnostic
from inspector.model.text import counted
from inspector.model.tools import Tool
from inspector.model.values import Json
from inspector.probe.policy import Mode


class CheckFinding(Finding):
    # What to do on a fresh page to see it, one line each.
    steps: list[str] = Field(default_factory=list)
    # A scenario or race file that `run` fails on until the fault is repaired.
    reproduction: str | None = None
    # A recording of that file's run. `step` is a step of it.
    recording: str | None = None

    @property
    def command(self) -> str | None:
        return self.reproduction and f"webmcp-inspector run {shlex.quote(self.reproduction)}"


class ToolCoverage(BaseModel):
    name: str
    # A call to it worked.
    exercised: bool
    # Why none did.
    reason: str | None = None


class CheckReport(BaseModel):
    target: str
    # The address that the target had.
    url: str = ""
    mode: Mode
    # Says what was allowed, as `check` does before it begins.
    mode_note: str
    # False when the time ran out first.
    complete: bool = True
    seconds: float = 0
    calls: int = 0
    # Each list has the most harmful first.
    bugs: list[CheckFinding] = []
    suspects: list[CheckFinding] = []
    advice: list[CheckFinding] = []
    # Those that the project file accepts.
    accepted: list[CheckFinding] = []
    tools: list[ToolCoverage] = []
    # Texts on screen that were seen to follow a value, each as "text follows value".
    inferred_parity: list[str] = []
    # What could not be checked, and how to have it checked.
    notes: list[str] = []
    # Warnings that the page has its tools only with the inspector's help.
    stand_ins: list[Diagnostic] = Field([], exclude=True)
    definitions: list[Tool] = Field([], exclude=True)

    @property
    def exercised(self) -> int:
        return sum(tool.exercised for tool in self.tools)

    @property
    def passed(self) -> bool:
        """Nothing checked is not a pass."""
        return not self.bugs and self.exercised > 0

    @property
    def summary(self) -> str:
        if not self.tools:
            scope = "The page offered no tool"
        else:
            scope = f"{self.exercised:,} of {counted(len(self.tools), 'tool')} exercised"
        found = [
            counted(len(self.bugs), "bug") if self.bugs else "No bug" if self.exercised else "No verdict"
        ]
        found += [counted(len(self.suspects), "suspect")] if self.suspects else []
        return f"{', '.join(found)}. {scope} in {self.seconds:.0f} s{'' if self.complete else ', when the time ran out'}."

    def as_json(self) -> dict[str, Json]:
        return {"passed": self.passed} | self.model_dump(mode="json")
