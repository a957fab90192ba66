"""Find bugs in a site's tools, and write a file that reproduces each. It needs no set-up."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector.audit.reports.places import Places
from inspector.check.report import CheckFinding, CheckReport
from inspector.check.reproduction import without_secrets
from inspector.check.run import DEFAULT_FOLDER, DEFAULT_SECONDS, CheckOptions, Progress, check
from inspector.cli import options
from inspector.cli.check_output import print_bug, print_report
from inspector.cli.progress_line import ProgressLine
from inspector.cli.terminal import print_json, say, warn_of
from inspector.files.atomic_write import save_text
from inspector.files.writable import require_distinct_files, require_writable_file, require_writable_folder
from inspector.model.text import counted


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", nargs="?", metavar="TARGET", help=options.TARGET_HELP.replace(" a manifest", ""))
    add("--allow-writes", action="store_true", help="let writes reach the server; use it on test data only")
    add(
        "--time",
        metavar="SECONDS",
        type=float,
        default=DEFAULT_SECONDS,
        help=f"the longest that it takes (default: {DEFAULT_SECONDS})",
    )
    add(
        "--out",
        metavar="DIR",
        type=Path,
        default=DEFAULT_FOLDER,
        help=f"where reproductions and their recordings go (default: {DEFAULT_FOLDER})",
    )
    add("--html", metavar="FILE", type=Path, help="write a report as one HTML page")
    add("--sarif", metavar="FILE", type=Path, help="write SARIF 2.1.0")
    add("--junit", metavar="FILE", type=Path, help="write JUnit XML")
    options.add_target_options(parser, json=True)


async def run(args: Namespace) -> int:
    settings = options.settings_from(args)
    target = options.required_target(settings)
    _check_outputs(args, target)
    watcher = _Watcher(without_secrets(target), as_json=args.json)
    wanted = CheckOptions(
        args.allow_writes, args.time, args.out, watcher.started, watcher.progressed, watcher.proved
    )
    try:
        with watcher.line:
            report = await check(target, settings, wanted, record=args.record)
    except BaseException as error:
        if not isinstance(error, Exception):
            watcher.interrupted(args.out)
        raise
    warn_of(report.stand_ins)
    try:
        _write_reports(report, args)
    finally:
        # A full disk has no room for a report either.
        if args.json:
            print_json(report.as_json())
        else:
            print_report(report.located(), watcher.bugs)
    return int(not report.passed)


class _Watcher:
    def __init__(self, target: str, *, as_json: bool) -> None:
        self.line = ProgressLine("Opening the page")
        self.bugs: list[CheckFinding] = []
        self._target, self._as_json = target, as_json

    def started(self, sentence: str) -> None:
        with self.line.lifted():
            say((f"Checking {self._target}", "bold"), "\n", sentence, stderr=self._as_json)

    def progressed(self, progress: Progress) -> None:
        bugs = counted(len(self.bugs), "bug") if self.bugs else ""
        tools = f"{progress.exercised:,} of {counted(progress.tools, 'tool')} exercised"
        parts = f"{progress.share:.0%}", tools if progress.tools else "", bugs, progress.activity
        self.line.show(" · ".join(filter(None, parts)))

    def proved(self, bug: CheckFinding) -> None:
        self.bugs.append(bug)
        if not self._as_json:
            with self.line.lifted():
                print_bug(Places(self._target).located(bug))

    def interrupted(self, out: Path) -> None:
        kept = f" It had proved {counted(len(self.bugs), 'bug')}; see {out}." if self.bugs else ""
        say("\n", (f"The check was stopped, so there is no verdict.{kept}", "yellow"), stderr=True)


def _check_outputs(args: Namespace, target: str) -> None:
    files = [path for path in (args.html, args.sarif, args.junit, args.record) if path]
    require_distinct_files(files, [target, target.partition("?")[0], args.out])
    require_writable_folder(args.out)
    for path in files:
        require_writable_file(path)


def _write_reports(report: CheckReport, args: Namespace) -> None:
    from inspector.check.reports.formats import FORMATS

    for name, write in FORMATS.items():
        if path := getattr(args, name):
            save_text(path, write(report, Path.cwd()))
