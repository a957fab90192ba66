"""What the search needs of the thing that it searches: a page, a model, or read and write sets."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias

from inspector.model.errors import SiteError
from inspector.races.report import Failure, Move

Schedule: TypeAlias = tuple[str, ...]
# A lane, and the place of one of its operations as it was written.
OperationId: TypeAlias = tuple[str, int]


class Position(NamedTuple):
    # Positions with equal keys have the same future.
    key: Hashable
    # The lanes that can move; none at the end.
    lanes: tuple[str, ...]
    moves: tuple[Move, ...] = ()
    # What the last move broke.
    failures: tuple[Failure, ...] = ()


class SchedulePlayer(Protocol):
    async def play(self, schedule: Schedule) -> Position:
        """Plays the schedule, which is cheapest when it extends the one played before."""


class SearchSpace(Protocol):
    @property
    def lanes(self) -> Sequence[str]: ...

    @property
    def operations(self) -> Sequence[OperationId]: ...

    def players(self) -> Sequence[SchedulePlayer]:
        """Returns as many players as can play at once."""

    def keeping(self, operations: Sequence[OperationId]) -> "SearchSpace | None":
        """Returns a new space with only these operations, or None if they need the others."""


class Stopped(SiteError):
    """The search cannot go on. What it has found so far stands."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass
class Budget:
    most_runs: int = 1000
    most_states: int = 20_000
    runs: int = 0
    states: int = 0
    activity: str = "Starting"
    cancelled: bool = False

    def check(self) -> None:
        if self.cancelled:
            raise Stopped("cancelled", "It was cancelled.")

    def spend_run(self) -> None:
        self.check()
        if self.runs >= self.most_runs:
            raise Stopped("max-runs", f"It reached the bound of {self.most_runs:,} runs (--max-runs).")
        self.runs += 1
