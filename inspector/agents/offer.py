"""A page's tools and calls, in the shape that a model or an MCP client takes them."""

import json
import re
from collections.abc import Iterable, Sequence

from inspector.analysis.results import unwrap
from inspector.model.calls import Call
from inspector.model.changes import Change
from inspector.model.text import shorten
from inspector.model.tools import Tool
from inspector.model.values import Json

ANSWER_LIMIT = 16_000
# What every provider takes as a function's name. WebMCP also allows dots, and twice the length.
_LONGEST_NAME = 64
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_LONGEST_CHANGED_VALUE = 400


def name_tools(tools: Iterable[Tool], reserved: Iterable[str] = ()) -> dict[str, Tool]:
    """Each tool under a valid name of its own, in the order given. In a clash the page beats its frames."""
    tools = list(tools)
    taken = set(reserved)
    names: dict[int, str] = {}
    by_claim = sorted(enumerate(tools), key=lambda item: (bool(item[1].frame_name), item[1].id))
    for index, tool in by_claim:
        if tool.name == _valid(tool.name) and tool.name not in taken:
            names[index] = tool.name
            taken.add(tool.name)
    clashes: dict[str, int] = {}
    for index, tool in by_claim:
        if index not in names:
            name = stem = _valid(tool.name)
            while name in taken:
                clashes[stem] = clashes.get(stem, 1) + 1
                suffix = f"_{clashes[stem]}"
                name = stem[: _LONGEST_NAME - len(suffix)] + suffix
            names[index] = name
            taken.add(name)
    return {names[index]: tool for index, tool in enumerate(tools)}


def _valid(name: str) -> str:
    return _NOT_IN_A_NAME.sub("_", name)[:_LONGEST_NAME] or "tool"


def object_schema(schema: Json) -> dict[str, Json]:
    """Clients refuse a whole tool list for one schema that does not describe an object."""
    if not isinstance(schema, dict):
        schema = {}
    declared = schema.get("type", "object")
    if "object" not in (declared if isinstance(declared, list) else [declared]):
        schema = {}
    properties, required = schema.get("properties"), schema.get("required")
    mended: dict[str, Json] = {key: value for key, value in schema.items() if key != "required"}
    mended["type"] = "object"
    mended["properties"] = {
        name: member if isinstance(member, dict) else {}
        for name, member in (properties if isinstance(properties, dict) else {}).items()
        if member is not False
    }
    if isinstance(required, list):
        mended["required"] = [name for name in required if isinstance(name, str)]
    return mended


def answer(call: Call, limit: int = ANSWER_LIMIT) -> dict[str, Json]:
    """How a call ended and what it changed, in at most `limit` characters of `as_text` (500 or more).

    What had to go is counted under `omitted`.
    """
    told: dict[str, Json] = {"step": call.step, "outcome": call.outcome}
    if call.error:
        told["error"] = bounded(call.error, limit // 8)
    if call.result is not None:
        told["result"] = bounded(unwrap(call.result), limit // 2 - 50)
    if not call.settled:
        told["settled"] = False
    if call.uncertain:
        told["uncertain"] = True
    lists: dict[str, Sequence[Json]] = {
        "tools_added": call.tools_added,
        "tools_removed": call.tools_removed,
        "tools_changed": list(call.tools_changed),
        "changes": call.changes,
    }
    omitted = {key: len(items) for key, items in lists.items() if items}
    room = limit - len(as_text(told | {key: [] for key in [*omitted, "changes"]} | {"omitted": omitted}))
    for key, items in lists.items():
        kept = []
        # A long list of tools must leave room for the changes.
        floor = 0 if key == "changes" else room * 3 // 4
        for item in items:
            entry = _change(item) if isinstance(item, Change) else item
            if room - (size := len(as_text(entry)) + 1) < floor:
                break
            kept.append(entry)
            room -= size
        if kept or key == "changes":
            told[key] = kept
        omitted[key] = len(items) - len(kept)
    omitted = {key: count for key, count in omitted.items() if count}
    return told | {"omitted": omitted} if omitted else told


def _change(change: Change) -> dict[str, Json]:
    entry: dict[str, Json] = {"path": shorten(change.path, _LONGEST_CHANGED_VALUE)}
    if not change.added:
        entry["before"] = bounded(change.before, _LONGEST_CHANGED_VALUE)
    if not change.removed:
        entry["after"] = bounded(change.after, _LONGEST_CHANGED_VALUE)
    return entry


def bounded(value: Json, limit: int) -> Json:
    """The value if its JSON fits in `limit` characters (60 or more); else its start, as text that says so."""
    written = as_text(value)
    if len(written) <= limit:
        return value
    text = value if isinstance(value, str) else written
    mark = f"… [cut from {len(text):,} characters]"
    keep = max(limit - len(mark) - 2, 0)
    # Escapes make text longer in JSON than it is.
    while keep and (size := len(as_text(text[:keep] + mark))) > limit:
        keep = keep * limit // size
    return text[:keep] + mark


def as_text(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
