"""Run an evals.json file: with a model, for pass rates, or with --smoke, which makes the expected calls."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from textwrap import indent

from inspector.agents.evals.format import Case, EvalsFile
from inspector.agents.evals.loading import load_evals, load_tools
from inspector.agents.evals.runner import ModelConfig, run_mocked
from inspector.agents.evals.suite import CaseResult, FreshPages, Play, run_cases
from inspector.browser.launcher import Browser
from inspector.cli import model_options, options
from inspector.cli.terminal import print_json, say, warn_of
from inspector.core.diagnostics.messages import distinct
from inspector.model.errors import InputError, SetupError
from inspector.model.text import counted
from inspector.targets.resolve import is_manifest

_MOST_RUNS = 1000


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", type=Path, help="an evals.json file")
    add("--target", metavar="TARGET", help=options.TARGET_HELP)
    add("--tools", metavar="FILE", type=Path, help="a tool list to mock, in place of a target")
    add("--smoke", action="store_true", help="make the expected calls, with no model")
    add("--runs", metavar="N", type=int, default=1, help="how often to run each case (default: 1)")
    add("--pass-rate", metavar="RATE", type=float, default=1, help="the least for each case (default: 1)")
    add("--only", metavar="TEXT", default="", help="run the cases whose name contains this")
    model_options.add_model_options(parser)
    options.add_target_options(parser, json=True)


async def run(args: Namespace) -> int:
    _check_flags(args)
    file = load_evals(args.file)
    for warning in file.warnings:
        say(("warning: ", "bold yellow"), warning, stderr=True)
    if not (cases := [case for case in file.cases if args.only.casefold() in case.name.casefold()]):
        raise InputError(f"No case in {file.path} has {args.only!r} in its name.")
    results = []
    async with AsyncExitStack() as stack:
        play = await _case_runner(args, file, cases, stack)
        async for result in run_cases(cases, play, args.runs, smoke=args.smoke):
            results.append(result)
            if not args.json:
                _print_case(result, file.path, args.pass_rate)
    warn_of(distinct(each for result in results for run in result.runs for each in run.stand_ins))
    if not (ran := [result for result in results if result.runs]):
        raise InputError("No case needs a call, so a smoke run has nothing to check.")
    passing = sum(_reaches(result, args.pass_rate) for result in ran)
    passes, runs = sum(result.passes for result in ran), len(ran) * args.runs
    if args.json:
        listed = [
            each.model_dump(mode="json") | {"passed": _reaches(each, args.pass_rate)} for each in results
        ]
        print_json({"passed": passing == len(ran), "pass_rate": passes / runs, "cases": listed})
    else:
        skipped = f", {len(results) - len(ran)} skipped" if len(results) > len(ran) else ""
        rate = f" · {passes} of {runs} runs ({passes / runs:.0%})" if args.runs > 1 else ""
        say((f"\n{passing} of {counted(len(ran), 'case')} passed{skipped}{rate}", "bold"))
    return 0 if passing == len(ran) else 1


def _check_flags(args: Namespace) -> None:
    if not 1 <= args.runs <= _MOST_RUNS:
        raise InputError(f"--runs takes a number from 1 to {_MOST_RUNS:,}.")
    if not 0 <= args.pass_rate <= 1:
        raise InputError("--pass-rate takes a share from 0 to 1, such as 0.8.")
    for flag in ("smoke", "target", "record"):
        if args.tools and getattr(args, flag):
            raise InputError(f"--tools stands in for a page, so it cannot go with --{flag}.")


async def _case_runner(args: Namespace, file: EvalsFile, cases: list[Case], stack: AsyncExitStack) -> Play:
    if args.tools:
        tools = load_tools(args.tools)
        for case in (case for case in cases if case.expect):
            message = (
                f"{file.path}:{case.expect_line}: With --tools there is no page, so `expect` is not checked."
            )
            say(("warning: ", "bold yellow"), message, stderr=True)
        return partial(run_mocked, tools=tools, model=_model(args))
    settings = options.settings_from(args)
    if not settings.target:
        raise InputError("Name the page with --target, or a tool list with --tools.")
    model = None if args.smoke else _model(args)
    browser = None if is_manifest(settings.target) else await stack.enter_async_context(Browser(settings))
    return FreshPages(settings.target, settings, browser, model, submit=args.submit, record=args.record)


def _model(args: Namespace) -> ModelConfig:
    # The model is treated as a browser would treat it, so that the rates say how real agents will fare.
    as_in_a_browser = model_options.options_from(args, changes=False, check=False)
    try:
        return ModelConfig(model_options.endpoint_from(args), as_in_a_browser)
    except SetupError as error:
        raise SetupError(f"{error}\n--smoke needs no model.") from None


def _reaches(result: CaseResult, rate: float) -> bool:
    return result.pass_rate is None or result.pass_rate >= rate


def _print_case(result: CaseResult, path: Path, rate: float) -> None:
    if result.skipped:
        say(("skip ", "yellow"), result.name, (f"  {result.skipped}", "dim"))
        return
    verdict = ("ok   ", "green") if _reaches(result, rate) else ("FAIL ", "bold red")
    share = f"  {result.passes}/{len(result.runs)} ({result.pass_rate:.0%})" if len(result.runs) > 1 else ""
    say(verdict, result.name, (share, "dim"))
    for (line, message), times in Counter(
        (r.line, r.message) for r in result.runs if not r.passed
    ).most_common():
        say(indent(f"{f'{times}× ' if times > 1 else ''}{path}:{line}: {message}", "     "))
    calls = (attempt.call for run in result.runs for attempt in run.attempts if attempt.call)
    for name in dict.fromkeys(call.tool for call in calls if call.outcome == "waiting"):
        say((f"     {name} was left waiting for a person", "dim"))
