"""Compares the screen after a call with the screen after a reload."""

from collections import Counter
from collections.abc import Iterator

from inspector.audit.behaviour.effect import KEPT, holds, tells_the_time, texts_on
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding, Side
from inspector.model.text import show_value
from inspector.model.values import Json, is_number

_ABOUT = "a reload"


def check_reloads(evidence: Evidence) -> Iterator[Finding]:
    for reload in evidence.observations:
        seen = reload.last_action
        if reload.kind != "reload" or seen is None or seen.kind != "call" or not reload.certain:
            continue
        if not seen.ok or seen.violations or not seen.seen_whole or reload.is_interfered_with:
            continue
        is_first = not seen.route or (seen.last_action is not None and seen.last_action.kind == "reload")
        stays = seen.before.get("url") == seen.after.get("url") == reload.after.get("url")
        if is_first and stays and evidence.effect_of(seen).kinds & KEPT:
            yield from _undrawn(seen, reload, evidence)


def _undrawn(seen: Observation, reload: Observation, evidence: Evidence) -> Iterator[Finding]:
    drawn, reloaded = Counter(texts_on(seen.after)), Counter(texts_on(reload.after))
    first = Counter(texts_on(seen.before))
    # What the call did draw, and the reload took away again, was a toast or a panel.
    if (reloaded - first) & (drawn - first) and (reloaded - first) <= (drawn - first):
        return
    effect = evidence.effect_of(seen)
    written = [*seen.given.values(), *(each.value for each in effect.gained if each.kind != "screen")]
    erased = [each.value for each in effect.lost if each.kind != "screen"]
    came = [text for text in reloaded - drawn - first if _tells_of(text, written)]
    went = [text for text in (drawn & first) - reloaded if _tells_of(text, erased)]
    if not came and not went:
        return
    # The screen may have moved to the same news in other words.
    if came and any(_tells_of(text, [v for v in written if holds(came[0], v)]) for text in drawn - first):
        if any(each.kind == "screen" for each in effect.lost) or (drawn - first).total() > 1:
            return
    if went and not came and (first - drawn) and not (drawn - first):
        return
    message = (
        f"The screen shows {show_value(came[0], 60)} only after a reload."
        if came
        else f"The screen goes on showing {show_value(went[0], 60)} until a reload."
    )
    after_reload = [f"+ {show_value(text, 80)}" for text in came[:3]] + [
        f"− {show_value(t, 80)}" for t in went[:3]
    ]
    sides = [seen.side(*evidence.done_by(seen)), Side(label="after a reload", lines=after_reload)]
    yield seen.finding("stale-ui", message, compared=sides, about=_ABOUT, rests_on=[reload])


def _tells_of(text: str, values: list[Json]) -> bool:
    telling = (v for v in values[:200] if is_number(v) or (isinstance(v, str) and len(v) > 1))
    return not tells_the_time(text) and any(holds(text, value) for value in telling)
