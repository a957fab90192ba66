"""Tools that answer, and are never seen to do anything or never work at all."""

import re
from collections.abc import Iterator

from inspector.audit.behaviour.effect import ANSWERS, holds
from inspector.audit.behaviour.evidence import Evidence, varied
from inspector.audit.behaviour.observation import Observation
from inspector.audit.behaviour.result_rules import NO_JSON_FORM, tripped
from inspector.audit.behaviour.write_rules import GIVES_UP_MS
from inspector.audit.findings import Finding
from inspector.audit.rules import Severity
from inspector.audit.schemas import choices, parameters
from inspector.audit.words import intent_of, nouns_of, words
from inspector.model.events import Transition
from inspector.model.paths import Segments, leaves
from inspector.model.roots import roots_of
from inspector.model.text import shorten
from inspector.model.values import REDACTED, Json

_ABOUT = "no effect"
_MOST_PLACES = 5000


def check_idle_tools(evidence: Evidence) -> Iterator[Finding]:
    for calls in evidence.calls.values():
        valid = [each for each in calls if not each.violations and not each.is_interfered_with]
        if not valid:
            continue
        if all(not each.ok for each in valid):
            yield from _never_works(valid)
        elif not valid[0].read_only and not any(each.ok and evidence.effect_of(each) for each in calls):
            yield from _does_nothing(varied(valid), evidence)


def _does_nothing(calls: list[Observation], evidence: Evidence) -> Iterator[Finding]:
    claims = [each for each in calls if each.ok and each.seen_whole and not each.effect.fetched]
    # A toast that has come and gone may be all that the tool is for.
    claims = [each for each in claims if not evidence.refuses(each) and not _showed_something(each)]
    reader = next((each[0] for each in evidence.calls.values() if each[0].read_only), None)
    # Another tool has shown that this page's effects can be seen.
    has_witness = any(map(evidence.successes, evidence.calls))
    bare = [each for each in claims if each.answer.affirms and not each.answer.carries_data and each.args]
    # Two different values cannot both be set already. The site marks its read tools, and not this one.
    pairs = ((a, b) for a in bare for b in bare if a.args != b.args and a.route == b.route and reader)
    pair = next(pairs, None)
    owed = next((each for each in claims if _name_promises_a_change(each, claims)), None)
    if (seen := owed or (pair[0] if pair else None)) is None:
        return
    has_store = any(root in seen.before for root in roots_of("store", "server"))
    is_sure = pair is not None and has_store and all(map(_had_something_to_do, pair))
    if not (owed or is_sure or has_witness):
        return
    # A name can raise the finding's severity, but never makes it a bug.
    is_in_sight = has_store or any(_places_named_after(seen, "storage"))
    severity: Severity = "warning" if has_witness or any(_places_named_after(seen, "ui")) else "info"
    yield (pair[0] if pair and is_sure else seen).finding(
        "false-success",
        "It answers as if it had worked, but changes nothing that can be seen, and sends nothing.",
        [*seen.side().lines, f"watched: {', '.join(seen.before)}"],
        about=_ABOUT,
        rests_on=[*pair, *filter(None, [reader])] if pair else [],
        tier="bug" if is_sure else "suspect",
        severity="error" if is_sure or (owed and is_in_sight) else severity,
    )


def _showed_something(seen: Observation) -> bool:
    changes = (c for each in seen.happened if isinstance(each, Transition) for c in each.changes)
    return not seen.changes and any(change.segments not in seen.noise for change in changes)


def _had_something_to_do(seen: Observation) -> bool:
    """Two values can both be absent from a list, and then there was nothing to remove."""
    return intent_of(seen.name) != "remove" or _holds_its_argument(seen)


def _name_promises_a_change(seen: Observation, claims: list[Observation]) -> bool:
    name, given = seen.name.partition(" ")[0], list(seen.given.values())
    intent, values = intent_of(name), [value for value in given if not isinstance(value, bool)]
    said = [part for part in seen.answer.parts.values() if isinstance(part, str)]
    # A longer answer may explain that there was nothing to do.
    repeats_it = any(holds(text, value) for text in said for value in values) and not re.search(
        "already", str(said), re.I
    )
    if intent is None or not (
        seen.answer.affirms or repeats_it or all(len(words(text)) <= 3 for text in said)
    ):
        return False
    if any(value in (0, None, "", REDACTED) for value in values):
        return False
    if intent == "remove" and not values:
        return any(isinstance(key, int) for at in _places_named_after(seen, wholly=True) for key in at)
    if intent == "remove":
        is_anywhere = "delete" in words(name) and not any(_places_named_after(seen))
        return _holds_its_argument(seen) or (is_anywhere and any(holds(v, values[0]) for _, v in _held(seen)))
    if intent == "add":
        return "toggle" in words(name) or not _holds_its_argument(seen)
    if not values or any(choices(each.schema) for each in parameters(seen.tool and seen.tool.input_schema)):
        # "light" may be kept as `dark: false`.
        return any(each.args != seen.args for each in claims)
    return any(not any(holds(leaf, value) for _, leaf in _held(seen)) for value in values)


def _held(seen: Observation) -> Iterator[tuple[Segments, Json]]:
    last = seen.last_action
    return leaves({**seen.before, ANSWERS: last.read_after if last else {}})


def _places_named_after(seen: Observation, root: str = "", *, wholly: bool = False) -> Iterator[Segments]:
    nouns = nouns_of(seen.name)
    members: list[tuple[Segments, Json]] = [
        ((key,), value) for key, value in seen.before.items() if key == (root or key)
    ]
    for at, value in members:
        named = nouns.intersection(words(" ".join(map(str, at[1:]))))
        if named and (not wholly or named == nouns):
            yield at
        if isinstance(value, dict | list) and len(members) < _MOST_PLACES:
            inner = value.items() if isinstance(value, dict) else enumerate(value)
            members += [((*at, key), member) for key, member in inner]


def _holds_its_argument(seen: Observation) -> bool:
    value = next((each for each in seen.given.values() if not isinstance(each, bool)), None)
    nouns = nouns_of(seen.name)
    named = (
        leaf for at, leaf in _held(seen) if not nouns or nouns.intersection(words(" ".join(map(str, at))))
    )
    return value is not None and any(holds(leaf, value) for leaf in named)


def _never_works(calls: list[Observation]) -> Iterator[Finding]:
    """A tool that needs nothing, or only what its schema names, has no reason to refuse every time."""
    schema = str(calls[0].tool and calls[0].tool.input_schema)
    fair = [each for each in calls if all(holds(schema, value) for value in each.given.values())]
    fair = [
        each
        for each in fair
        if each.outcome in ("rejected", "failed")
        and not tripped(each)
        and not each.error.startswith(NO_JSON_FORM)
    ]
    # It waited for a sign of its own that never came.
    gave_up = [
        each
        for each in fair
        if each.ended and each.ended.ms > GIVES_UP_MS and not each.requests and not each.waited
    ]
    if gave_up:
        yield gave_up[0].finding(
            "tool-never-works", f"It waits, and then fails: {shorten(gave_up[0].error, 160)}"
        )
    elif fair and fair[0].read_only and len({each.error for each in calls}) == 1 and not fair[0].waited:
        message = f"It fails on every input that was tried: {shorten(fair[0].error, 160)}"
        yield fair[0].finding("tool-never-works", message)
