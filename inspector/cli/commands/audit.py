"""Check a site's tools: what they declare and, with --probe or from a recording, what they do."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from inspector.audit import contract
from inspector.audit.auditor import audit_recording
from inspector.audit.findings import Finding, Report
from inspector.audit.reports.places import Places
from inspector.audit.reports.verdict import verdict_of
from inspector.audit.rules import SEVERITIES
from inspector.cli import options
from inspector.cli.check_output import VERDICT_STYLES, side_by_side
from inspector.cli.progress_line import ProgressLine
from inspector.cli.terminal import print_json, say, warn_of
from inspector.files.atomic_write import save_text
from inspector.files.writable import require_distinct_files
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.model.text import counted, shorten, show_value
from inspector.probe.live_audit import ProbeOptions, audit
from inspector.recording.reader import Recording
from inspector.targets.resolve import is_recording

_STYLES = {"error": "bold red", "warning": "bold yellow", "info": "bold blue"}
_MOST_SHOWN_PER_RULE = 15


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", nargs="?", metavar="TARGET|RECORDING", help=options.TARGET_HELP)
    add("--probe", action="store_true", help="call the read-only tools with generated input")
    add("--allow-writes", action="store_true", help="let the probe call every tool; use it on test data only")
    add("--press", action="store_true", help="let the probe also press controls and submit forms")
    add(
        "--budget",
        metavar="CALLS",
        type=int,
        help=f"the most calls that the probe makes (default: {ProbeOptions.budget})",
    )
    add("--contract", metavar="FILE", type=Path, help="report how the tools differ from a saved contract")
    add("--save-contract", metavar="FILE", type=Path, help="save the tools as a contract")
    add(
        "--fail-on",
        choices=SEVERITIES,
        default="error",
        help="the least severity that fails (default: error)",
    )
    add("--sarif", metavar="FILE", type=Path, help="write SARIF 2.1.0")
    add("--html", metavar="FILE", type=Path, help="write a report as one HTML page")
    add("--save-scenarios", metavar="DIR", type=Path, help="write a scenario for each behaviour finding")
    options.add_target_options(parser, json=True)


async def run(args: Namespace) -> int:
    settings = options.settings_from(args)
    target = options.required_target(settings)
    _check_flags(args, target)
    promised = contract.load_contract(args.contract) if args.contract else None
    with ExitStack() as stack:
        record = Path(target) if is_recording(target) else args.record
        if record is None and (args.save_scenarios or args.html):
            record = Path(stack.enter_context(TemporaryDirectory())) / "audit.wmcp"
        if is_recording(target):
            report = audit_recording(stack.enter_context(Recording.open(target)), settings.audit)
        else:
            report = await _audit_target(target, settings, record, args)
        warn_of(report.stand_ins)
        if promised is not None:
            report.add(contract.compare(promised, report), settings.audit)
        failing = SEVERITIES[: SEVERITIES.index(args.fail_on) + 1]
        passed = not any(finding.severity in failing for finding in report.findings)
        if args.json:
            print_json(report.as_json() | {"passed": passed})
        else:
            print_report(report, passed=passed)
        if args.save_scenarios:
            _save_scenarios(report, stack.enter_context(Recording.open(record)), args.save_scenarios)
        _write_files(report, record, args)
    return int(not passed)


def _check_flags(args: Namespace, target: str) -> None:
    given = {"--allow-writes": args.allow_writes, "--press": args.press, "--budget": args.budget is not None}
    if not args.probe and (flag := next(filter(given.get, given), None)):
        raise InputError(f"{flag} goes with --probe.")
    if args.budget is not None and args.budget < 1:
        raise InputError("--budget is a number of calls, from 1 up.")
    if is_recording(target) and (args.probe or args.record):
        raise InputError("--probe and --record need a live target, and this is a recording.")
    read = args.contract if args.contract != args.save_contract else None
    require_distinct_files((args.sarif, args.html, args.save_contract), (args.target, args.record, read))


async def _audit_target(target: str, settings: Settings, record: Path | None, args: Namespace) -> Report:
    if not args.probe:
        return await audit(target, settings, record=record)
    with ProgressLine("Opening the page") as line:
        probe = ProbeOptions(
            args.allow_writes,
            args.budget or ProbeOptions.budget,
            lambda calls, tool: line.show(f"Probing {show_value(tool, 60)}, after {counted(calls, 'call')}"),
            presses=args.press,
        )
        return await audit(target, settings, probe=probe, record=record)


def print_report(report: Report, *, passed: bool) -> None:
    print_findings([*map(Places(report.target, report.url).located, report.findings)])
    if report.probe:
        say(report.probe.summary)
        by_reason: dict[str, list[str]] = defaultdict(list)
        for tool, reason in report.probe.not_exercised.items():
            by_reason[reason].append(tool)
        for reason, tools in by_reason.items():
            say((f"  {shorten(', '.join(tools), 200)}: {reason}", "dim"))
    for note in report.notes:
        say((note, "dim"))
    verdict = verdict_of(report)
    say((verdict.text, VERDICT_STYLES[verdict.concern if passed else "bad"]))


def print_findings(findings: list[Finding]) -> None:
    groups: dict[tuple[str, str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[finding.severity, finding.rule, finding.repair].append(finding)
    for (severity, rule, repair), group in groups.items():
        say((severity, _STYLES[severity]), " ", (rule, "bold"))
        for finding in group[:_MOST_SHOWN_PER_RULE]:
            say("  ", (f"{finding.tool}  " if finding.tool else "", "cyan"), finding.message)
            if finding.step:
                given = "" if finding.args is None else f", with {show_value(finding.args)}"
                times = f" (seen {finding.occurrences:,} times)" if finding.occurrences > 1 else ""
                say(f"      step {finding.step}{given}{times}")
            for parts in side_by_side(finding.compared, indent=6):
                say("      ", *parts)
            for line in finding.evidence:
                say(f"      {line}")
            if finding.source and severity == "error" and f"at {finding.source}" not in finding.evidence:
                say((f"      at {finding.source}", "dim"))
        if (more := len(group) - _MOST_SHOWN_PER_RULE) > 0:
            say((f"  … and {more:,} more; --json has them all", "dim"))
        say(("  Repair: ", "green"), repair, "\n")


def _save_scenarios(report: Report, recording: Recording, folder: Path) -> None:
    from inspector.probe.reproduce import reproduction, scenario_name

    for finding in report.findings:
        if finding.step is not None:
            path = folder / scenario_name(finding)
            save_text(path, reproduction(recording, finding, folder))
            say((f"Wrote {path}", "dim"), stderr=True)


def _write_files(report: Report, record: Path, args: Namespace) -> None:
    if args.sarif:
        from inspector.audit.reports.sarif import sarif_text

        save_text(args.sarif, sarif_text(report, Path.cwd()))
    if args.html:
        from inspector.check.reports.audit_html import audit_html

        with Recording.open(record) as recording:
            save_text(args.html, audit_html(report, recording, args.html.parent))
    if args.save_contract:
        if not report.tools:
            raise InputError(f"The page offered no tool, so {args.save_contract} was not written.")
        save_text(args.save_contract, contract.contract_text(report))
