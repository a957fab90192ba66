import pytest

from inspector.analysis.parity import check, parity_problem, suggest_bindings
from inspector.model.parity import Binding
from inspector.model.values import MISSING


def row(rendered, value, format=None):
    state = {"app": {} if value is MISSING else {"v": value}}
    return check(Binding(selector="#v", path="app.v", format=format), rendered, state)


@pytest.mark.parametrize(
    ("rendered", "value", "format", "verdict"),
    [
        ("$49.00", 4900, "cents", "match"),
        ("$49", 4949, "cents", "mismatch"),
        ("$49.00", 4900, None, "mismatch"),
        ("$2,399", 2399, None, "match"),
        ("1.234,50 €", 1234.5, None, "match"),
        ("1\u202f234,50 €", 123450, "cents", "match"),
        ("₹1,23,456", 123456, None, "match"),
        ("-$5.00", -5, None, "match"),
        ("$-5.00", -5, None, "match"),
        ("$5.00", -5, None, "mismatch"),
        ("3 items", 3, None, "match"),
        ("3 items", [1, 2, 3], "length", "match"),
        ("3.14", 3.14159, None, "match"),
        ("49", 49.6, None, "mismatch"),
        ("1,002", 1, None, "mismatch"),
        ("45%", 0.45, "percent", "match"),
        ("", 0, None, "mismatch"),
        ("Ada  Lovelace", "Ada Lovelace", None, "match"),
        ("paid", "unpaid", None, "mismatch"),
        ("Room 12", "12", None, "match"),
        ("1.1", "1.10", None, "match"),
        (True, False, None, "mismatch"),
        ("Yes", True, None, "match"),
        ("—", None, None, "match"),
        ("x", {"a": 1}, None, "unknown"),
        ("x", MISSING, None, "unknown"),
        ("1", 1, "furlongs", "unknown"),
        (MISSING, 1, None, "absent"),
    ],
)
def test_verdicts(rendered, value, format, verdict):
    assert row(rendered, value, format).verdict == verdict


def test_parity_holds_only_when_something_was_compared():
    assert parity_problem([row("1", 1), row(MISSING, 1)]) is None
    assert "nothing to compare" in parity_problem([])
    assert "nothing to compare" in parity_problem([row(MISSING, 1)])
    assert "shows '1', but app.v is 2" in parity_problem([row("1", 2)])


def test_suggestions_put_the_path_with_the_elements_name_first():
    state = {"redux": {"items": [{"price": 4900}], "total": 4900, "count": 1}, "ui": {"total": "$49.00"}}
    found = suggest_bindings("#total", "$49.00", state)
    assert [(each.path, each.format) for each in found] == [
        ("redux.total", "cents"),
        ("redux.items[0].price", "cents"),
    ]
