"""What people and agents did in a recording, as actions that can be made again in order."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from inspector.model import events
from inspector.model.changes import Change
from inspector.model.network import NetworkRule
from inspector.model.paths import Segments
from inspector.model.roots import kind_of, roots_of
from inspector.model.values import REDACTED, Json
from inspector.recording.reader import Entry, Recording
from inspector.recording.snapshot import Snapshot
from inspector.scenarios.format import KINDS

END_OF_LOG = 2**62
# These roots follow from the others, and change with every new layout.
VIEW_ROOTS = roots_of("component", "frames", "screen")[::-1]
_LOADS = [name for name, kind in KINDS.items() if kind.navigates]
_NOT_THE_SITES = ("closed", "overflow")
_UNSUCCESSFUL = ("failed", "rejected", "timeout")
# The shortest of the timers that only a patient step waits for, less a margin.
SLOW_SECONDS = 0.9


@dataclass
class RecordedAction:
    """A call that others overlapped is two actions: its `call`, and later its `await` or `cancel`.

    A `reopen` gave a clean page: a reconnect after the page was lost, or a second `open`.
    """

    kind: Literal["call", "gesture", "await", "cancel", "reopen", "network"]
    step: int
    position: int
    event: events.CallStarted | events.Gesture | events.NetworkChanged
    # How the call ended; None if it was still open when the recording stopped.
    ended: events.CallEnded | None = None
    background: bool = False
    # The call was waiting for a person when the next action was made.
    waits: bool = False
    # The answers that were given to confirm() and prompt() during this action.
    dialog_answers: set[bool] = field(default_factory=set)
    # The last log position before the next action.
    until: int = END_OF_LOG
    # Work was under way at that position, so the page was in no state that a second run can find again.
    busy: bool = False
    # The next action came while this gesture was waiting for slow work, such as a toast's timer.
    hurried: bool = False
    # A fault kept it from doing its work, so to make it on a sound site would do more than the recording did.
    skipped: bool = False
    # It left the browser showing its error page.
    on_error_page: bool = False

    @property
    def concludes_call(self) -> bool:
        return self.kind not in ("gesture", "reopen", "network") and not self.background

    @property
    def gesture(self) -> str | None:
        return self.event.gesture if isinstance(self.event, events.Gesture) else None

    @property
    def inputs(self) -> dict[str, Json]:
        if (
            self.skipped
            or self.kind in ("await", "cancel", "reopen")
            or isinstance(self.event, events.NetworkChanged)
        ):
            return {}
        if isinstance(self.event, events.CallStarted):
            return {"args": self.event.args}
        return {"selector": self.event.selector, "value": self.event.value}


def actions_of(recording: Recording) -> list[RecordedAction]:
    """Calls that the page made itself are left out: it will make them again."""
    actions: list[RecordedAction] = []
    open_calls: dict[int, RecordedAction] = {}
    working: set[int] = set()
    lost_at: int | None = None
    is_cut_off = _cut_off_test(recording)

    def end_last(until: int) -> None:
        for last in actions[-1:]:
            last.until, last.busy = until, bool(working)
            last.waits = last.background and last.step not in working

    def add(action: RecordedAction) -> None:
        end_last(action.position - 1)
        actions.append(action)

    kinds = ["call", "gesture", "waiting", "ended", "dialog", "disconnected", "navigation", "network"]
    for position, step, _, event in recording.entries(kinds):
        match event:
            case events.Disconnected() if event.cause != "outage":
                lost_at = lost_at or position
            case events.Navigated(frame_name="", is_error_page=False) if lost_at and event.api:
                add(RecordedAction("reopen", step, lost_at, events.Gesture(gesture="reload")))
                lost_at = None
                open_calls.clear()
                working.clear()
            case events.CallEnded(outcome="crashed") if is_cut_off(event):
                # As far as the site is concerned, the call never ended.
                pass
            case events.CallStarted() if event.caller != "page":
                add(RecordedAction("call", step, position, event, background=True))
                open_calls[step] = actions[-1]
                working.add(step)
            case events.Gesture():
                if actions and _goes_on_typing_a_secret(actions[-1], event):
                    actions.pop()
                add(RecordedAction("gesture", step, position, event))
            case events.NetworkChanged(from_start=False):
                add(RecordedAction("network", step, position, event))
            case events.CallWaiting() if step in open_calls:
                (working.add if event.reason is None else working.discard)(step)
            # The inspector's own closing cancels what is running, and gives a reason. Nobody did that.
            case events.CallEnded() if step in open_calls and not (
                event.outcome == "cancelled" and event.error
            ):
                call = open_calls.pop(step)
                call.ended = event
                if event.outcome == "cancelled":
                    add(RecordedAction("cancel", step, position, call.event, event))
                elif actions[-1] is call:
                    call.background = False
                else:
                    add(RecordedAction("await", step, position, call.event, event))
                working.discard(step)
            case events.DialogShown(type="confirm" | "prompt", accepted=bool(accepted)) if actions:
                actions[-1].dialog_answers.add(accepted)
    end_last(lost_at - 1 if lost_at else END_OF_LOG)
    _mark_cut_short(recording, actions)
    _mark_faults(recording, actions, is_cut_off)
    return actions


def rules_at(recording: Recording, position: int = 0) -> list[NetworkRule]:
    """Returns the network rules that had been set by a position in the log; by default, from the start."""
    rules: list[NetworkRule] = []
    for entry in recording.entries(["network"]):
        event = entry.event
        if isinstance(event, events.NetworkChanged) and (event.from_start or entry.position <= position):
            rules = [*(rules if event.adds else []), *event.rules]
    return rules


def _cut_off_test(recording: Recording) -> Callable[[events.CallEnded], bool]:
    """Returns the way to know a call that was cut off by a closing, which the site had no part in."""
    if recording.format_version > 1:
        return lambda ended: ended.loss in _NOT_THE_SITES
    # In format 1, only the same words link a call to the closing.
    losses = (entry.event for entry in recording.entries(["disconnected"]))
    reasons = {e.reason for e in losses if isinstance(e, events.Disconnected) and e.cause in _NOT_THE_SITES}
    return lambda ended: ended.error in reasons


def _mark_faults(
    recording: Recording, actions: list[RecordedAction], is_cut_off: Callable[[events.CallEnded], bool]
) -> None:
    """What a stopped server or the browser's error page did to a step says nothing about the site."""
    on_error_page, missed_url = False, None
    unanswered: set[int] = set()
    loads = {action.step for action in actions if action.kind == "gesture" and action.gesture in _LOADS}
    # A load has an ending only if it failed.
    stopped = loads & {entry.step for entry in recording.entries(["ended"])}
    entries = recording.entries(["navigation", "disconnected", "ended", "request"])
    entry = next(entries, None)
    for action in actions:
        if action.kind == "gesture" and on_error_page:
            if action.step not in loads:
                stopped.add(action.step)
            elif action.gesture == "reload" and missed_url:
                # It loaded the address that had failed, where a second run has never been.
                action.event = events.Gesture(gesture="goto", value=missed_url)
        while entry and entry.position <= action.until:
            match entry.event:
                case events.Navigated(is_error_page=True):
                    on_error_page = True
                    stopped |= {entry.step} & loads
                case events.Navigated(frame_name=""):
                    on_error_page, missed_url = False, None
                case events.CallEnded(outcome="crashed") as ended if not is_cut_off(ended):
                    action.busy = True
                case events.RequestMade(request=request) if request.status is None and request.error:
                    unanswered.add(entry.step)
                case events.Disconnected(cause="outage") if action.step in unanswered:
                    if action.ended and action.ended.outcome in _UNSUCCESSFUL:
                        stopped.add(action.step)
            entry = next(entries, None)
        if action.step in stopped and action.gesture == "goto":
            missed_url = action.inputs["value"]
        action.on_error_page = on_error_page
    for action in actions:
        action.skipped = action.step in stopped
        action.busy |= action.skipped or action.on_error_page


