"""Present a scenario in the window, caption by caption. Every step really runs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from inspector.cli import options
from inspector.cli.commands.open import has_display, require_qt
from inspector.cli.terminal import say
from inspector.core.project_file import load_project
from inspector.model.errors import SetupError, SiteError
from inspector.model.settings import Settings
from inspector.model.text import counted
from inspector.scenarios.loading import load_scenario, require_variables
from inspector.scenarios.runner import run_scenario
from inspector.scenarios.scenario import Scenario, StepResult
from inspector.scenarios.tour_chapters import bundled_tour, without_site


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "scenario", nargs="?", metavar="SCENARIO", type=Path, help="default: the tour of the product"
    )
    parser.add_argument("--autoplay", action="store_true", help="go on without waiting for Next")
    parser.add_argument("--target", metavar="TARGET", help="run on this in place of the file's target")
    options.add_target_options(parser)


def run(args: Namespace) -> int | Coroutine[Any, Any, int]:
    project = load_project(Path.cwd())
    scenario = load_scenario(args.scenario) if args.scenario else bundled_tour()
    require_variables(scenario)
    usual = options.settings_from(args)
    if not args.scenario:
        project, usual = without_site(project), without_site(usual)
    settings = scenario.settings(project, options.flag_settings(args))
    if not has_display():
        return _print_tour(scenario, settings, args.record)
    require_qt()
    from inspector.gui import main

    return main.present(scenario, settings, usual, args.record, autoplay=args.autoplay)


async def _print_tour(scenario: Scenario, settings: Settings, record: Path | None) -> int:
    say("There is no display, so the tour runs without the window.", stderr=True)
    result = await run_scenario(scenario, settings, record=record, on_step=_print_step)
    if not result.passed:
        raise (SetupError if result.exit_code == SetupError.exit_code else SiteError)(result.explanation)
    say(f"\n{counted(len(result.steps), 'step')} passed.")
    return 0


def _print_step(result: StepResult) -> None:
    if result.caption:
        say((f"\n{result.caption.strip()}", "bold"))
    if result.action != "caption":
        say(("  ✓ ", "green") if result.passed else ("  ✕ ", "bold red"), result.label)
