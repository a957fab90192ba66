"""Finds a screen, a read tool or a store in the browser that stayed behind a value that it otherwise follows."""

from collections import defaultdict
from collections.abc import Iterator

from inspector.analysis.agreement import Bond, Lapse, Measure, Moment, Value, bonds
from inspector.audit.behaviour.effect import ANSWERS, DATA, holds, place_of
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding, Side, change_lines
from inspector.audit.rules import Tier
from inspector.audit.words import nouns_of
from inspector.model.paths import format_path, leaves, map_leaves
from inspector.model.roots import roots_of
from inspector.model.text import show_value
from inspector.model.values import Json, is_number

# What a call that changes something says of the state as it leaves it.
_REPLY = "reply"
_HELD = [*roots_of("store", "server", "component"), ANSWERS]
_LEADERS = {
    "ui": [*_HELD, "storage", _REPLY],
    ANSWERS: ["ui", "storage", *roots_of("store")],
    "storage": ["ui", ANSWERS, *roots_of("store")],
}
_RULES = {"ui": "stale-ui", ANSWERS: "stale-answer", "storage": "not-saved"}


def runs_of(evidence: Evidence) -> list[list[Observation]]:
    """Returns, for each page, the steps after which its values are compared."""
    runs: dict[Observation, list[Observation]] = {}
    for seen in evidence.observations:
        if not seen.is_reading:
            last = seen.last_action
            run = runs.pop(last, []) if last else []
            run.append(seen)
            runs[seen] = run
    return [run[: _sound_steps(run)] for run in runs.values()]


def _sound_steps(run: list[Observation]) -> int:
    """Nothing is learned from a page once it has been given broken input or a stand-in's answer."""
    for index, seen in enumerate(run[1:], 1):
        if (seen.violations and seen.effect) or seen.is_interfered_with or seen.errors:
            return index
    return len(run)


def _moment_of(seen: Observation, earlier: Moment | None) -> Moment:
    known: Moment | None = seen.__dict__.get("moment")
    state = {root: value for root, value in seen.after.items() if root in (*_HELD, "ui", "storage")}
    state |= {ANSWERS: seen.read_after} if seen.read_after else {}
    state |= {_REPLY: {seen.name: _unechoed(seen)}} if seen.kind == "call" and seen.ok and seen.effect else {}
    is_same = known and known.earlier is earlier and known.state.keys() == state.keys()
    if not (known and is_same and all(known.state[r] is v for r, v in state.items() if r != _REPLY)):
        known = seen.__dict__["moment"] = Moment(state, earlier)
    return known


def _unechoed(seen: Observation) -> Json:
    """What a call only repeats says nothing of the state."""
    return map_leaves(
        seen.result, lambda _, leaf: None if any(holds(leaf, v) for v in seen.given.values()) else leaf
    )


def bonds_in(runs: list[list[Observation]]) -> list[Bond]:
    moments: list[list[Moment]] = []
    for run in runs:
        moments.append([])
        for seen in run:
            moments[-1].append(_moment_of(seen, next(iter(moments[-1][-1:]), None)))
    return list(bonds(moments, _LEADERS))


def check_stale_values(evidence: Evidence) -> Iterator[Finding]:
    runs = runs_of(evidence)
    by_follower: dict[Measure, list[Bond]] = defaultdict(list)
    for bond in bonds_in(runs):
        by_follower[bond.follower].append(bond)
    for found in by_follower.values():
        for bond in found:
            if not bond.lapses or _is_ambient(bond, evidence):
                continue
            # A badge that counts lines is not behind a sum of quantities.
            others = [each for each in found if not each.lapses and each.compared * 2 >= bond.compared]
            if not any(_explains(each, bond) for each in others):
                yield from filter(None, (_verdict(bond, lapse, runs, evidence) for lapse in bond.lapses[:8]))
    for run in runs:
        for seen in run[1:]:
            if (
                seen.kind == "call"
                and seen.ok
                and seen.seen_whole
                and not seen.violations
                and not seen.read_only
            ):
                yield from _unmoved_screen(seen, evidence)
                yield from _unmoved_reader(seen, evidence)


