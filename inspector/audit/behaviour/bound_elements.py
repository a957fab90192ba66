"""Whether the elements that are bound to the state kept up with it."""

from math import inf
from operator import eq

from inspector.analysis import parity
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding
from inspector.model.events import ParityChecked
from inspector.model.parity import ParityRow
from inspector.model.paths import plain_segments
from inspector.model.roots import within_frame
from inspector.model.steps import Step
from inspector.model.text import show_value
from inspector.model.values import REDACTED
from inspector.recording.snapshot import Snapshot

# A screen that is right again this soon, with nobody's help, was only slow.
_CATCH_UP_SECONDS = 3
# Parity is judged this soon after a change.
_READ_WITHIN_SECONDS = 0.5


class BoundElements:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self._behind: dict[str, tuple[float, Finding]] = {}
        # When each step last changed something after its wait had ended.
        self.last_late_change: dict[int | None, float] = {}

    def absorb(
        self, event: ParityChecked, time: float, step: Step, seen: Observation | None, page: Snapshot
    ) -> None:
        """`page` is as it was before the event."""
        earlier = {row.binding.selector: row for row in page.parity}
        for row in event.rows:
            selector = row.binding.selector
            before = earlier.get(selector)
            if row.verdict == "match" and selector in self._behind:
                since, finding = self._behind.pop(selector)
                unaided = (
                    step.number == finding.step or step.kind == "transition" or (seen and not seen.changes)
                )
                by_its_step = time - self.last_late_change.get(finding.step, -inf) < _READ_WITHIN_SECONDS
                if by_its_step or (unaided and time - since < _CATCH_UP_SECONDS):
                    self.findings.remove(finding)
            is_new = row.verdict == "mismatch" and (before is None or before.verdict != "mismatch")
            if is_new and (stale := _fell_behind(row, before, step, seen)):
                self.findings.append(stale)
                self._behind[selector] = time, stale

    def new_page(self) -> None:
        self._behind.clear()


def _fell_behind(
    row: ParityRow, before: ParityRow | None, step: Step, seen: Observation | None
) -> Finding | None:
    place = plain_segments(row.binding.path) or ()
    changes = seen.changes if seen else []
    caused = any(all(map(eq, place, within_frame(change.segments))) for change in changes)
    # An element that changed under a person's hands is ahead of the state, not behind it.
    stood_still = before is not None and before.rendered == row.rendered
    if not (stood_still or caused) or step.kind == "navigation":
        return None
    if seen is not None and seen.violations:
        return None
    message = parity.parity_problem([row]) or ""
    lines = [f"The value was {show_value(before.value)} before."] if before else []
    if seen is not None and caused:
        return seen.finding("stale-ui", message, lines, about=row.binding.selector, expect={"parity": True})
    # The screen agrees until the value arrives, so a scenario has to wait for that.
    arrived = {"$length": len(row.value)} if isinstance(row.value, list) else {"$eq": row.value}
    expect = {"state": {row.binding.path: arrived}} if REDACTED not in str(arrived) else {}
    finding = Finding.of("stale-ui", None, message, lines, step=step.number, about=row.binding.selector)
    finding.expect, finding.cites = expect | {"parity": True}, [(seen.source, seen.step)] if seen else []
    return finding
