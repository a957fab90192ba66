"""Finds a screen, a read tool or storage that stayed behind a value that it otherwise follows."""

from collections import defaultdict
from collections.abc import Iterator

from inspector.analysis.agreement import Bond, Lapse, Measure, Moment, Value, bonds
from inspector.audit.behaviour.effect import ANSWERS, holds, place_of
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding, Side
from inspector.audit.rules import Tier
from inspector.model.paths import format_path, map_leaves
from inspector.model.roots import roots_of
from inspector.model.text import show_value
from inspector.model.values import Json

# What a call that changes something says of the state as it leaves it.
_REPLY = "reply"
_HELD = [*roots_of("store", "server", "component"), ANSWERS]
_LEADERS = {
    "ui": [*_HELD, "storage", _REPLY],
    ANSWERS: ["ui", "storage", *roots_of("store")],
    "storage": ["ui", ANSWERS, *roots_of("store")],
}
_LEAST_DISTINCT = 10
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
    known = seen.moment
    state = {root: value for root, value in seen.after.items() if root in (*_HELD, "ui", "storage")}
    state |= {ANSWERS: seen.read_after} if seen.read_after else {}
    state |= {_REPLY: {seen.name: _unechoed(seen)}} if seen.kind == "call" and seen.ok and seen.effect else {}
    is_same = known and known.earlier is earlier and known.state.keys() == state.keys()
    if not (known and is_same and all(known.state[r] is v for r, v in state.items() if r != _REPLY)):
        known = seen.moment = Moment(state, earlier)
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
                yield from filter(
                    None, (_Judged(bond, each, runs, evidence).verdict() for each in bond.lapses[:8])
                )


def _explains(other: Bond, bond: Bond) -> bool:
    """Two copies that are both stale agree with each other, so only the leader's own side can speak."""
    theirs, ours = other.leader.root, bond.leader.root
    if theirs == ours or bond.follower.root == ANSWERS:
        return True
    is_proved = any(lapse.unprompted for lapse in bond.lapses)
    return bond.follower.root == "ui" and theirs != "storage" and not is_proved


def _is_ambient(bond: Bond, evidence: Evidence) -> bool:
    places = [place_of(each.segments) for each in (bond.leader, bond.follower)]
    return any(ambient[: len(place)] == place for place in places for ambient in evidence.ambient)


