"""Reads a page's JSON Schema for the form. It is untrusted, so nothing about its shape is assumed."""

from functools import partial
from typing import Literal

from inspector.model.schemas import Schema, merge, parts_of
from inspector.model.values import MISSING, Json, copy_value, is_number, same_value

Kind = Literal["choice", "text", "number", "object", "array", "json"]

# No field can say what these allow, so such a part is edited as JSON.
_BEYOND_A_FIELD = {"oneOf", "anyOf", "allOf", "if", "prefixItems", "$ref", "$dynamicRef"}
_MOST_PARTS, _DEEPEST, _MOST_ITEMS = 300, 6, 50


def inlined(root: Json) -> Schema:
    """Returns the schema with local references followed. A recursive or remote one stays a `$ref`."""
    budget = _MOST_PARTS

    def inline(node: Json, around: set[int], depth: int) -> Schema:
        nonlocal budget
        budget -= 1
        if not isinstance(node, dict) or depth > _DEEPEST or budget < 0:
            return {}
        parts = parts_of(node, root)
        if "$ref" in parts[-1] or any(id(part) in around for part in parts[1:]):
            schema = merge([node])
        else:
            schema = {key: value for key, value in merge(parts).items() if key != "$ref"}
        inner = partial(inline, around=around | set(map(id, parts)), depth=depth + 1)
        schema["properties"] = {name: inner(each) for name, each in schema["properties"].items()}
        return schema | {"items": inner(schema["items"]) if "items" in schema else {}}

    return inline(root, set(), 0)


def choices(schema: Schema) -> list[Json]:
    if isinstance(schema.get("enum"), list):
        return list(schema["enum"])
    return (
        [schema["const"]] if "const" in schema else [True, False] if schema.get("type") == "boolean" else []
    )


def kind_of(schema: Schema, value: Json) -> Kind:
    """Returns the field for a value. One that the field could not show faithfully is edited as JSON."""
    absent, declared = value is MISSING, schema.get("type", "object")
    if options := choices(schema):
        return "choice" if absent or any(same_value(value, option) for option in options) else "json"
    if schema.keys() & _BEYOND_A_FIELD:
        return "json"
    if isinstance(declared, list) and len(declared) == 2 and "null" in declared:
        declared = declared[declared[0] == "null"]
    if declared == "string" and (absent or isinstance(value, str)):
        return "text"
    if declared in ("number", "integer") and (absent or is_number(value)):
        return "number"
    if declared == "object" and schema.get("properties") and (absent or isinstance(value, dict)):
        return "object"
    if declared == "array" and (absent or (isinstance(value, list) and len(value) <= _MOST_ITEMS)):
        return "array"
    return "json"


def defaults(schema: Schema) -> Json:
    """Returns the suggested value or MISSING. An optional object is not sent just for its defaults."""
    if "default" in schema or "const" in schema:
        return copy_value(schema.get("default", schema.get("const")))
    if kind_of(schema, MISSING) != "object":
        return MISSING
    found = {
        name: defaults(part)
        for name, part in schema["properties"].items()
        if name in schema["required"] or "default" in part
    }
    return {name: value for name, value in found.items() if value is not MISSING}


def new_item(schema: Schema) -> Json:
    if (default := defaults(schema)) is not MISSING:
        return default
    blanks: dict[Kind, Json] = {
        "choice": next(iter(choices(schema)), None),
        "text": "",
        "number": 0,
        "array": [],
    }
    return blanks.get(kind_of(schema, MISSING))


def constraints(schema: Schema) -> str:
    declared = schema.get("type")
    words = [" or ".join(map(str, declared)) if isinstance(declared, list) else str(declared or "")]
    for low_key, high_key, unit in (
        ("minimum", "maximum", ""),
        ("minLength", "maxLength", " characters"),
        ("minItems", "maxItems", " items"),
    ):
        low, high = schema.get(low_key), schema.get(high_key)
        if low is not None and high is not None:
            words.append(f"{low} to {high}{unit}")
        elif low is not None or high is not None:
            words.append(f"at most {high}{unit}" if low is None else f"at least {low}{unit}")
    phrases = {"exclusiveMinimum": "over ", "exclusiveMaximum": "under ", "format": "", "pattern": "matches "}
    words += [f"{phrase}{schema[key]}" for key, phrase in phrases.items() if key in schema]
    return ", ".join(filter(None, words))
