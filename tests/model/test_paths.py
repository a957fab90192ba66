import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.model.errors import InputError
from inspector.model.paths import PathPatterns, compile_path, format_path, leaves, plain_segments, select
from inspector.model.values import MISSING
from tests.strategies import values

STATE = {"app": {"users": [{"email": "a"}, {"email": "b"}], "none": None}}


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=5) | st.integers(0, 9), min_size=1).map(tuple))
def test_a_printed_path_reads_back(segments):
    assert plain_segments(format_path(segments)) == segments


@given(values, st.sampled_from(["app.a", "app.*.b", "app..id", "app[0]", "app[*].a", "..c", "app['a','b']"]))
def test_patterns_cover_what_jsonpath_selects(value, path):
    state = {"app": value}
    selected = [node.location for node in compile_path(path).find(state)]
    for segments, _ in leaves(state):
        assert PathPatterns.of([path]).covers(segments) == any(segments[: len(s)] == s for s in selected)


def test_a_plain_path_gives_one_value_and_a_wildcard_a_list():
    assert select(STATE, "app.users[-1].email") == select(STATE, "$.app.users[1].email") == "b"
    assert select(STATE, "app.users[*].email") == ["a", "b"]
    assert select(STATE, "app.none") is None
    assert select(STATE, "app.nothing") is MISSING


def test_a_malformed_path_is_an_input_error():
    with pytest.raises(InputError, match="not a valid path"):
        select(STATE, "app.users[")
