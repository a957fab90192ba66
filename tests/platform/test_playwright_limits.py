"""Where Playwright does less than one would think."""

import pytest

from inspector import SetupError, SiteError


async def test_a_redirect_does_not_lead_off_the_origin(site, visit, seen, monkeypatch):
    def redirect(to):
        return site.page(status=302, headers={"Location": to})

    asked = []
    monkeypatch.setattr(site, "on_request", asked.append)
    away, near = site.page(host="localhost", name="away"), site.page(script="tool('near', () => 1)")
    frame = f"<iframe src={redirect(site.page('<p>Framed', host='localhost'))}></iframe>"
    page = await visit(frame, "tool('go', ({to}) => { location.href = to; })", settle=0.5)
    await page.stay_on_origin()
    await page.reload()
    await seen.tab(page).frame_locator("iframe").get_by_text("Framed").wait_for()
    async with seen.tab(page).expect_event("requestfailed"):
        await page.call("go", {"to": redirect(away)})
    assert (page.state["url"], [path for path in asked if "away" in path]) == (page.url, [])
    await page.goto(redirect(near))
    assert seen.names(page) == ["near"]


async def test_the_origin_is_known_however_it_was_typed(site, open_site):
    url = site.page(script="tool('near', () => 1)", host="localhost")
    page = await open_site(url.replace("localhost", "ada:pw@LocalHost"))
    await page.stay_on_origin()
    await page.reload()
    assert (await page.call("near")).result == 1


async def test_a_stuck_page_holds_up_no_gesture_and_no_login(visit, tmp_path):
    page = await visit("<iframe></iframe>", "onkeydown = () => { for (;;); }", alone=True)
    page.settings.timeout = 0.2
    for gesture in (page.press("a"), page.click("button")):
        with pytest.raises(SiteError, match="stopped responding"):
            await gesture
    with pytest.raises(SetupError, match="does not respond"):
        await page.save_login(tmp_path / "login.json")
    assert list(tmp_path.iterdir()) == []


async def test_a_popup_takes_its_dialog_with_it(site, visit, seen, until):
    popup = site.page("<button onclick=confirm()>Ask</button>", host="localhost")
    page = await visit(script=f"tool('open', () => !!open('{popup}', '', 'noopener'))", dialogs="ask")
    async with seen.tab(page).context.expect_page() as opened:
        await page.call("open")
    await page.click("button")
    await (await opened.value).close()
    await until(page, lambda: [entry.event.accepted for entry in page.recording.entries(["dialog"])][1:])


async def test_a_page_that_cannot_be_loaded_is_explained(site, visit):
    page = await visit(alone=True)
    download = site.file("x", "Timeout-REFUSED.zip", headers={"Content-Disposition": "attachment"})
    circle = site.page(name="Timeout", status=302, headers={"Location": "Timeout"})
    for url, words in ((download, "it is a download"), (circle, "redirects in a circle")):
        with pytest.raises(SetupError, match=words):
            await page.goto(url)
