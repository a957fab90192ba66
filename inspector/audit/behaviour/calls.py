"""Follows a recording's steps, and has the behaviour rules judge them."""

from inspector.audit.behaviour.bound_elements import BoundElements
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.history import History
from inspector.audit.behaviour.judge import judge
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding
from inspector.model import events
from inspector.recording.reader import Entry, Recording
from inspector.recording.snapshot import Snapshot

# A longer recording is judged in parts of this many steps, so that time and memory stay in proportion.
MOST_COMPARED_STEPS = 3000


class Behaviour:
    def __init__(self, recording: Recording, source: int = 0) -> None:
        self.call_count = 0
        self.observations: list[Observation] = []
        self.history = History(recording, source, self._begun)
        self._recording = recording
        self._bound = BoundElements()
        self._of_earlier_parts: list[Finding] = []

    def absorb(self, entry: Entry, opened_by: str, page: Snapshot) -> None:
        """`page` is as it was before the event."""
        self.history.absorb(entry, opened_by, page)
        seen = self.history.by_step.get(entry.step)
        match event := entry.event:
            case events.CallEnded() if seen is not None and seen.kind == "call":
                self.call_count += 1
            case events.Transition(late=True):
                self._bound.last_late_change[entry.step] = entry.time
            case events.ParityChecked():
                call = seen if seen is not None and seen.kind == "call" else None
                self._bound.absorb(event, entry.time, self._recording.step(entry.step), call, page)
            case events.Navigated(frame_name="") if event.api is not None:
                self._bound.new_page()

    def all_findings(self) -> list[Finding]:
        return [*self._of_earlier_parts, *self.bound_findings(), *judge(Evidence(self.observations))]

    def bound_findings(self) -> list[Finding]:
        steps = self.history.by_step
        return [
            each
            for each in self._bound.findings
            if not ((seen := steps.get(each.step or 0)) and seen.unfinished)
        ]

    def _begun(self, seen: Observation) -> None:
        if len(self.observations) >= MOST_COMPARED_STEPS:
            self._of_earlier_parts += judge(Evidence(self.observations))
            self.observations, seen.previous = [], None
        self.observations.append(seen)
