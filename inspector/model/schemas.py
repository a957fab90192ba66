"""Checks values against a page's JSON Schemas, which are untrusted and often imperfect."""

import json
from typing import NamedTuple, NoReturn
from urllib.parse import unquote

from inspector.model.paths import Segments, format_path, value_at
from inspector.model.values import MISSING, Json

# References that each name the next one twice double the work of a check at every level.
_LARGEST_EXPANSION = 1_000_000


class Violation(NamedTuple):
    segments: Segments
    message: str

    def __str__(self) -> str:
        return f"{format_path(self.segments)}: {self.message}" if self.segments else self.message


def _refuse_to_fetch(uri: str) -> NoReturn:
    raise ValueError(f"remote references are never fetched: {uri}")


def referred_to(root: Json, reference: Json) -> Json:
    """What a local `$ref` points at; MISSING for any other."""
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return MISSING
    for key in unquote(reference).split("/")[1:]:
        is_index = isinstance(root, list) and key.isdecimal()
        root = value_at(root, (int(key) if is_index else key.replace("~1", "/").replace("~0", "~"),))
    return root


def _expanded_size(node: Json, root: Json, sizes: dict[int, int]) -> int:
    if not isinstance(node, dict | list):
        return 1
    if id(node) not in sizes:
        # What a cycle counts for.
        sizes[id(node)] = 1
        members = [*node.values(), referred_to(root, node.get("$ref"))] if isinstance(node, dict) else node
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
        errors = (
            e
            for e in self._validator.iter_errors(_plain(value))
            if not e.message.startswith("Error executing regex")
        )
        return [Violation(tuple(error.instance_path), error.message) for error in errors]
