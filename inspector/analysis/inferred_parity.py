"""Parity with no bindings: finds the value that each text appears to show, and whether it still does."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from inspector.analysis.agreement import Bond, Measure, Moment, Value, agree, bonds
from inspector.analysis.recent_moments import ANSWERS, LEADING_ROOTS, RecentMoments, is_busy, moment_of
from inspector.analysis.step_effects import muted_paths
from inspector.model.calls import Call
from inspector.model.parity import Binding, InferredRow, ParityRow, Verdict
from inspector.model.paths import format_path, last_key, value_at
from inspector.model.roots import root_rank
from inspector.model.values import MISSING, Json
from inspector.recording.reader import Recording
from inspector.recording.snapshot import Snapshot

_MOST_ROWS = 100
_MOST_MOVES = 120
_MOST_VALUES_TOLD = 5
_LEAST_DISTINCT = 10
_UNTELLING_WORDS = {"text", "item", "value", "state"}
_UNPROMPTED = "The page has changed this value by itself, and the screen may be about to follow."
_BUSY = "The step has not finished, and the screen may be about to follow."


class ParityInference:
    """Follows one recording. Time and memory do not grow with its length."""

    def __init__(self) -> None:
        self._recent = RecentMoments()

    def rows_at(self, recording: Recording, number: int) -> list[InferredRow]:
        if not (number := min(number, recording.step_count)):
            return []
        step, page = recording.step(number), recording.snapshot(number)
        moments = self._recent.until(recording, step, page)
        return _rows(_likeliest(moments), moments, recording, page, busy=is_busy(step))


def inferred_by_call(recording: Recording, call: Call) -> list[InferredRow]:
    """Compares the page before its latest call with the page now, and returns the rows that moved."""
    if not (call.changes or call.late_changes):
        return []
    began = next(each for each in recording.entries(["call"], backwards=True) if each.step == call.step)
    page, before = recording.latest, moment_of(recording.snapshot_at(began.position).state, None)
    moments = [before, moment_of(page.state, before)]
    return _rows(_likeliest(moments), moments, recording, page, busy=is_busy(recording.step(call.step)))


def _likeliest(moments: Sequence[Moment]) -> Iterator[Bond]:
    by_follower: dict[Measure, list[Bond]] = defaultdict(list)
    for bond in (*bonds([moments], {"ui": LEADING_ROOTS}), *_left_behind(moments)):
        by_follower[bond.follower].append(bond)
    for found in by_follower.values():
        # A badge that counts lines is not behind a sum of quantities.
        most = max(each.compared for each in found)
        explaining = [each for each in found if not each.lapses and each.compared * 2 >= most]
        yield min(explaining or found, key=lambda each: _rank(each, moments[-1]))


def _rank(bond: Bond, now: Moment) -> tuple[int, ...]:
    leader = bond.leader
    return (
        now.value_of(leader) is None,
        -len(bond.agreed),
        len(bond.lapses),
        not _share_a_word(bond),
        root_rank(leader.root),
        bool(leader.derived),
        len(leader.segments),
    )


def _left_behind(moments: Sequence[Moment]) -> Iterator[Bond]:
    """A text that never moves cannot agree at two values, so its one value has to be beyond chance."""
    now = moments[-1]
    moved_on_screen = {each for moment in moments[1:] for each in moment.moved.get("ui", ())}
    for before, after in pairwise(moments):
        moved = (each for root in LEADING_ROOTS for each in after.moved.get(root, ()))
        for leader in islice(moved, _MOST_MOVES):
            old, new = before.value_of(leader), now.value_of(leader)
            if old is None or new is None or _is_in_a_list(leader):
                continue
            for follower in before.holding("ui", old):
                shown = now.value_of(follower)
                if shown is None or follower in moved_on_screen or _is_in_a_list(follower):
                    continue
                bond = Bond(leader, follower, {shown})
                held_first = next(v for each in moments if (v := each.value_of(leader)) is not None)
                if held_first != old or not agree(old, shown) or agree(new, shown):
                    continue
                if _is_telling(bond, shown) and not _is_still_held(shown, now):
                    yield bond


def _is_telling(bond: Bond, value: Value) -> bool:
    if isinstance(value, str):
        return _share_a_word(bond)
    digits = f"{abs(value):.2f}".replace(".", "").strip("0")
    return len(digits) >= 3 or (abs(value) >= _LEAST_DISTINCT and _share_a_word(bond))


def _is_still_held(shown: Value, now: Moment) -> bool:
    """The text may be showing that other value, as a price does that a total was once equal to."""
    held = (now.value_of(each) for root in LEADING_ROOTS for each in now.holding(root, shown))
    return any(each is not None and agree(each, shown) for each in held)


def _is_chance(bond: Bond) -> bool:
    if any(isinstance(each, str) or abs(each) >= _LEAST_DISTINCT for each in bond.agreed):
        return False
    # Everything goes from none to one, and the cells of two lists agree somewhere.
    in_lists = _is_in_a_list(bond.leader) and _is_in_a_list(bond.follower)
    return (in_lists or bond.agreed <= {0.0, 1.0}) and not _share_a_word(bond)


def _is_in_a_list(measure: Measure) -> bool:
    return any(isinstance(key, int) for key in measure.segments)


def _share_a_word(bond: Bond) -> bool:
    return bool(_words(bond.leader) & _words(bond.follower))


def _words(measure: Measure) -> set[str]:
    found = re.findall(r"[A-Z]?[a-z]{2,}", last_key(measure.segments[1:]))
    return {word.lower().removesuffix("s") for word in found} - _UNTELLING_WORDS


def _rows(
    found: Iterator[Bond], moments: Sequence[Moment], recording: Recording, page: Snapshot, *, busy: bool
) -> list[InferredRow]:
    muted, rows = muted_paths(recording), []
    for bond in found:
        places = bond.leader.segments, bond.follower.segments
        if any(muted.covers(at) or page.changes_by_itself(at) for at in places):
            continue
        if (row := _row(bond, moments, page, busy=busy)) is None:
            continue
        if row.verdict == "mismatch" and _is_chance(bond):
            continue
        if row.verdict == "mismatch" and page.changes_by_itself(places[0], suspected=True):
            row.verdict, row.reason = "unknown", _UNPROMPTED
        rows.append((bond, row))
    rows.sort(key=lambda each: (each[1].verdict != "mismatch", each[1].screen, each[1].proposal is None))
    # One text may hold several numbers, and every column of a list has the same count of rows.
    texts: dict[object, tuple[Bond, InferredRow]] = {}
    for bond, row in rows:
        texts.setdefault(bond.leader if bond.follower.derived == "number" else row.screen, (bond, row))
    undeclared = (row for bond, row in texts.values() if not any(_repeats(bond, row, d) for d in page.parity))
    return list(islice(undeclared, _MOST_ROWS))


def _row(bond: Bond, moments: Sequence[Moment], page: Snapshot, *, busy: bool) -> InferredRow | None:
    leader, follower, now = bond.leader, bond.follower, moments[-1]
    shown, held = now.value_of(follower), now.value_of(leader)
    if shown is None or (held is None and leader.root != ANSWERS):
        return None
    verdict: Verdict
    if held is None:
        verdict, reason = "unknown", f"{leader.segments[1]} has not been called since the last change."
    elif agree(held, shown):
        verdict, reason = "match", ""
    else:
        verdict, reason = ("unknown", _BUSY) if busy else ("mismatch", "")
    return InferredRow(
        screen=str(follower),
        path=str(leader),
        verdict=verdict,
        rendered=_as_written(follower, shown, page),
        value=MISSING if held is None else _as_written(leader, held, page),
        reason=reason,
        agreed_at=[*map(_plain, sorted(bond.agreed, key=lambda v: (isinstance(v, str), v)))][
            :_MOST_VALUES_TOLD
        ],
        proposal=_proposal(bond, moments),
        shown=shown,
    )


def _as_written(measure: Measure, measured: Value, page: Snapshot) -> Json:
    is_literal = not measure.derived or measure.derived.startswith("#")
    written = value_at(page.state, measure.segments) if is_literal else MISSING
    return _plain(measured) if written is MISSING else written


def _plain(value: Value) -> Value:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _proposal(bond: Bond, moments: Sequence[Moment]) -> Binding | None:
    """A binding takes a path in the state or its length, and reads an element's text or first number."""
    leader, follower = bond.leader, bond.follower
    if leader.root == ANSWERS or leader.derived not in ("", "length") or follower.derived not in ("", "#0"):
        return None
    format = leader.derived or None
    for moment in moments:
        held, shown = moment.value_of(leader), moment.value_of(follower)
        if isinstance(held, float) and isinstance(shown, float) and held != shown and agree(held, shown):
            format = format or ("cents" if held > shown else "percent")
    return Binding(selector="", path=format_path(leader.segments), format=format)


def _repeats(bond: Bond, row: InferredRow, declared: ParityRow) -> bool:
    """A recording does not say which text a selector finds, so this goes by what both show."""
    same_name = declared.binding.selector == f"#{last_key(bond.follower.segments)}"
    same_path = declared.binding.path == format_path(bond.leader.segments)
    return same_name or (same_path and str(declared.rendered) == str(row.rendered))


def evidence_for(row: InferredRow) -> str:
    values = ", ".join(str(each) if not isinstance(each, str) else repr(each) for each in row.agreed_at)
    return f"they agreed {'only ' if len(row.agreed_at) == 1 else ''}at {values}"
