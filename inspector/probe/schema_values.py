"""Values for one schema: plausible ones, those at its limits and those just past them."""

import math
import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from random import Random

from inspector.analysis.random_ids import REFERENCE_WORDS, names_an_id
from inspector.audit.regex_examples import text_matching
from inspector.audit.schemas import branches, choices, examples_in, types_of
from inspector.audit.words import words
from inspector.model.schemas import Schema, flatten, listed
from inspector.model.values import Json, is_number
from inspector.probe.seen_values import SeenValues

_LONGEST_TEXT = 10_000
_MOST_ITEMS = 100
_DEEPEST = 8
_MOST_SCHEMAS_READ = 2000
_FORMATS = {
    "date": "{day}",
    "date-time": "{day}T18:30:00Z",
    "datetime-local": "{day}T18:30",
    "month": "{day:%Y-%m}",
    "week": "{day:%G-W%V}",
    "time": "18:30",
    "tel": "5555550100",
    "zip": "94043",
    "postal": "94043",
    "postcode": "94043",
    "password": "Made-up-2-pass",
    "duration": "PT1H",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
    "color": "#336699",
    "phone": "5555550100",
    "hostname": "localhost",
    "host": "localhost",
    "ipv4": "127.0.0.1",
    "ipv6": "::1",
}
_WORDS = ("Juniper", "Marlow", "Quince", "Tamsin", "Velvet", "Harbor", "Saffron")
_PLACEHOLDER = re.compile(r"[YMDHS]{2,4}([-/:T][YMDHS]{2,4})+|optional|required|default.*", re.IGNORECASE)
_JSON_TYPES: dict[str, tuple[type, ...]] = {"string": (str,), "integer": (int,), "number": (int, float)}


def _limit(schema: Schema, keyword: str, default: int, most: int) -> int:
    return int(max(min(schema[keyword], most), 0)) if is_number(schema.get(keyword)) else default


