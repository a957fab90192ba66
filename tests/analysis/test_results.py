import pytest

from inspector.analysis.tool_results import refusal, unwrap
from inspector.model.settings import OutcomeRule


def envelope(text, **more):
    return {"content": [{"type": "text", "text": text}], **more}


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        ("Refused: out of stock", "Refused: out of stock"),
        ("error no such page", "error no such page"),
        ({"ok": False, "error": {"message": "Sold out"}}, "Sold out"),
        ({"success": False}, '{"success": false}'),
        ({"status": "error", "message": "No"}, "No"),
        (envelope("No such row", isError=True), "No such row"),
        (envelope('{"ok": false, "reason": "Locked"}'), "Locked"),
        ('{"error": "Nope"}', "Nope"),
        ({"code": "STATE_CHANGED", "message": "Read it again"}, "Read it again"),
        ("STATE_CHANGED", "STATE_CHANGED"),
        ({"content": [{"type": "text", "text": "Error: no chart"}, {"type": "image"}]}, "Error: no chart"),
    ],
)
def test_refusals(result, reason):
    assert refusal(result) == reason


@pytest.mark.parametrize(
    "result",
    [
        None,
        False,
        "Errors: 0",
        "Error-free",
        "No error",
        {"ok": 0},
        {"code": "CART_STATE_CHANGED"},
        {"error": None},
        {"error": ""},
        [{"ok": False}],
    ],
)
def test_near_misses_are_not_refusals(result):
    assert refusal(result) is None


def test_a_rule_replaces_the_built_in_test():
    assert refusal({"error": 0.03}, OutcomeRule()) is None
    assert refusal({"code": "DENIED"}, OutcomeRule(rejected_when={"code": "DENIED"})) is not None


def test_unwrapping_reaches_the_json_and_leaves_the_rest():
    assert unwrap(envelope('{"n": 1}')) == unwrap(envelope("x", structuredContent={"n": 1})) == {"n": 1}
    assert unwrap("[not json") == "[not json"
    assert unwrap("[NaN]") == "[NaN]"
    assert unwrap(r'["\ud83d", "\ud83d\ude00", "\\ud83d"]') == ["\ufffd", "\U0001f600", r"\ud83d"]
    assert unwrap({"content": ["an", "article"]}) == {"content": ["an", "article"]}
