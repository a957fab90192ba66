"""Compares the new run with the recording, one interval of the two logs at a time."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice

from inspector.analysis.timestamps import TimeRange, TimeShift
from inspector.analysis.tool_results import unwrap
from inspector.model.calls import Call
from inspector.model.changes import Change
from inspector.model.events import CallEnded, Transition
from inspector.model.parity import ParityRow
from inspector.model.paths import PathPatterns, Segments, format_path, plain_segments
from inspector.model.roots import kind_of, root_rank
from inspector.model.steps import StepFilter
from inspector.model.text import show_value
from inspector.model.values import MISSING
from inspector.recording.reader import Recording
from inspector.replay.equivalence import Equivalence
from inspector.replay.recorded_actions import VIEW_ROOTS, LogCursor, LogInterval
from inspector.replay.report import Difference
from inspector.replay.state_comparison import EVERYTHING, StateComparison, Touched
from inspector.replay.url_mapping import UrlMapping, first_url

MOST_DIFFERENCES = 20


class RunComparison:
    """Compares where each run stands, at the places that either has changed since they last agreed.

    So it does not matter how many transitions a change took, or which step got the credit for it.
    """

    def __init__(self, recorded: Recording, actual: Recording, mute: list[str]) -> None:
        self.recorded, self.actual = LogCursor(recorded), LogCursor(actual)
        self.recorded_interval, self._actual_interval = LogInterval(), LogInterval()
        # Each step of the new recording, with the recorded step that it repeats.
        self.repeats: dict[int, int] = {}
        self.ignored: set[str] = set()
        self._recording, self._live = recorded, actual
        began = recorded.info.started
        self._recorded_span = TimeRange(began, began + timedelta(seconds=recorded.duration))
        self._began = actual.info.started
        self._muted = PathPatterns.of(mute)
        self._recorded_end = recorded.latest
        self._too_late: set[Segments] = set()
        self._ahead: set[Segments] = set()
        self._knows_pending = recorded.format_version > 1
        own_steps = set(recorded.find_steps(StepFilter(kinds=["transition"])))
        self._changed_by_page = {
            change.segments
            for entry in recorded.entries(["transition"])
            if entry.step in own_steps and isinstance(entry.event, Transition)
            for change in entry.event.changes
        }
        self.equivalence = Equivalence(UrlMapping(first_url(recorded), first_url(actual)), self._shift())

    def advance(self, until: int, step: int, patience: float) -> None:
        """What changed more than `patience` seconds after the step is more than a replay can wait for."""
        self.recorded.advance(until, self.recorded_interval)
        ended = self.recorded.end_of(step)
        self._too_late = self.recorded_interval.out_of_reach(self._recording, ended, patience)

    def steps_behind(self) -> list[int]:
        """Returns the new run's steps that have work left, where the recorded ones had finished by now."""
        self.actual.advance(interval=self._actual_interval)
        repeating = sorted(self.actual.unfinished & self.repeats.keys()) if self._knows_pending else []
        return [step for step in repeating if self.repeats[step] not in self.recorded.unfinished]

    def start_anew(self) -> None:
        self.recorded_interval, self._actual_interval = LogInterval(), LogInterval()

    def of_call(self, step: int, recorded: CallEnded, actual: Call) -> list[Difference]:
        self.equivalence.shift = self._shift()
        if recorded.outcome != actual.outcome:
            sides = {"recorded": recorded.outcome, "actual": actual.outcome}
            return [Difference(step=step, kind="outcome", path="outcome", detail=actual.error or "", **sides)]
        answer = {"result": unwrap(recorded.result)}, {"result": unwrap(actual.result)}
        if recorded.outcome == "failed":
            answer = {"error": recorded.error}, {"error": actual.error}
        found = islice(StateComparison(self.equivalence).mismatches(*answer), MOST_DIFFERENCES)
        return [
            Difference(step=step, kind="result", path=format_path(at), recorded=old, actual=new)
            for at, old, new, *_ in found
        ]

    def of_page(self, step: int, *, everywhere: bool = False) -> list[Difference]:
        """`step` answers for what no other step can be blamed for. The most telling come first."""
        self.actual.advance(interval=self._actual_interval)
        self.equivalence.shift = self._shift()
        ours = EVERYTHING if everywhere else Touched.by(self.recorded_interval.changes)
        late = self._actual_interval.late
        # Work that the recording had yet to finish may be done sooner this time.
        self._ahead = {
            each.change.segments for each in late if self.repeats.get(each.step) in self.recorded.unfinished
        }
        # Format 1 gave such a change to the page or to a later step, if it lasted long enough to see it.
        untraced = set() if self._knows_pending else {id(each.change) for each in late}
        theirs = Touched.by(
            (number, change)
            for number, change in self._actual_interval.changes
            if id(change) not in untraced and not self._came_early(number, change)
        )
        # A root that only the new run watches has nothing to be compared with.
        roots = sorted(self.recorded.page.state, key=root_rank)
        by_root = {root: list(self._of_root(root, ours, theirs, step)) for root in roots}
        return [
            *(each for root, found in by_root.items() if root not in VIEW_ROOTS for each in found),
            *self._of_tools(step),
            *self._of_parity(step),
            *(each for root in VIEW_ROOTS for each in by_root.get(root, [])),
        ]

    def is_up_to_a_timer(self, difference: Difference) -> bool:
        """The page made the change by itself, so it may be yet to come, or turn out to be a clock."""
        by_page = difference.step > 1 and self._recording.step(difference.step).actor == "page"
        at = plain_segments(difference.path) or ()
        is_late = any(each.change.segments == at for each in self.recorded_interval.late)
        return by_page or is_late or self._live.latest.changes_by_itself(at, suspected=True)

    def _came_early(self, actual_step: int, change: Change) -> bool:
        """A timer of the page's does not keep in step with a replay that runs faster or slower."""
        return change.segments in self._changed_by_page and self._live.step(actual_step).kind == "transition"

    def _of_root(self, root: str, ours: Touched, theirs: Touched, step: int) -> Iterator[Difference]:
        old_root, new_root = (cursor.page.state.get(root, MISSING) for cursor in (self.recorded, self.actual))
        comparison = StateComparison(self.equivalence, self._is_ignored)
        found = comparison.mismatches(old_root, new_root, ours.enter(root), theirs.enter(root), (root,))
        # All of it is walked, so that every new id is learned.
        for at, old, new, recorded_step, actual_step in list(found)[:MOST_DIFFERENCES]:
            blamed = recorded_step or self.repeats.get(actual_step, step)
            yield Difference(step=blamed, kind="state", path=format_path(at), recorded=old, actual=new)

    def _of_tools(self, step: int) -> Iterator[Difference]:
        old, new = self.recorded.tool_names, self.actual.tool_names
        gone, come = (dict.fromkeys(sorted(names), "offered") for names in (old - new, new - old))
        step = self.repeats.get(self._actual_interval.tools_step or 0, step)
        step = self.recorded_interval.tools_step or step
        for at, was, now, *_ in StateComparison(self.equivalence).mismatches(gone, come, at=("tools",)):
            was, now = ("absent" if side is MISSING else side for side in (was, now))
            yield Difference(step=step, kind="tools", path=format_path(at), recorded=was, actual=now)

    def _of_parity(self, step: int) -> Iterator[Difference]:
        rows = {row.binding.selector: row for row in self.actual.page.parity}
        step = self.repeats.get(self._actual_interval.parity_step or 0, step)
        was = {self.equivalence.translate(row.binding.selector): row for row in self.recorded.page.parity}
        newly_wrong = [selector for selector, row in rows.items() if row.verdict == "mismatch"]
        # The next step can begin before parity is read. `ui` then tells which elements are on screen.
        unsure = self.recorded_interval.parity_is_behind and "ui" in self.recorded.page.state
        for selector in dict.fromkeys([*was, *newly_wrong]):
            old, new = (row.verdict if row else "absent" for row in (was.get(selector), rows.get(selector)))
            if old != new and not (unsure and {old, new} == {"match", "absent"}):
                path, detail = format_path(("parity", selector)), _explain(rows.get(selector))
                yield Difference(step=step, kind="parity", path=path, recorded=old, actual=new, detail=detail)

    def _is_ignored(self, segments: Segments) -> bool:
        if kind_of(segments) == "style" or segments in self._ahead:
            return True
        by_itself = any(page.changes_by_itself(segments) for page in (self._recorded_end, self._live.latest))
        ignored = by_itself or segments in self._too_late or self._muted.covers(segments)
        if ignored:
            self.ignored.add(format_path(segments))
        return ignored

    def _shift(self) -> TimeShift:
        return TimeShift(self._recorded_span, TimeRange(self._began, datetime.now(UTC)))


def _explain(row: ParityRow | None) -> str:
    if row is None or row.reason:
        return row.reason if row else ""
    shown = show_value(row.rendered)
    link = "but" if row.verdict == "mismatch" else "and"
    return f"{row.binding.selector} shows {shown}, {link} {row.binding.path} is {show_value(row.value)}."
