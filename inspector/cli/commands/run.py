"""Run scenario files, each on a clean page. Every file is checked before a browser starts."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from textwrap import indent

from inspector.analysis.step_remarks import Badge, badges_of_report, errors_in_all, remarks_on
from inspector.cli import options
from inspector.cli.call_output import badge_parts, print_late_changes, print_remarks
from inspector.cli.terminal import Part, print_json, say, warn_of
from inspector.core.diagnostics.messages import distinct
from inspector.core.project_file import load_project
from inspector.files.atomic_write import save_text
from inspector.model.errors import InputError
from inspector.model.settings import Settings, settings_with
from inspector.model.text import counted, shorten
from inspector.races.counterexample import plan_race
from inspector.scenarios.coverage import SiteCoverage
from inspector.scenarios.discovery import plan
from inspector.scenarios.file_names import RECORDINGS_FOLDER
from inspector.scenarios.runner import ScenarioResult
from inspector.scenarios.scenario import Scenario, StepResult
from inspector.scenarios.suite import SuiteResult, run_suite
from inspector.targets.resolve import anchored

MOST_JOBS = 64
_PASSED, _TROUBLED, _FAILED = ("✓", "green"), ("!", "bold yellow"), ("✕", "bold red")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "scenarios", nargs="+", metavar="SCENARIO", type=Path, help="a YAML or JSON file, or a folder of them"
    )
    add("--target", metavar="TARGET", help="run on this, in place of each file's target")
    add("-k", "--filter", metavar="TEXT", default="", help="only scenarios with this in their name or path")
    options.add_jobs_option(parser, "-j", "--jobs", most=MOST_JOBS, help="how many run at once")
    add("--shard", metavar="I/N", type=_shard, default=(1, 1), help="run one of N parts, such as 2/3")
    add("--check", action="store_true", help="check the files and list them, without running any")
    add(
        "--audit",
        dest="with_audit",
        action="store_true",
        help="also fail on an error of the audit's behaviour rules",
    )
    add("--junit", metavar="FILE", type=Path, help="write JUnit XML")
    add("--html", metavar="FILE", type=Path, help="write a report as one HTML page")
    add(
        "--recordings",
        metavar="DIR",
        type=Path,
        default=Path(RECORDINGS_FOLDER),
        help=f"where recordings of failures are kept (default: {RECORDINGS_FOLDER})",
    )
    add("-q", "--quiet", action="store_true", help="do not show each step as it ends")
    options.add_target_options(parser, json=True)


async def run(args: Namespace) -> int:
    project, flags = load_project(Path.cwd()), options.flag_settings(args)
    settings_with(project, flags)
    if args.target:
        flags["target"] = anchored(args.target, Path.cwd())
    planned = plan(args.scenarios, project, flags, name=args.filter, shard=args.shard, plan_race=plan_race)
    if args.check:
        _list([each.scenario for each in planned], as_json=args.json)
        return 0
    for report in filter(None, (args.junit, args.html)):
        _check_report_name(report)
    progress = _Progress(len(planned), args)
    suite = await run_suite(
        planned,
        jobs=args.jobs,
        folder=args.recordings,
        record=args.record,
        on_step=progress.step_ended,
        on_scenario=progress.scenario_ended,
        judge=_auditing(project) if args.with_audit else None,
    )
    # A failure's explanation has its own.
    warn_of(distinct(each for result in suite.scenarios if result.passed for each in result.diagnostics))
    try:
        _write_reports(suite, args)
    finally:
        # A full disk has no room for a report either.
        if args.json:
            print_json(suite.model_dump(mode="json"))
        else:
            _print_summary(suite)
    return suite.exit_code


def _auditing(project: Settings) -> Callable[[ScenarioResult, Settings], None]:
    from inspector.audit.findings import check_settings
    from inspector.scenarios.audited_run import audit_scenario

    check_settings(project.audit)
    return audit_scenario


class _Progress:
    def __init__(self, total: int, args: Namespace) -> None:
        self._total, self._ended, self._args = total, 0, args

    def step_ended(self, scenario: Scenario, step: StepResult) -> None:
        if not self._args.quiet:
            place = (f"  {Path(step.file).name}:{step.line}", "dim")
            badges = badges_of_report(step.report)
            label = shorten(step.label, 100)
            say(
                "    ", _mark(step.passed, badges), " ", label, *badge_parts(badges, "  "), place, stderr=True
            )

    def scenario_ended(self, result: ScenarioResult) -> None:
        self._ended += 1
        facts = (f"  {result.seconds:.1f} s  [{self._ended}/{self._total}]", "dim")
        # Scripts look for the tick, so a scenario that passed keeps it.
        mark = ("✓", "yellow" if result.badges else "green") if result.passed else _FAILED
        say(
            mark, " ", (result.name, "bold"), *badge_parts(result.badges, "  "), facts, stderr=self._args.json
        )
        for step in result.steps:
            if step.passed and step.action == "audit":
                say(("    ! ", "yellow"), step.label, stderr=True)
        # Only by now is every secret known that a message may hold.
        for step in result.acting_steps:
            self._print_remarks(step)

    def _print_remarks(self, step: StepResult) -> None:
        quiet, stderr = self._args.quiet, self._args.json
        remarks = [
            each
            for each in remarks_on(step.report, most=5)
            if each.concern != "plain" or (each.label == "console" and not quiet)
        ]
        if remarks or step.report.late_changes:
            say(
                "    ",
                shorten(step.label, 100),
                (f"  {Path(step.file).name}:{step.line}", "dim"),
                stderr=stderr,
            )
            print_remarks(remarks, " " * 6, stderr=stderr)
            if not stderr:
                print_late_changes(step.report, " " * 6)


def _mark(passed: bool, badges: list[Badge]) -> Part:
    return _FAILED if not passed else _TROUBLED if badges else _PASSED


def _list(scenarios: list[Scenario], *, as_json: bool) -> None:
    if as_json:
        print_json({"scenarios": [{"name": each.name, "file": str(each.file)} for each in scenarios]})
        return
    for scenario in scenarios:
        say((scenario.name, "bold"), (f"  {scenario.file}, {counted(len(scenario.steps), 'step')}", "dim"))


def _print_summary(suite: SuiteResult) -> None:
    for result in suite.failed:
        say("\n", _FAILED, " ", (result.name, "bold red"), "\n", indent(result.explanation, "  "))
    say()
    for site in suite.coverage:
        say((_coverage_line(site), "dim"))
    failed = len(suite.failed)
    errors = sum(result.page_error_count for result in suite.scenarios)
    say(
        (f"{failed:,} failed, " if failed else "", "bold red"),
        (f"{len(suite.scenarios) - failed:,} passed", "bold green"),
        f" in {suite.seconds:.1f} s",
        (f", with {errors_in_all(errors)}" if errors else "", "yellow"),
    )


def _coverage_line(site: SiteCoverage) -> str:
    tallies = {"tools": site.tools} | ({"screens": site.screens, "edges": site.edges} if site.has_map else {})
    counts = ", ".join(f"{len(tally.covered)} of {tally.total} {noun}" for noun, tally in tallies.items())
    never = f" Never called: {shorten(', '.join(site.tools.missed), 200)}" if site.tools.missed else ""
    return f"Covered on {site.target}: {counts}.{never}"


def _check_report_name(report: Path) -> None:
    if report.suffix.lower() in (".yaml", ".yml", ".json", ".wmcp"):
        raise InputError(
            f"{report} is no name for a report. Name it after --junit or --html, like report.xml."
        )
    if report.is_dir():
        raise InputError(f"{report} is a folder. Name the report's file.")


def _write_reports(suite: SuiteResult, args: Namespace) -> None:
    if args.junit:
        from inspector.scenarios.reports.junit import junit_xml

        save_text(args.junit, junit_xml(suite))
    if args.html:
        from inspector.scenarios.reports.html import html_report

        save_text(args.html, html_report(suite, args.html.parent))


def _shard(text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not (parts and 1 <= int(parts[1]) <= int(parts[2])):
        raise ArgumentTypeError("write it like 2/3, counting from 1")
    return int(parts[1]), int(parts[2])
