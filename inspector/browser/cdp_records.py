"""Turns the DevTools protocol's records into ours."""

import json
from dataclasses import dataclass
from typing import Any

from inspector.model.tools import SourceLocation, Tool
from inspector.model.values import Json, storable

Record = dict[str, Any]

_HINTS = {
    "readOnly": "readOnlyHint",
    "untrustedContent": "untrustedContentHint",
    "consequential": "consequentialHint",
}


@dataclass(frozen=True)
class NativeResponse:
    """The browser's own account of how a call ended, which is what an agent gets."""

    status: str
    output: Json
    error: str | None
    stack: str | None = None


def tool_from(record: Record) -> Tool:
    record = storable(record)
    return Tool(
        name=record["name"],
        description=record["description"],
        input_schema=record.get("inputSchema"),
        annotations={_HINTS.get(hint, hint): on for hint, on in record.get("annotations", {}).items() if on},
        kind="declarative" if "backendNodeId" in record else "imperative",
        source=location_of(record),
    )


def arguments_from(record: Record) -> Json:
    try:
        return storable(json.loads(record["input"]))
    except (ValueError, RecursionError):
        return storable(record["input"])


def response_from(record: Record) -> NativeResponse:
    error, stack = record.get("errorText") or None, record.get("exception", {}).get("description")
    return NativeResponse(record["status"], *storable([record.get("output"), error, stack]))


def location_of(record: Record) -> SourceLocation | None:
    frames = record.get("stackTrace", {}).get("callFrames", [])
    return next((place_of(frame) for frame in frames if ":" in frame["url"]), None)


def place_of(frame: Record) -> SourceLocation:
    line, column = frame["lineNumber"] + 1, frame["columnNumber"] + 1
    return SourceLocation(url=storable(frame["url"]), line=line, column=column)
