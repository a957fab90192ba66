import re

from hypothesis import given
from hypothesis import strategies as st

from inspector.agents.tool_format import answer, as_text, name_tools, object_schema
from inspector.model.calls import Call
from inspector.model.changes import Change
from inspector.model.tools import Tool


def test_a_valid_name_stays_with_the_pages_own_tool():
    listed = [("a.b", ""), ("find", "frame x"), ("find", ""), ("a_b", ""), ("state", "")]
    tools = [Tool(id=index, name=name, frame_name=frame) for index, (name, frame) in enumerate(listed)]
    assert list(name_tools(tools, reserved=["state"])) == ["a_b_2", "find_2", "find", "a_b", "state_2"]


@given(st.lists(st.builds(str.__mul__, st.text("a._2é", max_size=3), st.sampled_from([1, 70])), max_size=12))
def test_every_tool_gets_a_valid_name_of_its_own(names):
    named = name_tools(Tool(id=index, name=name) for index, name in enumerate(names))
    assert [tool.name for tool in named.values()] == names
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in named)


def test_any_schema_becomes_one_for_an_object():
    for odd in (None, [], {"type": "string"}, {"properties": 3, "required": True}):
        assert object_schema(odd) == {"type": "object", "properties": {}}
    sound = {"type": "object", "properties": {"n": {"minimum": 1}}, "required": ["n"], "$defs": {}}
    assert object_schema(sound) == sound


def test_branches_at_the_top_become_one_list_of_properties():
    card = {"properties": {"by": {"const": "card"}, "number": {"type": "string"}}, "required": ["number"]}
    schema = {
        "oneOf": [{"$ref": "#/$defs/card"}, {"properties": {"by": {"const": "cash"}}}, True],
        "allOf": [{"properties": {"cents": {"type": "integer"}}, "required": ["cents"]}],
        "not": {"required": ["pin"]},
        "$defs": {"card": card},
    }
    by = {"anyOf": [{"const": "card"}, {"const": "cash"}]}
    assert object_schema(schema) == {
        "type": "object",
        "properties": {"cents": {"type": "integer"}, "by": by, "number": {"type": "string"}},
        "required": ["cents"],
        "$defs": {"card": card},
    }


@given(st.integers(500, 5000), st.text('a"\n\x00é', max_size=3), st.integers(0, 900), st.integers(0, 80))
def test_an_answer_fits_its_limit_and_counts_what_it_leaves_out(limit, piece, times, many):
    text = piece * times
    changes = [Change(segments=("app", index), before=index, after=text) for index in range(many)]
    tools = [f"tool{index}" for index in range(many)]
    call = Call(
        tool="t", args={}, result=[text], error=text, changes=changes, tools_added=tools, settled=False
    )
    told = answer(call, limit)
    assert len(as_text(told)) <= limit
    for key in ("changes", "tools_added"):
        assert len(told.get(key, [])) + told.get("omitted", {}).get(key, 0) == many
