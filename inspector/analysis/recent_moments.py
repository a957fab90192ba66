"""Reads the last stretch of a recording as the moments between which values are compared."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from inspector.analysis.agreement import Moment
from inspector.analysis.tool_results import unwrap
from inspector.model.events import CallEnded, CallStarted
from inspector.model.roots import roots_of
from inspector.model.steps import Step, StepFilter
from inspector.model.text import shorten
from inspector.model.values import Json
from inspector.recording.reader import Recording
from inspector.recording.snapshot import Snapshot

ANSWERS = "answers"
LEADING_ROOTS = [*roots_of("store", "server", "storage", "component"), ANSWERS]
MOST_MOMENTS = 30
_MOST_STEPS = 120
_STEPS_SEARCHED = 20_000
_MOST_READS = 8
_ACTIONS = StepFilter(kinds=["call", "gesture"])
_CHANGES = StepFilter(only_changes=True, hide_noise=True)


class _Mark(NamedTuple):
    position: int
    # The read calls whose answers describe the page as it was there, each with its name and its step.
    reads: tuple[tuple[str, int], ...] = ()


class RecentMoments:
    """Keeps what it has measured, so that a new step costs one moment. A rewritten log needs a new one."""

    def __init__(self) -> None:
        self._moments: dict[_Mark, Moment] = {}

    def until(self, recording: Recording, step: Step, page: Snapshot) -> list[Moment]:
        """`page` is the snapshot at the step."""
        kept: dict[_Mark, Moment] = {}
        earlier: Moment | None = None
        for mark in _marks(recording, step, page):
            moment = self._moments.get(mark)
            if moment is None or (earlier is not None and moment.earlier is not earlier):
                state = (
                    page if mark.position == step.last_event else recording.snapshot_at(mark.position)
                ).state
                moment = moment_of(state | _answers(recording, mark), earlier)
            if earlier is None:
                # Or the chain would hold every moment that there ever was.
                moment.earlier = None
            else:
                # Its measures are bounded, and its state is not.
                earlier.state = dict.fromkeys(earlier.state)
            kept[mark] = earlier = moment
        self._moments = kept
        return list(kept.values())


def moment_of(state: Mapping[str, Json], earlier: Moment | None) -> Moment:
    """A root that has not changed is given as the same object, which spares measuring it again."""
    before = earlier.state if earlier else {}
    roots = [root for root in (*LEADING_ROOTS, "ui") if state.get(root) is not None]
    return Moment({r: before[r] if before.get(r) == state[r] else state[r] for r in roots}, earlier)


def is_busy(step: Step) -> bool:
    return step.unfinished or step.status in ("running", "waiting")


def _marks(recording: Recording, last: Step, page: Snapshot) -> list[_Mark]:
    span = max(1, last.number - _STEPS_SEARCHED), last.number
    found = {number for wanted in (_ACTIONS, _CHANGES) for number in recording.find_steps(wanted, *span)}
    steps = [each for each in map(recording.step, sorted(found)[-_MOST_STEPS:]) if not is_busy(each)]
    steps = sorted((each for each in steps if each.last_event <= last.last_event), key=lambda s: s.last_event)
    reads = _read_calls(recording, steps, page)
    marks: list[_Mark] = []
    for step in steps:
        name = reads.get(step.number)
        if name is None or step.change_count or not marks:
            marks.append(_Mark(step.last_event))
        if name is not None:
            marks[-1] = _Mark(marks[-1].position, (*marks[-1].reads, (name, step.number))[-_MOST_READS:])
    if not steps or steps[-1].number != last.number:
        # An answer outlasts the tick of a clock, but not a step that is under way.
        marks.append(_Mark(last.last_event, marks[-1].reads if marks and not is_busy(last) else ()))
    return list(dict.fromkeys(marks))[-MOST_MOMENTS:]


def _read_calls(recording: Recording, steps: list[Step], page: Snapshot) -> dict[int, str]:
    wanted = {each.number for each in steps if each.kind == "call" and each.status == "completed"}
    reading = {tool.name for tool in page.tools.values() if tool.read_only}
    names: dict[int, str] = {}
    if wanted and reading:
        first = min(wanted)
        for _, number, _, call in recording.entries(["call"], until=steps[-1].last_event, backwards=True):
            if number < first:
                break
            if number in wanted and isinstance(call, CallStarted) and call.tool in reading:
                # Other arguments ask another question.
                asked = f" {json.dumps(call.args, sort_keys=True, ensure_ascii=False)}" if call.args else ""
                names[number] = shorten(call.tool + asked, 200)
    return names


def _answers(recording: Recording, mark: _Mark) -> dict[str, Json]:
    answers = {
        name: unwrap(event.result)
        for name, step in dict(mark.reads).items()
        for event in recording.events_of(step)
        if isinstance(event, CallEnded)
    }
    return {ANSWERS: answers} if answers else {}
