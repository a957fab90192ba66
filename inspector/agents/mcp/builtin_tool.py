"""What a tool of our own is: its docstring describes it, its fields are its parameters."""

import inspect
from collections.abc import Iterable
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from inspector.agents.mcp.served_targets import ServedTargets
from inspector.agents.tool_format import ANSWER_LIMIT, as_text
from inspector.model.values import Json


class BuiltIn(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    name: ClassVar[str]
    read_only: ClassVar[bool] = True

    async def run(self, served: ServedTargets) -> dict[str, Json]:
        raise NotImplementedError

    @classmethod
    def description(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split())

    @classmethod
    def input_schema(cls, served: ServedTargets) -> dict[str, Json]:
        """Returns the schema with the choices of `target` and `app`, and no `target` if there is one."""
        schema = cls.model_json_schema()
        properties, required = schema["properties"], schema.get("required", [])
        for member in properties.values():
            member.pop("title", None)
        for key, choices in (("target", list(served.targets)), ("app", list(served.apps))):
            if key in properties:
                properties[key] = {"type": "string", "enum": choices}
                required += [key] if len(choices) > 1 else []
        if len(served.targets) == 1:
            properties.pop("target", None)
        return {"type": "object", "properties": properties, "required": required}


class OnTarget(BuiltIn):
    target: str | None = None


def fitting(items: Iterable[Json], limit: int = ANSWER_LIMIT - 2000) -> list[Json]:
    kept = []
    for item in items:
        limit -= len(as_text(item)) + 1
        if limit < 0:
            break
        kept.append(item)
    return kept


def listed(key: str, items: list[Json], limit: int = ANSWER_LIMIT - 4000) -> dict[str, Json]:
    kept = fitting(items, limit)
    return {key: kept} | ({f"{key}_omitted": len(items) - len(kept)} if len(kept) < len(items) else {})
