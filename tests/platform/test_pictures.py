import asyncio


async def test_the_last_picture_of_a_burst_is_not_dropped(open_page, monkeypatch):
    page = await open_page(
        "<h1>0</h1>",
        """let moving = true;
        const move = () => { $('h1').textContent++; if (moving) requestAnimationFrame(move); };
        const frame = () => new Promise(requestAnimationFrame);
        move();
        tool('rest', async () => { moving = false; for (let n = 0; n < 20; n++) await frame(); });""",
    )
    shown, held = asyncio.Queue(), asyncio.Queue()
    page.view.watch(shown.put_nowait)
    await shown.get()
    viewport, goes_on = page.view.viewport, asyncio.Event()
    send = viewport.tab.send

    async def with_acknowledgements_held(method, **params):
        if method == "Page.screencastFrameAck":
            held.put_nowait(params)
            await goes_on.wait()
        return await send(method, **params)

    monkeypatch.setattr(viewport.tab, "send", with_acknowledgements_held)
    for _ in range(3):
        await held.get()
    await viewport.tab.page.set_viewport_size({"width": 500, "height": 400})
    await page.call("rest")
    goes_on.set()
    async with asyncio.timeout(30):
        while (await shown.get()).width != 500:
            pass
    assert (page.view.latest.width, page.view.latest.height) == (500, 400)


async def test_a_resize_brings_a_picture_that_the_browser_would_not_send(open_page):
    page = await open_page("<h1>Still</h1>", "tool('look', () => 1)")
    shown = asyncio.Queue()
    page.view.watch(shown.put_nowait)
    first = await shown.get()
    await page.call("look")
    while not shown.empty():
        shown.get_nowait()
    # The size that it has already leaves the browser nothing to draw.
    await page.view.viewport.resize(first.width, first.height)
    assert (await asyncio.wait_for(shown.get(), 30)).width == first.width
