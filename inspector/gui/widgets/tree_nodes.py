"""Rows of a tree, and JSON values as people read them. Children are made only when a row is opened."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from inspector.gui.theme import Symbol, Tone
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.model.changes import Change
from inspector.model.paths import Segment, Segments, format_path
from inspector.model.text import shorten
from inspector.model.values import MISSING, REDACTED, Json

T = TypeVar("T")
HIDDEN = "••• hidden"
_ROWS_PER_GROUP = 100
_PREVIEW = 120


@dataclass(eq=False)
class TreeNode:
    # Tells a row from its siblings, so that it stays open and selected from one refresh to the next.
    key: object
    cells: list[Cell]
    make_children: Callable[[], list["TreeNode"]] | None = None
    opened: bool = False
    # What Copy and View as JSON give.
    value: Json = MISSING
    # Its place in the state, if it has one.
    segments: Segments | None = None
    # Whatever the panel wants back when the row is chosen.
    subject: Any = None
    tip: str = ""
    parent: "TreeNode | None" = field(default=None, repr=False)
    row: int = 0

    @cached_property
    def children(self) -> list["TreeNode"]:
        children = self.make_children() if self.make_children else []
        for row, child in enumerate(children):
            child.parent, child.row = self, row
        return children

    @property
    def address(self) -> tuple[object, ...]:
        return () if self.parent is None else (*self.parent.address, self.key)


def as_json(value: Json) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def preview(value: Json, depth: int = 2) -> str:
    """Returns one line, at a cost that does not depend on the value's size."""
    if isinstance(value, dict | list) and value:
        if isinstance(value, dict):
            parts = (f"{key[:40]}: {preview(item, depth - 1)}" for key, item in value.items())
        else:
            parts = (preview(item, depth - 1) for item in value)
        shown = [*islice(parts, 4), *(["…"] if len(value) > 4 else [])] if depth else ["…"]
        return ("{%s}" if isinstance(value, dict) else "[%s]") % shorten(", ".join(shown), _PREVIEW)
    if value is MISSING or value == REDACTED:
        return "nothing" if value is MISSING else HIDDEN
    return json.dumps(shorten(value, _PREVIEW * 2) if isinstance(value, str) else value, ensure_ascii=False)


def value_span(value: Json) -> TextRun:
    tone: Tone = "string" if isinstance(value, str) else "number"
    plain = isinstance(value, dict | list) or value is None or value is MISSING or value == REDACTED
    return TextRun(preview(value), "muted" if plain else tone, "code")


def in_groups(items: Sequence[T], make: Callable[[T], TreeNode], offset: int = 0) -> list[TreeNode]:
    """Long lists fold into ranges, so that opening a row never makes more than a hundred."""
    if len(items) <= _ROWS_PER_GROUP:
        return [make(item) for item in items]
    size = _ROWS_PER_GROUP
    while len(items) > size * _ROWS_PER_GROUP:
        size *= _ROWS_PER_GROUP

    def group(start: int) -> TreeNode:
        title = f"{offset + start} … {offset + min(start + size, len(items)) - 1}"
        return TreeNode(
            offset + start,
            [Cell([TextRun(title, "muted", "code")])],
            lambda: in_groups(items[start : start + size], make, offset + start),
        )

    return [group(start) for start in range(0, len(items), size)]


def members(value: Json, segments: Segments | None = None, open_depth: int = 0) -> list[TreeNode]:
    if not isinstance(value, dict | list):
        return text_nodes(value) if isinstance(value, str) and value != REDACTED else [value_node("", value)]

    def member(key: Segment) -> TreeNode:
        return value_node(key, copy[key], None if segments is None else (*segments, key), open_depth)

    # The live state changes in place, and a group may be opened long after it was made.
    copy: Any = value.copy()
    keys: Sequence[Segment] = list(value) if isinstance(value, dict) else range(len(value))
    return in_groups(keys, member)


def value_node(key: Segment, value: Json, segments: Segments | None = None, open_depth: int = 0) -> TreeNode:
    several_lines = isinstance(value, str) and "\n" in value.strip()
    opens = several_lines or (isinstance(value, dict | list) and bool(value))
    return TreeNode(
        key,
        [Cell([TextRun(f"{key}:" if key != "" else "", "text", "code"), value_span(value)])],
        (lambda: members(value, segments, open_depth - 1)) if opens else None,
        opened=open_depth > 0 and not several_lines,
        value=value,
        segments=segments,
    )


def text_nodes(text: str, tone: Tone = "text") -> list[TreeNode]:
    def line_node(line: tuple[int, str]) -> TreeNode:
        return TreeNode(line[0], [Cell([TextRun(line[1], tone, "code")])], value=text)

    return in_groups(list(enumerate(text.splitlines() or [""])), line_node)


def section(
    title: str,
    make_children: Callable[[], list[TreeNode]] | None,
    remark: str = "",
    *,
    opened: bool = True,
    value: Json = MISSING,
    mark: Symbol | None = None,
    tip: str = "",
) -> TreeNode:
    cell = Cell([TextRun(title, "text", "bold"), TextRun(remark, "muted")], mark)
    return TreeNode(title, [cell], make_children, opened, value, tip=tip)


def transition_spans(before: Json, after: Json) -> list[TextRun]:
    if before is MISSING:
        return [TextRun(f"+ {preview(after)}", "good", "washed")]
    if after is MISSING:
        return [TextRun(f"− {preview(before)}", "bad", "washed")]
    if before == after == REDACTED:
        return [TextRun("••• changed", "muted", "washed")]
    return [
        TextRun(preview(before), "bad", "washed"),
        TextRun("→", "muted"),
        TextRun(preview(after), "good", "washed"),
    ]


def change_node(change: Change, *, below_root: bool = False) -> TreeNode:
    """A change that stands below its root's heading leaves the root out of its path."""
    sides = {name: side for name, side in change.as_json().items() if name != "path"}
    inside = next(iter(sides.values())) if len(sides) == 1 else sides
    opens = any(isinstance(side, dict | list) and side for side in sides.values())
    path = TextRun(format_path(change.segments[below_root:]), "text", "path")
    return TreeNode(
        (change.path, *sides),
        [Cell([path, *transition_spans(change.before, change.after)])],
        (lambda: members(inside)) if opens else None,
        value=change.as_json(),
        tip=f"{change.path}\n{preview(change.before)} → {preview(change.after)}",
    )
