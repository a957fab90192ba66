"""Open the window on a live target, or on a recording."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Coroutine
from importlib import import_module
from pathlib import Path
from typing import Any

from inspector.cli import options
from inspector.cli.terminal import say, warn_of
from inspector.model.errors import SetupError
from inspector.model.settings import Settings, settings_with
from inspector.qt_libraries import why_qt_failed
from inspector.targets.resolve import is_recording

_FIRST_DEMO = "demo:store"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "subject", nargs="?", metavar="TARGET|RECORDING", help="default: the project's, or a demo"
    )
    options.add_target_options(parser)


def run(args: Namespace) -> int | Coroutine[Any, Any, int]:
    settings = options.settings_from(args)
    subject = args.subject or settings.target or _FIRST_DEMO
    if not has_display():
        if is_recording(subject):
            raise SetupError(f"There is no display for the window. `show {subject}` prints the recording.")
        return _inspect_without_window(subject, settings_with(settings, {"headless": True}), args.record)
    require_qt()
    from inspector.gui import main

    if "headless" not in settings.model_fields_set:
        settings.headless = os.environ.get("QT_QPA_PLATFORM") == "offscreen"
    return main.run(subject, settings, args.record)


def require_qt() -> None:
    try:
        import_module("inspector.gui.main")
    except ImportError as error:
        raise SetupError(why_qt_failed(str(error))) from error


def has_display() -> bool:
    return sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )


async def _inspect_without_window(target: str, settings: Settings, record: Path | None) -> int:
    from inspector.cli.commands.tools import print_tools
    from inspector.core.inspector import Inspector
    from inspector.model.text import show_value

    say(
        f"There is no display, so the window cannot open. Here is {target}, inspected without one.",
        stderr=True,
    )
    async with Inspector(target, settings, record=record) as inspector:
        print_tools(await inspector.list_tools(), inspector.recording.latest.url)
        say()
        for root, value in inspector.state.items():
            say((f"{root:<9}", "cyan"), show_value(value, 160))
        if rows := [row for row in await inspector.parity() if row.verdict != "absent"]:
            agreeing = sum(row.verdict == "match" for row in rows)
            say(
                (f"{'parity':<9}", "cyan"),
                f"{agreeing} of {len(rows)} bindings on screen agree with the state",
            )
        warn_of(inspector.diagnostics)
    say(f"\nTo see what a tool does: webmcp-inspector call {target} TOOL --args JSON")
    return 0
