"""Ties a picked element to the state path that it should show."""

from PySide6.QtWidgets import QComboBox, QLineEdit

from inspector.gui.dialogs.base import Dialog, answer_of
from inspector.gui.widgets.cell_delegate import Cell, TextRun
from inspector.gui.widgets.controls import Label
from inspector.gui.widgets.layouts import row
from inspector.gui.widgets.notices import Explained
from inspector.gui.widgets.tree_nodes import TreeNode, preview, value_span
from inspector.gui.widgets.tree_view import NodeTree
from inspector.gui.window_context import WindowContext
from inspector.model.parity import Binding, PickedElement
from inspector.model.paths import plain_segments, select

_FORMATS = {"as it is": None, "cents": "cents", "percent": "percent", "length": "length"}


class BindingDialog(Dialog):
    def __init__(self, context: WindowContext, picked: PickedElement) -> None:
        self.path = QLineEdit(placeholderText="A path in the state")
        self.format = QComboBox()
        for caption, format in _FORMATS.items():
            self.format.addItem(caption, format)
        suggestions = NodeTree("Suggested paths", flat=True)
        matches = Explained(suggestions, "magnify")
        matches.setMinimumHeight(150)
        about = f"{picked.selector} shows {preview(picked.rendered)}. Which value should it always show?"
        fields = row(self.path, self.format, grow=self.path)
        super().__init__(context.window, "Bind an element", "Bind", Label(about, wrap=True), matches, fields)

        def suggestion(binding: Binding) -> TreeNode:
            value = value_span(select(context.selection.snapshot.state, binding.path))
            spans = [
                TextRun(binding.path, look="path"),
                value,
                TextRun(binding.format or "", "muted", "pill"),
            ]
            return TreeNode(binding.path, [Cell(spans)], subject=binding)

        suggestions.chosen.connect(lambda node: self._take(node.subject))
        suggestions.entered_node.connect(lambda _: self.accept())
        if picked.suggestions:
            suggestions.show_nodes([*map(suggestion, picked.suggestions)], (picked.suggestions[0].path,))
            self._take(picked.suggestions[0])
        else:
            matches.explain("No value in the state matches", "Type the path below.")

    def accept(self) -> None:
        if plain_segments(self.path.text()):
            super().accept()
        else:
            self.problem.say("Give the path of one value, such as app.items[0].name.")

    def _take(self, binding: Binding) -> None:
        self.path.setText(binding.path)
        self.format.setCurrentIndex(max(self.format.findData(binding.format), 0))


async def bind_element_at(context: WindowContext, x: float, y: float) -> None:
    inspector = context.require_live()
    if (picked := await inspector.pick(x, y)) is None:
        context.announced.emit("There is no element there to bind.")
        return
    dialog = BindingDialog(context, picked)
    if await answer_of(dialog):
        await set_binding(context, picked.selector, dialog.path.text().strip(), dialog.format.currentData())
        context.reveal.emit("Parity")


async def set_binding(
    context: WindowContext, selector: str, path: str | None, format: str | None = None
) -> None:
    await context.require_live().bind(selector, path, format)
    context.keep_choices("parity")
