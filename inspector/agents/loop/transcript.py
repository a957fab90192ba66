"""What a model was sent, what it asked for, and what came of that."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from inspector.model.calls import Call
from inspector.model.text import counted
from inspector.model.values import Json

Ending: TypeAlias = Literal["running", "answered", "step-limit", "stopped", "error"]


class Attempt(BaseModel):
    id: str = Field("", exclude=True)
    # As the model knows the tool.
    name: str
    # The model's own text, where that is not a JSON object.
    arguments: Json
    # Why the call was not made.
    problem: str | None = None
    call: Call | None = None
    # What the model was told of it.
    told: str = ""

    def shown_arguments(self, redact: Callable[[Json], Json]) -> Json:
        return self.call.args if self.call else redact(self.arguments)


class Turn(BaseModel):
    # The request's body. The key travels in a header.
    sent: dict[str, Json]
    received: Json = None
    text: str = ""
    attempts: list[Attempt] = []
    seconds: float = 0
    # The names of the tools that were on offer.
    tools: list[str] = []

    @property
    def summary(self) -> str:
        return f"{counted(len(self.sent['messages']), 'message')} and {counted(len(self.tools), 'tool')}"


class Exchange(BaseModel):
    prompt: str
    ending: Ending = "running"
    answer: str | None = None
    error: str | None = None
    turns: list[Turn] = []

    @property
    def attempts(self) -> list[Attempt]:
        return [attempt for turn in self.turns for attempt in turn.attempts]
