"""Whether a call that names a row acts on that row."""

from collections.abc import Iterator

from inspector.audit.behaviour.effect import ANSWERS, holds
from inspector.audit.behaviour.evidence import Evidence
from inspector.audit.behaviour.observation import Observation
from inspector.audit.behaviour.tables import Row, tables, title_of
from inspector.audit.findings import Finding
from inspector.model.paths import Segments, format_path, last_key
from inspector.model.roots import roots_of
from inspector.model.text import show_value
from inspector.model.values import Json


def check_items(evidence: Evidence) -> Iterator[Finding]:
    for name, calls in evidence.calls.items():
        for seen in evidence.successes(name):
            yield from _wrong_item(seen, evidence) if seen.certain and not seen.is_interfered_with else ()
        for seen in [each for each in calls if each.is_reading and each.args][:20]:
            yield from _wrong_answer(seen)


def _named_rows(seen: Observation) -> Iterator[tuple[Segments, Row, list[Row]]]:
    """Yields each argument that is the key of an offered row, with that row and its table."""
    for reader in seen.readings_before():
        for _, rows in tables(reader.result) if reader.name != seen.name else ():
            key = next(iter(rows[0]))
            ids = [str(row.get(key)) for row in rows]
            for at, value in seen.given.items():
                is_named = last_key(at).casefold().removesuffix("s").endswith(key.casefold())
                if is_named and len(set(ids)) == len(ids) > 1 and str(value) in ids:
                    yield at, rows[ids.index(str(value))], rows


def _wrong_item(seen: Observation, evidence: Evidence) -> Iterator[Finding]:
    named = list(_named_rows(seen))
    if not named or not seen.seen_whole:
        return
    effect = evidence.effect_of(seen)
    touched = [each.value for each in (*effect.gained, *effect.lost) if isinstance(each.value, str)][:300]
    edited = list(_edited_rows(seen))

    def is_touched(row: Row, rows: list[Row]) -> bool:
        title = title_of(row, rows)
        return title is not None and (any(holds(text, title) for text in touched) or title in edited)

    if any(is_touched(row, rows) or title_of(row, rows) is None for _, row, rows in named):
        return
    at, row, rows = named[0]
    others = [other for other in rows if other is not row and is_touched(other, rows)]
    # A choice that is withdrawn, or was made already, touches only the row that was chosen before.
    was_set = any(holds(each.value, seen.given[at]) for each in effect.gained if each.kind != "url")
    if len(others) == 1 and not (
        was_set and not any(holds(e.value, title_of(others[0], rows)) for e in effect.gained)
    ):
        meant, hit = (show_value(title_of(each, rows), 60) for each in (row, others[0]))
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
        title = other and title_of(other, rows)
        if title and title in seen.answer.parts.values() and not holds(str(seen.result), title_of(row, rows)):
            asked = f"{format_path(at)} {show_value(seen.given[at], 60)}"
            message = f"Asked for {asked}, it answers with {show_value(title, 60)}."
            # It may be meant to give a related row, such as a parent.
            yield seen.finding(
                "wrong-item",
                message,
                seen.side().lines,
                about=last_key(at),
                severity="warning",
                tier="suspect",
            )
        return
