"""Run a recording's calls and a person's steps again, and name the first step and path that differ."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector.cli import options
from inspector.cli.terminal import print_json, say, warn_of
from inspector.core.diagnostics.messages import works_only_here
from inspector.model.text import counted, shorten
from inspector.recording.reader import Recording
from inspector.replay.plan import plan_replay
from inspector.replay.report import ReplayReport, StepPair
from inspector.replay.runner import inspector_for, replay

_MOST_LISTED = 5
_VERDICT_STYLES = {"same": "green", "different": "bold red", "not run": "dim"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("recording", metavar="RECORDING", type=Path, help="a .wmcp file")
    parser.add_argument("--target", dest="other_target", metavar="T", help="default: the recording's own")
    parser.add_argument("--keep-going", action="store_true", help="go on after the first difference")
    parser.add_argument("--dry-run", action="store_true", help="only say what would be opened and run")
    options.add_target_options(parser, json=True)


async def run(args: Namespace) -> int:
    with Recording.open(args.recording) as recording:
        plan = plan_replay(recording, options.settings_from(args), target=args.other_target)
        for line in plan.summary:
            say(line, stderr=args.json or not args.dry_run)
        if args.dry_run:
            if args.json:
                print_json({"plan": plan.summary})
            return 0
        async with inspector_for(plan, args.record) as inspector:
            report = await replay(plan, inspector, keep_going=args.keep_going, progress=_print_progress)
            warn_of(works_only_here(inspector.recording))
    if args.json:
        print_json(report.as_json())
    else:
        _print_report(report)
    return 0 if report.same else 1


def _print_progress(pair: StepPair) -> None:
    step = pair.recorded
    verdict = (pair.verdict, _VERDICT_STYLES[pair.verdict])
    say((f"{step.number:>5}  {step.actor:<6}", "dim"), f"{shorten(step.label, 56):<58}", verdict, stderr=True)


def _print_report(report: ReplayReport) -> None:
    for pair in report.pairs:
        if pair.differences:
            say((f"Step {pair.recorded.number} ({pair.recorded.label}) differs:", "bold red"))
        for difference in pair.differences[:_MOST_LISTED]:
            say(f"  {difference.message}")
        if (more := len(pair.differences) - _MOST_LISTED) > 0:
            say((f"  … and {more} more; --json has them", "dim"))
    if report.same:
        say((f"The same, in {counted(len(report.pairs), 'step')}.", "green"))
    _print_paths("Different before the first step", [each.path for each in report.began_differently])
    _print_paths("Not compared", report.ignored)
    if report.new_ids:
        say((f"{counted(len(report.new_ids), 'random id')} followed from the recording to this run.", "dim"))


def _print_paths(heading: str, paths: list[str]) -> None:
    if paths:
        say(
            (
                f"{heading}: {', '.join(paths[:_MOST_LISTED])}{', …' if len(paths) > _MOST_LISTED else ''}",
                "dim",
            )
        )
