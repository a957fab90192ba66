import json

import pytest

from inspector.audit.contract import compare, contract_text, load_contract
from inspector.audit.findings import ProbeCoverage, Report
from inspector.model.errors import InputError
from inspector.model.tools import Tool

TEXT = {"type": "string"}


def taking(required=(), **properties):
    return {"inputSchema": {"type": "object", "properties": properties, "required": list(required)}}


def offering(*definitions, **more):
    tools = [Tool.model_validate({"name": "buy"} | each) for each in definitions]
    return Report(target="page.html", findings=[], tools=tools, **more)


@pytest.fixture
def changes(tmp_path):
    def between(old, new):
        (tmp_path / "contract.json").write_text(contract_text(old))
        return [(each.rule, each.message) for each in compare(load_contract(tmp_path / "contract.json"), new)]

    return between


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (taking(a=TEXT), taking(["a"], a=TEXT), "a is now required."),
        (taking(a=TEXT), taking(), "a is gone."),
        (taking(a={"enum": ["S", "M"]}), taking(a={"enum": ["M"]}), 'a no longer takes "S".'),
        (taking(a={"type": "number"}), taking(a={"type": "integer"}), "a no longer takes number."),
        (taking(a={"anyOf": [TEXT, {"type": "null"}]}), taking(a=TEXT), "a no longer takes null."),
        (
            taking(a={"items": {"maximum": 9}}),
            taking(a={"items": {"maximum": 5}}),
            "a[*] has a maximum of 5, where it had 9.",
        ),
        ({"outputSchema": taking(a=TEXT)["inputSchema"]}, {"outputSchema": {}}, "result.a is gone."),
        ({"annotations": {"readOnlyHint": True}}, {}, "It is no longer read-only."),
    ],
)
def test_narrowing_breaks_and_widening_does_not(changes, old, new, message):
    assert changes(offering(old), offering(new)) == [("breaking-change", message)]
    assert changes(offering(new), offering(old)) == [("contract-changed", "Its definition has changed.")]
    assert changes(offering(old), offering(old)) == []


def test_tools_that_come_and_go(changes):
    assert changes(offering({}), offering({"name": "sell"})) == [
        ("breaking-change", "It is no longer on offer."),
        ("contract-changed", "It is new."),
    ]


def test_a_tool_that_only_a_probe_reaches_is_missed_only_by_a_probe(changes):
    old = offering({}, later_tools={"buy"})
    assert changes(old, offering()) == []
    assert changes(old, offering(probe=ProbeCoverage())) == [("breaking-change", "It is no longer on offer.")]


def test_recursive_schemas_compare(changes):
    old, new = taking(child={"$ref": "#"}, a=TEXT), taking(["a"], child={"$ref": "#"}, a=TEXT)
    assert changes(offering(old), offering(new)) == [("breaking-change", "a is now required.")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_another_inspectors_list_is_read(tmp_path, encoding):
    listed = [{"name": "buy", "description": "", "inputSchema": json.dumps(taking(a=TEXT)["inputSchema"])}]
    (tmp_path / "tools.json").write_text(json.dumps(listed), encoding=encoding)
    assert list(compare(load_contract(tmp_path / "tools.json"), offering(taking(a=TEXT)))) == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ('{"tools": [{}]}', r"tools\[0\].name"),
        ('{"version": 2, "tools": []}', "version"),
    ],
    ids=["empty", "deep", "nameless", "newer"],
)
def test_a_bad_file_is_named(tmp_path, text, complaint):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=complaint):
        load_contract(tmp_path / "bad.json")
