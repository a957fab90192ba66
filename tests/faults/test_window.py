"""Each fault strikes a window in mid-call. One click mends it, and no step is lost."""

import asyncio
from contextlib import suppress

from PySide6.QtTest import QTest

from inspector import Browser, Inspector, InspectorError
from tests.faults.support import full_disk, outcomes, process_of
from tests.gui.driver import LEFT


async def begin_hanging(gui):
    gui.fill("hang")
    QTest.mouseClick(gui.caller.call_button, LEFT)
    await gui.until(lambda: "agent | hang | running" in gui.table())


async def notice(gui, words):
    banners = gui.window.banners
    await gui.until(lambda: banners.lost.isVisible() and words in banners.lost.message.text())
    assert not banners.failure.isVisible()


async def click_reconnect(gui):
    gui.window.catch_up()
    QTest.mouseClick(gui.window.banners.reconnect, LEFT)
    await asyncio.sleep(0)
    await gui.until(lambda: not gui.context.connecting)


async def carry_on(gui):
    await click_reconnect(gui)
    await gui.until(lambda: gui.selection.live and not gui.window.banners.lost.isVisible())
    assert (await gui.call("add")).status == "completed"
    assert not gui.window.banners.failure.isVisible()
    gui.failures.clear()


async def test_a_crash_a_closed_tab_and_a_killed_browser(offline, shop):
    async def crash():
        with suppress(InspectorError):
            await gui.inspector.view.viewport.tab.send("Page.crash")

    async def close_tab():
        await gui.inspector.view.viewport.tab.page.close()

    async def kill():
        (await process_of(browser)).kill()

    gui = offline
    async with Browser() as browser:
        gui.context.make_inspector = lambda *args: Inspector(
            *args[:2], record=args[2], shared_browser=browser
        )
        await gui.context.open(shop.url)
        await gui.call("add")
        for strike, words in ((crash, "crashed"), (close_tab, "was closed"), (kill, "was closed")):
            await begin_hanging(gui)
            await strike()
            # The call's own failure can come after the banner.
            await gui.until(lambda: not gui.context._tasks)
            await notice(gui, words)
            assert not gui.caller.call_button.isEnabled()
            await carry_on(gui)
        path = gui.inspector.recording.path
        await gui.context.close()
    assert outcomes(path) == [("add", "completed"), *[("hang", "crashed"), ("add", "completed")] * 3]


async def test_a_lost_page_takes_its_dialog_with_it_and_is_not_blamed_for_having_no_tools(gui, shop):
    await gui.context.open(shop.url)
    tab, banners = gui.inspector.view.viewport.tab.page, gui.window.banners
    await tab.evaluate("setTimeout(() => confirm('Really?'))")
    await gui.until(banners.dialog.isVisible)
    await tab.close()
    await notice(gui, "was closed")
    shop.stop()
    await click_reconnect(gui)
    await notice(gui, "Is the server running?")
    assert "Its tools come back" in gui.all_text() and "has registered none" not in gui.all_text()
    shop.start()
    await carry_on(gui)
    assert not banners.dialog.isVisible()


async def test_a_stopped_site(gui, shop):
    await gui.context.open(shop.url)
    await gui.call("log_in")
    shop.stop()
    await gui.call("ask")
    await notice(gui, "Is the server running?")
    await click_reconnect(gui)
    await notice(gui, "Is the server running?")
    shop.start()
    await carry_on(gui)
    assert (await gui.inspector.call("whoami")).result == "user=ada"
    assert outcomes(gui.inspector.recording.path)[:3] == [
        ("log_in", "completed"),
        ("ask", "failed"),
        ("add", "completed"),
    ]


async def test_a_full_disk(gui, shop, tmp_path):
    await gui.context.open(shop.url)
    await gui.call("add")
    await begin_hanging(gui)
    path, hanging = gui.inspector.recording.path, gui.selection.step_count
    with full_disk(path):
        gui.command("cancel")
        await notice(gui, f"whole up to step {hanging - 1}. The rest, from step {hanging} (hang: cancelled)")
        assert not gui.caller.call_button.isEnabled() and "Calls are off" in gui.caller.problem.text()
        assert gui.window.status.mode.text() == "Not writing to disk"
        assert "still failed" not in gui.all_text()
        await click_reconnect(gui)
        await gui.until(lambda: "still failed" in gui.all_text())
        await notice(gui, "is only in memory")
        assert any(row.startswith("agent | hang") and row.endswith("| cancelled") for row in gui.table())
        assert outcomes(path) == [("add", "completed"), ("hang", "running")]

        copy = tmp_path / "copy.wmcp"
        asking = gui.context.start(gui.context.may_discard())
        for verb in ("Save elsewhere…", "Choose a file…"):
            dialog = await gui.dialog()
            assert dialog.accept_button.text() == verb
            dialog.accept()
        await gui.choose_file(copy)
        assert await asking
        assert outcomes(copy) == [("add", "completed"), ("hang", "cancelled")]
        await gui.until(lambda: f"All of it is saved in {copy}" in gui.all_text())
        assert await gui.context.may_discard()

        with suppress(InspectorError):
            gui.selection.set_note(1, "after the copy")
        await gui.until(lambda: f"More has come since the copy in {copy}" in gui.all_text())
        gui.window.close()
        (await gui.dialog()).reject()
        assert not gui.window.closed.is_set()
    await carry_on(gui)
    assert gui.window.status.mode.text() == "Recording"
    assert (await gui.inspector.wait(gui.selection.number)).result == 2, "the page was not loaded anew"
    assert outcomes(path) == [("add", "completed"), ("hang", "cancelled"), ("add", "completed")]


async def test_a_disk_that_is_full_from_the_start(gui, shop):
    with full_disk(None, room=1024):
        gui.window.header.open(shop.url)
        await notice(gui, "Cannot write the recording")
        assert gui.window.header.address.text() == shop.url
        await click_reconnect(gui)
        await gui.until(lambda: "still failed" in gui.all_text())
    await carry_on(gui)
