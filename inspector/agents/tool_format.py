"""A page's tools and calls, in the shape that a model or an MCP client takes them."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from pydantic import BaseModel

from inspector.analysis.change_summary import summarize
from inspector.analysis.tool_results import unwrap
from inspector.model.calls import Call, Request, StepReport
from inspector.model.changes import Change
from inspector.model.schemas import Schema, listed, merge, parts_of
from inspector.model.text import shorten
from inspector.model.tools import Tool
from inspector.model.values import Json

T = TypeVar("T")
ANSWER_LIMIT = 16_000
LONGEST_DESCRIPTION = 4000
# What every provider takes as a function's name. WebMCP also allows dots, and twice the length.
_LONGEST_NAME = 64
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_LONGEST_CHANGED_VALUE = 400
# Up to this many changes are their own summary.
_SUMMARY_LINES = 5
# Services refuse these at the top of a tool's schema. Arguments are checked against the page's own.
_COMBINATORS = ("allOf", "anyOf", "oneOf")
_NOT_AT_THE_TOP = (*_COMBINATORS, "not", "enum", "const", "required")


def name_tools(tools: Iterable[Tool], reserved: Iterable[str] = ()) -> dict[str, Tool]:
    """Gives each tool a valid, unique name, in order. In a clash the page beats its frames."""
    tools = list(tools)
    taken = set(reserved)
    names: dict[int, str] = {}
    by_claim = sorted(enumerate(tools), key=lambda item: (bool(item[1].frame_name), item[1].id))
    for index, tool in by_claim:
        if tool.name == valid_name(tool.name) and tool.name not in taken:
            names[index] = tool.name
            taken.add(tool.name)
    clashes: dict[str, int] = {}
    for index, tool in by_claim:
        if index not in names:
            name = stem = valid_name(tool.name)
            while name in taken:
                clashes[stem] = clashes.get(stem, 1) + 1
                suffix = f"_{clashes[stem]}"
                name = stem[: _LONGEST_NAME - len(suffix)] + suffix
            names[index] = name
            taken.add(name)
    return {names[index]: tool for index, tool in enumerate(tools)}


def valid_name(name: str) -> str:
    return _NOT_IN_A_NAME.sub("_", name)[:_LONGEST_NAME] or "tool"


def object_schema(schema: Json) -> dict[str, Json]:
    """Clients refuse a whole tool list for one schema that does not describe an object."""
    if not isinstance(schema, dict):
        schema = {}
    declared = schema.get("type", "object")
    if "object" not in (declared if isinstance(declared, list) else [declared]):
        schema = {}
    mended: dict[str, Json] = {key: value for key, value in schema.items() if key not in _NOT_AT_THE_TOP}
    # A name that the branches give different schemas may fit any of them.
    variants: dict[str, dict[str, Json]] = {}
    for branch in _branches(schema, _COMBINATORS):
        for name, member in _properties(branch).items():
            variants.setdefault(name, {})[as_text(member)] = member
    hoisted = {
        name: next(iter(each.values())) if len(each) == 1 else {"anyOf": list(each.values())}
        for name, each in variants.items()
    }
    own = _properties(schema)
    mended |= {"type": "object", "properties": own | {k: v for k, v in hoisted.items() if k not in own}}
    if required := merge([schema, *_branches(schema, ["allOf"])])["required"]:
        mended["required"] = required
    return mended


def _branches(schema: Schema, keywords: Iterable[str]) -> list[Schema]:
    parts = (part for key in keywords for each in listed(schema, key) for part in parts_of(each, schema))
    return list({id(part): part for part in parts}.values())


def _properties(schema: Schema) -> Schema:
    return {
        name: member if isinstance(member, dict) else {}
        for name, member in merge([schema])["properties"].items()
        if member is not False
    }


def answer(call: Call, limit: int = ANSWER_LIMIT) -> dict[str, Json]:
    """Reports a call in at most `limit` characters (500 or more), and counts the rest under `omitted`."""
    told: dict[str, Json] = {"step": call.step, "outcome": call.outcome}
    if call.error:
        told["error"] = bounded(call.error, limit // 8)
    if call.result is not None:
        told["result"] = bounded(unwrap(call.result), limit // 2 - 50)
    told |= doubts_of(call)
    lists = {
        **besides_changes(call),
        "tools_added": call.tools_added,
        "tools_removed": call.tools_removed,
        "tools_changed": list(call.tools_changed),
        "changes": call.changes,
    }
    omitted = {key: len(items) for key, items in lists.items() if items}
    room = limit - len(as_text(told | {"changes": [], "omitted": omitted}))
    for key, items in lists.items():
        kept: list[Json] = []
        # No other list may take the room of the changes.
        floor = 0 if key == "changes" else room * 3 // 4
        for item in items:
            entry = as_entry(item)
            size = len(as_text(entry)) + 1 + (0 if kept or key == "changes" else len(key) + len('"":[],'))
            if room - size < floor:
                break
            kept.append(entry)
            room -= size
        if kept or key == "changes":
            told[key] = kept
        omitted[key] = len(items) - len(kept)
    omitted = {key: count for key, count in omitted.items() if count}
    return told | {"omitted": omitted} if omitted else told


def doubts_of(report: StepReport) -> dict[str, Json]:
    return ({} if report.settled else {"settled": False}) | ({"uncertain": True} if report.uncertain else {})


def besides_changes(report: StepReport) -> dict[str, Sequence[Json]]:
    """Returns a step's other lists, the most telling first. Each item is for `as_entry`."""
    is_long = len(report.changes) > _SUMMARY_LINES
    return {
        "page_errors": report.page_errors,
        "pending": report.pending,
        "summary": list(map(str, summarize(report.changes)[: 2 * _SUMMARY_LINES])) if is_long else [],
        "requests": _with_faults_first(report.requests, lambda request: request.failed),
        "console": _with_faults_first(report.console, lambda line: line.level == "error"),
        "late_changes": report.late_changes,
        "interim": report.interim,
    }


def _with_faults_first(items: list[T], is_fault: Callable[[T], bool]) -> list[T]:
    """A short list keeps its order. A long one may be cut, and must not lose its faults then."""
    return items if len(items) <= _SUMMARY_LINES else sorted(items, key=lambda item: not is_fault(item))


def as_entry(item: Json) -> Json:
    if isinstance(item, Change):
        return _change(item)
    if isinstance(item, BaseModel):
        bodies = {"request_body", "response_body"} if isinstance(item, Request) and not item.failed else None
        fields = item.model_dump(exclude_none=True, exclude=bodies)
        return {name: bounded(value, _LONGEST_CHANGED_VALUE) for name, value in fields.items()}
    return bounded(item, _LONGEST_CHANGED_VALUE)


def _change(change: Change) -> dict[str, Json]:
    entry: dict[str, Json] = {"path": shorten(change.path, _LONGEST_CHANGED_VALUE)}
    if not change.added:
        entry["before"] = bounded(change.before, _LONGEST_CHANGED_VALUE)
    if not change.removed:
        entry["after"] = bounded(change.after, _LONGEST_CHANGED_VALUE)
    return entry


def bounded(value: Json, limit: int) -> Json:
    """Returns the value if its JSON fits in `limit` characters (60 or more), or else its start, marked."""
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
