"""The official client, over each transport."""

import json
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from inspector.agents.mcp.http_transport import serve_http
from inspector.agents.mcp.served_targets import ServedTargets


@asynccontextmanager
async def client_of(url, token, **options):
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


@asynccontextmanager
async def serving(*inspectors, browser=None, **options):
    async with (
        serve_http(ServedTargets(inspectors, browser=browser), 0) as endpoint,
        client_of(*endpoint, **options) as client,
    ):
        yield client


async def ask(client, tool, fails=False, **args):
    result = await client.call_tool(tool, args)
    assert result.is_error == fails, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def tools_of(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}
