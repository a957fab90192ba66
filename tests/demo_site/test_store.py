import json

import pytest
from playwright.async_api import expect

from tests.sdk.agent import NOTING_HOOK, agent_in

DEMO = "store"
EMAIL = "ada@example.test"
ADDRESS = {"name": "Ada Example", "street": "1 Long Lane", "city": "Leeds", "postcode": "LS1"}
TO_REVIEW = [
    {"call": "add_to_cart", "args": {"id": "lamp", "quantity": 2}, "expect": {"state": {"cart.total": 9800}}},
    {"call": "begin_checkout", "args": {"email": EMAIL}},
    {"call": "set_address", "args": ADDRESS},
]


@pytest.fixture
async def shop(agent, url):
    yield await agent.open(url)
    assert agent.errors == []


async def state(shop, path=""):
    return (await shop.call("redux_get_state", path=path))["state"]


async def transitions(shop):
    return (await shop.call("redux_get_transitions", limit=100))["transitions"]


async def buy_by_clicking(page):
    await page.fill("#query", "lamp")
    await page.click("#search")
    for button in ["#view-lamp", "#add-to-cart", "#more-lamp"]:
        await page.click(button)
    await page.fill("#email", EMAIL)
    await page.click("#continue")
    for field, value in ADDRESS.items():
        await page.fill(f"#{field}", value)
    for button in ["#review", "#place-order", "#approve"]:
        await page.click(button)
    await expect(page.locator("#paid")).to_have_text("$98.00")


async def test_following_its_advice_leads_to_an_order_that_a_person_confirms(shop):
    start = await shop.call("redux_initialize_agent")
    assert (start["name"], start["screen"]["id"]) == ("Halden", "home")
    assert any("place_order" in rule for rule in start["forbidden"])
    assert {"screen": "results", "action": "search_products"} in start["can_go_to"]

    inputs = {
        "search_products": {"query": "lamp"},
        "view_product": {"id": "lamp"},
        "add_to_cart": {"id": "lamp"},
        "begin_checkout": {"email": EMAIL},
        "set_address": ADDRESS,
    }
    edges = (await shop.call("redux_get_application_map"))["edges"]
    said = []
    for tool, args in inputs.items():
        context = await shop.call("redux_get_context")
        assert context["next"][0]["call"] == tool
        result = await shop.call(tool, **args)
        assert {"from": context["screen"]["id"], "to": result["screen"], "action": tool} in edges
        parity = await shop.call("redux_compare_ui_state")
        assert parity["in_sync"]
        assert {binding["status"] for binding in parity["bindings"]} <= {"match", "redacted"}
        said += [context, result, parity]

    order = shop.start("place_order")
    await expect(shop.page.locator("#question")).to_contain_text("1 × Dome table lamp for $49.00")
    assert await state(shop, "orders") == []
    await shop.page.click("#approve")
    assert (await order)["order"] == {"id": "HD-1001", "count": 1, "total": 4900}
    everything = json.dumps([said, await state(shop), await transitions(shop)])
    assert not [secret for secret in [EMAIL, *ADDRESS.values()] if secret in everything]


async def test_search_filters_and_hints(shop):
    found = await shop.call("search_products", query="Lamps", max_price=60)
    assert [product["id"] for product in found["products"]] == ["lamp", "task-lamp", "paper-lamp"]
    assert (await shop.call("redux_dispatch_action", type="shop/sorted", payload="price_asc"))["ok"]
    await expect(shop.page.locator(".card")).to_have_text(
        ["Paper lantern lamp", "Dome table lamp", "Task desk lamp"]
    )
    assert (await shop.call("search_products", category="furniture"))["count"] == 2

    tools = await shop.tools()
    read_only = {name for name, tool in tools.items() if tool.get("annotations", {}).get("readOnly")}
    built_in = {name for name in tools if name.startswith("redux_")}
    assert read_only == built_in - {"redux_run_scenario", "redux_dispatch_action"} | {
        "get_cart",
        "get_consultation_status",
    }


async def test_a_click_and_a_tool_are_logged_alike(shop, url):
    await shop.page.click("#add-lamp")
    [clicked] = await transitions(shop)
    await shop.open(url)
    await shop.call("add_to_cart", id="lamp")
    [called] = await transitions(shop)
    assert (clicked.pop("source"), called.pop("source")) == ("ui", "tool")
    assert clicked == called
    assert {"path": "cart.total", "before": 0, "after": 4900} in called["changes"]


async def test_refusals_give_a_reason_are_logged_and_change_nothing(shop):
    before = await state(shop)
    attempts = [
        ("place_order", {}, "WRONG_SCREEN", "only on: review"),
        ("add_to_cart", {"id": "pendant-lamp"}, "PRECONDITION_FAILED", "out of stock"),
        ("add_to_cart", {"id": "floor-lamp", "quantity": 4}, "PRECONDITION_FAILED", "at most 3"),
        ("add_to_cart", {"id": "sofa"}, "PRECONDITION_FAILED", "no product"),
        ("add_to_cart", {"id": "lamp", "quantity": -1}, "INVALID_INPUT", "quantity"),
        ("redux_dispatch_action", {"type": "shop/orderPlaced"}, "NOT_ALLOWED", "allow-list"),
        ("redux_dispatch_action", {"type": "constructor"}, "NOT_ALLOWED", "allow-list"),
        ("redux_dispatch_action", {"type": "shop/sorted", "payload": "x"}, "INVALID_INPUT", "payload"),
    ]
    for tool, args, code, words in attempts:
        result = await shop.call(tool, **args)
        assert (result["ok"], result["code"]) == (False, code)
        assert words in result["error"]
    assert await state(shop) == before
    logged = [(entry["status"], entry["code"]) for entry in await transitions(shop)]
    assert logged == [("rejected", code) for _, _, code, _ in attempts]


