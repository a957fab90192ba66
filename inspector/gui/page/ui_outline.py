"""The `ui` tree as a person would read the screen, for a step that has no picture."""

from functools import partial

from inspector.gui.theme import Symbol
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.tree_nodes import HIDDEN, TreeNode, in_groups
from inspector.model.paths import Segment, Segments
from inspector.model.values import REDACTED, Json


def outline(value: Json, changed: set[Segments]) -> list[TreeNode]:
    """`changed` holds the places below `value` that the step changed, which are marked."""
    if not isinstance(value, dict | list):
        return [_node(set(), ("", value))]
    members = list(value.items() if isinstance(value, dict) else enumerate(value))
    return in_groups(members, partial(_node, changed))


def _node(changed: set[Segments], member: tuple[Segment, Json]) -> TreeNode:
    key, value = member
    below = {place[1:] for place in changed if place[:1] == (key,)}
    name = "" if isinstance(key, int) or key in ("text", "heading") else key
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "  ·  ".join(value[:50])
    is_branch = isinstance(value, dict | list)
    flag = TextRun("changed" if () in below or (below and not is_branch) else "", "accent", "pill")
    if is_branch:
        title = f"Item {key + 1}" if isinstance(key, int) else key
        rows = partial(outline, value, below) if value else None
        return TreeNode(key, [Cell([TextRun(title, "muted"), flag])], rows, opened=True, value=value)
    if isinstance(value, bool):
        box = Symbol("checkbox-marked" if value else "checkbox-blank-outline", "muted")
        return TreeNode(key, [Cell([TextRun(name), flag], box)], value=value)
    text = TextRun(str(value).replace(REDACTED, HIDDEN) or "empty", "text" if value != "" else "muted")
    text = text._replace(look="bold" if key == "heading" else "plain")
    return TreeNode(key, [Cell([text, TextRun(name, "muted", "pill"), flag])], value=value)
