import pytest

from inspector import Recording
from inspector.analysis.step_effects import calls_in
from inspector.model.errors import SetupError


async def test_returning_refusing_and_failing(visit, native, seen):
    script = """tool("echo", ({value}) => value);
      tool("claims", () => { model.changed = true; return {success: false}; });
      tool("rejects", async () => { await pause(1); model.before = 1; throw "plain text"; });
      tool("circular", () => { const value = {}; value.self = value; return value; });
      tool("huge", () => "x".repeat(10_000_000));
      tool("surrogate", () => "\\ud800");"""
    # Alone, or each later secret would be looked for in the huge result.
    page = await visit(script=script, native=native, alone=True)
    for value in ("Refused: no", {"isError": True}, {"success": False}, {"status": "error"}):
        call = await page.call("echo", {"value": value})
        assert (call.outcome, call.result, call.changes) == ("rejected", value, [])
    for value in ("42", {"ok": True}, "Errors: none"):
        call = await page.call("echo", {"value": value})
        assert (call.outcome, call.result, call.agent_saw) == ("completed", value, None)
    call = await page.call("claims")
    assert (call.outcome, seen.app(call.changes)) == ("rejected", {"changed": True})
    call = await page.call("rejects")
    assert (call.outcome, call.error, seen.app(call.changes)) == ("failed", "plain text", {"before": 1})
    call = await page.call("circular")
    assert (call.outcome, "no JSON form" in call.error) == ("failed", True)
    assert len((await page.call("huge")).result) == 10_000_000
    assert (await page.call("surrogate")).result == "\ufffd"


LOOPS = {
    "at once": "() => { model.began = true; for (;;); }",
    "after an await": "async () => { model.began = true; await pause(1); for (;;); }",
    "of promises": "async () => { model.began = true; for (;;) await 0; }",
    "in a timer": "() => { model.began = true; setTimeout(() => { for (;;); }); return 'done'; }",
}


@pytest.mark.parametrize(("loop", "native"), list(zip(LOOPS, [True, False, True, False], strict=True)))
async def test_an_endless_loop_is_stopped(visit, seen, until, loop, native):
    page = await visit(script=f"tool('spin', {LOOPS[loop]}); tool('add', () => (model.n = 1))", native=native)
    call = await page.call("spin", timeout=1.5)
    assert (call.outcome, call.settled) == ("completed" if loop == "in a timer" else "timeout", False)
    assert seen.app(call.changes) == {"began": True}
    assert "script-stopped" in seen.codes(page)
    after = await page.call("add")
    assert (seen.app(after.changes), after.uncertain) == ({"n": 1}, False)


async def test_timeouts_and_cancels_keep_what_was_changed(visit, native, seen, until):
    script = """const gate = () => new Promise((resolve) => {
        const timer = setInterval(() => window.go && resolve(clearInterval(timer)), 5);
      });
      const batch = (prefix, heeds) => async (_, options) => {
        for (let n = 1; n <= 5 && !(heeds && options.signal.aborted); n++) {
          model[prefix + n] = true;
          await (n === 2 ? gate() : pause(5));
        }
        window.finished();
      };
      tool("heeds", batch("a", true)); tool("ignores", batch("b", false));
      tool("silent", () => { model.began = true; return never(); });"""
    page = await visit(script=script, native=native)
    call = await page.call("silent", timeout=0.2)
    assert (call.outcome, seen.app(call.changes)) == ("timeout", {"began": True})

    cases = [("heeds", "a", []), ("ignores", "b", ["b3", "b4", "b5"])]
    for name, prefix, late in cases[seen.is_native_150(page) :]:
        step = await page.start_call(name)
        await until(page, lambda key=f"{prefix}2": key in page.state["app"])
        call = await page.cancel(step)
        assert (call.outcome, list(seen.app(call.changes))) == ("cancelled", [f"{prefix}1", f"{prefix}2"])
        await seen.tab(page).evaluate(
            "new Promise((r) => { finished = r; go = true; }).then(() => (go = false))"
        )
        await page.refresh()
        assert list(seen.app((await page.wait(step)).late_changes)) == late


async def test_a_crash_ends_the_call_and_open_reconnects(visit, seen, tmp_path):
    file = tmp_path / "crash.wmcp"
    page = await visit(script="tool('crash', () => Symbol()); tool('add', () => (model.n = 1))", record=file)
    await page.call("add")
    assert (await page.call("crash")).outcome == "crashed"
    with pytest.raises(SetupError, match="crashed"):
        await page.call("add")
    await page.open()
    assert seen.app((await page.call("add")).changes) == {"n": 1}
    await page.close()
    with Recording.open(file) as recording:
        assert [call.outcome for call in calls_in(recording)] == ["completed", "crashed", "completed"]