def _as_many_as_fit(items: list[Json], wanted: int) -> int:
    """Many items that each hold many would grow without end."""
    return min(wanted, _LONGEST_TEXT // max(len(str(item)) + 1 for item in items))


def is_made_up(value: Json) -> bool:
    return isinstance(value, str) and value.partition(" ")[0] in _WORDS


def _described(item: Json, holder: Schema) -> Json:
    """A list's description gives the examples for its items."""
    return {"description": holder.get("description", "")} | item if isinstance(item, dict) else item


class Values:
    def __init__(
        self, root: Json, tool: str, seen: SeenValues, seed: int, home: str, first_day: date | None = None
    ) -> None:
        """`home` is the only address that is ever generated."""
        self._root, self._tool, self._seen, self._seed, self._home = root, tool, seen, seed, home
        self._reads = 0
        # By name, the type of a form's field. The browser's schema does not tell an email from a text.
        self.field_types: dict[str, str] = {}
        # What the tool's own description quotes.
        self.examples: list[str] = []
        # A search is best given a word of the site's, and a new note a text that is found nowhere else.
        self.prefers_offered = False
        self._dates: dict[str, date] = {}
        self._first_day = first_day or date.today() + timedelta(days=7)

    def shape(self, node: Json) -> tuple[Schema, str]:
        """Returns the schema, or its first alternative that is not null, and its type."""
        schema = flatten(node, self._root)
        if choices(schema) is None:
            options = (flatten(branch, self._root) for branch in branches(schema))
            if option := next((each for each in options if types_of(each) != ["null"]), None):
                schema = flatten({"allOf": [option, schema]}, None)
        implied = "object" if schema["properties"] else "array" if "items" in schema else "string"
        return schema, next((name for name in types_of(schema) if name != "null"), implied)

    def is_unknown_id(self, name: str) -> bool:
        """Tells whether the parameter names something, and the page has shown nothing that it could name."""
        is_id = names_an_id(name, REFERENCE_WORDS)
        return is_id and next(self._seen.named_like(name, ""), None) is None

    def plausible(self, node: Json, name: str, count: int) -> list[Json]:
        """Gives at least one value, the likeliest to be accepted first."""
        self._reads = 0
        return list(islice(self._plausible(node, name, 0), count)) or [None]

    def extremes(self, node: Json, name: str, working: Json) -> list[Json]:
        """Gives the least value, the greatest, and then others that are worth a try."""
        schema, kind = self.shape(node)
        if options := choices(schema):
            return [options[0], options[-1], *options[1:-1][:4]]
        if kind in ("integer", "number"):
            low, high = self._range(schema, kind)
            return [
                min(0, high or 0) if low is None else low,
                max(1000, low or 0) if high is None else high,
                *([-1] if low is None else []),
            ]
        if kind == "boolean":
            return [False, True]
        if kind == "array":
            items = (working if isinstance(working, list) else []) or self.plausible(
                schema.get("items"), name, 1
            )
            counts = _limit(schema, "minItems", 0, _MOST_ITEMS), _limit(schema, "maxItems", 3, _MOST_ITEMS)
            return [(items * _MOST_ITEMS)[: _as_many_as_fit(items, count)] for count in counts]
        if kind == "string" and not self._formatted(schema, name):
            least, most = (
                _limit(schema, "minLength", 0, _LONGEST_TEXT),
                _limit(schema, "maxLength", 300, _LONGEST_TEXT),
            )
            return [
                self._filler(name, least),
                self._filler(name, most),
                "Zoë's (50%) 日本".ljust(least, "x")[:most],
            ]
        return []

    def invalid(self, node: Json, name: str, working: Json) -> Iterator[Json]:
        schema, kind = self.shape(node)
        if choices(schema):
            yield "not-listed" if kind == "string" else 987_654
        if kind in ("integer", "number"):
            low, high = self._range(schema, kind)
            # A negative amount shows in a total, where a zero may just do nothing.
            yield from [-3] if low is not None and 0 <= low < 10 else []
            yield from (limit + step for limit, step in ((high, 1), (low, -1)) if limit is not None)
            yield from [(low or 0) + 0.5] if kind == "integer" else []
        elif kind == "string":
            yield from [""] if schema.get("minLength") else []
            yield from ["?"] if "pattern" in schema else []
            if "maxLength" in schema:
                yield self._filler(name, _limit(schema, "maxLength", 0, _LONGEST_TEXT) + 1)
        elif kind == "array" and isinstance(working, list):
            yield from [[]] if schema.get("minItems") else []
            if "maxItems" in schema:
                item = (working or [None])[:1]
                yield item * _as_many_as_fit(item, _limit(schema, "maxItems", 0, _MOST_ITEMS) + 1)
            member, member_kind = self.shape(schema.get("items"))
            yield ["not-listed" if choices(member) else 7 if member_kind == "string" else "x"]
        elif kind == "object":
            yield {}
        yield 7 if kind == "string" else "x"

    def _plausible(self, node: Json, name: str, depth: int) -> Iterator[Json]:
        self._reads += 1
        if depth > _DEEPEST or self._reads > _MOST_SCHEMAS_READ:
            return
        schema, kind = self.shape(node)
        given = [*listed(schema, "examples"), *([schema["default"]] if schema.get("default") else [])]
        yield from (value for value in given if "//" not in str(value))
        if options := choices(schema):
            yield from options
        elif kind == "object":
            members = {
                key: self._some(schema["properties"].get(key), key, depth) for key in schema["required"]
            }
            for index in range(max(map(len, members.values()), default=1)):
                yield {key: values[index % len(values)] for key, values in members.items()}
        elif kind == "array":
            fixed = [self._some(item, name, depth)[0] for item in listed(schema, "prefixItems")]
            items, count = (
                self._some(_described(schema.get("items"), schema), name, depth),
                _limit(schema, "minItems", 1, _MOST_ITEMS) or 1,
            )
            count = _as_many_as_fit(items, count)
            for start in range(len(items)):
                yield fixed or [items[(start + index) % len(items)] for index in range(count)]
            yield []
        elif kind == "boolean":
            yield from (True, False)
        elif kind in _JSON_TYPES:
            yield from self._scalars(schema, kind, name)

    def _some(self, node: Json, name: str, depth: int) -> list[Json]:
        return list(islice(self._plausible(node, name, depth + 1), 3 if depth < 2 else 1)) or [None]

    def _scalars(self, schema: Schema, kind: str, name: str) -> Iterator[Json]:
        described = [
            each for each in examples_in(schema.get("description")) if not _PLACEHOLDER.fullmatch(each)
        ]
        examples: list[Json]
        if kind == "string":
            made, examples = self._texts(schema, name), [*described[:3], *self.examples[:2]]
        else:
            made = self._numbers(schema, kind)
            examples = [int(each) for each in described if each.isdecimal() and len(each) < 10][:2]

        def of_its_type(values: Iterator[Json], most: int) -> list[Json]:
            texts = (str(each) if kind == "string" else each for each in values)
            return list(islice((each for each in texts if isinstance(each, _JSON_TYPES[kind])), most))

        named = of_its_type(self._seen.named_like(name, self._tool), 4)
        if names_an_id(name, REFERENCE_WORDS) and not self._formatted(schema, name):
            yield from [*named, *examples, *of_its_type(self._seen.unnamed(), 5), *made]
        elif kind != "string":
            yield from [*examples, *made[:2], *named[:2], *made[2:]]
        elif self._formatted(schema, name):
            is_moment = any(word in str([name, schema.get("format")]).casefold() for word in ("date", "time"))
            offered = named[:2] if is_moment else []
            # A date in a description may be long past.
            yield from (
                [*made[:1], *offered, *examples, *made[1:]]
                if "date" in str([name, schema.get("format")]).casefold()
                else [*examples[:1], *made, *offered]
            )
        else:
            # What a description quotes is meant as a value. What it only lists may be prose.
            is_quoted = re.search("[\"'`“‘「]|e\\.g\\.|such as", str(schema.get("description", "")))
            opening = examples[:2] if is_quoted and described else []
            offered = [*named[:2], *of_its_type(self._seen.unnamed(), 6)]
            first = [*named[:1], *opening, *offered[:3]] if self.prefers_offered else opening
            yield from [*first, *made[:2], *named[:1], *examples, *offered, *made[2:]]

    def _texts(self, schema: Schema, name: str) -> list[str]:
        random = Random(f"{self._seed} {self._tool} {name}")
        made = self._formatted(schema, name)
        if not made:
            least = _limit(schema, "minLength", 0, _LONGEST_TEXT)
            most = max(least, _limit(schema, "maxLength", 40, _LONGEST_TEXT))
            one, two, three, four = random.sample(_WORDS, 4)
            made = [text.ljust(least, "x")[:most] for text in (f"{one} {two}", f"{three} {four}")]
        # For some fields of a form, the browser puts a regular expression in `format`.
        pattern = schema.get("pattern") or (
            schema.get("format") if str(schema.get("format")).startswith("^") else None
        )
        if isinstance(pattern, str):
            fitting = [
                text
                for stretch in (1, 8)
                if (text := text_matching(pattern, random, stretch)) and "//" not in text
            ]
            made = [*made, *fitting] if "pattern" in schema else [*fitting, *made]
        return made

    def _formatted(self, schema: Schema, name: str) -> list[str]:
        said = str(schema.get("description", "")).upper()
        spelled = (
            "date"
            if re.search("YYYY-MM-DD(?!T)", said)
            else "time"
            if re.search("(?<![T:])HH:MM", said)
            else None
        )
        kinds = [self.field_types.get(name), schema.get("format"), spelled, *words(name)[::-1][:2]]
        for kind in map(str, filter(None, kinds)):
            if kind in ("uri", "url", "iri", "uri-reference", "link", "href", "endpoint", "webhook"):
                return [self._home]
            if kind == "email":
                return [f"probe{self._seed}@example.test"]
            if kind in _FORMATS and (
                kind not in words(name)[:-1] or kind in ("phone", "zip", "postal", "date")
            ):
                # A date that comes later in the schema is usually the end of a span.
                day = self._dates.get(name) or self._first_day + timedelta(days=3 * len(self._dates))
                self._dates |= {name: day} if "{day" in _FORMATS[kind] else {}
                return [_FORMATS[kind].format(day=day), *(["18:30:00Z", "12:00"] if kind == "time" else [])]
        return []

    def _numbers(self, schema: Schema, kind: str) -> list[Json]:
        low, high = self._range(schema, kind)
        step = schema["multipleOf"] if is_number(schema.get("multipleOf")) else 1
        wanted = (step * times for times in (1, 2, 0, Random(self._seed).randrange(3, 10)))
        return [min(max(n, n if low is None else low), math.inf if high is None else high) for n in wanted]

    @staticmethod
    def _range(schema: Schema, kind: str) -> tuple[Json, Json]:
        low, high = (schema[key] if is_number(schema.get(key)) else None for key in ("minimum", "maximum"))
        margin = 1 if kind == "integer" else 0.01
        if is_number(schema.get("exclusiveMinimum")):
            low = schema["exclusiveMinimum"] + margin
        if is_number(schema.get("exclusiveMaximum")):
            high = schema["exclusiveMaximum"] - margin
        return low, high

    @staticmethod
    def _filler(name: str, length: int) -> str:
        return ((name or "x") * length)[:length]
