"""A finding, and the report that holds them."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, Field, model_validator

from inspector.audit.rules import RULES, SEVERITIES, Severity, Tier, require_rules
from inspector.model.changes import Change
from inspector.model.diagnostics import Diagnostic
from inspector.model.paths import leaves
from inspector.model.settings import AuditSettings
from inspector.model.text import counted, printable, shorten, show_change
from inspector.model.tools import SourceLocation, Tool
from inspector.model.values import Json, is_number

_MOST_EVIDENCE = 8
_LONGEST_LINE = 400
_FRAME = re.compile(r"^\s+at .*?(https?://\S+):(\d{1,9}):(\d{1,9})\)?$", re.MULTILINE)


class Side(BaseModel):
    """One of the things that a finding sets side by side."""

    label: str
    lines: list[str]

    @model_validator(mode="after")
    def _keep_to_lines(self) -> Self:
        self.label, self.lines = _one_line(self.label), list(map(_one_line, self.lines))
        return self


class Finding(BaseModel):
    rule: str
    severity: Severity
    # The most that `check` makes of it. A bug has yet to recur before it is reported as one.
    tier: Tier = "advice"
    # None when it concerns the whole page.
    tool: str | None
    message: str
    evidence: list[str] = []
    compared: list[Side] = []
    repair: str
    source: SourceLocation | None = None
    # For a behaviour finding: the step of the recording that shows it best, and that call's arguments.
    step: int | None = None
    args: Json = None
    occurrences: int = 1
    # The parameter, path or error that it concerns. It tells two faults of one rule and tool apart.
    about: str = ""
    # What a scenario expects of that step, so that it fails until the fault is repaired.
    expect: dict[str, Json] = Field({}, exclude=True)
    # The steps that the verdict rests on, each with the number of its recording. The guilty one is first.
    cites: list[tuple[int, int]] = Field([], exclude=True)
    # How many steps had changed the page before the guilty one.
    depth: int = Field(0, exclude=True)

    @classmethod
    def of(
        cls, rule: str, tool: Tool | str | None, message: str, evidence: Iterable[str] = (), **more: Json
    ) -> Self:
        lines = list(evidence)
        if len(lines) > _MOST_EVIDENCE:
            lines[_MOST_EVIDENCE - 1 :] = [f"… and {len(lines) - _MOST_EVIDENCE + 1:,} more"]
        fields = {
            "rule": rule,
            "severity": RULES[rule].severity,
            "tier": RULES[rule].tier,
            "tool": tool.name if isinstance(tool, Tool) else tool,
            "message": _one_line(message),
            "evidence": [_one_line(line) for line in lines],
            "repair": RULES[rule].repair,
            "source": tool.source if isinstance(tool, Tool) else None,
        }
        return cls(**fields | more)

    def as_suspect(self) -> Self:
        return self.model_copy(update={"tier": "suspect", "severity": "warning"})


def _one_line(text: str) -> str:
    return printable(shorten(text, _LONGEST_LINE).replace("\n", " "))


def place_in(stack: str | None) -> SourceLocation | None:
    """Returns the first frame of a stack that is the site's own code."""
    frames = _FRAME.finditer(stack or "")
    own = next((found for found in frames if "node_modules" not in found[1]), None)
    return own and SourceLocation(url=own[1], line=int(own[2]), column=int(own[3]))


def size_of(args: Json) -> tuple[int, float]:
    """Of two inputs the shorter is the smaller, and then the one with lesser numbers."""
    return len(json.dumps(args)), sum(abs(value) for _, value in leaves(args) if is_number(value))


def change_lines(changes: Iterable[Change]) -> list[str]:
    return [f"{change.path}  {show_change(change, 120)}" for change in changes]


class ProbeCoverage(BaseModel):
    calls: int = 0
    # False when the budget ran out first.
    complete: bool = True
    # True when tools were left alone because they can write.
    skipped_writes: bool = False
    screens: list[str] = []
    unvisited_screens: list[str] = []
    # Tools that gave at least one successful answer.
    exercised: list[str] = []
    # The others, each with the reason.
    not_exercised: dict[str, str] = {}

    @property
    def summary(self) -> str:
        tools = counted(len(self.exercised) + len(self.not_exercised), "tool")
        ending = "" if self.complete else " Its budget ran out before it was done."
        unvisited = (
            f" It never reached: {', '.join(self.unvisited_screens)}." if self.unvisited_screens else ""
        )
        screens = counted(len(self.screens), "screen")
        return f"The probe exercised {len(self.exercised):,} of {tools} on {screens}.{unvisited}{ending}"


class Report(BaseModel):
    target: str
    # The address that the target had.
    url: str = ""
    findings: list[Finding]
    # Those that the project file accepts.
    accepted: list[Finding] = []
    # Every tool that was seen, with the tokens that its definition takes.
    tokens: dict[str, int] = {}
    calls: int = 0
    # What could not be checked, and how to have it checked.
    notes: list[str] = []
    probe: ProbeCoverage | None = None
    # Warnings that the page has its tools only with the inspector's help.
    stand_ins: list[Diagnostic] = Field([], exclude=True)
    tools: list[Tool] = Field([], exclude=True)
    # Names of tools that appeared only after a call or a gesture.
    later_tools: set[str] = Field(set(), exclude=True)

    @property
    def passed(self) -> bool:
        return not any(finding.severity == "error" for finding in self.findings)

    @property
    def summary(self) -> str:
        counts = Counter(finding.severity for finding in self.findings)
        nouns = {"error": "error", "warning": "warning", "info": "suggestion"}
        parts = [counted(counts[severity], nouns[severity]) for severity in SEVERITIES if counts[severity]]
        accepted = f" ({len(self.accepted):,} accepted)" if self.accepted else ""
        scope = f"{counted(len(self.tools), 'tool')} and {counted(self.calls, 'call')}"
        return f"{', '.join(parts) or 'No findings'}{accepted} in {scope}"

    def add(self, findings: Iterable[Finding], settings: AuditSettings) -> None:
        for finding in findings:
            if finding.rule not in settings.off:
                accepted = finding.rule in settings.accept.get(finding.tool or "", ())
                (self.accepted if accepted else self.findings).append(finding)
        self.findings.sort(key=lambda each: (SEVERITIES.index(each.severity), each.rule, each.tool or ""))

    def as_json(self) -> dict[str, Json]:
        return {"passed": self.passed} | self.model_dump(mode="json")


def check_settings(settings: AuditSettings) -> None:
    require_rules([*settings.off, *(rule for rules in settings.accept.values() for rule in rules)])
