"""A call and its effects."""

from typing import Literal, TypeAlias

from pydantic import BaseModel

from inspector.model.changes import ReportedChange
from inspector.model.values import Json

Outcome: TypeAlias = Literal[
    "running", "waiting", "completed", "rejected", "failed", "navigated", "cancelled", "timeout", "crashed"
]
# `page`: a script called executeTool. `external`: another client of the browser, such as an agent.
Caller: TypeAlias = Literal["inspector", "page", "external"]


class Request(BaseModel):
    method: str
    url: str
    status: int | None = None
    request_body: Json = None
    response_body: Json = None
    error: str | None = None


class Call(BaseModel):
    tool: str
    args: Json
    outcome: Outcome = "running"
    result: Json = None
    # The real message of a throw; for a refusal its reason; while waiting, what for.
    error: str | None = None
    ms: float | None = None
    changes: list[ReportedChange] = []
    tools_added: list[str] = []
    tools_removed: list[str] = []
    tools_changed: dict[str, list[ReportedChange]] = {}
    actions: list[str] = []
    requests: list[Request] = []
    # What the tool went on to change after it was cancelled or timed out.
    late_changes: list[ReportedChange] = []
    stack: str | None = None
    # What the browser hands an agent in place of the real error.
    agent_saw: str | None = None
    # False when work that the call started was still pending as the wait for it ran out.
    settled: bool = True
    # True when something else was going on that may have caused some of the changes.
    uncertain: bool = False
    step: int = 0
    frame: str = ""
    caller: Caller = "inspector"

    @property
    def ok(self) -> bool:
        return self.outcome in ("completed", "navigated")
