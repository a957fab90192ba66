"""The ways in which a new schema breaks those who relied on the old one."""

import json
from collections.abc import Iterator
from math import inf

from inspector.audit.schemas import branches, choices, types_of
from inspector.model.schemas import Schema, flatten
from inspector.model.text import show_value
from inspector.model.values import Json, is_number

_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_MOST_PAIRS = 10_000


def narrowings(old_root: Json, new_root: Json, *, output: bool = False) -> Iterator[str]:
    """An input breaks callers when it takes less than before, and an output when it promises less."""
    queue = [("result" if output else "", old_root, new_root)]
    compared: set[tuple[int, int]] = set()
    for path, old_node, new_node in queue:
        if (pair := (id(old_node), id(new_node))) in compared or len(compared) > _MOST_PAIRS:
            continue
        compared.add(pair)
        (old, old_types), (new, new_types) = _shape(old_node, old_root), _shape(new_node, new_root)
        prefix = f"{path}." if path else ""
        if output:
            if old_types and (gained := _lost_types(new_types, old_types)) and new_types:
                yield f"{path} may now be {' or '.join(gained)}."
            lost = [
                name for name in old["required"] if name not in new["required"] and name in new["properties"]
            ]
            yield from (f"{prefix}{name} is no longer always there." for name in lost)
        else:
            if path and (lost := _lost_types(old_types, new_types)):
                yield f"{path} no longer takes {' or '.join(lost)}."
            yield from (f"{path or 'The input'} {how}." for how in _tightened(old, new))
            added = [name for name in new["required"] if name not in old["required"]]
            yield from (f"{prefix}{name} is now required." for name in added)
        for name, member in old["properties"].items():
            if name in new["properties"]:
                queue.append((f"{prefix}{name}", member, new["properties"][name]))
            elif not branches(new):
                yield f"{prefix}{name} is gone."
        if "items" in new:
            queue.append((f"{path}[*]", old.get("items"), new["items"]))


def _shape(node: Json, root: Json) -> tuple[Schema, list[str]]:
    """Returns the schema and its types. A union of null and one other schema reads as that other."""
    schema = flatten(node, root)
    options = [flatten(branch, root) for branch in branches(schema)]
    types = types_of(schema)
    if not types and all(map(types_of, options)):
        types = [name for option in options for name in types_of(option)]
    others = [option for option in options if types_of(option) != ["null"]]
    return (others[0] if len(others) == 1 and not schema["properties"] else schema), types


def _lost_types(old: list[str], new: list[str]) -> list[str]:
    kept = {*new, *(["integer"] if "number" in new else [])}
    return [name for name in old or ["any type"] if name not in kept] if new else []


def _tightened(old: Schema, new: Schema) -> Iterator[str]:
    if (allowed := choices(new)) is not None:
        kept = {json.dumps(value, sort_keys=True) for value in allowed}
        if (former := choices(old)) is None:
            yield f"now takes only {show_value(allowed)}"
        elif lost := [value for value in former if json.dumps(value, sort_keys=True) not in kept]:
            yield f"no longer takes {', '.join(map(show_value, lost))}"
    for keyword in (*_LOWER, *_UPPER):
        sign = 1 if keyword in _LOWER else -1
        unlimited = 0 if keyword in _LOWER[2:] else -sign * inf
        was = old[keyword] if is_number(old.get(keyword)) else unlimited
        if is_number(new.get(keyword)) and sign * new[keyword] > sign * was:
            yield f"has a {keyword} of {new[keyword]}, where it had {old.get(keyword, 'none')}"
    for keyword in ("pattern", "format", "multipleOf", "uniqueItems"):
        if new.get(keyword) and new[keyword] != old.get(keyword):
            yield f"has a new {keyword}, {show_value(new[keyword])}"
    if new.get("additionalProperties") is False and old.get("additionalProperties") not in (False, None):
        yield "no longer takes other properties"
