"""Whether a call that worked did its work with what it was given."""

from collections.abc import Iterator

from inspector.audit.behaviour.effect import ANSWERS, holds, place_of
from inspector.audit.behaviour.evidence import Evidence, only_difference, readings_before
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding
from inspector.model.paths import Segments, format_path, last_key
from inspector.model.roots import roots_of
from inspector.model.text import show_value
from inspector.model.values import Json, is_number

_MOST_ROWS = 500
Row = dict[str, Json]


def check_arguments(evidence: Evidence) -> Iterator[Finding]:
    for name, calls in evidence.calls.items():
        successes = [
            each for each in evidence.successes(name) if each.certain and not each.is_interfered_with
        ]
        for seen in successes:
            yield from _wrong_item(seen, evidence)
        yield from _ignored(successes, evidence)
        for seen in [each for each in calls if each.is_reading and each.args][:20]:
            yield from _wrong_answer(seen)


def _tables(value: Json, at: Segments = ()) -> Iterator[tuple[Segments, list[Row]]]:
    if isinstance(value, list) and value and all(isinstance(each, dict) and each for each in value):
        yield at, value[:_MOST_ROWS]
    if isinstance(value, dict | list) and len(at) < 6:
        for key, member in value.items() if isinstance(value, dict) else enumerate(value[:20]):
            yield from _tables(member, (*at, key))


def _named_rows(seen: Observation) -> Iterator[tuple[Segments, Row, list[Row]]]:
    """Yields each argument that is the key of a row that a read tool offered, with that row and the others."""
    for reader in readings_before(seen):
        for _, rows in _tables(reader.result) if reader.name != seen.name else ():
            key = next(iter(rows[0]))
            ids = [str(row.get(key)) for row in rows]
            for at, value in seen.given.items():
                is_named = last_key(at).casefold().removesuffix("s").endswith(key.casefold())
                if is_named and len(set(ids)) == len(ids) > 1 and str(value) in ids:
                    yield at, rows[ids.index(str(value))], rows


def _title(row: Row, rows: list[Row]) -> str | None:
    """Returns the first text after its key that sets the row apart from the others."""
    for key, value in list(row.items())[1:]:
        if isinstance(value, str) and len(value) > 2:
            return value if sum(holds(other.get(key), value) for other in rows) == 1 else None
    return None


def _wrong_item(seen: Observation, evidence: Evidence) -> Iterator[Finding]:
    named = list(_named_rows(seen))
    if not named or not seen.seen_whole:
        return
    effect = evidence.effect_of(seen)
    touched = [each.value for each in (*effect.gained, *effect.lost) if isinstance(each.value, str)][:300]
    edited = list(_edited_rows(seen))

    def is_touched(row: Row, rows: list[Row]) -> bool:
        title = _title(row, rows)
        return title is not None and (any(holds(text, title) for text in touched) or title in edited)

    if any(is_touched(row, rows) or _title(row, rows) is None for _, row, rows in named):
        return
    at, row, rows = named[0]
    others = [other for other in rows if other is not row and is_touched(other, rows)]
    # A choice that is withdrawn, or was made already, touches only the row that was chosen before.
    was_set = any(holds(each.value, seen.given[at]) for each in effect.gained if each.kind != "url")
    if len(others) == 1 and not (
        was_set and not any(holds(e.value, _title(others[0], rows)) for e in effect.gained)
    ):
        meant, hit = (show_value(_title(each, rows), 60) for each in (row, others[0]))
        message = (
            f"Given {format_path(at)} {show_value(seen.given[at], 60)}, which is {meant}, it acts on {hit}."
        )
        yield seen.finding("wrong-item", message, evidence.done_by(seen), about=last_key(at))


def _edited_rows(seen: Observation) -> Iterator[Json]:
    """Yields the values of each row of data in which something changed."""
    last = seen.last_action
    roots = {**seen.before, ANSWERS: last.read_after if last else {}}
    for change in seen.effect.changes[:50]:
        holder: Json = roots
        for key in change.segments[:-1] if change.segments[0] not in roots_of("style") else ():
            try:
                holder = holder[key]
            except (LookupError, TypeError):
                break
            if isinstance(key, int) and isinstance(holder, dict):
                yield from (value for value in holder.values() if isinstance(value, str))


def _wrong_answer(seen: Observation) -> Iterator[Finding]:
    for at, row, rows in _named_rows(seen):
        key = next(iter(row))
        told = next((v for place, v in seen.answer.parts.items() if place[-1:] == (key,)), None)
        other = next(
            (each for each in rows if each is not row and told is not None and each.get(key) == told), None
        )
        title = other and _title(other, rows)
        if title and title in seen.answer.parts.values() and not holds(str(seen.result), _title(row, rows)):
            message = f"Asked for {format_path(at)} {show_value(seen.given[at], 60)}, it answers with {show_value(title, 60)}."
            yield seen.finding("wrong-item", message, seen.side().lines, about=last_key(at))
        return


def _ignored(successes: list[Observation], evidence: Evidence) -> Iterator[Finding]:
    """Finds an argument that the answer repeats, and that makes no difference to what is done."""
    pairs: dict[tuple[str, ...], list[tuple[Observation, Observation, Segments]]] = {}
    for index, one in enumerate(successes):
        for other in successes[:index]:
            if one.route == other.route and (at := only_difference(one, other)):
                pairs.setdefault(place_of(at), []).append((one, other, at))
    for found in pairs.values():
        outlines = [[evidence.effect_of(each).outline() for each in pair[:2]] for pair in found]
        if any(ours != theirs for ours, theirs in outlines):
            continue
        one, other, at = found[0]
        values = [each.given[at] for each in (one, other)]
        effect = evidence.effect_of(one)
        is_told = all(holds(str(each.result), each.given[at]) for each in (one, other))
        # One of the two values stands in what both calls left, so the other was replaced by it.
        is_replaced = any(holds(each.value, value) for each in effect.gained for value in values)
        is_seen = bool(effect.gained) and not effect.others and one.seen_whole and other.seen_whole
        if is_seen and is_replaced and not one.read_only and (is_told or all(map(is_number, values))):
            shown = " as with ".join(show_value(value, 40) for value in values)
            yield one.finding(
                "ignored-argument",
                f"It does just the same with {format_path(at)} {shown}.",
                compared=[each.side(*evidence.done_by(each)) for each in (other, one)],
                about=last_key(at),
                rests_on=[other],
            )
