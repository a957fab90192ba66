import socket

import pytest

from inspector.model.schemas import SchemaCheck


def test_violations_name_their_place():
    check = SchemaCheck({"properties": {"items": {"items": {"type": "integer"}}}})
    assert [str(each) for each in check.violations({"items": [1, "2"]})] == [
        'items[1]: "2" is not of type "integer"'
    ]


@pytest.mark.parametrize("schema", [{"type": "nope"}, [], "text", {"pattern": "("}])
def test_an_unusable_schema_accepts_everything_and_says_so(schema):
    check = SchemaCheck(schema)
    assert check.problem
    assert check.violations({"any": 1}) == []


def test_a_remote_reference_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        check = SchemaCheck({"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"})
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert check.problem


def test_references_that_double_at_every_level_are_not_followed():
    levels = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
    assert "expand" in SchemaCheck({"$ref": "#/$defs/d0", "$defs": levels | {"d40": {}}}).problem
