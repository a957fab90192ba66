"""Play the interleavings of a race file, a recording or a page, and show the shortest that breaks."""

import asyncio
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector.cli import options
from inspector.cli.terminal import print_json, say, warn_of
from inspector.core.project_file import load_project
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.model.text import counted, show_change, show_value
from inspector.races import counterexample, explore, from_access
from inspector.races.from_recording import accesses_in, race_in
from inspector.races.hunt import FoundRace
from inspector.races.live.search_page import search_page
from inspector.races.loading import Race, load_race
from inspector.races.report import ROLES, Move, RaceFinding, Report
from inspector.races.search_space import Budget, Stopped
from inspector.races.target_search import DEFAULT_SECONDS, search_target
from inspector.recording.reader import Recording

_MOST_JOBS = 16
_PROGRESS_SECONDS = 2
_MOST_CHANGES = 3
_FILE_SUFFIXES = (".yaml", ".yml", ".json", ".wmcp")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


def configure(parser: ArgumentParser) -> None:
    add, positive = parser.add_argument, options.whole_number(1)
    add(
        "file",
        metavar="FILE|TARGET",
        help="a race file, a counterexample to verify, a .wmcp recording, or a page to pick lanes on",
    )
    add("--target", metavar="T", help="default: the file's own")
    add("--counterexample", metavar="F", type=Path, help="write the shortest failing schedule, for `run`")
    add("--out", metavar="DIR", type=Path, help="with a page: write a file for each race found")
    add("--allow-writes", action="store_true", help="with a page: let writes reach its server")
    add(
        "--time",
        metavar="SECONDS",
        type=float,
        help=f"with a page: how long to search (default: {DEFAULT_SECONDS})",
    )
    options.add_jobs_option(parser, "--jobs", most=_MOST_JOBS, help="pages to play on at once")
    add("--max-runs", metavar="N", type=positive, default=Budget.most_runs, help="default: %(default)s")
    add("--max-states", metavar="N", type=positive, default=Budget.most_states, help="default: %(default)s")
    add("--no-merge", action="store_false", dest="merge", help="do not join states that look the same")
    add(
        "--quick",
        action="store_true",
        help="analyse a recording's declared reads and writes, with no browser",
    )
    add("--guard", metavar="ACTION", action="append", default=[], help="with --quick: suppose it had a guard")
    options.add_target_options(parser, json=True)


async def run(args: Namespace) -> int:
    is_page = _is_page(args.file)
    _check_flags(args, is_page=is_page)
    replayed = None
    if is_page:
        report = await _search_target(args)
    elif args.quick:
        with Recording.open(Path(args.file)) as recording:
            model = from_access(accesses_in(recording), guarded=args.guard)
        report = explore(model, merge=args.merge, max_states=args.max_states)
    else:
        race, settings = _race_from(args)
        replayed = await _replay(race, settings, quietly=args.json) if race.finding else None
        report = await _search(race, settings, args)
    if args.json:
        extra = {} if replayed is None else {"recurs": replayed}
        print_json({"passed": report.passed and not replayed, **report.model_dump(mode="json"), **extra})
    else:
        _print_report(report)
    return 0 if report.passed and not replayed else 1


def _is_page(subject: str) -> bool:
    """A race file may have any name, and a missing one is known by its suffix."""
    if os.path.exists(subject):  # noqa: PTH110 (Path's own method raises on a name that is too long)
        return Path(subject).is_dir() or subject.lower().endswith(_PAGE_SUFFIXES)
    return "://" in subject or not subject.lower().endswith(_FILE_SUFFIXES)


def _check_flags(args: Namespace, *, is_page: bool) -> None:
    if is_page and (args.quick or args.target or args.jobs > 1 or not args.merge):
        raise InputError("--quick, --target, --jobs and --no-merge go with a file, and not with a page.")
    if not is_page and (args.out or args.allow_writes or args.time is not None):
        raise InputError("--out, --allow-writes and --time go with a page. A file's steps run as written.")
    if args.time is not None and not 0 < args.time <= 86_400:
        raise InputError("--time is a number of seconds, above 0 and up to 86,400.")
    if args.out and args.out.is_file():
        raise InputError(f"{args.out} is a file. --out takes a folder.")
    if args.guard and not args.quick:
        raise InputError("--guard goes with --quick. To check a real guard, search the repaired page.")
    if args.quick and (args.counterexample or args.record):
        raise InputError("--quick opens no page, so it has nothing to write.")
    if args.counterexample and args.record and args.counterexample.resolve() == args.record.resolve():
        raise InputError("--counterexample and --record name the same file.")
    for written in filter(None, (args.counterexample, args.record)):
        if written.is_dir() or written.resolve() == Path(args.file).resolve():
            raise InputError(f"{written} is a folder, or the file being searched. Name another file.")


def _race_from(args: Namespace) -> tuple[Race, Settings]:
    if args.file.lower().endswith(".wmcp"):
        with Recording.open(Path(args.file)) as recording:
            return race_in(recording, options.settings_from(args), target=args.target)
    race = load_race(args.file)
    return race, race.settings(load_project(Path.cwd()), options.flag_settings(args))


