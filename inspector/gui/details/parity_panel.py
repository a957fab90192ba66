"""The Parity panel: what each bound element shows, beside the value that it should show."""

from PySide6.QtWidgets import QHeaderView, QMenu

from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.details.path_menu import add_path_items
from inspector.gui.dialogs.parity_binding import set_binding
from inspector.gui.theme import Symbol
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import action_button, add_item, button
from inspector.gui.widgets.layouts import column, lay_out
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.widgets.tree_nodes import TreeNode, preview, value_span
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.parity import ParityRow, Verdict
from inspector.model.paths import plain_segments
from inspector.model.steps import StepFilter
from inspector.model.text import counted

# The worst first.
_VERDICTS: dict[Verdict, Symbol] = {
    "mismatch": theme.MISMATCH,
    "unknown": Symbol("help-circle-outline", "warn"),
    "match": Symbol("check", "good"),
    "absent": Symbol("eye-off-outline", "faint"),
}


def _row_node(row: ParityRow) -> TreeNode:
    binding, shown = row.binding, value_span(row.rendered)
    if row.verdict == "mismatch":
        shown = TextRun(shown.text, "bad", "washed")
    elif row.verdict == "absent":
        shown = TextRun("not shown", "muted")
    cells = [
        Cell([TextRun(binding.selector, look="code")], _VERDICTS[row.verdict], binding.path),
        Cell([shown], subtitle=row.verdict),
        Cell([value_span(row.value)], subtitle=binding.format or " "),
    ]
    tip = f"{binding.selector} shows {preview(row.rendered)}\n{binding.path} is {preview(row.value)}"
    return TreeNode(
        (binding.selector, binding.path),
        cells,
        value=row.model_dump(mode="json"),
        segments=plain_segments(binding.path),
        subject=row,
        tip=f"{tip}\n{row.reason}".strip(),
    )


class ParityPanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._began = 0
        self._go = button("Go there", lambda: self.selection.select(self._began))
        self.verdict = Callout(self._go, action_button(context.actions["pick"]))
        self.table = NodeTree("Bindings", ["Element", "Screen", "State"], flat=True)
        self.table.extend_menu = self._extend_menu
        self.table.chosen.connect(self._highlight)
        header = self.table.header()
        header.setStretchLastSection(False)
        for index in (1, 2):
            header.setSectionResizeMode(index, QHeaderView.ResizeMode.Interactive)
            header.resizeSection(index, theme.px(104))
        self._pick = button("Pick an element", context.actions["pick"].trigger)
        self.body = Explained(column(self.verdict, self.table, grow=self.table), "scale-balance", self._pick)
        lay_out(self, self.body)

    def refresh(self) -> None:
        rows, recording = self.selection.snapshot.parity, self.selection.recording
        self._pick.setVisible(self.selection.live is not None)
        if not rows or recording is None:
            self.body.explain(
                "No element is bound, so there is no verdict",
                "Parity checks after every step that the screen shows what the state holds. Pick an element "
                "in a live page, or give it a data-state attribute.",
            )
            return
        self.body.show_content()
        if not self.is_new(rows, self.selection.moment):
            return
        ordered = sorted(rows, key=lambda row: list(_VERDICTS).index(row.verdict))
        self.table.show_nodes([*map(_row_node, ordered)])
        worst = ordered[0].verdict
        many = counted(sum(row.verdict == worst for row in rows), "element")
        words = {
            "mismatch": f"The screen disagrees with the state in {many}.",
            "unknown": f"{many} cannot be compared.",
            "match": f"The screen agrees with the state in {many}.",
            "absent": "No bound element is on screen.",
        }
        began = recording.find_steps(StepFilter(only_mismatches=True), 1, self.selection.moment)
        self._began = began[-1] if began and worst == "mismatch" else 0
        self._go.setVisible(self._began not in (0, self.selection.number))
        reason = ordered[0].reason if worst == "unknown" else ""
        detail = f"It began at step {self._began}." if self._began else reason
        self.verdict.say(_VERDICTS[worst], words[worst], detail)

    def _highlight(self, node: TreeNode) -> None:
        if live := self.selection.live:
            selectors = live.recording.latest.mismatched_selectors() | {node.subject.binding.selector}
            self.context.start(live.highlight(selectors))

    def _extend_menu(self, menu: QMenu, node: TreeNode) -> None:
        binding, context = node.subject.binding, self.context
        add_path_items(context, menu, node)
        if binding.origin == "user" and self.selection.live:
            add_item(
                menu,
                "Remove this binding",
                lambda: context.start(set_binding(context, binding.selector, None)),
                "close",
            )
