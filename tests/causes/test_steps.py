import asyncio
from urllib.parse import quote

import pytest

from inspector.browser.document import Document


@pytest.fixture
def script(open_mechanisms):
    """`page, run = await script(*background)`; `await run(code)` calls a tool that runs the code."""

    async def open_(*background, **options):
        page = await open_mechanisms(*background, **options)
        return page, lambda code: page.call("script", {"code": code})

    return open_


def marks(changes):
    return [change.segments[2] for change in changes if change.segments[:2] == ("app", "marks")]


async def test_nothing_that_the_page_keeps_doing_holds_a_call_or_is_given_to_it(script):
    _, run = await script(
        "clock", "poll", "frames", "spinner", "heartbeat", "socket", "stream", "worker", settle=60
    )
    call = await run("await pause(300)")
    assert (call.outcome, call.settled, call.changes, call.uncertain) == ("completed", True, [], False)


async def test_a_timer_past_the_settle_time_is_pending_and_its_change_stays_with_its_call(script):
    page, run = await script(settle=0.1)
    first = await run("setTimeout(() => window.resume(mark('late')), 400)")
    assert (first.settled, first.pending, first.changes) == (False, ["a timer of 400 ms"], [])
    second = await run("await new Promise((resume) => { window.resume = resume; })")
    assert second.changes == []
    assert await page.wait_until_finished(first.step)
    assert marks(page.report(first.step).late_changes) == ["late"]
    assert page.recording.snapshot(first.step).state["app"]["marks"] == {}


async def test_an_expiry_is_not_pending_and_a_cancelled_timer_is_over(script):
    _, run = await script()
    call = await run("setTimeout(() => {}, 300000); clearTimeout(setTimeout(() => {}, 5000))")
    assert (call.settled, call.pending) == (True, [])


async def test_a_request_that_is_unanswered_is_listed_and_pending(script, origin):
    _, run = await script(settle=0.1)
    call = await run("fetch('/echo?ms=20000', {method: 'PUT', body: '{\"n\": 1}'})")
    assert call.pending == [f"PUT {origin}/echo?ms=20000"]
    assert [(each.method, each.status, each.request_body) for each in call.requests] == [
        ("PUT", None, {"n": 1})
    ]


async def test_a_clock_that_a_call_only_restarts_stays_the_pages(script):
    page, run = await script(settle=60)
    await page._connection.session.main_tab.page.evaluate(
        "window.start = () => { window.clock = setInterval(() => tick('restarted'), 30); }; start()"
    )
    call = await run("clearInterval(window.clock); window.start(); await pause(100)")
    assert (call.settled, call.changes) == (True, [])
    assert page.read("app.own.restarted") > 0


async def test_a_clock_that_a_call_starts_is_pending(script):
    _, run = await script(settle=0.2)
    call = await run("setInterval(() => mark('ticked'), 50)")
    assert (call.pending, marks(call.changes)) == (["a timer that repeats every 50 ms"], ["ticked"])
    assert (await run("")).settled


async def test_an_endless_animation_that_a_call_starts_holds_nothing(script):
    _, run = await script(settle=60)
    assert (await run("box('animation: fade 100ms infinite')")).settled


async def test_a_socket_message_is_a_request_and_an_unanswered_one_is_pending(script):
    _, run = await script(settle=0.1)
    call = await run("send('forget', [])")
    [message] = call.requests
    assert (message.method, message.request_body["type"]) == ("WS", "forget")
    assert call.pending == [f"a reply from {message.url}"]


async def test_a_call_waits_past_an_acknowledgement_for_the_real_reply(script):
    _, run = await script()
    replies = "[[0, {type: 'ack'}], [400, {type: 'done', key: keyFor(() => mark('real'))}]]"
    assert marks((await run(f"send('work', {replies})")).changes) == ["real"]


