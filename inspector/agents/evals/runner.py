"""Runs one case once: by a model or as written, on a fresh page or on mocked tools."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from inspector.agents.evals.call_matching import ActualCall, judge
from inspector.agents.evals.example_arguments import example_arguments
from inspector.agents.evals.format import Case
from inspector.agents.evals.matchers import mismatch
from inspector.agents.loop.agent import Agent, AgentOptions, plain_result
from inspector.agents.loop.model_endpoint import Endpoint
from inspector.agents.loop.recording_notes import RecordingNotes
from inspector.agents.loop.tool_provider import PageTools, ToolProvider
from inspector.agents.loop.transcript import Attempt, Exchange
from inspector.core.inspector import Inspector
from inspector.core.wait_until import comes_true
from inspector.model.calls import Call
from inspector.model.diagnostics import Diagnostic
from inspector.model.errors import BadArguments, InputError, SiteError, did_you_mean
from inspector.model.text import counted, shorten
from inspector.model.tools import Tool
from inspector.model.values import Json
from inspector.scenarios.expectations import ExpectationChecker
from inspector.scenarios.references import Scope


class RunResult(BaseModel):
    passed: bool = True
    message: str = ""
    # Of the expectation that was not met.
    line: int | None = None
    attempts: list[Attempt] = []
    answer: str | None = None
    # Warnings that the page has its tools only with the inspector's help.
    stand_ins: list[Diagnostic] = Field([], exclude=True)

    def fail(self, line: int, message: str) -> None:
        """Records a failure, unless there is one already."""
        if self.passed:
            self.passed, self.line, self.message = False, line, message


@dataclass(frozen=True)
class ModelConfig:
    endpoint: Endpoint
    options: AgentOptions


class _MockedTools:
    """Answers each call with the `mockOutput` of the expected call that it is most like."""

    def __init__(self, tools: list[Tool], case: Case) -> None:
        self._tools, self._expected = tools, list(case.expected.calls())

    async def tools(self) -> list[Tool]:
        return self._tools

    async def call(self, tool: Tool, args: Json) -> Call:
        namesakes = [each for each in self._expected if each.name == tool.name]
        if not namesakes:
            return Call(tool=tool.name, args=args, outcome="completed", result={})
        chosen = min(namesakes, key=lambda each: mismatch(each.arguments or {}, args) is not None)
        # The next such call takes the next output.
        self._expected.remove(chosen)
        self._expected.append(chosen)
        return Call(tool=tool.name, args=args, outcome="completed", result=chosen.mock_output)


class _WatchedTools(PageTools):
    def __init__(self, inspector: Inspector, *, submit: bool) -> None:
        super().__init__(inspector, submit)
        self.results: dict[int, Json] = {}

    async def call(self, tool: Tool, args: Json) -> Call:
        call = await super().call(tool, args)
        self.results[call.step] = plain_result(call, tool, self.inspector.real_result(call.step))
        return call


async def run_mocked(case: Case, tools: list[Tool], model: ModelConfig) -> RunResult:
    exchange = await _converse(case, model, _MockedTools(tools, case), None)
    made = [_made(each, each.call.result if each.call else None) for each in exchange.attempts]
    return _verdict(case, exchange, judge(case.expected, made))


async def run_on_page(
    case: Case, inspector: Inspector, model: ModelConfig | None, *, submit: bool
) -> RunResult:
    """Runs a case on the page. With no model, it makes the expected calls itself."""
    redactor, result = inspector.recording.redactor, RunResult()
    checker = ExpectationChecker(inspector, Scope(redactor.learn))
    try:
        if case.expect:
            await inspector.refresh()
        before = checker.remember()
        if model is None:
            await _make_the_calls(case, inspector, result, submit=submit)
        else:
            tools, noting = _WatchedTools(inspector, submit=submit), RecordingNotes(inspector, model.endpoint)
            noting.prompt = next((said for said in reversed(case.conversation) if isinstance(said, str)), "")
            exchange = await _converse(case, model, tools, noting)
            made = [_made(each, each.call and tools.results[each.call.step]) for each in exchange.attempts]
            result = _verdict(case, exchange, judge(case.expected, made, redactor.redact_value))
        if result.passed and case.expect:
            failure = await checker.check(case.expect, inspector.settings.timeout, before)
            if failure is not None:
                result.fail(case.expect_line, failure.explain().strip())
    except SiteError as error:
        result.fail(case.line, str(error))
    for attempt in result.attempts:
        attempt.arguments = attempt.shown_arguments(redactor.redact_value)
    return redactor.scrub(result)


async def _approve(_tool: Tool, _args: Json) -> bool:
    return True


async def _converse(
    case: Case, model: ModelConfig, tools: ToolProvider, listener: RecordingNotes | None
) -> Exchange:
    agent = Agent(model.endpoint, tools, _approve, model.options, listener)
    for said in case.conversation:
        agent.recall(said)
    return await agent.ask(None)


def _made(attempt: Attempt, result: Json) -> ActualCall:
    return ActualCall(
        attempt.call.tool if attempt.call else attempt.name, attempt.arguments, result, attempt.problem
    )


def _verdict(case: Case, exchange: Exchange, miss: tuple[int, str] | None) -> RunResult:
    result = RunResult(attempts=exchange.attempts, answer=exchange.answer)
    if miss is not None:
        result.fail(*miss)
    if exchange.ending == "step-limit":
        result.fail(case.line, f"The model had not finished after {counted(len(exchange.turns), 'step')}.")
    return result


async def _make_the_calls(case: Case, inspector: Inspector, result: RunResult, *, submit: bool) -> None:
    for expected in (each for each in case.expected.calls() if not each.optional):
        try:
            tool = await _wait_for_tool(inspector, expected.name)
            arguments = example_arguments(expected.arguments or {}, tool, inspector.url)
            # Arguments that are written down go to the tool, as a browser would let them.
            call = await inspector.call(tool, arguments, force=expected.arguments is not None, submit=submit)
        except BadArguments as error:
            return result.fail(expected.line, f"{error.problem} Give `arguments`.")
        except (InputError, SiteError) as error:
            return result.fail(expected.line, str(error))
        result.attempts.append(Attempt(name=tool.name, arguments=arguments, call=call))
        if not (call.ok or call.outcome == "waiting"):
            return result.fail(
                expected.line, f"{tool.name}: {call.outcome}: {shorten(call.error or '', 1000)}"
            )
    return None


async def _wait_for_tool(inspector: Inspector, name: str) -> Tool:
    def namesakes() -> list[Tool]:
        return [tool for tool in inspector.tools if tool.name == name]

    if await comes_true(namesakes, inspector.recording, inspector.settings.timeout):
        return min(namesakes(), key=lambda tool: bool(tool.frame_name))
    names = sorted({tool.name for tool in inspector.tools})
    offered = f" It offers: {shorten(', '.join(names), 600) or 'none'}."
    message = f"The page has no tool {name!r} at this point.{did_you_mean(name, names) or offered}"
    raise SiteError(f"{message} {inspector.why_missing(name)}".strip())
