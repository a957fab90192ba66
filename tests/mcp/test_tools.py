import json

import pytest
from mcp import MCPError, types

from inspector.agents.tool_format import ANSWER_LIMIT, as_text
from tests.mcp.support import ask, serving, tools_of

RACE = """lanes: {agent: [{call: pay}], other: [{call: close}]}
invariants: [{name: nothing is paid after closing, state: {app.late: false}}]"""
TILL = """window.model = {open: true, late: false};
tool('pay', () => { model.late = !model.open && location.search !== '?guard'; return 'done'; });
tool('close', () => { model.open = false; return 'done'; });"""
BODY = """<form toolname=send tooldescription=Send><input name=text><button id=go>Go</button>
<input type=reset></form>"""
SCRIPT = """window.model = {items: [], password: 'open-sesame'};
const schema = {type: 'object', properties: {n: {type: 'number'}}};
tool('as.object', () => 1, {inputSchema: schema}); tool('as_object', () => 2);
for (const [name, inputSchema] of [
  ['as_text', JSON.stringify(schema)], ['broken', '{'], ['list', {type: 'array'}]])
  tool(name, () => 3, {inputSchema}).catch(() => tool(name, () => 3));
tool('inspector_wait', () => 'the page');
tool('flood', () => {
  model.items = Array.from({length: 3000}, (_, n) => 'item ' + n); return 'x'.repeat(1e5); });
tool('throws', () => { throw new Error('No luck with ' + model.password); });
$('form').onsubmit = (event) => { event.preventDefault(); event.respondWith(Promise.resolve('sent')); };"""


async def test_an_awkward_page(open_page, browsers, tmp_path):
    page = await open_page(BODY, SCRIPT, state="window.model")
    await page.list_tools()
    async with serving(page, browser=await browsers()) as client:
        tools = await tools_of(client)
        assert {"as_object_2", "as_text", "broken", "list", "inspector_wait_2"} <= tools.keys()
        assert all(tool.input_schema["type"] == "object" for tool in tools.values())
        assert [(await ask(client, name))["result"] for name in ("as_object_2", "as_object")] == [1, 2]
        assert "is not of type" in (await ask(client, "as_object_2", fails=True, n="1"))["error"]
        with pytest.raises(MCPError, match="Did you mean flood") as unknown:
            await client.call_tool("flod")
        assert unknown.value.code == types.INVALID_PARAMS
        assert "No luck with [redacted]" in (await ask(client, "throws", fails=True))["error"]

        flood = await ask(client, "flood")
        assert len(as_text(flood)) <= ANSWER_LIMIT and "cut from 100,000" in flood["result"]
        assert (await ask(client, "inspector_read_state", path="app.items"))["first_items_omitted"] > 1000
        assert (await ask(client, "inspector_read_state", path="app.items[2998:]"))["value"][1] == "item 2999"
        assert (await ask(client, "inspector_read_state", path="app.items", step=1))["value"] == []
        labels, paging = [], {"next_after": 0}
        while "next_after" in paging:
            paging = await ask(client, "inspector_list_transitions", after=paging["next_after"], limit=2)
            labels += [each["label"] for each in paging["transitions"] if each["actor"] == "agent"]
        assert labels == ["as.object", "as_object", "throws", "flood"]
        assert (await ask(client, "inspector_check_parity"))["verdict"] == "unknown"
        assert any(each["tool"] == "throws" for each in (await ask(client, "inspector_audit"))["findings"])

        for gesture, outcome in (("#go", "completed"), ("[type=reset]", "cancelled")):
            waiting = await ask(client, "send", text="hello")
            assert waiting["outcome"] == "waiting" and "waiting for a person" in waiting["next"]
            await page.click(gesture)
            ended = await ask(client, "inspector_wait", fails=outcome != "completed", step=waiting["step"])
            assert ended["outcome"] == outcome
        theirs = await page.call("send", {"text": "mine"})
        assert (
            "not a call that was made"
            in (await ask(client, "inspector_cancel", fails=True, step=theirs.step))["error"]
        )

        (tmp_path / "private.json").write_text("[]")
        for says, written in (
            ("`include` steps", {"steps": [{"include": str(tmp_path / "private.json")}]}),
            ("`include` cannot", {"include": "private.json", "steps": [{"call": "flood"}]}),
            ("`http` steps", {"steps": [{"http": "/private.json"}]}),
            ("`state` cannot", {"state": "1", "steps": [{"call": "flood"}]}),
            ("`dialogs` cannot", {"dialogs": "accept", "steps": [{"call": "flood"}]}),
            ("is not read", {"steps": [{"call": "send", "args": {"text": "${env.HOME}"}}]}),
            ("only the HTML", {"steps": [{"goto": "private.json"}]}),
            ("relative to the target", {"steps": [{"goto": (tmp_path / "private.json").as_uri()}]}),
            ("relative to the target", {"steps": [{"goto": "//elsewhere.test/"}]}),
            ("not its name", "scenario.yaml"),
        ):
            assert (
                says
                in (await ask(client, "inspector_run_scenario", True, scenario=json.dumps(written)))["error"]
            )
        steps = [
            {
                "call": "as_object",
                "expect": {"result": 2, "state": {"app.items": [], "app.password": "[redacted]"}},
            },
            {"call": "send", "args": {"text": "hello"}, "expect": {"outcome": "waiting"}},
            {"click": "#go"},
        ]
        before = page.recording.step_count
        ran = await ask(client, "inspector_run_scenario", scenario=json.dumps({"steps": steps}))
        assert (ran["passed"], ran["steps_run"], page.recording.step_count) == (False, 3, before)
        assert "cannot answer it" in ran["failures"][0]["message"]


async def test_a_race_is_found_and_its_repair_verified(open_page, browsers):
    async with serving(
        await open_page(script=TILL, state="window.model"), browser=await browsers()
    ) as client:
        found = await ask(client, "inspector_search_races", race=RACE)
        assert found["complete"] and found["findings"][0]["kind"] == "invariant"
        still = await ask(client, "inspector_verify_repair", counterexample=found["counterexample"])
        assert (still["recurs"], still["repaired"]) == (True, False)
        mended = await ask(
            client, "inspector_verify_repair", counterexample=found["counterexample"], address="?guard"
        )
        assert (mended["recurs"], mended["repaired"]) == (False, True)
