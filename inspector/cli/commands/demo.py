"""Serve the demos on this machine until Ctrl-C, to open them in any browser."""

import asyncio
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from urllib.parse import urljoin

from inspector.cli.terminal import say
from inspector.model.errors import SetupError
from inspector.targets.resolve import DEMO_PREFIX, demo_names, load_demo


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help=f"one of: {', '.join(demo_names())}")
    parser.add_argument("--port", type=int, default=0, help="default: any that is free")


async def run(args: Namespace) -> int:
    demo = load_demo((args.name or demo_names()[0]).removeprefix(DEMO_PREFIX))
    with ExitStack() as stack:
        try:
            url = stack.enter_context(demo(args.port))
        except (OSError, OverflowError) as error:
            raise SetupError(f"Cannot serve on port {args.port}: {error}") from None
        say(url if args.name else urljoin(url, "/"))
        say("Serving until Ctrl-C.", stderr=True)
        await asyncio.Event().wait()
    return 0
