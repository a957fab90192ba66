from hypothesis import given
from hypothesis import strategies as st

from inspector.scenarios.matchers import Exactly, first_mismatch, matches
from inspector.scenarios.references import Scope, escape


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
