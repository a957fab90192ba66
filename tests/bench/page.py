"""What a step costs, and what being watched costs a page."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from statistics import median

from inspector import Browser, Inspector, Settings
from inspector.scenarios.executor import Executor
from inspector.scenarios.format import Step
from inspector.scenarios.scenario import PlacedStep
from inspector.targets.resolve import serve
from tests.bench.measure import cpu_by_process, in_turns, report, site


class Pages:
    def __init__(self, stack, browser, url):
        self.stack, self.browser, self.url = stack, browser, url

    async def watched(self, query=""):
        inspector = Inspector(f"{self.url}?{query}", shared_browser=self.browser, timeout=120, settle=60)
        return await self.stack.enter_async_context(inspector)

    async def unwatched(self, query=""):
        context, _ = await self.browser.context(Settings())
        page = await context.new_page()
        await page.goto(f"{self.url}?{query}")
        return page


@asynccontextmanager
async def pages():
    async with AsyncExitStack() as stack:
        url = stack.enter_context(serve(str(site())))
        yield Pages(stack, await stack.enter_async_context(Browser()), url)


def playwright_page(inspector):
    return inspector._connection.session.main_tab.page


def scenario_step(inspector, tool):
    step = Step.model_validate({"call": tool, "expect": {"state": {"redux.count": {"$gte": 0}}}})
    executor, placed = Executor(inspector), PlacedStep(step)

    async def run():
        result = await executor.run(placed)
        assert result.passed and result.call.changes, result

    return run


async def raw_call(page, tool):
    session, answers = await page.context.new_cdp_session(page), asyncio.Queue()
    session.on("WebMCP.toolResponded", answers.put_nowait)
    await session.send("WebMCP.enable")
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

    async def run():
        await session.send("WebMCP.invokeTool", {"frameId": frame, "toolName": tool, "input": {}})
        await answers.get()

    return run


async def step():
    async with pages() as opened:
        plain = await opened.unwatched()
        works = {
            "a step": scenario_step(await opened.watched(), "count"),
            "call_tool": lambda: plain.webmcp.call_tool("count", {}),
            "raw invokeTool": await raw_call(await opened.unwatched(), "count"),
        }
        ours, playwrights, raw = await in_turns(*works.values(), rounds=30)
        spent = {name: await cpu_by_process(work) for name, work in works.items()}
    report("a scenario step, against Playwright's call_tool", ours, playwrights, 1)
    report("a scenario step, against raw invokeTool", ours, raw, 2.5)
    for name, by_process in spent.items():
        print(f"    {name}, CPU: {', '.join(f'{ms:.2f} ms in {kind}' for kind, ms in by_process.items())}")


async def _large_against_small(work, tool, large, small, reach):
    async with pages() as opened:
        steps = [scenario_step(await opened.watched(query), tool) for query in (large, small)]
        report(work, *await in_turns(*steps), reach)


async def large_state():
    await _large_against_small(
        "one field of a 10 MB tree, against 100 kB", "tree", "depth=5", "depth=3", 1.25
    )
    await _large_against_small(
        "one field of a 10 MB array, against 100 kB", "list", "list=100000", "list=1000", 2
    )


async def large_screen():
    work = "one text among 20,000 elements, against 200"
    sizes = "elements=20000", "elements=200"
    await _large_against_small(f"{work}, contained", "text", *(f"{size}&contain=1" for size in sizes), 1.25)
    await _large_against_small(f"{work}, not contained", "text", *sizes, 1.25)
    async with pages() as opened:
        for size in sizes:
            watched, plain = await opened.watched(size), await opened.unwatched(size)
            await profile(f"{size}, a step", playwright_page(watched), scenario_step(watched, "text"))
            await profile(f"{size}, raw invokeTool, unwatched", plain, await raw_call(plain, "text"))


async def page_cpu(page, work):
    """The main thread's milliseconds for the work, in all and in scripts, and its count of layouts."""
    session = await page.context.new_cdp_session(page)
    await session.send("Performance.enable", {"timeDomain": "threadTicks"})

    async def busy():
        metrics = {
            each["name"]: each["value"] for each in (await session.send("Performance.getMetrics"))["metrics"]
        }
        return metrics["TaskDuration"] * 1000, metrics["ScriptDuration"] * 1000, metrics["LayoutCount"]

    before = await busy()
    await work
    spent = [now - then for now, then in zip(await busy(), before, strict=True)]
    await session.detach()
    return spent


async def profile(name, page, call, times=200):
    async def repeat():
        for _ in range(times):
            await call()

    await repeat()
    total, scripts, layouts = (spent / times for spent in await page_cpu(page, repeat()))
    own = f"{total - scripts:.2f} ms in the browser's own work, {layouts:.2f} layouts"
    print(f"    {name}: {scripts:.2f} ms in scripts, {own}")


async def cpu_per_frame(page, changed, frames=20):
    return (await page_cpu(page, page.evaluate(f"animateRows({changed}, {frames})")))[0] / frames


async def frames():
    async with pages() as opened:
        both = playwright_page(await opened.watched("rows=1000")), await opened.unwatched("rows=1000")
        for changed, reach, turns in ((1, 1.15, 40), (1000, 1.35, 15)):
            rounds = [[await cpu_per_frame(page, changed) for page in both] for _ in range(turns + 1)]
            watched, unwatched = map(median, zip(*rounds[1:], strict=True))
            report(
                f"CPU per frame, {changed:,} of 1,000 rows changing, against unwatched",
                watched,
                unwatched,
                reach,
            )


async def many_tools():
    async with pages() as opened:
        many, few = [await opened.watched(f"tools={count}") for count in (1000, 100)]

        async def load_and_search(inspector):
            await inspector.reload()
            assert [tool for tool in inspector.tools if "tool_99" in tool.name]

        taken = await in_turns(lambda: load_and_search(many), lambda: load_and_search(few), rounds=5, each=1)
    report("loading and listing 1,000 tools, against 100", *taken, 10)
