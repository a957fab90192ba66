"""Whether the screen agrees with the state."""

from typing import Literal, TypeAlias

from pydantic import BaseModel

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
