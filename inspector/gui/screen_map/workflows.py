"""Declared workflows as rows. One that has no screen of its own shows on the map in no other way."""

from collections.abc import Callable
from functools import partial

from inspector.analysis.screen_map import AppMap
from inspector.gui.theme import Symbol
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.tree_nodes import TreeNode, in_groups, section
from inspector.model.screen_map import Workflow

_DONE = Symbol("check-circle", "good")
_BEGUN = Symbol("circle-half-full", "accent")
_WAITING = Symbol("circle-outline", "faint")
_MOST_CHAINED = 12


def overview(app: AppMap, workflow: Workflow, moment: int) -> TreeNode:
    walked = app.walked(workflow, moment)
    done = sum(step is not None for step in walked)
    chain = [
        TextRun(f"✓ {tool}" if step else tool, "good" if step else "muted", "pill")
        for tool, step in zip(workflow.steps[:_MOST_CHAINED], walked, strict=False)
    ]
    mark = _WAITING if not done else _DONE if done == len(walked) else _BEGUN
    cells = [Cell([TextRun(workflow.name), TextRun(f"{done} of {len(walked)}", "muted")], mark), Cell(chain)]
    tip = f"{workflow.description}\n{' → '.join(workflow.steps)}".strip()
    return TreeNode(workflow.name, cells, subject=workflow, tip=tip)


def details(
    app: AppMap, workflow: Workflow, moment: int, go_to: Callable[[int], None], find: Callable[[str], None]
) -> TreeNode:
    """A walked step leads to its place on the timeline, and any other to its tool."""

    def node(numbered: tuple[int, tuple[str, int | None]]) -> TreeNode:
        place, (tool, step) = numbered
        cell = Cell([TextRun(tool), TextRun(str(step or ""), "muted")], _DONE if step else _WAITING)
        return TreeNode(place, [cell], subject=partial(go_to, step) if step else partial(find, tool))

    steps = list(enumerate(zip(workflow.steps, app.walked(workflow, moment), strict=True)))
    rows = partial(in_groups, steps, node) if steps else None
    return section(workflow.name, rows, tip=workflow.description)
