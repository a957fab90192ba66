import pytest

BOOKING = """<form id=booking toolname=book tooldescription="Book a table">
<input name=guest><select name=size><option>2<option>4</select><input type=checkbox name=terrace>
<button id=clear type=reset>Clear</button></form><button id=send form=booking>Send</button>"""
BOOK = """
booking.oninput = (event) => { model[event.target.name] = true; };
booking.onsubmit = (event) => {
  event.preventDefault();
  model.booked = booking.guest.value;
  if (event.agentInvoked) event.respondWith(pause(20).then(() => ({table: model.booked})));
};"""


async def test_a_form_waits_for_a_person(visit, native, seen):
    page = await visit(BOOKING, BOOK, native=native)
    call = await page.call("book", {"guest": "Ada", "size": "4", "terrace": True})
    assert call.outcome == "waiting"
    assert seen.app(call.changes) == {"guest": True, "size": True, "terrace": True}
    assert not call.uncertain
    assert seen.gestures(page) == []

    await page.select("select", "2")
    await page.click("#send")
    call = await page.wait(call.step, through_waiting=True)
    assert (call.outcome, call.result) == ("completed", {"table": "Ada"})
    assert seen.app(call.changes)["booked"] == "Ada"
    assert seen.gestures(page) == [("select", 'select[name="size"]', "2", {}), ("click", "#send", None, {})]

    first = await page.call("book", {"guest": "Bo"})
    second = await page.call("book", {"guest": "Cy"}, submit=True)
    assert (second.outcome, second.result) == ("completed", {"table": "Cy"})
    first = await page.wait(first.step, through_waiting=True)
    assert (first.outcome, first.error) == ("cancelled", "A later call to the form took its place.")

    call = await page.call("book", {"guest": "Di"})
    await page.click("#clear")
    assert (await page.wait(call.step, through_waiting=True)).outcome == "cancelled"

    call = await page.call("book", {"guest": "Ed"})
    assert (await page.cancel(call.step)).outcome == "cancelled"
    if not seen.is_native_150(page):
        await page.click("#send")
        assert seen.gestures(page)[-1] == ("click", "#send", None, {"booked": "Ed"})

    call = await page.call("book", {"guest": "Flo"})
    await page.reload()
    assert (await page.wait(call.step)).outcome == "navigated"


async def test_a_call_to_a_form_from_inside_the_page(visit, native, seen, until):
    page = await visit(BOOKING, BOOK, native=native)
    run = seen.tab(page).evaluate
    await run("window.answer = execute('book', {guest: 'Ada', terrace: true}); 0")
    [call] = await until(page, lambda: [call for call in seen.calls(page) if call.outcome == "waiting"])
    assert (call.caller, seen.app(call.changes)) == ("page", {"guest": True, "terrace": True})
    assert (await page.submit(call.step)).result == {"table": "Ada"}
    assert await run("answer") == '{"table":"Ada"}'

    await run("window.booking = booking; booking.remove(); booking.toggleAttribute('toolautosubmit')")
    await run("document.body.append(booking)")
    await until(page, lambda: page.tools and page.tools[0].annotations.get("autosubmit"))
    await run("execute('book', {guest: 'Bo', size: '4'})")
    await until(page, lambda: [call.outcome for call in seen.calls(page)] == ["completed"] * 2)
    assert seen.app(seen.calls(page)[1].changes) == {"size": True, "booked": "Bo"}
    assert [gesture[1] for gesture in seen.gestures(page)] == ["#send"]


async def test_failures_and_a_changing_form(visit, native, seen):
    body = """<form id=save toolname=save tooldescription=Save toolautosubmit><input name=how></form>
      <form toolname=stuck tooldescription=Stuck></form>"""
    script = """save.onsubmit = (event) => {
        event.preventDefault();
        if (save.how.value) event.respondWith(Promise.reject(new Error("Disk full")));
      };
      tool("grow", () => { save.insertAdjacentHTML("beforeend", "<input name=more>"); });
      tool("drop", () => save.remove());"""
    page = await visit(body, script, native=native)
    assert "without also calling respondWith" in (await page.call("save")).error
    assert "No submit button" in (await page.call("stuck")).error
    call = await page.call("save", {"how": "badly"})
    assert (call.outcome, call.error) == ("failed", "Disk full")
    assert call.agent_saw == "UnknownError: respondWith promise was rejected"

    call = await page.call("grow")
    assert [change.path for change in call.tools_changed["save"]] == ["inputSchema.properties.more"]
    assert (await page.call("drop")).tools_removed == ["save"]


async def test_a_form_that_navigates_answers_with_linked_data(site, visit, native):
    result = site.page('<script type="application/ld+json">{"@type": "Order"}</script><h1>Thanks</h1>')
    body = f"""<form toolname=auto tooldescription=d toolautosubmit action={result}><input name=q></form>
      <form toolname=asks tooldescription=d method=post action={result}>
      <input name=q><button>Go</button></form>"""
    page = await visit(body, native=native)
    for name in ("auto", "asks"):
        call = await page.call(name, {"q": "lamp"}, submit=True)
        assert (call.outcome, call.result) == ("navigated", [{"@type": "Order"}])
        assert "Thanks" in [change.after for change in call.changes]
        assert sorted(call.tools_removed) == ["asks", "auto"]
        await page.goto(page.url)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_submit_finds_the_form_among_like_frames(site, visit, native, seen, until, host):
    inner = site.page(BOOKING, BOOK, host=host)
    frames = "".join(f"<iframe name={name} allow=tools src={inner}></iframe>" for name in ("one", "two"))
    page = await visit(frames, native=native)
    await until(page, lambda: len(page.tools) == 2)
    call = await page.call("book", {"guest": "Ada"}, frame="frame two", submit=True)
    assert (call.outcome, call.result) == ("completed", {"table": "Ada"})


async def test_an_argument_for_a_password_field_is_secret_though_it_never_gets_there(visit):
    page = await visit("<form toolname=enter tooldescription=d><input type=password name=pin><button></form>")
    call = await page.call("enter", {"pin": "47114711", "unknown": 1}, force=True)
    assert (call.outcome, call.args) == ("failed", {"pin": "[redacted]", "unknown": 1})