class _Judged:
    """One lapse of a follower, with the steps around it."""

    def __init__(self, bond: Bond, lapse: Lapse, runs: list[list[Observation]], evidence: Evidence) -> None:
        self._bond, self._lapse, self._run = bond, lapse, runs[lapse.run]
        self._root, self._seen = bond.follower.root, self._run[lapse.at]
        self._later = self._run[lapse.caught_up] if lapse.caught_up is not None else None
        joint = (runs[number][index] for number, index in bond.joint_moves)
        self._joint = [each for each in joint if each.kind != "reload"]
        self._stood_still = all(each.place[0] != self._root for each in evidence.effect_of(self._seen).gained)
        # Small numbers agree by chance.
        self._is_distinct = any(isinstance(each, str) or each >= _LEAST_DISTINCT for each in bond.agreed)

    def verdict(self) -> Finding | None:
        if not self._is_its_doing() or not self._is_bound() or self._is_meant():
            return None
        is_sure = self._is_sure()
        if not (is_sure or self._is_distinct or len(self._bond.agreed) > 2 or self._stood_still):
            return None
        return self._finding("bug" if is_sure else "suspect")

    def _is_its_doing(self) -> bool:
        seen, lapse = self._seen, self._lapse
        is_plain = seen.kind in ("call", "gesture") and seen.seen_whole and not seen.navigated
        between = self._run[lapse.since + 1 : lapse.at]
        return is_plain and lapse.since != lapse.at and not any(each.effect for each in between)

    def _is_bound(self) -> bool:
        bond, lapse, later = self._bond, self._lapse, self._later
        # The cells of two long lists agree somewhere, whatever they mean.
        in_lists = all(
            any(isinstance(key, int) for key in each.segments) for each in (bond.leader, bond.follower)
        )
        if in_lists and not (self._was_given() or (self._is_distinct and self._root == "ui")):
            return False
        if bond.follower.derived == "number" and not bond.leader.derived.startswith(("length", "count")):
            return False
        is_cell = any(
            isinstance(key, int) for key in bond.follower.segments[: -1 if self._root == "ui" else None]
        )
        is_cell &= self._root != "ui" or later is None
        if is_cell and bond.leader.derived.startswith(("total", "sum", "length", "count")):
            return False
        if later is None:
            is_chance = self._root == "storage" and len(bond.agreed) < 3 and not self._is_distinct
            return bool(self._joint) and not bond.agreed <= {0.0, 1.0} and not is_chance
        is_behind = any(each.since == each.at == lapse.caught_up for each in bond.lapses)
        return bool(self._joint) or is_behind or (later.kind == "reload" and lapse.unprompted)

    def _is_meant(self) -> bool:
        leader, lapse, effect = self._bond.leader, self._lapse, self._seen.effect
        # A row that was drawn may have another shape than the rows before it, and so another path.
        for side in (effect.gained, effect.lost) if self._bond.follower.derived == "number" else ():
            held = {each.value for each in side if each.kind != "screen" and len(str(each.value)) > 2}
            if any(holds(each.value, value) for each in side[:50] if each.kind == "screen" for value in held):
                return True
        if self._later is not None:
            # That is what a Save button does.
            return self._root == "storage" and lapse.unprompted
        # A filter changes the screen and leaves the data.
        grew = leader.derived == "number" and float(lapse.leader) > float(lapse.follower)
        return leader.root == "ui" and not grew and not self._was_given()

    def _is_sure(self) -> bool:
        lapse, is_text = self._lapse, isinstance(self._lapse.leader, str)
        drawn = (each.value for each in self._seen.effect.gained if each.kind == "screen")
        if self._root == "ui" and is_text and any(holds(text, lapse.leader) for text in drawn):
            return False
        # A best score stays behind on purpose.
        if not is_text and not lapse.unprompted and float(lapse.leader) < float(lapse.follower):
            return False
        if self._later is not None and (lapse.unprompted or self._stood_still or self._is_distinct):
            return True
        return self._root == "ui" and len(self._bond.agreed) > 2 and self._is_distinct and not is_text

    def _was_given(self) -> bool:
        return any(holds(self._lapse.leader, given) for given in self._seen.given.values())

    def _finding(self, tier: Tier) -> Finding:
        bond, seen, later = self._bond, self._seen, self._later
        was, now = _shown(self._lapse.follower), _shown(self._lapse.leader)
        stays = {
            "ui": f"{bond.follower} stays at {was}",
            ANSWERS: f"{bond.follower.segments[1]} still answers {was}",
            "storage": f"what a reload would bring back stays at {was}",
        }[self._root]
        lead = "Afterwards" if seen.kind == "call" else f"After {seen.name},"
        agreed = ", ".join(map(_shown, sorted(bond.agreed, key=str)[:5]))
        support = sorted(self._joint, key=lambda each: each not in self._run)[: 1 if later else 2]
        return seen.finding(
            _RULES[self._root],
            f"{lead} {stays}, while {bond.leader} has gone to {now}.",
            [
                f"Inferred: the two agree at {agreed}.",
                *([f"It catches up at {later.label}."] if later else []),
            ],
            compared=[Side(label=str(bond.leader), lines=[now]), Side(label=str(bond.follower), lines=[was])],
            about=format_path(place_of(bond.follower.segments)),
            rests_on=[*filter(None, [later]), *support],
            tier=tier,
            severity="error" if tier == "bug" else "warning",
        )


def _shown(value: Value) -> str:
    return show_value(value, 60) if isinstance(value, str) else f"{value:,.2f}".removesuffix(".00")
