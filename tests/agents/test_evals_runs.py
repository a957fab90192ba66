import json

from inspector.agents.evals.loading import load_evals
from inspector.agents.evals.runner import ModelConfig, run_on_page
from inspector.agents.loop.agent import AgentOptions
from inspector.exports.evals import evals_file
from tests.agents.scripted import calls, says


def cases_of(folder, *written):
    ask = {"messages": [{"role": "user", "type": "message", "content": "Go"}]}
    (path := folder / "evals.json").write_text(json.dumps([ask | case for case in written], indent=1))
    return load_evals(path).cases


def expecting(*names, **arguments):
    return {"expectedCall": [{"functionName": name, "arguments": arguments} for name in names]}


async def test_smoke(open_site, notes_page, tmp_path):
    page = await open_site(notes_page, state="app")
    passing = {
        "expectedCall": [
            {"functionName": "refuse", "optional": True},
            {"functionName": "notes.add", "arguments": {"text": {"$contains": "milk"}}, "result": "ignored"},
            {"unordered": [{"functionName": "count"}, {"functionName": "send", "arguments": {"to": "Ada"}}]},
        ],
        "expect": {"state": {"app.notes": ["milk"], "app.sent": True}, "tools": {"present": ["clear"]}},
    }
    failing = {
        "refuse: rejected: Not today.": expecting("refuse"),
        "hang: timeout": expecting("hang"),
        "no tool 'cleer' at this point. Did you mean clear?": expecting("cleer"),
        "Give `arguments`": {"expectedCall": [{"functionName": "notes.add"}]},
        "app.sent: expected false, got true": {
            "expectedCall": None,
            "expect": {"state": {"app.sent": False}},
        },
    }
    first, pending, *rest = cases_of(tmp_path, passing, expecting("send", to="Bo"), *failing.values())
    result = await run_on_page(first, page, None, submit=True)
    assert (result.message, [each.name for each in result.attempts]) == ("", ["notes.add", "count", "send"])
    result = await run_on_page(pending, page, None, submit=False)
    assert result.passed and result.attempts[0].call.outcome == "waiting"
    for words, case in zip(failing, rest, strict=True):
        page.settings.timeout = 0.2 if "hang" in words or "cleer" in words else 1 if case.expect else 30
        result = await run_on_page(case, page, None, submit=False)
        assert not result.passed and words in result.message and result.line > case.line


async def test_a_model_on_a_page_and_the_export_of_its_run(model, open_site, notes_page, tmp_path):
    page = await open_site(notes_page, state="app")
    expected = [
        {"functionName": "notes.add", "arguments": {"password": "open-sesame"}, "result": {"count": 1}},
        {"functionName": "clear", "result": "Success"},
        {"functionName": "send", "result": "pending form submission"},
    ]
    [case] = cases_of(tmp_path, {"expectedCall": expected, "expect": {"state": {"app.notes": []}}})
    driver = ModelConfig(model.endpoint(), AgentOptions(steps=3, changes=False, check=False))
    model.play(
        calls(notes_add={"text": "a", "password": "open-sesame"}, clear={}), calls(send={}), says("Done.")
    )
    result = await run_on_page(case, page, driver, submit=False)
    assert (result.passed, result.message) == (True, "") and "sesame" not in result.model_dump_json()
    assert model.told() == ['{"count":1}', "Success", "pending form submission"]

    [exported] = json.loads(evals_file(page.recording))
    assert exported["messages"][0]["content"] == "Go"
    assert exported["expectedCall"] == [
        {"functionName": "notes.add", "arguments": {"text": "a", "password": {"$any": True}}},
        {"functionName": "clear", "arguments": {}},
        {"functionName": "send", "arguments": {}},
    ]

    model.play(calls(notes_add={"text": "a", "password": "other-guess"}), says("Done."))
    result = await run_on_page(case, page, driver, submit=False)
    assert result.message == 'call 1: notes.add: arguments.password: expected "[redacted]", got "[redacted]"'
