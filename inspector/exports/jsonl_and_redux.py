"""Exports for programs: JSON Lines, and the lifted state that Redux DevTools imports."""

import json
from collections.abc import Iterator

from inspector.analysis.step_effects import report_at
from inspector.model import events
from inspector.model.calls import STEP_FIELDS
from inspector.model.steps import Step
from inspector.model.values import Json
from inspector.recording.reader import Recording
from inspector.replay.recorded_actions import LogCursor

JSON_LINES_VERSION = 1


def json_lines(recording: Recording) -> Iterator[str]:
    """Yields a line about the recording, then one for each event in the order of the log."""
    info = recording.info.model_dump(mode="json", exclude={"seal"})
    yield json.dumps({"kind": "recording", "version": JSON_LINES_VERSION, **info}) + "\n"
    actors = {step.number: step.actor for step in recording.steps()}
    for _, step, time, event in recording.entries():
        body = event.model_dump(mode="json")
        if isinstance(event, events.Transition):
            body["changes"] = [change.as_json() for change in event.changes]
        line = {"kind": event.kind, "step": step, "actor": actors.get(step), "time": round(time, 4)} | body
        yield json.dumps(line) + "\n"


def redux_state(recording: Recording) -> Iterator[str]:
    """Writes an action for each step that is not noise, each with the whole state after it."""
    # A call that waited for a person comes where it ended, so that the state never steps back.
    steps = sorted((step for step in recording.steps() if not step.noise), key=lambda step: step.last_event)
    began = recording.info.started.timestamp()
    actions = [({"type": "@@INIT"}, began)] + [
        (_action(recording, step), began + step.start) for step in steps
    ]
    lifted = {
        "actionsById": {
            str(index): {"type": "PERFORM_ACTION", "action": action, "timestamp": round(time * 1000)}
            for index, (action, time) in enumerate(actions)
        },
        "currentStateIndex": len(steps),
        "nextActionId": len(actions),
        "skippedActionIds": [],
        "stagedActionIds": list(range(len(actions))),
    }
    yield json.dumps(lifted).removesuffix("}") + ', "computedStates": [{"state": {}}'
    cursor = LogCursor(recording)
    for step in steps:
        cursor.advance(step.last_event)
        yield ", " + json.dumps({"state": cursor.page.state})
    yield "]}\n"


def _action(recording: Recording, step: Step) -> dict[str, Json]:
    action: dict[str, Json] = {"type": f"{step.actor}/{step.label}", "step": step.number}
    for event in recording.events_of(step.number):
        if isinstance(event, events.CallStarted):
            action["args"] = event.args
        elif isinstance(event, events.CallEnded):
            action |= event.model_dump(mode="json", include={"outcome", "result", "error"})
        elif isinstance(event, events.Gesture):
            action |= event.model_dump(mode="json", include={"selector", "value"})
    if step.problems or step.unfinished:
        action |= report_at(recording, step.number).model_dump(mode="json", include=STEP_FIELDS)
    return action
