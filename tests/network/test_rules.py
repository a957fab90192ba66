"""What each option of a rule does, and what a rule for writes lets pass."""

import asyncio
import time

import pytest

from inspector import NetworkRule
from inspector.analysis.writes import is_write
from inspector.model.calls import Request
from inspector.model.network import STOP_WRITES
from inspector.model.urls import matches_glob

SEND = """tool("send", ({path = "/write", method = "POST", body, away}) =>
  fetch((away ? other : "") + path, {
    method, body: JSON.stringify(body), credentials: "include", headers: {"content-type": "application/json"},
  }).then(async (answer) => [answer.status, await answer.text()], () => "cut"));"""
FROM_SERVER = [200, '{"from":"server"}']
BOTH = "query Read { a } mutation Write { b }"


async def send(inspector, **args):
    return (await inspector.call("send", args)).result


async def test_each_option(site, visit):
    site.page(SEND)
    inspector = await visit()

    async def under(*rules, **args):
        await inspector.set_network([NetworkRule(**rule) for rule in rules])
        return await send(inspector, **args)

    assert await under({"status": 599}) == [599, ""]
    assert await under({"body": "text"}, method="GET") == [200, "text"]
    assert await under({"status": 201, "body": {"a": 1}}) == [201, '{"a": 1}']
    assert await under({"echo": True}, body={"a": 1}) == [200, '{"a": 1, "id": 900001}']
    assert await under({"abort": True}) == "cut"
    assert await under({"status": 500}, {"status": 404}) == [404, ""]
    assert await under({"writes": True, "status": 503}, method="PUT", away=True) == [503, ""]
    assert await under({"status": 500}, {"status": 404, "times": 1}) == [404, ""]
    await inspector.add_network_rule(NetworkRule(url="/elsewhere", status=418))
    assert await send(inspector) == [500, ""]
    began = time.monotonic()
    assert await under({"writes": True, "status": 503}, {"delay": 0.2}) == [503, ""]
    assert time.monotonic() - began >= 0.2
    assert site.writes == []

    assert await under({"url": "**/other", "status": 500}, {"method": "put", "status": 500}) == FROM_SERVER
    assert await under({"delay": 0.01}) == FROM_SERVER
    requests = [entry.event.request for entry in inspector.recording.entries(["request"])]
    assert [each.stubbed for each in requests] == [True] * 10 + [False] * 2


async def test_a_write_that_is_held_stays_when_rules_change_and_the_page_closes(site, visit, until):
    site.page("tool('flood', () => { setInterval(() => navigator.sendBeacon('/write'), 4) });")
    inspector = await visit([STOP_WRITES], settle=0)
    await inspector.call("flood")
    for rule in (
        {"abort": True},
        {"method": "POST", "status": 500},
        {"echo": True},
        {"status": 500, "delay": 60},
    ):
        await inspector.set_network([NetworkRule(**{"writes": "method" not in rule} | rule)])
        await inspector.refresh()
    await inspector.close()
    site.page("post('/control');")
    await visit()
    await site.receives("POST /control")
    assert site.writes == ["POST /control x"]


async def test_another_inspector_in_the_browser_is_left_alone(site, visit):
    site.page(
        SEND + "tool('inner', async () => (await frames[0].fetch('/write', {method: 'POST'})).status);",
        "<iframe src=/child></iframe>",
    )
    site.page(path="/child")
    guarded, free = await asyncio.gather(visit([STOP_WRITES]), visit())
    assert [await send(guarded), await send(free)] == [[503, ""], FROM_SERVER]
    assert [(await each.call("inner")).result for each in (guarded, free)] == [503, 200]


async def test_a_form_tool_ends_when_its_post_is_stopped(site, visit, native):
    site.page(
        body="<form toolname=join tooldescription=Joins toolautosubmit method=post action=/write>"
        "<input name=user><input type=password name=pw><button>Join</button></form>"
    )
    inspector = await visit([STOP_WRITES], native=native)
    call = await inspector.call("join", {"user": "ada", "pw": "s3cr"})
    assert (call.outcome, call.settled) == ("failed", True)
    assert [each.request_body for each in call.requests] == [{"user": "ada", "pw": "[redacted]"}]
    await inspector.set_network([NetworkRule(writes=True, echo=True)])
    assert (await inspector.call("join", {"user": "bo"})).outcome == "completed"
    assert site.writes == []