def _mark_cut_short(recording: Recording, actions: list[RecordedAction]) -> None:
    """A person may go on before the page has finished answering their last step."""
    last_answer: dict[int, Entry] = {}
    waited_out: set[int] = set()
    for entry in recording.entries(["transition", "tools", "navigation", "pending"]):
        if isinstance(entry.event, events.WorkPending):
            waited_out.add(entry.step)
        elif entry.step not in waited_out and not getattr(entry.event, "late", False):
            last_answer[entry.step] = entry
    pending = 0
    for action in actions:
        if action.kind == "gesture" and (answer := last_answer.get(action.step)):
            pending = max(pending, answer.position)
            is_slow = answer.time - recording.step(action.step).start > SLOW_SECONDS
            action.hurried = is_slow and answer.position > action.until
        action.busy |= pending > action.until


def _goes_on_typing_a_secret(previous: RecordedAction, gesture: events.Gesture) -> bool:
    """A pause in typing ends a step, but nobody can supply the first half of a password."""
    before = previous.event
    return (
        isinstance(before, events.Gesture)
        and before.gesture == gesture.gesture == "fill"
        and before.selector == gesture.selector
        and REDACTED in str(gesture.value)
    )


class LateChange(NamedTuple):
    step: int
    change: Change
    # Seconds since the wait for its step ended.
    delay: float


