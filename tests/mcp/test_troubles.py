from inspector.agents.tool_format import answer, as_text
from inspector.model.calls import Call, ConsoleLine, PageError, Request
from inspector.model.changes import Change
from tests.mcp.support import ask, serving
from tests.troubled_page import BODY, SCRIPT, SETTLE


async def test_answers_say_what_went_wrong_and_what_is_pending(open_page, browsers):
    page = await open_page(BODY, SCRIPT, settle=SETTLE)
    await page.list_tools()
    async with serving(page, browser=await browsers()) as client:
        redraw = await ask(client, "redraw")
        assert "No <b>luck" in redraw["page_errors"][0]["message"]
        assert redraw["console"] == [{"level": "warning", "text": "Careful"}]
        assert (await ask(client, "hire"))["summary"][-1] == "ui.pad  20 buttons disabled"
        [step] = await page.click("#fetches")
        click = (await ask(client, "inspector_list_transitions", after=step - 1))["transitions"][0]
        assert click["requests"][0]["status"] == 404 and len(click["interim"]) == 3
        slow = await ask(client, "slow")
        assert (slow["settled"], slow["pending"]) == (False, ["a timer of 2500 ms"])
        run = await ask(client, "inspector_run_scenario", scenario="steps: [{click: '#throws'}]")
        assert run["passed"] and "No <b>luck" in run["in_the_page"][0]["uncaught"]


def test_an_answer_keeps_its_limit_and_its_faults():
    changes = [Change(segments=("app", f"key{n}"), after="x" * 900) for n in range(99)]
    call = Call(
        tool="flood",
        args={},
        result="x" * 9999,
        changes=changes,
        late_changes=changes,
        interim=changes,
        page_errors=[PageError(message="x" * 9999)],
        console=[*[ConsoleLine(level="log", text="x" * 99)] * 999, ConsoleLine(level="error", text="y")],
        requests=[
            *[Request(method="GET", url="/a", status=200)] * 999,
            Request(method="GET", url="/", status=500),
        ],
        pending=["a timer"],
        settled=False,
    )
    assert all(len(as_text(answer(call, limit))) <= limit for limit in (500, 2000, 16_000))
    told = answer(call)
    assert told["changes"] and told["requests"][0]["status"] == 500 and told["console"][0]["text"] == "y"
