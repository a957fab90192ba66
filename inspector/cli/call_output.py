"""Calls and changes, as a person reads them in a terminal."""

import json
from collections.abc import Sequence
from textwrap import indent

from inspector.analysis.tool_results import unwrap
from inspector.cli.terminal import say
from inspector.model.calls import Call, Outcome
from inspector.model.changes import Change
from inspector.model.parity import ParityRow
from inspector.model.text import shorten, show_change, show_value
from inspector.model.values import Json

_MOST_CHANGES_PER_ROOT = 15
_LONGEST_RESULT = 4000
_WIDEST_PATH_COLUMN = 44


def outcome_style(outcome: Outcome) -> str:
    if outcome in ("completed", "navigated"):
        return "green"
    return "yellow" if outcome in ("running", "waiting", "rejected", "cancelled") else "bold red"


def print_call(call: Call) -> None:
    timing = "" if call.ms is None else f" · {call.ms:,.1f} ms"
    say((call.tool, "bold"), " · ", (call.outcome, outcome_style(call.outcome)), (timing, "dim"))
    if call.error:
        _print_field(
            "waits for" if call.outcome == "waiting" else "error", shorten(call.error, _LONGEST_RESULT)
        )
    if call.stack:
        _print_field("stack", shorten(call.stack, _LONGEST_RESULT))
    if call.agent_saw:
        _print_field("agent saw", call.agent_saw)
    if call.result is not None:
        _print_field("result", _readable(unwrap(call.result)))
    if call.actions:
        _print_field("actions", shorten(", ".join(call.actions), 400))
    for request in call.requests:
        _print_field(
            "request", f"{request.method} {request.url} → {request.status or request.error or 'sent'}"
        )
    tools = [f"+{name}" for name in call.tools_added] + [f"−{name}" for name in call.tools_removed]
    if tools := tools + [f"~{name}" for name in call.tools_changed]:
        _print_field("tools", " ".join(tools))
    say()
    print_changes(call.changes, "  ")
    if not call.changes:
        say(("  No change in the state that is watched.", "dim"))
    if call.uncertain:
        say(("  Something else was going on at the same time, and may have caused some of this.", "yellow"))
    if not call.settled and call.ok:
        say(("  The page was still busy when the wait ended; --settle allows longer.", "yellow"))


def print_changes(changes: Sequence[Change], margin: str) -> None:
    by_root: dict[str | int, list[Change]] = {}
    for change in changes:
        by_root.setdefault(change.segments[0], []).append(change)
    shown = [change for group in by_root.values() for change in group[:_MOST_CHANGES_PER_ROOT]]
    width = min(max((len(change.path) for change in shown), default=0), _WIDEST_PATH_COLUMN)
    for root, group in by_root.items():
        for change in group[:_MOST_CHANGES_PER_ROOT]:
            style = "green" if change.added else "red" if change.removed else ""
            say(margin, (change.path.ljust(width), "cyan"), "  ", (show_change(change, 120), style))
        if (more := len(group) - _MOST_CHANGES_PER_ROOT) > 0:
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


def _print_field(name: str, text: str) -> None:
    say((f"  {name:<10}", "dim"), indent(text, " " * 12).lstrip())


def _readable(value: Json) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str) and len(text) > 100:
        text = json.dumps(value, ensure_ascii=False, indent=2)
    return text if len(text) <= _LONGEST_RESULT else f"{text[:_LONGEST_RESULT]}\n… cut; --json has it all"
