"""Judges a write that began after another lane had changed what it read."""

from typing import NamedTuple

from inspector.races.live.list_positions import items_compared, wrong_item
from inspector.races.live.page_run import LaneStep, PageRun
from inspector.races.live.read_dependencies import ReadDependencies, ToolAnswer, WordPosition, discrepancies
from inspector.races.live.wiped_work import things_made
from inspector.races.report import Discrepancy, Failure
from inspector.races.search_space import OperationId


class OutdatedRead(NamedTuple):
    read: OperationId
    dependency: ReadDependencies
    believed: ToolAnswer
    now: ToolAnswer
    # The words that the write rests on, and that another lane changed.
    stale: set[WordPosition]


def judge_write(
    run: PageRun, write: LaneStep, usual: LaneStep | None, outdated: OutdatedRead
) -> Failure | None:
    """The write has been accepted. `usual` is an undisturbed run of it."""
    operation, dependency, believed, now, stale = outdated
    read = run.steps[operation]
    for position in dependency.positions:
        if usual and wrong_item(write, usual, position, believed.value, now.value):
            values = [items_compared(position, believed.shown, now.shown)]
            ending = "landed on another item, since {{overwrite}} had changed the list that {} answered"
            return stale_commit(run, read, write, values, ending=ending, evident=True)
    if not stale:
        return None
    evident = dependency.brings_a_receipt(write, believed, now) and not things_made(read, write)
    if dependency.items_left(believed, now):
        others = [each for each in run.steps.values() if each.lane != write.lane and each.began > read.began]
        evident = any(write.writes.restores(each.writes) for each in others)
        if not (evident or dependency.uses_up):
            # A filter hides an item without changing it, and the write still found the one that it meant.
            return None
    return stale_commit(run, read, write, discrepancies(stale, believed, now), evident=evident)


def stale_commit(
    run: PageRun,
    read: LaneStep,
    write: LaneStep,
    values: list[Discrepancy],
    *,
    ending: str = "was accepted although {{overwrite}} had changed what {} answered",
    evident: bool = False,
) -> Failure:
    reader, writer = read.written.operand, write.written.operand
    return Failure(
        kind="stale-commit",
        name=f"{writer} after {reader}",
        message=run.redactor.scrub(f"{writer} {ending.format(reader)}."),
        values=values,
        read=read.operation,
        commit=write.operation,
        evident=evident,
    )
