"""Serves HTTP on the running event loop, to this machine only and behind a token."""

import asyncio
import hmac
import re
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import uvicorn
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

HOST = "127.0.0.1"
_LOCAL_HOST = r"(127\.0\.0\.1|\[::1\]|([\w-]+\.)*localhost)(:\d+)?"
_LOCAL_ORIGIN = rf"https?://{_LOCAL_HOST}"
_CLOSING_SECONDS = 2


def _refusal(headers: Headers, token: str) -> Response | None:
    if not re.fullmatch(_LOCAL_HOST, headers.get("host", "")):
        return PlainTextResponse("The Host header must name this machine.", 421)
    if "origin" in headers and not re.fullmatch(_LOCAL_ORIGIN, headers["origin"]):
        return PlainTextResponse("Only pages on this machine may connect.", 403)
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
        return PlainTextResponse("Send `Authorization: Bearer TOKEN`.", 401, {"WWW-Authenticate": "Bearer"})
    return None


@asynccontextmanager
async def serve_loopback(
    app: ASGIApp, port: int, token: str, *, for_pages: bool = False
) -> AsyncIterator[int]:
    """Serves the app to local clients that send the token, and yields the port."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        await (_refusal(Headers(scope=scope), token) or app)(scope, receive, send)

    served: ASGIApp = guarded
    if for_pages:
        served = CORSMiddleware(
            guarded, allow_origin_regex=_LOCAL_ORIGIN, allow_methods="*", allow_headers="*"
        )
    async with serve_asgi(served, port) as port:
        yield port


@asynccontextmanager
async def serve_asgi(
    app: ASGIApp, port: int, on_stop: Callable[[], Awaitable[None]] | None = None
) -> AsyncIterator[int]:
    """Serves the app on loopback with no token, and yields the port. A port that is taken raises OSError."""
    # Only here is uvicorn driven by hand. Server.serve() takes over the process's signals, needs up to
    # 0.2 s to stop, and then waits for event streams, which never end.
    config = uvicorn.Config(app, log_config=None, log_level="error", lifespan="off", ws="none", http="h11")
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    with socket.create_server((HOST, port)) as listener:
        # Accepted connections inherit this. Without it, every response on a kept connection waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await server.startup([listener])
        try:
            yield listener.getsockname()[1]
        finally:
            for listening in server.servers:
                listening.close()
            for connection in list(server.server_state.connections):
                connection.transport.abort()
            await asyncio.sleep(0)
            if on_stop:
                await on_stop()
            # Requests that are cancelled in place of ending would each log a traceback.
            if server.server_state.tasks:
                await asyncio.wait(server.server_state.tasks, timeout=_CLOSING_SECONDS)
