"""The loop: offer the tools, ask the model, make its calls, and tell it what they did."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from itertools import count

from inspector.agents.loop.model_endpoint import Endpoint, complete
from inspector.agents.loop.tool_call_formats import ConstrainedOutput, FunctionCalling, Message, Reply, cut_by
from inspector.agents.loop.tool_provider import ToolProvider
from inspector.agents.loop.transcript import Attempt, Exchange, Turn
from inspector.agents.tool_format import ANSWER_LIMIT, answer, as_text, bounded, name_tools
from inspector.analysis.tool_results import unwrap
from inspector.model.calls import Call
from inspector.model.errors import InputError, InspectorError, did_you_mean
from inspector.model.schemas import SchemaCheck
from inspector.model.text import shorten, show_value
from inspector.model.tools import Tool
from inspector.model.values import Json

MOST_STEPS = 1000
MOST_CALLS_PER_TURN = 100
# What the WebMCP evals tool reports for a form that waits for a person, and for a tool with no output.
PENDING_FORM, NO_OUTPUT = "pending form submission", "Success"

Approver = Callable[[Tool, Json], Awaitable[bool]]


@dataclass(frozen=True)
class AgentOptions:
    # The most requests to the model for one prompt.
    steps: int = 20
    constrain: bool = False
    # Tell the model what each call changed. A browser's own agent gets only the result.
    changes: bool = True
    # Answer arguments that break the schema here. A browser passes them on.
    check: bool = True
    # More fields for each request, such as `temperature`.
    fields: Mapping[str, Json] | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.steps <= MOST_STEPS:
            raise InputError(f"The step limit must be from 1 to {MOST_STEPS:,}.")


class AgentListener:
    def asking(self, turn: Turn) -> None: ...

    def paused(self, reason: str) -> None: ...

    def replied(self, turn: Turn) -> None: ...

    def attempted(self, attempt: Attempt) -> None: ...


def plain_result(call: Call, tool: Tool | None, result: Json) -> Json:
    if call.outcome == "waiting":
        is_form = tool is not None and tool.kind == "declarative"
        return PENDING_FORM if is_form else f"Waiting for a person: {call.error}"
    if result is None or result == "undefined":
        return NO_OUTPUT if call.ok else f"Error: {call.agent_saw or call.error or call.outcome}"
    return result


class Agent:
    """Holds one conversation, and asks `approve` before each call of a tool that is not read-only."""

    def __init__(
        self,
        endpoint: Endpoint,
        provider: ToolProvider,
        approve: Approver,
        options: AgentOptions | None = None,
        listener: AgentListener | None = None,
    ) -> None:
        self.endpoint, self.options = endpoint, options or AgentOptions()
        self.exchanges: list[Exchange] = []
        self._provider, self._approve, self._listener = provider, approve, listener or AgentListener()
        self._call_format = ConstrainedOutput() if self.options.constrain else FunctionCalling()
        self._history: list[Message] = []
        self._ids: set[str] = set()
        self._numbers = count(1)

    def recall(self, said: str | Reply) -> None:
        if isinstance(said, str):
            self._history.append({"role": "user", "content": said})
        else:
            self._identify(said)
            self._history += self._call_format.said(said)

    async def ask(self, prompt: str | None) -> Exchange:
        """With no prompt, the model goes on from what it has. After an error, see `exchanges[-1]`."""
        self.exchanges.append(exchange := Exchange(prompt=prompt or ""))
        if prompt is not None:
            self.recall(prompt)
        try:
            for _ in range(self.options.steps):
                if not (turn := await self._take_turn(exchange)).attempts:
                    exchange.ending, exchange.answer = "answered", turn.text
                    return exchange
            exchange.ending = "step-limit"
        except InspectorError as error:
            exchange.ending, exchange.error = "error", str(error)
            raise
        except asyncio.CancelledError:
            exchange.ending = "stopped"
            raise
        return exchange

    async def _take_turn(self, exchange: Exchange) -> Turn:
        offered = name_tools(await self._provider.tools())
        model = {"model": self.endpoint.model} if self.endpoint.model else {}
        request = self._call_format.request(self._history, offered)
        turn = Turn(sent={**model, **request, **(self.options.fields or {})}, tools=list(offered))
        exchange.turns.append(turn)
        self._listener.asking(turn)
        began = time.monotonic()
        turn.received = await complete(self.endpoint, turn.sent, self._listener.paused)
        turn.seconds = round(time.monotonic() - began, 3)
        reply = self._call_format.read(turn.received)
        if cause := cut_by(turn.received):
            reply = _marked_as_cut(reply, cause)
        # Services refuse a history with over 128 calls in a turn. One is kept, to tell of the limit.
        del reply.attempts[MOST_CALLS_PER_TURN + 1 :]
        turn.text, turn.attempts = reply
        self._identify(reply)
        self._listener.replied(turn)
        try:
            for index, attempt in enumerate(turn.attempts):
                if index >= MOST_CALLS_PER_TURN:
                    _refuse(attempt, f"Only the first {MOST_CALLS_PER_TURN} calls of a turn are made.")
                elif not attempt.problem:
                    await self._attempt(attempt, offered)
                self._listener.attempted(attempt)
        finally:
            # The conversation can go on after a stop only if each call in it has an answer.
            for attempt in turn.attempts:
                if not attempt.told:
                    _refuse(attempt, "The run was stopped before this call had ended.")
            self._history += self._call_format.said(reply, turn.received)
        return turn

    def _identify(self, reply: Reply) -> None:
        for attempt in reply.attempts:
            while not attempt.id or attempt.id in self._ids:
                # Nine letters and digits is the one form that every service takes.
                attempt.id = f"call{next(self._numbers):05}"
            self._ids.add(attempt.id)

    async def _attempt(self, attempt: Attempt, offered: Mapping[str, Tool]) -> None:
        # An earlier call of this turn, or a person, may have changed the tools.
        current = name_tools(await self._provider.tools())
        meant = offered.get(attempt.name) or current.get(attempt.name)
        tool = next((each for each in current.values() if meant and each.id == meant.id), None)
        if not attempt.name:
            return _refuse(attempt, "That is not a call: it names no tool, or is not whole JSON.")
        if tool is None:
            hint = did_you_mean(attempt.name, current) or f" There are: {shorten(', '.join(current), 600)}."
            return _refuse(
                attempt, f"There is no tool {show_value(attempt.name)} now.{hint if current else ''}"
            )
        if not isinstance(attempt.arguments, dict):
            return _refuse(attempt, f"The arguments are not a JSON object: {show_value(attempt.arguments)}")
        if self.options.check and (wrong := SchemaCheck(tool.input_schema).violations(attempt.arguments)):
            listed = shorten("; ".join(map(str, wrong[:5])), 1000)
            return _refuse(attempt, f"The arguments break the tool's schema: {listed}")
        if not tool.read_only:
            if not await self._approve(tool, attempt.arguments):
                return _refuse(attempt, "The user declined this call.")
            now = next((each for each in await self._provider.tools() if each.id == tool.id), None)
            if now is None or now.definition() != tool.definition():
                return _refuse(attempt, "The tool changed or went away while the user was being asked.")
        try:
            call = attempt.call = await self._provider.call(tool, attempt.arguments)
        except InputError as error:
            return _refuse(attempt, str(error))
        if self.options.changes:
            attempt.told = as_text(answer(call))
        else:
            result = bounded(unwrap(plain_result(call, tool, call.result)), ANSWER_LIMIT)
            attempt.told = result if isinstance(result, str) and result else as_text(result)
        return None


def _marked_as_cut(reply: Reply, cause: str) -> Reply:
    if not reply.attempts:
        return Reply(f"{reply.text} [cut by {cause}]".lstrip(), [])
    # Arguments that were cut off before they began would pass for none.
    _refuse(reply.attempts[-1], f"This call was cut off by {cause}.")
    return reply


def _refuse(attempt: Attempt, problem: str) -> None:
    attempt.problem, attempt.told = problem, as_text({"error": problem})
