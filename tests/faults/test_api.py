import asyncio
import threading

import pytest

from inspector import Browser, InputError, Inspector, Recording, Settings, SetupError
from inspector.recording import recorder
from tests.faults.support import full_disk, outcomes, process_of


async def test_the_death_of_playwrights_own_process(shop, tmp_path):
    async with Inspector(shop.url, record=tmp_path / "run.wmcp", timeout=30) as page:
        browser = await process_of(page._connection._browser)
        driver = next(each for each in browser.parents() if "run-driver" in each.cmdline())
        step = await page.start_call("hang")
        driver.kill()
        with pytest.raises(SetupError, match=r"^The browser quit before hang answered\.$"):
            await page.wait(step)
        for attempt in (page.call("add"), page.click("button"), page.reload(), page.list_tools()):
            with pytest.raises(SetupError, match="The browser quit"):
                await attempt
    assert outcomes(tmp_path / "run.wmcp") == [("hang", "crashed")]


async def test_a_site_that_stops_under_a_navigation(shop, open_site):
    page = await open_site(shop.url)
    shop.stop()
    assert (await page.call("add")).ok, "a page that needs no server goes on"
    with pytest.raises(SetupError, match=r"Is the server running\? The call to leave ended as navigated"):
        await page.call("leave")
    for attempt in (page.call("add"), page.click("button"), page.list_tools(), page.reconnect(), page.open()):
        with pytest.raises(SetupError, match=f"Cannot reach {shop.site.origin()}.*nothing is listening"):
            await attempt
        assert "nothing is listening" in page.fault
    shop.start()
    await page.reconnect()
    assert (page.fault, (await page.call("add")).result) == (None, 1)

    shop.site.on_request = lambda path: None if path == "/" else 1 / 0
    assert ((await page.call("ask")).outcome, page.fault) == ("failed", None), "a server that only fails"


async def test_reconnecting_too_early_leaves_the_page_alone(shop, open_site):
    page = await open_site(shop.url, state="window.model")
    await page.call("add")
    shop.stop()
    with pytest.raises(SetupError, match="Is the server running"):
        await page.call("ask")
    fault, count = page.fault, page.recording.step_count
    with pytest.raises(SetupError) as raised:
        await page.reconnect()
    assert (str(raised.value), page.fault, page.recording.step_count) == (fault, fault, count)
    assert (page.recording.latest.url, page.state["app"]) == (shop.url, {"n": 1})

    for attempt in (page.reload(), page.goto(f"{shop.url}?again")):
        with pytest.raises(SetupError, match="Is the server running"):
            await attempt
    assert [step.status for step in page.recording.steps() if step.actor == "human"] == ["failed"] * 2


async def test_a_full_disk(shop, open_site, tmp_path, monkeypatch):
    path = tmp_path / "run.wmcp"
    page = await open_site(shop.url, record=path, state="window.model")
    with full_disk(path):
        with pytest.raises(SetupError, match=r"disk is full.*from step 2 \(add: completed\), is only in mem"):
            await page.call("add")
        for attempt in (page.call("add"), page.click("button"), page.reload(), page.open()):
            with pytest.raises(SetupError, match="disk is full"):
                await attempt
        assert (page.recording.step_count, outcomes(path)) == (2, [])
    assert ((await page.call("add")).result, page.fault) == (2, None)

    monkeypatch.setattr(recorder, "_MOST_HELD_BYTES", 0)
    with full_disk(path), pytest.raises(SetupError, match="disk is full"):
        await page.call("add")
    with pytest.raises(SetupError, match="Watching has stopped"):
        await page.call("add")
    await page.reconnect()
    monkeypatch.undo()
    assert (await page.call("add")).result == 1

    with full_disk(path):
        await asyncio.gather(page.call("whoami"), return_exceptions=True)
        with pytest.raises(SetupError, match=r"\(whoami: completed\), is lost"):
            await page.close()
    assert [tool for tool, _ in outcomes(path)] == ["add"] * 4
    with Recording.open(path) as recording:
        assert [step.number for step in recording.steps()] == list(range(1, recording.step_count + 1))
        assert recording.latest.state["app"] == {"n": 1}


async def test_a_tab_closed_while_idle_under_a_gesture_and_in_a_load(shop, open_site, until):
    def close_tab():
        return asyncio.ensure_future(page._connection.session.main_tab.page.close())

    page = await open_site(shop.url)
    await close_tab()
    assert "was closed" in await until(page, lambda: page.fault)
    await page.reconnect()
    closing = close_tab()
    with pytest.raises(SetupError, match="was closed"):
        await page.click("#never-there")
    await closing

    await page.reconnect()
    asked, gone = threading.Event(), threading.Event()
    shop.site.on_request = lambda _: (asked.set(), gone.wait())
    loading = asyncio.ensure_future(page.goto(f"{shop.url}?again"))
    await asyncio.to_thread(asked.wait)
    await close_tab()
    gone.set()
    with pytest.raises(SetupError, match="was closed"):
        await loading

    await page.close()
    with pytest.raises(SetupError, match="The inspector was closed"):
        await page.reconnect()


async def test_a_form_is_not_submitted_while_the_disk_is_full(open_page, tmp_path):
    form = "<form toolname=send tooldescription=d><input name=a><button>Send</button></form>"
    script = (
        "var sent = 0; $('form').onsubmit = (e) => { e.preventDefault(); sent++; }; tool('look', () => 1)"
    )
    page = await open_page(form, script, record=(path := tmp_path / "run.wmcp"), state="sent")
    waiting = await page.call("send", {"a": "x"})
    with full_disk(path):
        for attempt in (page.call("look"), page.submit(waiting.step)):
            with pytest.raises(SetupError, match="disk is full"):
                await attempt
    await page.refresh()
    assert page.read("app") == 0


async def test_no_key_in_an_address_is_kept_or_printed(shop, open_site):
    page = await open_site(shop.url.replace("://", "://admin:adm1n@"))
    assert "admin:[redacted]@" in page.recording.info.target
    shop.stop()
    with pytest.raises(SetupError, match=r"admin:\[redacted\]@"):
        await page.open()
    assert page.recording.latest.disconnected == page.fault
    assert "adm1n" not in "".join(entry.event.model_dump_json() for entry in page.recording.entries())

    address = shop.site.origin().replace("http", "ws")
    with pytest.raises(SetupError, match=f"browser at {address}: nothing is listening"):
        await Browser(Settings(connect=f"{address}/key-1?k=key-2")).start()


async def test_bad_arguments_are_refused_while_the_page_cannot_answer(open_page):
    form = "<form toolname=order tooldescription=Order><input name=n type=number></form>"
    page = await open_page(form, "tool('ask', () => confirm('Sure?'))", dialogs="ask")
    assert (await page.call("ask")).outcome == "waiting"
    with pytest.raises(InputError, match=r"schema of order\. "):
        await page.call("order", {"n": "x"}, timeout=0.1)
