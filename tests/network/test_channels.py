"""Each way of sending a write reaches the server with no rule, and does not under the rule for writes."""

import pytest

from inspector.model.network import STOP_WRITES

FORM = '<form method=post action=/write target="{}"><input name=a value=1></form><iframe name=inner></iframe>'
XHR = "const x = new XMLHttpRequest(); x.open('POST', origin + '/write', {}); x.send('x');"
ON_SOCKET = "(await socket).send('x');"
ON_NEW_SOCKET = "(await connect()).send('x');"
SOCKET = "const socket = connect();"
WORKERS = {
    "worker": (
        "const port = new Worker('/w.js');",
        "const ready = (f) => { onmessage = f; postMessage(0) };",
    ),
    "shared": (
        "const {port} = new SharedWorker('/w.js');",
        "const ready = (f) => greeted.then((port) => { port.onmessage = f; port.postMessage(0) });"
        "const greeted = new Promise((resolve) => { onconnect = (event) => resolve(event.ports[0]) });",
    ),
}


def in_page(act, setup="", body=""):
    return lambda site: site.page(f"{setup} tool('act', async () => {{ {act} }});", body)


def in_worker(kind, act, setup="const socket = 0;"):
    """The worker, and its socket, are there before the tool is."""

    def build(site):
        start, ready = WORKERS[kind]
        site.script(
            "/w.js", f"{ready} {setup} Promise.resolve(socket).then(() => ready(async () => {{ {act} }}));"
        )
        site.page(f"{start} port.onmessage = () => tool('act', () => port.postMessage(0));")

    return build


def in_new(start, act):
    """The call starts a worker or a document, which writes at once."""

    def build(site):
        source = f"(async () => {{ {act} }})();"
        site.script("/w.js", source)
        site.script("/outer.js", "new Worker('/w.js');")
        site.page(source, path="/child")
        in_page(start)(site)

    return build


def in_service_worker(act, setup="const socket = 0;"):
    def build(site):
        site.script("/w.js", f"{setup} onmessage = async () => {{ {act} }};")
        site.page(
            "navigator.serviceWorker.register('/w.js');"
            "navigator.serviceWorker.ready.then(({active}) => tool('act', () => active.postMessage(0)));"
        )

    return build


def through_service_worker(site):
    site.script(
        "/w.js", "onactivate = () => clients.claim(); onfetch = (e) => e.respondWith(fetch(e.request));"
    )
    site.page(
        "navigator.serviceWorker.register('/w.js');"
        "navigator.serviceWorker.oncontrollerchange = () => tool('act', async () => { await post() });"
    )


def in_other_origin(act, setup=""):
    def build(site):
        site.page(f"{setup} onmessage = async () => {{ {act} }}; parent.postMessage(0, '*');", path="/child")
        site.page(
            "$('iframe').src = other + '/child';"
            "onmessage = ({source}) => tool('act', () => source.postMessage(0, '*'));",
            "<iframe></iframe>",
        )

    return build


ADD_FRAME = "document.body.append(Object.assign(document.createElement('iframe'), {src: other + '/child'}));"
NEW_SHARED = "new SharedWorker('/w.js?' + Math.random());"
NEW_SERVICE = "navigator.serviceWorker.register('/w.js?' + Math.random());"
CHANNELS = {
    "fetch": in_page("await post();"),
    "delete": in_page("await fetch('/write', {method: 'DELETE'});"),
    "xhr": in_page(XHR.format("true")),
    "sync xhr": in_page(XHR.format("false")),
    "beacon": in_page("navigator.sendBeacon('/write', 'x');"),
    "keepalive": in_page("post('/write', 'x', {keepalive: true});"),
    "ping": in_page("$('a').click();", body="<a href=#next ping=/write>next</a>"),
    "form": in_page("$('form').submit();", body=FORM.format("")),
    "form in frame": in_page("$('form').submit();", body=FORM.format("inner")),
    "form in new tab": in_page("$('form').submit();", body=FORM.format("_blank")),
    "socket": in_page(ON_SOCKET, SOCKET),
    "new socket": in_page(ON_NEW_SOCKET),
    "worker": in_worker("worker", "post();"),
    "worker socket": in_worker("worker", ON_SOCKET, SOCKET),
    "new worker": in_new("new Worker('/w.js');", "post();"),
    "new worker socket": in_new("new Worker('/w.js');", ON_NEW_SOCKET),
    "nested worker socket": in_new("new Worker('/outer.js');", ON_NEW_SOCKET),
    "shared worker": in_worker("shared", "post();"),
    "shared worker xhr": in_worker("shared", XHR.format("true")),
    "shared worker socket": in_worker("shared", ON_SOCKET, SOCKET),
    "new shared worker": in_new(NEW_SHARED, "post();"),
    "new shared worker socket": in_new(NEW_SHARED, ON_NEW_SOCKET),
    "service worker": in_service_worker("post();"),
    "service worker socket": in_service_worker(ON_SOCKET, SOCKET),
    "new service worker socket": in_new(NEW_SERVICE, ON_NEW_SOCKET),
    "through service worker": through_service_worker,
    "popup": in_new("open('/child');", "post();"),
    "popup socket": in_new("open('/child');", ON_NEW_SOCKET),
    "popup that closes": in_new("open('/child');", "navigator.sendBeacon('/write'); close();"),
    "other origin": in_other_origin("post();"),
    "other origin socket": in_other_origin(ON_SOCKET, SOCKET),
    "new frame": in_new(ADD_FRAME, "post();"),
    "new frame socket": in_new(ADD_FRAME, ON_NEW_SOCKET),
}


def stubbed(inspector):
    return [each for each in inspector.recording.entries(["request"]) if each.event.request.stubbed]


@pytest.mark.parametrize(
    ("channel", "from_start"),
    [(name, False) for name in CHANNELS]
    + [(name, True) for name in ("socket", "shared worker", "service worker")],
)
async def test_a_write_arrives_only_with_no_rule(site, visit, until, channel, from_start):
    CHANNELS[channel](site)
    inspector = await visit([STOP_WRITES] if from_start else [], settle=0.3)
    await until(inspector, lambda: inspector.tools)
    await inspector.set_network([STOP_WRITES])
    call = await inspector.call("act")
    (entry,) = await until(inspector, lambda: stubbed(inspector))
    assert entry.step == call.step
    assert [each.stubbed for each in inspector.report(call.step).requests if each.method != "GET"] == [True]
    assert inspector.recording.latest.url.partition("#")[0] == site.url
    assert site.writes == []

    await inspector.set_network([])
    await inspector.call("act")
    await site.receives("")
    assert len(site.writes) == len(stubbed(inspector)) == 1


LAST_WORDS = """
for (const type of ["pagehide", "visibilitychange", "beforeunload"]) addEventListener(type, () => {
  navigator.sendBeacon("/write", type);
  post("/write", type, {keepalive: true});
}, true);
tool("later", () => void fetchLater("/write", {method: "POST", body: "later"}));
"""


@pytest.mark.parametrize(("leave", "acts"), [("reload", False), ("reload", True), ("open", True)])
async def test_a_page_sends_nothing_as_it_goes(site, visit, leave, acts):
    site.page(LAST_WORDS)
    inspector = await visit([STOP_WRITES])
    if acts:
        assert (await inspector.call("later")).ok
    await getattr(inspector, leave)()
    await inspector.close()
    # By the time that the same page has spoken with no rule, the first would have been heard.
    site.page(LAST_WORDS.replace("/write", "/control"))
    await (await visit()).reload()
    await site.receives("POST /control pagehide")
    assert [each for each in site.writes if "/write" in each] == []
