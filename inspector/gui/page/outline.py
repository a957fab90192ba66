"""The `ui` tree as a person would read the screen, for a step that has no picture."""

from functools import partial

from inspector.gui.theme import Mark
from inspector.gui.widgets.cells import Cell, Span
from inspector.gui.widgets.nodes import HIDDEN, Node, in_groups
from inspector.model.paths import Segment, Segments
from inspector.model.values import REDACTED, Json


def outline(value: Json, changed: set[Segments]) -> list[Node]:
    """`changed` holds the places below `value` that the step changed, which are marked."""
    if not isinstance(value, dict | list):
        return [_node(set(), ("", value))]
    members = list(value.items() if isinstance(value, dict) else enumerate(value))
    return in_groups(members, partial(_node, changed))


def _node(changed: set[Segments], member: tuple[Segment, Json]) -> Node:
    key, value = member
    below = {place[1:] for place in changed if place[:1] == (key,)}
    name = "" if isinstance(key, int) or key in ("text", "heading") else key
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "  ·  ".join(value[:50])
    is_branch = isinstance(value, dict | list)
    flag = Span("changed" * (() in below if is_branch else bool(below)), "accent", "pill")
    if is_branch:
        title = f"Item {key + 1}" if isinstance(key, int) else key
        rows = partial(outline, value, below) if value else None
        return Node(key, [Cell([Span(title, "muted"), flag])], rows, opened=True, value=value)
    if isinstance(value, bool):
        box = Mark("checkbox-marked" if value else "checkbox-blank-outline", "muted")
        return Node(key, [Cell([Span(name), flag], box)], value=value)
    text = Span(str(value).replace(REDACTED, HIDDEN) or "empty", "text" if value != "" else "muted")
    spans = [text._replace(look="bold" if key == "heading" else "plain"), Span(name, "muted", "pill"), flag]
    return Node(key, [Cell(spans)], value=value)
