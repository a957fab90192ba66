from playwright.async_api import expect

from tests.sdk.agent import NOTING_HOOK

PAGE = "hooks.jsx"


async def test_one_registration_under_strict_mode_sees_fresh_props_and_state(agent, url):
    page = (await agent.open(url)).page
    assert await page.evaluate("mounts") == 2, "StrictMode should have run the effects twice"
    await page.click("#count")
    await page.evaluate("render({label: 'renamed'})")
    assert await agent.call("read", plus=10) == {"label": "renamed", "count": 11}
    assert (await agent.call("read", plus="ten"))["code"] == "INVALID_INPUT"
    assert await page.evaluate("registrations") == ["read", "ask"]
    assert (await agent.tools())["read"]["annotations"]["readOnly"]
    assert agent.errors == []


async def test_the_tool_follows_its_component(agent, url):
    page = (await agent.open(url)).page
    await page.evaluate("render({enabled: false})")
    assert set(await agent.tools()) == {"ask"}
    await page.evaluate("render({description: 'Changed.'})")
    assert (await agent.tools())["read"]["description"] == "Changed."
    await page.evaluate("render({mounted: false})")
    assert await agent.tools() == {}
    assert agent.errors == []


async def test_a_duplicate_name_is_logged_and_the_first_tool_stays(agent, url):
    page = (await agent.open(url)).page
    async with page.expect_console_message(lambda line: "read could not be registered" in line.text):
        await page.evaluate("render({twice: true})")
    await page.evaluate("render()")
    assert (await agent.call("read"))["label"] == "first"


async def test_it_does_nothing_without_webmcp(agent, url):
    page = (await agent.open(f"{url}?no-webmcp")).page
    await page.click("#count")
    await expect(page.locator("#count")).to_have_text("1")
    assert agent.errors == []


async def test_approving_rejecting_cancelling_and_unmounting_each_settle_the_call(agent, url):
    page = (await agent.open(url)).page
    await page.evaluate(NOTING_HOOK)
    for button, answer in [("#approve", "approved"), ("#reject", "rejected")]:
        call = agent.start("ask")
        await page.wait_for_selector(button)
        assert await agent.call("ask") == {"answer": "busy"}
        assert not call.done()
        await page.click(button)
        assert await call == {"answer": answer}

    cancel = await agent.start_cancellable("ask")
    await page.wait_for_selector("#approve")
    await cancel()
    await expect(page.locator("#approve")).to_have_count(0)

    call = agent.start("ask")
    await page.wait_for_selector("#approve")
    await page.evaluate("render({mounted: false})")
    assert await call == {"answer": "cancelled"}
    assert await page.evaluate("answers.slice(-2)") == ["cancelled", "cancelled"]
    assert await page.evaluate("told") == ["waiting", "resumed"] * 4
