"""One loopback server for every demo. Each demo's entry point starts it and yields that demo's URL."""

import html
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import anyio.from_thread
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Scope

from demo_site.consultation.lazy_gateway import LazyGateway
from inspector.manifest.loopback_server import HOST, serve_asgi

FOLDER = Path(__file__).parent


def store(port: int = 0) -> AbstractContextManager[str]:
    """A lighting shop on React, Redux Toolkit and the SDK, with bugs that you can switch on."""
    return _serve_demo("store", port)


def workspace(port: int = 0) -> AbstractContextManager[str]:
    """An order ledger and a document viewer in plain React, with a declarative form and a confirmation."""
    return _serve_demo("workspace", port)


def ledger(port: int = 0) -> AbstractContextManager[str]:
    """An expense that a person can edit while an agent approves it: a race, and its guard."""
    return _serve_demo("ledger", port)


def sudoku(port: int = 0) -> AbstractContextManager[str]:
    """A Sudoku described by one manifest, which it offers as WebMCP tools or through the hub."""
    return _serve_demo("sudoku", port)


DEMOS = (store, workspace, ledger, sudoku)


class _DemoFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Permissions-Policy"] = "tools=(self)"
        return response


def _index(_: Request) -> Response:
    links = "".join(
        f'<li><a href="{d.__name__}/"><b>demo:{d.__name__}</b>{html.escape(d.__doc__ or "")}</a></li>'
        for d in DEMOS
    )
    page = (FOLDER / "index.html").read_text(encoding="utf-8").replace("<!-- demos -->", links)
    return HTMLResponse(page.replace("<!-- folder -->", html.escape(str(FOLDER))))


def _sudoku_manifest(_: Request) -> Response:
    # The YAML reader is slow to import, and no other demo needs it.
    from inspector.manifest.loading import load_manifest

    return JSONResponse(load_manifest(FOLDER / "sudoku/manifest.yaml").as_json())


def create_app(gateway: ASGIApp) -> Starlette:
    routes: list[BaseRoute] = [Route("/", _index), Mount("/store/api", gateway)]
    routes.append(Route("/sudoku/manifest.json", _sudoku_manifest))
    routes += [
        Mount(f"/{d.__name__}", _DemoFiles(directory=FOLDER / d.__name__, html=True, check_dir=False))
        for d in DEMOS
    ]
    only_loopback = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    return Starlette(routes=routes, middleware=[only_loopback])


@contextmanager
def _serve_demo(name: str, port: int) -> Iterator[str]:
    if not (FOLDER / name / "dist/main.js").exists():
        raise FileNotFoundError(f"demo:{name} is not built yet. Run `python packaging/bundles.py`.")
    gateway = LazyGateway()
    with serve(create_app(gateway), port, gateway.close) as origin:
        yield f"{origin}/{name}/"


@contextmanager
def serve(app: ASGIApp, port: int = 0, on_stop: Callable[[], Awaitable[None]] | None = None) -> Iterator[str]:
    """Serve `app` from a background thread, and yield its origin. A busy port raises OSError."""
    with (
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(serve_asgi(app, port, on_stop)) as port,
    ):
        yield f"http://{HOST}:{port}"
