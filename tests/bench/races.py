"""What one run of a race search costs, against a bare Playwright reload and the same steps.

python tests/bench/races.py [ROUNDS]
"""

import asyncio
import statistics
import sys
import time
from pathlib import Path

from playwright.async_api import async_playwright

from inspector.browser.find_executable import find_browser
from inspector.races.live.calibration import Knowledge
from inspector.races.live.page_search_space import PageSearchSpace
from inspector.races.live.search_page import page_opener
from inspector.races.loading import load_race
from inspector.races.search_space import Budget

ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 30
RACE = load_race(Path(__file__).parents[2] / "demo_site/ledger/approve.race.yaml")
CALL = """async ([name, input]) => {
  const tool = (await document.modelContext.getTools()).find((each) => each.name === name);
  return JSON.parse(await document.modelContext.executeTool(tool, input));
}"""


async def bare_run(page):
    await page.reload()
    review = await page.evaluate(CALL, ["inspect_expense", {"id": 481}])
    await page.fill("#amount", "23999")
    await page.click("#save")
    approval = await page.evaluate(CALL, ["approve_reviewed_expense", {"token": review["token"]}])
    assert approval["amount"] == 23999


async def searched_run(page):
    player = PageSearchSpace(RACE, [page], Knowledge(), Budget()).players()[0]
    position = await player.play(("agent", "human", "human", "agent"))
    assert not position.lanes and position.moves[-1].result["amount"] == 23999


async def milliseconds(run):
    began = time.perf_counter()
    await run
    return (time.perf_counter() - began) * 1000


async def main():
    async with page_opener(RACE, RACE.settings(), None, Budget()) as opener, async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=find_browser(), args=["--enable-features=WebMCP"]
        )
        reusable, page = await opener.open(), await browser.new_page()
        await page.goto(opener.url)
        # In turns, so that other load on the machine weighs on both alike.
        pairs = [
            (await milliseconds(bare_run(page)), await milliseconds(searched_run(reusable)))
            for _ in range(ROUNDS)
        ]
        await browser.close()
    bare, ours = (statistics.median(times[2:]) for times in zip(*pairs, strict=True))
    print(f"bare Playwright {bare:.0f} ms, a search's run {ours:.0f} ms: {ours / bare:.2f}× (aim: 2×)")


if __name__ == "__main__":
    asyncio.run(main())
