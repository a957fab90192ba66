"""Compares a call that was given a value of the site's own with one that was given a made-up value."""

import re
from collections.abc import Iterator
from itertools import chain

from inspector.analysis.random_ids import REFERENCE_WORDS, has_digit, names_an_id, words_of
from inspector.audit.behaviour.answers import same_wording, words_in
from inspector.audit.behaviour.effect import DATA, KEPT, Effect, Placed, holds, place_of, texts_on
from inspector.audit.behaviour.evidence import Evidence, likeness, only_difference, varied, was_offered
from inspector.audit.behaviour.observation import Observation
from inspector.audit.findings import Finding
from inspector.audit.rules import Tier
from inspector.model.paths import Segments, format_path, last_key, leaves
from inspector.model.text import show_value
from inspector.model.values import Json, is_number

_HELD = {*DATA, "component"}


def check_invented_values(evidence: Evidence) -> Iterator[Finding]:
    for name, calls in evidence.calls.items():
        successes = evidence.successes(name)
        for seen in varied(each for each in calls if each.ok and each.args and not each.violations):
            if seen.read_only or seen.is_interfered_with or not seen.certain:
                continue
            pairs = [(other, at) for other in successes if (at := only_difference(seen, other))]
            pairs.sort(key=lambda pair: pair[0].route != seen.route)
            for control, at in pairs[:4]:
                if finding := Comparison(evidence, seen, control, at).verdict():
                    yield finding
                    break


