"""JSON values as the page sees them."""

from typing import Any, TypeAlias

from pydantic import MISSING as _MISSING

Json: TypeAlias = Any

# Stands where there is no value at all, which is not the same as null. Left out of JSON output.
MISSING: Any = _MISSING
REDACTED = "[redacted]"
_DEEPEST = 100


class Secret(str):
    """Text that the page holds in a password or card field."""


def same_value(left: Json, right: Json) -> bool:
    """Compares as JSON does, which unlike Python keeps `true` apart from `1`."""
    if left is right:
        return True
    if left != right:
        return False
    if isinstance(left, dict):
        return all(same_value(value, right[key]) for key, value in left.items())
    if isinstance(left, list):
        return all(map(same_value, left, right))
    return isinstance(left, bool) == isinstance(right, bool)


def copy_value(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: copy_value(member) for key, member in value.items()}
    if isinstance(value, list):
        return [copy_value(member) for member in value]
    return value


def is_number(value: Json) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def storable(value: Json, depth: int = 0) -> Json:
    """A page or an app may send lone surrogates and any depth of nesting; JSON files take neither."""
    if isinstance(value, str):
        return type(value)(value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    if isinstance(value, dict | list) and depth >= _DEEPEST:
        return "[cut: nested too deep]"
    if isinstance(value, dict):
        return {storable(key): storable(member, depth + 1) for key, member in value.items()}
    return [storable(member, depth + 1) for member in value] if isinstance(value, list) else value
