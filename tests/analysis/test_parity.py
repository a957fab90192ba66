from inspector.analysis.parity import check, parity_problem, suggest_bindings
from inspector.model.parity import Binding
from inspector.model.values import MISSING


def row(rendered, value, format=None):
    state = {"app": {} if value is MISSING else {"v": value}}
    return check(Binding(selector="#v", path="app.v", format=format), rendered, state)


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
