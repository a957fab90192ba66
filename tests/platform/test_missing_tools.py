"""A tool that is not there is explained by what happened to it."""

import pytest

from inspector.model.errors import UnknownTool

TOOLS = """const life = new AbortController();
  tool('get_time', () => 'noon', {}, {signal: life.signal});"""


async def refusal(page, name="get_time"):
    with pytest.raises(UnknownTool) as caught:
        await page.call(name, timeout=0.2)
    assert "doctor" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("others", ["", "tool('other', () => 1);"])
async def test_the_step_that_removed_it_is_named(visit, others):
    page = await visit("<button>About</button>", f"{TOOLS} {others} $('button').onclick = () => life.abort()")
    [step] = await page.click("button")
    cause = f"get_time was removed by step {step} (click About)."
    assert cause in await refusal(page)
    assert [(each.code, each.message) for each in page.diagnostics] == [("no-tools", cause)] * (not others)
    if others:
        assert await refusal(page, "zzzzzzz") == "The page has no tool 'zzzzzzz'. It offers: other."


async def test_a_crash_is_named_with_its_error(visit):
    crash = "$('button').onclick = () => { life.abort(); throw new TypeError('No rows'); }"
    page = await visit("<button>Sort</button>", TOOLS + crash)
    [step] = await page.click("button")
    assert f"lost in a crash in step {step} (click Sort): TypeError: No rows" in await refusal(page)


async def test_a_page_that_never_had_tools_says_what_went_wrong(site, visit):
    page = await visit("", TOOLS)
    [step] = await page.goto(site.page(script="fetch('/api/config').then((answer) => answer.json())"))
    told = await refusal(page)
    assert f"removed by step {step}" in told and "/api/config → 404" in told and "--timeout" not in told
    await page.goto(site.page(script="missing()"))
    assert "its script threw: ReferenceError: missing is not defined" in await refusal(page)
    await page.goto(site.page(status=401))
    assert "HTTP 401" in await refusal(page)


async def test_a_wait_in_vain_says_how_long_it_was(site, visit):
    page = await visit("", f"setTimeout(() => {{ {TOOLS} }}, 50000)")
    assert await page.list_tools(0.3) == []
    [only] = page.diagnostics
    assert only.code == "no-tools" and "none within 0.3 s; a slow page needs --timeout" in only.message
    await page.reload()
    assert "within" not in page.diagnostics[0].message
    assert "none within 0.2 s" in await refusal(page)
