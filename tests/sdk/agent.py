"""An agent that has only the browser's own WebMCP, with nothing of the inspector in the page."""

import asyncio
from contextlib import asynccontextmanager

# Stands where the inspector's hook would, and notes what the SDK tells it.
NOTING_HOOK = """
window.told = [];
window.__WEBMCP_INSPECTOR_HOOK__ = {
  version: 1,
  attach(app) {
    window.attached = app;
    return { transition: (t) => told.push(t), detach: () => told.push("detached") };
  },
  waitForPerson() {
    told.push("waiting");
    return () => told.push("resumed");
  },
};
"""


class Agent:
    def __init__(self, page):
        self.page = page
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: self.errors.append(line.text) if line.type == "error" else None)

    async def open(self, url):
        self.errors.clear()
        await self.page.goto(url)
        return self

    async def tools(self):
        return {tool["name"]: tool for tool in await self.page.webmcp.tools()}

    async def call(self, tool, /, **args):
        return await self.page.webmcp.call_tool(tool, args)

    def start(self, tool, /, **args):
        return asyncio.ensure_future(self.call(tool, **args))

    async def start_cancellable(self, tool, /, **args):
        """Returns the function that cancels the call."""
        session = await self.page.context.new_cdp_session(self.page)
        await session.send("WebMCP.enable")
        frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        call = await session.send("WebMCP.invokeTool", {"frameId": frame, "toolName": tool, "input": args})

        async def cancel():
            await session.send("WebMCP.cancelInvocation", call)
            await session.detach()

        return cancel


@asynccontextmanager
async def agent_in(browser):
    async with await browser.new_context(viewport={"width": 1000, "height": 700}) as context:
        yield Agent(await context.new_page())
