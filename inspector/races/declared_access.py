"""The quick analysis: races that follow from what each operation says that it reads and writes."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from inspector.model.errors import InputError, did_you_mean
from inspector.races.python_model import Model, Operation, State
from inspector.races.report import Failure, Move


@dataclass(frozen=True)
class Access:
    """Declares one operation by one actor. A path covers all that lies below it."""

    name: str
    actor: str
    reads: Collection[str] = ()
    writes: Collection[str] = ()
    guarded: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.reads, str) or isinstance(self.writes, str):
            raise InputError(f"The reads and writes of {self.name} are lists of paths.")


class _AccessModel(Model):
    def __post_init__(self) -> None:
        super().__post_init__()
        # Set here, so that an operation that shrinking has dropped holds up no other.
        object.__setattr__(self, "state", self.state | {"_waiting": {each.name for each in self.operations}})

    def failures(self, state: State, move: Move, *, final: bool) -> list[Failure]:
        if not (move.part and (paths := state["_stale"].get(move.lane))):
            return []
        message = f"{move.lane} commits although {{overwrite}} wrote {', '.join(paths)} after it was read."
        place = move.operation
        return [Failure(kind="stale-commit", name=move.lane, message=message, read=place, commit=place)]


def from_access(accesses: Sequence[Access], *, guarded: Iterable[str] = ()) -> Model:
    """Each actor's operations keep their order. `guarded` names those to treat as if they had a guard."""
    guarded, known = set(guarded), {access.name for access in accesses}
    for name in sorted(guarded - known):
        raise InputError(f"There is no operation {name!r} to guard.{did_you_mean(name, known)}")
    operations: list[Operation] = []
    uses: Counter[str] = Counter()
    for access in accesses:
        uses[access.name] += 1
        name = access.name if uses[access.name] == 1 else f"{access.name} #{uses[access.name]}"
        operations.append(_operation(name, access, access.guarded or access.name in guarded, operations))
    return _AccessModel({"writes": {}, "_open": {}, "_stale": {}}, operations)


def _operation(name: str, access: Access, guarded: bool, earlier: list[Operation]) -> Operation:
    own_earlier = {operation.name for operation in earlier if operation.actor == access.actor}

    def is_next(state: State) -> bool:
        return own_earlier.isdisjoint(state["_waiting"])

    def read(state: State) -> None:
        state["_open"][name] = {"actor": access.actor, "reads": tuple(access.reads), "overwritten": set()}

    def commit(state: State) -> bool:
        overwritten = state["_open"].pop(name)["overwritten"]
        state["_waiting"].discard(name)
        if overwritten and access.writes:
            if guarded:
                return False
            state["_stale"][name] = sorted(overwritten)
        for path in access.writes:
            state["writes"][path] = state["writes"].get(path, 0) + 1
            for other in state["_open"].values():
                if other["actor"] != access.actor:
                    other["overwritten"] |= {each for each in other["reads"] if _overlap(each, path)}
        return True

    return Operation(name, access.actor, [read, commit], is_next)


def _overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return longer == shorter or longer.startswith((f"{shorter}.", f"{shorter}["))
