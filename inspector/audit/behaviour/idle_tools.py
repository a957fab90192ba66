"""Tools that answer, and are never seen to do anything or never work at all."""

from collections.abc import Iterator

from inspector.audit.behaviour.effect import holds
from inspector.audit.behaviour.evidence import Evidence, varied, was_offered
from inspector.audit.behaviour.observation import Observation
from inspector.audit.behaviour.result_rules import tripped
from inspector.audit.findings import Finding
from inspector.audit.rules import Tier
from inspector.audit.schemas import choices, parameters
from inspector.audit.words import intent_of, nouns_of, words
from inspector.model.paths import leaves
from inspector.model.roots import roots_of
from inspector.model.text import shorten
from inspector.model.values import REDACTED

_ABOUT = "no effect"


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
    claims = [each for each in claims if not each.answer.denies and not evidence.refuses(each)]
    if not claims or (tool := claims[0].tool) is None:
        return
    # Another tool has shown that this page's effects can be seen.
    witness = next((each for name in evidence.calls for each in evidence.successes(name)), None)
    reader = next((each[0] for each in evidence.calls.values() if each[0].read_only), None)
    is_marked = tool.annotations.get("readOnlyHint") is False and tool.kind == "imperative" and reader
    bare = [each for each in claims if each.answer.affirms and not each.answer.carries_data and each.args]
    pair = next(
        (
            (one, other)
            for one in bare
            for other in bare
            if one.args != other.args and one.route == other.route
        ),
        None,
    )
    has_store = any(root in claims[0].before for root in roots_of("store", "server"))
    # Its name only ranks the finding. A call whose name says nothing is judged by the marks alone.
    owed = next((each for each in claims if _name_promises_a_change(each)), None)
    is_sure = bool(pair and (is_marked or reader) and has_store and _is_new_to_the_page(pair))
    if not (
        is_sure or (owed and (has_store or witness or owed.answer.affirms)) or (pair and reader and witness)
    ):
        return
    seen = pair[0] if pair and (is_sure or not owed) else owed
    assert seen is not None
    tier: Tier = "bug" if is_sure else "suspect"
    yield seen.finding(
        "false-success",
        "It answers as if it had worked, but changes nothing that can be seen, and sends nothing.",
        [*seen.side().lines, f"watched: {', '.join(seen.before)}"],
        about=_ABOUT,
        rests_on=[*(pair or ()), *filter(None, [reader])],
        tier=tier,
        severity="error" if is_sure or (owed and has_store) else "warning",
    )


def _is_new_to_the_page(pair: tuple[Observation, Observation]) -> bool:
    """Two different values cannot both be set already. They can both be absent from a list, though."""
    return all(intent_of(each.name) != "remove" for each in pair) or all(map(_holds_its_arguments, pair))


def _name_promises_a_change(seen: Observation) -> bool:
    intent = intent_of(seen.name.partition(" ")[0])
    said = [part for part in seen.answer.parts.values() if isinstance(part, str)]
    # A longer answer may explain that there was nothing to do.
    if intent is None or (not seen.answer.affirms and any(len(words(text)) > 3 for text in said)):
        return False
    if any(value in (0, None, "", REDACTED) for value in seen.given.values() if not isinstance(value, bool)):
        return False
    if intent == "remove":
        return _holds_its_arguments(seen)
    if intent == "set":
        texts = [value for value in seen.given.values() if not isinstance(value, bool)]
        is_choice = any(choices(each.schema) for each in parameters(seen.tool and seen.tool.input_schema))
        return not is_choice and any(not _is_held(seen, value, set()) for value in texts)
    return not _holds_its_arguments(seen)


def _holds_its_arguments(seen: Observation) -> bool:
    values = [value for value in seen.given.values() if not isinstance(value, bool)]
    return bool(values) and _is_held(seen, values[0], nouns_of(seen.name))


def _is_held(seen: Observation, value: object, nouns: set[str]) -> bool:
    last = seen.last_action
    held = leaves({**seen.before, "answers": last.read_after if last else {}})
    return any(
        holds(leaf, value) and (not nouns or nouns.intersection(words(" ".join(map(str, at)))))
        for at, leaf in held
    )


def _never_works(calls: list[Observation]) -> Iterator[Finding]:
    """A tool that needs nothing, or only what the site offered, has no reason to refuse every time."""
    fair = [each for each in calls if all(was_offered(each, value) for value in each.given.values())]
    fair = [each for each in fair if each.outcome in ("rejected", "failed") and not tripped(each)]
    if fair and fair[0].read_only and len({each.error for each in calls}) == 1 and not fair[0].waited:
        message = f"It fails on every input that was tried: {shorten(fair[0].error, 160)}"
        yield fair[0].finding("tool-never-works", message)