async def test_queries_and_hot_reloading_pass(site, visit):
    site.page(
        SEND + "const sockets = Promise.all([connect('/', 'vite-hmr'), connect()]);"
        "tool('speak', async () => { const [hot, app] = await sockets; hot.send('ping'); app.send('write');"
        " app.send(JSON.stringify({type: 'subscribe', payload: {query: '{a}'}})); app.close(); });"
    )
    inspector = await visit([STOP_WRITES], queries=["**/search"], settle=0.3)
    assert inspector.recording.info.settings["queries"] == ["**/search"]
    assert await send(inspector, method="GET") == FROM_SERVER
    assert await send(inspector, path="/search?q=1") == FROM_SERVER
    assert await send(inspector, body={"query": BOTH, "operationName": "Read"}) == FROM_SERVER
    assert await send(inspector, body={"query": BOTH, "operationName": "Write"}) == [503, ""]
    await inspector.call("speak")
    await site.receives("WS / ping")
    await site.receives('WS /socket {"type"')
    assert len(site.writes) == 4


async def test_a_load_sends_its_own_writes_and_never_a_steps(site, visit):
    site.page(
        "post('/sync', localStorage.queue ?? 'nothing'); post('/session');"
        "if (location.search) post('/carried');"
        "connect().then((socket) => socket.send('hello'));"
        "tool('queue', () => { localStorage.queue = 'order' });"
        "tool('go', () => { location.search = 'order' });"
        "tool('session', async () => (await post('/session')).status);"
    )
    again = {"POST /session x", "WS /socket hello"}

    async def arrived():
        for line in again:
            await site.receives(line)
        lines = set(site.writes)
        site.writes.clear()
        return lines

    inspector = await visit([STOP_WRITES])
    assert await arrived() == {*again, "POST /sync nothing"}
    assert (await inspector.call("session")).result == 503
    await inspector.call("queue")
    await inspector.reload()
    assert await arrived() == again
    await inspector.call("go")
    assert await arrived() == again
    await inspector.open()
    assert await arrived() == {*again, "POST /sync nothing"}


async def test_a_reload_is_the_pages_own_until_somebody_acts(site, visit):
    site.page("post('/session', Math.random());")
    inspector = await visit()
    await inspector.set_network([STOP_WRITES])
    await inspector.reload()
    assert len(site.writes) == 2


@pytest.mark.parametrize(
    ("body", "writes"),
    [
        ({"query": "{ a }"}, False),
        ({"query": '# mutation\nquery($s: String = "mutation {") { a ...F } fragment F on Q { b }'}, False),
        ([{"query": "{ a }"}, {"query": BOTH, "operationName": "Read", "variables": {}}], False),
        ([{"query": "{ a }"}, {"query": "# query\nmutation { b }"}], True),
        ({"query": BOTH}, True),
        ({"query": "query A { a } mutation A { b }", "operationName": "A"}, True),
        ({"query": "{ a }", "operationName": "Other"}, True),
        ({"operationName": "Read", "extensions": {"persistedQuery": {"sha256Hash": "ab"}}}, True),
        ({"query": "{ a }", "name": "a saved search"}, True),
        ({"query": "lamps"}, True),
        ({"query": "{a" * 5000}, True),
        ([], True),
        (None, True),
    ],
)
def test_graphql(body, writes):
    assert is_write(Request(method="POST", url="http://a/api", request_body=body)) is writes


def test_an_address_can_make_a_query_a_write():
    body = {"query": BOTH, "operationName": "Read"}
    assert is_write(Request(method="POST", url="http://a/graphql?operationName=Write", request_body=body))
    assert is_write(Request(method="DELETE", url="http://a/search"), ["**/search"])


@pytest.mark.parametrize(
    ("glob", "url", "matches"),
    [
        ("**/orders", "http://a/api/orders?page=1", True),
        ("**/search", "http://a/delete?then=/search", False),
        ("/api/*", "http://a:1/api/orders", True),
        ("/api/*", "http://a/api/orders/1", False),
        ("/orders", "http://a/api/orders", False),
        ("**/rpc?m=get*", "http://a/rpc?m=set", False),
    ],
)
def test_globs(glob, url, matches):
    assert matches_glob(url, glob) is matches