class Comparison:
    def __init__(self, evidence: Evidence, seen: Observation, control: Observation, at: Segments) -> None:
        self._evidence, self._seen, self._control, self._at = evidence, seen, control, at
        self._value, self._real = seen.given[at], control.given[at]
        self._same_start = seen.route == control.route
        self._rests_on = [control]

    def verdict(self) -> Finding | None:
        evidence, seen, control = self._evidence, self._seen, self._control
        if not (self._same_start or len(seen.given) == 1) or not self._is_answered_alike():
            return None
        if len(seen.given) > 1 and not self._names_something():
            return None
        if was_offered(seen, self._value) or evidence.was_told(self._value) or self._takes_free_text():
            return None
        own = self._own_effect()
        # What did something elsewhere may be so already here.
        if not own and any(
            each.key == seen.key and self._own_effect(each) for each in evidence.successes(seen.name)
        ):
            return None
        if not own and evidence.effect_of(control).places - seen.effect.places - control.effect.fetched:
            # A number may have been cut down to a limit at which the page already stood.
            if is_number(self._value) and not self._source() and any(map(is_number, seen.answer.own_values)):
                return None
            is_bare = len(seen.given) == 1
            is_named = names_an_id(last_key(self._at)) or holds(str(seen.result), self._value)
            is_sure = (
                not is_number(self._value) or self._source() or (is_bare and is_named and self._value > 0)
            )
            # A delete that says it is idempotent may rightly find nothing to delete.
            is_sure = is_sure and not (seen.tool and seen.tool.annotations.get("idempotentHint"))
            return (
                self._finding("changes nothing", "bug" if is_sure else "suspect") if seen.seen_whole else None
            )
        if not self._same_start or not (was_offered(control, self._real) or evidence.was_told(self._real)):
            return None
        whole = evidence.effect_of(seen)
        shows_it = any(each.kind == "screen" and holds(each.value, self._value) for each in own.gained)
        if not shows_it and (finding := self._destroys(whole) or self._stands_in(whole)):
            return finding
        return self._is_turned_down() or (self._accepts() if whole else None)

    def _is_turned_down(self) -> Finding | None:
        """The screen has words for the made-up value that it has for no real one, and the answer has not."""
        seen = self._seen
        if (
            not self._is_code()
            or (seen.answer.is_empty and not seen.answer.affirms)
            or seen.effect.kinds & KEPT
        ):
            return None
        real = [
            each
            for each in self._evidence.successes(seen.name)
            if was_offered(each, each.given.get(self._at))
        ]
        own = _words_shown(seen).difference(
            *map(_words_shown, real), words_in(" ".join(texts_on(seen.before)))
        )
        if not own or not _words_shown(self._control) - _words_shown(seen):
            return None
        text = next(
            value for place, value in seen.effect.gained if place[0] == "ui" and own & words_in(str(value))
        )
        return self._finding(f"the screen says {show_value(text, 80)}", "suspect")

    def _names_something(self) -> bool:
        """Beside other arguments, a value that changes nothing may just be a detail, such as a postcode."""
        wanted = words_of(last_key(self._at))[-1:]
        if (source := self._source()) is None:
            return names_an_id(last_key(self._at), REFERENCE_WORDS - {"code"}) or isinstance(
                self._at[-1], int
            )
        keys = [word for key in source[1] if isinstance(key, str) for word in words_of(key)]
        is_listed = isinstance(source[1][-1], int)
        return is_listed or any(
            word.startswith(each) or each.endswith(word) for word in keys for each in wanted
        )

    def _is_answered_alike(self) -> bool:
        """An answer may count zero only because nothing was there yet, so the same call elsewhere decides."""
        evidence, seen = self._evidence, self._seen
        alike = likeness(seen, self._control)
        if alike == "emptier":
            twins = (each for each in evidence.calls[seen.name] if each.key == seen.key and each is not seen)
            twin = next((each for each in twins if likeness(each, self._control) == "same"), None)
            self._rests_on += filter(None, [twin])
            return twin is not None
        return alike == "same"

    def _takes_free_text(self) -> bool:
        """A search finds by a part of a name what it finds by the whole."""
        evidence = self._evidence
        texts = [(each, each.given.get(self._at)) for each in evidence.successes(self._seen.name)]
        return any(
            part != whole
            and part.casefold() in whole.casefold()
            and evidence.effect_of(one).places == evidence.effect_of(other).places
            and evidence.effect_of(one).outline() != evidence.effect_of(self._seen).outline()
            and not was_offered(one, part)
            and len(one.effect.lost) - len(one.effect.gained)
            != len(self._seen.effect.lost) - len(self._seen.effect.gained)
            for one, part in texts
            for other, whole in texts
            if isinstance(part, str) and isinstance(whole, str) and part != self._value
        )

    def _own_effect(self, seen: Observation | None = None) -> Effect:
        """Leaves out what comes with both calls, such as a toast."""
        seen, control = seen or self._seen, self._control
        effect = self._evidence.effect_of(seen)
        shared = {
            each.place
            for each in effect.gained
            if each.kind not in KEPT and any(self._is_alike(each, other) for other in control.effect.gained)
        }
        shared -= {each.place for each in effect.gained if each.kind in DATA and each.value == self._value}
        if len(effect.lost) > len(effect.gained) + 1:
            return effect
        rest = effect.without(shared)
        # A text with the made-up value in it is the work itself, unless the real value did more to the data.
        if not self._same_start and not self._evidence.effect_of(control).kinds - effect.kinds:
            return effect if any(holds(each.value, self._value) for each in effect.gained) else rest
        return rest

    def _is_alike(self, ours: Placed, theirs: Placed) -> bool:
        if ours.place != theirs.place:
            return False
        if isinstance(ours.value, str) and isinstance(theirs.value, str):
            mine = words_in(ours.value, self._seen.answer.echoes)
            its = words_in(theirs.value, self._control.answer.echoes)
            return ours.value == theirs.value or (bool(mine) and same_wording(mine, its))
        return bool(ours.value == theirs.value) or (is_number(ours.value) and ours.kind == "component")

    def _destroys(self, effect: Effect) -> Finding | None:
        seen, theirs = self._seen, self._evidence.effect_of(self._control)
        refilled = {each.place for each in effect.gained}
        gone = [each for each in effect.lost if each.place not in refilled and isinstance(each.value, str)]
        gone = gone or _dropped(effect)
        news = [each for each in self._own_effect().gained if each.kind == "screen"]
        if not gone or any(words_in(str(each.value)) for each in news if each.place not in theirs.values):
            return None
        noted = [each for each in effect.gained if each.kind != "screen" and holds(each.value, self._value)]
        remaining = {place_of(at) for at, _ in leaves({**seen.after, "answers": seen.read_after})}
        # A filter that matches nothing empties a list. It does not take one row out of it.
        takes_a_part = any(each.place in remaining for each in gone) or len(theirs.lost) == len(effect.lost)
        is_lost = any(each.kind in _HELD for each in gone) or not theirs.gained
        if not noted and takes_a_part and is_lost and len(effect.lost) <= len(theirs.lost) + 2:
            return self._finding(f"removes {show_value(_longest(gone), 60)}", "bug")
        if any(each.kind == "screen" for each in theirs.gained) and not any(
            words_in(str(v)) for _, v in news
        ):
            is_stored = any(each.kind in KEPT for each in noted) and len(theirs.gained) >= len(theirs.lost)
            if is_stored or self._is_code():
                return self._finding(
                    f"wipes {show_value(_longest(gone), 60)}", "bug" if is_stored else "suspect"
                )
        return None

    def _stands_in(self, effect: Effect) -> Finding | None:
        evidence, seen = self._evidence, self._seen
        if not (effect.gained or effect.lost) or self._is_echoed(effect) or not self._is_code():
            return None
        if _unechoed(effect, self._value) != _unechoed(evidence.effect_of(self._control), self._real):
            return None
        if effect.outline()[1] != evidence.effect_of(self._control).outline()[1]:
            return None
        for other in evidence.successes(seen.name):
            if other.route == seen.route and only_difference(other, self._control) == self._at:
                differs = evidence.effect_of(other).outline() != evidence.effect_of(self._control).outline()
                # An answer that names the stand-in has not hidden it.
                if differs and was_offered(other, other.given[self._at]):
                    self._rests_on.append(other)
                    is_told = holds(str(seen.result), self._real) or (
                        is_number(self._value) and not self._source()
                    )
                    did = f"does what {show_value(self._real, 60)} does"
                    return self._finding(did, "suspect" if is_told else "bug")
        # To take away the one real thing for a made-up id cannot be meant.
        removes = any(holds(each.value, self._real) for each in effect.lost) and has_digit(str(self._real))
        return self._finding(f"does what {show_value(self._real, 60)} does", "bug" if removes else "suspect")

    def _is_echoed(self, effect: Effect) -> bool:
        return any(each.kind != "url" and holds(each.value, self._value) for each in effect.gained)

    def _accepts(self) -> Finding | None:
        seen, source = self._seen, self._source()
        if source is None or not self._is_code():
            return None
        reader, column = source
        self._rests_on.append(reader)
        # A list that gains the value holds records of what was done, and not offers.
        later = seen.following
        while later is not None and later.is_reading:
            if later.name == reader.name and any(
                place_of(at) == place_of(column) and holds(leaf, self._value)
                for at, leaf in leaves(later.result)
            ):
                return None
            later = later.following
        message = f"It accepts {self._given}, which {reader.name} never offered."
        sides = [self._control.side(), seen.side(*self._evidence.done_by(seen))]
        return seen.finding(
            "accepts-unoffered", message, compared=sides, about=self._about, rests_on=self._rests_on
        )

    def _source(self) -> tuple[Observation, Segments] | None:
        """Returns the answer, and the place in it, that offered the real value under a name like its own."""
        wanted = words_of(last_key(self._at))
        readers = [calls for name, calls in self._evidence.calls.items() if name != self._seen.name]
        elsewhere = (each for calls in readers for each in varied(calls)[:5] if each.ok and not each.route)
        for reader in chain(self._control.readings_before(), elsewhere):
            for at, leaf in leaves(reader.result):
                if str(leaf) != str(self._real) or str(leaf).casefold() in reader.answer.echoes:
                    continue
                key = words_of(last_key(at))[-1:]
                is_named = bool(key and wanted) and (key[0].startswith(wanted[-1]) or wanted[-1] == key[0])
                is_listed = bool(at) and isinstance(at[-1], int)
                if (is_listed and (is_named or isinstance(leaf, str))) or _leads_its_row(reader.result, at):
                    return reader, at
                if (
                    is_named
                    and isinstance(leaf, str)
                    and has_digit(leaf)
                    and any(isinstance(k, int) for k in at)
                ):
                    return reader, at
        return None

    def _is_code(self) -> bool:
        """Tells an id, a date or a time from a text that a person might type."""
        if is_number(self._real):
            return self._source() is not None
        text = str(self._real)
        return has_digit(text) or (re.fullmatch(r"[\w.:/-]+", text) is not None and not text.istitle())

    @property
    def _about(self) -> str:
        return format_path(tuple(key for key in self._at if isinstance(key, str)))

    @property
    def _given(self) -> str:
        return f"{self._about} {show_value(self._value, 60)}"

    def _finding(self, does: str, tier: Tier) -> Finding:
        evidence, seen, control = self._evidence, self._seen, self._control
        return seen.finding(
            "false-success",
            f"Given the made-up {self._given}, it answers as if it had worked, but {does}.",
            compared=[control.side(*evidence.done_by(control)), seen.side(*evidence.done_by(seen))],
            about=self._about,
            rests_on=self._rests_on,
            tier=tier,
            severity="error" if tier == "bug" else "warning",
        )


def _words_shown(seen: Observation) -> set[str]:
    shown = (str(value) for place, value in seen.effect.gained[:100] if place[0] == "ui")
    return set().union(*(words_in(text, seen.answer.echoes) for text in shown))


def _leads_its_row(answer: Json, at: Segments) -> bool:
    if len(at) < 2 or not isinstance(at[-2], int):
        return False
    row = answer
    for key in at[:-1]:
        row = row[key]
    return isinstance(row, dict) and next(iter(row)) == at[-1]


def _dropped(effect: Effect) -> list[Placed]:
    """Returns the texts of places that lost more values than they gained."""
    balance: dict[tuple[str, ...], int] = {}
    for side, step in ((effect.lost, 1), (effect.gained, -1)):
        for each in side:
            balance[each.place] = balance.get(each.place, 0) + step
    return [each for each in effect.lost if balance[each.place] > 0 and isinstance(each.value, str)]


def _longest(values: list[Placed]) -> Json:
    return max((each.value for each in values[:6]), key=lambda value: len(words_in(str(value))))


def _unechoed(effect: Effect, given: Json) -> set[Placed]:
    return {each for each in effect.outline()[0] if each.kind != "url" or not holds(each.value, given)}
