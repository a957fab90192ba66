"""Whole argument objects for a tool. Each is checked against the schema, so its label is true."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cached_property, partial
from itertools import chain, islice, zip_longest

from inspector.analysis.random_ids import REFERENCE_WORDS, has_digit, names_an_id
from inspector.audit.findings import size_of
from inspector.audit.schemas import choices, examples_in, outline
from inspector.model.forms import Form
from inspector.model.paths import Segments, leaves, map_leaves
from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool
from inspector.model.values import Json, is_number
from inspector.probe.moves import Arguments
from inspector.probe.schema_values import Values, is_made_up
from inspector.probe.seen_values import SeenValues

_CANDIDATES = 8
_MOST_PARAMETERS = 30
_MOST_ROWS = 6


class Inputs:
    def __init__(self, tool: Tool, seen: SeenValues, seed: int, home: str, form: Form | None = None) -> None:
        self._tool, self._seen = tool, seen
        self._check = SchemaCheck(tool.input_schema)
        self._values = Values(tool.input_schema, tool.name, seen, seed, home)
        self._values.field_types = {each.name: each.type for each in form.fields} if form else {}
        self._values.examples = (
            examples_in(tool.description) if re.search("[\"'`“‘「]", tool.description) else []
        )
        self._values.prefers_offered = tool.read_only
        schema, _ = self._values.shape(tool.input_schema)
        self.required: list[str] = schema["required"]
        names = [*self.required, *list(schema["properties"])[:_MOST_PARAMETERS]]
        self._properties = {name: schema["properties"].get(name) for name in names}

    def is_valid(self, args: Arguments) -> bool:
        return not self._check.violations(args)

    @cached_property
    def _options(self) -> dict[str, list[Json]]:
        return {name: self._fitting(name) for name in self._properties}

    @cached_property
    def _rows(self) -> list[Arguments]:
        accepts = {name: partial(self._accepted, name) for name in self._properties}
        return list(islice(self._seen.rows_for(self._tool.name, accepts), _MOST_ROWS))

    def plausible(self) -> list[Arguments]:
        """Returns inputs, the likeliest to work first."""
        options, required = self._options, self.required
        first: Arguments = {}
        for name in required:
            # A trip does not end where it began.
            unused = (
                value
                for value in options[name][:2]
                if not isinstance(value, str) or value not in first.values()
            )
            first[name] = next(unused, options[name][0])
        # A row's ids, dates and times go together. Its other values may be what the tool is meant to change.
        keyed = [
            first | self._differing(row) | {n: v for n, v in row.items() if self._refers(n, v)}
            for row in self._rows
        ]
        whole = [
            first | {n: v for n, v in row.items() if n in required or self._refers(n, v)}
            for row in self._rows
        ]
        base = keyed[0] if keyed else first
        full = {name: options[name][0] for name in self._promising()} | base
        rounds = range(max((len(options[name]) for name in required), default=1))
        least = [{name: options[name][index % len(options[name])] for name in required} for index in rounds]
        # An id that is right may be among the later ones, while the other values were right at once.
        mixed = _in_turn([base | {name: value} for value in options[name][1:6]] for name in required)
        singly = _in_turn(
            [base | {n: value} for value in options[n][:3]] for n in options if n not in required
        )
        # An update that is given only its id has nothing to do.
        is_update = (
            bool(required) and not self._tool.read_only and all(self._refers(n, base[n]) for n in required)
        )
        extra = next((name for name in self._promising() if name not in base), None)
        one_more = (
            [base | {extra: next((v for v in options[extra] if v != 1), options[extra][0])}]
            if extra and is_update
            else []
        )
        opening = (
            [full, base]
            if self._tool.kind == "declarative"
            else [*one_more, base, full, *whole[:1], *keyed[1:2]]
        )
        return self._valid([*opening, *_in_turn([keyed[2:], whole[1:], least, mixed, singly])])

    def variations(self, working: Arguments) -> list[Arguments]:
        """Makes inputs that differ from one that works in one value, or in one row."""
        keys = {name: value for name, value in working.items() if self._refers(name, value)}
        beside = {name: self._seen.beside(value) for name, value in keys.items()}

        def is_akin(name: str, value: Json) -> bool:
            """An id from another list, or of another form, names another kind of thing."""
            return (
                str(value) in beside[name]
                if beside[name]
                else outline(str(value)) == outline(str(keys[name]))
            )

        rows = [
            working | {name: row[name] for name in keys if name in row}
            for row in self._rows
            if all(is_akin(name, row[name]) for name in keys if name in row)
        ]
        others = {n: [v for v in values if v != working.get(n)] for n, values in self._options.items()}
        # Where a text of the site's has worked, its other texts are the ones to try.
        offered = [n for n, v in working.items() if isinstance(v, str) and not is_made_up(v) and n in others]
        others |= {name: [each for each in others[name] if not is_made_up(each)] for name in offered}
        for name, value in keys.items():
            akin = [self._accepted(name, each) for each in sorted(beside[name] - {str(value)})[:2]]
            others[name] = [
                each for each in (*others.get(name, []), *akin) if each is not None and is_akin(name, each)
            ]
        singly = _in_turn(
            [
                working | {name: value}
                for value in others[name][: 4 if name in offered and name not in keys else 2]
            ]
            for name in sorted(others, key=lambda name: name not in working)
            if name in working or not self._values.is_unknown_id(name)
        )
        # An agent writes a word in the case in which it has seen it.
        texts = {n: v for n, v in working.items() if isinstance(v, str) and v.isalpha() and n not in keys}
        cased = [
            working | {name: text.lower() if text.istitle() else text.title()} for name, text in texts.items()
        ]
        return self._valid([*self._valid(rows, working)[:1], *singly[:3], *cased[:1], *singly[3:]], working)

    def complete(self, working: Arguments) -> list[Arguments]:
        """Makes the input with everything in it, and the one with only what is required."""
        full = {name: self._options[name][0] for name in self._promising()} | working
        return self._valid(
            [{name: working[name] for name in self.required if name in working}, full], working
        )

    def emptied(self, working: Arguments) -> list[tuple[Arguments, Arguments]]:
        """Pairs a value with the zero or the false of its type, which careless code takes for no value."""
        pairs = []
        for name in self._properties:
            full = next(
                (value for value in self._options[name] if (value and value != 1) or value is True), None
            )
            if isinstance(full, bool | int | float) and not self._refers(name, full):
                pairs.append(({**working, name: full}, {**working, name: False if full is True else 0}))
        return [pair for pair in pairs if all(map(self.is_valid, pair))]

    def options_of(self, working: Arguments) -> list[Arguments]:
        """Makes an input for each choice of the only parameter."""
        names = list(working) if len(working) == 1 else []
        return self._valid([{name: value} for name in names for value in self._choices(name)[:8]], working)

    def invented(
        self, working: Arguments, offered: Iterable[Segments]
    ) -> Iterator[tuple[Segments, Arguments]]:
        """Replaces each offered value by one of the same form that the site never gave."""
        for at in offered:
            made_up = [
                map_leaves(working, partial(_put, at, each)) for each in _made_up(dict(leaves(working))[at])
            ]
            yield from ((at, args) for args in self._valid(made_up, working)[:1])

    def boundaries(self, working: Arguments) -> Iterator[list[Arguments]]:
        """Yields groups of inputs: the first moves every parameter to a limit, and the rest one each."""
        extremes = {
            name: self._values.extremes(schema, name, working.get(name))
            for name, schema in self._properties.items()
            if not names_an_id(name, REFERENCE_WORDS)
        }
        for index in range(min(3, max(map(len, extremes.values()), default=0))):
            moves = [{name: values[index]} for name, values in extremes.items() if index < len(values)]
            moves = [move for move in moves if self.is_valid(working | move)]
            together = working | {name: value for move in moves for name, value in move.items()}
            if group := self._valid([together, *(working | move for move in moves)], working):
                yield group

    def invalid(self, working: Arguments) -> list[Arguments]:
        """Makes inputs that each break the schema in one way, those that an agent might send first."""
        names = sorted(self._properties, key=lambda name: name not in working)
        wrong = [
            [working | {n: v} for v in self._values.invalid(self._properties[n], n, working.get(n))]
            for n in names
        ]
        missing = [_without(working, name) for name in self.required]
        bounds, types = _in_turn(each[:-1] for each in wrong), [each[-1] for each in wrong]
        inputs = _in_turn([bounds, missing, [*bounds[1:2], *types]])
        return [args for args in _distinct(inputs) if not self.is_valid(args)]

    def smaller(self, args: Arguments) -> list[Arguments]:
        """Makes inputs one step simpler, the smallest first, and as valid or invalid as this one."""
        inputs = [{name: args[name] for name in self.required if name in args}]
        inputs += [_without(args, name) for name in args]
        inputs += [args | {name: simpler} for name, value in args.items() for simpler in _simpler(value)]
        broken = {violation.segments for violation in self._check.violations(args)}
        alike = [
            each for each in _distinct(inputs) if {v.segments for v in self._check.violations(each)} == broken
        ]
        return sorted((each for each in alike if size_of(each) < size_of(args)), key=size_of)

    def _choices(self, name: str) -> list[Json]:
        return choices(self._values.shape(self._properties[name])[0]) or []

    def _refers(self, name: str, value: Json) -> bool:
        if self._choices(name) or "postal" in name.casefold():
            return False
        is_code = isinstance(value, str) and has_digit(value) and name in self.required and "@" not in value
        return names_an_id(name, REFERENCE_WORDS) or (
            is_code and len(value.split()) <= 2 and not value[0].isalpha()
        )

    def _differing(self, row: Arguments) -> Arguments:
        """A card is not moved to the column that it is in."""
        others = {
            n: [v for v in self._choices(n) if v != value] for n, value in row.items() if n in self.required
        }
        return {name: values[0] for name, values in others.items() if values}

    def _accepted(self, name: str, value: Json) -> Json:
        kind = self._values.shape(self._properties[name])[1]
        if kind == "string":
            value = str(value)
        elif isinstance(value, str) and kind in ("integer", "number") and value.isdecimal():
            value = int(value[:15])
        elif kind == "array":
            value = [value]
        return value if self._fits(name, value) else None

    def _promising(self) -> list[str]:
        """A made-up id would only have the whole input refused."""
        return [name for name in self._properties if not self._values.is_unknown_id(name)]

    def _fits(self, name: str, value: Json) -> bool:
        return all(each.segments[:1] != (name,) for each in self._check.violations({name: value}))

    def _fitting(self, name: str) -> list[Json]:
        values = self._values.plausible(self._properties[name], name, _CANDIDATES * 3)
        return _distinct([value for value in values if self._fits(name, value)] or values)[:_CANDIDATES]

    def _valid(self, inputs: Iterable[Arguments], besides: Arguments | None = None) -> list[Arguments]:
        return [args for args in _distinct(inputs) if args != besides and self.is_valid(args)]


def _made_up(value: Json) -> list[Json]:
    if is_number(value):
        return [987_654, 9871, 97, 23, value + 7, value + 3]
    text = str(value)
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return [f"{date.today() + timedelta(days=283)}{text[10:]}"]
    if re.search(r"\d:\d\d", text):
        return [re.sub(r"(?<=\d:)\d\d", "37", text, count=1)]
    if has_digit(text):
        last = list(re.finditer(r"\d+", text))[-1]
        same_length = ("9871" * 10)[: len(last[0])]
        numbers = [same_length] * (len(same_length) > 2) + ["9871", same_length]
        return [f"{text[: last.start()]}{number}{text[last.end() :]}" for number in numbers]
    return [each.upper() if text.isupper() else each for each in ("zzqxv", ("zqx" * 20)[: len(text)])]


def _put(wanted: Segments, value: Json, at: Segments, leaf: Json) -> Json:
    return value if at == wanted else leaf


def _in_turn(groups: Iterable[list[Arguments]]) -> list[Arguments]:
    return [each for each in chain.from_iterable(zip_longest(*groups)) if each is not None]


def _distinct(values: Iterable[Json]) -> list[Json]:
    return list({json.dumps(value, sort_keys=True): value for value in values}.values())


def _without(args: Arguments, name: str) -> Arguments:
    return {key: value for key, value in args.items() if key != name}


def _simpler(value: Json) -> Iterator[Json]:
    if isinstance(value, str | list):
        yield from (value[:0], value[:1], value[: len(value) // 2], value[len(value) // 2 :])
    elif isinstance(value, dict):
        yield from (_without(value, name) for name in value)
    elif is_number(value):
        yield from (0, 1, int(value), int(value / 10), int(value / 2))
