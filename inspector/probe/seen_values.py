"""Values that the site has offered. No generator would guess a product's id, or the hours of its shows."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from inspector.analysis.random_ids import REFERENCE_WORDS, has_digit
from inspector.audit.schemas import examples_in
from inspector.audit.words import words
from inspector.model.paths import last_key, leaves
from inspector.model.roots import roots_of
from inspector.model.values import REDACTED, Json, is_number

_MOST_ROWS = 250
_MOST_TABLES = 5
_MOST_PER_LIST = 12
_MOST_PER_COLUMN = 120
_LONGEST_TEXT = 120
_COMPONENTS = roots_of("component")
_NAMING_WORDS = {*REFERENCE_WORDS, "name", "title", "label"}
_CODE = re.compile(r"(?<![\w:./-])(?=[\w-]*\d)[A-Za-z0-9][\w-]{2,40}(?![\w:/-])")
_LABELLED = re.compile(r"([^\W\d][\w ]{0,20}?)\s*[:=#]\s*[\"']?([\w.@-]*\w)")


class Cell(NamedTuple):
    key: str
    value: Json
    # The keys above it, and the name of the tool that gave it.
    context: str
    # It stands first in its row, as an id does.
    leads: bool = False


@lru_cache(maxsize=16384)
def _fit(parameter: str, tool: str, name: str, around: str, leads: bool) -> int:
    """Says how much a cell's key is like a parameter's name. 0 is not at all."""
    wanted, key, context = words(parameter), words(name), set(words(around))
    if not key or not wanted:
        return 0
    is_name = key[-1] in _NAMING_WORDS or leads
    ways = (
        (6, key == wanted),
        (4, key[-1] == wanted[-1]),
        (3, is_name and wanted[-1] in {*context, *key}),
        (2, leads and wanted[-1] in REFERENCE_WORDS),
        (1, bool(set(key) & set(wanted) - _NAMING_WORDS)),
    )
    score = next((points for points, holds in ways if holds), 0)
    nearest, topics = (
        set(words(" ".join(around.split()[-1:]))),
        {word for word in words(tool) if len(word) > 3},
    )
    return score and score + 2 * bool(set(wanted[:-1]) & nearest) + bool(topics & context)


Row = tuple[Cell, ...]


class SeenValues:
    def __init__(self, sources: Iterable[tuple[str, Json]] = (), screen: Json = None) -> None:
        """`sources` are answers and states, each with a name, the most telling first."""
        self._sources, self._screen = list(sources), screen

    @cached_property
    def rows(self) -> list[Row]:
        """Each holds values that belong together, such as an id, one of its dates and a time on that day."""
        return [
            row for name, value in self._sources for row in islice(_rows(value, name, "", ()), _MOST_ROWS)
        ]

    @cached_property
    def _columns(self) -> dict[tuple[str, str, bool], list[tuple[int, Json]]]:
        """Holds the values under each key, each with the number of its row."""
        columns = defaultdict(list)
        for number, row in enumerate(self.rows):
            for cell in row:
                columns[cell.key, cell.context, cell.leads].append((number, cell.value))
        return columns

    def rows_for(self, tool: str, accepts: Mapping[str, Callable[[Json], Json]]) -> Iterator[dict[str, Json]]:
        """Yields values for as many parameters at once as it can. `accepts` gives None for a misfit."""
        accepted: dict[tuple[str, Json], Json] = {}
        chosen: dict[int, dict[str, tuple[int, Json]]] = defaultdict(dict)
        for name, accept in accepts.items():
            for column, cells in self._columns.items():
                fit = _fit(name, tool, *column)
                for row, value in cells[:_MOST_PER_COLUMN] if fit else ():
                    if (name, value) not in accepted:
                        accepted[name, value] = accept(value)
                    if accepted[name, value] is not None and fit > chosen[row].get(name, (0,))[0]:
                        chosen[row][name] = fit, accepted[name, value]
        tables: dict[tuple[int, str], dict[str, dict[str, Json]]] = defaultdict(dict)
        for row, found in sorted(chosen.items()):
            # One day is not both the start and the end.
            named = {
                repr(value): name for name, (_, value) in sorted(found.items(), key=lambda each: each[1][0])
            }
            values = {name: value for name, (_, value) in found.items() if name in named.values()}
            score = sum(5 + fit for fit, _ in found.values())
            tables[-score, self.rows[row][0].context].setdefault(repr(values), values)
        groups = [list(tables[table].values()) for table in sorted(tables, key=lambda table: table[0])][
            :_MOST_TABLES
        ]
        # The likeliest table may be the wrong one, so the others get their turn early.
        in_turn = chain(groups[0][:2] if groups else (), *zip_longest(*groups))
        yield from {repr(values): values for values in in_turn if values}.values()

    def named_like(self, parameter: str, about: str) -> Iterator[Json]:
        for values in self.rows_for(about, {parameter: lambda value: value}):
            yield values[parameter]

    def beside(self, value: Json) -> set[str]:
        """Returns the values of the first list that holds this one, as text."""
        columns = ({str(each) for _, each in cells} for cells in self._columns.values())
        return next((column for column in columns if len(column) > 1 and str(value) in column), set())

    def unnamed(self) -> Iterator[Json]:
        """Yields what could name something, for a parameter whose own name says nothing."""
        cells = [cell for row in self.rows for cell in row]
        leading = _two_of_each(cell for cell in cells if cell.leads)
        texts = _two_of_each(cell for cell in cells if isinstance(cell.value, str) and not cell.leads)
        yield from dict.fromkeys(
            value
            for group in zip_longest(leading, self.on_screen(), texts)
            for value in group
            if value is not None
        )

    def on_screen(self) -> list[str]:
        """The headings of a list's rows come first, since they name its things."""
        texts = [
            (at, text) for at, text in leaves(self._screen) if isinstance(text, str) and 2 < len(text) <= 40
        ]

        def rank(found: tuple[Json, str]) -> tuple[bool, bool, bool]:
            at, text = found
            in_row = any(isinstance(key, int) for key in at[:-1])
            return not any(map(str.isalpha, text)), not in_row, last_key(at) != "heading"

        names = list(dict.fromkeys(text for _, text in sorted(texts[:1000], key=rank)))[:10]
        codes = [code for _, text in texts[:300] for code in _CODE.findall(text) if not code.isdigit()][:3]
        return (
            [each for pair in zip_longest(names[1:3], codes) for each in pair if each] + names[:1] + names[3:]
        )


