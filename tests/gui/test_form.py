import json

import pytest
from PySide6.QtWidgets import QPlainTextEdit

from inspector.gui.tools.argument_editor import ArgumentDraft, ArgumentEditor

ORDER = {
    "type": "object",
    "required": ["to", "lines"],
    "properties": {
        "to": {"$ref": "#/$defs/address"},
        "speed": {"enum": ["slow", "fast"], "default": "slow"},
        "gift": {"type": "boolean"},
        "lines": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {"quantity": {"type": "integer", "minimum": 1, "maximum": 9, "default": 1}},
            },
        },
    },
    "$defs": {
        "address": {
            "properties": {"city": {"type": "string"}, "country": {"type": "string", "default": "NO"}}
        }
    },
}


@pytest.fixture
def edit(qtbot):
    def edit_(schema, value=None):
        qtbot.addWidget(editor := ArgumentEditor())
        editor.load(schema, ArgumentDraft(schema))
        if value is not None:
            editor.json.setPlainText(json.dumps(value))
        return editor

    return edit_


def test_fields_and_json_follow_each_other(edit):
    editor = edit(ORDER)
    form = editor.form
    assert editor.draft.real == {"to": {"country": "NO"}, "speed": "slow"}
    form.fields["to", "city"].setText("007")
    form.fields["speed",].setCurrentText("fast")
    form.fields["gift",].setCurrentText("false")
    form.fields["lines",].click()
    form.fields["lines",].click()
    form.fields["lines", 1, "quantity"].setText("12")
    assert json.loads(editor.json.toPlainText()) == {
        "to": {"country": "NO", "city": "007"},
        "speed": "fast",
        "gift": False,
        "lines": [{"quantity": 1}, {"quantity": 12}],
    }
    assert [violation.segments for violation in editor.violations()] == [("lines", 1, "quantity")]
    form.fields["lines", 1, "quantity"].setText("NaN")
    assert editor.unreadable == "lines[1].quantity is not a number."

    editor.json.setPlainText('{"to": {"city": "Oslo"}, "lines": []')
    assert editor.unreadable.startswith("This is not JSON")
    editor.json.setPlainText('{"to": {"city": "Oslo"}, "lines": []}')
    assert (form.fields["to", "city"].text(), editor.unreadable, editor.violations()) == ("Oslo", "", [])


@pytest.mark.parametrize(
    ("part", "value"),
    [
        ({"oneOf": [{"type": "string"}, {"type": "array"}]}, [1, "a"]),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, None),
        ({"$ref": "#"}, {"odd": {"odd": {"name": "deep"}}}),
        ({"type": "string"}, 5),
        ({"enum": [1, 2]}, True),
        (True, {"anything": 1}),
    ],
)
def test_what_no_field_can_show_is_edited_as_json_and_nothing_is_dropped(edit, part, value):
    given = {"odd": value, "unlisted": [2**70]}
    editor = edit({"type": "object", "properties": {"odd": part, "name": {"type": "string"}}}, given)
    assert isinstance(editor.form.fields["odd",], QPlainTextEdit)
    editor.form.fields["name",].setText("x")
    assert json.dumps(editor.draft.real) == json.dumps(given | {"name": "x"})


def test_a_recursive_definition_unfolds_once(edit):
    node = {"type": "object", "properties": {"label": {"type": "string"}, "next": {"$ref": "#/$defs/node"}}}
    editor = edit({"properties": {"list": {"$ref": "#/$defs/node"}}, "$defs": {"node": node}})
    editor.form.fields["list", "next"].setPlainText('{"label": "b"}')
    assert editor.draft.real == {"list": {"next": {"label": "b"}}}


@pytest.mark.parametrize("schema", [None, "text", {"type": "object", "properties": 3, "required": True}])
def test_a_tool_with_no_usable_schema_can_still_be_sent_anything(edit, schema):
    editor = edit(schema, {"a": 1})
    assert (editor.draft.real, editor.violations()) == ({"a": 1}, [])


def test_a_concealed_secret_is_still_sent_until_it_is_edited():
    draft = ArgumentDraft(None)
    draft.shown = {"password": "hunter22", "user": "ada"}
    draft.conceal({"password": "[redacted]", "user": "ada"})
    draft.shown["user"] = "grace"
    assert draft.real == {"password": "hunter22", "user": "grace"}
    draft.shown["password"] = "other"
    assert draft.real["password"] == "other"
