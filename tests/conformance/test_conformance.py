"""Runs each file of cases through the inspector's Python and through the SDK's tools."""

import json
from pathlib import Path

import pytest

from inspector.analysis.parity import check
from inspector.model.parity import Binding
from inspector.model.values import MISSING, REDACTED
from inspector.recording import secrets
from inspector.recording.redaction import Redactor
from inspector.scenarios.matchers import matches, problems

SECRETS, PARITY, MATCHERS = (
    json.loads(Path(__file__).with_name(f"{name}.json").read_text(encoding="utf-8"))
    for name in ("secrets", "parity", "matchers")
)


@pytest.mark.parametrize(
    ("state", "redacted"),
    [({key: "abc"}, {key: REDACTED}) for key in SECRETS["secret_keys"]]
    + [({key: "abc"}, {key: "abc"}) for key in SECRETS["plain_keys"]]
    + [(case["state"], case["redacted"]) for case in SECRETS["secret_states"]]
    + [(state, state) for state in SECRETS["plain_states"]],
    ids=json.dumps,
)
async def test_secrets(sdk, state, redacted):
    assert Redactor().redact_state({"app": state}) == {"app": redacted}
    assert (await sdk("app_get_state", state=state))["state"] == redacted


async def test_a_credential_word_cannot_be_added_to_one_side_only(sdk_page):
    assert await sdk_page.evaluate("credentialPattern") == secrets._CREDENTIAL.pattern


@pytest.mark.parametrize(
    ("case", "verdict"), [(case, verdict) for verdict, cases in PARITY.items() for case in cases], ids=str
)
async def test_parity(sdk, case, verdict):
    """A case with no `shown` has no element, and one with no `value` has nothing in the state."""
    path = case.get("path", "value")
    state = {path: case["value"]} if "value" in case else {}
    binding = Binding(selector="#value", path=f"app.{path}", format=case.get("format"))
    assert check(binding, case.get("shown", MISSING), {"app": state}).verdict == verdict
    parity = await sdk("app_compare_ui_state", state=state, **case)
    assert parity["bindings"][0]["status"] == ("not_shown" if verdict == "absent" else verdict)
    assert parity["in_sync"] is {"match": True, "mismatch": False}.get(verdict)


def verdicts(case):
    yield from ((value, True) for value in case["accepts"])
    yield from ((value, False) for value in case["refuses"])
    if "accepts_missing" in case:
        yield MISSING, case["accepts_missing"]


async def assert_state(sdk, expected, value=None):
    state = {} if value is MISSING else {"value": value}
    return await sdk("app_assert_state", {"state": {"value": expected}}, state=state)


@pytest.mark.parametrize("case", MATCHERS["shared"], ids=lambda case: str(case["expected"]))
async def test_matchers(sdk, case):
    assert not list(problems(case["expected"]))
    for value, accepted in verdicts(case):
        assert matches(case["expected"], value) is accepted, value
        assert (await assert_state(sdk, case["expected"], value))["passed"] is accepted, value


@pytest.mark.parametrize("case", MATCHERS["inspector_only"], ids=lambda case: str(case["expected"]))
async def test_the_sdk_refuses_a_matcher_that_only_the_inspector_has(sdk, case):
    assert not list(problems(case["expected"]))
    for value, accepted in verdicts(case):
        assert matches(case["expected"], value) is accepted, value
    assert (await assert_state(sdk, case["expected"]))["code"] == "INVALID_INPUT"


@pytest.mark.parametrize("expected", MATCHERS["invalid"], ids=str)
async def test_invalid_matchers(sdk, expected):
    assert list(problems(expected))
    assert (await assert_state(sdk, expected))["code"] == "INVALID_INPUT"


async def test_only_the_sdk_finds_a_list_item_with_contains(sdk):
    assert not matches({"$contains": "am"}, ["am"]) and list(problems({"$contains": 1}))
    assert (await assert_state(sdk, {"$contains": "am"}, ["am"]))["passed"]
    assert (await assert_state(sdk, {"$contains": 1}, [1]))["passed"]
