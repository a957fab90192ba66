"""Follows the references in a page's JSON Schemas, and checks values against them. Nothing is fetched."""

import json
from typing import NamedTuple, NoReturn, TypeAlias
from urllib.parse import unquote

from inspector.model.paths import Segments, format_path, value_at
from inspector.model.values import MISSING, Json

Schema: TypeAlias = dict[str, Json]

_MOST_PARTS = 50
# References that each name the next one twice double the work of a check at every level.
_LARGEST_EXPANSION = 1_000_000


class Violation(NamedTuple):
    segments: Segments
    message: str
    is_missing_property: bool = False

    def __str__(self) -> str:
        return f"{format_path(self.segments)}: {self.message}" if self.segments else self.message


def _refuse_to_fetch(uri: str) -> NoReturn:
    raise ValueError(f"remote references are never fetched: {uri}")


def _referred_to(root: Json, reference: Json) -> Json:
    """Returns what a local `$ref` points at, and MISSING for any other."""
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return MISSING
    for key in unquote(reference).split("/")[1:]:
        is_index = isinstance(root, list) and key.isdecimal()
        root = value_at(root, (int(key) if is_index else key.replace("~1", "/").replace("~0", "~"),))
    return root


def listed(schema: Schema, keyword: str) -> list[Json]:
    value = schema.get(keyword)
    return value if isinstance(value, list) else []


def parts_of(node: Json, root: Json, *, all_of: bool = False) -> list[Schema]:
    """Returns the schema and, once each, those that it reaches by `$ref` and optionally by `allOf`."""
    queue, parts = [node], {}
    for part in queue:
        if isinstance(part, dict) and id(part) not in parts:
            parts[id(part)] = part
            if len(queue) < _MOST_PARTS:
                queue.append(_referred_to(root, part.get("$ref")))
                queue += listed(part, "allOf")[:_MOST_PARTS] if all_of else []
    return list(parts.values())


def merge(parts: list[Schema]) -> Schema:
    """Joins schemas, of which the first wins. The result has well-formed `properties` and `required`."""
    merged: Schema = {}
    properties: Schema = {}
    for part in parts:
        merged = part | merged
        if isinstance(part.get("properties"), dict):
            properties |= {name: each for name, each in part["properties"].items() if name not in properties}
    required = (name for part in parts for name in listed(part, "required") if isinstance(name, str))
    return merged | {"properties": properties, "required": list(dict.fromkeys(required))}


def flatten(node: Json, root: Json) -> Schema:
    """Returns the schema with its `$ref` and `allOf` folded in."""
    return merge(parts_of(node, root, all_of=True))


def relocated(schema: Json, pointer: str) -> Json:
    """Returns a copy whose local references hold when it is put at `pointer` in a larger schema."""
    if isinstance(schema, list):
        return [relocated(member, pointer) for member in schema]
    if not isinstance(schema, dict):
        return schema
    copy = {key: relocated(value, pointer) for key, value in schema.items()}
    if isinstance(reference := schema.get("$ref"), str) and reference.startswith("#"):
        copy["$ref"] = pointer + reference[1:]
    return copy


def _expanded_size(node: Json, root: Json, sizes: dict[int, int]) -> int:
    if not isinstance(node, dict | list):
        return 1
    if id(node) not in sizes:
        # What a cycle counts for.
        sizes[id(node)] = 1
        members = [*node.values(), _referred_to(root, node.get("$ref"))] if isinstance(node, dict) else node
        sizes[id(node)] = sum(_expanded_size(member, root, sizes) for member in members)
    return sizes[id(node)]


def _plain(value: Json) -> Json:
    """The validator takes no subclass of str, such as `Secret`."""
    return json.loads(json.dumps(value))


class SchemaCheck:
    """A schema that is absent or unusable accepts everything; `problem` then says why it is unusable."""

    def __init__(self, schema: Json) -> None:
        import jsonschema_rs

        self.problem: str | None = None
        self._validator = None
        if isinstance(schema, dict):
            try:
                if _expanded_size(schema, schema, {}) > _LARGEST_EXPANSION:
                    raise ValueError(f"its references expand to more than {_LARGEST_EXPANSION:,} values")
                self._validator = jsonschema_rs.validator_for(
                    schema, retriever=_refuse_to_fetch, validate_formats=False
                )
            except (ValueError, RecursionError, jsonschema_rs.ReferencingError) as error:
                self.problem = str(error).partition("\n")[0]
        elif schema is not None:
            self.problem = "the schema is not a JSON object"

    def violations(self, value: Json) -> list[Violation]:
        if self._validator is None:
            return []
        # A pattern that backtracks past the engine's limit gives no verdict.
        return [
            Violation(tuple(error.instance_path), error.message, error.kind.name == "required")
            for error in self._validator.iter_errors(_plain(value))
            if not error.message.startswith("Error executing regex")
        ]
