"""Finds a screen or a read tool that agreed with the other once, and then did not move with it."""

from collections.abc import Iterator

from inspector.audit.behaviour.effect import DATA, holds, place_of
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding, Side, change_lines
from inspector.audit.words import nouns_of
from inspector.model.paths import format_path, leaves
from inspector.model.text import show_value
from inspector.model.values import Json, is_number


def check_unmoved(evidence: Evidence) -> Iterator[Finding]:
    for name in evidence.calls:
        for seen in evidence.successes(name):
            if seen.seen_whole and not (seen.read_only or seen.is_interfered_with):
                yield from _unmoved_screen(seen, evidence)
                yield from _unmoved_reader(seen, evidence)


def _unmoved_screen(seen: Observation, evidence: Evidence) -> Iterator[Finding]:
    """With one call to go by, the old value has to be so unusual that it cannot be on screen by chance."""
    effect = evidence.effect_of(seen)
    if effect.kinds & {"screen", "style", "url", "muted", "navigation"} or not effect.kinds & DATA:
        return
    shown = list(leaves(seen.after.get("ui"), ("ui",)))
    for change in effect.changes[:20]:
        old, new = change.before, change.after
        if change.resizes or not all(isinstance(side, str) or is_number(side) for side in (old, new)):
            continue
        key = str(change.segments[-1])
        named = [(at, text) for at, text in shown if holds(f"{at[-1]} {str(text)[:40]}", key)]
        is_unusual = len(str(old)) > 3 and not any(holds(text, new) for _, text in shown)
        stale = [
            (at, text) for at, text in (shown if is_unusual else named) if old != "" and holds(text, old)
        ]
        if (
            stale
            and not any(holds(text, new) for _, text in named)
            and len(str(stale[0][1])) < len(str(old)) + 30
        ):
            at, text = stale[0]
            yield seen.finding(
                "stale-ui",
                f"{change.path} changed, but the screen still shows {show_value(text, 60)}.",
                [*change_lines([change]), f"{format_path(at)}  {show_value(text)}"],
                severity="warning",
                tier="suspect",
                expect={"changes": ["ui"]},
            )
            return


def _unmoved_reader(seen: Observation, evidence: Evidence) -> Iterator[Finding]:
    """Finds a read tool that agreed with the screen, and has never been seen to move at all."""
    last, effect = seen.last_action, evidence.effect_of(seen)
    given = [
        value
        for value in seen.given.values()
        if (isinstance(value, str) and len(value) > 2) or is_number(value)
    ]
    drawn = [
        each for each in effect.gained if each.kind == "screen" and any(holds(each.value, v) for v in given)
    ]
    for label, answer in seen.read_after.items() if last and effect.kinds & {"screen"} else ():
        assert last is not None
        calls = evidence.calls.get(label, [])
        if last.read_after.get(label) != answer or any(each.result != answer for each in calls if each.ok):
            continue
        told = list(leaves(answer))[:500]
        is_akin = bool(nouns_of(label) & nouns_of(seen.name) - {"get", "list"})
        for place, text in drawn[:5]:
            if any(holds(leaf, value) for _, leaf in told for value in given if holds(text, value)):
                continue
            old = [each.value for each in effect.lost if each.place == place]
            beside = [t for at, t in leaves(seen.before.get("ui"), ("ui",)) if place_of(at) == place]
            alone = [v for at, v in told if not any(isinstance(key, int) for key in at) and _is_telling(v)]
            listed = [v for at, v in told if any(isinstance(key, int) for key in at) and _is_telling(v)]
            was_set = any(holds(before, value) for before in old for value in alone)
            was_listed = not old and len(beside) > 0 and all(any(holds(t, v) for v in listed) for t in beside)
            if was_set or was_listed or (is_akin and not old and calls and calls[0].answer.has_empty_list):
                message = (
                    f"Afterwards the screen shows {show_value(text, 60)}, but {label} answers as before."
                )
                sides = [
                    seen.side(*evidence.done_by(seen)),
                    Side(label=label, lines=[show_value(answer, 160)]),
                ]
                yield seen.finding(
                    "stale-answer", message, compared=sides, about=label, severity="warning", tier="suspect"
                )
                return


def _is_telling(value: Json) -> bool:
    return len(value) > 2 if isinstance(value, str) else is_number(value) and len(str(value)) > 1
