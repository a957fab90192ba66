"""The SDK's agent in the workspace demo, with the browser's own WebMCP and a stand-in for its model."""

import json
from pathlib import Path

import pytest
from playwright.async_api import expect
from starlette.staticfiles import StaticFiles

from demo_site.server import serve
from inspector.model.schemas import SchemaCheck

WORKSPACE = Path(__file__).parents[2] / "demo_site/workspace"
# Plays `window.script`, whose last reply repeats. A null reply is a model that breaks down.
STAND_IN = """
Object.assign(window, {script: [], prompts: [], sessions: 0, availability: "downloadable"});
window.LanguageModel = {
  availability: async () => availability,
  async create({monitor}) {
    const progress = new EventTarget();
    monitor(progress);
    progress.dispatchEvent(new ProgressEvent("downloadprogress", {loaded: 1}));
    sessions++;
    return {
      async prompt(text, {responseConstraint}) {
        prompts.push({text, schema: responseConstraint});
        const reply = script.length > 1 ? script.shift() : script[0];
        if (reply === null) throw new DOMException("The input is too large.", "QuotaExceededError");
        return typeof reply === "string" ? reply : JSON.stringify(reply);
      },
      destroy: () => sessions--,
    };
  },
};
"""
PATIENCE = {"timeout": 30_000}


@pytest.fixture
async def page(plain_browser):
    with serve(StaticFiles(directory=WORKSPACE, html=True)) as origin:
        async with await plain_browser.new_context(viewport={"width": 1280, "height": 720}) as context:
            page = await context.new_page()
            await page.goto(origin)
            yield page


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


async def test_the_workspaces_agent(page):
    async def reopen_with(script):
        await page.evaluate(f"() => {{ {script} }}")
        if await page.is_visible("#assistant"):
            await page.click("#assistant-close")
        await page.click("#assistant-toggle")

    async def give(*script):
        await page.evaluate("(replies) => { script = replies; prompts = []; }", script)
        await page.fill("#assistant-task", "Go")
        await page.press("#assistant-task", "Enter")

    def shows(words):
        return expect(page.locator("#assistant-log")).to_contain_text(words, **PATIENCE)

    for absence in ("delete window.LanguageModel", f"{STAND_IN}; availability = 'unavailable'"):
        await reopen_with(absence)
        await shows("This browser has no on-device model.")
        assert not await page.is_visible("#assistant-task")
    await reopen_with(STAND_IN)
    await shows("download its model")

    hardware = call("filter-orders", minimum_amount=1000, category="hardware")
    faults = ["{oops", call("format-disk"), call("navigate-document-page", page=99)]
    await give(*faults, hardware, call("navigate-document-page", page=2), {"answer": "<b>Two orders.</b>"})
    await shows("Allow this call?filter-orders")
    assert not (await page.inner_text("#order-count")).startswith("2 of")
    await page.click("#assistant-allow")
    await shows("Allow this call?navigate-document-page")
    await page.click("#assistant-decline")
    await shows("<b>Two orders.</b>")
    assert (await page.inner_text("#order-count")).startswith("2 of")
    assert (await page.inner_text("#page")).startswith("Page 1")
    prompts = await page.evaluate("prompts")
    told = [
        "Task: Go",
        "neither a call",
        "no tool format-disk",
        "Invalid input at page",
        '"count":2',
        "declined",
    ]
    assert all(words in sent["text"] for words, sent in zip(told, prompts, strict=True))
    check = SchemaCheck(prompts[0]["schema"])
    assert not check.violations(hardware) and all(map(check.violations, faults))

    await give(call("get-active-selection"))
    await shows("had not finished after 10 steps")
    await give(None)
    await shows("The agent failed: The input is too large.")
    await give(hardware)
    await shows("Allow this call?")
    await page.click("#assistant-stop")
    await shows("Stopped.")

    # Allowing the call does not answer the page's own question.
    await give(call("delete-active-workspace"), {"answer": "Deleted."})
    await page.click("#assistant-allow")
    await page.click("#approve")
    await shows("Deleted.")
    last = json.dumps(await page.evaluate("prompts.at(-1)"))
    assert "The tools are now" in last and "filter-orders" not in last
    assert await page.evaluate("sessions") == 0
