"""A fastapi-webmcp app, whose state is on the server."""

import socket
import threading

import pytest
import uvicorn
from fastapi import FastAPI, HTTPException
from fastapi.responses import HTMLResponse
from fastapi_webmcp import FastAPIWebMCP, webmcp_tool
from pydantic import BaseModel

PAGE = """<!doctype html><p id=count data-state=server.items data-state-format=length>0</p>
<button onclick="add()">Add</button><script>
const post = {method: 'POST', headers: {'content-type': 'application/json'}, body: '{"name": "Vase"}'};
const add = async () => { await fetch('/items', post); count.textContent++; };
document.modelContext.registerTool({name: 'send', description: 'send', async execute() {
  await fetch(new Request('/items', post));
  const xhr = new XMLHttpRequest();
  xhr.open('post', '/nowhere');
  xhr.send('user=ada&password=abc');
  await new Promise((resolve) => xhr.onloadend = resolve);
  await fetch('/items', {signal: AbortSignal.abort('stopped')}).catch(() => {});
  navigator.sendBeacon('/log', new Blob(['{"seen": 1}'], {type: 'application/json'}));
}});
</script>"""


class Item(BaseModel):
    name: str
    api_key: str | None = None


@pytest.fixture
def site():
    app, items = FastAPI(), []
    webmcp = FastAPIWebMCP(app)

    @app.get("/items", operation_id="list_items")
    @webmcp_tool(read_only=True)
    async def list_items():
        return {"items": items}

    @app.post("/items", operation_id="create_item")
    @webmcp_tool(description="Create an item.")
    async def create_item(item: Item):
        if item.name in items:
            raise HTTPException(409, "Exists")
        items.append(item.name)
        return {"count": len(items)}

    app.get("/own")(lambda: HTMLResponse(PAGE))
    webmcp.mount(page="/agent")
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.mark.parametrize(
    ("source", "items"),
    [({"state_tool": "list_items"}, "server.body.items"), ({"state_url": "/items"}, "server.items")],
)
async def test_the_server_root_and_a_calls_requests(site, open_site, changes, source, items):
    inspector = await open_site(f"{site}/agent", **source)
    call = await inspector.call("create_item", {"name": "Lamp", "api_key": "k1"})
    assert changes(call, "server") == [(f"{items}[0]", ..., "Lamp")]
    assert [request.model_dump(exclude_none=True) for request in call.requests] == [
        {
            "method": "POST",
            "url": f"{site}/items",
            "status": 200,
            "request_body": {"name": "Lamp", "api_key": "[redacted]"},
            "response_body": {"count": 1},
        }
    ]
    again = await inspector.call("create_item", {"name": "Lamp"})
    assert (again.outcome, again.changes, again.requests[0].status) == ("rejected", [], 409)
    assert inspector.diagnostics == []


async def test_every_kind_of_request_and_parity_with_the_server(site, open_site):
    inspector = await open_site(f"{site}/own", state_url="/items")
    await inspector.click("button")
    assert [row.verdict for row in await inspector.parity()] == ["match"]
    assert not any(step.mismatch for step in inspector.recording.steps(1))

    call = await inspector.call("send")
    assert {
        (each.method, each.url.removeprefix(site)): (each.status, each.request_body, each.error)
        for each in call.requests
    } == {
        ("POST", "/items"): (409, {"name": "Vase"}, None),
        ("POST", "/nowhere"): (404, {"user": "ada", "password": "[redacted]"}, None),
        ("GET", "/items"): (None, None, "stopped"),
        ("POST", "/log"): (None, {"seen": 1}, None),
    }


async def test_a_source_that_cannot_be_read_is_reported(site, open_site):
    inspector = await open_site(f"{site}/own", state_url="/own")
    assert "server" not in inspector.state
    assert [(each.code, "is not JSON" in each.message) for each in inspector.diagnostics] == [
        ("state-unreadable", True)
    ]


async def test_a_steps_own_timeout_covers_the_reading_of_the_server(open_page):
    script = """let n = 0; tool('bump', () => ++n);
      tool('read', () => n ? new Promise((done) => setTimeout(done, 500, {n})) : {n});"""
    page = await open_page(script=script, state_tool="read")
    page.settings.timeout = page._connection.server_state.timeout = 0.2
    await page.call("bump", timeout=30)
    assert page.read("server.n") == 1
