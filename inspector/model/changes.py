"""One difference between two states. A list of them applies in order, like a JSON Patch."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, PlainSerializer

from inspector.model.paths import Segments, format_path, value_at
from inspector.model.values import MISSING, Json, copy_value


class Change(BaseModel):
    """An added value has no `before` and a removed one no `after`. In an array, both shift what follows."""

    segments: Segments
    before: Json = MISSING
    after: Json = MISSING
    # Where an added key goes among its siblings. Only `ui` sets it: there, order is what a person sees.
    position: int | None = Field(None, exclude_if=lambda position: position is None)
    # Its words stand in a live region of the page, such as one with role=status.
    announced: bool = Field(False, exclude_if=lambda announced: not announced)

    @property
    def path(self) -> str:
        return format_path(self.segments)

    @property
    def added(self) -> bool:
        return self.before is MISSING

    @property
    def removed(self) -> bool:
        return self.after is MISSING

    @property
    def resizes(self) -> bool:
        return self.added or self.removed

    def as_json(self) -> dict[str, Any]:
        sides = {"before": self.before, "after": self.after}
        return {"path": self.path} | {side: value for side, value in sides.items() if value is not MISSING}

    def reversed(self) -> "Change":
        return Change(segments=self.segments, before=self.after, after=self.before)

    def apply_to(self, state: Json) -> None:
        """A change whose place is missing is skipped: redaction can fold two secret keys into one."""
        parent, key = value_at(state, self.segments[:-1]), self.segments[-1]
        if isinstance(parent, dict):
            if self.removed:
                parent.pop(key, None)
                return
            following = [] if self.position is None else list(parent)[self.position :]
            parent[key] = copy_value(self.after)
            for sibling in following:
                parent[sibling] = parent.pop(sibling)
        elif isinstance(parent, list) and isinstance(key, int):
            parent[key : key if self.added else key + 1] = [] if self.removed else [copy_value(self.after)]

    def __repr__(self) -> str:
        return f"Change({self.as_json()})"


# A change as scripts read it: {"path", "before", "after"}.
ReportedChange = Annotated[Change, PlainSerializer(Change.as_json)]
