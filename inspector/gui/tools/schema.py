"""Reads a page's JSON Schema for the form. It is untrusted, so nothing about its shape is assumed."""

from typing import Any, Literal

from inspector.model.paths import value_at
from inspector.model.values import MISSING, Json, copy_value, is_number, same_value

Schema = dict[str, Any]
Kind = Literal["choice", "text", "number", "object", "array", "json"]

# No field can say what these allow, so such a part is edited as JSON.
_BEYOND_A_FIELD = {"oneOf", "anyOf", "allOf", "if", "prefixItems", "$ref", "$dynamicRef"}
_MOST_PARTS, _DEEPEST, _MOST_ITEMS = 300, 6, 50


def inlined(root: Json) -> Schema:
    """With local references followed. One that leads back to itself, or elsewhere, stays a `$ref`."""
    budget = _MOST_PARTS

    def inline(part: Json, seen: tuple[str, ...], depth: int) -> Schema:
        nonlocal budget
        budget -= 1
        if not isinstance(part, dict) or depth > _DEEPEST or budget < 0:
            return {}
        reference = part.get("$ref")
        if isinstance(reference, str) and reference.startswith("#/") and reference not in seen:
            keys = (key.replace("~1", "/").replace("~0", "~") for key in reference.split("/")[1:])
            if isinstance(target := value_at(root, tuple(keys)), dict):
                beside = {key: value for key, value in part.items() if key != "$ref"}
                return inline(target | beside, (*seen, reference), depth)
        schema: Schema = dict(part)
        if isinstance(properties := schema.pop("properties", None), dict):
            schema["properties"] = {name: inline(each, seen, depth + 1) for name, each in properties.items()}
        schema["items"] = inline(schema["items"], seen, depth + 1) if "items" in schema else {}
        schema["required"] = schema["required"] if isinstance(schema.get("required"), list) else []
        return schema

    return inline(root, (), 0)


def choices(schema: Schema) -> list[Json]:
    if isinstance(schema.get("enum"), list):
        return list(schema["enum"])
    return (
        [schema["const"]] if "const" in schema else [True, False] if schema.get("type") == "boolean" else []
    )


def kind_of(schema: Schema, value: Json) -> Kind:
    """The field for a value. One that the field could not show faithfully is edited as JSON."""
    absent, declared = value is MISSING, schema.get("type", "object" if "properties" in schema else None)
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
    """MISSING where the schema suggests nothing. An optional object is not sent just for its defaults."""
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
    """Such as "integer, 1 to 9"."""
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
