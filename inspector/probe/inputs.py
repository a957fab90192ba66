"""Whole argument objects for a tool. Each is checked against the schema, so its label is true."""

import json
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from inspector.analysis.random_ids import REFERENCE_WORDS, names_an_id
from inspector.audit.findings import size_of
from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool
from inspector.model.values import Json, is_number
from inspector.probe.schema_values import Values
from inspector.probe.seen_values import SeenValues

Arguments: TypeAlias = dict[str, Json]

_CANDIDATES = 8
_MOST_PARAMETERS = 30


class Inputs:
    def __init__(self, tool: Tool, seen: SeenValues, seed: int, home: str) -> None:
        self._check = SchemaCheck(tool.input_schema)
        self._values = Values(tool.input_schema, tool.name, seen, seed, home)
        schema, _ = self._values.shape(tool.input_schema)
        self.required: list[str] = schema["required"]
        names = [*self.required, *list(schema["properties"])[:_MOST_PARAMETERS]]
        self._properties = {name: schema["properties"].get(name) for name in names}

    def is_valid(self, args: Arguments) -> bool:
        return not self._check.violations(args)

    def plausible(self) -> list[Arguments]:
        """Returns inputs with only what is required, and then with everything."""
        options = {name: self._fitting(name) for name in self._properties}
        rounds = range(max((len(options[name]) for name in self.required), default=1))
        least = [
            {name: options[name][index % len(options[name])] for name in self.required} for index in rounds
        ]
        # An id that is right may be among the later ones, while the other values were right at once.
        mixed = [least[0] | {name: value} for name in self.required for value in options[name][1:3]]
        full = {name: options[name][0] for name in [*self.required, *self._promising()]}
        return self._valid([*least[:2], full, *mixed, *least[2:]])

    def complete(self, working: Arguments) -> list[Arguments]:
        return self._valid([{name: self._fitting(name)[0] for name in self._promising()} | working], working)

    def boundaries(self, working: Arguments) -> Iterator[list[Arguments]]:
        """Yields groups of inputs: the first moves every parameter to a limit, and the rest one each."""
        extremes = {
            name: self._values.extremes(schema, name, working.get(name))
            for name, schema in self._properties.items()
        }
        # The ids that work are kept while the other parameters move, and then moved by themselves.
        ids = {name: extremes.pop(name) for name in list(extremes) if names_an_id(name, REFERENCE_WORDS)}
        yield from filter(
            None,
            (self._valid([working | {name: values[0]}], working) for name, values in ids.items() if values),
        )
        for index in range(max(map(len, extremes.values()), default=0)):
            moves = [{name: values[index]} for name, values in extremes.items() if index < len(values)]
            moves = [move for move in moves if self.is_valid(working | move)]
            together = working | {name: value for move in moves for name, value in move.items()}
            if group := self._valid([together, *(working | move for move in moves)], working):
                yield group

    def invalid(self, working: Arguments) -> list[Arguments]:
        """Makes inputs that each break the schema in one way."""
        inputs = [
            working | {name: value}
            for name, schema in self._properties.items()
            for value in self._values.invalid(schema, name, working.get(name))
        ]
        inputs += [_without(working, name) for name in self.required]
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

    def _promising(self) -> list[str]:
        """A made-up id would only have the whole input refused."""
        return [name for name in self._properties if not self._values.is_unknown_id(name)]

    def _fitting(self, name: str) -> list[Json]:
        values = self._values.plausible(self._properties[name], name, _CANDIDATES * 2)
        fitting = [
            v
            for v in values
            if all(each.segments[:1] != (name,) for each in self._check.violations({name: v}))
        ]
        return _distinct(fitting or values)[:_CANDIDATES]

    def _valid(self, inputs: Iterable[Arguments], besides: Arguments | None = None) -> list[Arguments]:
        return [args for args in _distinct(inputs) if args != besides and self.is_valid(args)]


def _distinct(values: Iterable[Json]) -> list[Json]:
    return list({json.dumps(value, sort_keys=True): value for value in values}.values())


def _without(args: Arguments, name: str) -> Arguments:
    return {key: value for key, value in args.items() if key != name}


def _simpler(value: Json) -> Iterator[Json]:
    if isinstance(value, str | list):
        yield from (
            value[:0],
            value[:1],
            value[: len(value) // 2],
            value[len(value) // 2 :],
            value[:-1],
            value[1:],
        )
    elif isinstance(value, dict):
        yield from (_without(value, name) for name in value)
    elif is_number(value):
        yield from (0, 1, int(value), int(value / 10), int(value / 2))
