import asyncio
import json

import pytest
from starlette.responses import JSONResponse, Response

from inspector.agents.loop.agent import Agent, AgentListener, AgentOptions
from inspector.agents.loop.model_endpoint import LARGEST_REPLY, Endpoint, complete
from inspector.agents.loop.tool_provider import PageTools
from inspector.model.errors import InputError, SetupError
from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool
from tests.agents.scripted import SILENCE, calls, says

KEY = "sk-test-4f9a2c7e"


async def allow(_tool, _args):
    return True


async def test_a_conversation_with_a_page(model, open_site, notes_page, until):
    page, asked = await open_site(notes_page, state="app"), []

    async def approve(tool, args):
        asked.append(tool.name)
        return args != {"text": "no"}

    tools = PageTools(page)
    agent = Agent(model.endpoint(model="small"), tools, approve, AgentOptions(steps=4))

    model.play(
        calls(notes_add={"text": "milk"}), calls(("count", ""), notes_add={"text": "no"}), says("Done.")
    )
    exchange = await agent.ask("Note milk")
    assert (exchange.ending, exchange.answer) == ("answered", "Done.")
    assert [turn.sent for turn in exchange.turns] == model.requests
    assert model.requests[0]["model"] == "small" and "authorization" not in model.headers[0]
    assert set(model.offered(1)) - set(model.offered(0)) == {"clear"}
    added, counted, declined = map(json.loads, model.told())
    assert added["changes"] == [{"path": "app.notes[0]", "after": "milk"}] and added["tools_added"] == [
        "clear"
    ]
    assert (counted["result"], declined) == (1, {"error": "The user declined this call."})
    assert asked == ["notes.add", "notes.add"] and page.read("app.notes") == ["milk"]

    faults = [("notes_add", '{"text": "cu'), ("notes_add", "[1]"), ("notes_add", {"text": 7}), ("cuont", {})]
    model.play(calls(*faults), {"tool_calls": ["?", {"function": {}}]}, says("Sorry."))
    steps = page.recording.step_count
    problems = [attempt.problem for attempt in (await agent.ask("Again")).attempts]
    wanted = [
        "not a JSON object",
        "not a JSON object",
        "schema: text:",
        "Did you mean count?",
        *["no tool"] * 2,
    ]
    assert all(words in problem for words, problem in zip(wanted, problems, strict=True))
    assert page.recording.step_count == steps and len(asked) == 2

    model.play(calls(count={}))
    assert (await agent.ask("Never stop")).ending == "step-limit" and len(model.requests) == 4

    model.play(calls(send={"to": "Ada"}), says("Please press Send."))
    [waiting] = (await agent.ask("Send")).attempts
    assert json.loads(waiting.told)["outcome"] == "waiting" and page.read("app.sent") is False
    await page.cancel(waiting.call.step)

    model.play(calls(hang={}, clear={}))
    running = asyncio.ensure_future(agent.ask("Hang"))
    step = await until(page, lambda: next((s for s in page.recording.steps() if s.label == "hang"), None))
    running.cancel()
    await asyncio.wait([running])
    assert (agent.exchanges[-1].ending, page.recording.step(step.number).status) == ("stopped", "cancelled")
    assert page.read("app.notes") == ["milk"]

    # Whatever went wrong, the history is one that a strict server takes.
    model.play(says("Yes."))
    await agent.ask("Still there?")
    history = model.requests[0]["messages"]
    made = [call for message in history for call in message.get("tool_calls", [])]
    ids = [call["id"] for call in made]
    assert ids == [message["tool_call_id"] for message in history if message["role"] == "tool"]
    assert len(set(ids)) == len(ids) == 16
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in made)


async def test_constrained_replies_secrets_and_a_tool_swapped_during_approval(model, open_page):
    schema = "{properties: {n: {$ref: '#/$defs/n'}}, $defs: {n: {type: 'integer'}}}"
    page = await open_page(
        "<button onclick='swap()'>Swap</button>",
        f"""window.app = {{n: 0}}; const first = new AbortController();
        tool("set", ({{n}}) => (app = {{n, password: "hunter2-secret"}}), {{inputSchema: {schema}}});
        tool("pay", () => "paid 1", {{}}, first);
        function swap() {{ first.abort(); tool("pay", () => app.n = 999, {{description: "Pay more"}}); }}""",
        state="app",
    )

    async def approve(tool, _args):
        return tool.name != "pay" or bool(await page.click("button"))

    replies = [
        '{"tool": "se',
        '{"tool": "set", "arguments": {"n": 3}}',
        '{"tool": "pay"}',
        '{"answer": "Set."}',
    ]
    model.play(*map(says, replies))
    exchange = await Agent(model.endpoint(), PageTools(page), approve, AgentOptions(constrain=True)).ask(
        "Set 3"
    )
    cut_off, made, swapped = exchange.attempts
    assert "not whole JSON" in cut_off.problem and made.call.ok and "changed or went away" in swapped.problem
    assert (exchange.answer, page.read("app.n")) == ("Set.", 3)
    assert "hunter2" not in json.dumps(model.requests) and "[redacted]" in made.told
    assert "tools" not in model.requests[0]
    check = SchemaCheck(model.requests[0]["response_format"]["json_schema"]["schema"])
    assert check.problem is None and not check.violations(json.loads(replies[1]))
    assert check.violations({"tool": "set", "arguments": {"n": "3"}})
    assert check.violations({"tool": "other", "arguments": {}})


