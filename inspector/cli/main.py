"""Picks the command, and turns its failures into one message and an exit code."""

import argparse
import atexit
import gc
import inspect
import logging
import os
import signal
import sys
from collections.abc import Coroutine, Sequence
from importlib import import_module
from typing import Any, NoReturn

from inspector.cli.closed_pipes import discard_unread_output
from inspector.model.errors import InputError, InspectorError, SetupError, did_you_mean

PROGRAM = "webmcp-inspector"
# Each is a module of inspector.cli.commands, imported only when it runs.
COMMANDS = {
    "check": "find bugs in a site's tools, each with a file that reproduces it",
    "open": "open the window on a target or a recording (the default)",
    "tools": "list a page's tools",
    "call": "call one tool, and show what it changed",
    "run": "run scenario files",
    "show": "print a recording",
    "replay": "run a recording again, and name the first difference",
    "export": "convert a recording",
    "races": "search the interleavings of a person and an agent",
    "audit": "check what tools do against what they claim",
    "mcp": "serve a target's tools, and what they change, over MCP",
    "agent": "let a model use a target's tools",
    "evals": "run an evals.json file",
    "tour": "present the product, in a tour that runs for real",
    "doctor": "check the set-up, and explain why a page has no tools",
    "demo": "serve the demos",
}
_INTERRUPTED = 130
# Imports and a page's state are many objects and hardly any garbage, so Python's 700 only costs time.
_ALLOCATIONS_PER_COLLECTION = 20_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}\nSee `{self.prog} --help`.")

    def parse(self, words: list[str]) -> argparse.Namespace:
        args, unknown = self.parse_known_intermixed_args(_join_browser_arguments(words))
        if unknown and (flag := unknown[0].partition("=")[0]).startswith("-"):
            self.error(f"Unknown option {flag}.{did_you_mean(flag, self._option_string_actions)}")
        if unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}")
        return args


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        discard_unread_output()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        # Spares the process one last walk through everything that it has imported.
        atexit.register(gc.freeze)
    if "--debug" in words:
        _log_to_standard_error()
    try:
        return _dispatch(words)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        logging.getLogger(__name__).debug("The command failed.", exc_info=True)
        from inspector.cli.terminal import complain

        if isinstance(error, InspectorError):
            complain(str(error))
            return error.exit_code
        complain(f"Unexpected {type(error).__name__}: {error}\nRun again with --debug for the traceback.")
        return SetupError.exit_code


def _log_to_standard_error() -> None:
    from inspector.cli.terminal import PrintableFormatter

    handler = logging.StreamHandler()
    handler.setFormatter(PrintableFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("inspector").setLevel(logging.DEBUG)


def _dispatch(words: list[str]) -> int:
    if words[:1] in (["-h"], ["--help"], ["help"]):
        print(_overview())
        return 0
    if words[:1] == ["--version"]:
        from importlib.metadata import version

        print(PROGRAM, version(PROGRAM))
        return 0
    name, rest = _split_command(words)
    command = import_module(f"inspector.cli.commands.{name}")
    parser = _Parser(prog=f"{PROGRAM} {name}", description=command.__doc__, allow_abbrev=False)
    command.configure(parser)
    parser.add_argument("--debug", action="store_true", help="log to standard error, with tracebacks")
    outcome = command.run(parser.parse(rest))
    return _run_to_the_end(outcome) if inspect.iscoroutine(outcome) else int(outcome)


def _split_command(words: list[str]) -> tuple[str, list[str]]:
    if words[:1] == ["--debug"]:
        words = [*words[1:], "--debug"]
    if words and words[0] in COMMANDS:
        return words[0], words[1:]
    if words and words[0].isalpha() and words[0] != "localhost" and not os.path.lexists(words[0]):
        raise InputError(
            f"There is no command {words[0]!r}.{did_you_mean(words[0], COMMANDS)} See `{PROGRAM} --help`."
        )
    return "open", words


def _join_browser_arguments(words: list[str]) -> list[str]:
    """A browser's argument starts with dashes, and argparse would take it for one of ours."""
    remaining = iter(words)
    return [f"{word}={next(remaining, '')}" if word == "--browser-arg" else word for word in remaining]


def _run_to_the_end(work: Coroutine[Any, Any, int]) -> int:
    import asyncio

    # Being told to stop unwinds as Ctrl-C does, so that the browser is closed and the recording is whole.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return asyncio.run(work)


def _overview() -> str:
    commands = "\n".join(f"  {name:<8}{summary}" for name, summary in COMMANDS.items())
    return (
        f"usage: {PROGRAM} [COMMAND] [ARGUMENTS]\n\n"
        "See what a WebMCP tool did: the state diff, who caused it, and whether the screen agrees.\n\n"
        f"commands:\n{commands}\n\n"
        "A target is a URL, an HTML file, a folder, a manifest or demo:NAME. To start:\n"
        f"  {PROGRAM} check localhost:5173\n  {PROGRAM} tools demo:store\n  {PROGRAM} open localhost:5173\n\n"
        f"`{PROGRAM} COMMAND --help` lists a command's options."
    )
