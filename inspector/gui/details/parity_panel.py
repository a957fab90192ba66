"""The Parity panel: what each element shows, beside the value that it is bound to or appears to show."""

from functools import partial

from PySide6.QtWidgets import QHeaderView, QMenu, QWidget

from inspector.analysis.inferred_parity import evidence_for
from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.details.inferred_rows import InferredRows
from inspector.gui.details.path_menu import add_path_items
from inspector.gui.dialogs.parity_binding import set_binding
from inspector.gui.theme import Symbol
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import action_button, add_item, button, tooltip
from inspector.gui.widgets.layouts import STRETCH, column, lay_out
from inspector.gui.widgets.notices import Callout, Explained
from inspector.gui.widgets.tree_nodes import TreeNode, preview, value_span
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.parity import Binding, InferredRow, ParityRow, Verdict
from inspector.model.paths import plain_segments
from inspector.model.steps import StepFilter
from inspector.model.text import counted
from inspector.model.values import MISSING

# The worst first.
_VERDICTS: dict[Verdict, Symbol] = {
    "mismatch": theme.MISMATCH,
    "unknown": Symbol("help-circle-outline", "warn"),
    "match": Symbol("check", "good"),
    "absent": Symbol("eye-off-outline", "faint"),
}
# A guess is not shown in the colour of a fact.
_INFERRED_VERDICTS = _VERDICTS | {"mismatch": theme.MISMATCH._replace(tone="warn")}
_KEEP_COLUMN = 3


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
        Cell([]),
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


def _inferred_node(row: InferredRow) -> TreeNode:
    shown = value_span(row.rendered)
    if row.verdict == "mismatch":
        shown = TextRun(shown.text, "warn", "washed")
    held = TextRun("not read", "muted") if row.value is MISSING else value_span(row.value)
    cells = [
        Cell([TextRun(row.screen, look="path")], _INFERRED_VERDICTS[row.verdict], row.path),
        Cell([shown], subtitle=row.verdict),
        Cell([held], subtitle=(row.proposal and row.proposal.format) or " "),
        Cell([], subtitle="inferred"),
    ]
    tip = f"{row.screen} appears to show {row.path}: {evidence_for(row)}."
    return TreeNode(
        (row.screen, row.path),
        cells,
        value=row.model_dump(mode="json"),
        segments=plain_segments(row.proposal.path) if row.proposal else None,
        subject=row,
        tip=f"{tip}\n{row.reason}".strip(),
    )


class ParityPanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._began = 0
        self._lists_inferred: bool | None = None
        self._inferred = InferredRows(context, self.invalidate)
        self._go = button("Go there", lambda: self.selection.select(self._began))
        self.verdict = Callout(self._go, action_button(context.actions["pick"]))
        self.table = NodeTree("Bindings", ["Element", "Screen", "State", ""], flat=True)
        self.table.extend_menu = self._extend_menu
        self.table.chosen.connect(self._highlight)
        header = self.table.header()
        header.setStretchLastSection(False)
        for index in (1, 2, _KEEP_COLUMN):
            header.setSectionResizeMode(index, QHeaderView.ResizeMode.Interactive)
        self._pick = button("Pick an element", context.actions["pick"].trigger)
        self.body = Explained(column(self.verdict, self.table, grow=self.table), "scale-balance", self._pick)
        lay_out(self, self.body)

    def refresh(self) -> None:
        rows, recording = self.selection.snapshot.parity, self.selection.recording
        inferred = self._inferred.at_cursor()
        self._pick.setVisible(self.selection.live is not None)
        # Drawing the same rows again would take a Keep button from under the pointer.
        if self.is_new(rows, inferred):
            self._list(rows, inferred)
        if not (rows or inferred) or recording is None:
            self.body.explain(
                "No element is bound, so there is no verdict",
                "Bindings are inferred as values change: a text that follows a value is listed here. To bind "
                "one yourself, pick it in a live page or give it a data-state attribute.",
            )
            return
        self.body.show_content()
        behind = sum(row.verdict == "mismatch" for row in inferred)
        suspicion = f"The screen seems behind in {counted(behind, 'element')}." if behind else ""
        if not rows:
            self._go.hide()
            self.verdict.say(
                _INFERRED_VERDICTS["mismatch"] if behind else Symbol("information-outline", "muted"),
                suspicion or f"{counted(len(inferred), 'binding')} inferred.",
                "An inferred binding fails no step until it is kept.",
            )
            return
        ordered = sorted(rows, key=lambda row: list(_VERDICTS).index(row.verdict))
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
        detail = f"It began at step {self._began}." if self._began else reason or suspicion
        self.verdict.say(_VERDICTS[worst], words[worst], detail)

    def _list(self, rows: list[ParityRow], inferred: list[InferredRow]) -> None:
        nodes = [*map(_row_node, rows), *map(_inferred_node, inferred)]
        nodes.sort(key=lambda node: list(_VERDICTS).index(node.subject.verdict))
        self.table.show_nodes(nodes)
        if self._lists_inferred is not bool(inferred):
            # The names need the room more than the values do.
            self._lists_inferred = bool(inferred)
            self.table.setColumnHidden(_KEEP_COLUMN, not inferred)
            for index, width in enumerate((84, 76, 64) if inferred else (104, 104), 1):
                self.table.header().resizeSection(index, theme.px(width))
        for node in nodes:
            if isinstance(node.subject, InferredRow) and (binding := node.subject.binding):
                keep = button("Keep", partial(self._keep, binding))
                keep.setAccessibleName(f"Keep {node.subject.screen}")
                keep.setToolTip(tooltip(f"Bind {binding.selector} to {binding.path}"))
                cell = self.table.nodes.index_of(node).siblingAtColumn(_KEEP_COLUMN)
                keep.setStyleSheet("padding: 0; min-height: 0; min-width: 0")
                keep.setFixedHeight(theme.px(19))
                holder = QWidget()
                lay_out(holder, keep, STRETCH, margins=(5, 2))
                self.table.setIndexWidget(cell, holder)

    def _keep(self, binding: Binding) -> None:
        self.context.start(set_binding(self.context, binding.selector, binding.path, binding.format))

    def _highlight(self, node: TreeNode) -> None:
        if live := self.selection.live:
            chosen = {node.subject.binding.selector} if node.subject.binding else set()
            selectors = live.recording.latest.mismatched_selectors() | chosen
            self.context.start(live.highlight(selectors))

    def _extend_menu(self, menu: QMenu, node: TreeNode) -> None:
        binding, context = node.subject.binding, self.context
        add_path_items(context, menu, node)
        if isinstance(node.subject, InferredRow):
            if binding:
                add_item(menu, "Keep this binding", partial(self._keep, binding), "check")
        elif binding.origin == "user" and self.selection.live:
            add_item(
                menu,
                "Remove this binding",
                lambda: context.start(set_binding(context, binding.selector, None)),
                "close",
            )
