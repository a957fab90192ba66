"""What a step did, as scripts read it, and a call with its outcome."""

from typing import Literal, TypeAlias

from pydantic import BaseModel

from inspector.model.changes import ReportedChange
from inspector.model.values import Json

Outcome: TypeAlias = Literal[
    "running", "waiting", "completed", "rejected", "failed", "navigated", "cancelled", "timeout", "crashed"
]
# `page`: a script called executeTool. `external`: another client of the browser, such as an agent.
Caller: TypeAlias = Literal["inspector", "page", "external"]
ConsoleLevel: TypeAlias = Literal["debug", "log", "info", "warning", "error"]
# The error of a request that the page itself gave up on.
ABORTED = "aborted"
# The method of a message sent on a WebSocket.
SOCKET_METHOD = "WS"
# What a step has in every JSON that lists steps, whatever its kind.
STEP_FIELDS = {"page_errors", "console", "pending", "settled", "requests"}


class Request(BaseModel):
    method: str
    url: str
    status: int | None = None
    request_body: Json = None
    response_body: Json = None
    error: str | None = None
    # A network rule answered or cut it, so it never reached its server.
    stubbed: bool = False

    @property
    def failed(self) -> bool:
        return (self.status or 0) >= 400 or self.error not in (None, ABORTED)

    def __str__(self) -> str:
        ending = self.status or self.error or ("stopped" if self.stubbed else "sent")
        return f"{self.method} {self.url} → {ending}{' (network rule)' if self.stubbed else ''}"


class PageError(BaseModel):
    message: str
    stack: str | None = None


class ConsoleLine(BaseModel):
    level: ConsoleLevel
    text: str


class StepReport(BaseModel):
    step: int = 0
    changes: list[ReportedChange] = []
    # What the step went on to change after the wait for it had ended.
    late_changes: list[ReportedChange] = []
    # If a value went and came back, its changes in order with the requests.
    interim: list[ReportedChange | Request] = []
    tools_added: list[str] = []
    tools_removed: list[str] = []
    tools_changed: dict[str, list[ReportedChange]] = {}
    actions: list[str] = []
    requests: list[Request] = []
    page_errors: list[PageError] = []
    console: list[ConsoleLine] = []
    # What the step had started and not finished when the wait for it ended.
    pending: list[str] = []
    settled: bool = True
    # True when something else was going on that may have caused some of the changes.
    uncertain: bool = False


class Call(StepReport):
    tool: str
    args: Json
    outcome: Outcome = "running"
    result: Json = None
    # The real message of a throw; for a refusal its reason; while waiting, what for.
    error: str | None = None
    ms: float | None = None
    stack: str | None = None
    # What the browser hands an agent in place of the real error.
    agent_saw: str | None = None
    frame: str = ""
    caller: Caller = "inspector"

    @property
    def ok(self) -> bool:
        return self.outcome in ("completed", "navigated")
