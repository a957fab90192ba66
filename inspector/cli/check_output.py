"""A check in the terminal: each bug as it is proved, and then the rest of the report."""

import shutil
import sys
from itertools import zip_longest
from textwrap import wrap

from rich.cells import cell_len, chop_cells, set_cell_size

from inspector.audit.findings import Side
from inspector.check.report import CheckFinding, CheckReport
from inspector.cli.terminal import Part, say
from inspector.model.text import counted, shorten

VERDICT_STYLES = {"good": "bold green", "warn": "bold yellow", "bad": "bold red", "plain": "bold"}
_LABEL_WIDTH = 11
_NARROWEST_COLUMN = 28
_GUTTER = " │ "
_MOST_SUSPECTS = 12
_MOST_ADVICE = 5


def print_bug(bug: CheckFinding) -> None:
    say()
    say(("✕ Bug", "bold red"), " in ", (bug.subject, "bold cyan"), (f"  {bug.rule}", "dim"))
    _print_prose(2, bug.message, "bold")
    _print_field("Steps", [f"{number}. {step}" for number, step in enumerate(bug.steps, 1)])
    evidence = side_by_side(bug.compared, indent=2 + _LABEL_WIDTH) + [[line] for line in bug.evidence]
    for index, parts in enumerate(evidence):
        say("  ", (("" if index else "Evidence").ljust(_LABEL_WIDTH), "dim"), *parts)
    _print_field("Source", [str(bug.source)] if bug.source else [])
    _print_field("Repair", _fitted(bug.repair, 2 + _LABEL_WIDTH), "green")
    _print_field("Reproduce", [bug.command] if bug.command else [], "bold")


def print_report(report: CheckReport, shown: list[CheckFinding]) -> None:
    """`shown` has the bugs that were printed as they were proved."""
    _print_remaining_bugs(report, shown)
    if report.suspects:
        _print_heading("Suspects", "odd, but they could be meant")
        for suspect in report.suspects[:_MOST_SUSPECTS]:
            _print_suspect(suspect)
        _print_more(len(report.suspects) - _MOST_SUSPECTS, "suspect")
    if report.advice:
        _print_heading("Advice", "--html and --json have all of it")
        groups = report.advice_by_rule
        for group in groups[:_MOST_ADVICE]:
            _print_prose(2, shorten(group.line, 160), lead=f"{group.rule}  ")
        _print_more(len(groups) - _MOST_ADVICE, "rule")
    if unexercised := report.unexercised:
        _print_heading("Never exercised", "no call to these worked")
        for reason, tools in unexercised.items():
            _print_prose(2, shorten(", ".join(tools), 200), "cyan")
            _print_prose(4, reason)
    say()
    for note in report.remarks:
        _print_prose(0, note, "dim")
    say((report.summary, VERDICT_STYLES[report.concern]))


def side_by_side(sides: list[Side], *, indent: int) -> list[list[Part]]:
    """Returns lines with a column for each side, or one side after another where that would not fit."""
    if not sides:
        return []
    room = shutil.get_terminal_size((110, 24)).columns - indent - len(_GUTTER) * (len(sides) - 1)
    widths = [max(map(cell_len, [side.label, *side.lines])) for side in sides]
    if sum(widths) > room:
        share = room // len(sides)
        if share < _NARROWEST_COLUMN:
            return [line for side in sides for line in _stacked(side)]
        # A narrow side leaves its room to the others.
        narrow = [width for width in widths if width <= share]
        widths = [min(width, (room - sum(narrow)) // (len(sides) - len(narrow))) for width in widths]
    labels = [_wrapped([side.label], width) for side, width in zip(sides, widths, strict=True)]
    bodies = [_wrapped(side.lines, width) for side, width in zip(sides, widths, strict=True)]
    rule: list[Part] = [("─┼─".join("─" * width for width in widths), "dim")]
    return [*_rows(labels, widths, "bold"), rule, *_rows(bodies, widths, "")]


def _stacked(side: Side) -> list[list[Part]]:
    lines: list[list[Part]] = [[f"  {line}"] for line in side.lines]
    return [[(side.label, "bold")], *lines]


def _wrapped(lines: list[str], width: int) -> list[str]:
    width = max(width, 4)
    pieces = [piece for line in lines for piece in wrap(line, width, subsequent_indent="  ")]
    # Some characters take two cells.
    return [part for piece in pieces for part in chop_cells(piece, width)]


def _rows(columns: list[list[str]], widths: list[int], style: str) -> list[list[Part]]:
    rows = []
    for *cells, last in zip_longest(*columns, fillvalue=""):
        parts: list[Part] = []
        for cell, width in zip(cells, widths, strict=False):
            parts += [(set_cell_size(cell, width), style), (_GUTTER, "dim")]
        rows.append([*parts, (last, style)])
    return rows


def _print_remaining_bugs(report: CheckReport, shown: list[CheckFinding]) -> None:
    for bug in report.bugs_beyond(shown):
        print_bug(bug)
    for sentence in report.corrections_to(shown):
        say("\n", (sentence, "yellow"))
    if len(report.bugs) > 1:
        _print_heading(counted(len(report.bugs), "bug"), "the most harmful first")
        for number, bug in enumerate(report.bugs, 1):
            say(f"  {number}. ", (bug.subject, "cyan"), f"  {bug.rule}")


def _print_suspect(suspect: CheckFinding) -> None:
    say(("  ? ", "bold yellow"), (suspect.subject, "cyan"), (f"  {suspect.rule}", "dim"))
    _print_prose(4, suspect.message)
    lines = [f"{side.label}: {'; '.join(side.lines)}" for side in suspect.compared] + suspect.evidence
    # The last line says why it is no more than a suspect.
    for line in lines if len(lines) <= 3 else [*lines[:2], lines[-1]]:
        _print_prose(4, shorten(line, 160), "dim")
    if way := suspect.command or shorten(", then ".join(suspect.steps), 240):
        say(("    Reproduce: ", "dim"), way)


def _fitted(text: str, indent: int) -> list[str]:
    """Breaks text between words for a terminal. In a pipe it stays one line, which can be searched."""
    room = shutil.get_terminal_size().columns - indent
    if not sys.stdout.isatty() or room < _NARROWEST_COLUMN:
        return [text]
    return wrap(text, room, break_long_words=False, break_on_hyphens=False)


def _print_prose(indent: int, text: str, style: str = "", *, lead: str = "") -> None:
    for index, line in enumerate(_fitted(text, indent + len(lead))):
        say(" " * indent, (" " * len(lead) if index else lead, "blue"), (line, style))


def _print_field(label: str, lines: list[str], style: str = "") -> None:
    for index, line in enumerate(lines):
        say("  ", (("" if index else label).ljust(_LABEL_WIDTH), "dim"), (line, style))


def _print_heading(title: str, aside: str) -> None:
    say("\n", (title, "bold"), (f" ({aside})", "dim"))


def _print_more(count: int, noun: str) -> None:
    if count > 0:
        say((f"  … and {counted(count, f'more {noun}')}", "dim"))
