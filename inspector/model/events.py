"""What a recording is made of. Every event belongs to one step, and the first event opens that step."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field

from inspector.model.calls import Caller, ConsoleLevel, Outcome, Request
from inspector.model.changes import Change
from inspector.model.diagnostics import Diagnostic
from inspector.model.network import NetworkRule
from inspector.model.parity import ParityRow
from inspector.model.screen_map import DeclaredMap
from inspector.model.tools import SourceLocation, Tool
from inspector.model.values import Json

Api: TypeAlias = Literal["native", "adapter", "none"]
GestureKind: TypeAlias = Literal["click", "fill", "select", "check", "press", "goto", "reload"]
# After an `outage` the server has stopped and the page is still there. After the others it is gone.
Loss: TypeAlias = Literal["closed", "crashed", "overflow", "reopened", "outage"]


def is_error_url(url: str) -> bool:
    """Recognises the page that the browser shows in place of one that it could not load."""
    return url.startswith("chrome-error:")


class CallStarted(BaseModel):
    kind: Literal["call"] = "call"
    tool: str
    args: Json
    tool_id: int = 0
    frame: str = ""
    frame_name: str = ""
    caller: Caller = "inspector"


class CallWaiting(BaseModel):
    kind: Literal["waiting"] = "waiting"
    # None once the wait is over.
    reason: str | None


class CallEnded(BaseModel):
    """Ends a call, or a person's `goto` or `reload` that failed."""

    kind: Literal["ended"] = "ended"
    outcome: Outcome
    result: Json = None
    error: str | None = None
    stack: str | None = None
    agent_saw: str | None = None
    ms: float
    settled: bool = True
    # How the page was lost, if that is what cut the call off.
    loss: Loss | None = None
    # Where in the result a secret stood that no agent had supplied.
    secrets_at: list[str] = []


class Gesture(BaseModel):
    """One thing that a person did. Typing is one gesture, with the value that was left in the field."""

    kind: Literal["gesture"] = "gesture"
    # `perform` is an action of a manifest app, with its `name`, and its params as the `value`.
    gesture: GestureKind | Literal["perform"]
    # A Playwright selector, and the element's name as a person would say it.
    selector: str = ""
    name: str = ""
    # The text, the chosen options, the checked state, the key or the URL.
    value: Json = None
    frame_name: str = ""


class Transition(BaseModel):
    kind: Literal["transition"] = "transition"
    changes: list[Change] = []
    action: str | None = None
    rejected: str | None = None
    uncertain: bool = False
    # It came after the wait for its step had ended.
    late: bool = False


class WorkPending(BaseModel):
    """The wait for a step has ended with this unfinished. An empty list says that it has finished since."""

    kind: Literal["pending"] = "pending"
    pending: list[str]


class ToolsChanged(BaseModel):
    kind: Literal["tools"] = "tools"
    added: list[Tool] = []
    removed: list[Tool] = []


class Navigated(BaseModel):
    kind: Literal["navigation"] = "navigation"
    url: str
    frame_name: str = ""
    # None when the document stayed, as with history.pushState.
    api: Api | None = None

    @property
    def is_error_page(self) -> bool:
        return not self.frame_name and is_error_url(self.url)


class RequestSent(BaseModel):
    kind: Literal["sent"] = "sent"
    id: int
    request: Request


class RequestMade(BaseModel):
    """A request has ended. The `RequestSent` with the same id, if there is one, tells when it began."""

    kind: Literal["request"] = "request"
    id: int = 0
    request: Request


class NetworkChanged(BaseModel):
    """The network rules were replaced. Those that hold from the start are in the step of the first load."""

    kind: Literal["network"] = "network"
    rules: list[NetworkRule]
    # These join the rules that were in force.
    adds: bool = False
    from_start: bool = False

    def __str__(self) -> str:
        return f"network {'+ ' if self.adds else ''}{', '.join(map(str, self.rules)) or 'off'}"


class ConsoleMessage(BaseModel):
    kind: Literal["console"] = "console"
    # An uncaught error's text ends with its stack.
    text: str
    level: ConsoleLevel = "error"
    uncaught: bool = False
    source: SourceLocation | None = None


class DialogShown(BaseModel):
    kind: Literal["dialog"] = "dialog"
    type: str
    message: str
    # None while it is open; a second event gives the answer.
    accepted: bool | None = None


class Diagnosed(BaseModel):
    kind: Literal["diagnostic"] = "diagnostic"
    diagnostic: Diagnostic


class AppDeclared(BaseModel):
    kind: Literal["app"] = "app"
    name: str
    map: DeclaredMap | None = None


class ScreenDeclared(BaseModel):
    kind: Literal["screen"] = "screen"
    screen: str | None


class ThreadDeclared(BaseModel):
    """A conversation has begun, or has another title or status."""

    kind: Literal["thread"] = "thread"
    number: int
    id: str
    title: str = ""
    status: str = ""


class MessagePosted(BaseModel):
    """A later one with the same number is that message, reworded."""

    kind: Literal["message"] = "message"
    thread: int
    number: int
    actor: str
    text: str
    # The transition that added it.
    action: str | None = None


class ParityChecked(BaseModel):
    kind: Literal["parity"] = "parity"
    rows: list[ParityRow]


class Disconnected(BaseModel):
    kind: Literal["disconnected"] = "disconnected"
    reason: str
    cause: Loss = "closed"

    @property
    def is_fault(self) -> bool:
        return self.cause != "reopened"


class Note(BaseModel):
    """A reader's remark on a step. A later note replaces an earlier one."""

    kind: Literal["note"] = "note"
    text: str


Event: TypeAlias = Annotated[
    CallStarted
    | CallWaiting
    | CallEnded
    | Gesture
    | Transition
    | ToolsChanged
    | Navigated
    | WorkPending
    | RequestSent
    | RequestMade
    | NetworkChanged
    | ConsoleMessage
    | DialogShown
    | Diagnosed
    | AppDeclared
    | ScreenDeclared
    | ThreadDeclared
    | MessagePosted
    | ParityChecked
    | Disconnected
    | Note,
    Field(discriminator="kind"),
]
