"""Lists the parameters, types and choices in a page's schema, which may be malformed or enormous."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.model.paths import Segments, format_path
from inspector.model.schemas import Schema, flatten, listed
from inspector.model.values import Json

_MOST_BRANCHES = 50
_MOST_PARAMETERS = 2000


def branches(schema: Schema) -> list[Json]:
    return listed(schema, "anyOf") + listed(schema, "oneOf")


def types_of(schema: Schema) -> list[str]:
    return [name for name in listed(schema, "type") or [schema.get("type")] if isinstance(name, str)]


def choices(schema: Schema) -> list[Json] | None:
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
    """Returns every property and list item, the shallowest first."""
    queue: list[tuple[Segments, Json, tuple[int, ...]]] = [((), root, ())]
    for segments, node, ancestors in queue:
        schema, recursive = flatten(node, root), id(node) in ancestors
        if segments:
            yield Parameter(segments, schema, recursive)
        if not recursive and len(queue) < _MOST_PARAMETERS:
            for shape in [schema, *(flatten(branch, root) for branch in branches(schema)[:_MOST_BRANCHES])]:
                members = shape["properties"] | ({0: shape["items"]} if "items" in shape else {})
                queue += [
                    ((*segments, key), member, (*ancestors, id(node)))
                    for key, member in members.items()
                    if isinstance(member, dict)
                ]
