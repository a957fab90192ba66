"""A fastapi-webmcp app, whose state is on the server."""

import socket
import threading

import pytest
import uvicorn
from fastapi import FastAPI, HTTPException
from fastapi.responses import HTMLResponse
from fastapi_webmcp import FastAPIWebMCP, webmcp_tool
from pydantic import BaseModel

from inspector.scenarios.executor import Executor
from inspector.scenarios.format import Step
from inspector.scenarios.scenario import PlacedStep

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

LATE_PAGE = """<!doctype html><button onclick="later()">Add</button><script>
const tool = (name, execute) => document.modelContext.registerTool({name, description: name, execute});
const headers = {'content-type': 'application/json'};
const add = (name) => fetch('/items', {method: 'POST', headers, body: JSON.stringify({name})});
const later = () => void setTimeout(add, 600, 'Late');
tool('add_late', later);
tool('add_late_and_linger', () => { later(); setTimeout(() => {}, 50000); });
tool('linger', () => void setTimeout(() => {}, 50000));
tool('add_now', async () => void await add('Now'));
tool('hang', () => new Promise(() => {}));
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
    app.get("/late")(lambda: HTMLResponse(LATE_PAGE))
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
            "stubbed": False,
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


def server_paths(changes):
    return [change.path for change in changes if change.segments[0] == "server"]


@pytest.mark.parametrize("action", [{"call": "add_late"}, {"click": "button"}])
async def test_a_late_write_fails_a_step_that_expects_no_change(site, open_site, action):
    page = await open_site(f"{site}/late", state_url="/items", settle=0.1)
    result = await Executor(page).run(PlacedStep(Step.model_validate(action | {"expect": {"changes": []}})))
    assert result.message.startswith("expected no changes") and "server.items[0]" in result.message


async def test_a_step_is_finished_only_once_the_server_has_been_read_again(site, open_site):
    page = await open_site(f"{site}/late", state_url="/items", settle=0.1)
    call = await page.call("add_late")
    assert await page.wait_until_finished(call.step)
    report = page.report(call.step)
    assert (server_paths(report.late_changes), report.uncertain) == (["server.items[0]"], False)


async def test_a_late_write_stays_with_its_step_while_both_that_and_another_go_on(site, open_site, until):
    page = await open_site(f"{site}/late", state_url="/items", settle=0.1)
    call = await page.call("add_late_and_linger")
    other = await page.start_call("hang")
    assert await until(page, lambda: server_paths(page.report(call.step).late_changes)) == ["server.items[0]"]
    assert page.report(other).changes == []


async def test_pending_work_does_not_take_the_next_steps_write(site, open_site):
    page = await open_site(f"{site}/late", state_url="/items", settle=0.1)
    await page.call("linger")
    call = await page.call("add_now")
    assert (server_paths(call.changes), call.uncertain) == (["server.items[0]"], False)
