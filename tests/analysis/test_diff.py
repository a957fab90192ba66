from itertools import pairwise

import pytest
from hypothesis import given, settings

from inspector.analysis.diff import diff
from inspector.analysis.net_changes import net_changes
from inspector.model.changes import Change
from inspector.model.paths import value_at
from inspector.model.values import REDACTED, copy_value, same_value
from tests.strategies import histories, values


def applied(state, changes):
    state = copy_value(state)
    for change in changes:
        assert change.added or same_value(value_at(state, change.segments), change.before)
        change.apply_to(state)
    return state


def reported(changes):
    return [change.as_json() for change in changes]


@given(values, values)
def test_changes_lead_from_one_value_to_the_other_and_back(old, new):
    before, after = {"app": old}, {"app": new}
    changes = diff(before, after)
    assert same_value(applied(before, changes), after)
    assert same_value(applied(after, [change.reversed() for change in reversed(changes)]), before)
    assert bool(changes) != same_value(old, new)


@settings(max_examples=250)
@given(histories())
def test_net_changes_lead_from_the_first_state_to_the_last(states):
    net = net_changes([diff(before, after) for before, after in pairwise(states)])
    assert same_value(applied(states[0], net), states[-1])


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (1, True, [{"path": "v", "before": 1, "after": True}]),
        ({"a": None}, {}, [{"path": "v.a", "before": None}]),
        (["b", "c"], ["a", "b", "c"], [{"path": "v[0]", "after": "a"}]),
        (["a", "b", "c"], ["a", "c"], [{"path": "v[1]", "before": "b"}]),
        ([0, 1, 0, 0], [0, 1, 1, 0], [{"path": "v[2]", "before": 0, "after": 1}]),
        (
            [{"id": 1, "n": 1}, {"id": 2, "n": 1}],
            [{"id": 2, "n": 5}],
            [{"path": "v[0]", "before": {"id": 1, "n": 1}}, {"path": "v[0].n", "before": 1, "after": 5}],
        ),
        ({}, {"two words": 1}, [{"path": 'v["two words"]', "after": 1}]),
    ],
)
def test_changes_are_the_smallest(before, after, expected):
    assert reported(diff(before, after, ("v",))) == expected


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ([0, 1, 2], [{"path": "v", "before": 0, "after": 2}]),
        ([{}, {"busy": True}, {}], []),
        ([["a", "b"], ["b"], ["a", "b"]], []),
        ([[], [{"n": 1}], [{"n": 2}]], [{"path": "v[0]", "after": {"n": 2}}]),
    ],
)
def test_what_is_undone_is_no_change(states, expected):
    assert reported(net_changes([diff(a, b, ("v",)) for a, b in pairwise(states)])) == expected


def test_a_change_between_two_secrets_is_still_a_change():
    change = Change(segments=("app", "email"), before=REDACTED, after=REDACTED)
    assert net_changes([[change], [change]]) == [change]


def test_a_new_key_on_screen_takes_its_place_in_the_order():
    before, after = {"ui": {"a": 1, "c": 3}}, {"ui": {"a": 1, "b": 2, "c": 3}}
    assert list(applied(before, diff(before, after))["ui"]) == ["a", "b", "c"]