async def test_navigation_in_mid_call(site, visit, native, seen):
    arrival = "sessionStorage.arrivals = Number(sessionStorage.arrivals ?? 0) + 1; tool('next', () => 1)"
    near, far = site.page(script=arrival), site.page(script=arrival, host="localhost")
    script = """tool("go", ({to, answer}) => {
        // The browser stops listening to a document once the next one has come, which here is at once.
        if (!answer) location.href = to; else setTimeout(() => { location.href = to; });
        return answer ?? never();
      });
      tool("route", () => history.pushState(null, "", "#cart")); tool("hang", never);"""
    page = await visit(script=script, native=native)
    await seen.tab(page).evaluate("sessionStorage.clear()")
    await page.refresh()
    call = await page.call("route")
    assert (call.outcome, [change.path for change in call.changes]) == ("completed", ["url"])
    for args, outcome, result in [
        ({"to": near}, "navigated", []),
        ({"to": far}, "navigated", None),
        ({"to": near, "answer": "bye"}, "completed", "bye"),
    ]:
        call = await page.call("go", args)
        assert (call.outcome, call.result, call.tools_added) == (outcome, result, ["next"])
        await page.goto(page.url)
    assert page.state["storage"]["session"]["arrivals"] in (2, "2")
    step = await page.start_call("hang")
    await page.reload()
    assert (await page.wait(step)).outcome == "navigated"


async def test_dialogs(visit, native, seen, monkeypatch):
    script = """tool("ask", () => (model.answer = confirm("Sure?"))); tool("name", () => prompt("Who?"));
      $("button").onclick = () => { model.clicked = confirm("Really?"); };"""
    page = await visit("<button>Delete</button>", script, native=native)
    assert (await page.call("ask")).result is False
    monkeypatch.setattr(page.settings, "dialogs", "accept")
    assert (await page.call("ask")).result is True

    page.settings.dialogs = "ask"
    call = await page.call("name")
    assert (call.outcome, call.error) == ("waiting", "prompt: Who?")
    await page.answer_dialog(accept=True, text="Ada")
    assert (await page.wait(call.step, through_waiting=True)).result == "Ada"
    assert (await page.cancel((await page.call("ask")).step)).outcome == "cancelled"

    [step] = await page.click("button")
    await page.answer_dialog(accept=True)
    await seen.tab(page).evaluate("0")
    await page.refresh()
    assert seen.app(seen.effects(page, step).changes) == {"clicked": True}


async def test_another_clients_call_is_recorded(visit, seen, until):
    page = await visit(script="tool('add', ({n}) => (model.n = n))")
    await seen.tab(page).webmcp.call_tool("add", {"n": 3})
    [call] = await until(page, lambda: [call for call in seen.calls(page) if call.outcome == "completed"])
    assert (call.caller, call.args, seen.app(call.changes)) == ("external", {"n": 3}, {"n": 3})

    # What the page changed just before a call, and has not yet reported, is not the call's doing.
    await seen.tab(page).evaluate("model.pushed = true")
    assert seen.app((await page.call("add", {"n": 4})).changes) == {"n": 4}


async def test_a_navigation_that_brings_no_page_settles(site, visit):
    empty = site.file("", "empty", status=204)
    download = site.file("a,b", "list.csv", headers={"Content-Disposition": "attachment"})
    page = await visit(script="tool('go', ({url}) => { location.href = url; return 'going'; })")
    for url in (empty, download):
        call = await page.call("go", {"url": url})
        assert (call.outcome, call.settled) == ("completed", True)


async def test_a_logged_object_shows_its_members_without_their_secrets(visit):
    logged = "{code: 5, password: 'hunter2hunter2', long: 'a'.repeat(200)}"
    page = await visit(script=f"tool('log', () => console.error('Refused', {logged}, ['x']))")
    call = await page.call("log")
    assert [event.text for event in page.recording.events_of(call.step) if event.kind == "console"] == [
        'Refused {"code": 5, "password": "[redacted]", "long": "[cut: too long]"} ["x"]'
    ]


async def test_an_answer_stands_when_the_page_falls_into_a_loop_right_after(visit, native, seen):
    script = """const {port1, port2} = new MessageChannel();
      port1.onmessage = () => { for (;;); };
      tool('answer', () => { port2.postMessage(1); return 'in time'; }); tool('echo', () => 'back');"""
    page = await visit(script=script, native=native)
    call = await page.call("answer", timeout=2)
    assert (call.outcome, call.result, call.settled) == ("completed", "in time", False)
    assert seen.codes(page) == {"script-stopped"}
    assert (await page.call("echo")).result == "back"


async def test_a_refusal_stands_when_the_tool_closes_its_own_tab(site, visit):
    popup = site.page(script="tool('pay', () => { window.close(); return {ok: false, error: 'declined'}; })")
    page = await visit(script=f"tool('begin', () => void open('{popup}'))", alone=True)
    await page.call("begin")
    call = await page.call("pay")
    assert (call.outcome, call.error) == ("rejected", "declined")
