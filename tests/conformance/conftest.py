import json
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
async def sdk_page(plain_browser, build_site):
    async with await plain_browser.new_context() as context:
        page = await context.new_page()
        await page.goto((build_site(Path(__file__).with_name("page.js")) / "index.html").as_uri())
        yield page


@pytest.fixture
def sdk(sdk_page):
    """`await sdk(tool, args, state=…)` calls a built-in tool of a new app that has this state."""

    async def call(tool, args=None, **setup):
        return await sdk_page.evaluate(
            "json => callTool(json)", json.dumps({"tool": tool, "args": args} | setup)
        )

    return call