async def test_an_invalid_scenario_resets_nothing(shop):
    await shop.call("add_to_cart", id="vase")
    before = await state(shop)
    for last in [
        {"call": "fly"},
        {"call": "add_to_cart", "args": {"id": 7}},
        {"call": "place_order"},
        {"call": "redux_dispatch_action", "args": {"type": "shop/orderPlaced"}},
        {"expect": {"state": {"cart.total": {"$near": 1}}}},
        {"expect": {"state": {"cart[": 1}}},
        {"cal": "get_cart"},
        {},
    ]:
        assert (await shop.call("redux_run_scenario", steps=[*TO_REVIEW, last]))["ok"] is False, last
        assert await state(shop) == before


async def test_a_valid_scenario_resets_runs_and_stops_at_a_failure(shop):
    await shop.call("add_to_cart", id="vase")
    refused = {"call": "add_to_cart", "args": {"id": "vase"}, "expect": {"outcome": "rejected"}}
    assert (await shop.call("redux_run_scenario", steps=[*TO_REVIEW, refused]))["passed"]
    assert "search_products" not in await shop.tools()

    steps = [{"expect": {"state": {"cart.count": 3}}}, {"call": "view_cart"}]
    result = await shop.call("redux_run_scenario", steps=steps, reset=False)
    assert (result["passed"], result["failed_step"]) == (False, 1)
    assert await state(shop, "screen") == "review"
    await shop.call("view_cart")
    assert "search_products" in await shop.tools()


async def test_no_order_is_placed_unless_the_person_approves_that_very_order(shop):
    page = shop.page
    await shop.call("redux_run_scenario", steps=TO_REVIEW)
    await page.evaluate(NOTING_HOOK + "dispatchEvent(new Event('webmcp-inspector:ready'))")

    order = shop.start("place_order")
    await page.click("#reject")
    assert (await order)["code"] == "DECLINED"
    declined = {"action": "place_order", "rejected": "The person declined."}
    assert await page.evaluate("told") == ["waiting", "resumed", declined]

    cancel = await shop.start_cancellable("place_order")
    await page.wait_for_selector("#approve")
    assert (await shop.call("place_order"))["code"] == "BUSY"
    await cancel()
    await expect(page.locator("dialog")).to_have_count(0)

    order = shop.start("place_order")
    await page.wait_for_selector("#approve")
    await shop.call("redux_run_scenario", steps=TO_REVIEW)
    assert (await order)["code"] == "STATE_CHANGED"
    await expect(page.locator("dialog")).to_have_count(0)
    assert await state(shop, "orders") == []


@pytest.mark.parametrize("preset", [True, False])
async def test_the_planted_bugs_are_real(agent, url, preset):
    async def plant(bug):
        await agent.open(f"{url}?bug={bug}" if preset else url)
        if not preset:
            await agent.page.check(f"#bug-{bug}")

    await plant("stale-total")
    assert (await agent.call("redux_compare_ui_state"))["in_sync"]
    await agent.call("add_to_cart", id="lamp")
    parity = await agent.call("redux_compare_ui_state")
    stale = {
        "selector": "#total",
        "path": "cart.total",
        "status": "mismatch",
        "shown": "$0.00",
        "state": 4900,
    }
    assert (parity["in_sync"], parity["mismatches"], parity["bindings"][0]) == (False, 1, stale)
    await agent.page.uncheck("#bug-stale-total")
    assert (await agent.call("redux_compare_ui_state"))["in_sync"]

    await plant("silent-add")
    assert (await agent.call("add_to_cart", id="lamp"))["ok"]
    last = (await transitions(agent))[-1]
    assert (last["action"], last["status"], last["changes"]) == ("add_to_cart", "accepted", [])


async def test_mode_off_registers_nothing_and_the_shop_works(plain_browser, url):
    async with agent_in(plain_browser) as agent:
        await agent.page.add_init_script(NOTING_HOOK)
        await agent.open(f"{url}?mode=off")
        await buy_by_clicking(agent.page)
        assert await agent.tools() == {}
        assert await agent.page.evaluate("[told, 'attached' in window]") == [[], False]


async def test_the_shop_works_offline_and_narrow_in_a_browser_with_no_webmcp(plain_browser, url):
    async with agent_in(plain_browser) as agent:
        page, requested = agent.page, []
        page.on("request", lambda request: requested.append(request.url))
        await page.add_init_script(
            "delete Document.prototype.modelContext; delete Navigator.prototype.modelContext"
        )
        await page.set_viewport_size({"width": 600, "height": 700})
        await agent.open(url)
        assert await page.evaluate("['modelContext' in document, document.body.scrollWidth]") == [False, 600]
        await buy_by_clicking(page)
        assert agent.errors == []
        assert sorted(requested) == [url, f"{url}dist/main.css", f"{url}dist/main.js"]
        await page.click("#agent-view-toggle")
        await expect(page.locator("#agent-note")).to_contain_text("WebMCP is unavailable")
