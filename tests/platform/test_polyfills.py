"""Pages that bring their own modelContext, and published packages that register tools."""

import asyncio
import socket
from pathlib import Path

import pytest
import uvicorn
from fastapi import FastAPI, HTTPException
from fastapi_webmcp import FastAPIWebMCP, webmcp_tool

from inspector.analysis.tool_results import unwrap

PACKAGES = Path(__file__).parents[2] / "node_modules"
ADD = """const add = {name: "add", description: "Adds",
  inputSchema: {type: "object", properties: {n: {type: "number"}}},
  async execute({n}) { model.n = n; return {content: [{type: "text", text: `added ${n}`}]}; }};"""
REGISTRY = """const own = {tools: {}, registerTool(tool) { this.tools[tool.name] = tool; },
  unregisterTool(name) { delete this.tools[name]; }};"""


def script_tag(site, package):
    library = (PACKAGES / package / "dist/index.iife.js").read_text(encoding="utf-8")
    return f"<script src={site.file(library, 'library.js')}></script>"


async def assert_adds(page, seen):
    call = await page.call("add", {"n": 2})
    assert (call.outcome, unwrap(call.result), seen.app(call.changes)) == ("completed", "added 2", {"n": 2})
    assert len(seen.calls(page)) == 1


async def test_mcp_b_global(site, visit, native, seen):
    script = f"""{ADD} const lifetime = new AbortController();
      document.modelContext.registerTool(add, {{signal: lifetime.signal}});
      tool("drop", () => lifetime.abort());"""
    page = await visit(script_tag(site, "@mcp-b/global"), script, native=native)
    await assert_adds(page, seen)
    assert [each.severity for each in page.diagnostics if each.code == "polyfill"] == [
        "info" if native else "warning"
    ]
    assert seen.codes(page) == {"polyfill"}
    assert (await page.call("drop")).tools_removed == ["add"]


async def test_mcp_b_global_1(site, visit, native, seen):
    script = f"""{ADD} navigator.modelContext.provideContext({{tools: [add]}});
      const drop = navigator.modelContext.registerTool(
        {{...add, name: "drop", execute: () => drop.unregister()}});"""
    page = await visit(script_tag(site, "mcp-b-global-v1"), script, native=native)
    assert {tool.name: tool.surface for tool in page.tools} == {"add": "polyfill", "drop": "polyfill"}
    await assert_adds(page, seen)
    assert ("cannot see them" if native else "Polyfill only, native API off") in seen.message(
        page, "polyfill"
    )
    await seen.tab(page).evaluate("navigator.modelContextTesting.executeTool('add', '{\"n\": 3}')")
    assert (await page.call("drop")).tools_removed == ["drop"]
    assert [call.caller for call in seen.calls(page)] == ["inspector", "page", "inspector"]


@pytest.mark.parametrize(
    ("install", "native"),
    [
        ("navigator.modelContext = own", True),
        ("document.modelContext = own", False),
        ("Object.defineProperty(document, 'modelContext', {value: own})", True),
        ("Object.defineProperties(Navigator.prototype, {modelContext: {get: () => own}})", False),
    ],
)
async def test_a_handwritten_polyfill(visit, native, seen, install):
    owner = "navigator" if "avigator" in install else "document"
    script = f"""'use strict'; {ADD} {REGISTRY} {install}; {owner}.modelContext.registerTool(add);
      own.registerTool({{name: "drop", description: "d", execute: () => own.unregisterTool("add")}});"""
    page = await visit(script=script, native=native)
    await assert_adds(page, seen)
    assert seen.codes(page) == {"polyfill"}
    assert await seen.tab(page).evaluate("Object.keys(own.tools)") == ["add", "drop"]
    assert (await page.call("drop")).tools_removed == ["add"]


async def test_usewebmcp_under_strict_mode(build_site, open_site, native, seen):
    page = await open_site(build_site(Path(__file__).with_name("pages") / "hook.jsx", False), native=native)
    call = await page.call("add", {"n": 2})
    assert unwrap(call.result) == {"count": 2}
    assert {change.path: change.after for change in call.changes}["ui.root.count"] == "2"
    assert (await page.call("add", {"n": -1})).outcome == "rejected"
    assert (seen.names(page), seen.codes(page)) == (["add"], set())


@pytest.fixture(scope="module")
async def fastapi_site():
    app = FastAPI()

    @app.get("/items/{number}", operation_id="get_item")
    @webmcp_tool()
    async def get_item(number: int) -> dict:
        """Gets an item."""
        if number != 1:
            raise HTTPException(404, "No such item")
        return {"name": "lamp"}

    FastAPIWebMCP(app).mount(page="/agent")
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.ensure_future(asyncio.to_thread(server.run, [listener]))
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/agent/"
        server.should_exit = True
        await serving


async def test_fastapi_webmcp(fastapi_site, open_site, native):
    page = await open_site(fastapi_site, native=native)
    [tool] = await page.list_tools()
    call = await page.call(tool.name, {"number": 1})
    assert (call.outcome, "lamp" in str(call.result)) == ("completed", True)
    assert [(request.method, request.status) for request in call.requests] == [("GET", 200)]
    assert (await page.call(tool.name, {"number": 2})).outcome == "rejected"
