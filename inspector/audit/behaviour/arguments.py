"""Learns where each argument of a tool ends up, and whether every call puts it there and nothing else."""

from collections import defaultdict
from collections.abc import Iterator

from inspector.audit.behaviour.effect import ANSWERS, DATA, Place, holds, place_of, without_ids
from inspector.audit.behaviour.evidence import Evidence, likeness, only_difference, varied, was_offered
from inspector.audit.behaviour.observation import Observation
from inspector.audit.behaviour.tables import tables
from inspector.audit.findings import Finding, change_lines
from inspector.audit.schemas import parameters
from inspector.model.changes import Change
from inspector.model.paths import Segments, format_path, last_key, leaves, value_at
from inspector.model.text import show_value
from inspector.model.values import MISSING, REDACTED, Json, is_number

# A smaller number agrees with a quotient by chance.
_LEAST_PRICE = 5


def check_arguments(evidence: Evidence) -> Iterator[Finding]:
    for name, calls in evidence.calls.items():
        successes = [
            each for each in evidence.successes(name) if each.certain and not each.is_interfered_with
        ]
        if not successes:
            continue
        yield from _ignored(successes, evidence)
        for seen in successes:
            yield from _wiped_field(seen, evidence)
            yield from _total_of_unit_prices(seen)
        for seen in varied(each for each in calls if each.ok and each.seen_whole and not each.violations):
            if not seen.is_interfered_with and not seen.read_only:
                yield from _dropped(seen, successes, evidence)


def _state_after(seen: Observation) -> dict[str, Json]:
    return {**seen.after, ANSWERS: seen.read_after}


def _landings(seen: Observation, at: Segments) -> list[Change]:
    """Returns the edits that put this argument in the place of another value."""
    value = seen.given[at]
    is_plain = isinstance(value, bool) or value in ("", 0, 1)
    edits = [each for each in seen.effect.changes[:100] if not each.resizes and each.segments[0] != "style"]
    same = [each for each in edits if each.after == value and type(each.after) is type(value)]
    named = [each for each in same if str(each.segments[-1]).casefold() == last_key(at).casefold()]
    return named if is_plain or named else same


def _dropped(seen: Observation, successes: list[Observation], evidence: Evidence) -> Iterator[Finding]:
    """Finds a value that does not arrive where other values of its parameter do."""
    for control in successes:
        if control is seen or control.route != seen.route:
            continue
        differing = [at for at in seen.given if at in control.given and seen.given[at] != control.given[at]]
        landings = {at: _landings(control, at) for at in differing}
        # An argument that lands nowhere may choose the row, and then the two calls are about different rows.
        if not differing or not all(landings[at] or not _names_a_row(control, at) for at in differing):
            continue
        for at, edits in landings.items():
            value, state = seen.given[at], _state_after(seen)
            stays = edits and all(value_at(state, each.segments) == each.before for each in edits)
            is_so = any(holds(each.before, value) or (not each.before and not value) for each in edits)
            if not stays or is_so or any(holds(each.value, value) for each in seen.effect.gained if value):
                continue
            if likeness(seen, control) != "same" or _admits(seen, edits[0].before):
                continue
            # A number may have been cut down to a limit at which the page already stood.
            is_sure = not is_number(value) or not value
            # A list on screen cannot show a text that is not among its options.
            is_sure &= (
                not isinstance(value, str)
                or was_offered(seen, value)
                or any(each.segments[0] != "ui" for each in edits)
            )
            given = f"{format_path(at)} {show_value(value, 60)}"
            kept = f"{edits[0].path} stays {show_value(edits[0].before, 60)}"
            yield seen.finding(
                "false-success",
                f"Given {given}, it answers as if it had worked, but {kept}.",
                compared=[each.side(*evidence.done_by(each)) for each in (control, seen)],
                about=f"a value of {last_key(at)}",
                rests_on=[control],
                tier="bug" if is_sure and value != "" else "suspect",
                severity="error" if is_sure and value != "" else "warning",
            )
            return


def _admits(seen: Observation, kept: Json) -> bool:
    """A sentence that names the value which was kept has not hidden it."""
    return isinstance(seen.result, str) and holds(seen.result, kept)


def _names_a_row(seen: Observation, at: Segments) -> bool:
    value = seen.given[at]
    last = seen.last_action
    known = leaves({**seen.before, ANSWERS: last.read_after if last else {}})
    return not isinstance(value, bool) and any(
        leaf == value and any(isinstance(k, int) for k in place) for place, leaf in known
    )


