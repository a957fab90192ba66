"""The rows of the list of findings."""

from typing import NamedTuple

from inspector.audit.findings import Finding, Report
from inspector.audit.reports.places import Places
from inspector.check.report import CheckFinding, ToolCoverage
from inspector.gui import theme
from inspector.gui.check_session import CheckSession
from inspector.gui.theme import Symbol, Tone
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.tree_nodes import TreeNode

TIERS = {
    "bug": Symbol("bug-outline", "bad"),
    "suspect": Symbol("help-circle-outline", "warn"),
    "advice": Symbol("lightbulb-outline", "accent"),
}
_UNEXERCISED = Symbol("circle-off-outline", "muted")
_ACCEPTED = Symbol("check", "faint")
_VERIFIED: dict[str, Tone] = {"repaired": "good", "still there": "bad"}


class Overview(NamedTuple):
    """What the detail says of a row that is no finding."""

    mark: Symbol
    title: str
    about: str
    lines: list[str]


def audit_rows(report: Report, places: Places) -> list[TreeNode]:
    rows = [_row(places.located(each), theme.SEVERITIES[each.severity]) for each in report.findings]
    return rows + [_accepted_row(places.located(each)) for each in report.accepted]


def check_rows(session: CheckSession) -> list[TreeNode]:
    """Advice and the tools that never worked are folded, so that the bugs stand out."""
    rows = [_check_row(each, session) for each in session.findings]
    if session.report is None:
        return rows
    report = session.report.located(session.root)
    lines = [f"{group.rule}: {group.line}" for group in report.advice_by_rule]
    overview = Overview(TIERS["advice"], "Advice", "Nothing is broken, but an agent would do better.", lines)
    rows += _folded(overview, [_row(each, overview.mark) for each in report.advice])
    lines = [f"{', '.join(tools)}: {reason}" for reason, tools in report.unexercised.items()]
    overview = Overview(_UNEXERCISED, "Never exercised", "No call to these tools worked.", lines)
    rows += _folded(overview, [_unexercised_row(tool) for tool in report.tools if not tool.exercised])
    return [*rows, *map(_accepted_row, report.accepted)]


def filtered(rows: list[TreeNode], wanted: str) -> list[TreeNode]:
    """Looks inside the folds too."""
    if not wanted:
        return rows
    unfolded = [each for row in rows for each in (row.make_children() if row.make_children else [row])]
    return [row for row in unfolded if wanted.casefold() in _words_of(row).casefold()]


def _words_of(row: TreeNode) -> str:
    severity = row.subject.severity if isinstance(row.subject, Finding) else ""
    return f"{severity} {row.cells[0].text} {row.cells[0].subtitle}"


def _folded(overview: Overview, rows: list[TreeNode]) -> list[TreeNode]:
    title = [TextRun(overview.title, look="bold"), TextRun(f"{len(rows):,}", "muted", "pill")]
    return [
        TreeNode(overview.title, [Cell(title, overview.mark, overview.about)], lambda: rows, subject=overview)
    ] * bool(rows)


def _row(finding: Finding, mark: Symbol, *remarks: TextRun) -> TreeNode:
    title = [TextRun(finding.tool or "The page", look="bold"), TextRun(finding.rule, "muted", "code")]
    key = finding.rule, finding.tool or finding.message, finding.about
    cell = Cell([*title, *remarks], mark, finding.message)
    return TreeNode(key, [cell], value=finding.model_dump(mode="json"), subject=finding)


def _accepted_row(finding: Finding) -> TreeNode:
    return _row(finding, _ACCEPTED, TextRun("accepted", "muted"))


def _check_row(finding: CheckFinding, session: CheckSession) -> TreeNode:
    mark = TIERS[finding.tier]
    remarks = [TextRun(finding.tier, mark.tone, "pill")]
    verified = session.verifications.get(finding.reproduction or "")
    if verified and verified.outcome in _VERIFIED:
        remarks.append(TextRun(verified.outcome, _VERIFIED[verified.outcome], "pill"))
    return _row(finding, mark, *remarks)


def _unexercised_row(tool: ToolCoverage) -> TreeNode:
    overview = Overview(_UNEXERCISED, tool.name, "No call to this tool worked.", [tool.explanation])
    return TreeNode(
        tool.name, [Cell([TextRun(tool.name, look="bold")], _UNEXERCISED, tool.explanation)], subject=overview
    )
