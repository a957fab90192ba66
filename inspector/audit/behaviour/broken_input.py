"""What input that breaks a tool's schema does to the page."""

from collections.abc import Iterator

from inspector.audit.behaviour.effect import DATA, KEPT, holds
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.health import harm_of
from inspector.audit.behaviour.observation import Observation
from inspector.audit.behaviour.result_rules import tripped
from inspector.audit.findings import Finding, Side
from inspector.audit.rules import Severity, Tier
from inspector.model.paths import value_at
from inspector.model.values import MISSING, is_number

_RULE = "schema-not-enforced"


def check_broken_input(evidence: Evidence) -> Iterator[Finding]:
    for calls in evidence.calls.values():
        for seen in calls:
            if seen.violations and seen.outcome in (
                "completed",
                "navigated",
                "failed",
                "rejected",
                "timeout",
            ):
                yield from filter(None, [_verdict(seen, evidence)])


def _verdict(seen: Observation, evidence: Evidence) -> Finding | None:
    broken = [str(violation) for violation in seen.violations]

    def finding(
        message: str, severity: Severity, tier: Tier, *lines: str, sides: list[Side] | None = None
    ) -> Finding:
        return seen.finding(
            _RULE,
            message,
            [*broken, *lines],
            severity=severity,
            tier=tier,
            compared=sides or [],
            rests_on=rests_on,
        )

    control = evidence.claims_success(seen)
    rests_on = [control] if control else []
    effect = evidence.effect_of(seen)
    accepted = seen.ok and (control is not None or not _looks_refused(seen, evidence))
    is_judged = seen.certain and not seen.is_interfered_with
    harm = harm_of(seen, evidence) if is_judged else None
    if harm is None and is_judged and accepted and (later := seen.following) and not later.violations:
        # What was stored may break the page only when it is drawn again.
        while later is not None and later.is_reading:
            later = later.following
        if later is not None and later.kind == "reload" and (harm := harm_of(later, evidence)):
            harm, rests_on = harm._replace(clause=f"once reloaded, {harm.clause}"), [later]
    if harm is not None and (harm.rule != "garbage-on-screen" or accepted or (not seen.ok and tripped(seen))):
        found = finding(
            f"It takes input that breaks its schema, and {harm.clause}.", "error", "bug", *harm.evidence
        )
        found.source = harm.source or found.source
        return found
    if tripped(seen):
        return finding(f"It did not check its input, and ran into {seen.error}", "warning", "advice")
    if not accepted:
        return None
    done = evidence.done_by(seen)
    if not (effect and seen.certain):
        if control is None or seen.read_only or not _is_out_of_bounds(seen) or not seen.seen_whole:
            return None if seen.read_only or control is None else finding(_TOOK, "info", "advice", *done)
        if control.route != seen.route or effect:
            return finding(_TOOK, "info", "advice", *done)
        message = (
            "Given a value that its schema forbids, it answers as if it had worked, but changes nothing."
        )
        return finding(
            message, "warning", "suspect", sides=[control.side(*evidence.done_by(control)), seen.side()]
        )
    wrong = [value_at(seen.args, violation.segments) for violation in seen.violations]
    kept = [each for each in effect.gained if any(v is not MISSING and holds(each.value, v) for v in wrong)]
    kinds = {each.kind for each in kept}
    sent = (
        any(0 < (each.status or 0) < 400 and not each.stubbed for each in seen.requests)
        and "write" in effect.kinds
    )
    acted = bool(effect.kinds & (DATA - {"write"}) or sent)
    if _is_out_of_bounds(seen) and not seen.read_only:
        is_number_kept = any(map(is_number, wrong)) and (
            kinds & {*DATA, "screen"} or _goes_negative(seen, evidence)
        )
        if kinds & {*KEPT, "answers"} or is_number_kept:
            return finding("It keeps a value that its own schema forbids.", "error", "bug", *done)
        if kept or sent:
            return finding(
                "It acts on a value that its own schema forbids.",
                "error" if acted else "warning",
                "suspect",
                *done,
            )
    if seen.read_only:
        return None
    return finding(
        "It took input that breaks its schema, and acted on it.",
        "error" if acted else "info",
        "advice",
        *done,
    )


_TOOK = "It took input that breaks its schema, and answered as if it had worked."


def _looks_refused(seen: Observation, evidence: Evidence) -> bool:
    """A refusal may show itself on screen, but it leaves the data alone and does not do what a success does."""
    effect = evidence.effect_of(seen)
    if seen.answer.affirms or effect.kinds & (DATA - {"store"}):
        return False
    successes = evidence.successes(seen.name)
    if seen.answer.denies or not effect:
        return True
    if successes:
        return all(evidence.likeness(seen, each) == "different" for each in successes)
    return "store" not in effect.kinds


def _is_out_of_bounds(seen: Observation) -> bool:
    """The value has the right type, so an agent could well send it."""
    said = " ".join(violation.message for violation in seen.violations)
    return "is not of type" not in said and any(
        sign in said
        for sign in ("the minimum of", "the maximum of", "is not one of", "is not valid under any")
    )


def _goes_negative(seen: Observation, evidence: Evidence) -> bool:
    gained = evidence.effect_of(seen).gained
    return any(is_number(value) and value < 0 for _, value in gained)
