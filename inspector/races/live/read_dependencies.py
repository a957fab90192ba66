"""Which earlier answers a call rests on, and whether they would still be the same."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from inspector.analysis.random_ids import names_an_id
from inspector.analysis.tool_results import unwrap
from inspector.model.errors import InputError
from inspector.model.paths import Segments, format_path, leaves, plain_segments, value_at
from inspector.model.values import Json, same_value
from inspector.races.live.list_positions import ListPosition, positions_named
from inspector.races.live.page_run import LaneStep, PageRun
from inspector.races.live.run_variance import WORD
from inspector.races.live.step_writes import place_of
from inspector.races.loading import names_saved
from inspector.races.report import Discrepancy
from inspector.scenarios.references import references_in, shown_at

# A path into an answer, and the place of a word in the text there.
WordPosition: TypeAlias = tuple[Segments, int]
# Asked while another call is paused, a read may be queued behind it for good.
_PATIENCE_SECONDS = 2.0
_MOST_VALUES_SHOWN = 8


class ToolAnswer(NamedTuple):
    # Without what differs from run to run, without secrets, and as it came.
    value: Json
    shown: Json
    real: Json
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

    # The values of the answer that the arguments refer to, or take from one of its lists.
    taken: list[Segments] = field(default_factory=list)
    # The arguments hold nothing that was not read.
    repeats: bool = False
    # The items that a number among the arguments may point at.
    positions: list[ListPosition] = field(default_factory=list)
    # What differs when the read is made twice in a row.
    varying: set[WordPosition] = field(default_factory=set)
    # What the write itself changes in the answer.
    touched: set[WordPosition] = field(default_factory=set)
    before_write: ToolAnswer | None = None
    # Each read hands out a new value for the write to bring back.
    has_token: bool = False
    # The write takes its item off the list, as a booking does with a free seat.
    uses_up: bool = False

    @property
    def is_real(self) -> bool:
        return bool(self.taken or self.positions or (self.repeats and self.touched))

    def note_repeat(self, once: ToolAnswer, twice: ToolAnswer) -> None:
        self.varying, self.before_write = once.differs_from(twice), twice
        self.has_token = any(value_at(once.real, at) != value_at(twice.real, at) for at in self.taken)

    def note_write(self, before: ToolAnswer, after: ToolAnswer | None) -> None:
        self.touched = (set(before.words) if after is None else before.differs_from(after)) - self.varying
        self.uses_up = after is not None and self.items_left(before, after)

    def outdated(self, believed: ToolAnswer, now: ToolAnswer) -> set[WordPosition]:
        positions = believed.differs_from(now) - self.varying
        if self.taken:
            parts = map(_item_around, self.taken)
            gone = [part for part in parts if not _still_listed(believed.value, now.value, part)]
            return {each for each in positions if any(each[0][: len(part)] == part for part in gone)}
        if not (self.repeats and self.touched):
            return set()
        # A number that both lanes add to is a counter, and counting on from a newer value is right.
        words = believed.words
        return {s for s in positions if s not in self.touched or not words.get(s, "").lstrip("-").isdigit()}

    def moved(self, believed: ToolAnswer, now: ToolAnswer) -> bool:
        return any(each.item_in(believed.value) != each.item_in(now.value) for each in self.positions)

    def items_left(self, believed: ToolAnswer, now: ToolAnswer) -> bool:
        """Tells whether all that was taken came from lists, and is in them no longer."""
        listed = [(place_of(path), leaf) for path, leaf in leaves(now.real)]
        return bool(self.taken) and all(
            _item_around(path) and (place_of(path), value_at(believed.real, path)) not in listed
            for path in self.taken
        )

    def brings_a_receipt(self, write: LaneStep, believed: ToolAnswer, now: ToolAnswer) -> bool:
        """Tells whether the page asked for proof of what was read, a token or a version, and ignored it."""
        written = WORD.findall(str([change.after for change in write.writes.changes]))
        for path in self.taken:
            old, new = value_at(believed.real, path), value_at(now.real, path)
            counts_up = type(old) is int and type(new) is int and old < new and str(old) not in written
            if counts_up and path and not _item_around(path) and not names_an_id(str(path[-1])):
                return True
        return self.has_token


def _still_listed(believed: Json, now: Json, part: Segments) -> bool:
    items = value_at(now, part[:-1])
    return bool(part) and isinstance(items, list) and value_at(believed, part) in items


def possible_dependency(
    run: PageRun, write: LaneStep, read: LaneStep, later: list[LaneStep]
) -> ReadDependencies | None:
    """`later` are the lane's steps between the two."""
    step = write.written
    if not (step.call and read.written.call) or write.read_only:
        return None
    names = names_saved(read.written).difference(*(names_saved(each.written) for each in later))
    paths = [plain_segments(found.path) or () for _, found in references_in(step.args) if found.name in names]
    positions = positions_named(write.args, run.answer(read))
    if paths:
        return ReadDependencies(paths, positions=positions)
    only_reads = read.read_only or bool(names) or not read.wrote
    same_tool = [each for each in (*later, write) if each.written.call == read.written.call]
    if not (read.accepted and only_reads) or same_tool:
        return None
    known = {word for _, leaf in leaves([read.args, read.result]) for word in WORD.findall(str(leaf))}
    repeats = all(set(WORD.findall(str(leaf))) <= known for _, leaf in leaves(write.args))
    if not (repeats or positions):
        return None
    return ReadDependencies(_listed_once(write.args, read.result) if repeats else [], repeats, positions)


def _listed_once(args: Json, answer: Json) -> list[Segments]:
    """An argument that only one item of a list holds names that item, as a reference to it would."""
    listed = [(path, leaf) for path, leaf in leaves(answer) if _item_around(path)]
    found = [[path for path, leaf in listed if same_value(leaf, argument)] for _, argument in leaves(args)]
    return [paths[0] for paths in found if len(set(map(_item_around, paths))) == 1]


def _item_around(path: Segments) -> Segments:
    """To take an id from a list is to rely on that item, and not on the rest of the list."""
    return path[: max((at + 1 for at, key in enumerate(path) if isinstance(key, int)), default=0)]


def answer_given(run: PageRun, read: LaneStep) -> ToolAnswer:
    return ToolAnswer(run.answer(read), read.call and unwrap(read.call.result), read.result)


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
            shown = unwrap(call.result) or call.error
            return ToolAnswer(run.variance.mask(real, "result"), shown, real, not call.ok)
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
