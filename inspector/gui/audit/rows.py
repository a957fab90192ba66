"""The rows of the list of findings."""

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
UNEXERCISED = Symbol("circle-off-outline", "muted")
_ACCEPTED = Symbol("check", "faint")
_VERIFIED: dict[str, Tone] = {"repaired": "good", "still there": "bad"}


def audit_rows(report: Report, places: Places) -> list[TreeNode]:
    rows = [_row(places.located(each), theme.SEVERITIES[each.severity]) for each in report.findings]
    return rows + [_accepted_row(places.located(each)) for each in report.accepted]


def check_rows(session: CheckSession) -> list[TreeNode]:
    rows = [_check_row(each, session) for each in session.findings]
    if session.report is not None:
        report = session.report.located(session.root)
        rows += [_unexercised_row(tool) for tool in report.tools if not tool.exercised]
        rows += map(_accepted_row, report.accepted)
    return rows


def matches(row: TreeNode, wanted: str) -> bool:
    severity = row.subject.severity if isinstance(row.subject, Finding) else ""
    return wanted.casefold() in f"{severity} {row.cells[0].text} {row.cells[0].subtitle}".casefold()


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
    title = [TextRun(tool.name, look="bold"), TextRun("never exercised", "muted", "pill")]
    return TreeNode(tool.name, [Cell(title, UNEXERCISED, tool.explanation)], subject=tool)
