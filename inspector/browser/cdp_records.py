"""Turns the DevTools protocol's records into ours."""

import json
from dataclasses import dataclass
from typing import Any

from inspector.model.events import ConsoleError
from inspector.model.tools import SourceLocation, Tool
from inspector.model.values import Json, storable

Record = dict[str, Any]

_HINTS = {
    "readOnly": "readOnlyHint",
    "untrustedContent": "untrustedContentHint",
    "consequential": "consequentialHint",
}
_LONGEST_CONSOLE_TEXT = 100_000
_LONGEST_PREVIEWED_TEXT = 100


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
        source=_location(record),
    )


def arguments_from(record: Record) -> Json:
    try:
        return storable(json.loads(record["input"]))
    except (ValueError, RecursionError):
        return storable(record["input"])


def response_from(record: Record) -> NativeResponse:
    error, stack = record.get("errorText") or None, record.get("exception", {}).get("description")
    return NativeResponse(record["status"], *storable([record.get("output"), error, stack]))


def console_error_from(record: Record) -> ConsoleError:
    text = " ".join(_text_of(argument) for argument in record["args"])
    return ConsoleError(text=_bounded(text), source=_location(record))


def uncaught_error_from(record: Record) -> ConsoleError:
    details = record["exceptionDetails"]
    text = _text_of(details["exception"]) if "exception" in details else details["text"]
    source = _location(details) or (_place(details) if details.get("url") else None)
    return ConsoleError(text=_bounded(text), uncaught=True, source=source)


def _bounded(text: str) -> str:
    cut = text if len(text) <= _LONGEST_CONSOLE_TEXT else f"{text[:_LONGEST_CONSOLE_TEXT]}[cut: too long]"
    return str(storable(cut))


def _text_of(remote: Record) -> str:
    if "preview" in remote and remote.get("className") in ("Object", "Array"):
        return _text_of_preview(remote["preview"])
    return str(remote.get("value", remote.get("description", remote["type"])))


def _text_of_preview(preview: Record) -> str:
    """Writes an object's first few members as JSON, so that a secret is found by its key."""
    members = {each["name"]: _previewed(each.get("value", each["type"])) for each in preview["properties"]}
    shown = list(members.values()) if preview.get("subtype") == "array" else members
    return json.dumps(shown, ensure_ascii=False) + (" [cut: more members]" if preview["overflow"] else "")


def _previewed(text: str) -> str:
    # The browser takes the middle out of a long text, and what is left of a secret would not be recognised.
    return "[cut: too long]" if len(text) >= _LONGEST_PREVIEWED_TEXT else text


def _location(record: Record) -> SourceLocation | None:
    frames = record.get("stackTrace", {}).get("callFrames", [])
    return next((_place(frame) for frame in frames if ":" in frame["url"]), None)


def _place(frame: Record) -> SourceLocation:
    line, column = frame["lineNumber"] + 1, frame["columnNumber"] + 1
    return SourceLocation(url=storable(frame["url"]), line=line, column=column)
