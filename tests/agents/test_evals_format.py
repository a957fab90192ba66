import json
import re
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.agents.evals.call_matching import ActualCall, judge
from inspector.agents.evals.example_arguments import example_arguments
from inspector.agents.evals.format import ExpectedCall, Group
from inspector.agents.evals.loading import load_evals, load_tools
from inspector.agents.evals.matchers import mismatch
from inspector.model.errors import InputError, SiteError
from inspector.model.tools import Tool

ASK = [{"role": "user", "type": "message", "content": "Go"}]


@pytest.mark.parametrize(
    ("expected", "fitting", "other"),
    [
        ({"$pattern": "b+c"}, ["abbcd"], ["ABC", ["bc"], None]),
        ({"$pattern": "(?gi)^par"}, ["Paris"], ["in Paris"]),
        ({"$contains": "ar"}, ["Paris"], ["PARIS", ["ar"]]),
        ({"$gt": 1, "$lte": 3}, [1.5, 3], [1, 4, "2", True]),
        ({"$gte": 1, "$lt": 3}, [1], [3, True]),
        ({"$type": "number"}, [1, 1.5], [True, "1"]),
        ({"$type": "object"}, [{}], [[], None]),
        ({"$type": "null"}, [None], [0]),
        ({"$any": False}, [None, 0], []),
        ({"$eq": 1, "$length": 9, "$new": 1}, [2, "x"], []),
        ({"$gt": 1, "plain": 2}, [{"$gt": 1, "plain": 2}], [5]),
        ({"a": 1}, [{"a": 1.0, "b": 2}], [{"a": True}, {"a": "1"}, {}]),
        ({}, [{"a": 1}], [[], 1]),
        ([1, {"$gt": 1}], [[1, 2]], [[2, 1], [1, 2, 3], [1]]),
    ],
)
def test_matchers(expected, fitting, other):
    assert all(mismatch({"x": expected}, {"x": value}) is None for value in fitting)
    assert all(mismatch({"x": expected}, {"x": value}) is not None for value in other)
    assert mismatch({"x": expected}, {}) == ("x",)


def node(written):
    """A list is ordered, a tuple unordered, and "a?" optional."""
    if isinstance(written, str):
        return ExpectedCall(written[0], optional=written.endswith("?"))
    return Group([node(member) for member in written], ordered=isinstance(written, list))


@pytest.mark.parametrize(
    ("expected", "passing", "failing"),
    [
        ([], [""], ["a"]),
        (["a", "b"], ["ab"], ["ba", "a", "abb", "aab", ""]),
        (["a", "b?", "c"], ["ac", "abc"], ["abbc", "acb"]),
        (["a?", "a"], ["aa"], ["a"]),
        ([("a", "b"), "c"], ["abc", "bac"], ["acb", "aac", "ab"]),
        ([("a", "b?"), "c"], ["ac", "bac", "abc"], ["bc"]),
        ([("a?", "a")], ["a", "aa"], ["", "aaa"]),
        ([(["a", "b"], "c")], ["abc", "cab"], ["acb", "bac"]),
        ([("a", ["a", "b"])], ["aab", "aba"], ["ab", "baa"]),
        ([(("a", "b"), ["c", "d?"], "e?"), "f"], ["bacf", "cdeabf"], ["acbf", "abf"]),
    ],
)
def test_orderings(expected, passing, failing):
    verdicts = {
        names: judge(node(expected), [ActualCall(name, {}) for name in names]) for names in passing + failing
    }
    assert [names for names, miss in verdicts.items() if miss is None] == passing


@given(
    st.lists(st.tuples(st.integers(0, 3), st.booleans()), max_size=5), st.lists(st.integers(0, 3), max_size=5)
)
def test_an_unordered_group_passes_exactly_when_some_pairing_does(limits, values):
    members = [ExpectedCall("f", arguments={"n": {"$gte": least}}, optional=spare) for least, spare in limits]
    possible = any(
        all(value >= limits[index][0] for index, value in zip(chosen, values, strict=True))
        and all(spare or index in chosen for index, (_, spare) in enumerate(limits))
        for chosen in permutations(range(len(limits)), len(values))
    )
    made = [ActualCall("f", {"n": value}) for value in values]
    assert (judge(Group([Group(members, ordered=False)]), made) is None) == possible
    assert (
        judge(Group([Group([Group([each]) for each in members], ordered=False)]), made) is None
    ) == possible


def test_a_miss_names_the_line_and_the_value():
    expected = Group([ExpectedCall("f", 7, {"to": {"city": "Oslo"}}, result={"n": {"$gt": 0}})], line=5)
    right = ActualCall("f", {"to": {"city": "Oslo"}}, {"content": [{"type": "text", "text": '{"n": 1}'}]})
    assert judge(expected, [right]) is None
    assert judge(expected, [right._replace(arguments={"to": {"city": "Rome"}})]) == (
        7,
        'call 1: f: arguments.to.city: expected "Oslo", got "Rome"',
    )
    assert judge(expected, [right._replace(result={"n": 0})])[1].endswith(
        'result.n: expected {"$gt": 0}, got 0'
    )
    assert judge(expected, [right, ActualCall("g", {})]) == (5, "call 2: expected no further call, got g {}")
    assert "no such tool" in judge(expected, [right._replace(problem="no such tool")])[1]