def _explains(other: Bond, bond: Bond) -> bool:
    """Two copies that are both stale agree with each other, so only the leader's own side can speak."""
    roots = other.leader.root, bond.leader.root
    return roots[0] == roots[1] or (
        bond.follower.root == "ui"
        and roots[0] != "storage"
        and not any(lapse.unprompted for lapse in bond.lapses)
    )


def _is_ambient(bond: Bond, evidence: Evidence) -> bool:
    places = [place_of(each.segments) for each in (bond.leader, bond.follower)]
    return any(ambient[: len(place)] == place for place in places for ambient in evidence.ambient)


def _verdict(bond: Bond, lapse: Lapse, runs: list[list[Observation]], evidence: Evidence) -> Finding | None:
    run = runs[lapse.run]
    seen, root = run[lapse.at], bond.follower.root
    if seen.kind in ("load", "reload") or not seen.seen_whole or seen.navigated:
        return None
    if any(each.effect for each in run[lapse.since + 1 : lapse.at]):
        return None
    later = run[lapse.caught_up] if lapse.caught_up is not None else None
    joint = [
        runs[number][index] for number, index in bond.joint_moves if runs[number][index].kind != "reload"
    ]
    by_reload = later is not None and later.kind == "reload" and lapse.unprompted
    is_behind = later is not None and any(each.since == each.at == lapse.caught_up for each in bond.lapses)
    if lapse.since == lapse.at or not (joint or by_reload or is_behind):
        return None
    if later is None and bond.agreed <= {0.0, 1.0}:
        return None
    # A filter changes the screen and leaves the data, so a screen that leads proves less.
    is_view = bond.leader.root == "ui" and bond.leader.derived == "number"
    shrank = (
        not isinstance(lapse.leader, str)
        and not isinstance(lapse.follower, str)
        and lapse.leader < lapse.follower
    )
    if root != "ui" and bond.leader.root == "ui" and later is None and (shrank or not is_view):
        if not _was_given(seen, lapse.leader):
            return None
    stood_still = not any(each.place[0] == root for each in evidence.effect_of(seen).gained)
    distinct = any(isinstance(each, str) or each >= 10 for each in bond.agreed)
    is_sure = later is not None and (lapse.unprompted or stood_still or distinct)
    is_sure |= root == "ui" and len(bond.agreed) > 2 and distinct and not isinstance(lapse.leader, str)
    if root == "storage" and later is not None and lapse.unprompted:
        # That is what a Save button does.
        return None
    if (
        root == "ui"
        and isinstance(lapse.leader, str)
        and any(holds(t, lapse.leader) for t in _new_texts(seen))
    ):
        is_sure = False
    if not is_sure and not (distinct or len(bond.agreed) > 2 or stood_still):
        return None
    tier: Tier = "bug" if is_sure else "suspect"
    was, now = _shown(lapse.follower), _shown(lapse.leader)
    message = {
        "ui": f"The screen stays at {was}, while {bond.leader} has gone to {now}.",
        ANSWERS: f"Afterwards {bond.follower.segments[1]} still answers {was}, while {bond.leader} has gone to {now}.",
        "storage": f"{bond.follower} stays at {was}, while {bond.leader} has gone to {now}, so a reload undoes it.",
    }[root]
    agreed = ", ".join(map(_shown, sorted(bond.agreed, key=str)[:5]))
    sides = [Side(label=str(bond.leader), lines=[now]), Side(label=str(bond.follower), lines=[was])]
    lines = [f"Inferred: the two agree at {agreed}."]
    lines += [f"It catches up at {later.label}."] if later else []
    support = sorted(joint, key=lambda each: each not in run)[: 1 if later else 2]
    return seen.finding(
        _RULES[root],
        message if seen.kind == "call" else f"After {seen.name}: {message}",
        lines,
        compared=sides,
        about=format_path(place_of(bond.follower.segments)),
        rests_on=[*filter(None, [later]), *support],
        tier=tier,
        severity="error" if is_sure else "warning",
    )


def _new_texts(seen: Observation) -> list[Json]:
    return [each.value for each in seen.effect.gained if each.kind == "screen"]


def _was_given(seen: Observation, value: Value) -> bool:
    return any(holds(value, given) for given in seen.given.values())


def _shown(value: Value) -> str:
    return show_value(value, 60) if isinstance(value, str) else f"{value:,.2f}".removesuffix(".00")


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
