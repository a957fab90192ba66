"""Lists the parameters, types and choices in a page's schema, which may be malformed or enormous."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inspector.model.paths import Segments, format_path, value_at
from inspector.model.schemas import Schema, SchemaCheck, Violation, flatten, listed
from inspector.model.values import REDACTED, Json

_MOST_BRANCHES = 50
_MOST_PARAMETERS = 2000
_LONGEST_DESCRIPTION = 1000
_QUOTED = re.compile(r"""(?<![\w])(["'`“‘«「])([^"'`“”‘’«»「」\n]{1,60})["'`”’»」](?![a-z])""")
_INTRODUCED = re.compile(
    r"(?:such as|e\.g\.,?|for example,?|like|[:(])\s*(?:e\.g\.,? )?((?:[^.():\n]|\.(?=\w)|:(?=\d))+)"
)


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


def visible_violations(check: SchemaCheck, value: Json) -> list[Violation]:
    """Returns the schema violations that the redaction marker cannot have caused."""
    return [
        each
        for each in check.violations(value)
        if REDACTED not in str(value_at(value, each.segments))
        or each.message.endswith("is a required property")
    ]


def outline(text: str) -> str:
    """Returns a text's form, which is the same for 2:00 PM and 10:15 AM."""
    return re.sub(r"[^\W\d_]+", "a", re.sub(r"\d+", "9", text))


def examples_in(description: Json) -> list[str]:
    """Returns what a description quotes or lists. Some of it may be no example at all."""
    text = str(description or "")[:_LONGEST_DESCRIPTION]
    quoted = [found[2] for found in _QUOTED.finditer(text)]
    listed = [
        item
        for found in _INTRODUCED.finditer(text)
        for item in re.split(r",\s+(?:or )?| or | ?\| ?", found[1])
    ]
    return list(
        dict.fromkeys(quoted or [item.strip(" .") for item in listed if 0 < len(item.strip(" .")) <= 40])
    )
