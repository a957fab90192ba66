"""What a step did, and a call as the command line and the Python API report it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from inspector.analysis.diff import diff
from inspector.analysis.net_changes import net_changes
from inspector.model import events
from inspector.model.calls import Call, Request
from inspector.model.changes import Change
from inspector.model.errors import InputError
from inspector.model.paths import PathPatterns
from inspector.model.roots import ROOTS, root_rank
from inspector.model.steps import StepFilter
from inspector.model.tools import Tool
from inspector.recording.reader import Recording

_NOTHING_MUTED = PathPatterns.of([])
_CALL_FIELDS = set(Call.model_fields)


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
    tools_added: list[Tool]
    tools_removed: list[Tool]
    tools_changed: dict[str, list[Change]]
    uncertain: bool


def effects_of(step_events: Iterable[events.Event], muted: PathPatterns = _NOTHING_MUTED) -> Effects:
    transitions, requests = [], []
    first: dict[int, Tool | None] = {}
    last: dict[int, Tool] = {}
    for event in step_events:
        if isinstance(event, events.Transition):
            transitions.append(event)
        elif isinstance(event, events.RequestMade):
            requests.append(event.request)
        elif isinstance(event, events.ToolsChanged):
            for tool in event.removed:
                first.setdefault(tool.id, tool)
                last.pop(tool.id, None)
            for tool in event.added:
                first.setdefault(tool.id, None)
                last[tool.id] = tool
    changes = net_changes([transition.changes for transition in transitions])
    changes.sort(key=lambda change: root_rank(change.segments[0]))
    redefined = {
        tool.name: diff(old.definition(), tool.definition())
        for tool in last.values()
        if (old := first[tool.id]) is not None
    }
    return Effects(
        changes=[change for change in changes if not _is_muted(change, muted)],
        muted=[change for change in changes if _is_muted(change, muted)],
        actions=[transition.action for transition in transitions if transition.action],
        refusals=[transition.rejected for transition in transitions if transition.rejected],
        requests=requests,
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


def call_at(recording: Recording, step: int, muted: PathPatterns = _NOTHING_MUTED) -> Call:
    happened = recording.events_of(step)
    started, followed = next(iter(happened), None), happened[1:]
    if not isinstance(started, events.CallStarted):
        raise InputError(f"Step {step} of the recording does not begin with a call.")
    state: dict[str, Any] = {}
    late: list[events.Event] = []
    for index, event in enumerate(followed):
        if isinstance(event, events.CallWaiting):
            state = {"outcome": "running" if event.reason is None else "waiting", "error": event.reason}
        elif isinstance(event, events.CallEnded):
            state = {name: value for name, value in vars(event).items() if name in _CALL_FIELDS}
            followed, late = followed[:index], followed[index:]
            break
    effects = effects_of(followed, muted)
    return Call(
        tool=started.tool,
        args=started.args,
        changes=effects.changes,
        tools_added=[tool.name for tool in effects.tools_added],
        tools_removed=[tool.name for tool in effects.tools_removed],
        tools_changed=effects.tools_changed,
        actions=effects.actions,
        requests=effects.requests,
        late_changes=effects_of(late, muted).changes if len(late) > 1 else [],
        uncertain=effects.uncertain,
        step=step,
        frame=started.frame,
        caller=started.caller,
        **state,
    )


def calls_in(recording: Recording) -> Iterator[Call]:
    muted = muted_paths(recording)
    return (call_at(recording, step, muted) for step in recording.find_steps(StepFilter(kinds=["call"])))
