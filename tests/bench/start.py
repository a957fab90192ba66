"""The whole `tools` process, against the least that Playwright could do."""

import asyncio
import sys

from inspector.browser.find_executable import find_browser
from inspector.targets.resolve import serve
from tests.bench.measure import in_turns, report, site

BARE = """
import sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=sys.argv[1], args=["--enable-features=WebMCP"])
    page = browser.new_page()
    page.goto(sys.argv[2])
    print(page.webmcp.tools())
"""


async def run(*words):
    process = await asyncio.create_subprocess_exec(sys.executable, *words, stdout=asyncio.subprocess.PIPE)
    assert b"count" in (await process.communicate())[0]


async def start():
    with serve(str(site())) as url:
        ours, bare = ("-m", "inspector", "tools", url), ("-c", BARE, find_browser(), url)
        taken = await in_turns(lambda: run(*ours), lambda: run(*bare), rounds=5, each=1)
    report("`tools`, against a bare Playwright script", *taken, 1.4)
