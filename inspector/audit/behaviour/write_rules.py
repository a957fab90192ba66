"""Rules about changes that a call should not have made."""

from collections.abc import Callable, Iterator

from inspector.analysis.net_changes import net_changes
from inspector.analysis.tool_results import unwrap
from inspector.audit.behaviour import evidence
from inspector.audit.behaviour.evidence import Observed
from inspector.audit.findings import Finding, change_lines
from inspector.audit.words import words
from inspector.model.calls import SOCKET_METHOD, Request
from inspector.model.changes import Change
from inspector.model.text import counted, shorten
from inspector.model.values import Json

_ADMISSIONS = {
    "partial",
    "partially",
    "applied",
    "completed",
    "succeeded",
    "done",
    "step",
    "result",
    "passed",
}


def check_writes(seen: Observed, may_be_the_pages: Callable[[Change], bool]) -> Iterator[Finding]:
    call = seen.call

    def own(changes: list[Change]) -> list[Change]:
        # The server is read after the call, and may have been changed by anyone.
        return [
            change
            for change in changes
            if not may_be_the_pages(change) and (change.segments[0] != "server" or call.requests)
        ]

    whole = net_changes([call.changes, call.late_changes])
    changes = own(whole) if seen.certain and call.outcome != "navigated" else []
    if seen.tool.read_only:
        yield from _false_read_only(seen, evidence.writes(changes))
    elif call.outcome in ("failed", "rejected") and seen.tool.kind == "imperative" and not seen.waited:
        left = [
            each for each in evidence.lasting_writes(changes, call) if not _quotes(each.after, call.error)
        ]
        # Its pending work may be the rollback.
        if left and call.settled and not _admits_partial_work(unwrap(call.result)):
            ending = "threw" if call.outcome == "failed" else "refused"
            yield seen.finding(
                "changed-despite-error",
                f"It {ending} (“{shorten(call.error or '', 80)}”), but changed {_changed_paths(left)}.",
                change_lines(left),
                expect={"outcome": call.outcome} | evidence.expect_unchanged(left),
            )
    if call.outcome == "cancelled" and not call.uncertain:
        late = evidence.lasting_writes(own(call.late_changes), call)
        if late and evidence.lasting_writes(own(whole), call):
            message = f"After it was cancelled, it changed {_changed_paths(late)}."
            yield seen.finding("write-after-cancel", message, change_lines(late))


def _false_read_only(seen: Observed, changes: list[Change]) -> Iterator[Finding]:
    requests = list(filter(evidence.is_writing, seen.call.requests))
    if not changes and not requests:
        return
    did = f"changed {_changed_paths(changes)}" if changes else f"sent {_kind_of(requests[0])}"
    may_have_cached = not requests and seen.call.requests and all(c.segments[0] != "server" for c in changes)
    yield seen.finding(
        "false-read-only",
        f"It claims to be read-only, but {did}.",
        change_lines(changes) + evidence.request_lines(requests),
        severity="warning" if may_have_cached else "error",
        expect=evidence.expect_unchanged(changes),
    )


def _kind_of(request: Request) -> str:
    return "a socket message" if request.method == SOCKET_METHOD else f"a {request.method} request"


def _changed_paths(changes: list[Change]) -> str:
    return changes[0].path + (f" and {counted(len(changes) - 1, 'other value')}" if changes[1:] else "")


def _quotes(value: Json, error: str | None) -> bool:
    reason = (error or "").removeprefix("Error: ")
    return len(reason) > 8 and reason in str(value)


def _admits_partial_work(result: Json) -> bool:
    return isinstance(result, dict) and any(
        value and _ADMISSIONS.intersection(words(key)) for key, value in result.items()
    )