class NoTools:
    async def tools(self):
        return []


class OneTool:
    """It has no `call`, so a call that gets through fails the test."""

    async def tools(self):
        return [Tool(id=1, name="clear")]


async def test_a_reply_that_was_cut_off_is_not_taken_as_whole(model):
    def cut(message):
        return JSONResponse({"choices": [{"message": message, "finish_reason": "length"}]})

    model.play(cut(calls(clear="")), cut(says("I have cl")))
    exchange = await Agent(model.endpoint(), OneTool(), allow).ask("Clear the old ones")
    assert [each.problem for each in exchange.attempts] == [
        "This call was cut off by the model's token limit."
    ]
    assert exchange.answer == "I have cl [cut by the model's token limit]"


async def test_the_history_stays_within_what_services_take(model):
    model.play(calls(*[("multi_tool_use.parallel", {})] * 200), says("Sorry."))
    await Agent(model.endpoint(), OneTool(), allow).ask("Go")
    made = model.requests[1]["messages"][2]["tool_calls"]
    assert [call["function"]["name"] for call in made] == ["multi_tool_use_parallel"] * 101
    assert len(model.told()) == 101 and "Only the first 100" in model.told()[-1]


async def test_a_busy_endpoint_is_asked_again(model):
    busy, pauses, listener = Response("Slow down", 429, {"retry-after": "0"}), [], AgentListener()
    listener.paused = pauses.append
    model.play(busy, busy, says("Hello."))
    assert (await Agent(model.endpoint(), NoTools(), allow, listener=listener).ask("Hi")).answer == "Hello."
    assert pauses == ["The endpoint answered 429. Trying again in 0 s."] * 2


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (Response("Slow down", 429, {"retry-after": "0"}), "answered 429: Slow down", 4),
        (Response("Tomorrow", 429, {"retry-after": "86400"}), "answered 429: Tomorrow", 1),
        (
            JSONResponse({"error": {"message": f"Bad key {KEY}"}}, 401),
            r"Bad key \[redacted\]\nCheck WEBMCP",
            1,
        ),
        (JSONResponse({"error": "model is required"}, 400), "Name the model with --model", 1),
        (JSONResponse({"error": "x does not support tools"}, 400), "--constrain", 1),
        (Response("", 307, {"location": "/v1/chat/completions"}), "answered 307", 1),
        (Response("Later", 503, {"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}), "answered 503", 1),
        (Response("Busy", 529, {"retry-after": "Sat, 01 Jan 2000 00:00:00 GMT"}), "answered 529", 4),
        (JSONResponse({"error": {"message": "Pay", "code": "insufficient_quota"}}, 429), "429: Pay", 1),
        (JSONResponse([{"error": {"message": "No such field"}}], 400), "400: No such field", 1),
        (JSONResponse({"error": {"message": "Provider down", "code": 502}}), "200: Provider down", 1),
        (JSONResponse({"choices": [{"message": says("Hal"), "finish_reason": "error"}]}), "mid-reply", 1),
        (JSONResponse({"error": "Invalid 'tools': array too long."}, 400), "sends them as text", 1),
        (JSONResponse({"error": "This model's maximum context length is 8192"}, 400), "outgrown", 1),
        (Response("<html>"), "not a chat completion", 1),
        (JSONResponse({"choices": []}), "not a chat completion", 1),
        (Response(b" " * (LARGEST_REPLY + 1)), "is over 4 MB", 1),
    ],
)
async def test_an_endpoint_that_fails_ends_the_run_with_a_reason(
    model, monkeypatch, reply, message, requests
):
    monkeypatch.setenv("WEBMCP_MODEL_KEY", KEY)
    model.play(reply)
    agent = Agent(model.endpoint(), NoTools(), allow)
    with pytest.raises(SetupError, match=message):
        await agent.ask("Hi")
    assert [headers["authorization"] for headers in model.headers] == [f"Bearer {KEY}"] * requests
    assert agent.exchanges[0].ending == "error" and KEY not in agent.exchanges[0].model_dump_json()


async def test_an_endpoint_that_never_answers(model):
    model.play(SILENCE)
    with pytest.raises(SetupError, match=r"did not answer within 0\.2 s"):
        await complete(model.endpoint(timeout=0.2), {})


def test_finding_the_endpoint(no_model, monkeypatch):
    with pytest.raises(SetupError, match=r"(?s)llama-server.*ollama serve"):
        Endpoint.find()
    for typed in ("localhost:8080", " http://localhost:8080/v1/", "localhost:8080/v1/chat/completions"):
        assert Endpoint.find(typed).shown == "http://localhost:8080/v1"
    for wrong in ("ftp://localhost", "http://", "http://me:pw@localhost", "localhost:port"):
        with pytest.raises(InputError):
            Endpoint.find(wrong)
    monkeypatch.setenv("WEBMCP_MODEL_URL", "http://localhost:8080/v1")
    monkeypatch.setenv("WEBMCP_MODEL_KEY", f"{KEY}\r\n")
    assert Endpoint.find().key == Endpoint.find("localhost:8080/v2").key == KEY
    assert Endpoint.find("localhost:9090").key == "" and KEY not in repr(Endpoint.find())
