"""Follows a recording's calls, and applies the behaviour rules to each."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from inspector.analysis.interim_changes import STANDS_SECONDS
from inspector.analysis.step_effects import call_at, effects_of, muted_paths
from inspector.audit.behaviour.evidence import Observed, path_words
from inspector.audit.behaviour.false_success import Successes, watches_a_store
from inspector.audit.behaviour.result_rules import check_answer, visible_violations
from inspector.audit.behaviour.screen_rules import BoundElements, check_unbound
from inspector.audit.behaviour.write_rules import check_writes
from inspector.audit.findings import Finding, size_of
from inspector.audit.rules import SEVERITIES
from inspector.audit.words import words
from inspector.model import events
from inspector.model.calls import Call
from inspector.model.changes import Change
from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool
from inspector.recording.reader import Entry, Recording
from inspector.recording.snapshot import Snapshot

# What the page does by itself this soon after a call may be that call's doing, by a way that we cannot trace.
AFTERMATH_SECONDS = 1.5


@dataclass
class _Open:
    tool: Tool | None
    overlapped: bool
    waited: bool = False


class Behaviour:
    def __init__(self, recording: Recording, page: Snapshot) -> None:
        self.call_count = 0
        self.watched_a_store = False
        self.last: Observed | None = None
        self._recording, self._page = recording, page
        self._muted = muted_paths(recording)
        self._open: dict[int, _Open] = {}
        # Calls that changed something or were cancelled. They are judged last, when the most is known.
        self._writers: dict[int, Observed] = {}
        # The steps whose work has not been seen to finish. What they did not do is not held against them.
        self._unfinished: set[int | None] = set()
        self._awaited: dict[int, Observed] = {}
        self._last_action = 0
        self._found: list[Finding] = []
        # Findings that something failed to happen, each with the time of the call's end.
        self._absences: list[tuple[float, Finding]] = []
        self._successes = Successes()
        self._bound = BoundElements()

    def absorb(self, entry: Entry, opened_by: str, page: Snapshot) -> None:
        """`page` is as it was before the event."""
        match event := entry.event:
            case events.CallStarted():
                self._interrupt(entry.step)
                self._open[entry.step] = _Open(
                    page.tools.get(event.tool_id),
                    overlapped=any(not each.waited for each in self._open.values()),
                )
            case events.Gesture():
                self._interrupt(entry.step)
            case events.CallWaiting() | events.DialogShown() if entry.step in self._open:
                self._open[entry.step].waited = True
            case events.CallEnded() if entry.step in self._open:
                self._ended(entry, event, page)
            case events.Transition() if entry.step not in self._open:
                self._changed_outside_a_call(entry, event, opened_by)
            case events.RequestSent() | events.RequestMade() if seen := self._writers.get(entry.step):
                seen.call.requests = call_at(self._recording, entry.step, self._muted).requests
            case events.WorkPending(pending=[]):
                self._finished(entry, page)
            case events.WorkPending():
                self._unfinished.add(entry.step)
            case events.ParityChecked():
                seen = self.last if self.last and self.last.call.step == entry.step else None
                self._bound.absorb(event, entry.time, self._recording.step(entry.step), seen, page)
            case events.Navigated(frame_name="") if event.api is not None:
                self._successes.new_page()
                self._bound.new_page()

    def findings(self) -> list[Finding]:
        """Returns the gravest finding, with the smallest input, for each rule and tool."""
        groups: dict[tuple[str, str | None], list[Finding]] = defaultdict(list)
        for finding in self.all_findings():
            groups[finding.rule, finding.tool].append(finding)
        return [
            min(group, key=_rank).model_copy(update={"occurrences": len(group)}) for group in groups.values()
        ]

    def all_findings(self) -> Iterator[Finding]:
        yield from self._found
        yield from (finding for finding in self._bound.findings if finding.step not in self._unfinished)
        yield from (finding for _, finding in self._absences if self._successes.stands(finding))
        for seen in self._writers.values():
            yield from check_writes(seen, self._may_be_the_pages)

    def _interrupt(self, step: int) -> None:
        self._last_action = step
        for other in self._open.values():
            other.overlapped = True

    def _ended(self, entry: Entry, ended: events.CallEnded, page: Snapshot) -> None:
        began = self._open.pop(entry.step)
        self.call_count += 1
        self.watched_a_store |= watches_a_store(page.state)
        if began.tool is None:
            return
        call, happened = self._call_at(entry.step), self._recording.events_of(entry.step)
        besides = any(isinstance(each, events.DialogShown | events.Navigated) for each in happened)
        # A toast that came and went after the answer is an effect, though it leaves no change.
        after_answer = entry.time - self._recording.step(entry.step).start - ended.ms / 1000
        besides |= bool(call.interim) and after_answer >= STANDS_SECONDS
        seen = self.last = Observed(
            call,
            began.tool,
            visible_violations(SchemaCheck(began.tool.input_schema), call.args),
            other_effects=besides or bool(effects_of(happened, self._muted).muted),
            overlapped=began.overlapped,
            waited=began.waited,
            secrets_at=ended.secrets_at,
        )
        self._found += check_answer(seen)
        absences = [*self._successes.judge(seen, page.state), *check_unbound(seen, page)]
        self._absences += [(entry.time, finding) for finding in absences]
        if call.pending:
            self._awaited[entry.step] = seen
        may_write = seen.had_effect or call.pending
        if call.outcome == "cancelled" or (may_write and (seen.tool.read_only or not call.ok)):
            self._writers[entry.step] = seen

    def _call_at(self, step: int) -> Call:
        call = call_at(self._recording, step, self._muted)
        # A clock that ticked during the call is not its effect, unless the tool is about that very value.
        topics = set(words(" ".join([call.tool, *(call.args if isinstance(call.args, dict) else ())])))
        call.changes = [
            change
            for change in call.changes
            if not self._page.changes_by_itself(change.segments)
            or topics.intersection(path_words(change.segments).split())
        ]
        return call

    def _finished(self, entry: Entry, page: Snapshot) -> None:
        seen = self._awaited.pop(entry.step, None)
        # Work also ends when its document goes, and that takes the tools with it.
        if not (seen.tool.id in page.tools if seen else page.tools):
            return
        self._unfinished.discard(entry.step)
        if seen is None:
            return
        seen.call = self._call_at(entry.step)
        seen.call.settled = True
        # After another action, the state no longer says what this call had to do.
        is_latest = self._last_action == entry.step
        absences = list(self._successes.judge(seen, page.state if is_latest else {}))
        absences += check_unbound(seen, page) if is_latest else ()
        self._absences += [(entry.time, finding) for finding in absences]

    def _changed_outside_a_call(self, entry: Entry, event: events.Transition, opened_by: str) -> None:
        if event.late:
            self._bound.last_late_change[entry.step] = entry.time
        if seen := self._writers.get(entry.step):
            seen.call.late_changes = call_at(self._recording, entry.step, self._muted).late_changes
            seen.call.uncertain |= event.uncertain
        if opened_by == "call" and event.changes:
            self._absences = [(time, each) for time, each in self._absences if each.step != entry.step]
        elif opened_by == "transition":
            novel = [change for change in event.changes if not self._may_be_the_pages(change)]
            if any(not self._muted.covers(change.segments) for change in novel):
                while self._absences and entry.time - self._absences[-1][0] < AFTERMATH_SECONDS:
                    self._absences.pop()

    def _may_be_the_pages(self, change: Change) -> bool:
        return self._page.changes_by_itself(change.segments, suspected=True, resized=change.resizes)


def _rank(finding: Finding) -> tuple[int, tuple[int, float], int]:
    return SEVERITIES.index(finding.severity), size_of(finding.args), finding.step or 0
