from contextlib import AsyncExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Thread

import pytest

from inspector import Inspector
from inspector.analysis.step_effects import calls_in, effects_of

PRELUDE = """<!doctype html><meta charset=utf-8><body><script>
const tool = (name, execute, more, options) =>
  document.modelContext.registerTool({name, description: name, execute, ...more}, options);
const $ = (selector) => document.querySelector(selector);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const never = () => new Promise(() => {});
const older = /Chrome.150/.test(navigator.userAgent) && /native/.test(document.modelContext?.constructor);
const execute = async (name, input = {}, options = {}, listing = {}) => {
  const listed = (await document.modelContext.getTools(listing)).find((each) => each.name === name);
  return document.modelContext.executeTool(listed, older ? JSON.stringify(input) : input, options);
};
window.model = {};
</script>"""


class Site(ThreadingHTTPServer):
    """Pages on two origins: 127.0.0.1, and localhost."""

    def __init__(self, tls=None, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.on_request = lambda path: None
        self.pages, self.numbers, self.scheme = {}, count(1), "https" if tls else "http"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def origin(self, host="127.0.0.1"):
        return f"{self.scheme}://{host}:{self.server_port}"

    def page(self, body="", script="", *, host="127.0.0.1", name="page", headers=None, status=200):
        headers = {"Content-Type": "text/html", **(headers or {})}
        return self.file(f"{PRELUDE}{body}<script>{script}</script>", name, host, headers, status)

    def file(self, text, name, host="127.0.0.1", headers=None, status=200):
        path = f"/{next(self.numbers)}/{name}"
        self.pages[path] = (
            status,
            headers or {"Content-Type": "text/javascript; charset=utf-8"},
            text.encode(),
        )
        return self.origin(host) + path

    def handle_error(self, request, client_address):
        pass

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.on_request(self.path)
        status, headers, body = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site():
    with Site() as server:
        yield server


@pytest.fixture(scope="session")
def secure_site(tmp_path_factory):
    import ssl
    import subprocess

    pem = tmp_path_factory.mktemp("tls") / "site.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([*command.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with Site(tls) as server:
        yield server


@pytest.fixture(scope="session")
async def shared_tabs(browsers):
    """`await shared_tabs(url, native)`: a navigation costs a quarter of what a new tab does."""
    tabs = {}
    async with AsyncExitStack() as stack:

        async def show(url, native):
            page = tabs.get(native)
            if page is None or page.fault:
                options = {"state": "window.model", "timeout": 30, "settle": 10}
                opening = Inspector(url, shared_browser=await browsers(native), **options)
                page = tabs[native] = await stack.enter_async_context(opening)
                page.loaded_in = 1
            else:
                page._connection.url = url
                [page.loaded_in] = await page.goto(url)
            return page

        yield show


@pytest.fixture
def visit(site, open_site, shared_tabs):
    """`await visit(body, script, **settings)`, with `window.model` as the `app` root.

    A test that changes more than its document asks for `alone`, as one with settings does.
    """

    def open_(body="", script="", headers=None, *, native=True, alone=False, **options):
        url = site.page(body, script, headers=headers)
        if alone or options:
            return open_site(url, native=native, **{"state": "window.model"} | options)
        return shared_tabs(url, native)

    return open_


class Seen:
    """Short readings of what an inspector has recorded since the test's page was loaded."""

    @staticmethod
    def names(page):
        return sorted(tool.name for tool in page.tools)

    @staticmethod
    def codes(page):
        return {each.code for each in page.diagnostics} - {"native-api-off"}

    @staticmethod
    def message(page, code):
        found = [each for each in page.diagnostics if each.code == code]
        assert all(each.repair for each in found)
        return "\n".join(each.message for each in found)

    @staticmethod
    def app(changes):
        return {c.path.removeprefix("app."): c.after for c in changes if c.path.startswith("app.")}

    @staticmethod
    def calls(page):
        return [call for call in calls_in(page.recording) if call.step > getattr(page, "loaded_in", 0)]

    @staticmethod
    def effects(page, step):
        return effects_of(page.recording.events_of(step))

    @staticmethod
    def gestures(page):
        """Each of a person's steps as (kind, selector, value, what it changed under `app`)."""
        since = page.recording.steps(getattr(page, "loaded_in", 0) + 1)
        steps = [step.number for step in since if step.actor == "human"]
        first = [page.recording.events_of(step)[0] for step in steps]
        return [
            (event.gesture, event.selector, event.value, Seen.app(Seen.effects(page, step).changes))
            for step, event in zip(steps, first, strict=True)
        ]

    @staticmethod
    def tab(page):
        """Playwright's page, for acting as another client or as a person at the keyboard."""
        return page._connection.session.main_tab.page

    @staticmethod
    def is_native_150(page):
        return page.recording.latest.api == "native" and "Chromium 150." in page.recording.info.browser


@pytest.fixture
def seen():
    return Seen
