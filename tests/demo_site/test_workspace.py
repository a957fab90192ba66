import pytest
from playwright.async_api import expect

DEMO = "workspace"


@pytest.fixture
async def workspace(agent, url):
    yield await agent.open(url)
    assert agent.errors == []


async def test_the_form_answers_an_agent_and_serves_a_person(workspace):
    page = workspace.page
    result = await workspace.call("filter-orders", minimum_amount=1000, category="hardware")
    assert [order["id"] for order in result["orders"]] == ["PO-2041", "PO-2047"]
    await expect(page.locator("tbody tr")).to_have_count(2)
    assert (await workspace.call("filter-orders", minimum_amount=2000.5, category="all"))["total"] == 7680

    await page.select_option("#category", "services")
    await page.click("#filter")
    await expect(page.locator("#total")).to_have_text("$5,200.00")
    await expect(page.locator("#category")).to_have_value("services")
    await expect(page.locator("#minimum-amount")).to_have_value("2000.5")


async def test_the_viewer_checks_bounds_and_reads_only_its_own_selection(workspace):
    page = workspace.page
    await page.click("#next-page")
    turned = await workspace.call("navigate-document-page", page=4)
    assert (turned["previous_page"], turned["title"]) == (2, "Next steps")
    for outside in [0, 5, 1.5, "2"]:
        assert (await workspace.call("navigate-document-page", page=outside))["ok"] is False
    await expect(page.locator("#page")).to_have_text("Page 4 of 4")

    assert (await workspace.tools())["get-active-selection"]["annotations"]["readOnly"]
    for selector, text in [("#page-title", "Next steps"), ("#ledger-title", "")]:
        await page.locator(selector).select_text()
        assert await workspace.call("get-active-selection") == {"page": 4, "text": text}


async def test_deleting_waits_for_the_person(workspace):
    page = workspace.page
    call = workspace.start("delete-active-workspace")
    await page.wait_for_selector("#approve")
    await page.keyboard.press("Escape")
    assert (await call)["ok"] is False
    assert len(await workspace.tools()) == 4

    call = workspace.start("delete-active-workspace")
    await page.click("#approve")
    assert await call == {"ok": True, "deleted": "Estuary survey"}
    await expect(page.locator("#status")).to_contain_text("was deleted")
    assert set(await workspace.tools()) == {"delete-active-workspace"}
    assert (await workspace.call("delete-active-workspace"))["error"] == "There is no active workspace."
