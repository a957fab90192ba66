"""What a replay found."""

from typing import Literal

from pydantic import BaseModel, computed_field

from inspector.model.steps import Step
from inspector.model.text import show_value
from inspector.model.values import MISSING, Json


class Difference(BaseModel):
    """A side that has nothing at the path is MISSING here, and null in JSON."""

    # Numbered as in the recording.
    step: int
    kind: Literal["outcome", "result", "state", "tools", "parity"]
    path: str
    recorded: Json = MISSING
    actual: Json = MISSING
    # Why a step could not be made, or what the screen should have shown.
    detail: str = ""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def message(self) -> str:
        sides = f"{self.path} was {show_value(self.recorded)}, and is now {show_value(self.actual)}."
        return f"{sides} {self.detail}".rstrip()

    def as_json(self) -> dict[str, Json]:
        sides = {"recorded": self.recorded, "actual": self.actual}
        return self.model_dump(mode="json") | {
            side: None for side, value in sides.items() if value is MISSING
        }


class StepPair(BaseModel):
    recorded: Step
    # None if it was not reached, or could not be made.
    actual: Step | None = None
    differences: list[Difference] = []

    @property
    def verdict(self) -> Literal["same", "different", "not run"]:
        return "different" if self.differences else "not run" if self.actual is None else "same"

    def as_json(self) -> dict[str, Json]:
        return {
            "step": self.recorded.number,
            "actual_step": self.actual and self.actual.number,
            "actor": self.recorded.actor,
            "label": self.recorded.label,
            "verdict": self.verdict,
            "differences": [difference.as_json() for difference in self.differences],
        }


class ReplayReport(BaseModel):
    # The page's load, each call and person's step, and any step of the page's own that differs.
    pairs: list[StepPair] = []
    first_difference: Difference | None = None
    # State that was different before the first step. It counts only once a step changes it.
    began_differently: list[Difference] = []
    # Each recorded random id, with the one that stood for it.
    new_ids: dict[str, str] = {}
    # Paths that were not compared, because they are muted or the page keeps changing them by itself.
    ignored: list[str] = []

    @property
    def same(self) -> bool:
        return self.first_difference is None

    def as_json(self) -> dict[str, Json]:
        return {
            "same": self.same,
            "first_difference": self.first_difference and self.first_difference.as_json(),
            "steps": [pair.as_json() for pair in self.pairs],
            "began_differently": [difference.as_json() for difference in self.began_differently],
            "new_ids": self.new_ids,
            "ignored": self.ignored,
        }
