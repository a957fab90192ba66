"""Rules about changes that a call should not have made."""

from collections.abc import Iterator

from inspector.analysis.net_changes import net_changes
from inspector.analysis.step_effects import effects_of
from inspector.analysis.writes import is_write
from inspector.audit.behaviour.answers import same_wording, words_in
from inspector.audit.behaviour.effect import ANSWERS, DATA, Effect, Place, Placed, holds, kind_of_place
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.observation import Observation
from inspector.audit.behaviour.repeat import accumulating, repeats, steps_of
from inspector.audit.findings import Finding, change_lines
from inspector.audit.rules import Severity, Tier
from inspector.model.changes import Change
from inspector.model.paths import format_path, leaves
from inspector.model.text import counted, shorten
from inspector.model.values import Json, is_number

# An error that comes this late is a timeout of the tool's own.
GIVES_UP_MS = 2000


def check_writes(evidence: Evidence) -> Iterator[Finding]:
    repeated = {second: first for first, second in repeats(evidence)}
    for calls in evidence.calls.values():
        for seen in calls:
            if seen.read_only and (seen.effect or seen.requests):
                yield from _false_read_only(seen, repeated.get(seen), evidence)
            elif seen.outcome == "cancelled":
                yield from _after_cancel(seen, evidence)
            elif seen.effect and seen.certain and not seen.waited and not seen.is_interfered_with:
                yield from _despite_error(seen, evidence)


def _own_data(seen: Observation, effect: Effect) -> set[Place]:
    """The server is read after the call, and may have been changed by anyone."""
    places = {place for place in effect.values if kind_of_place(place) in DATA and len(place) > 1}
    return {place for place in places if place[0] != "server" or seen.requests}


def _false_read_only(seen: Observation, first: Observation | None, evidence: Evidence) -> Iterator[Finding]:
    effect = evidence.effect_of(seen)
    ambient = {place[1] for place in evidence.ambient if place[0] == "write"}
    sent = [r for r in seen.requests if is_write(r, seen.queries) and r.url.partition("?")[0] not in ambient]
    # A POST that failed may well have been a search.
    sent = [
        each
        for each in sent
        if seen.ok or each.method != "POST" or seen.navigated or seen.outcome == "crashed"
    ]
    places = _own_data(seen, effect) if seen.certain and not seen.navigated else set()
    # What it has just fetched or worked out, and now keeps, is a cache.
    told = {repr(leaf) for _, leaf in leaves([seen.result, [each.response_body for each in seen.requests]])}
    new = [each for each in effect.changes if each.added and isinstance(each.segments[-1], str)]
    cached = [each for each in new if all(repr(leaf) in told for _, leaf in leaves(each.after))]
    places -= Effect.of(seen, cached).values
    if not places and not sent:
        return
    writers = [each for name in evidence.calls for each in evidence.successes(name) if not each.read_only]
    writer = next((each for each in writers if places & each.effect.values), None)
    changes = effect.changes_at(places)
    kinds = set(map(kind_of_place, places))
    severity: Severity = (
        "error" if sent or kinds & {"server"} or any(p[0] == "app" for p in places) else "warning"
    )
    tier: Tier = "suspect" if sent or writer or kinds - {"store", ANSWERS} else "advice"
    rests_on = []
    if any(each.method in ("PUT", "PATCH", "DELETE") for each in sent):
        tier = "bug"
    elif first is not None and accumulating(first, seen, evidence) and writer:
        tier, rests_on = "bug", [first, writer]
    elif writer and "storage" in kinds and not _only_keeps_its_input(seen, effect, places):
        tier, rests_on = "bug", [writer]
    elif sent and not places and seen.answer.carries_data:
        # A search is often a POST.
        severity, tier = "warning", "advice"
    did = f"changed {_paths(changes)}" if changes else f"sent a {sent[0].method} request"
    yield seen.finding(
        "false-read-only",
        f"It claims to be read-only, but {did}.",
        [*change_lines(changes), *map(str, sent)],
        severity="error" if tier == "bug" else severity,
        tier=tier,
        rests_on=rests_on,
        expect=_expect_unchanged(changes),
    )


def _only_keeps_its_input(seen: Observation, effect: Effect, places: set[Place]) -> bool:
    """The last search, or the open tab, is how the page looks and not what it holds."""
    gained = [each.value for each in effect.gained if each.place in places]
    return bool(gained) and all(any(holds(value, given) for given in seen.given.values()) for value in gained)


