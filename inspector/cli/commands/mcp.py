"""Serve the targets' tools, what they change, and the inspector's own tools to an MCP client."""

import asyncio
import os
from argparse import ArgumentParser, Namespace
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING

from inspector.cli import options
from inspector.cli.terminal import say, warn_of
from inspector.manifest.tokens import hub_key
from inspector.model.errors import InputError, InspectorError
from inspector.targets.resolve import is_manifest, serve

if TYPE_CHECKING:
    from inspector.agents.mcp.served_targets import ServedTargets

_INTERRUPTED = 130


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("subjects", nargs="*", metavar="TARGET", help=options.TARGET_HELP)
    add(
        "--http",
        metavar="PORT",
        type=options.whole_number(0, 65535),
        help="serve streamable HTTP in place of stdio; 0 picks a port",
    )
    add("--hub-key", action="store_true", help="print the key by which a manifest app finds the hub")
    options.add_target_options(parser)


async def run(args: Namespace) -> int:
    if args.hub_key:
        say(":".join(map(str, hub_key())))
        return 0
    async with AsyncExitStack() as stack:
        served = await _open(args, stack)
        try:
            await (_serve_stdio(served, stack) if args.http is None else _serve_http(served, args.http))
        except* BrokenPipeError:
            say("The client has gone.", stderr=True)
    return 0


async def _open(args: Namespace, stack: AsyncExitStack) -> "ServedTargets":
    from inspector.agents.mcp.served_targets import ServedTargets
    from inspector.browser.launcher import Browser
    from inspector.core.inspector import Inspector

    settings = options.settings_from(args)
    if "dialogs" not in args:
        # A project's `accept` is for its tests. Here it would approve an agent's confirmations.
        settings.dialogs = "dismiss" if settings.headless else "ask"
    subjects = args.subjects or [options.required_target(settings)]
    if args.record and len(subjects) > 1:
        raise InputError("A recording is of one target, so --record takes only one.")
    for subject in subjects:
        serve(subject)
    browser = None
    if not all(map(is_manifest, subjects)):
        browser = await stack.enter_async_context(Browser(settings))
    inspectors = []
    for subject in subjects:
        inspector = Inspector(subject, settings, record=args.record, shared_browser=browser)
        inspectors.append(await stack.enter_async_context(inspector))
    # A client is told of tools that come later, so a page without any is not waited for in full.
    await asyncio.gather(*(each.list_tools(settings.timeout / 4) for each in inspectors))
    for inspector in inspectors:
        warn_of(inspector.diagnostics)
    shares = browser and settings.headless and not (settings.profile or browser.is_borrowed)
    return ServedTargets(inspectors, browser=browser if shares else None)


async def _serve_http(served: "ServedTargets", port: int) -> None:
    from inspector.agents.mcp.http_transport import serve_http

    async with serve_http(served, port) as endpoint:
        say(f"Serving {endpoint.url} until Ctrl-C. A client's configuration:", stderr=True)
        say(endpoint.configuration(), stderr=True)
        await asyncio.Event().wait()


async def _serve_stdio(served: "ServedTargets", stack: AsyncExitStack) -> None:
    from mcp.server.stdio import stdio_server

    from inspector.agents.mcp.server import InspectorServer

    server = InspectorServer(served)
    say(f"Serving {', '.join(served.targets)} over standard input and output.", stderr=True)
    async with stdio_server() as (incoming, outgoing), server.announcing():
        try:
            await server.run(incoming, outgoing, server.create_initialization_options())
        except asyncio.CancelledError:
            # The thread that reads standard input cannot be interrupted, and would keep the process alive.
            with suppress(InspectorError):
                await asyncio.ensure_future(stack.aclose())
            os._exit(_INTERRUPTED)
