"""The server over streamable HTTP."""

import json
import os
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.routing import Route, Router

from inspector.agents.mcp.served_targets import ServedTargets
from inspector.agents.mcp.server import InspectorServer
from inspector.manifest.loopback_server import HOST, serve_loopback
from inspector.manifest.tokens import kept_secret
from inspector.model.errors import InputError, SetupError

TOKEN_VARIABLE = "WEBMCP_MCP_TOKEN"


class McpEndpoint(NamedTuple):
    url: str
    token: str

    def configuration(self) -> str:
        entry = {"type": "http", "url": self.url, "headers": {"Authorization": f"Bearer {self.token}"}}
        return json.dumps({"mcpServers": {"webmcp-inspector": entry}}, indent=2, ensure_ascii=False)


def mcp_token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or kept_secret("mcp.token")
    if not re.fullmatch(r"[!-~]{16,}", token):
        raise InputError(f"{TOKEN_VARIABLE} must be 16 or more ASCII characters, without spaces.")
    return token


@asynccontextmanager
async def serve_http(served: ServedTargets, port: int) -> AsyncIterator[McpEndpoint]:
    """Serves MCP over HTTP. The same task must enter and leave the context."""
    server, token = InspectorServer(served), mcp_token()
    sessions = StreamableHTTPSessionManager(server)
    routes = Router([Route("/mcp", StreamableHTTPASGIApp(sessions))])
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(sessions.run())
        await stack.enter_async_context(server.announcing())
        try:
            port = await stack.enter_async_context(serve_loopback(routes, port, token))
        except OSError as error:
            problem = os.strerror(error.errno or 0)
        else:
            yield McpEndpoint(f"http://{HOST}:{port}/mcp", token)
            return
    # Raised out here, where no task group wraps it.
    raise SetupError(f"Cannot serve on port {port}: {problem}. Choose another.")
