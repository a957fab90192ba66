"""Compares the screen after a call with the screen after a reload."""

from collections import Counter
from collections.abc import Iterator

from inspector.audit.behaviour.effect import ANSWERS, KEPT, Place, holds, place_of, tells_the_time, texts_on
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.observation import Observation, State
from inspector.audit.behaviour.tables import Row, key_of_row, tables
from inspector.audit.findings import Finding, Side
from inspector.model.roots import roots_of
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
        if not evidence.effect_of(seen).kinds & KEPT:
            yield from _unsaved(seen, reload, evidence)
        elif is_first and stays:
            yield from _undrawn(seen, reload, evidence)


def _unsaved(seen: Observation, reload: Observation, evidence: Evidence) -> Iterator[Finding]:
    """Finds an edit to a row whose copy in storage stayed as it was, and came back with the reload."""
    stored = {repr(key_of_row(row)): row for _, rows in tables(seen.after.get("storage")) for row in rows}
    last, effect = seen.last_action, evidence.effect_of(seen)
    was, now = (
        _rows_by_key(state, answers)
        for state, answers in ((seen.before, last.read_after if last else {}), (seen.after, seen.read_after))
    )
    again = _rows_by_key(reload.after, reload.read_after) if stored and effect else {}
    for key, row in again.items():
        copy, old, new = stored.get(key[1], {}), was.get(key, {}), now.get(key, {})
        for field in new.keys() & old.keys() & copy.keys():
            if new[field] != old[field] == copy[field] == row.get(field) and not tells_the_time(old[field]):
                message = f"It changes {field} to {show_value(new[field], 60)}, but a reload undoes that."
                sides = [
                    seen.side(*evidence.done_by(seen)),
                    Side(label="after a reload", lines=[show_value(row, 160)]),
                ]
                saver = _saves_by_itself(evidence)
                found = seen.finding(
                    "not-saved",
                    message,
                    compared=sides,
                    about=_ABOUT,
                    rests_on=[reload, *filter(None, [saver])],
                )
                yield found if saver else found.as_suspect()
                return


def _saves_by_itself(evidence: Evidence) -> Observation | None:
    """Returns a call that changed the data and stored it at once, unless some step only stores."""
    storing = [each for each in evidence.observations if "storage" in each.work.kinds and not each.navigated]
    edits = [
        each
        for each in storing
        if each.work.kinds & {ANSWERS, "store", "component"} and (each.args or each.kind != "call")
    ]
    only_store = [
        each for each in storing if not each.args and not each.work.kinds & {ANSWERS, "store", "component"}
    ]
    return None if only_store else next((each for each in edits if each.kind == "call"), None)


def _rows_by_key(state: State, answers: State) -> dict[tuple[Place, str], Row]:
    held = {root: state[root] for root in roots_of("store", "component") if root in state} | {
        ANSWERS: answers
    }
    return {(place_of(at), repr(key_of_row(row))): row for at, rows in tables(held) for row in rows}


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
    news = [value for value in written if came and holds(came[0], value)]
    has_moved = any(each.kind == "screen" for each in effect.lost) or (drawn - first).total() > 1
    if has_moved and any(_tells_of(text, news) for text in drawn - first):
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
