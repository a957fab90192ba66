"""Reads a page's schemas, which may be malformed, recursive or enormous. Nothing is ever fetched."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from inspector.model.paths import Segments, format_path
from inspector.model.schemas import referred_to
from inspector.model.values import Json

Schema: TypeAlias = dict[str, Json]

_MOST_PARTS = 50
_MOST_PARAMETERS = 2000


def flatten(node: Json, root: Json) -> Schema:
    """The schema with its `$ref` and `allOf` folded in, and with members of the wrong type left out."""
    merged: Schema = {}
    properties: Schema = {}
    required: list[str] = []
    parts = [node]
    for part in parts:
        if not isinstance(part, dict):
            continue
        merged = part | merged
        if isinstance(part.get("properties"), dict):
            properties = properties | {k: v for k, v in part["properties"].items() if k not in properties}
        required += [name for name in listed(part, "required") if isinstance(name, str)]
        if len(parts) < _MOST_PARTS:
            parts += [referred_to(root, part.get("$ref")), *listed(part, "allOf")[:_MOST_PARTS]]
    return merged | {"properties": properties, "required": list(dict.fromkeys(required))}


def listed(schema: Schema, keyword: str) -> list[Json]:
    value = schema.get(keyword)
    return value if isinstance(value, list) else []


def branches(schema: Schema) -> list[Json]:
    return listed(schema, "anyOf") + listed(schema, "oneOf")


def types_of(schema: Schema) -> list[str]:
    return [name for name in listed(schema, "type") or [schema.get("type")] if isinstance(name, str)]


def choices(schema: Schema) -> list[Json] | None:
    """The values that it allows, if it lists them."""
    if "const" in schema:
        return [schema["const"]]
    if isinstance(schema.get("enum"), list):
        return listed(schema, "enum")
    options = branches(schema)
    if options and all(isinstance(option, dict) and "const" in option for option in options):
        return [option["const"] for option in options]
    return None


class Parameter(NamedTuple):
    segments: Segments
    schema: Schema
    # It stands inside itself.
    recursive: bool

    @property
    def path(self) -> str:
        return format_path(self.segments).replace("[0]", "[*]")


def parameters(root: Json) -> Iterator[Parameter]:
    """Every property and list item, the shallowest first."""
    queue: list[tuple[Segments, Json, tuple[int, ...]]] = [((), root, ())]
    for segments, node, ancestors in queue:
        schema, recursive = flatten(node, root), id(node) in ancestors
        if segments:
            yield Parameter(segments, schema, recursive)
        if not recursive and len(queue) < _MOST_PARAMETERS:
            for shape in [schema, *(flatten(branch, root) for branch in branches(schema)[:_MOST_PARTS])]:
                members = shape["properties"] | ({0: shape["items"]} if "items" in shape else {})
                queue += [
                    ((*segments, key), member, (*ancestors, id(node)))
                    for key, member in members.items()
                    if isinstance(member, dict)
                ]
