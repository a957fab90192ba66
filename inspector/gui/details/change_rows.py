"""What a step or a stretch of steps did, as rows of a tree."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from inspector.analysis.diff import diff
from inspector.analysis.net_changes import net_changes
from inspector.analysis.step_effects import Effects
from inspector.analysis.tool_results import unwrap
from inspector.gui import theme
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.tree_nodes import (
    TreeNode,
    change_node,
    in_groups,
    members,
    preview,
    section,
    text_nodes,
)
from inspector.model import events
from inspector.model.calls import Call, Request
from inspector.model.changes import Change
from inspector.model.paths import PathPatterns
from inspector.model.roots import root_rank
from inspector.model.text import counted
from inspector.model.tools import Tool
from inspector.model.values import Json
from inspector.recording.reader import Recording
from inspector.recording.snapshot import Snapshot

# Past this many events, comparing two snapshots is cheaper than reading what lies between them.
MOST_EVENTS_READ = 3000
# A root after the first starts folded when it has more changes than this.
_MOST_SECONDARY_CHANGES = 12


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return "<1 ms"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def changes_across(recording: Recording, steps: range) -> list[Change]:
    start = recording.step(steps[0] - 1).last_event if steps[0] > 1 else 0
    end = recording.step(steps[-1]).last_event
    if not 0 <= end - start <= MOST_EVENTS_READ:
        return diff(recording.snapshot_at(start).state, recording.snapshot_at(end).state)
    read = (entry.event for entry in recording.entries(["transition"], after=start, until=end))
    return net_changes([event.changes for event in read if isinstance(event, events.Transition)])


def change_sections(changes: list[Change], muted: PathPatterns, snapshot: Snapshot) -> Iterator[TreeNode]:
    folded: dict[str, list[Change]] = {"Noise": [], "Muted": []}
    shown: list[Change] = []
    for change in sorted(changes, key=lambda each: (root_rank(each.segments[0]), str(each.segments[0]))):
        is_muted, is_noise = muted.covers(change.segments), snapshot.changes_by_itself(change.segments)
        (folded["Muted"] if is_muted else folded["Noise"] if is_noise else shown).append(change)
    for rank, (root, group) in enumerate(groupby(shown, lambda change: change.segments[0])):
        under = list(group)
        yield _changes(str(root), under, opened=not rank or len(under) <= _MOST_SECONDARY_CHANGES)
    for title, under in folded.items():
        if under:
            yield _changes(title, under, opened=not shown and title == "Noise", with_roots=True)


def _changes(title: str, changes: list[Change], *, opened: bool, with_roots: bool = False) -> TreeNode:
    def node(change: Change) -> TreeNode:
        made = change_node(change, below_root=not with_roots)
        made.segments = change.segments
        return made

    rows = partial(in_groups, changes, node)
    return section(
        title, rows, counted(len(changes), "change"), opened=opened, value=[c.as_json() for c in changes]
    )


def effect_sections(effects: Effects, happened: list[events.Event]) -> Iterator[TreeNode]:
    if said := [event for event in happened if isinstance(event, events.MessagePosted)]:
        yield section("Conversation", partial(in_groups, said, _message_node), counted(len(said), "message"))
    if effects.tools_added or effects.tools_removed or effects.tools_changed:
        many = len(effects.tools_added) + len(effects.tools_removed) + len(effects.tools_changed)
        yield section("Tools", partial(_tool_rows, effects), counted(many, "change"), opened=many <= 8)
    if requests := list(enumerate(effects.requests)):
        yield section("Requests", partial(in_groups, requests, _request_node), str(len(requests)))
    if remarks := [cell for event in happened if (cell := _remark(event))]:
        yield section(
            "Messages", partial(in_groups, list(enumerate(remarks)), lambda r: TreeNode(r[0], [r[1]]))
        )


def call_sections(call: Call) -> Iterator[TreeNode]:
    if call.late_changes:
        yield _changes("After it ended", call.late_changes, opened=True, with_roots=True)
    if stack := call.stack:
        yield section("Stack", partial(text_nodes, stack, "bad"), value=stack)
    if call.args:
        yield _value_section("Arguments", call.args, call.args)
    if call.result is not None:
        yield _value_section("Result", unwrap(call.result), call.result)


def _value_section(title: str, value: Json, raw: Json) -> TreeNode:
    rows = partial(members, value) if value not in ({}, []) else partial(text_nodes, preview(value))
    return section(title, rows, value=raw)


def _tool_rows(effects: Effects) -> list[TreeNode]:
    rows = [
        TreeNode(
            (sign, tool.id), [Cell([TextRun(f"{sign} {tool.name}", tone, "washed")])], value=tool.definition()
        )
        for sign, tone, tools in _signed(effects)
        for tool in tools
    ]
    for name, changes in effects.tools_changed.items():
        cell = Cell([TextRun(name, look="code"), TextRun("redefined", "warn", "pill")])
        rows.append(TreeNode(name, [cell], partial(in_groups, changes, change_node), opened=True))
    return rows


def _signed(effects: Effects) -> list[tuple[str, theme.Tone, list[Tool]]]:
    return [("+", "good", effects.tools_added), ("−", "bad", effects.tools_removed)]


def _message_node(message: events.MessagePosted) -> TreeNode:
    mark = theme.speaker(message.actor)
    cell = Cell([TextRun(message.actor, mark.tone), TextRun(message.text)], mark)
    return TreeNode(message.number, [cell], value=message.text)


def _request_node(numbered: tuple[int, Request]) -> TreeNode:
    number, request = numbered
    fine = request.status is not None and request.status < 400
    status = TextRun(str(request.status or request.error or "no answer"), "good" if fine else "bad", "pill")
    whole = request.model_dump(exclude_none=True)
    cell = Cell([TextRun(request.method, look="bold"), TextRun(request.url, look="path"), status])
    return TreeNode(number, [cell], partial(members, whole), value=whole)


def _remark(event: events.Event) -> Cell | None:
    match event:
        case events.ConsoleMessage():
            return Cell(
                [TextRun(event.text), TextRun(str(event.source or ""), "muted", "path")],
                theme.SEVERITIES["error"],
            )
        case events.Diagnosed(diagnostic=found):
            return Cell([TextRun(f"{found.message} {found.repair}")], theme.SEVERITIES[found.severity])
        case events.DialogShown(accepted=bool(accepted)):
            answer = TextRun("accepted" if accepted else "dismissed", "muted", "pill")
            return Cell([TextRun(f"{event.type}: {event.message}"), answer], theme.SEVERITIES["info"])
        case events.Disconnected():
            return Cell([TextRun(event.reason)], theme.SEVERITIES["error" if event.is_fault else "info"])
    return None
