"""Whether the screen agrees with the state."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from inspector.model.values import MISSING, Json

# `absent`: the element is not on screen. `unknown`: it is, but cannot be compared, and `reason` says why.
Verdict: TypeAlias = Literal["match", "mismatch", "absent", "unknown"]


class Binding(BaseModel):
    """An element that should show the value at `path`."""

    selector: str
    path: str
    format: str | None = None
    origin: Literal["sdk", "attribute", "user"] = "user"


class ParityRow(BaseModel):
    binding: Binding
    verdict: Verdict
    rendered: Json = MISSING
    value: Json = MISSING
    reason: str = ""


class PickedElement(BaseModel):
    selector: str
    rendered: Json
    suggestions: list[Binding] = []


class InferredRow(BaseModel):
    """A text that nobody has bound, beside the value that it appears to show."""

    # Each is a path, or words around one, such as "the length of app.cart".
    screen: str
    path: str
    verdict: Verdict
    rendered: Json
    value: Json = MISSING
    reason: str = ""
    # Some of the values at which the two agreed.
    agreed_at: list[int | float | str] = []
    # What makes it permanent. Only a live page can name the element.
    binding: Binding | None = None
    # The same with no selector yet, and what the element has to show for it to be the right one.
    proposal: Binding | None = Field(None, exclude=True)
    shown: float | str = Field("", exclude=True)
