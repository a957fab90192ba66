"""Calls and changes, as a person reads them in a terminal."""

import json
from collections.abc import Sequence
from textwrap import indent

from inspector.analysis import step_remarks
from inspector.analysis.change_summary import leading, summarize
from inspector.analysis.inferred_parity import evidence_for
from inspector.analysis.step_remarks import Badge, Concern, Remark
from inspector.analysis.tool_results import unwrap
from inspector.cli.terminal import Part, say
from inspector.core.project_file import PROJECT_FILE, parity_line
from inspector.model.calls import Call, Outcome, StepReport
from inspector.model.changes import Change
from inspector.model.parity import InferredRow, ParityRow
from inspector.model.text import Side, shorten, show_value
from inspector.model.values import Json

_MOST_LINES_PER_ROOT = 15
_MOST_INTERIM_LINES = 12
_MOST_INFERRED_ROWS = 5
_LONGEST_RESULT = 4000
_WIDEST_PATH_COLUMN = 44
_CONCERN_STYLES: dict[Concern, str] = {"bad": "red", "warn": "yellow", "plain": ""}
_SIDE_STYLES: dict[Side, str] = {"old": "red", "new": "green", "plain": "", "aside": "dim"}


def outcome_style(outcome: Outcome, badges: Sequence[Badge] = ()) -> str:
    if outcome in ("completed", "navigated"):
        return "yellow" if badges else "green"
    return "yellow" if outcome in ("running", "waiting", "rejected", "cancelled") else "bold red"


def badge_parts(badges: Sequence[Badge], separator: str = " · ") -> list[Part]:
    return [part for each in badges for part in (separator, (each.text, _CONCERN_STYLES[each.concern]))]


def print_call(call: Call) -> None:
    timing = "" if call.ms is None else f" · {call.ms:,.1f} ms"
    badges = step_remarks.badges_of_report(call)
    outcome = (call.outcome, outcome_style(call.outcome, badges))
    say((call.tool, "bold"), " · ", outcome, (timing, "dim"), *badge_parts(badges))
    fields = {
        "waits for" if call.outcome == "waiting" else "error": shorten(call.error or "", _LONGEST_RESULT),
        "stack": shorten(call.stack or "", _LONGEST_RESULT),
        "agent saw": call.agent_saw,
        "result": "" if call.result is None else _readable(unwrap(call.result)),
        "actions": shorten(", ".join(call.actions), 400),
    }
    own = [Remark(name, text) for name, text in fields.items() if text]
    print_remarks([*own, *step_remarks.remarks_on(call), *step_remarks.tool_remarks(call)], "  ")
    say()
    if not call.changes:
        say((f"  {step_remarks.without_changes(call)}", "dim" if call.settled else "yellow"))
    print_effects(call, "  ")
    if not call.settled and call.ok:
        say(("  The page was still busy; --settle allows a longer wait.", "yellow"))


def print_remarks(remarks: Sequence[Remark], margin: str, *, stderr: bool = False) -> None:
    for label, text, concern in remarks:
        hanging = indent(text, margin + " " * 10).lstrip()
        say((f"{margin}{label:<10}", "dim"), (hanging, _CONCERN_STYLES[concern]), stderr=stderr)


def print_effects(report: StepReport, margin: str) -> None:
    print_changes(report.changes, margin)
    if interim := step_remarks.interim_remarks(report):
        say(margin, (f"{step_remarks.INTERIM}:", "bold"))
        shown = interim[:_MOST_INTERIM_LINES]
        width = min(max(len(each.label) for each in shown), _WIDEST_PATH_COLUMN)
        for label, text, concern in shown:
            say(margin, "  ", (label.ljust(width), "cyan"), "  ", (text, _CONCERN_STYLES[concern]))
        if more := len(interim) - len(shown):
            say((f"{margin}  … and {more:,} more", "dim"))
    print_late_changes(report, margin)
    if report.uncertain:
        say(margin, (step_remarks.UNCERTAIN, "yellow"))


def print_late_changes(report: StepReport, margin: str) -> None:
    if report.late_changes:
        say(margin, (f"{step_remarks.LATE}:", "bold"))
        print_changes(report.late_changes, margin + "  ")


def print_changes(changes: Sequence[Change], margin: str) -> None:
    lines, left_out = leading(summarize(changes), _MOST_LINES_PER_ROOT)
    width = min(max((len(line.short_path) for line in lines), default=0), _WIDEST_PATH_COLUMN)
    for line in lines:
        words = (part for text, side in line.phrases for part in (" ", (text, _SIDE_STYLES[side])))
        say(margin, (line.short_path.ljust(width), "cyan"), " ", *words)
    for root, more in left_out.items():
        say((f"{margin}… and {more:,} more under {root}; --json has them all", "dim"))


def print_mismatches(rows: Sequence[ParityRow], margin: str) -> None:
    for row in rows:
        if row.verdict == "mismatch":
            shows = f"{row.binding.selector} shows {show_value(row.rendered)}"
            say(
                margin,
                ("parity: ", "bold red"),
                f"{shows}, but {row.binding.path} is {show_value(row.value)}",
            )


def print_inferred(rows: Sequence[InferredRow], margin: str) -> None:
    shown = [row for row in rows if row.verdict != "unknown"][:_MOST_INFERRED_ROWS]
    for row in shown:
        shows, holds = (
            f"{row.screen} shows {show_value(row.rendered)}",
            f"{row.path} is {show_value(row.value)}",
        )
        if row.verdict == "mismatch":
            words: list[Part] = [f"{shows}, but {holds}", (f" ({evidence_for(row)})", "dim")]
            say(margin, ("parity, inferred: ", "bold yellow"), *words)
        else:
            say(margin, ("parity, inferred: ", "dim"), f"{shows}, and {holds}")
    if shown and (more := len(rows) - len(shown)):
        say((f"{margin}… and {more:,} more inferred; --json has them all", "dim"))
    if bindings := [row.binding for row in shown if row.binding]:
        say(margin, (f"To keep, add to {PROJECT_FILE}:  ", "dim"), parity_line(bindings))


def _readable(value: Json) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str) and len(text) > 100:
        text = json.dumps(value, ensure_ascii=False, indent=2)
    return text if len(text) <= _LONGEST_RESULT else f"{text[:_LONGEST_RESULT]}\n… cut; --json has it all"
