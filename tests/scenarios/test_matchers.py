import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector import MISSING
from inspector.scenarios.matchers import Exactly, first_mismatch, matches, problems
from inspector.scenarios.references import Scope, escape


@pytest.mark.parametrize(
    ("expected", "good", "bad"),
    [
        (1, [1, 1.0], [True, "1", MISSING]),
        (None, [None], [MISSING, 0, ""]),
        ({"a": 1}, [{"a": 1, "b": 2}], [{"b": 2}, [1], {"a": True}]),
        ({}, [{}, {"a": 1}], [[], MISSING]),
        ([{"a": 1}], [[{"a": 1, "b": 2}]], [[], [{"a": 1}, {"a": 1}]]),
        ({"$eq": {"a": 1}}, [{"a": 1}], [{"a": 1, "b": 2}]),
        ({"$ne": 1}, [2, True, None], [1, MISSING]),
        ({"$gt": 0, "$lte": 2}, [0.5, 2], [0, 3, True, "1"]),
        ({"$gte": 0, "$lt": 2}, [0], [2, -1]),
        ({"$contains": "am"}, ["lamp"], ["LAMP", ["am"]]),
        ({"$pattern": "a.p"}, ["lamp"], ["LAMP", 1]),
        ({"$pattern": "(?giu)^(?<first>l)a"}, ["LAMP"], ["clamp"]),
        ({"$type": "number"}, [1, 1.5], [True, "1"]),
        ({"$type": "null"}, [None], [MISSING]),
        ({"$any": True}, [None], [MISSING]),
        ({"$absent": True}, [MISSING], [None]),
        ({"$absent": False}, [None], [MISSING]),
        ({"$length": {"$gt": 1}}, ["ab", [1, 2]], [[1], 12, MISSING]),
        ({"$some": {"id": 2}}, [[{"id": 1}, {"id": 2}]], [[], [{"id": 1}], {"id": 2}]),
    ],
)
def test_each_matcher_accepts_and_refuses(expected, good, bad):
    assert not list(problems(expected))
    assert [matches(expected, value) for value in good + bad] == [True] * len(good) + [False] * len(bad)


def test_a_mismatch_names_its_place():
    assert first_mismatch({"a": [1, {"b": {"$gt": 2}}]}, {"a": [1, {"b": 2}]}) == ("a", 1, "b")


def test_a_saved_value_is_never_a_matcher():
    scope = Scope(print)
    scope.save("page", {"$any": True}, {"$any": True})
    assert not matches(scope.resolve_expected("${page}"), "anything")
    assert matches(scope.resolve_expected({"$eq": ["${page}"]}), [{"$any": True}])


@given(st.recursive(st.none() | st.booleans() | st.integers(), lambda inner: st.lists(inner, max_size=3)))
def test_a_value_matches_itself_and_not_its_negation(value):
    assert matches(value, value) and matches(Exactly(value), value) and not matches({"$ne": value}, value)


@given(st.text("${}a."))
def test_escaped_text_comes_back_as_it_was(text):
    assert Scope(print).resolve(escape(text)) == text