@dataclass
class LogInterval:
    """Holds what happened between two positions of a log."""

    # Each change, with the step that made it.
    changes: list[tuple[int, Change]] = field(default_factory=list)
    # When anything last changed, in seconds since the recording began.
    last_change: float = 0
    # The step that last added or removed a tool, and the one after which parity was last judged.
    tools_step: int | None = None
    parity_step: int | None = None
    # The state changed after that, so the verdicts may be out of date.
    parity_is_behind: bool = False
    # Those of the changes that came after the wait for their step had ended.
    late: list[LateChange] = field(default_factory=list)

    def out_of_reach(self, recording: Recording, ended: float, patience: float) -> set[Segments]:
        """Returns the places that changed too long after a step's end for a second run to wait for that."""
        starts = {number: recording.step(number).start for number in {number for number, _ in self.changes}}
        by_the_page = {c.segments for number, c in self.changes if starts[number] > ended + patience}
        return by_the_page | {each.change.segments for each in self.late if each.delay > patience}


class LogCursor:
    """Walks forwards through a log once, so that looking at every step costs no more than reading it."""

    def __init__(self, recording: Recording) -> None:
        self.page = Snapshot()
        self.position = 0
        # The steps that have work left at this position.
        self.unfinished: set[int] = set()
        self._recording = recording
        self._waits_ended: dict[int, float] = {}

    def end_of(self, step: int) -> float:
        """Returns when the wait for a step ended. Its late events can move its `end`."""
        return self._waits_ended.get(step) or self._recording.step(step).end

    def advance(self, until: int = END_OF_LOG, interval: LogInterval | None = None) -> LogInterval:
        """Adds what it passes to `interval`."""
        interval = interval or LogInterval()
        for entry in self._recording.entries(after=self.position, until=until):
            self.position = entry.position
            # What changes by itself is known best at the end of the log, so none is counted on the way.
            self.page.apply(entry.event, step_kind="")
            if isinstance(entry.event, events.Transition):
                self._note_changes(entry, entry.event, interval)
            elif isinstance(entry.event, events.WorkPending):
                self._waits_ended.setdefault(entry.step, entry.time)
                (self.unfinished.add if entry.event.pending else self.unfinished.discard)(entry.step)
            elif isinstance(entry.event, events.ToolsChanged):
                interval.tools_step, interval.last_change = entry.step, entry.time
            elif isinstance(entry.event, events.ParityChecked):
                interval.parity_step, interval.parity_is_behind = entry.step, False
        return interval

    def _note_changes(self, entry: Entry, transition: events.Transition, interval: LogInterval) -> None:
        # Styles are left out, since they follow the layout, the pointer and each frame of an animation.
        changes = [change for change in transition.changes if kind_of(change.segments) != "style"]
        interval.changes += [(entry.step, change) for change in changes]
        if transition.late:
            delay = entry.time - self.end_of(entry.step)
            interval.late += [LateChange(entry.step, change, delay) for change in changes]
        interval.last_change, interval.parity_is_behind = entry.time, True

    @property
    def tool_names(self) -> set[str]:
        return {tool.name for tool in self.page.tools.values()}
