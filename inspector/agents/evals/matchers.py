"""The matchers of evals.json. They are the scenario matchers, but fewer, and an unknown one passes."""

import re
from collections.abc import Iterator

from inspector.model.paths import Segments
from inspector.model.values import Json
from inspector.scenarios.matchers import compile_pattern, first_mismatch, is_constraint, problems

OPERATORS = ("$pattern", "$contains", "$gt", "$gte", "$lt", "$lte", "$type", "$any")
_UNKNOWN_FLAGS = re.compile(r"\(\?[a-zA-Z]*[^\Wdgimsuvy][a-zA-Z]*\)")


def mismatch(expected: Json, actual: Json) -> Segments | None:
    return first_mismatch(_as_in_a_scenario(expected), actual)


def _as_in_a_scenario(expected: Json) -> Json:
    if is_constraint(expected):
        return {name: operand for name, operand in expected.items() if name in OPERATORS} | {"$any": True}
    if isinstance(expected, dict):
        return {key: _as_in_a_scenario(member) for key, member in expected.items()}
    if isinstance(expected, list):
        return [_as_in_a_scenario(member) for member in expected]
    return expected


def operators_in(expected: Json, at: Segments) -> Iterator[tuple[Segments, str, Json]]:
    if is_constraint(expected):
        yield from (((*at, name), name, operand) for name, operand in expected.items())
    elif isinstance(expected, dict | list):
        for key, member in expected.items() if isinstance(expected, dict) else enumerate(expected):
            yield from operators_in(member, (*at, key))


def operand_problem(name: str, operand: Json) -> str | None:
    if name in ("$pattern", "$contains") and not isinstance(operand, str):
        return f"{name} takes text."
    if name == "$pattern":
        if _UNKNOWN_FLAGS.match(operand):
            return "$pattern takes only the flags d, g, i, m, s, u, v and y."
        try:
            compile_pattern(operand)
        except (re.error, OverflowError, RecursionError) as error:
            return f"$pattern is not a regular expression: {error}."
    if name in ("$pattern", "$any"):
        return None
    # Here `${` starts no reference, so it must not excuse an operand.
    plain = operand.replace("${", "{") if isinstance(operand, str) else operand
    return next((problem for _, problem in problems({name: plain})), None)
