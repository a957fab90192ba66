import pytest

from inspector.analysis.screen_map import Trail, app_map, join, route_of
from inspector.model import events
from inspector.model.screen_map import DeclaredMap
from inspector.model.tools import Tool
from inspector.recording.reader import RecordingInfo
from inspector.recording.recorder import Recorder

DECLARED = DeclaredMap.model_validate(
    {
        "screens": [{"id": "list", "tools": ["open"]}, {"id": "item", "tools": ["back"]}, {"id": "help"}],
        "edges": [
            {"from": "list", "to": "item", "action": "open"},
            {"from": "item", "to": "list", "action": "back"},
        ],
    }
)
DONE = events.CallEnded(outcome="completed", ms=1)
CLICK = events.Gesture(gesture="click", name="Next")


def tools(added="", removed=""):
    def named(names):
        return [Tool(id=int.from_bytes(name.encode()), name=name) for name in names.split()]

    return events.ToolsChanged(added=named(added), removed=named(removed))


def load(path):
    return events.Navigated(url=f"http://localhost{path}", api="native")


def push(path):
    return events.Navigated(url=f"http://localhost{path}")


def call(tool):
    return events.CallStarted(tool=tool, args={})


def screen(name):
    return events.ScreenDeclared(screen=name)


def start(offered="open back"):
    return [load("/"), events.AppDeclared(name="Shop", map=DECLARED), tools(offered), screen("list")]


@pytest.fixture
def record():
    made = []

    def record_(*steps):
        made.append(recorder := Recorder(None, RecordingInfo()))
        for first, *rest in steps:
            number = recorder.append(first)
            for event in rest:
                recorder.append(event, number)
        return recorder

    yield record_
    for recorder in made:
        recorder.close()


@pytest.mark.parametrize(
    ("url", "route"),
    [
        ("http://a.test", "/"),
        ("http://a.test/orders/481/?tab=2#top", "/orders/:id"),
        ("http://a.test/u/3f2504e0-4f89-11d3-9a0c-0305e82c3301/edit", "/u/:id/edit"),
        ("http://a.test/api/v2/oauth2/feedback", "/api/v2/oauth2/feedback"),
        ("http://a.test/app#/notes/note-7?x=1", "/app#/notes/:id"),
    ],
)
def test_routes_fold_ids_and_nothing_else(url, route):
    assert route_of(url) == route


def test_a_site_that_does_as_it_declares_has_no_differences(record):
    found = app_map(record(start(), [call("open"), screen("item"), DONE], [CLICK, screen("list")]))
    assert [(move.step, move.screen) for move in found.path] == [(1, "list"), (2, "item"), (3, "list")]
    assert [move.screen for move in found.path_until(2)] == ["list", "item"]
    assert [each.id for each in found.unvisited_screens] == ["help"]
    assert (found.unvisited_edges, found.differences) == ([], [])


def test_each_kind_of_difference_is_named_once(record):
    wander = [[call("back"), screen("secret"), DONE], [events.Gesture(gesture="reload"), *start("")]]
    found = app_map(record(start("back"), *wander, *wander))
    assert [(each.step, each.message) for each in found.differences] == [
        (1, "list declares open, which was not on offer there."),
        (1, "back worked on list, where it is not declared."),
        (2, "The screen secret is not declared."),
        (2, "back led from list to secret, which is not declared."),
    ]


def test_a_site_that_declares_nothing_grows_from_routes_and_tools(record):
    recording = record(
        [load("/orders"), tools("find")],
        [tools("show")],
        [call("show"), push("/orders/1"), tools("pay", "find"), DONE],
        [call("show"), push("/orders/2"), DONE],
        [CLICK, tools("refund", "pay")],
    )
    found = app_map(recording)
    assert {each.id: each.offered_tools for each in found.screens.values()} == {
        "/orders": {"find", "show"},
        "/orders/:id": {"show", "pay"},
        "/orders/:id (2)": {"show", "refund"},
    }
    assert found.screens["/orders/:id (2)"].description == "+refund −pay"
    assert [edge.action for edge in found.edges.values()] == ["show", "click Next"]
    assert found.differences == []

    trail = Trail(recording)
    while trail.advance(1):
        pass
    assert join([trail]) == found


def test_several_recordings_add_up_to_coverage(record):
    there = record(start(), [call("open"), screen("item"), DONE])
    found = app_map(there, record(start()))
    assert found.screens["list"].visits == 2
    assert [edge.action for edge in found.unvisited_edges] == ["back"]