def _wiped_field(seen: Observation, evidence: Evidence) -> Iterator[Finding]:
    """Finds a field of a row that is emptied because its optional parameter was left out."""
    names = {last_key(each.segments) for each in parameters(seen.tool and seen.tool.input_schema)}
    left_out = names - {key for at in seen.given for key in at} - set(seen.args or {})
    effect, state = evidence.effect_of(seen), _state_after(seen)
    for change in effect.changes[:100] if left_out and seen.args else ():
        depth = next((i for i, key in enumerate(change.segments) if key in left_out and i > 1), None)
        if depth is None or not change.before or change.after not in (MISSING, None, "", []):
            continue
        holder, field = change.segments[:depth], change.segments[depth]
        row = value_at(state, holder)
        is_its_row = (
            isinstance(row, dict) and sum(value in seen.given.values() for value in row.values() if value) > 1
        )
        if is_its_row and not row.get(field) and place_of(holder)[0] != "ui":
            message = f"Called without {field}, it empties that field of the row that it changes."
            found = seen.finding(
                "loses-data",
                message,
                change_lines(effect.changes_at({place_of(change.segments)})),
                about=str(field),
            )
            # To leave a field out may be the way to clear it, but then that holds for every field.
            yield found if any(row.get(name) for name in left_out) else found.as_suspect()
            return


def _total_of_unit_prices(seen: Observation) -> Iterator[Finding]:
    """Finds a sum over rows that leaves out the quantity which the call has just put into one of them."""
    amounts = [value for value in seen.given.values() if is_number(value) and value > 1]
    state = {
        "result": seen.result,
        **{root: held for root, held in _state_after(seen).items() if root != "ui"},
    }
    for at, rows in tables(state) if amounts else ():
        numeric = [key for key in rows[0] if all(is_number(row.get(key)) for row in rows)]
        beside = value_at(state, at[:-1])
        totals = (
            {k: round(v, 2) for k, v in beside.items() if is_number(v)} if isinstance(beside, dict) else {}
        )
        for count in (key for key in numeric if any(row[key] in amounts for row in rows)):
            for line in (key for key in numeric if key != count and all(row[count] > 0 for row in rows)):
                whole = round(sum(row[line] for row in rows), 2)
                bare = round(sum(row[line] / row[count] for row in rows), 2)
                wrong = next((key for key, total in totals.items() if total == bare > _LEAST_PRICE), None)
                if wrong and whole not in totals.values():
                    path = format_path((*at[:-1], wrong))
                    message = f"Afterwards {path} is {bare:g}, but the rows' {line} comes to {whole:g}."
                    yield seen.finding("wrong-total", message, [show_value(row, 200) for row in rows[:3]])
                    return


def _ignored(successes: list[Observation], evidence: Evidence) -> Iterator[Finding]:
    """Finds an argument that makes no difference to what is done."""
    pairs: dict[Place, list[tuple[Observation, Observation, Segments]]] = defaultdict(list)
    for index, one in enumerate(successes):
        for other in successes[:index]:
            if (
                one.route == other.route
                and (at := only_difference(one, other))
                and REDACTED not in str(one.given[at])
            ):
                pairs[place_of(at)].append((one, other, at))
    for found in pairs.values():
        if any(_footprint(a, evidence) != _footprint(b, evidence) for a, b, _ in found):
            continue
        one, other, at = found[0]
        effect, values = evidence.effect_of(one), [each.given[at] for each in (one, other)]
        if (
            one.read_only
            or "write" in effect.kinds
            or not (effect.gained and one.seen_whole and other.seen_whole)
        ):
            continue
        rest = [value for place, value in one.given.items() if place != at and not isinstance(value, bool)]
        # One of the two stands in what both calls left, or every other argument does and this one is lost.
        is_replaced = any(
            holds(each.value, v) for each in effect.gained for v in values if v not in rest and v != 1
        )
        kept = [each.value for each in effect.gained if each.kind in DATA]
        is_lost = bool(rest) and all(any(holds(each, value) for each in kept) for value in rest)
        is_told = all(holds(str(each.result), each.given[at]) for each in (one, other))
        if (is_replaced or is_lost or is_told) and not any(isinstance(value, bool) for value in values):
            shown = " as with ".join(show_value(value, 40) for value in values)
            yield one.finding(
                "ignored-argument",
                f"It does just the same with {format_path(at)} {shown}.",
                compared=[each.side(*evidence.done_by(each)) for each in (other, one)],
                about=last_key(at),
                rests_on=[other],
            )


def _footprint(seen: Observation, evidence: Evidence) -> Json:
    """The same change to two rows is not the same change."""
    effect = evidence.effect_of(seen)
    return effect.outline(), [without_ids(change.path) for change in effect.changes]
