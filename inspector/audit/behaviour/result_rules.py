"""Rules about how a call ended and what it returned."""

import json
import re
from collections.abc import Iterator

from inspector.analysis.tool_results import unwrap
from inspector.audit import rules
from inspector.audit.behaviour.evidence import Observed, expect_unchanged, is_writing, lasting_writes
from inspector.audit.findings import Finding, change_lines
from inspector.model.paths import Segments, format_path, leaves, plain_segments, value_at
from inspector.model.schemas import SchemaCheck, Violation
from inspector.model.text import show_value
from inspector.model.values import REDACTED, Json

_NO_JSON_FORM = "The result has no JSON form"
# What the JavaScript engine says, and no author would.
_PROGRAMMING_ERROR = re.compile(
    r"Cannot (read|set) propert(y|ies) of|is not (a function|iterable|a constructor)|ReferenceError: "
    r"|Cannot destructure|Cannot convert undefined or null|Maximum call stack|Assignment to constant"
    r"|Invalid (array length|time value|count value|string length|regular expression)|URI malformed"
    r"|Reduce of empty array|before initialization|digits argument must be"
)
_MAYBE_HARMLESS = re.compile(r"(session_?id|cookies?)\W*$", re.IGNORECASE)


def visible_violations(check: SchemaCheck, value: Json) -> list[Violation]:
    """Returns the schema violations that the redaction marker cannot have caused."""
    return [
        each
        for each in check.violations(value)
        if REDACTED not in str(value_at(value, each.segments))
        or each.message.endswith("is a required property")
    ]


def check_answer(seen: Observed) -> Iterator[Finding]:
    call = seen.call
    if call.outcome == "timeout" and not seen.waited:
        yield seen.finding("tool-hangs", call.error or "It did not answer.")
    elif call.outcome == "failed" and (call.error or "").startswith(_NO_JSON_FORM):
        yield seen.finding("result-not-serializable", call.error or "")
    elif call.outcome == "crashed" and "crashed" in (call.error or "") and not seen.overlapped:
        yield seen.finding("tool-crashes", "The tab crashed during the call.")
    elif seen.violations:
        yield from _invalid_input(seen)
    elif _tripped(seen):
        stack = [line.strip() for line in (call.stack or "").split("\n")[1:4]]
        yield seen.finding("tool-crashes", f"Valid input ran into {call.error}", stack)
    elif call.outcome == "failed" and call.agent_saw:
        yield seen.finding(
            "tool-throws",
            f"It threw {show_value(call.error)}.",
            [f"The agent is told: {call.agent_saw}"],
            expect={"outcome": "rejected"},
        )
    if call.outcome in ("completed", "rejected"):
        yield from _result(seen)


def _tripped(seen: Observed) -> bool:
    # Libraries catch a throw and return it as a refusal.
    return seen.call.outcome in ("failed", "rejected") and bool(
        _PROGRAMMING_ERROR.search(seen.call.error or "")
    )


def _invalid_input(seen: Observed) -> Iterator[Finding]:
    call, broken = seen.call, [str(violation) for violation in seen.violations]
    expect = {"outcome": "rejected"}
    if _tripped(seen):
        message = f"It did not check its input, and ran into {call.error}"
        yield seen.finding("schema-not-enforced", message, broken, severity="warning", expect=expect)
    elif call.outcome == "completed":
        changes = lasting_writes(call.changes, call) if seen.certain else []
        sent = any(is_writing(each) and 0 < (each.status or 0) < 400 for each in call.requests)
        yield seen.finding(
            "schema-not-enforced",
            f"It took input that breaks its schema{', and acted on it' if changes or sent else ''}.",
            broken + change_lines(changes),
            severity="error" if changes or sent else "warning",
            expect=expect | expect_unchanged(changes),
        )


def _result(seen: Observed) -> Iterator[Finding]:
    call, result = seen.call, unwrap(seen.call.result)
    size = len(
        result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, separators=(",", ":"))
    )
    if size > rules.LARGEST_RESULT:
        yield seen.finding("result-too-large", f"It returned {size:,} characters.")
    if (call.ms or 0) > rules.SLOW_SECONDS * 1000 and not seen.waited:
        yield seen.finding("result-too-slow", f"It took {(call.ms or 0) / 1000:.1f} s.")
    if seen.secrets_at:
        yield _secret(seen, result)
    if call.outcome == "completed" and seen.tool.output_schema is not None:
        check = SchemaCheck(seen.tool.output_schema)
        # The schema may describe the envelope, or what is in it.
        if (broken := visible_violations(check, result)) and visible_violations(check, call.result):
            yield seen.finding(
                "output-schema-mismatch", "Its result breaks its outputSchema.", map(str, broken)
            )


def _secret(seen: Observed, result: Json) -> Finding:
    marked = [at for at, leaf in leaves(result) if isinstance(leaf, str) and REDACTED in leaf]
    exact = [at for at in map(plain_segments, filter(None, seen.secrets_at)) if at in marked]
    places: list[Segments] = exact or marked
    absent: Json = {"$absent": True}
    # Only a key of its own can be expected to go.
    keyed = next(
        (
            at
            for at in places
            if at and all(isinstance(key, str) for key in at) and value_at(result, at) == REDACTED
        ),
        (),
    )
    for key in reversed(keyed):
        absent = {key: absent}
    harmless = bool(places) and all(at and _MAYBE_HARMLESS.search(str(at[-1])) for at in places)
    return seen.finding(
        "secret-in-result",
        "Its result hands the agent a secret.",
        [f"{format_path(('result', *at))}: {show_value(value_at(result, at), 120)}" for at in places],
        severity="warning" if harmless else "error",
        expect={"result": absent} if keyed else {},
    )
