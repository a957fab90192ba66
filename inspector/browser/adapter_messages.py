"""What the adapter sends. The page can forge any of it, so all of it is validated.

bridge_js/adapter/protocol.ts is the other half.
"""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field, FiniteFloat, StrictInt, TypeAdapter, ValidationError
from pydantic_core import from_json

from inspector.model.calls import Request
from inspector.model.events import Api, GestureKind
from inspector.model.parity import Binding
from inspector.model.screen_map import DeclaredMap
from inspector.model.tools import Tool
from inspector.model.values import MISSING, Json, Secret

# The cause that stands for the page acting by itself.
PAGE = 0
_SECRET_MARK = "\ue000secret:"
# The adapter cuts values at 100 levels, and wraps them in a few more.
_DEEPEST = 110
_ONLY_BRACKETS = bytes.maketrans(b"{}", b"[]"), bytes(set(range(256)) - set(b'[]{}"'))

_Path: TypeAlias = Annotated[tuple[StrictInt | str, ...], Field(min_length=1, max_length=_DEEPEST)]
_Index: TypeAlias = Annotated[int, Field(ge=0)]
_Name: TypeAlias = Annotated[str, Field(max_length=600)]
Edit: TypeAlias = (
    tuple[Literal["set"], _Path, Json]
    | tuple[Literal["set"], _Path, Json, _Index]
    | tuple[Literal["replace"], _Path, Json, Json]
    | tuple[Literal["remove"], _Path]
    | tuple[Literal["splice"], _Path, _Index, _Index, list[Json]]
)


class _Message(BaseModel):
    cause: int


class Hello(_Message):
    type: Literal["hello"]
    url: str
    api: Api
    name: str
    late: bool


class CallEntered(_Message):
    type: Literal["call"]
    tool: str
    args: Json


class Asking(_Message):
    """A script has called executeTool. With no tool, that call is over."""

    type: Literal["asking"]
    ticket: int
    tool: str | None


class Waiting(_Message):
    type: Literal["waiting"]
    reason: str | None


class Answer(_Message):
    type: Literal["answer"]
    ms: FiniteFloat
    result: Json = None
    error: str | None = None
    stack: str | None = None
    # What a supplied form tells an agent of its failure.
    told: str | None = None


class Cancelled(_Message):
    type: Literal["cancelled"]
    reason: str | None = None


class Settled(_Message):
    type: Literal["settled"]
    pending: list[str] = Field(max_length=100)


class Running(_Message):
    """The console messages and errors that follow are this cause's."""

    type: Literal["running"]
    # The cause is a person's typing, which is announced only when it ends.
    typing: bool


class Gesture(_Message):
    type: Literal["gesture"]
    gesture: GestureKind
    selector: str
    name: str
    value: Json = None
    # Set when this may be the browser filling in the form tool of that name.
    form: str | None = None


class FormActivity(_Message):
    """This cause belongs to somebody else's call to a native form."""

    type: Literal["form"]
    tool: str


class Transition(_Message):
    type: Literal["transition"]
    edits: list[Edit]
    action: str | None = None
    rejected: str | None = None
    uncertain: bool
    by_timer: bool = Field(alias="byTimer")
    announced: list[str] = Field([], max_length=20)


class Registered(_Message):
    type: Literal["registered"]
    tool: Tool


class Unregistered(_Message):
    type: Literal["unregistered"]
    name: str


class RequestProgress(_Message):
    type: Literal["sent", "request"]
    id: _Index
    request: Request
    # Off for the page's own request, which is told of only in case a network rule takes it.
    listed: bool = True


class App(_Message):
    type: Literal["app"]
    name: str
    map: DeclaredMap | None = None
    redact: list[str]


class Screen(_Message):
    type: Literal["screen"]
    screen: str | None


class ThreadMessage(BaseModel):
    id: _Name
    actor: _Name
    text: str = Field(max_length=21_000)


class Thread(BaseModel):
    id: _Name
    title: _Name
    status: _Name
    messages: list[ThreadMessage] = Field(max_length=2000)


class Threads(_Message):
    type: Literal["threads"]
    threads: list[Thread] = Field(max_length=200)
    # The transition that was reported just before.
    action: str | None = None


class Shown(BaseModel):
    binding: Binding
    rendered: Json = MISSING


class Rendered(_Message):
    type: Literal["rendered"]
    bindings: list[Shown]


class Mark(_Message):
    """The adapter wants to hear when we have come this far, to know how far behind we are."""

    type: Literal["mark"]
    at: int


class Problem(_Message):
    type: Literal["problem"]
    code: str
    detail: str


Message: TypeAlias = Annotated[
    Hello
    | CallEntered
    | Asking
    | Waiting
    | Answer
    | Cancelled
    | Settled
    | Running
    | Gesture
    | FormActivity
    | Transition
    | Registered
    | Unregistered
    | RequestProgress
    | App
    | Screen
    | Threads
    | Rendered
    | Mark
    | Problem,
    Field(discriminator="type"),
]
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Message)
_BATCH: TypeAdapter[list[Message]] = TypeAdapter(list[Message])


def parse_batch(text: str) -> list[Message]:
    """A message that is not valid becomes a Problem, and only bad JSON or nesting costs its batch."""
    if _is_too_deep(text):
        return [_malformed(f"nested more than {_DEEPEST} levels deep")]
    try:
        if _SECRET_MARK not in text:
            return _BATCH.validate_json(text)
    except ValidationError:
        pass
    try:
        batch = with_secrets(from_json(text))
    except (ValueError, TypeError) as error:
        return [_malformed(str(error))]
    return [_parse(message) for message in (batch if isinstance(batch, list) else [batch])]


def with_secrets(value: Json) -> Json:
    """Turns the text that the adapter marked as secret into `Secret`."""
    if isinstance(value, dict):
        return {key: with_secrets(member) for key, member in value.items()}
    if isinstance(value, list):
        return [with_secrets(member) for member in value]
    if isinstance(value, str) and value.startswith(_SECRET_MARK):
        return Secret(value.removeprefix(_SECRET_MARK))
    return value


def _is_too_deep(text: str) -> bool:
    """Reads the text, since a walk through the values would cost more than parsing them."""
    if text.count("[") + text.count("{") <= _DEEPEST:
        return False
    unescaped = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    brackets = b"".join(unescaped.translate(*_ONLY_BRACKETS).split(b'"')[::2])
    for _ in range(_DEEPEST):
        # Each pass takes off the innermost level.
        brackets = brackets.replace(b"[]", b"")
    return b"[]" in brackets


def _parse(message: Json) -> Message:
    try:
        return _MESSAGE.validate_python(message)
    except ValidationError as error:
        first = error.errors()[0]
        return _malformed(f"{'.'.join(map(str, first['loc']))}: {first['type']}")


def _malformed(detail: str) -> Problem:
    return Problem(type="problem", cause=PAGE, code="malformed-message", detail=detail)
