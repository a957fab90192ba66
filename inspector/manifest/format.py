"""What an app declares."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt

from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool
from inspector.model.values import Json

MOST_ACTIONS = 500
_JSON_TYPES = ("number", "integer", "string", "boolean", "object")


def _checked_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w .-]{0,62}\w)?", name):
        raise ValueError("A name has up to 64 letters, digits, spaces, dots, hyphens and underscores.")
    return name


def _checked_schema(schema: Json) -> Json:
    if not isinstance(schema, dict):
        raise ValueError("Give a JSON Schema, such as {type: integer}.")
    check = SchemaCheck(schema)
    if check.problem:
        raise ValueError(f"This is not a usable JSON Schema: {check.problem}")
    return schema


def _sizes(written: Json) -> Json:
    return re.split(r"\s*[xX×,]\s*", str(written).strip()) if isinstance(written, str | int) else written


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Action(_Strict):
    description: str
    # Each is required, unless its schema has a default.
    params: dict[str, Annotated[Json, AfterValidator(_checked_schema)]] = {}
    constraints: Json = None
    effects: Json = None
    domain_knowledge: Json = None
    read_only: bool = False

    @property
    def input_schema(self) -> dict[str, Json]:
        required = [name for name, schema in self.params.items() if "default" not in schema]
        return {
            "type": "object",
            "properties": self.params,
            "required": required,
            "additionalProperties": False,
        }

    def as_tool(self, name: str) -> Tool:
        lines = [self.description]
        for title, note in (("Constraints", self.constraints), ("Effects", self.effects)):
            parts = note if isinstance(note, list) else [note]
            words = (
                part if isinstance(part, str) else json.dumps(part, ensure_ascii=False) for part in parts
            )
            lines += [f"{title}: {' '.join(words)}"] if note else []
        hints = {"readOnlyHint": self.read_only}
        return Tool(
            name=name, description="\n".join(lines), input_schema=self.input_schema, annotations=hints
        )


class StateEntry(_Strict):
    # Such as `number[][]`. A name that JSON does not have, such as `Cell[]`, stands for any value.
    type: str = Field(min_length=1, max_length=200)
    dimensions: Annotated[list[PositiveInt], BeforeValidator(_sizes)] = []
    description: str = ""

    @property
    def depth(self) -> int:
        return self.type.count("[]") if re.fullmatch(r"\w+(\[\])*", self.type) else 0

    @property
    def value_schema(self) -> dict[str, Json]:
        base = self.type.removesuffix("[]" * self.depth)
        schema: dict[str, Json] = {"type": base} if base in _JSON_TYPES else {}
        for level in reversed(range(self.depth)):
            schema = {"type": "array", "items": schema}
            if level < len(self.dimensions):
                schema["minItems"] = schema["maxItems"] = self.dimensions[level]
        return schema


class Manifest(_Strict):
    version: Literal[1] = 1
    name: Annotated[str, AfterValidator(_checked_name)]
    description: str = ""
    domain_knowledge: Json = None
    actions: dict[str, Action] = Field(min_length=1, max_length=MOST_ACTIONS)
    state: dict[str, StateEntry] = {}

    def as_json(self) -> dict[str, Json]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def mistakes(self) -> Iterator[tuple[tuple[str, ...], str]]:
        for name in self.actions:
            if not re.fullmatch(r"[\w.-]{1,64}", name, re.ASCII):
                yield ("actions", name), "An action's name has up to 64 of A-Z, a-z, 0-9, '_', '-' and '.'."
        for name, entry in self.state.items():
            if entry.depth and len(entry.dimensions) > entry.depth:
                problem = f"{entry.type} cannot have {len(entry.dimensions)} dimensions."
                yield ("state", name, "dimensions"), problem

    def state_check(self) -> SchemaCheck:
        properties = {name: entry.value_schema for name, entry in self.state.items()}
        return SchemaCheck({"properties": properties, "required": list(properties)})