def _despite_error(seen: Observation, evidence: Evidence) -> Iterator[Finding]:
    if seen.tool is None or seen.tool.kind != "imperative" or not _has_failed(seen, evidence):
        return
    # It may say which part was done, or undo it yet.
    if seen.unfinished or any(_counts(part, seen.effect) for part in seen.answer.parts.values()):
        return
    effect = _without_its_report(seen, evidence.effect_of(seen))
    successes = evidence.successes(seen.name)
    control = next((each for each in successes if _shared(effect, each, seen)), None)
    data = _own_data(seen, effect)
    tier: Tier = "suspect"
    if control is not None:
        shared = _shared(effect, control, seen)
        # The value that was refused stands where an accepted one does.
        landed = {place for place, value in effect.gained if place in shared and _is_given(value, seen)}
        landed -= {place for place, value in effect.lost if value == ""}
        is_whole = effect.values >= evidence.effect_of(control).values
        places, tier = shared & data or landed or (shared if is_whole else set()), "bug"
        # A count of attempts rises with a wrong guess too.
        tier = "suspect" if all(steps_of(effect).get(place) == 1 for place in places) else tier
        # An agent seldom sends a value of the wrong type.
        tier = "suspect" if any("is not of type" in each.message for each in seen.violations) else tier
    elif successes or seen.violations:
        return
    elif seen.ended and seen.ended.ms > GIVES_UP_MS and len(effect.values) > 2:
        # It did its work, and then gave up waiting for a sign of that.
        places = effect.values
    else:
        # With no success to compare, a new text may be a message. A number that moved is not.
        places = data - {
            p for p, value in effect.gained if not is_number(value) and not _is_given(value, seen)
        }
    if changes := effect.changes_at(places):
        ending = "threw" if seen.outcome == "failed" else "refused"
        yield seen.finding(
            "changed-despite-error",
            f"It {ending} (“{shorten(seen.error or str(seen.result), 80)}”), but changed {_paths(changes)}.",
            [] if control else change_lines(changes),
            compared=[each.side(*evidence.done_by(each)) for each in (control, seen)] if control else [],
            rests_on=filter(None, [control]),
            tier=tier,
            expect={"outcome": seen.outcome} | _expect_unchanged(changes),
        )


def _has_failed(seen: Observation, evidence: Evidence) -> bool:
    if not seen.ok:
        return seen.outcome in ("failed", "rejected")
    return seen.answer.denies and not seen.answer.carries_data and _others_affirm(seen, evidence)


def _without_its_report(seen: Observation, effect: Effect) -> Effect:
    """Leaves out where it put its own error message, and the rest of that entry."""
    said = words_in(seen.error or str(seen.result))
    texts = (
        (place, words_in(value))
        for place, value in effect.gained
        if isinstance(value, str) and not _is_given(value, seen)
    )
    reports = {place for place, words in texts if words and words <= said}
    entries = {place[:-1] for place in reports if len(place) > 2 and place[0] != "ui"}
    return effect.without(reports | {place for place in effect.values if place[:-1] in entries})


def _counts(part: Json, effect: Effect) -> bool:
    size = len(part) if isinstance(part, list) else part
    return is_number(size) and 0 < size <= len(effect.changes)


def _others_affirm(seen: Observation, evidence: Evidence) -> bool:
    """A toggle answers false half of the time, in an answer that is otherwise the same."""
    successes = [each for each in evidence.calls[seen.name] if each.ok and each.answer.affirms]
    return any(seen.answer.parts.keys() - each.answer.parts.keys() for each in successes)


def _is_given(value: Json, seen: Observation) -> bool:
    return any(holds(value, given) and holds(given, value) for given in seen.given.values())


def _shared(effect: Effect, success: Observation, seen: Observation) -> set[Place]:
    """Returns the places that it changed in the way that a success does."""

    def is_alike(ours: Placed, theirs: Placed) -> bool:
        if ours.place != theirs.place or type(ours.value) is not type(theirs.value):
            return False
        if isinstance(ours.value, str):
            mine, its = (
                words_in(ours.value, seen.answer.echoes),
                words_in(theirs.value, success.answer.echoes),
            )
            return mine == its or (bool(mine) and same_wording(mine, its))
        return is_number(ours.value) or bool(ours.value == theirs.value)

    theirs = success.effect
    gained = {
        each.place
        for each in effect.gained[:200]
        if any(is_alike(each, other) for other in theirs.gained[:200])
    }
    only_lost = {each.place for each in effect.lost} - {each.place for each in effect.gained}
    return gained | (only_lost & {each.place for each in theirs.lost})


def _after_cancel(seen: Observation, evidence: Evidence) -> Iterator[Finding]:
    if seen.ended is None or seen.effects.uncertain:
        return
    late = effects_of(seen.happened[seen.happened.index(seen.ended) :], seen.muted).changes
    # Undoing its work, and lowering a flag that it had raised, leave nothing behind.
    left = {change.segments for change in net_changes([seen.changes])}
    late = [
        change
        for change in late
        if any(
            at[: len(change.segments)] == change.segments or change.segments[: len(at)] == at for at in left
        )
    ]
    effect = Effect.of(seen, late).without(evidence.ambient)
    places = _own_data(seen, effect) - {
        p
        for p, v in effect.gained
        if isinstance(v, bool | None) or (isinstance(v, str) and not _is_given(v, seen))
    }
    if changes := effect.changes_at(places):
        message = f"After it was cancelled, it changed {_paths(changes)}."
        yield seen.finding("write-after-cancel", message, change_lines(changes), tier="suspect")


def _paths(changes: list[Change]) -> str:
    return changes[0].path + (f" and {counted(len(changes) - 1, 'other value')}" if changes[1:] else "")


def _expect_unchanged(changes: list[Change]) -> dict[str, Json]:
    """Names what holds an added or a removed value, since that is there both before and after."""
    paths = [
        format_path(c.segments[:-1] if c.resizes else c.segments) for c in changes if c.segments[0] != ANSWERS
    ]
    return {"unchanged": list(dict.fromkeys(paths))[:5]} if paths else {}
