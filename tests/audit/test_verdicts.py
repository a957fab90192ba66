"""The behaviour rules on recordings that are written here, so that many cases cost no page."""

import pytest

from inspector.audit.auditor import audit_recording
from inspector.model import events
from inspector.model.changes import Change
from inspector.model.tools import Tool
from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder

TODOS = {"app": {"todos": [{"id": "a", "done": False}], "rooms": ["101"], "cart": [], "dark": False}}
DONE = {"app": {"todos": [{"id": "a", "done": True}]}}
SCREEN = {"ui": {"heading": "Shop", "title": "Title: Old"}}
SHOWN = [Change(segments=("ui", "heading"), before="Shop", after="Mine")]


def findings(state, *calls):
    """A call is a name and arguments, and may go on with changes and an outcome."""
    ids = {call[0]: number for number, call in enumerate(calls, 1)}
    with Recorder(None, RecordingInfo(target="page.html")) as recording:
        load = recording.append(events.Navigated(url="http://localhost/", api="native"))
        roots = [Change(segments=(root,), after=value) for root, value in state.items()]
        recording.append(events.Transition(changes=roots), load)
        tools = [Tool(id=number, name=name, description="Does its job.") for name, number in ids.items()]
        recording.append(events.ToolsChanged(added=tools), load)
        for name, args, *more in calls:
            step = recording.append(events.CallStarted(tool=name, args=args, tool_id=ids[name]))
            if more:
                recording.append(events.Transition(changes=more[0]), step)
            outcome = more[1] if more[1:] else "completed"
            recording.append(events.CallEnded(outcome=outcome, result={"ok": not more[1:]}, ms=1), step)
        recording.commit()
        return [(each.rule, each.severity) for each in audit_recording(recording).findings if each.step]


@pytest.mark.parametrize(
    ("state", "calls", "severity"),
    [
        (TODOS, [("toggle_todo", {"id": "a"})], "error"),
        (TODOS, [("clear_todos", {})], "error"),
        (TODOS, [("clear_cart", {})], None),
        (TODOS, [("clear_finished_todos", {})], None),
        (TODOS, [("delete_task", {"id": "a"})], "error"),
        (TODOS, [("delete_task", {"id": "b"})], None),
        (TODOS, [("remove_from_basket", {"id": "a"})], None),
        (TODOS, [("add_todo", {"text": "Milk", "urgent": False})], "error"),
        (TODOS, [("set_dark", {"on": False}), ("set_dark", {"on": True})], "error"),
        (TODOS, [("set_dark", {"on": False})] * 2, None),
        (DONE, [("mark_done", {"id": "a"})], None),
        (DONE, [("complete_todo", {"id": "a"})], None),
        (TODOS | SCREEN, [("submit", {}), ("submit", {}, SHOWN)], None),
        (TODOS, [("search", {"query": "lamp"})], None),
        ({"storage": {"local": {"notes": []}}}, [("add_note", {"text": "Milk"})], "error"),
        ({"storage": {"local": {"notes": ["Milk"]}}}, [("add_note", {"text": "Milk"})], None),
        (SCREEN, [("set_title", {"title": "New"})], "warning"),
        (SCREEN, [("set_title", {"title": "Old"})], None),
        (SCREEN, [("add_note", {"text": "Milk"})], "info"),
        (SCREEN, [("add_note", {"text": "Milk"}), ("rename", {"to": "Mine"}, SHOWN)], "warning"),
        (SCREEN, [("set_theme", {"theme": "dark"}), ("rename", {"to": "Mine"}, SHOWN)], "warning"),
    ],
)
def test_a_success_that_did_nothing(state, calls, severity):
    assert findings(state, *calls) == [("false-success", severity)] * bool(severity)


@pytest.mark.parametrize(
    ("tool", "place", "value", "is_data"),
    [
        ("send_message", ("messages", 0), {"text": "Ada"}, True),
        ("send_message", ("messages", 0), {"text": "Not sent"}, False),
        ("create_event", ("events", 0), "Ada", True),
        ("rename", ("events", 0), "Ada", True),
        ("rename", ("lastName",), "Ada", True),
        ("rename", ("status",), "failed", False),
    ],
)
def test_data_is_not_taken_for_a_report_of_the_failure(tool, place, value, is_data):
    call = (tool, {"text": "Ada"}, [Change(segments=("app", *place), after=value)], "rejected")
    found = findings({"app": {"messages": [], "events": []}}, call)
    assert found == [("changed-despite-error", "error")] * is_data


def test_a_setter_can_leave_the_screen_behind():
    call = ("set_title", {"title": "New"}, [Change(segments=("app", "title"), before="Old", after="New")])
    assert findings({"app": {"title": "Old"}} | SCREEN, call) == [("stale-ui", "warning")]
