"""Judges a schedule that cut into a step by how orders of whole steps end, and by what they answer."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from inspector.model.paths import leaves
from inspector.model.roots import kind_of
from inspector.model.values import Json
from inspector.races.live.calibration import Dependencies
from inspector.races.live.learned_refusals import is_in_form
from inspector.races.live.page_run import LaneStep, PageRun
from inspector.races.live.read_dependencies import ToolAnswer, answer_given, discrepancies
from inspector.races.live.run_variance import WORD
from inspector.races.live.stale_commits import stale_commit
from inspector.races.live.state_fingerprint import contents, data_of, differences
from inspector.races.live.step_writes import overlap
from inspector.races.report import Discrepancy, Failure
from inspector.races.search_space import OperationId

_MOST_VALUES_SHOWN = 8


class SerialEndings:
    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._shown: dict[bytes, Json] = {}
        # By ending and read, the answers that have led to it.
        self._answers: dict[tuple[bytes, OperationId], list[ToolAnswer]] = defaultdict(list)
        # By call, a run of it for each answer that it has given.
        self._calls: dict[OperationId, dict[bytes, LaneStep]] = defaultdict(dict)

    def add_answer(self, run: PageRun, step: LaneStep) -> None:
        if step.call and step.accepted:
            self._calls[step.operation].setdefault(contents(run.answer(step)), step)

    def wrong_answer(self, run: PageRun, step: LaneStep) -> Failure | None:
        """An answer with words of its own is the tool's way to refuse, or to say what it found."""
        right = self._calls[step.operation]
        alike = [each for each in right.values() if is_in_form(run, step, each)]
        if not alike or contents(run.answer(step)) in right:
            return None
        given = answer_given(run, step)
        nearest = min((answer_given(run, each) for each in alike), key=lambda a: len(a.differs_from(given)))
        tool = run.redactor.scrub(step.written.operand)
        return Failure(
            kind="wrong-answer",
            name=f"the answer of {tool}",
            message=f"{{overwrite}} ran while {tool} was waiting, and {tool} gave an answer that no order of "
            "whole steps gives.",
            values=discrepancies(nearest.differs_from(given), nearest, given),
            read=step.operation,
            commit=step.operation,
        )

    def holds_others_data(self, run: PageRun, step: LaneStep) -> bool:
        """Tells whether what is new in an answer is what another lane wrote, and so is no stopwatch."""
        right = _tokens([run.answer(each) for each in self._calls[step.operation].values()])
        others = [each for each in run.steps.values() if each.lane != step.lane]
        theirs = _tokens([change.after for each in others for change in each.writes.changes])
        return any(len(token) > 1 for token in (_tokens(run.answer(step)) - right) & theirs)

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
            if not (write.overlapped and write.wrote and not write.refused):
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
                    yield stale_commit(run, read, write, values)


def is_excused(run: PageRun) -> bool:
    """A step that was refused while it overlapped another has told its caller: nothing is lost unseen."""
    return any(step.overlapped and step.refused for step in run.steps.values())


def cut_step(run: PageRun) -> LaneStep | None:
    """Returns the last step to go on after another lane had moved in the middle of it."""
    resumed = [now for before, now in pairwise(run.moves) if now.part and before.lane != now.lane]
    return run.steps[resumed[-1].operation] if resumed else None


def _tokens(value: Json) -> set[str]:
    return {token for _, leaf in leaves(value) for token in WORD.findall(str(leaf))}


def _ending(run: PageRun) -> bytes:
    return contents(data_of(run.variance.mask(run.state)))


def _shown_ending(run: PageRun) -> Json:
    return run.redactor.redact_state(data_of(run.variance.mask(run.state)))


def _lost_update(run: PageRun, cut: LaneStep, right: list[Json]) -> Failure:
    ending = _shown_ending(run)
    against_each = [differences(each, ending) for each in right]
    nearest = min(against_each, key=len)
    # A mixture of two right endings may only mean that each value kept its last writer's.
    never_right = {change.segments for change in nearest if kind_of(change.segments) != "style"}
    for changes in against_each:
        never_right = overlap(never_right, (change.segments for change in changes))
    # A page that ignores a person while it is busy has locked them out, and may mean to.
    ignored = any(step.overlapped and not step.call and not step.changed for step in run.steps.values())
    nearest.sort(key=lambda change: change.segments not in never_right)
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
        evident=bool(never_right) and not ignored,
    )
