"""The words for all that a step did besides its net changes. Every view takes them from here."""

from collections import Counter
from typing import Literal, NamedTuple, TypeAlias

from inspector.analysis.change_ranking import Rank, rank_of
from inspector.model.calls import Call, ConsoleLevel, Request, StepReport
from inspector.model.changes import Change
from inspector.model.paths import Segments
from inspector.model.steps import Step
from inspector.model.text import counted, printable, shorten, show_value

Concern: TypeAlias = Literal["bad", "warn", "plain"]

LATE = "Late, after the wait had ended"
INTERIM = "Went and came back"
UNCERTAIN = "Something else was going on at the same time, and may have caused some of this."
UNSETTLED = "The page was still busy when the wait ended."
CONCERNS: dict[ConsoleLevel, Concern] = {"error": "bad", "warning": "warn"}
_LONGEST_TEXT = 1000
_MOST_FRAMES = 3


class Remark(NamedTuple):
    label: str
    text: str
    concern: Concern = "plain"


class Badge(NamedTuple):
    """Stands beside an outcome that would otherwise read as all being well."""

    text: str
    concern: Concern


def error_count(report: StepReport) -> int:
    logged = sum(line.level == "error" for line in report.console)
    return len(report.page_errors) + logged + sum(request.failed for request in report.requests)


def errors_in_all(count: int) -> str:
    return f"{counted(count, 'error')} in the page"


def badges(errors: int, *, busy: bool = False) -> list[Badge]:
    found = [Badge(counted(errors, "error"), "bad")] if errors else []
    return found + ([Badge("unsettled", "warn")] if busy else [])


def badges_of_report(report: StepReport) -> list[Badge]:
    return badges(error_count(report), busy=not report.settled)


def badges_of_step(step: Step) -> list[Badge]:
    """Reads no events. A step that is nothing but an error has `failed` already."""
    is_the_error = step.kind in ("console", "request") and step.problems == 1
    return badges(0 if is_the_error else step.problems, busy=step.unfinished)


def without_changes(report: StepReport) -> str:
    """Says what an empty list of changes means, which is "no change" only if the step was seen to its end."""
    if not report.settled or report.late_changes:
        return "Nothing had changed when the wait ended."
    if isinstance(report, Call) and report.outcome in ("running", "waiting"):
        return "No change yet."
    return "No lasting change." if report.interim else "No change in the state that is watched."


def pending_work(report: StepReport) -> str:
    return _tidy(", ".join(_times(text, count) for text, count in Counter(report.pending).items())) or "work"


def remarks_on(report: StepReport, most: int = 10) -> list[Remark]:
    """Lists at most so many of each kind. What went wrong is the last to be left out."""
    errors = [
        Remark("uncaught", _with_frames(each.message, each.stack), "bad") for each in report.page_errors
    ]
    requests = [request_remark(request) for request in report.requests]
    console = [
        Remark("console", f"{line.level}: {_tidy(line.text)}", CONCERNS.get(line.level, "plain"))
        for line in report.console
    ]
    remarks = [each for kind in (errors, requests, console) for each in _at_most(kind, most)]
    return remarks + ([] if report.settled else [Remark("pending", pending_work(report), "warn")])


def request_remark(request: Request) -> Remark:
    # The outcome is at the end, and has to outlast a long URL.
    brief = request.model_copy(update={"url": shorten(request.url, 200)})
    return Remark("request", _tidy(str(brief)), "bad" if request.failed else "plain")


def tool_remarks(report: StepReport) -> list[Remark]:
    signed = (("+", report.tools_added), ("−", report.tools_removed), ("~", report.tools_changed))
    names = [sign + name for sign, names in signed for name in names]
    return [Remark("tools", _tidy(" ".join(names)))] if names else []


def interim_remarks(report: StepReport) -> list[Remark]:
    """Chains each value's changes between one request and the next, under its path."""
    changes = [each for each in report.interim if isinstance(each, Change)]
    only_bookkeeping = all(rank_of(change) == Rank.BOOKKEEPING for change in changes)
    entries: list[Request | list[Change]] = []
    chains: dict[Segments, list[Change]] = {}
    for each in report.interim if changes else []:
        if isinstance(each, Request):
            entries.append(each)
            chains = {}
        elif only_bookkeeping or rank_of(each) != Rank.BOOKKEEPING:
            if each.segments not in chains:
                entries.append(chains.setdefault(each.segments, []))
            chains[each.segments].append(each)
    return [request_remark(each) if isinstance(each, Request) else _chain(each) for each in entries]


def _chain(changes: list[Change]) -> Remark:
    values = [changes[0].before, *(change.after for change in changes)]
    return Remark(printable(changes[0].path), _tidy(" → ".join(show_value(value, 50) for value in values)))


def _at_most(remarks: list[Remark], most: int) -> list[Remark]:
    counts = Counter(remarks)
    kept = set(sorted(counts, key=lambda each: ("bad", "warn", "plain").index(each.concern))[:most])
    shown = [each._replace(text=_times(each.text, count)) for each, count in counts.items() if each in kept]
    more = sum(count for each, count in counts.items() if each not in kept)
    return shown + ([Remark(remarks[0].label, f"… and {more:,} more")] if more else [])


def _times(text: str, count: int) -> str:
    return text if count == 1 else f"{text} (×{count:,})"


def _with_frames(message: str, stack: str | None) -> str:
    frames = [line.strip() for line in (stack or "").splitlines() if line.startswith("    at ")]
    return "\n  ".join(map(_tidy, [message, *frames[:_MOST_FRAMES]]))


def _tidy(text: str) -> str:
    return printable(shorten(text, _LONGEST_TEXT))
