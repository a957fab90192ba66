"""The same journey over stdio and HTTP, with clients from before and after subscriptions/listen."""

import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack

import httpx
import pytest
from mcp import Client, StdioServerParameters, types

from inspector.agents.mcp.http_transport import serve_http
from inspector.agents.mcp.served_targets import ServedTargets
from tests.manifest.support import SAMPLE, Counter
from tests.mcp.support import ask, client_of, tools_of

ADDRESS = {"name": "Ada Example", "street": "12 Harbour Row", "city": "Leeds", "postcode": "LS1 4AP"}
COMMAND = [sys.executable, "-m", "inspector", "mcp"]
SLOW = """let began; const begun = new Promise((resolve) => { began = resolve; });
let stopped; const aborted = new Promise((resolve) => { stopped = resolve; });
tool('slow', (_, {signal}) => new Promise(() => {
  signal.onabort = () => stopped('aborted'); began('begun'); }));
tool('has_begun', () => begun); tool('has_stopped', () => aborted); console.log('not protocol');"""


async def journey(client, list_changed):
    tools = await tools_of(client)
    assert (
        tools["get_cart"].annotations.read_only_hint and not tools["add_to_cart"].annotations.read_only_hint
    )
    await ask(client, "search_products", query="lamp")
    await ask(client, "view_product", id="lamp")
    added = await ask(client, "add_to_cart", id="lamp")
    assert {"path": "app.cart.total", "before": 0, "after": 4900} in added["changes"]
    assert (await ask(client, "inspector_check_parity", target="demo:store"))["verdict"] == "match"
    told = [
        await ask(client, "begin_checkout", email="ada@example.test"),
        await ask(client, "set_address", **ADDRESS),
    ]
    assert "search_products" in told[0]["tools_removed"]
    gone = (await ask(client, "search_products", fails=True))["error"]
    assert "not on offer now" in gone and "search_products was removed by step" in gone
    order = await ask(client, "place_order")
    assert order["outcome"] == "waiting" and "waiting for a person" in order["next"]
    told += [
        await ask(client, f"inspector_{name}", target="demo:store")
        for name in ("read_state", "list_transitions")
    ]
    assert "ada@example.test" not in json.dumps(told) and "Harbour" not in json.dumps(told)
    assert (await ask(client, "inspector_cancel", target="demo:store", step=order["step"]))[
        "outcome"
    ] == "cancelled"
    assert (await ask(client, "inspector_read_state", target="demo:store", path="app.orders"))["value"] == []
    assert (await ask(client, "inspector_get_map", target="demo:store"))["current"] == "review"

    assert "approve_reviewed_expense" not in await tools_of(client)
    async with list_changed() as notice:
        assert (await ask(client, "inspect_expense", id=481))["tools_added"] == ["approve_reviewed_expense"]
        await asyncio.wait_for(notice(), 60)
    assert (await tools_of(client))["approve_reviewed_expense"].annotations.destructive_hint

    slow = asyncio.ensure_future(client.call_tool("slow"))
    await ask(client, "has_begun")
    slow.cancel()
    assert (await ask(client, "has_stopped"))["result"] == "aborted"


def listening(client):
    class Listening(AsyncExitStack):
        async def __aenter__(self):
            events = await self.enter_async_context(client.listen(tools_list_changed=True))
            return lambda: anext(aiter(events))

    return Listening


class Notices(AsyncExitStack):
    def __init__(self):
        super().__init__()
        self.changed, self.faults = asyncio.Event(), []

    async def hear(self, message):
        if isinstance(message, Exception):
            self.faults.append(message)
        elif isinstance(message, types.ToolListChangedNotification):
            self.changed.set()

    async def __aenter__(self):
        self.changed.clear()
        return self.changed.wait


async def test_over_stdio(write_page, tmp_path):
    notices = Notices()
    words = [
        *COMMAND[1:],
        "demo:store",
        "demo:ledger",
        str(write_page(script=SLOW)),
        "--timeout=60",
        "--settle=10",
    ]
    server = StdioServerParameters(command=COMMAND[0], args=words, env=dict(os.environ), cwd=tmp_path)
    async with Client(server, mode="legacy", message_handler=notices.hear) as client:
        assert client.server_capabilities.tools.list_changed
        await journey(client, lambda: notices)
    # The client reports each line of standard output that is not protocol.
    assert notices.faults == []


async def test_over_http(open_site, open_page):
    pages = [await open_site("demo:store"), await open_site("demo:ledger"), await open_page(script=SLOW)]
    async with serve_http(ServedTargets(pages), 0) as endpoint:
        async with client_of(*endpoint) as client:
            await journey(client, listening(client))
        async with client_of(*endpoint, mode="legacy") as client:
            assert client.server_capabilities.tools.list_changed
            assert (await ask(client, "inspect_expense", id=481))["result"]["amount"] == 2399
        right = {"Authorization": f"Bearer {endpoint.token}"}
        async with httpx.AsyncClient(trust_env=False) as http:
            for headers, status in (
                ({}, 401),
                ({"Authorization": "Bearer wrong"}, 401),
                (right | {"Origin": "http://localhost.elsewhere.test"}, 403),
                (right | {"Host": "elsewhere.test"}, 421),
            ):
                assert (await http.post(endpoint.url, json={}, headers=headers)).status_code == status


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
async def test_stdio_stops_when_told_to_with_its_input_still_open(tmp_path):
    pipe = asyncio.subprocess.PIPE
    with Counter().app:
        server = await asyncio.create_subprocess_exec(*COMMAND, SAMPLE, stdin=pipe, stdout=pipe, cwd=tmp_path)
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(await server.stdout.readline())["id"] == 1
        server.terminate()
        assert (await server.stdout.read(), await server.wait()) == (b"", 130)
