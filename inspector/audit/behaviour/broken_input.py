"""What input that breaks a tool's schema does to the page."""

from collections.abc import Iterable, Iterator

from inspector.audit.behaviour.effect import ANSWERS, DATA, KEPT, holds
from inspector.audit.behaviour.evidence import Evidence, likeness
from inspector.audit.behaviour.health import harm_of
from inspector.audit.behaviour.observation import Observation
from inspector.audit.behaviour.result_rules import tripped
from inspector.audit.findings import Finding
from inspector.audit.rules import Severity, Tier
from inspector.model.paths import value_at
from inspector.model.values import MISSING, is_number


def check_broken_input(evidence: Evidence) -> Iterator[Finding]:
    for calls in evidence.calls.values():
        for seen in calls:
            if seen.violations and seen.outcome not in ("cancelled", "crashed"):
                yield from filter(None, [_BrokenCall(seen, evidence).verdict()])


class _BrokenCall:
    def __init__(self, seen: Observation, evidence: Evidence) -> None:
        self._seen, self._evidence, self._effect = seen, evidence, evidence.effect_of(seen)
        self._control = evidence.claims_success(seen)
        self._is_accepted = seen.ok and (self._control is not None or not _looks_refused(seen, evidence))
        self._rests_on = list(filter(None, [self._control]))

    def verdict(self) -> Finding | None:
        seen = self._seen
        if found := self._harm():
            return found
        if tripped(seen):
            return self._finding(
                f"It did not check its input, and ran into {seen.error}", "warning", "advice"
            )
        if not self._is_accepted or seen.read_only:
            return None
        return self._acted() if self._effect and seen.certain else self._only_answered()

    def _harm(self) -> Finding | None:
        seen, later = self._seen, self._seen.following
        if not seen.certain or seen.is_interfered_with:
            return None
        while later is not None and later.is_reading:
            later = later.following
        harm, when = harm_of(seen, self._evidence), ""
        if harm is None and self._is_accepted and later is not None and later.kind == "reload":
            # What was stored may break the page only when it is drawn again.
            harm, when = harm_of(later, self._evidence), "once reloaded, "
            self._rests_on += [later] if harm else []
        # A refusal may quote what it was not given.
        if harm is None or (harm.rule == "garbage-on-screen" and not (self._is_accepted or tripped(seen))):
            return None
        message = f"It takes input that breaks its schema, and {when}{harm.clause}."
        found = self._finding(message, "error", "bug", harm.evidence)
        found.source = harm.source or found.source
        return found

    def _only_answered(self) -> Finding | None:
        seen, control = self._seen, self._control
        if control is None:
            return None
        if not (_is_out_of_bounds(seen) and seen.seen_whole and control.route == seen.route):
            return self._finding(
                "It took input that breaks its schema, as if nothing were wrong.", "info", "advice"
            )
        message = "Given a value that its schema forbids, it answers as if it had worked, but does nothing."
        found = self._finding(message, "warning", "suspect")
        found.compared = [each.side(*self._evidence.done_by(each)) for each in (control, seen)]
        return found

    def _acted(self) -> Finding:
        seen, effect, done = self._seen, self._effect, self._evidence.done_by(self._seen)
        wrong = [value_at(seen.args, violation.segments) for violation in seen.violations]
        kept = [
            each for each in effect.gained if any(v is not MISSING and holds(each.value, v) for v in wrong)
        ]
        kinds = {each.kind for each in kept}
        is_sent = "write" in effect.kinds and any(not (r.failed or r.stubbed) for r in seen.requests)
        changed_data = is_sent or bool(effect.kinds & (DATA - {"write"}))
        if _is_out_of_bounds(seen):
            goes_negative = any(is_number(value) and value < 0 for _, value in effect.gained)
            is_number_kept = any(map(is_number, wrong)) and (kinds & {*DATA, "screen"} or goes_negative)
            if kinds & {*KEPT, ANSWERS} or is_number_kept:
                return self._finding("It keeps a value that its own schema forbids.", "error", "bug", done)
            if kept or is_sent:
                message = "It acts on a value that its own schema forbids."
                return self._finding(message, "error" if changed_data else "warning", "suspect", done)
        message = "It took input that breaks its schema, and acted on it."
        return self._finding(message, "error" if changed_data else "info", "advice", done)

    def _finding(self, message: str, severity: Severity, tier: Tier, lines: Iterable[str] = ()) -> Finding:
        seen = self._seen
        return seen.finding(
            "schema-not-enforced",
            message,
            [*map(str, seen.violations), *lines],
            severity=severity,
            tier=tier,
            rests_on=self._rests_on,
        )


def _looks_refused(seen: Observation, evidence: Evidence) -> bool:
    """A refusal may show itself on screen, but it leaves the data alone."""
    effect = evidence.effect_of(seen)
    if seen.answer.affirms or effect.kinds & (DATA - {"store"}):
        return False
    successes = evidence.successes(seen.name)
    if seen.answer.denies or not effect:
        return True
    if successes:
        return all(likeness(seen, each) == "different" for each in successes)
    return "store" not in effect.kinds


def _is_out_of_bounds(seen: Observation) -> bool:
    """The value has the right type, so an agent could well send it."""
    said = " ".join(violation.message for violation in seen.violations)
    return "is not of type" not in said and any(
        sign in said
        for sign in ("the minimum of", "the maximum of", "is not one of", "is not valid under any")
    )
