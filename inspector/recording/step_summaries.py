"""Folds a step's events into the one line that a timeline shows."""

from inspector.model import events
from inspector.model.calls import Request
from inspector.model.steps import Actor, Step
from inspector.recording.snapshot import Snapshot

_ACTORS: dict[str, Actor] = {"call": "agent", "gesture": "human"}
_LONGEST_LABEL = 200


def open_step(number: int, event: events.Event, time: float) -> Step:
    return Step(
        number=number,
        actor=_ACTORS.get(event.kind, "page"),
        kind=event.kind,
        label=label_of(event),
        status="running" if event.kind == "call" else "completed",
        start=time,
        end=time,
        noise=event.kind in ("transition", "console"),
    )


def absorb(step: Step, event: events.Event, before: Snapshot) -> None:
    quiet = False
    match event:
        case events.Transition():
            step.change_count += len(event.changes)
            quiet = step.noise and all(before.changes_by_itself(change.segments) for change in event.changes)
            if event.rejected is not None and step.kind != "call":
                step.status, quiet = "rejected", False
        case events.CallWaiting():
            step.status = "running" if event.reason is None else "waiting"
        case events.CallEnded():
            step.status = event.outcome
        case events.ParityChecked():
            mismatched = {row.binding.selector for row in event.rows if row.verdict == "mismatch"}
            step.mismatch |= bool(mismatched - before.mismatched_selectors())
            quiet = not step.mismatch
        case events.WorkPending():
            step.unfinished = bool(event.pending)
        case events.ConsoleMessage(level="error") | events.RequestMade(request=Request(failed=True)):
            step.problems += 1
            step.status = "failed" if step.kind == event.kind else step.status
        case events.ConsoleMessage():
            quiet = True
        case events.Disconnected(is_fault=True) if step.kind == event.kind:
            step.status = "failed"
        case events.Diagnosed() if step.kind == event.kind and event.diagnostic.severity == "error":
            step.status = "failed"
        case events.Navigated(is_error_page=True) if step.kind == event.kind:
            step.status = "failed"
        case events.Note():
            step.note = event.text
    step.noise &= quiet


def label_of(event: events.Event) -> str:
    return " ".join(_describe(event)[:_LONGEST_LABEL].split())


def _describe(event: events.Event) -> str:
    match event:
        case events.CallStarted():
            return event.tool
        case events.Gesture(gesture="goto" | "press"):
            return f"{event.gesture} {event.value}"
        case events.Gesture(gesture="check", value=False):
            return f"uncheck {event.name or event.selector}"
        case events.Gesture():
            return f"{event.gesture} {event.name or event.selector}"
        case events.Transition():
            return event.action or (event.changes[0].path if event.changes else "transition")
        case events.ToolsChanged():
            names = [f"+{tool.name}" for tool in event.added] + [f"−{tool.name}" for tool in event.removed]
            return f"tools {' '.join(names)}"
        case events.Navigated():
            return f"{event.frame_name} load {event.url}" if event.api else f"navigate {event.url}"
        case events.ConsoleMessage():
            return event.text.partition("\n")[0]
        case events.RequestMade():
            return str(event.request)
        case events.NetworkChanged():
            return str(event)
        case events.DialogShown():
            return f"{event.type}: {event.message}"
        case events.ThreadDeclared():
            return f"thread {event.title or event.id}"
        case events.MessagePosted():
            return f"message from {event.actor}"
        case events.Diagnosed():
            return event.diagnostic.message
        case events.Disconnected():
            return event.reason
        case _:
            return event.kind
