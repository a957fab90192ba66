"""The options of every command that opens a target."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from inspector.core.project_file import PROJECT_FILE, load_project
from inspector.model.errors import InputError
from inspector.model.settings import Settings, settings_with

TARGET_HELP = f"a URL, an HTML file, a folder, a manifest or demo:NAME (default: the one in {PROJECT_FILE})"
_ADDED_TO_THE_PROJECTS = ("redact", "mute", "queries", "browser_args")


def whole_number(least: int, most: int | None = None) -> Callable[[str], int]:
    def number(text: str) -> int:
        if text.isdecimal() and least <= int(text) and (most is None or int(text) <= most):
            return int(text)
        end = "up" if most is None else f"to {most}"
        raise ArgumentTypeError(f"{text!r} is not a whole number from {least} {end}")

    return number


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_jobs_option(parser: ArgumentParser, *flags: str, most: int, help: str) -> None:
    parser.add_argument(
        *flags, metavar="N", type=whole_number(1, most), default=1, help=f"{help} (default: 1)"
    )


def add_target_options(parser: ArgumentParser, *, json: bool = False) -> None:
    """An option that is not given is left out of the namespace, so that the project file's value stands."""
    if json:
        add_json_option(parser)
    add = parser.add_argument_group("watching", argument_default=SUPPRESS).add_argument
    add("--state", metavar="EXPR", help="a JavaScript expression to watch as the `app` root")
    add("--state-tool", metavar="TOOL", help="a read-only tool whose result is the `server` root")
    add("--state-url", metavar="URL", help="a JSON URL that is the `server` root")
    add("--redact", metavar="PATH", action="append", help="hide the values at a path (repeatable)")
    add("--mute", metavar="PATH", action="append", help="leave a path's changes out of reports (repeatable)")
    add(
        "--query",
        metavar="GLOB",
        action="append",
        dest="queries",
        help="an address at which a POST only reads (repeatable)",
    )
    add("--record", metavar="FILE", type=Path, default=None, help="write a .wmcp recording")
    add("--pictures", action="store_true", help="keep pictures in the recording; they cannot be redacted")
    add("--timeout", metavar="SECONDS", type=float, help="for each call or step (default: 10)")
    add("--settle", metavar="SECONDS", type=float, help="the longest wait for pending work (default: 2)")
    add("--dialogs", choices=["dismiss", "accept"], help="the answer to confirm() (default: dismiss)")
    add("--clock", metavar="DATE", help="stop the page's clock at an ISO date and time")
    add("--seed", metavar="N", type=int, help="make the page's random numbers repeat")

    add = parser.add_argument_group("browser", argument_default=SUPPRESS).add_argument
    add("--browser", metavar="PATH", help="the Chromium, Chrome or Edge to run")
    add(
        "--browser-arg",
        metavar="ARG",
        action="append",
        dest="browser_args",
        help="pass an argument on (repeatable)",
    )
    add("--no-native", action="store_false", dest="native", help="have the adapter supply the WebMCP API")
    add("--headed", action="store_false", dest="headless", help="show the browser's window")
    add("--headless", action="store_true", help="do not show the browser's window")
    add("--profile", metavar="DIR", help="a browser profile to use and keep")
    add("--storage-state", metavar="FILE", help="start from a copy of a saved login")
    add("--connect", metavar="URL", help="a running Chromium (http://) or a Playwright server (ws://)")
    add("--accept-self-signed", action="store_true", help="accept a local site's own certificate")


def flag_settings(args: Namespace) -> dict[str, object]:
    return {
        name: value
        for name, value in vars(args).items()
        if name in Settings.model_fields and value is not None
    }


def settings_from(args: Namespace) -> Settings:
    project, flags = load_project(Path.cwd()), flag_settings(args)
    for name in flags.keys() & _ADDED_TO_THE_PROJECTS:
        flags[name] = [*getattr(project, name), *getattr(args, name)]
    return settings_with(project, flags)


def required_target(settings: Settings) -> str:
    if not settings.target:
        raise InputError(
            "Name a target (a URL, an HTML file, a folder, a manifest or demo:NAME), "
            f"or set one in {PROJECT_FILE}."
        )
    return settings.target
