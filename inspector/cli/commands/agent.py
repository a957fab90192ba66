"""Let a model use a target's tools, and show what it was sent and what each call changed."""

import asyncio
import json
import threading
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from inspector.agents.loop.agent import Agent
from inspector.agents.loop.model_endpoint import Endpoint
from inspector.agents.loop.recording_notes import RecordingNotes
from inspector.agents.loop.tool_provider import PageTools
from inspector.agents.loop.transcript import Attempt, Turn
from inspector.agents.tool_format import ANSWER_LIMIT, as_text, bounded
from inspector.cli import model_options, options
from inspector.cli.call_output import print_call
from inspector.cli.terminal import print_json, say, warn_of
from inspector.core.inspector import Inspector
from inspector.model.errors import InputError, SiteError
from inspector.model.paths import compile_path, select
from inspector.model.text import counted, show_value
from inspector.model.tools import Tool
from inspector.model.values import MISSING, Json
from inspector.recording.redaction import Redactor


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", nargs="?", metavar="TARGET", help=options.TARGET_HELP)
    add("prompt", metavar="PROMPT", help="what the model is to do")
    add("-y", "--yes", action="store_true", help="approve every call; without it, writes are put to you")
    add("--show-sent", action="store_true", help="print each request to the model in full")
    add("--results-only", action="store_true", help="do not tell the model what its calls changed")
    add(
        "--send-state",
        metavar="PATH",
        action="append",
        default=[],
        help="add a value to the prompt (repeatable)",
    )
    model_options.add_model_options(parser)
    options.add_target_options(parser, json=True)


async def run(args: Namespace) -> int:
    settings = options.settings_from(args)
    if not settings.target or not args.prompt.strip():
        raise InputError('Name both a target and a prompt: agent TARGET "PROMPT".')
    for path in args.send_state:
        compile_path(path)
    loop_options = model_options.options_from(args, changes=not args.results_only, check=True)
    endpoint = model_options.endpoint_from(args)
    async with Inspector(settings.target, settings, record=args.record) as inspector:
        await inspector.require_app()
        tools = PageTools(inspector, args.submit, attended=not settings.headless)
        offered = await tools.tools()
        warn_of(inspector.diagnostics)
        if not offered:
            raise SiteError("The page has no tools for a model to use.")
        listener = (
            RecordingNotes(inspector, endpoint)
            if args.json
            else _Printer(inspector, endpoint, args.show_sent)
        )
        listener.prompt = args.prompt
        redactor = inspector.recording.redactor
        agent = Agent(endpoint, tools, _Approver(redactor, everything=args.yes), loop_options, listener)
        try:
            exchange = await agent.ask("\n\n".join([args.prompt, *_state_at(args.send_state, inspector)]))
        finally:
            if args.json and agent.exchanges:
                for attempt in agent.exchanges[-1].attempts:
                    attempt.arguments = attempt.shown_arguments(redactor.redact_value)
                print_json(redactor.scrub(agent.exchanges[-1]).model_dump(mode="json"))
    if exchange.ending == "step-limit":
        steps = counted(len(exchange.turns), "step")
        raise SiteError(f"The model had not finished after {steps}. --max-steps allows more.")
    if not args.json:
        say(redactor.scrub(exchange.answer) or ("The model ended without a word.", "dim"))
    return 0


def _state_at(paths: list[str], inspector: Inspector) -> list[str]:
    state = inspector.state
    values = {path: select(state, path) for path in paths}
    for path in (path for path, value in values.items() if value is MISSING):
        raise InputError(f"--send-state: there is no value at {path}. The roots are: {', '.join(state)}.")
    return [f"{path} is now: {as_text(bounded(value, ANSWER_LIMIT))}" for path, value in values.items()]


class _Printer(RecordingNotes):
    def __init__(self, inspector: Inspector, endpoint: Endpoint, show_sent: bool) -> None:
        super().__init__(inspector, endpoint)
        self._show_sent, self._steps = show_sent, 0
        self._redactor = inspector.recording.redactor

    def asking(self, turn: Turn) -> None:
        self._steps += 1
        say((f"Step {self._steps}: sent {turn.summary}", "dim"), stderr=not self._show_sent)
        if self._show_sent:
            say(json.dumps(self._redactor.scrub(turn.sent), indent=2, ensure_ascii=False))

    def paused(self, reason: str) -> None:
        say((reason, "yellow"), stderr=True)

    def replied(self, turn: Turn) -> None:
        super().replied(turn)
        if turn.attempts and turn.text.strip():
            say(self._redactor.scrub(turn.text))

    def attempted(self, attempt: Attempt) -> None:
        super().attempted(attempt)
        arguments = attempt.shown_arguments(self._redactor.redact_value)
        say(("→ ", "magenta"), attempt.name, " ", show_value(self._redactor.scrub(arguments), 600))
        if attempt.call:
            print_call(attempt.call)
        else:
            say(("  not called: ", "yellow"), self._redactor.scrub(attempt.problem or ""))
        say()


class _Approver:
    def __init__(self, redactor: Redactor, *, everything: bool) -> None:
        self._redactor, self._everything = redactor, everything

    async def __call__(self, tool: Tool, args: Json) -> bool:
        if self._everything:
            return True
        # In full, because what is cut off would be approved unseen.
        shown = as_text(self._redactor.redact_value(args))
        say(("Call ", "bold"), (tool.name, "bold"), f" {shown}? [y]es, [N]o, [a]ll", stderr=True)
        if not (line := await _read_line()):
            raise InputError(f"{tool.name} may write, and nobody is there to approve it. --yes approves all.")
        self._everything = (word := line.strip().lower()) in (b"a", b"all")
        return self._everything or word in (b"y", b"yes")


async def _read_line() -> bytes:
    """Reads a line without blocking the page or Ctrl-C. It is empty at the end of the input."""
    loop = asyncio.get_running_loop()
    line: asyncio.Future[bytes] = loop.create_future()

    def read() -> None:
        typed = b""
        # Unbuffered: a thread that holds the lock of sys.stdin would abort Python as it exits.
        with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as stream:
            typed = stream.readline(1000)
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(lambda: None if line.done() else line.set_result(typed))

    threading.Thread(target=read, daemon=True).start()
    return await line
