"""Formats the page's console messages and uncaught errors as the browser's own console would."""

import json
import re

from inspector.browser.cdp_records import Record, location_of, place_of
from inspector.model.calls import ConsoleLevel
from inspector.model.events import ConsoleMessage
from inspector.model.values import storable

_LONGEST_TEXT = 100_000
_LONGEST_PREVIEWED_TEXT = 100
_LEVELS: dict[str, ConsoleLevel] = {
    "debug": "debug",
    "info": "info",
    "warning": "warning",
    "error": "error",
    "assert": "error",
}
_WITHOUT_TEXT = ("clear", "endGroup", "profile", "profileEnd")
_SPECIFIER = re.compile(r"%([sdifoOc%])")
_OWN_FRAME = re.compile(r"\n    at [^\n]*webmcp-inspector:[^\n]*")
_PRIMITIVES = ("true", "false", "null")


def console_message_from(record: Record) -> ConsoleMessage | None:
    if record["type"] in _WITHOUT_TEXT:
        return None
    text = ("Assertion failed: " if record["type"] == "assert" else "") + _formatted(record["args"])
    return ConsoleMessage(
        text=_bounded(text), level=_LEVELS.get(record["type"], "log"), source=location_of(record)
    )


def uncaught_error_from(record: Record) -> ConsoleMessage:
    details = record["exceptionDetails"]
    text = _text_of(details["exception"]) if "exception" in details else details["text"]
    source = location_of(details) or (place_of(details) if details.get("url") else None)
    return ConsoleMessage(text=_bounded(text), uncaught=True, source=source)


def without_own_frames(stack: str) -> str:
    return _OWN_FRAME.sub("", stack)


def _formatted(arguments: list[Record]) -> str:
    if len(arguments) < 2 or arguments[0]["type"] != "string":
        return " ".join(map(_text_of, arguments))
    rest = iter(arguments[1:])

    def fill(found: re.Match[str]) -> str:
        # V8 has already turned the arguments of %d, %i and %f into numbers.
        if found[1] == "%" or (argument := next(rest, None)) is None:
            return "%" if found[1] == "%" else found[0]
        return "" if found[1] == "c" else _text_of(argument)

    return " ".join([_SPECIFIER.sub(fill, arguments[0]["value"]), *map(_text_of, rest)])


def _bounded(text: str) -> str:
    cut = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}[cut: too long]"
    return str(storable(without_own_frames(cut)))


def _text_of(remote: Record) -> str:
    if "preview" in remote and remote.get("className") in ("Object", "Array"):
        return _text_of_preview(remote["preview"])
    if remote["type"] == "boolean" or remote.get("subtype") == "null":
        return json.dumps(remote.get("value"))
    return str(remote.get("description", remote.get("value", remote["type"])))


def _text_of_preview(preview: Record) -> str:
    """Writes an object's first few members as JSON, so that a secret is found by its key."""
    members = {each["name"]: _previewed(each) for each in preview["properties"]}
    shown = list(members.values()) if preview.get("subtype") == "array" else members
    return json.dumps(shown, ensure_ascii=False) + (" [cut: more members]" if preview["overflow"] else "")


def _previewed(member: Record) -> object:
    text = str(member.get("value", member["type"]))
    if member["type"] != "string" and (text in _PRIMITIVES or re.fullmatch(r"-?\d+(\.\d+)?", text)):
        return json.loads(text)
    # The browser takes the middle out of a long text, and what is left of a secret would not be recognised.
    return "[cut: too long]" if len(text) >= _LONGEST_PREVIEWED_TEXT else text
