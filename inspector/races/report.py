"""What a search found. Everything in it is redacted."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from inspector.model.calls import Call
from inspector.model.changes import ReportedChange
from inspector.model.diagnostics import Diagnostic
from inspector.model.text import counted, shorten
from inspector.model.values import MISSING, Json

Kind: TypeAlias = Literal["stale-commit", "lost-update", "wrong-answer", "wiped-work", "invariant"]
ROLES = {"read": "stale read", "overwrite": "overwrites it", "commit": "commit"}


class Move(BaseModel):
    """A move takes one lane from one scheduling point to the next."""

    lane: str
    # The operation's place in its lane, and the move's place in the operation. Both count from 0.
    index: int
    part: int = 0
    label: str
    # What the operation is paused at, if this move did not end it.
    waits_for: str | None = None
    outcome: str | None = None
    result: Json = None
    changes: list[ReportedChange] = []
    # For the move that ended a call.
    call: Call | None = Field(None, exclude=True, repr=False)
    role: Literal["read", "overwrite", "commit"] | None = None

    @property
    def operation(self) -> tuple[str, int]:
        return self.lane, self.index

    @property
    def title(self) -> str:
        return f"{self.label} goes on" if self.part else self.label

    @property
    def ending(self) -> str:
        if self.waits_for:
            return f"waits for {self.waits_for}"
        if self.outcome in (None, "completed"):
            return ""
        result = self.result
        reason = result.get("code", result.get("error")) if isinstance(result, dict) else result
        return f"{self.outcome}: {shorten(reason, 80)}" if isinstance(reason, str) else str(self.outcome)


class Discrepancy(BaseModel):
    path: str
    believed: Json = MISSING
    actual: Json = MISSING


class Failure(BaseModel):
    kind: Kind
    name: str
    message: str
    values: list[Discrepancy] = []
    # The operation that read, and the one that then wrote.
    read: tuple[str, int] | None = Field(None, exclude=True)
    commit: tuple[str, int] | None = Field(None, exclude=True)
    # The page alone shows the harm. Otherwise it takes the word of whoever wrote the lanes.
    evident: bool = Field(True, exclude=True)

    @property
    def signature(self) -> tuple[str, str]:
        return self.kind, self.name


class RaceFinding(Failure):
    steps: list[Move]
    schedule: list[str]
    # The length of the first failing schedule, and the operations left after shrinking it.
    original_steps: int
    operations: int
    # It did not happen again when its schedule was replayed.
    flaky: bool = False
    suggestion: str = ""
    # Where the search picked the lanes, the steps that lead to them.
    setup: list[str] = []


class StateEdge(BaseModel):
    source: int
    target: int
    lane: str
    label: str
    fails: bool
    # On the way to a failure.
    leads_to_failure: bool = False


class Report(BaseModel):
    complete: bool
    # The bound or the obstacle that ended an incomplete search, as a code and as a sentence.
    stopped: str | None = None
    message: str = ""
    # Interleavings covered, and how many of them fail.
    schedules: int = 0
    counterexamples: int = 0
    runs: int = 0
    states: int = 0
    merged: int = 0
    lanes: dict[str, int] = {}
    findings: list[RaceFinding] = []
    # What the verdict does not cover.
    notes: list[str] = []
    # Warnings that the page has its tools only with the inspector's help.
    stand_ins: list[Diagnostic] = Field([], exclude=True)
    # The explored graph. State 0 is the start.
    edges: list[StateEdge] = Field([], exclude=True, repr=False)

    @property
    def passed(self) -> bool:
        return self.complete and self.schedules > 0 and not self.findings

    @property
    def verdict(self) -> str:
        covered = counted(self.schedules, "schedule")
        if not self.complete:
            found = counted(len(self.findings), "finding") if self.findings else "Nothing found"
            return f"The search is incomplete. {self.message} {found} in the {covered} covered."
        if not (self.findings or self.schedules):
            return "No schedule was covered, so nothing is known about races."
        if not self.findings:
            lanes = ", ".join(f"{lane}: {counted(count, 'operation')}" for lane, count in self.lanes.items())
            return f"No race found in all {covered} ({lanes})."
        if all(finding.flaky for finding in self.findings):
            return (
                f"{counted(len(self.findings), 'flaky finding')}: seen once in {covered}, but not on replay."
            )
        return f"{counted(len(self.findings), 'finding')}: {self.counterexamples:,} of {covered} fail."
