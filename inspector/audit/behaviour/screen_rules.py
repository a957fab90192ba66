"""Whether the screen kept up with the state."""

from collections.abc import Iterator
from math import inf
from operator import eq

from inspector.analysis import parity
from inspector.analysis.net_changes import net_changes
from inspector.audit.behaviour.evidence import Observed, lasting_writes
from inspector.audit.findings import Finding, change_lines
from inspector.audit.words import words
from inspector.model.events import ParityChecked
from inspector.model.parity import Binding, ParityRow
from inspector.model.paths import format_path, leaves, plain_segments
from inspector.model.roots import kind_of, within_frame
from inspector.model.steps import Step
from inspector.model.text import show_value
from inspector.model.values import REDACTED, Json, is_number
from inspector.recording.snapshot import Snapshot

_MOST_VALUES_SOUGHT = 20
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
        self, event: ParityChecked, time: float, step: Step, seen: Observed | None, page: Snapshot
    ) -> None:
        """`page` is as it was before the event."""
        earlier = {row.binding.selector: row for row in page.parity}
        for row in event.rows:
            selector = row.binding.selector
            before = earlier.get(selector)
            if row.verdict == "match" and selector in self._behind:
                since, finding = self._behind.pop(selector)
                unaided = (
                    step.number == finding.step
                    or step.kind == "transition"
                    or (seen and not seen.call.changes)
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
    row: ParityRow, before: ParityRow | None, step: Step, seen: Observed | None
) -> Finding | None:
    place = plain_segments(row.binding.path) or ()
    changes = [*seen.call.changes, *seen.call.late_changes] if seen else []
    caused = any(all(map(eq, place, within_frame(change.segments))) for change in changes)
    # An element that changed under a person's hands is ahead of the state, not behind it.
    stood_still = before is not None and before.rendered == row.rendered
    if not (stood_still or caused) or step.kind == "navigation":
        return None
    if seen is not None and (seen.violations or not (seen.call.settled or seen.call.pending)):
        return None
    message = parity.parity_problem([row]) or ""
    lines = [f"The value was {show_value(before.value)} before."] if before else []
    if seen is not None and caused:
        return seen.finding("stale-ui", message, lines, expect={"parity": True})
    # The screen agrees until the value arrives, so a scenario has to wait for that.
    arrived = {"$length": len(row.value)} if isinstance(row.value, list) else {"$eq": row.value}
    expect = {"state": {row.binding.path: arrived}} if REDACTED not in str(arrived) else {}
    return Finding.of("stale-ui", None, message, lines, step=step.number, expect=expect | {"parity": True})


def check_unbound(seen: Observed, page: Snapshot) -> Iterator[Finding]:
    call = seen.call
    if not (call.outcome == "completed" and call.settled and seen.certain) or seen.other_effects:
        return
    changes = net_changes([call.changes, call.late_changes])
    if seen.violations or any(kind_of(change.segments) == "screen" for change in changes):
        return
    bound = {row.binding.path for row in page.parity}
    edits = [
        change
        for change in lasting_writes(changes, call)
        if change.path not in bound
        and change.segments[0] != "frames"
        and isinstance(change.segments[-1], str)
        if all(isinstance(side, str) or is_number(side) for side in (change.before, change.after))
    ]
    shown = list(leaves(page.state.get("ui"), ("ui",))) if edits else []
    for change in edits[:_MOST_VALUES_SOUGHT]:
        name = set(words(str(change.segments[-1])))
        named = [(at, text) for at, text in shown if name <= {*words(str(at[-1])), *words(str(text)[:40])}]
        stale = [(at, text) for at, text in named if change.before != "" and _shows(text, change.before)]
        if stale and not any(_shows(text, change.after) for _, text in named):
            at, text = stale[0]
            message = f"{change.path} changed, but the screen still shows {show_value(text)}."
            lines = [*change_lines([change]), f"{format_path(at)}  {show_value(text)}"]
            yield seen.finding("stale-ui", message, lines, severity="warning", expect={"changes": ["ui"]})
            return


def _shows(text: Json, value: Json) -> bool:
    if isinstance(value, str):
        return str(text).rpartition(": ")[2] == value or text == value
    formats = (None, "cents") if value else (None,)
    bindings = (Binding(selector="", path="value", format=format) for format in formats)
    return any(parity.check(binding, text, {"value": value}).verdict == "match" for binding in bindings)