async def test_replies_with_ids_go_to_their_own_calls_in_any_order(script):
    page, _ = await script()

    def ask(id, ms):
        message = f"{{id: {id}, replies: [[{ms}, {{id: {id}, key: keyFor(() => mark('m{id}'))}}]]}}"
        return page.call("script", {"code": f"socket.send(JSON.stringify({message}))"})

    slow, quick = await asyncio.gather(ask(1, 300), ask(2, 50))
    assert (marks(slow.changes), marks(quick.changes)) == (["m1"], ["m2"])
    assert not (slow.uncertain or quick.uncertain)


async def test_replies_that_cannot_be_told_apart_are_uncertain(script):
    page, _ = await script()
    plans = [{"label": label, "chain": [["worker", ms]]} for label, ms in (("slow", 400), ("quick", 200))]
    for call in await asyncio.gather(*(page.call("run", plan) for plan in plans)):
        assert call.uncertain, call


async def test_a_value_that_went_and_came_back_is_listed_in_order_with_the_requests(script):
    _, run = await script()
    await run("model.dialog = 'open'")
    call = await run("model.dialog = 'closed'; await fetch('/echo?status=500&ms=20'); model.dialog = 'open'")
    assert call.changes == []
    listed = call.model_dump(mode="json")["interim"]
    assert [each.get("after") or each["status"] for each in listed] == ["closed", 500, "open"]


async def test_errors_and_console_lines_belong_to_their_step(script):
    page, run = await script()
    await page._connection.session.main_tab.page.evaluate("void setInterval(() => console.log('own'), 20)")
    call = await run(
        """console.warn('%s has %d items%c, 100%%', 'cart', 2.5, 'color: red', {sale: true});
        console.debug(null, false);
        await pause(60);
        setTimeout(() => { throw new TypeError('later'); }, 30);
        Promise.reject(new Error('unheard'));"""
    )
    assert [(line.level, line.text) for line in call.console] == [
        ("warning", 'cart has 2 items, 100% {"sale": true}'),
        ("debug", "null false"),
    ]
    assert sorted(error.message for error in call.page_errors) == ["Error: unheard", "TypeError: later"]
    assert all(
        "\n    at " in error.stack and "webmcp-inspector" not in error.stack for error in call.page_errors
    )
    assert page.recording.step(call.step).problems == 2
    assert any(step.noise and step.label == "own" for step in page.recording.steps())


async def test_a_click_has_its_failed_requests_and_scripts(script):
    page, run = await script()
    await run("go.onclick = () => { fetch('/echo?status=500'); import('/gone.js').catch(() => {}); }")
    [step] = await page.click("#go")
    assert sorted(each.status for each in page.report(step).requests if each.failed) == [404, 500]
    assert page.recording.step(step).problems == 2


async def test_a_request_that_the_page_aborts_has_not_failed(script):
    _, run = await script()
    call = await run("await fetch('/echo?ms=9000', {signal: AbortSignal.abort()}).catch(() => {})")
    assert [(each.error, each.failed) for each in call.requests] == [("aborted", False)]


async def test_a_posted_form_is_a_request(script):
    _, run = await script()
    form = "Object.assign(document.createElement('form'), {method: 'post', action: '/echo'})"
    call = await run(f"document.body.appendChild({form}).submit()")
    assert [(each.method, each.status) for each in call.requests] == [("POST", 200)]


async def test_what_a_page_logs_of_a_password_as_it_is_typed_is_hidden(open_page):
    page = await open_page("<input type=password oninput='console.log(`so far ${this.value}`)'>")
    await page._connection.session.main_tab.page.locator("input").press_sequentially("hunter2hunter")
    await page.refresh()
    logged = [entry.event.text for entry in page.recording.entries(["console"])]
    assert logged == ["[redacted]"] * len("hunter2hunter")


