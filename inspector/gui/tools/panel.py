"""The tools on offer at the selected moment, or why there are none."""

from PySide6.QtWidgets import QWidget

from inspector.core.diagnostics.missing_tools import explain
from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.tools.call_pane import CallPane
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import icon_button, search_field
from inspector.gui.widgets.layouts import STRETCH, clear, column, lay_out, row, scrolling, splitter
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.widgets.tree_nodes import TreeNode
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.diagnostics import Diagnostic
from inspector.model.text import counted
from inspector.model.tools import Tool

_HINTS = {
    "readOnlyHint": TextRun("read-only", "good", "pill"),
    "destructiveHint": TextRun("destructive", "bad", "pill"),
    "consequentialHint": TextRun("consequential", "warn", "pill"),
    "untrustedContentHint": TextRun("untrusted", "warn", "pill"),
}
_MOST_DIAGNOSTICS = 20


def _tool_node(tool: Tool) -> TreeNode:
    spans = [
        TextRun(tool.name),
        *(span for hint, span in _HINTS.items() if tool.annotations.get(hint) is True),
        TextRun("form" if tool.kind == "declarative" else "", "accent", "pill"),
        TextRun(tool.frame_name, "muted", "pill"),
    ]
    cell = Cell(spans, subtitle=tool.description or "No description")
    return TreeNode(tool.id, [cell], value=tool.model_dump(exclude={"id"}, exclude_none=True), subject=tool)


class ToolsPanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.search = search_field("Search tools", self.invalidate)
        self.list = NodeTree("Tools", flat=True)
        self.caller = CallPane(context)
        self.caller.hide()
        self.body = Explained(self.list, "wrench-outline")
        notices = QWidget()
        self._notices = lay_out(notices)
        self._diagnostics = scrolling(column(notices, STRETCH))
        self._diagnostics.hide()
        self._unfold = icon_button("chevron-down", "Show the causes and repairs", self.invalidate)
        self._unfold.setCheckable(True)
        self._summary = Callout(self._unfold)
        self._recording: object = None
        self._listed: list[Diagnostic] = []
        parts = splitter((self._diagnostics, 6), (self.body, 3), (self.caller, 6))
        lay_out(self, row(self.search, role="bar"), self._summary, parts, grow=parts)
        self.list.chosen.connect(lambda node: self._choose(node.subject))
        self.list.entered_node.connect(lambda _: self.caller.focus_first_field())
        self.search.returnPressed.connect(self._choose_first)
        context.tool_wanted.connect(self.select_tool)

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def select_tool(self, name: str) -> None:
        self.context.reveal.emit("Tools")
        self.search.clear()
        tools = self.selection.snapshot.tools.values()
        if tool := next((tool for tool in tools if tool.name == name), None):
            self._choose(tool)
            self.list.show_nodes([*map(_tool_node, tools)], (tool.id,))
            self.caller.focus_first_field()

    def refresh(self) -> None:
        if self._recording is not self.selection.recording:
            self._recording = self.selection.recording
            self.search.clear()
            self.caller.forget()
            self.caller.hide()
            self.list.clearSelection()
        snapshot, words = self.selection.snapshot, self.search.text().lower().split()
        offered = list(snapshot.tools.values())
        tools = [
            tool for tool in offered if all(w in f"{tool.name} {tool.description}".lower() for w in words)
        ]
        if self.is_new(tools):
            self.list.show_nodes([*map(_tool_node, tools)])
        loaded = self.selection.step_count and not self.context.connecting
        self._show_diagnostics(self._explained() if loaded else [], foldable=bool(offered))
        if tools:
            self.body.show_content()
        else:
            self.body.explain(*self._why_empty(searching=bool(offered)))
        if (shown := self.caller.tool) is not None:
            self.caller.show_tool(snapshot.tools.get(shown.id, shown))

    def _explained(self) -> list[Diagnostic]:
        selection, recording = self.selection, self.selection.recording
        if recording is None or not selection.moment:
            return []
        if selection.following:
            return explain(selection.snapshot, recording)
        return explain(selection.snapshot, recording, recording.step(selection.moment).last_event)

    def _why_empty(self, *, searching: bool) -> tuple[str, str]:
        if searching:
            return "No tool matches", "The search looks at names and descriptions."
        if self.context.connecting:
            return "Opening the page…", "Its tools appear here as it registers them."
        if not self.selection.step_count:
            return "No page is open", "Type an address above, or choose a demo."
        if self.selection.snapshot.disconnected:
            return "The page is not connected", "Its tools come back with it."
        return "The page offers no tools", "The likely cause and its repair are above."

    def _show_diagnostics(self, found: list[Diagnostic], *, foldable: bool) -> None:
        diagnostics = sorted(found, key=lambda each: -list(theme.SEVERITIES).index(each.severity))
        diagnostics = diagnostics[:_MOST_DIAGNOSTICS]
        worst = theme.SEVERITIES[diagnostics[0].severity if found else "info"]
        self._summary.say(
            worst, f"{counted(len(found), 'notice')} about this page" if found and foldable else None
        )
        self._diagnostics.setVisible(bool(found) and (not foldable or self._unfold.isChecked()))
        if diagnostics != self._listed:
            self._listed = diagnostics
            clear(self._notices)
            for diagnostic in diagnostics:
                self._notices.addWidget(callout := Callout())
                callout.say(theme.SEVERITIES[diagnostic.severity], diagnostic.message, diagnostic.repair)

    def _choose(self, tool: Tool) -> None:
        self.caller.show()
        self.caller.show_tool(tool)

    def _choose_first(self) -> None:
        self.catch_up()
        if first := next(self.list.shown_rows(), None):
            self.list.setCurrentIndex(self.list.nodes.index_of(first))
            self.caller.focus_first_field()