def test_smoke_values_meet_their_constraints_and_the_schema():
    schema = {"properties": {"size": {"enum": ["S", "M"]}, "day": {"type": "string", "format": "date"}}}
    wanted = {
        "size": {"$any": True},
        "day": {"$type": "string"},
        "n": {"$gt": 5},
        "share": {"$gt": 0, "$lt": 1},
        "codes": [{"$pattern": "(?i)^[A-Z]{3}-\\d+$"}, {"$contains": "x"}],
        "exact": {"$eq": [1]},
    }
    tool = Tool(name="f", inputSchema=schema)
    example = example_arguments(wanted, tool, "http://127.0.0.1/")
    assert mismatch(wanted, example) is None
    assert [example[key] for key in ("size", "day", "n", "share", "exact")] == [
        "S",
        "2030-01-15",
        6,
        0.5,
        [1],
    ]
    with pytest.raises(SiteError, match="no value for n"):
        example_arguments({"n": {"$gt": 5, "$lt": 2}}, tool, "http://127.0.0.1/")


def call(**more):
    return {"messages": ASK, "expectedCall": [{"functionName": "f", **more}]}


@pytest.mark.parametrize(
    ("case", "on_line_with", "message"),
    [
        ({"name": "x", "messages": ASK}, "{", "'expectedCall' is missing"),
        ({"messages": ASK, "expectedCalls": []}, "{", "misspelt as expectedCalls"),
        ({"messages": [], "expectedCall": None}, "messages", "messages: .*at least 1 item"),
        (
            {"messages": [{"role": "user", "content": 3}], "expectedCall": None},
            "content",
            "content: .*valid string",
        ),
        (
            {"messages": [{"type": "functionresponse", "name": "f"}], "expectedCall": None},
            "{",
            "No functioncall of f",
        ),
        ({"messages": ASK, "expectedCall": ["f"]}, '"f"', "Expected keys with values"),
        (call(arguments=[]), "arguments", "arguments: Expected keys with values"),
        (call(optional="yes"), "optional", "optional: .*valid boolean"),
        (call(unordered=[]), "{", "cannot stand together"),
        (call(arguments={"a": {"$pattern": "${("}}), "$pattern", "not a regular expression"),
        (call(arguments={"a": {"$pattern": "(?x)a"}}), "$pattern", "only the flags"),
        (call(result={"$type": "integer"}), "$type", "takes one of"),
        (call(arguments={"a": [{"$gt": "${x}"}]}), "$gt", "takes a number"),
        (call() | {"expect": {"stat": {}}}, "stat", "Did you mean state"),
        (call() | {"expect": {"state": {"app.n": {"$gtt": 1}}}}, "$gtt", "Unknown matcher"),
        (
            {"messages": ASK, "expectedCall": [{"unordered": [{"ordered": []}] * 16}]},
            "unordered",
            "at most 15",
        ),
    ],
)
def test_a_malformed_case_is_refused_with_its_line(tmp_path, case, on_line_with, message):
    (path := tmp_path / "evals.json").write_text(text := json.dumps([call(), case], indent=2))
    with pytest.raises(InputError, match=message) as refusal:
        load_evals(path)
    line = int(re.match(rf"{re.escape(str(path))}:(\d+): ", str(refusal.value))[1])
    assert line > json.dumps([call()], indent=2).count("\n") and on_line_with in text.splitlines()[line - 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", ":1: An evals file is"), ('[\n{"a": 1 "b"}]', ":2: Not valid"), ('{"tools": []}', "with --tools")],
)
def test_other_files_are_refused(tmp_path, text, message):
    (path := tmp_path / "evals.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load_evals(path)


@pytest.mark.parametrize(("encoding", "indent"), [("utf-8", None), ("utf-8-sig", "\t"), ("utf-16", 4)])
def test_a_file_reads_alike_however_it_was_saved(tmp_path, encoding, indent):
    arguments = {"topping": "🧅", "when": "2030-01-05", "n": 1e-7, "url": "a/b: #c", "q": {"$eqq": 1}}
    text = json.dumps([call(arguments=arguments, optinal=True)], indent=indent).replace("/", "\\/")
    (path := tmp_path / "evals.json").write_text(text, encoding, newline="\r\n")
    file = load_evals(path)
    assert (file.cases[0].name, file.cases[0].expected.members[0].arguments) == ("Go", arguments)
    assert "Did you mean optional?" in file.warnings[0] and "$eqq is no matcher" in file.warnings[1]


def test_tool_lists(tmp_path):
    listed = [{"name": "a", "inputSchema": '{"type": "object"}'}, {"name": "b", "inputSchema": None}]
    for written in (listed, {"tools": listed}, {"version": 1, "tools": listed}):
        (path := tmp_path / "tools.json").write_text(json.dumps(written))
        assert [tool.input_schema for tool in load_tools(path)] == [{"type": "object"}, None]
    path.write_text('[{"name": "a"},\n{"description": "b"}]')
    with pytest.raises(InputError, match=":2: The key 'name' is missing"):
        load_tools(path)
