"""Arguments to send in a smoke run, where the file gives a constraint in place of a value."""

import math
from collections.abc import Iterator
from datetime import date
from itertools import chain
from random import Random

from inspector.agents.evals.matchers import mismatch
from inspector.audit.regex_examples import text_matching
from inspector.model.errors import SiteError
from inspector.model.schemas import SchemaCheck
from inspector.model.text import show_value
from inspector.model.tools import Tool
from inspector.model.values import Json
from inspector.probe.schema_values import Values
from inspector.probe.seen_values import SeenValues
from inspector.scenarios.matchers import compile_pattern, is_constraint

_ONE_OF_EACH_TYPE: list[Json] = ["sample", 1, True, [], {}, None]


def example_arguments(expected: dict[str, Json], tool: Tool, page_url: str) -> Json:
    """Each value meets its constraint and, if any that is tried does, the tool's schema too."""
    values = Values(tool.input_schema, tool.name, SeenValues(), 0, page_url, first_day=date(2030, 1, 15))

    def example(wanted: Json, node: Json, name: str) -> Json:
        schema, _ = values.shape(node)
        if is_constraint(wanted):
            if "$eq" in wanted:
                return wanted["$eq"]
            tried = chain(_suggested_by(wanted), values.plausible(node, name, 20), _ONE_OF_EACH_TYPE)
            if not (fitting := [each for each in tried if mismatch(wanted, each) is None]):
                raise SiteError(f"Found no value for {name} that meets {show_value(wanted)}.")
            check = SchemaCheck(schema)
            return next((each for each in fitting if not check.violations(each)), fitting[0])
        if isinstance(wanted, dict):
            return {
                key: example(member, schema["properties"].get(key), key) for key, member in wanted.items()
            }
        if isinstance(wanted, list):
            return [example(member, schema.get("items"), name) for member in wanted]
        return wanted

    return example(expected, tool.input_schema, "arguments")


def _suggested_by(constraint: dict[str, Json]) -> Iterator[Json]:
    part = constraint.get("$contains", "")
    if "$contains" in constraint:
        yield part
    if "$pattern" in constraint:
        for seed in range(5):
            text = text_matching(compile_pattern(constraint["$pattern"]).pattern, Random(seed))
            yield from () if text is None else (text, text + part, part + text)
    limits = [constraint[name] for name in ("$gte", "$lte", "$gt", "$lt") if name in constraint]
    for limit in limits:
        yield from (limit, math.floor(limit) + 1, math.ceil(limit) - 1)
    if limits:
        yield (min(limits) + max(limits)) / 2
