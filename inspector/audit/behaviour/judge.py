"""Applies every behaviour rule to a set of observations, and folds the findings that have one cause."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from inspector.audit.behaviour.arguments import check_arguments
from inspector.audit.behaviour.broken_input import check_broken_input
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.failed_request import check_failed_requests
from inspector.audit.behaviour.health import check_health
from inspector.audit.behaviour.idle_tools import check_idle_tools
from inspector.audit.behaviour.invented_value import check_invented_values
from inspector.audit.behaviour.offer import check_offers
from inspector.audit.behaviour.refusals import check_refusals
from inspector.audit.behaviour.reload import check_reloads
from inspector.audit.behaviour.repeat import check_repeats
from inspector.audit.behaviour.result_rules import check_answers
from inspector.audit.behaviour.stale_values import check_stale_values
from inspector.audit.behaviour.unmoved import check_unmoved
from inspector.audit.behaviour.write_rules import check_writes
from inspector.audit.behaviour.wrong_item import check_items
from inspector.audit.findings import Finding, size_of
from inspector.audit.rules import HARM, SEVERITIES, TIERS

_CHECKS = (
    check_health,
    check_answers,
    check_invented_values,
    check_broken_input,
    check_failed_requests,
    check_reloads,
    check_stale_values,
    check_unmoved,
    check_repeats,
    check_offers,
    check_arguments,
    check_items,
    check_refusals,
    check_idle_tools,
    check_writes,
)
# Many tools can run into one faulty line, and many calls can leave one element behind.
_ONE_FOR_ALL_TOOLS = ("page-error", "tool-crashes", "stale-answer")
# These are told apart by what they are about. Any other rule reports each tool once.
_ONE_FOR_EACH_CAUSE = ("page-error", "tool-crashes", "false-success", "schema-refuses-own-value")


def judge(evidence: Evidence) -> Iterator[Finding]:
    for check in _CHECKS:
        yield from check(evidence)


def cause_of(finding: Finding) -> tuple[str, str | None, str]:
    if finding.rule in _ONE_FOR_ALL_TOOLS:
        return finding.rule, None, finding.about
    return finding.rule, finding.tool, finding.about if finding.rule in _ONE_FOR_EACH_CAUSE else ""


def rank(finding: Finding) -> tuple[int, int, int, tuple[int, float], int]:
    """The gravest case with the smallest input comes first."""
    tier, severity = TIERS.index(finding.tier), SEVERITIES.index(finding.severity)
    return tier, severity, len(finding.cites) + finding.depth, size_of(finding.args), finding.step or 0


def folded(findings: Iterable[Finding]) -> list[Finding]:
    groups: dict[tuple[str, str | None, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[cause_of(finding)].append(finding)
    best = [min(group, key=rank).model_copy(update={"occurrences": len(group)}) for group in groups.values()]
    best.sort(key=lambda each: (rank(each)[0], HARM.get(each.rule, len(HARM))))
    # A call that breaks the page also fails to do its work. That is one fault.
    guilty: dict[tuple[int, int], Finding] = {}
    for finding in best:
        if finding.cites and finding.rule in HARM and finding.tool:
            guilty.setdefault(finding.cites[0], finding)
    return [
        each
        for each in best
        if not each.cites or each.rule not in HARM or guilty.get(each.cites[0], each) is each
    ]
