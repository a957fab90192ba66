"""Judges a schedule that cut into a step by the ways in which orders of whole steps end."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from inspector.model.values import Json
from inspector.races.live.calibration import Dependencies
from inspector.races.live.page_run import LaneStep, PageRun
from inspector.races.live.read_dependencies import ToolAnswer, answer_given, discrepancies, stale_commit
from inspector.races.live.state_fingerprint import contents, data_of, differences
from inspector.races.report import Discrepancy, Failure
from inspector.races.search_space import OperationId

_MOST_VALUES_SHOWN = 8


class SerialEndings:
    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._shown: dict[bytes, Json] = {}
        # By ending and read, the answers that have led to it.
        self._answers: dict[tuple[bytes, OperationId], list[ToolAnswer]] = defaultdict(list)

    def add(self, run: PageRun) -> None:
        ending = _ending(run)
        self._shown[ending] = _shown_ending(run)
        for read in {read for reads in self._dependencies.values() for read in reads} & run.steps.keys():
            self._answers[ending, read].append(answer_given(run, run.steps[read]))

    def failures(self, run: PageRun, cut: LaneStep) -> list[Failure]:
        ending = _ending(run)
        if ending in self._shown:
            return list(self._overtaken_writes(run, ending))
        return [_lost_update(run, cut, list(self._shown.values()))]

    def _overtaken_writes(self, run: PageRun, ending: bytes) -> Iterator[Failure]:
        """A write that checks and then waits ends as if it had been given another answer."""
        for write in run.steps.values():
            if not (write.overlapped and write.accepted and write.wrote):
                continue
            for operation, dependency in self._dependencies.get(write.operation, {}).items():
                read, fitting = run.steps.get(operation), self._answers.get((ending, operation))
                if read is None or read.overlapped or not read.accepted or not fitting:
                    continue
                believed = answer_given(run, read)
                if any(contents(each.value) == contents(believed.value) for each in fitting):
                    continue
                nearest = min(fitting, key=lambda each: len(dependency.outdated(believed, each)))
                if positions := dependency.outdated(believed, nearest):
                    values = discrepancies(positions, believed, nearest)
                    yield stale_commit(run, read, write.operation, write.written.operand, values)


def is_excused(run: PageRun) -> bool:
    """A step that was refused while it overlapped another has told its caller: nothing is lost unseen."""
    return any(step.overlapped and step.ended and not step.accepted for step in run.steps.values())


def cut_step(run: PageRun) -> LaneStep | None:
    """Returns the last step to go on after another lane had moved in the middle of it."""
    resumed = [now for before, now in pairwise(run.moves) if now.part and before.lane != now.lane]
    return run.steps[resumed[-1].operation] if resumed else None


def _ending(run: PageRun) -> bytes:
    return contents(data_of(run.steady_state))


def _shown_ending(run: PageRun) -> Json:
    return run.redactor.redact_state(data_of(run.steady_state))


def _lost_update(run: PageRun, cut: LaneStep, right: list[Json]) -> Failure:
    ending = _shown_ending(run)
    nearest = min((differences(each, ending) for each in right), key=len)
    label = run.redactor.scrub(cut.written.label)
    return Failure(
        kind="lost-update",
        name="no order of whole steps ends this way",
        message=f"{{overwrite}} ran while {label} was waiting, and the page ended in a state that no order "
        "of whole steps reaches.",
        values=[
            Discrepancy(path=change.path, believed=change.before, actual=change.after)
            for change in nearest[:_MOST_VALUES_SHOWN]
        ],
        read=cut.operation,
        commit=cut.operation,
    )
