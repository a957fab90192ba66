"""Saves a site's tools, and reports how they have changed since."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from inspector.analysis.diff import diff
from inspector.audit.findings import Finding, Report, change_lines
from inspector.audit.schema_compatibility import narrowings
from inspector.model.errors import InputError
from inspector.model.paths import format_path
from inspector.model.tools import Tool
from inspector.model.values import Json

LARGEST_CONTRACT = 50 * 2**20


class Promised(BaseModel):
    name: str
    title: str | None = None
    description: str = ""
    input_schema: Json = Field(None, alias="inputSchema")
    output_schema: Json = Field(None, alias="outputSchema")
    annotations: dict[str, Json] | None = None
    # It appeared only after a call or a gesture.
    later: bool = False

    @field_validator("input_schema")
    @classmethod
    def _parsed(cls, schema: Json) -> Json:
        """Older browsers list a schema as JSON text."""
        return json.loads(schema) if isinstance(schema, str) and schema.startswith("{") else schema


class Contract(BaseModel):
    version: Literal[1] = 1
    tools: list[Promised]


def contract_text(report: Report) -> str:
    """Writes the tools sorted and without addresses, so that the file changes only when a tool does."""
    tools = [
        {"name": name}
        | _promise(tool).model_dump(by_alias=True, exclude_defaults=True)
        | ({"later": True} if name in report.later_tools else {})
        for name, tool in sorted(_by_name(report).items())
    ]
    return json.dumps({"version": 1, "tools": tools}, indent=2, ensure_ascii=False) + "\n"


def load_contract(path: Path) -> Contract:
    try:
        with path.open("rb") as file:
            source = file.read(LARGEST_CONTRACT + 1)
        if len(source) > LARGEST_CONTRACT:
            raise InputError(f"{path} is larger than {LARGEST_CONTRACT // 2**20} MB.")
        value = json.loads(source)
        return Contract.model_validate_json(
            json.dumps({"tools": value} if isinstance(value, list) else value)
        )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. --save-contract writes one.") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{path} is not a contract: {format_path(first['loc']) or 'the file'}: {first['msg']}."
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from None


def compare(contract: Contract, report: Report) -> Iterator[Finding]:
    offered = _by_name(report)
    promised = {old.name: old for old in contract.tools}
    explored = report.probe is not None and report.probe.complete and not report.probe.skipped_writes
    for name, old in promised.items():
        if name in offered:
            yield from _compare_tool(old, offered[name])
        elif explored or not old.later:
            yield Finding.of("breaking-change", name, "It is no longer on offer.")
        else:
            report.notes.append(
                f"{name} is in the contract, but appears only after other calls, so it was not compared."
            )
    for name in offered.keys() - promised.keys():
        yield Finding.of("contract-changed", offered[name], "It is new.")


def _by_name(report: Report) -> dict[str, Tool]:
    """Of namesakes, the page's own stands for all."""
    return {tool.name: tool for tool in sorted(report.tools, key=lambda tool: tool.frame_name, reverse=True)}


def _promise(tool: Tool) -> Promised:
    hints = {hint: value for hint, value in sorted(tool.annotations.items()) if value}
    return Promised.model_validate(
        tool.definition() | {"name": tool.name, "annotations": hints or None, "title": tool.title or None}
    )


def _compare_tool(old: Promised, tool: Tool) -> Iterator[Finding]:
    new = _promise(tool)
    broken = list(narrowings(old.input_schema, new.input_schema))
    if old.output_schema is not None:
        broken += narrowings(old.output_schema, new.output_schema, output=True)
    if (old.annotations or {}).get("readOnlyHint") and not tool.read_only:
        broken.append("It is no longer read-only.")
    if broken:
        yield Finding.of("breaking-change", tool, broken[0], broken[1:])
        return
    before, after = (
        each.model_dump(by_alias=True, exclude={"later"}, exclude_none=True) for each in (old, new)
    )
    for side in (before, after):
        side["annotations"] = {hint: on for hint, on in side.get("annotations", {}).items() if on}
    if changes := diff(before, after):
        yield Finding.of("contract-changed", tool, "Its definition has changed.", change_lines(changes))