def _two_of_each(cells: Iterable[Cell]) -> list[Json]:
    columns: dict[tuple[str, str], dict[Json, None]] = {}
    for cell in cells:
        columns.setdefault((cell.context, cell.key), {})[cell.value] = None
    return [value for column in islice(columns.values(), 6) for value in islice(column, 2)]


def _is_usable(value: Json) -> bool:
    # An address could send a tool, or its server, to another host.
    is_text = isinstance(value, str) and 0 < len(value) <= _LONGEST_TEXT and "//" not in value
    return is_number(value) or (is_text and REDACTED not in value)


def _is_about_hooks(value: dict[str, Json], context: str) -> bool:
    """The keys of a component are the numbers of its hooks, and no ids."""
    return context.split()[0] in _COMPONENTS and (
        context in _COMPONENTS or any(key.startswith("state") for key in value)
    )


def _rows(value: Json, context: str, key: str, above: Row, depth: int = 0) -> Iterator[Row]:
    if isinstance(value, str) and " " in value and depth < 3 and not above:
        yield from _rows_in_prose(value, context)
    if not isinstance(value, dict | list) or depth > 7:
        yield from [(Cell(key, value, context), *above)] if _is_usable(value) and key else ()
    elif isinstance(value, list):
        for member in value[:_MOST_PER_LIST]:
            yield from _rows(member, context, key or context, above, depth + 1)
    elif (
        value
        and not _is_about_hooks(value, context)
        and all(has_digit(name) or (isinstance(v, dict) and len(value) > 2) for name, v in value.items())
    ):
        # Its keys are data, such as dates or ids.
        for name, member in islice(value.items(), _MOST_PER_LIST):
            label = "date" if re.match(r"\d{4}-\d\d-\d\d", name) else "id"
            own = (Cell(label, name, f"{context} {key}", leads=True), *above)
            yield own
            inner = "time" if label == "date" and re.search(r"\d:\d\d", str(member)) else key
            yield from _rows(member, context, inner, own, depth + 1)
    else:
        context, first = f"{context} {key}".strip(), next(iter(value), None)
        cells = [
            Cell(name, v, context, name == first and depth > 0) for name, v in value.items() if _is_usable(v)
        ]
        own = (*cells[:30], *above)
        yield from [own] if cells else ()
        for name, member in islice(value.items(), 60):
            if isinstance(member, dict | list):
                yield from _rows(member, context, name, own if depth else (), depth + 1)
            elif isinstance(member, str) and " " in member and depth < 2 and len(value) < 6:
                yield from _rows_in_prose(member, context)


def _rows_in_prose(text: str, context: str) -> Iterator[Row]:
    for line in text[:4000].split("\n")[:40]:
        labelled = [Cell(key.split()[-1], value, context) for key, value in _LABELLED.findall(line)]
        codes = [Cell("id", code, context, leads=True) for code in _CODE.findall(line)]
        yield from [tuple(labelled)] if labelled else ()
        yield from ((cell,) for cell in codes[:6])
        yield from ((Cell("option", each, context),) for each in examples_in(line)[:6] if _is_usable(each))
