"""Which earlier answers a call rests on, and whether they would still be the same."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from inspector.analysis.tool_results import unwrap
from inspector.model.errors import InputError
from inspector.model.paths import Segments, format_path, leaves, plain_segments, value_at
from inspector.model.values import Json
from inspector.races.live.page_run import LaneStep, PageRun
from inspector.races.live.run_variance import WORD
from inspector.races.loading import names_saved
from inspector.races.report import Discrepancy, Failure
from inspector.races.search_space import OperationId
from inspector.scenarios.references import references_in, shown_at

# A path into an answer, and the place of a word in the text there.
WordPosition: TypeAlias = tuple[Segments, int]
# Asked while another call is paused, a read may be queued behind it for good.
_PATIENCE_SECONDS = 2.0
_MOST_VALUES_SHOWN = 8


class ToolAnswer(NamedTuple):
    value: Json
    shown: Json
    refused: bool = False

    @property
    def words(self) -> dict[WordPosition, str]:
        """Splits the answer into words, so that a counter in a sentence does not hide an amount."""
        return {
            (path, at): word
            for path, leaf in leaves(self.value)
            for at, word in enumerate(str(leaf).split() or [""])
        }

    def differs_from(self, other: "ToolAnswer") -> set[WordPosition]:
        ours, theirs = self.words, other.words
        return {
            position for position in ours.keys() | theirs.keys() if ours.get(position) != theirs.get(position)
        }


@dataclass
class ReadDependencies:
    """Says how one call depends on one earlier call of its lane."""

    # The parts of the answer that the arguments refer to. Empty if they only repeat what was read.
    parts: list[Segments]
    # What differs when the read is made twice in a row.
    varying: set[WordPosition] = field(default_factory=set)
    # What the write itself changes in the answer.
    touched: set[WordPosition] = field(default_factory=set)
    before_write: ToolAnswer | None = None

    def outdated(self, believed: ToolAnswer, now: ToolAnswer) -> set[WordPosition]:
        positions = believed.differs_from(now) - self.varying
        if not self.parts:
            # A number that both lanes add to is a counter, and counting on from a newer value is right.
            words = believed.words
            return {
                s for s in positions if s not in self.touched or not words.get(s, "").lstrip("-").isdigit()
            }
        gone = [part for part in self.parts if not _still_listed(believed.value, now.value, part)]
        return {position for position in positions if any(position[0][: len(part)] == part for part in gone)}


def _still_listed(believed: Json, now: Json, part: Segments) -> bool:
    items = value_at(now, part[:-1])
    return bool(part) and isinstance(items, list) and value_at(believed, part) in items


def possible_dependency(write: LaneStep, read: LaneStep, later: list[LaneStep]) -> ReadDependencies | None:
    """`later` are the lane's steps between the two."""
    step = write.written
    if not (step.call and read.written.call) or write.read_only:
        return None
    names = names_saved(read.written).difference(*(names_saved(each.written) for each in later))
    paths = [plain_segments(found.path) or () for _, found in references_in(step.args) if found.name in names]
    if paths:
        return ReadDependencies([_item_around(path) for path in paths])
    only_reads = read.read_only or bool(names) or not read.wrote
    same_tool = [each for each in (*later, write) if each.written.call == read.written.call]
    known = {word for _, leaf in leaves([read.args, read.result]) for word in WORD.findall(str(leaf))}
    adds_nothing = all(set(WORD.findall(str(leaf))) <= known for _, leaf in leaves(write.args))
    return ReadDependencies([]) if read.accepted and only_reads and adds_nothing and not same_tool else None


def _item_around(path: Segments) -> Segments:
    """To take an id from a list is to rely on that item, and not on the rest of the list."""
    return path[: max((at + 1 for at, key in enumerate(path) if isinstance(key, int)), default=0)]


def answer_given(run: PageRun, read: LaneStep) -> ToolAnswer:
    return ToolAnswer(run.variance.mask(read.result, "result"), read.call and unwrap(read.call.result))


async def ask_again(run: PageRun, read: LaneStep) -> ToolAnswer | None:
    """Repeats a read, and returns None if the tool has gone or does not answer."""
    inspector, step = run.inspector, read.written
    name = run.executor.scope.resolve_text(step.operand)
    if not any(tool.name == name for tool in inspector.tools):
        return None
    await run.scheduler.move(None)
    with suppress(InputError):
        timeout = _PATIENCE_SECONDS if run.paused else None
        call = await inspector.call(
            name, read.args, frame=step.frame, force=True, submit=step.submit, timeout=timeout
        )
        if call.outcome in ("completed", "rejected", "failed"):
            real = run.answer_of(unwrap(inspector.real_result(call.step)))
            return ToolAnswer(
                run.variance.mask(real, "result"), unwrap(call.result) or call.error, not call.ok
            )
    return None


def discrepancies(positions: set[WordPosition], believed: ToolAnswer, now: ToolAnswer) -> list[Discrepancy]:
    if now.refused:
        return [Discrepancy(path="result", believed=believed.shown, actual=now.shown)]
    paths = dict.fromkeys(position[0] for position in (*believed.words, *now.words) if position in positions)
    return [
        Discrepancy(
            path=format_path(path) or "result",
            believed=shown_at(believed.shown, path),
            actual=shown_at(now.shown, path),
        )
        for path in list(paths)[:_MOST_VALUES_SHOWN]
    ]


def stale_commit(
    run: PageRun, read: LaneStep, write: OperationId, writer: Json, values: list[Discrepancy]
) -> Failure:
    reader = read.written.operand
    message = f"{writer} was accepted although {{overwrite}} had changed what {reader} answered."
    return Failure(
        kind="stale-commit",
        name=f"{writer} after {reader}",
        message=run.redactor.scrub(message),
        values=values,
        read=read.operation,
        commit=write,
    )
