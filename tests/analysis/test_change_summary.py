"""The order, the folds and the words of a diff."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.analysis.change_ranking import in_order_of_meaning
from inspector.analysis.change_summary import leading, summarize
from inspector.analysis.diff import diff
from inspector.model.changes import Change
from inspector.model.text import show_change
from inspector.model.values import copy_value

KEYS = st.sampled_from(["text", "heading", "status", "items", "App", "class", "a"])
VALUES = st.recursive(
    st.sampled_from(["", "a", "a (disabled)", "http://[", "[redacted]", 1, None]),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(KEYS, inner),
    max_leaves=25,
)
STATES = st.dictionaries(st.sampled_from(["app", "ui", "react", "style", "url", "frames"]), VALUES)


def told(before, after):
    return [str(line) for line in summarize(diff(before, after))]


def test_data_leads_then_announcements_then_what_is_new_and_styles_come_last():
    before = {"style": {"#a": {}}, "ui": {"old": "Bye", "sum": "1", "heading": "Cart"}, "app": {"n": 1}}
    screen = {"sum": "2", "tip": "New", "heading": "Paid", "status": "Thanks"}
    after = {"style": {"#a": {"color": "red"}}, "ui": screen, "app": {"n": 2}}
    order = ["app.n", "ui.status", "ui.heading", "ui.tip", "ui.sum", "ui.old", 'style["#a"].color']
    assert [line.split()[0] for line in told(before, after)] == order
    assert [change.path for change in in_order_of_meaning(diff(before, after))] == order


def test_like_changes_are_one_line():
    keys = {f"key-{n}": str(n) for n in range(20)}
    disabled = {key: f"{text} (disabled)" for key, text in keys.items()}
    assert told({"ui": {"pad": keys}}, {"ui": {"pad": disabled}}) == ["ui.pad  20 buttons disabled"]
    assert told({"ui": {"pad": disabled}}, {"ui": {"pad": keys}}) == ["ui.pad  20 buttons enabled"]
    rows = [{"heading": f"Book {n}", "text": "new"} for n in range(12)]
    [line] = told({"ui": {"list": []}}, {"ui": {"list": rows}})
    assert line.startswith('ui.list  12 rows added: "Book 0 · new", "Book 1 · new"') and line.endswith("…")
    assert told(
        {"app": [{"id": n, "done": False} for n in range(5)]},
        {"app": [{"id": n, "done": True} for n in range(5)]},
    ) == ["app[*].done  5 values changed: now true"]
    emptied = told({"ui": {"sum": "12", "list": rows}}, {"ui": {"sum": "0", "list": []}})
    assert emptied[0].startswith("ui.list  12 rows removed")
    plain, hidden = ({f"#{name}": dict(style) for name in "abcd"} for style in ({}, {"display": "none"}))
    assert told({"style": plain}, {"style": hidden}) == ['style[*].display  + "none" on 4 elements']
    assert len(told({"app": []}, {"app": [1, 2, 3]})) == 3


@pytest.mark.parametrize("component", ["div", "Shelf", "BrowserRouter"])
def test_hook_state_that_mirrors_the_screen_is_folded(component):
    titles = [f"Book{n}" for n in range(300)]
    before = {"react": {component: {"state1": titles}, "Basket": {"state1": "a"}}, "ui": {"list": titles}}
    after = {"react": {component: {"state1": []}, "Basket": {"state1": "b"}}, "ui": {"list": []}}
    data, rows, hooks = told(before, after)
    assert data == 'react.Basket.state1  "a" → "b"' and rows.startswith("ui.list  300 rows removed")
    assert hooks == f"react.{component}.state1  300 changes of hook state behind the screen"
    assert "300 items removed" in " ".join(told(before, after | {"ui": before["ui"]}))


def test_a_little_hook_state_that_the_screen_does_not_show_is_data():
    before = {"react": {"div": {"state1": 1, "state2": 5}}, "ui": {"count": "1"}}
    after = {"react": {"div": {"state1": 2, "state2": 6}}, "ui": {"count": "2"}}
    paths = [line.split()[0] for line in told(before, after)]
    assert paths == ["react.div.state2", "ui.count", "react.div.state1"]


@pytest.mark.parametrize(
    ("segments", "before", "after", "words"),
    [
        (("url",), "http://a/x?q=1&p=1", "http://a/x?q=1&p=a%20b", "query +p=a b −p=1"),
        (("url",), "http://a/x?q=1", "http://a/y", "path /x → /y"),
        (("url",), "http://a/", "http://a/#top", "hash none → #top"),
        (("url",), "http://a/", "http://b/", '"http://a/" → "http://b/"'),
        (("url",), "http://a/", "http://a/%1b", "path / → /\\x1b"),
        (("style", "#a", "class"), "card shut big", "card big open", "+open −shut"),
        (("app", "a"), "word " * 50 + "red", "word " * 50 + "blue", '"…word word red" → "…word word blue"'),
    ],
)
def test_a_change_is_told_by_the_part_that_differs(segments, before, after, words):
    assert show_change(Change(segments=segments, before=before, after=after)) == words


def test_a_long_path_keeps_its_root_and_its_end():
    [line] = summarize([Change(segments=("ui", *["a_box_in_a_box"] * 9, "total"), before="1", after="2")])
    assert line.short_path.startswith("ui…") and line.short_path.endswith(".total")
    assert len(line.short_path) < 60 < len(line.path)


def test_a_busy_root_leaves_room_for_the_others():
    changes = [Change(segments=(root, key), before=1, after=2) for root in ("app", "ui") for key in "abc"]
    lines, left_out = leading(summarize(changes), 2)
    assert ([line.root for line in lines], left_out) == (["app", "app", "ui", "ui"], {"app": 1, "ui": 1})


@given(STATES, STATES)
def test_no_change_is_lost_and_the_ranked_list_still_applies(before, after):
    changes = diff(before, after)
    lines = summarize(changes)
    assert sorted(id(each) for line in lines for each in line.changes) == sorted(map(id, changes))
    assert all(map(str, lines))
    state = copy_value(before)
    for change in in_order_of_meaning(changes):
        change.apply_to(state)
    assert state == after
