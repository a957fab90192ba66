"""What a step did, and a call as the command line and the Python API report it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from inspector.analysis.announcements import carry_over
from inspector.analysis.change_ranking import in_order_of_meaning
from inspector.analysis.diff import diff
from inspector.analysis.interim_changes import interim_of
from inspector.analysis.net_changes import net_changes
from inspector.analysis.screen_changes import itemized
from inspector.model import events
from inspector.model.calls import Call, ConsoleLine, PageError, Request, StepReport
from inspector.model.changes import Change
from inspector.model.errors import InputError
from inspector.model.paths import PathPatterns
from inspector.model.roots import ROOTS
from inspector.model.steps import StepFilter
from inspector.model.tools import Tool
from inspector.recording.database import damaged
from inspector.recording.reader import Recording

_NOTHING_MUTED = PathPatterns.of([])
_CALL_FIELDS = set(Call.model_fields)
_AS_IN_EFFECTS = ("changes", "tools_changed", "actions", "requests", "page_errors", "console", "uncertain")


def muted_paths(recording: Recording) -> PathPatterns:
    muted = recording.info.settings.get("mute", [])
    if not (isinstance(muted, list) and all(isinstance(path, str) for path in muted)):
        raise InputError("The recording's settings are damaged (mute is not a list of paths).")
    return PathPatterns.of(muted)


@dataclass(frozen=True)
class Effects:
    changes: list[Change]
    muted: list[Change]
    actions: list[str]
    refusals: list[str]
    requests: list[Request]
    page_errors: list[PageError]
    console: list[ConsoleLine]
    tools_added: list[Tool]
    tools_removed: list[Tool]
    tools_changed: dict[str, list[Change]]
    uncertain: bool


def effects_of(step_events: Iterable[events.Event], muted: PathPatterns = _NOTHING_MUTED) -> Effects:
    step_events = list(step_events)
    transitions, messages = [], []
    first: dict[int, Tool | None] = {}
    last: dict[int, Tool] = {}
    for event in step_events:
        if isinstance(event, events.Transition):
            transitions.append(event)
        elif isinstance(event, events.ConsoleMessage):
            messages.append(event)
        elif isinstance(event, events.ToolsChanged):
            for tool in event.removed:
                first.setdefault(tool.id, tool)
                last.pop(tool.id, None)
            for tool in event.added:
                first.setdefault(tool.id, None)
                last[tool.id] = tool
    changes = itemized(net_changes([transition.changes for transition in transitions]))
    changes = in_order_of_meaning(carry_over((c for each in transitions for c in each.changes), changes))
    redefined = {
        tool.name: diff(old.definition(), tool.definition())
        for tool in last.values()
        if (old := first[tool.id]) is not None and old.definition() != tool.definition()
    }
    return Effects(
        changes=[change for change in changes if not _is_muted(change, muted)],
        muted=[change for change in changes if _is_muted(change, muted)],
        actions=[transition.action for transition in transitions if transition.action],
        refusals=[transition.rejected for transition in transitions if transition.rejected],
        requests=list(_requests_in(step_events).values()),
        page_errors=[_page_error(each.text) for each in messages if each.uncaught],
        console=[ConsoleLine(level=each.level, text=each.text) for each in messages if not each.uncaught],
        tools_added=[tool for tool in last.values() if first[tool.id] is None],
        tools_removed=[tool for tool in first.values() if tool is not None and tool.id not in last],
        tools_changed={name: changes for name, changes in redefined.items() if changes},
        uncertain=any(transition.uncertain for transition in transitions),
    )


def _is_muted(change: Change, muted: PathPatterns) -> bool:
    root, *below = change.segments
    # A component that only mounts or unmounts says nothing that `ui` does not. Instances are keyed "#…".
    whole_component = len(below) < 2 or (len(below) == 2 and str(below[1]).startswith("#"))
    mounts = ROOTS.get(str(root)) == "component" and whole_component and (change.added or change.removed)
    return mounts or muted.covers(change.segments)


def _requests_in(happened: list[events.Event]) -> dict[int, Request]:
    """Returns each request as it ended, or else as it was sent, by the index of its first event."""
    requests: dict[int, Request] = {}
    unanswered: dict[tuple[int, str], int] = {}
    for index, event in enumerate(happened):
        if isinstance(event, events.RequestSent):
            requests[index], unanswered[event.id, event.request.url] = event.request, index
        elif isinstance(event, events.RequestMade):
            requests[unanswered.pop((event.id, event.request.url), index)] = event.request
    return requests


def _page_error(text: str) -> PageError:
    message, has_frames, _ = text.partition("\n    at ")
    return PageError(message=message, stack=text if has_frames else None)


def report_at(recording: Recording, step: int, muted: PathPatterns = _NOTHING_MUTED) -> StepReport:
    """Returns what a step of any kind did. For a call, that is a `Call`."""
    if not (happened := recording.events_of(step)):
        raise damaged(recording.path, f"step {step} has no event")
    fields: dict[str, Any] = {"step": step}
    timely: list[events.Event] = []
    late: list[events.Event] = []
    for event in happened:
        # A version 1 recording marks no transition as late.
        is_late = isinstance(event, events.Transition) and (event.late or "ms" in fields)
        (late if is_late else timely).append(event)
        if isinstance(event, events.CallWaiting) and "ms" not in fields:
            fields |= {"outcome": "running" if event.reason is None else "waiting", "error": event.reason}
        elif isinstance(event, events.CallEnded):
            fields |= {name: value for name, value in vars(event).items() if name in _CALL_FIELDS}
        elif isinstance(event, events.WorkPending) and event.pending:
            fields.setdefault("pending", event.pending)
    effects = effects_of(timely, muted)
    fields |= {name: getattr(effects, name) for name in _AS_IN_EFFECTS}
    fields["tools_added"] = [tool.name for tool in effects.tools_added]
    fields["tools_removed"] = [tool.name for tool in effects.tools_removed]
    fields["settled"] = fields.get("settled", True) and "pending" not in fields
    if late:
        afterwards = effects_of(late, muted)
        fields |= {"late_changes": afterwards.changes, "uncertain": effects.uncertain or afterwards.uncertain}
    if happened and happened[0].kind in ("call", "gesture"):
        fields["interim"] = interim_of(timely, _requests_in(timely), lambda each: _is_muted(each, muted))
    if happened and isinstance(started := happened[0], events.CallStarted):
        return Call(
            tool=started.tool, args=started.args, frame=started.frame, caller=started.caller, **fields
        )
    return StepReport(**fields)


def report_across(recording: Recording, steps: list[int], muted: PathPatterns = _NOTHING_MUTED) -> StepReport:
    """Returns one report for an action that was recorded as several steps."""
    reports = [report_at(recording, step, muted) for step in steps]
    if len(reports) == 1:
        return reports[0]
    happened = (event for step in steps for event in recording.events_of(step))
    timely = (event for event in happened if isinstance(event, events.Transition) and not event.late)
    joined: dict[str, Any] = {
        name: [item for report in reports for item in getattr(report, name)]
        for name, value in reports[0]
        if isinstance(value, list)
    }
    return StepReport(
        **joined | {"changes": effects_of(timely, muted).changes},
        step=steps[0],
        settled=all(report.settled for report in reports),
        uncertain=any(report.uncertain for report in reports),
    )


def call_at(recording: Recording, step: int, muted: PathPatterns = _NOTHING_MUTED) -> Call:
    if not isinstance(call := report_at(recording, step, muted), Call):
        raise InputError(f"Step {step} of the recording does not begin with a call.")
    return call


def calls_in(recording: Recording) -> Iterator[Call]:
    muted = muted_paths(recording)
    return (call_at(recording, step, muted) for step in recording.find_steps(StepFilter(kinds=["call"])))