async def _replay(race: Race, settings: Settings, *, quietly: bool) -> bool | None:
    """Returns whether the finding recurs. If the page allows no verdict, the search that follows says why."""
    try:
        moves, failure = await counterexample.play_counterexample(race, settings)
    except Stopped:
        return None
    if not quietly:
        verdict = ("still fails:", "bold red") if failure else ("no longer fails:", "green")
        say("The saved schedule ", verdict)
        _print_moves(list(moves))
        say()
    return failure is not None


async def _search(race: Race, settings: Settings, args: Namespace) -> Report:
    budget = Budget(args.max_runs, args.max_states)
    progress = asyncio.create_task(_show_progress(budget))
    try:
        report = await search_page(race, settings, budget=budget, jobs=args.jobs, merge=args.merge)
    finally:
        progress.cancel()
    shortest = counterexample.counterexample_of(race, report.findings[0]) if report.findings else None
    await _save(report, shortest, race if report.complete else None, settings, args)
    return report


async def _search_target(args: Namespace) -> Report:
    budget, settings = Budget(args.max_runs, args.max_states), options.settings_from(args)
    progress = asyncio.create_task(_show_progress(budget))
    try:
        hunted = await search_target(
            args.file,
            settings,
            allow_writes=args.allow_writes,
            seconds=args.time or DEFAULT_SECONDS,
            budget=budget,
            on_start=lambda sentence: say(sentence, stderr=True),
        )
    finally:
        progress.cancel()
    for number, found in enumerate(hunted.races if args.out else (), 1):
        _write_into(args.out, number, found)
    first = next(iter(hunted.races), None)
    await _save(
        hunted.report, first.race if first else None, None, first.settings if first else settings, args
    )
    if first and not (args.out or args.counterexample):
        hunted.report.notes.append("--out DIR writes each race as a file that `run` fails on.")
    return hunted.report


def _write_into(folder: Path, number: int, found: FoundRace) -> None:
    # The page chooses its tools' names.
    path = folder / f"{number}-{re.sub(r'[^A-Za-z0-9_-]', '_', found.tool)[:60]}.race.yaml"
    found.write(path)
    say(f"Wrote {path}. `run` fails on it until the race is repaired.", stderr=True)


async def _save(
    report: Report, shortest: Race | None, passing: Race | None, settings: Settings, args: Namespace
) -> None:
    """With no finding, it is the `passing` race that is recorded."""
    warn_of(report.stand_ins)
    if args.counterexample and shortest:
        counterexample.write_race(shortest, settings, args.counterexample)
        say(f"Wrote {args.counterexample}. `run` fails on it until the race is repaired.", stderr=True)
    elif args.counterexample:
        say(f"There is no finding, so {args.counterexample} was not written.", stderr=True)
    if args.record and (recorded := shortest or passing):
        await counterexample.record_schedule(recorded, settings, args.record)
    elif args.record:
        say(f"The search stopped with no finding, so {args.record} was not written.", stderr=True)


async def _show_progress(budget: Budget) -> None:
    while True:
        await asyncio.sleep(_PROGRESS_SECONDS * (1 if sys.stderr.isatty() else 5))
        counts = f"{counted(budget.runs, 'run')}, {counted(budget.states, 'state')}"
        say((f"{budget.activity}: {counts}", "dim"), stderr=True)


def _print_report(report: Report) -> None:
    for finding in report.findings:
        _print_finding(finding)
    say((report.verdict, "green" if report.passed else "bold red"))
    runs = f", {counted(report.runs, 'page run')}" if report.runs else ""
    say((f"{counted(report.states, 'state')}, {report.merged:,} merged{runs}.", "dim"))
    for note in report.notes:
        say((note, "dim"))


def _print_finding(finding: RaceFinding) -> None:
    kind = f"{finding.kind} (flaky: it did not repeat)" if finding.flaky else finding.kind
    say((f"{kind}: ", "bold red"), finding.message)
    if finding.setup:
        say((f"     After {', '.join(finding.setup)}:", "dim"))
    _print_moves(finding.steps)
    for value in finding.values:
        believed, actual = show_value(value.believed, 80), show_value(value.actual, 80)
        say(f"  {value.path}: believed {believed}, actual ", (actual, "bold"))
    if finding.suggestion:
        say(f"  {finding.suggestion}")
    say()


def _print_moves(moves: list[Move]) -> None:
    width = max((len(move.lane) for move in moves), default=0)
    for number, move in enumerate(moves, 1):
        ending = f" ({move.ending})" if move.ending else ""
        role = f"  ← {ROLES[move.role]}" if move.role else ""
        say((f"{number:>3}  {move.lane:<{width}}  ", "dim"), move.title, ending, (role, "bold yellow"))
        for change in move.changes[:_MOST_CHANGES]:
            say((f"{'':<{width + 9}}{change.path}  {show_change(change, 80)}", "dim"))
