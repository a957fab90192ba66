import asyncio
import socket
from contextlib import AsyncExitStack

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from inspector import Inspector

PRELUDE = """<!doctype html><meta charset=utf-8><body><script>
const tool = (name, execute) => document.modelContext.registerTool({name, description: name, execute});
const $ = (selector) => document.querySelector(selector);
const other = location.origin.replace("127.0.0.1", "localhost");
</script>"""
# Pages and workers both have these.
SHARED = """
const post = (path = "/write", body = "x", more = {}) =>
  fetch(new URL(path, self.origin), {method: "POST", body, ...more});
const connect = (path = "/socket", protocol) => new Promise((resolve) => {
  const socket = new WebSocket(self.origin.replace("http", "ws") + path, protocol);
  socket.onopen = () => resolve(socket);
});
"""


class Site:
    """Serves `files`, and logs every write that reaches it as "METHOD /path body"."""

    def __init__(self):
        self.files, self.writes, self.url = {}, [], ""
        self._changed = asyncio.Event()
        methods = ["GET", "POST", "PUT", "DELETE"]
        routes = [
            Route("/{path:path}", self._http, methods=methods),
            WebSocketRoute("/{path:path}", self._ws),
        ]
        self.app = Starlette(routes=routes)

    def page(self, script="", body="", path="/"):
        self.files[path] = f"{PRELUDE}{body}<script>{SHARED}{script}</script>"

    def script(self, path, source):
        self.files[path] = SHARED + source

    async def receives(self, start):
        async with asyncio.timeout(15):
            while not any(each.startswith(start) for each in self.writes):
                await self._changed.wait()
                self._changed.clear()

    def _log(self, line):
        self.writes.append(line.strip())
        self._changed.set()

    async def _http(self, request):
        path = request.url.path
        if request.method != "GET":
            self._log(f"{request.method} {path} {(await request.body()).decode()}")
        elif path in self.files:
            return Response(self.files[path], media_type="text/javascript" if ".js" in path else "text/html")
        return JSONResponse({"from": "server"})

    async def _ws(self, connection):
        await connection.accept(next(iter(connection.scope["subprotocols"]), None))
        while (message := await connection.receive())["type"] == "websocket.receive":
            self._log(f"WS {connection.url.path} {message.get('text') or list(message['bytes'])}")
            await connection.send_text("ok")


@pytest.fixture(scope="session")
async def running_site():
    site = Site()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        site.url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        config = uvicorn.Config(site.app, log_level="critical", lifespan="off", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        serving = asyncio.ensure_future(server._serve([listener]))
        yield site
        server.should_exit = True
        await serving


@pytest.fixture
def site(running_site):
    running_site.files.clear()
    running_site.writes.clear()
    return running_site


@pytest.fixture
async def visit(site, browsers):
    """`await visit(rules)` opens the site with these rules in force from the first load."""
    async with AsyncExitStack() as stack:

        async def open_(rules=(), native=True, **settings):
            inspector = Inspector(
                site.url, shared_browser=await browsers(native), **{"timeout": 15} | settings
            )
            await inspector.set_network(rules)
            return await stack.enter_async_context(inspector)

        yield open_
