"""A step is one cause and all that followed from it: a call, a gesture, or something that the page did."""

from typing import Literal, TypeAlias

from pydantic import BaseModel

from inspector.model.calls import Outcome

Actor: TypeAlias = Literal["human", "agent", "page"]


class Step(BaseModel):
    """The summary that a timeline shows. The step's events hold the rest."""

    # Counted from 1, without gaps.
    number: int
    actor: Actor
    # The kind of the event that opened it.
    kind: str
    label: str
    # A call's outcome. Other steps are `completed`, `rejected` (the app refused) or `failed` (an error).
    status: Outcome = "completed"
    # Seconds since the recording began.
    start: float
    end: float
    # The log position that shows the page as this step left it.
    last_event: int = 0
    # Before any that cancel each other are dropped.
    change_count: int = 0
    # The screen began to disagree with the state here.
    mismatch: bool = False
    # The page did this by itself, and only to values that it keeps changing, such as a clock.
    noise: bool = False
    note: str = ""
    # How many uncaught errors, console errors and failed requests it has.
    problems: int = 0
    # Work that it started outlasted the wait for it, and has not finished since.
    unfinished: bool = False


class StepFilter(BaseModel):
    text: str = ""
    actors: list[Actor] = []
    statuses: list[Outcome] = []
    kinds: list[str] = []
    only_changes: bool = False
    only_mismatches: bool = False
    # It did not succeed, or something went wrong in the page during it.
    only_problems: bool = False
    hide_noise: bool = False
