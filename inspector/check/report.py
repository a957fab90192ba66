"""What a check found."""

import shlex
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, Field

from inspector.audit.findings import Finding
from inspector.audit.reports.places import Places
from inspector.model.diagnostics import Diagnostic
from inspector.model.text import counted
from inspector.model.tools import Tool
from inspector.model.values import Json
from inspector.probe.policy import Mode

# Stands where a tool's name would.
PAGE = "the page"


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

    def command_from(self, folder: Path) -> str | None:
        """Returns the command as it would be typed in a folder."""
        if self.reproduction and (file := Path(self.reproduction)).is_relative_to(folder):
            return self.model_copy(update={"reproduction": str(file.relative_to(folder))}).command
        return self.command

    @property
    def subject(self) -> str:
        return self.tool or PAGE

    @property
    def text(self) -> str:
        """Returns all of it as plain text."""
        lines = [f"{self.subject}: {self.message}"]
        lines += ["Steps:"] * bool(self.steps) + [f"  {n}. {step}" for n, step in enumerate(self.steps, 1)]
        evidence = [line for side in self.compared for line in (side.label, *(f"  {e}" for e in side.lines))]
        evidence += self.evidence
        lines += ["Evidence:"] * bool(evidence) + [f"  {line}" for line in evidence]
        facts = {"Source": self.source, "Repair": self.repair, "Reproduce": self.command}
        return "\n".join(lines + [f"{label}: {fact}" for label, fact in facts.items() if fact])

    def is_same_as(self, other: "CheckFinding") -> bool:
        return (self.rule, self.tool, self.reproduction) == (other.rule, other.tool, other.reproduction)


class Advice(NamedTuple):
    """All the advice of one rule."""

    rule: str
    findings: list[CheckFinding]

    @property
    def line(self) -> str:
        first, *others = self.findings
        if not others:
            return ": ".join(filter(None, (first.tool, first.message)))
        subjects = list(dict.fromkeys(each.subject for each in self.findings))
        more = f" and {len(subjects) - 3:,} more" if len(subjects) > 3 else ""
        return f"{', '.join(subjects[:3])}{more}: {first.repair}"


class ToolCoverage(BaseModel):
    name: str
    # A call to it worked.
    exercised: bool
    # Why none did.
    reason: str | None = None

    @property
    def explanation(self) -> str:
        reason = self.reason or "it was not called"
        return f"{reason[0].upper()}{reason[1:]}"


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
    def verdict(self) -> str:
        bugs = counted(len(self.bugs), "bug") if self.bugs else "No bug" if self.exercised else "No verdict"
        return f"{bugs}, {counted(len(self.suspects), 'suspect')}" if self.suspects else bugs

    @property
    def scope(self) -> str:
        tools = f"{self.exercised:,} of {counted(len(self.tools), 'tool')} exercised"
        ending = "" if self.complete else ", when the time ran out"
        return f"{tools if self.tools else 'The page offered no tool'} in {self.seconds:.0f} s{ending}."

    @property
    def summary(self) -> str:
        return f"{self.verdict}. {self.scope}"

    @property
    def concern(self) -> Literal["good", "warn", "bad"]:
        """Only a pass that left nothing open is good."""
        if not self.passed:
            return "bad"
        return "warn" if self.suspects or self.unexercised or not self.complete else "good"

    @property
    def advice_by_rule(self) -> list[Advice]:
        groups = defaultdict(list)
        for finding in self.advice:
            groups[finding.rule].append(finding)
        return [Advice(*group) for group in groups.items()]

    @property
    def unexercised(self) -> dict[str, list[str]]:
        """Returns the names of the tools that never worked, under each reason."""
        groups = defaultdict(list)
        for tool in self.tools:
            if not tool.exercised:
                groups[tool.reason or "it was not called"].append(tool.name)
        return dict(groups)

    @property
    def remarks(self) -> list[str]:
        accepted = f"The project file accepts {counted(len(self.accepted), 'finding')}."
        return [*self.notes, accepted] if self.accepted else self.notes

    def accept(self, rule: str, tool: str) -> None:
        """Does to a finished report what a new line in the project file would have done."""
        for findings in (self.bugs, self.suspects, self.advice):
            self.accepted += [each for each in findings if (each.rule, each.tool) == (rule, tool)]
            findings[:] = [each for each in findings if (each.rule, each.tool) != (rule, tool)]

    def bugs_beyond(self, announced: list[CheckFinding]) -> list[CheckFinding]:
        return [bug for bug in self.bugs if not any(map(bug.is_same_as, announced))]

    def corrections_to(self, announced: list[CheckFinding]) -> list[str]:
        """Says how the final list differs from the bugs that were announced as they were proved."""
        added = [
            f"{bug.rule} in {bug.subject} became a bug only with the last evidence."
            for bug in self.bugs_beyond(announced)
        ]
        return added + [
            f"Later evidence took back the bug {bug.rule} in {bug.subject}."
            for bug in announced
            if not any(map(bug.is_same_as, self.bugs + self.accepted))
        ]

    def located(self, root: Path | None = None) -> Self:
        """Returns a copy for people to read, with files in place of the addresses that we served them at."""
        places = Places(self.target, self.url, root)
        lists = {
            name: [places.located(each) for each in getattr(self, name)]
            for name in ("bugs", "suspects", "advice", "accepted")
        }
        tools = [
            tool.model_copy(update={"reason": tool.reason and places.in_text(tool.reason)})
            for tool in self.tools
        ]
        return self.model_copy(update=lists | {"tools": tools, "notes": [*map(places.in_text, self.notes)]})

    def as_json(self) -> dict[str, Json]:
        return {"passed": self.passed} | self.model_dump(mode="json")
