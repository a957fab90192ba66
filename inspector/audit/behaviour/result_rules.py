"""Rules about how a call ended and what it returned."""

import json
import re
from collections.abc import Iterator

from inspector.audit import rules
from inspector.audit.behaviour.effect import without_ids
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding, place_in
from inspector.audit.schemas import visible_violations
from inspector.model.events import CallEnded
from inspector.model.paths import Segments, format_path, leaves, plain_segments, value_at
from inspector.model.schemas import SchemaCheck
from inspector.model.text import show_value
from inspector.model.values import REDACTED, Json

NO_JSON_FORM = "The result has no JSON form"
# What the JavaScript engine says, and no author would.
_PROGRAMMING_ERROR = re.compile(
    r"Cannot (read|set) propert(y|ies) of|is not (a function|iterable|a constructor)|ReferenceError: "
    r"|Cannot destructure|Cannot convert undefined or null|Maximum call stack|Assignment to constant"
    r"|Invalid (array length|time value|string length)$|Invalid (count value|regular expression):"
    r"|URI malformed$"
    r"|Reduce of empty array|before initialization|digits argument must be|^[\w$]+ is not defined$"
)
_MAYBE_HARMLESS = re.compile(r"(session_?id|cookies?)\W*$", re.IGNORECASE)


def check_answers(evidence: Evidence) -> Iterator[Finding]:
    for calls in evidence.calls.values():
        for seen in calls:
            if seen.ended is not None:
                yield from _ending(seen, seen.ended) if not seen.is_interfered_with else ()
                yield from _result(seen, seen.ended) if seen.outcome in ("completed", "rejected") else ()


def tripped(seen: Observation) -> bool:
    """Libraries catch a throw and return it as a refusal, and some tools put it into an answer."""
    if seen.ok:
        said = [part for part in seen.answer.parts.values() if isinstance(part, str) and len(part) < 200]
        return not seen.answer.carries_data and any(map(_PROGRAMMING_ERROR.search, said))
    return seen.outcome in ("failed", "rejected") and bool(_PROGRAMMING_ERROR.search(seen.error))


def _ending(seen: Observation, ended: CallEnded) -> Iterator[Finding]:
    if seen.outcome == "timeout" and not seen.waited:
        yield seen.finding(
            "tool-hangs", seen.error or "It did not answer.", tier="suspect" if seen.requests else "bug"
        )
    elif seen.outcome == "failed" and seen.error.startswith(NO_JSON_FORM):
        yield seen.finding("result-not-serializable", seen.error)
    elif seen.outcome == "crashed" and "crashed" in seen.error and not seen.overlapped:
        yield seen.finding("tool-crashes", "The tab crashed during the call.", about=seen.name)
    elif seen.violations:
        return
    elif tripped(seen):
        error, source = seen.error or str(seen.result), place_in(ended.stack)
        stack = [line.strip() for line in (ended.stack or "").split("\n")[1:4]]
        finding = seen.finding("tool-crashes", f"Valid input ran into {error}", stack)
        # The line is left out, since a repair elsewhere in the file would move it.
        finding.about = (
            f"{without_ids(error)[:200]}{'' if stack and 'execute' not in stack[0] else f' in {seen.name}'}"
        )
        finding.source = source or finding.source
        # A server that could not be reached is not the page's fault, though it should say so better.
        finding.tier = "suspect" if any(each.error for each in seen.requests) else "bug"
        yield finding
    elif seen.outcome == "failed" and ended.agent_saw:
        evidence = [f"The agent is told: {ended.agent_saw}"]
        message = f"It threw {show_value(seen.error)}."
        yield seen.finding("tool-throws", message, evidence, expect={"outcome": "rejected"})


def _result(seen: Observation, ended: CallEnded) -> Iterator[Finding]:
    result = seen.result
    text = (
        result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, separators=(",", ":"))
    )
    if len(text) > rules.LARGEST_RESULT:
        yield seen.finding("result-too-large", f"It returned {len(text):,} characters.")
    if ended.ms > rules.SLOW_SECONDS * 1000 and not seen.waited:
        yield seen.finding("result-too-slow", f"It took {ended.ms / 1000:.1f} s.")
    if ended.secrets_at:
        yield _secret(seen, result, ended.secrets_at)
    if seen.ok and seen.tool and seen.tool.output_schema is not None and not seen.is_interfered_with:
        check = SchemaCheck(seen.tool.output_schema)
        # The schema may describe the envelope, or what is in it.
        if (broken := visible_violations(check, result)) and visible_violations(check, ended.result):
            is_sure = not seen.violations and (seen.answer.carries_data or seen.answer.affirms)
            message = "Its result breaks its outputSchema."
            yield seen.finding(
                "output-schema-mismatch", message, map(str, broken), tier="bug" if is_sure else "suspect"
            )


def _secret(seen: Observation, result: Json, secrets_at: list[str]) -> Finding:
    marked = [at for at, leaf in leaves(result) if isinstance(leaf, str) and REDACTED in leaf]
    exact = [at for at in map(plain_segments, filter(None, secrets_at)) if at in marked]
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
