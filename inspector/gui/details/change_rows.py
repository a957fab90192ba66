"""What a step or a stretch of steps did, as rows of a tree."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from inspector.analysis import step_remarks
from inspector.analysis.change_summary import Line, summarize
from inspector.analysis.diff import diff
from inspector.analysis.net_changes import net_changes
from inspector.analysis.step_effects import Effects
from inspector.analysis.step_remarks import Remark
from inspector.analysis.tool_results import unwrap
from inspector.gui import theme
from inspector.gui.theme import Symbol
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
from inspector.model.calls import Call, Request, StepReport
from inspector.model.changes import Change
from inspector.model.paths import PathPatterns
from inspector.model.text import Side, counted
from inspector.model.tools import SourceLocation, Tool
from inspector.model.values import Json
from inspector.recording.reader import Recording
from inspector.recording.snapshot import Snapshot

# Past this many events, comparing two snapshots is cheaper than reading what lies between them.
MOST_EVENTS_READ = 3000
# A root after the first starts folded when it has more lines than this.
_MOST_SECONDARY_LINES = 12
_SIDE_LOOKS: dict[Side, tuple[theme.Tone, Literal["plain", "washed"]]] = {
    "old": ("bad", "washed"),
    "new": ("good", "washed"),
    "plain": ("text", "plain"),
    "aside": ("muted", "plain"),
}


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
    for change in changes:
        is_muted, is_noise = muted.covers(change.segments), snapshot.changes_by_itself(change.segments)
        (folded["Muted"] if is_muted else folded["Noise"] if is_noise else shown).append(change)
    by_root: dict[str, list[Line]] = {}
    for line in summarize(shown):
        by_root.setdefault(line.root, []).append(line)
    for rank, (root, lines) in enumerate(by_root.items()):
        is_brief = len(lines) <= _MOST_SECONDARY_LINES and root != "style"
        yield _lines(root, lines, opened=not rank or is_brief)
    for title, under in folded.items():
        if under:
            yield _lines(title, summarize(under), opened=not shown and title == "Noise", with_roots=True)


def report_sections(report: StepReport, muted: PathPatterns, snapshot: Snapshot) -> Iterator[TreeNode]:
    """Yields the net changes, what went and came back, and what came late."""

    def is_shown(entry: Change | Request) -> bool:
        return isinstance(entry, Request) or not muted.covers(entry.segments)

    report = report.model_copy(update={"interim": list(filter(is_shown, report.interim))})
    yield from change_sections(report.changes, muted, snapshot)
    if not report.changes:
        yield plain_row(step_remarks.without_changes(report))
    if interim := list(enumerate(step_remarks.interim_remarks(report))):
        yield section(step_remarks.INTERIM, partial(in_groups, interim, _interim_node))
    if late := list(filter(is_shown, report.late_changes)):
        yield _lines(step_remarks.LATE, summarize(late), opened=True, with_roots=True)


def plain_row(text: str) -> TreeNode:
    return TreeNode(text, [Cell([TextRun(text, "muted")])])


def _lines(title: str, lines: list[Line], *, opened: bool, with_roots: bool = False) -> TreeNode:
    def node(change: Change) -> TreeNode:
        made = change_node(change, below_root=not with_roots)
        made.segments = change.segments
        return made

    def line_node(line: Line) -> TreeNode:
        made = node(line.changes[0])
        if not line.is_plain:
            path = line.path if with_roots else "".join(line.steps[1:]).removeprefix(".")
            words = [TextRun(text, *_SIDE_LOOKS[side]) for text, side in line.phrases]
            if len(line.changes) > 1 and words[0].text.endswith(":"):
                # The examples would crowd out the count, and the row opens to all of them.
                words = [words[0]._replace(text=words[0].text[:-1])]
            made.cells = [Cell([TextRun(path, look="path"), *words])]
        if len(line.changes) > 1:
            members = partial(in_groups, line.changes, node)
            value = [change.as_json() for change in line.changes]
            return TreeNode((made.key, "folded"), made.cells, members, value=value)
        return made

    changes = [change.as_json() for line in lines for change in line.changes]
    rows = partial(in_groups, lines, line_node)
    return section(title, rows, counted(len(changes), "change"), opened=opened, value=changes)


def _interim_node(numbered: tuple[int, Remark]) -> TreeNode:
    number, (label, text, concern) = numbered
    # A request gives way at its start, so that its status stays in sight.
    request = [TextRun(text, "bad" if concern == "bad" else "muted", "path")]
    runs = request if label == "request" else [TextRun(label, look="path"), TextRun(text, look="code")]
    return TreeNode(number, [Cell(runs)])


def error_sections(happened: list[events.Event]) -> Iterator[TreeNode]:
    """What was thrown and never caught comes before the changes, since it explains those that are missing."""
    thrown = [event for event in happened if isinstance(event, events.ConsoleMessage) and event.uncaught]
    if thrown:
        yield section(
            "Uncaught", partial(in_groups, list(enumerate(thrown)), _console_node), str(len(thrown))
        )


def _console_node(numbered: tuple[int, events.ConsoleMessage]) -> TreeNode:
    number, message = numbered
    first, _, rest = message.text.partition("\n")
    mark = theme.SEVERITIES.get(message.level, Symbol("console-line", "muted"))
    cell = Cell([TextRun(first), TextRun(_file_and_line(message.source), "muted", "path")], mark)
    tip = f"{message.level}: {first}\n{message.source or ''}".strip()
    return TreeNode(
        number, [cell], partial(text_nodes, rest, "muted") if rest else None, value=message.text, tip=tip
    )


def _file_and_line(source: SourceLocation | None) -> str:
    return str(source).rpartition("/")[2] if source else ""


def effect_sections(effects: Effects, happened: list[events.Event]) -> Iterator[TreeNode]:
    if said := [event for event in happened if isinstance(event, events.MessagePosted)]:
        yield section("Conversation", partial(in_groups, said, _message_node), counted(len(said), "message"))
    if effects.tools_added or effects.tools_removed or effects.tools_changed:
        many = len(effects.tools_added) + len(effects.tools_removed) + len(effects.tools_changed)
        yield section("Tools", partial(_tool_rows, effects), counted(many, "change"), opened=many <= 8)
    if requests := list(enumerate(effects.requests)):
        yield section("Requests", partial(in_groups, requests, _request_node), str(len(requests)))
    if logged := [each for each in happened if isinstance(each, events.ConsoleMessage) and not each.uncaught]:
        yield section("Console", partial(in_groups, list(enumerate(logged)), _console_node), str(len(logged)))
    if remarks := [cell for event in happened if (cell := _remark(event))]:
        yield section(
            "Messages", partial(in_groups, list(enumerate(remarks)), lambda r: TreeNode(r[0], [r[1]]))
        )


def call_sections(call: Call) -> Iterator[TreeNode]:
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
    tone: theme.Tone = "bad" if request.failed else "good" if request.status else "muted"
    status = TextRun(str(request.status or request.error or "sent"), tone, "pill")
    whole = request.model_dump(exclude_none=True)
    cell = Cell([TextRun(request.method, look="bold"), TextRun(request.url, look="path"), status])
    return TreeNode(number, [cell], partial(members, whole), value=whole)


def _remark(event: events.Event) -> Cell | None:
    match event:
        case events.Diagnosed(diagnostic=found):
            return Cell([TextRun(f"{found.message} {found.repair}")], theme.SEVERITIES[found.severity])
        case events.DialogShown(accepted=bool(accepted)):
            answer = TextRun("accepted" if accepted else "dismissed", "muted", "pill")
            return Cell([TextRun(f"{event.type}: {event.message}"), answer], theme.SEVERITIES["info"])
        case events.Disconnected():
            return Cell([TextRun(event.reason)], theme.SEVERITIES["error" if event.is_fault else "info"])
    return None
