"""An application written as Python: operations of atomic steps on one state, and invariants."""

import asyncio
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from inspector.analysis.diff import diff
from inspector.model.errors import InputError
from inspector.races.report import Failure, Move, Report
from inspector.races.search import search
from inspector.races.search_space import Budget, OperationId, Position, Schedule

State: TypeAlias = dict[str, Any]
Check: TypeAlias = Callable[[State], object]


@dataclass(frozen=True)
class Operation:
    name: str
    actor: str
    # Each changes the state in place. One that returns False ends the operation early.
    steps: Sequence[Callable[[State], object]]
    # Whether it can start. By default, at any time.
    when: Check | None = None


@dataclass(frozen=True)
class Model:
    # Dicts, lists, sets and hashable values.
    state: State
    operations: Sequence[Operation]
    # By name, what must hold in final states, and what must hold after every step.
    invariants: Mapping[str, Check] = field(default_factory=dict)
    always: Mapping[str, Check] = field(default_factory=dict)

    def __post_init__(self) -> None:
        names = [operation.name for operation in self.operations]
        if not names or len(set(names)) < len(names):
            raise InputError("A model needs operations, each with a name of its own.")
        for operation in self.operations:
            if not operation.steps:
                raise InputError(f"The operation {operation.name} has no steps.")

    def failures(self, state: State, move: Move, *, final: bool) -> list[Failure]:
        checks = [*self.always.items(), *(self.invariants.items() if final else ())]
        return [
            Failure(kind="invariant", name=name, message=f"“{name}” does not hold.")
            for name, holds in checks
            if not holds(state)
        ]


def explore(model: Model, *, merge: bool = True, max_states: int = Budget.most_states) -> Report:
    """Searches every interleaving of the model's steps."""
    # On a thread of its own, since the caller's may be running a loop already.
    with ThreadPoolExecutor(1) as thread:
        budget = Budget(most_states=max_states)
        return thread.submit(asyncio.run, search(_ModelSearchSpace(model), budget, merge=merge)).result()


class _Frame(NamedTuple):
    state: State
    done: dict[str, int]
    position: Position


class _ModelSearchSpace:
    """Each operation is a lane. It is its own player, since going back costs it nothing."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._by_name = {operation.name: operation for operation in model.operations}
        self.lanes = list(self._by_name)
        self.operations = [(name, 0) for name in self.lanes]
        self._frames = [self._frame(deepcopy(model.state), dict.fromkeys(self.lanes, 0), ())]

    def players(self) -> list["_ModelSearchSpace"]:
        return [self]

    def keeping(self, operations: Sequence[OperationId]) -> "_ModelSearchSpace":
        kept = [self._by_name[name] for name, _ in operations]
        return _ModelSearchSpace(replace(self._model, operations=kept))

    async def play(self, schedule: Schedule) -> Position:
        before = zip(schedule, self._frames[-1].position.moves, strict=False)
        shared = next((at for at, (lane, move) in enumerate(before) if lane != move.lane), len(schedule))
        del self._frames[shared + 1 :]
        for lane in schedule[len(self._frames) - 1 :]:
            self._frames.append(self._advance(self._frames[-1], self._by_name[lane]))
        return self._frames[-1].position

    def _advance(self, frame: _Frame, operation: Operation) -> _Frame:
        state, part = deepcopy(frame.state), frame.done[operation.name]
        ends_early = operation.steps[part](state) is False
        move = Move(
            lane=operation.name,
            index=0,
            part=part,
            label=f"{operation.name} by {operation.actor}",
            outcome="rejected" if ends_early else None,
            changes=[change for change in diff(frame.state, state) if str(change.segments[0])[:1] != "_"],
        )
        done = frame.done | {operation.name: len(operation.steps) if ends_early else part + 1}
        return self._frame(state, done, (*frame.position.moves, move))

    def _frame(self, state: State, done: dict[str, int], moves: tuple[Move, ...]) -> _Frame:
        lanes = tuple(
            name
            for name, operation in self._by_name.items()
            if done[name] < len(operation.steps)
            and (done[name] or operation.when is None or operation.when(state))
        )
        failures = self._model.failures(state, moves[-1], final=not lanes) if moves else []
        key = _frozen(state), tuple(done.values())
        return _Frame(state, done, Position(key, lanes, moves, tuple(failures)))


def _frozen(value: Any) -> Hashable:
    if isinstance(value, dict):
        return dict, frozenset((key, _frozen(member)) for key, member in value.items())
    if isinstance(value, list | tuple):
        return type(value), tuple(map(_frozen, value))
    if isinstance(value, set):
        return set, frozenset(value)
    if not isinstance(value, Hashable):
        raise InputError(f"A model's state cannot hold a {type(value).__name__}, which is not hashable.")
    return type(value), value