async def test_styles_that_a_step_changes_are_changes_and_the_pages_own_are_not(open_page):
    page = await open_page(
        "<div id=bar class='meter low' style='width: 10%'></div><div id=spinner></div>",
        """setInterval(() => { spinner.style.rotate = `${Date.now() % 360}deg`; }, 10);
        tool('fill', async () => {
          await new Promise((done) => setTimeout(done, 50));
          bar.style.width = '50%'; bar.className = 'meter';
          document.documentElement.style.setProperty('--hue', 9);
          document.body.appendChild(document.createElement('i')).className = 'new';
        });
        tool('flash', () => { bar.className += ' on'; setTimeout(() => bar.classList.remove('on')); });""",
    )
    assert [change.as_json() for change in (await page.call("fill")).changes] == [
        {"path": 'style["#bar"].class', "before": "meter low", "after": "meter"},
        {"path": 'style["#bar"].width', "before": "10%", "after": "50%"},
        {"path": 'style[":root"]["--hue"]', "after": "9"},
    ]
    assert (await page.call("flash")).changes == []


@pytest.mark.parametrize("move", ["history.back()", "history.go(-1)", "navigation.back()"])
async def test_a_move_in_the_history_belongs_to_its_call(script, move):
    _, run = await script()
    await run("history.pushState(null, '', '/next'); onpopstate = () => mark('back')")
    call = await run(f"void {move}")
    assert (marks(call.changes), call.settled) == (["back"], True)
    assert "url" in [change.path for change in call.changes]


async def test_a_module_that_runs_on_a_busy_page_before_it_is_awaited_stays_with_its_call(
    script, monkeypatch
):
    page, run = await script("frames", settle=30)
    tab, ask, in_order = page._connection.session.main_tab.page, Document.ask, asyncio.Lock()

    async def ask_after_it_ran(document, method, *args, **options):
        if method not in ("awaitScripts", "scriptLoaded"):
            return await ask(document, method, *args, **options)
        async with in_order:
            await tab.evaluate("window.imported")
            return await ask(document, method, *args, **options)

    monkeypatch.setattr(Document, "ask", ask_after_it_ran)
    await tab.evaluate("void setInterval(() => { for (const t = Date.now(); Date.now() - t < 35; ); }, 45)")
    for n in range(3):
        outer = "/script?code=" + quote(f'import "/script?code={n}"')
        call = await run(f"window.imported = import('{outer}').then(() => mark('ran{n}')); 0")
        assert marks(call.changes) == [f"ran{n}"]


async def test_a_move_with_nowhere_to_go_is_not_pending(script):
    _, run = await script(settle=0.1)
    assert (await run("history.forward()")).settled


async def test_a_lock_is_followed_but_one_that_is_kept_is_not_pending(script):
    _, run = await script()
    call = await run("void navigator.locks.request('a', () => mark('held')).then(() => mark('freed'))")
    assert (marks(call.changes), call.settled) == (["held", "freed"], True)
    assert (await run("void navigator.locks.request('a', {}, () => new Promise(() => {}))")).settled


async def test_leaving_a_page_restyles_nothing(open_page, write_page):
    write_page("<p>Next</p>", name="next.html")
    page = await open_page(
        "<p id=box>Box</p>",
        "tool('paint', () => { box.className = 'red'; }); tool('leave', () => { location = 'next.html'; });",
    )
    assert "style" not in [change.path for change in page.report(1).changes]
    await page.call("paint")
    [reloaded] = await page.reload()
    assert page.report(reloaded).changes == []
    await page.call("paint")
    assert {change.segments[0] for change in (await page.call("leave")).changes} == {"url", "ui"}
    assert page.state["style"] == {}


async def test_a_call_that_is_cancelled_at_once_is_really_cancelled(open_page, native):
    page = await open_page(
        "<p id=question></p>",
        """tool('ask', (_, {signal}) => new Promise((done) => {
          question.textContent = 'Sure?';
          signal.onabort = () => done(question.textContent = 'withdrawn');
        }));
        tool('deaf', () => new Promise(() => {}));""",
        native=native,
    )
    call = await page.cancel(await page.start_call("ask"))
    assert (call.outcome, call.settled, page.read("ui.question")) == ("cancelled", True, "withdrawn")
    deaf = await page.cancel(await page.start_call("deaf"))
    assert (deaf.outcome, deaf.settled, deaf.pending) == ("cancelled", False, ["the tool's own code"])
