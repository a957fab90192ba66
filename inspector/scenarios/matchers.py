"""Compares a value with what was expected of it. The SDK passes tests/conformance/matchers.json too.

Objects match as subsets, arrays by position, and an object whose keys start with `$` is a constraint.
"""

import operator
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from inspector.model.errors import did_you_mean
from inspector.model.paths import Segments
from inspector.model.values import MISSING, Json, is_number, same_value

TYPES = {"string": str, "boolean": bool, "array": list, "object": dict, "null": type(None)}
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}
_LEADING_FLAGS = re.compile(r"\(\?([dgimsuvy]+)\)")


class Exactly:
    """Expects this very value. What came from the page is wrapped in it, so that it is never a constraint."""

    def __init__(self, value: Json) -> None:
        self.value = value


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Takes JavaScript's spelling of flags and of named groups too."""
    leading = _LEADING_FLAGS.match(pattern)
    letters, body = (leading[1], pattern[leading.end() :]) if leading else ("", pattern)
    body = re.sub(r"(?<!\\)\(\?<(?=\w)", "(?P<", body)
    return re.compile(
        rf"\A(?:{body})" if "y" in letters else body, sum(_FLAGS.get(f, 0) for f in set(letters))
    )


def _plain(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_plain(member) for member in value]
    return value.value if isinstance(value, Exactly) else value


def _ordering(compare: Callable[[float, float], bool]) -> Callable[[Json, Json], bool]:
    return lambda actual, limit: is_number(actual) and is_number(limit) and compare(actual, limit)


def _has_type(actual: Json, name: Json) -> bool:
    return is_number(actual) if name == "number" else isinstance(actual, TYPES.get(str(name), ()))


def _both_text(actual: Json, operand: Json) -> bool:
    return isinstance(actual, str) and isinstance(operand, str)


# Only `$absent` and `$any` accept a missing value, so that a misspelt path cannot pass.
OPERATORS: dict[str, Callable[[Json, Json], bool]] = {
    "$eq": lambda actual, other: same_value(actual, _plain(other)),
    "$ne": lambda actual, other: actual is not MISSING and not same_value(actual, _plain(other)),
    "$gt": _ordering(operator.gt),
    "$gte": _ordering(operator.ge),
    "$lt": _ordering(operator.lt),
    "$lte": _ordering(operator.le),
    "$contains": lambda actual, part: _both_text(actual, part) and part in actual,
    "$pattern": lambda actual, text: _both_text(actual, text) and bool(compile_pattern(text).search(actual)),
    "$type": _has_type,
    "$any": lambda actual, wanted: (actual is not MISSING) == (wanted is not False),
    "$absent": lambda actual, wanted: (actual is MISSING) == (wanted is not False),
    "$length": lambda actual, size: isinstance(actual, str | list | dict) and matches(size, len(actual)),
    "$some": lambda actual, item: isinstance(actual, list) and any(matches(item, each) for each in actual),
}


def is_constraint(expected: Json) -> bool:
    return isinstance(expected, dict) and bool(expected) and all(key.startswith("$") for key in expected)


def matches(expected: Json, actual: Json) -> bool:
    return first_mismatch(expected, actual) is None


def first_mismatch(expected: Json, actual: Json, at: Segments = ()) -> Segments | None:
    """Returns the path at which the two differ, or None if they match. Check `problems` beforehand."""
    if isinstance(expected, Exactly):
        return None if same_value(expected.value, actual) else at
    if is_constraint(expected):
        return None if all(OPERATORS[name](actual, operand) for name, operand in expected.items()) else at
    if isinstance(expected, dict) and isinstance(actual, dict):
        pairs = [(key, member, actual.get(key, MISSING)) for key, member in expected.items()]
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        pairs = [(index, member, actual[index]) for index, member in enumerate(expected)]
    else:
        return None if same_value(expected, actual) else at
    for key, wanted, found in pairs:
        if (place := first_mismatch(wanted, found, (*at, key))) is not None:
            return place
    return None


def problems(expected: Json, at: Segments = ()) -> Iterator[tuple[Segments, str]]:
    """Yields what is wrong with an expectation itself, and where in it."""
    if is_constraint(expected):
        for name, operand in expected.items():
            if name in ("$length", "$some"):
                yield from problems(operand, (*at, name))
            if problem := _operand_problem(name, operand):
                yield (*at, name), problem
    elif isinstance(expected, dict | list):
        for key, member in expected.items() if isinstance(expected, dict) else enumerate(expected):
            if key in OPERATORS:
                yield (*at, key), f"The matcher {key} cannot stand beside plain keys."
            yield from problems(member, (*at, key))


def _operand_problem(name: str, operand: Json) -> str | None:
    if name not in OPERATORS:
        return f"Unknown matcher {name!r}.{did_you_mean(name, OPERATORS)}"
    if isinstance(operand, str) and "${" in operand:
        return None
    if name in ("$gt", "$gte", "$lt", "$lte") and not is_number(operand):
        return f"{name} takes a number."
    if name == "$length" and not (is_number(operand) or is_constraint(operand)):
        return "$length takes a number, or a matcher such as {$gte: 1}."
    if name in ("$any", "$absent") and not isinstance(operand, bool):
        return f"{name} takes true or false."
    if name == "$type" and operand not in (*TYPES, "number"):
        return f"$type takes one of: number, {', '.join(TYPES)}."
    if name in ("$contains", "$pattern") and not isinstance(operand, str):
        return f"{name} takes text. For an item of a list, use $some."
    if name == "$pattern":
        try:
            compile_pattern(operand)
        except (re.error, OverflowError, RecursionError) as error:
            return f"$pattern is not a regular expression: {error}."
    return None
