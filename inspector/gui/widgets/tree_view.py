"""A view of nodes that keeps what was opened, selected and scrolled to when its rows are replaced."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QMenu, QTreeView

from inspector.gui.dialogs.base import show_text
from inspector.gui.widgets.cell_delegate import CELL_ROLE, Cell, CellDelegate, Index
from inspector.gui.widgets.controls import add_item, tooltip
from inspector.gui.widgets.tree_nodes import TreeNode, as_json
from inspector.model.paths import format_path
from inspector.model.values import MISSING

TOP = QModelIndex()
# Rows that open by themselves stop here, so that a huge value costs no more than a screenful or ten.
_MOST_ROWS_OPENED = 300


class NodeModel(QAbstractItemModel):
    def __init__(self, parent: QObject, headers: Sequence[str]) -> None:
        super().__init__(parent)
        self.root = TreeNode(None, [])
        self._headers = headers

    def replace(self, nodes: list[TreeNode]) -> None:
        self.beginResetModel()
        # Qt holds bare pointers to the old rows until the reset is over.
        old, self.root = self.root, TreeNode(None, [], lambda: nodes)
        self.endResetModel()
        del old

    def node(self, index: Index) -> TreeNode:
        node: TreeNode = index.internalPointer() if index.isValid() else self.root
        return node

    def index_of(self, node: TreeNode) -> QModelIndex:
        return self.createIndex(node.row, 0, node)

    def index(self, row: int, column: int, parent: Index = TOP) -> QModelIndex:
        if not (0 <= row < self.rowCount(parent) and 0 <= column < self.columnCount()):
            return QModelIndex()
        return self.createIndex(row, column, self.node(parent).children[row])

    def parent(self, index: Index) -> QModelIndex:  # type: ignore[override]
        parent = self.node(index).parent
        return QModelIndex() if parent is None or parent.parent is None else self.index_of(parent)

    def hasChildren(self, parent: Index = TOP) -> bool:
        if not parent.isValid():
            return bool(self.root.children)
        return parent.column() == 0 and self.node(parent).make_children is not None

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.column() > 0 else len(self.node(parent).children)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self._headers) or 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return self._headers[section] if role == Qt.ItemDataRole.DisplayRole and self._headers else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        node = self.node(index)
        cell = node.cells[index.column()] if index.column() < len(node.cells) else Cell([])
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(node.tip or f"{cell.text}\n{cell.subtitle}".strip())
        return cell if role == CELL_ROLE else cell.text if role == Qt.ItemDataRole.DisplayRole else None


class NodeTree(QTreeView):
    # A person moved to this node, or pressed Enter or double-clicked on it.
    chosen = Signal(object)
    entered_node = Signal(object)

    def __init__(self, name: str, headers: Sequence[str] = (), *, flat: bool = False) -> None:
        super().__init__(headerHidden=not headers, rootIsDecorated=not flat, indentation=14)
        self.nodes = NodeModel(self, headers)
        # Lets a panel add its own items to a row's menu.
        self.extend_menu: Callable[[QMenu, TreeNode], None] | None = None
        self._toggled: dict[tuple[object, ...], bool] = {}
        self._replacing = False
        self.setAccessibleName(name)
        self.setModel(self.nodes)
        self.setItemDelegate(CellDelegate(self))
        self.setUniformRowHeights(True)
        self.setMinimumHeight(44)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.expanded.connect(lambda index: self._note_toggle(index, opened=True))
        self.collapsed.connect(lambda index: self._note_toggle(index, opened=False))
        self.doubleClicked.connect(lambda index: self.entered_node.emit(self.nodes.node(index)))

    @property
    def current(self) -> TreeNode | None:
        return self.nodes.node(self.currentIndex()) if self.selectionModel().hasSelection() else None

    def show_nodes(self, nodes: list[TreeNode], select: tuple[object, ...] | None = None) -> None:
        """`select` is the keys on the way to a row, which is opened up and scrolled to."""
        wanted = select or (self.current.address if self.current else None)
        self._toggled |= {select[:depth]: True for depth in range(1, len(select))} if select else {}
        scrolled, self._replacing = self.verticalScrollBar().value(), True
        self.nodes.replace(nodes)
        rows, found = list(self.nodes.root.children), None
        for node in rows:
            address = node.address
            if node.make_children and self._toggled.get(
                address, node.opened and len(rows) < _MOST_ROWS_OPENED
            ):
                self.expand(self.nodes.index_of(node))
                rows += node.children
            if address == wanted:
                found = self.nodes.index_of(node)
                self.setCurrentIndex(found)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        if select and found is not None:
            self.scrollTo(found)
        self._replacing = False

    def shown_rows(self, below: TreeNode | None = None) -> Iterator[TreeNode]:
        for node in (below or self.nodes.root).children:
            yield node
            if self.isExpanded(self.nodes.index_of(node)):
                yield from self.shown_rows(node)

    def menu_for(self, node: TreeNode) -> QMenu:
        menu, clipboard = QMenu(self), QApplication.clipboard()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_item(menu, "Copy", lambda: clipboard.setText(_text_of(node)), "content-copy")
        if (segments := node.segments) is not None:
            add_item(menu, "Copy path", lambda: clipboard.setText(format_path(segments)))
        if node.value is not MISSING:
            add_item(menu, "View as JSON", lambda: show_text(self, "JSON", _text_of(node)), "code-json")
        if self.extend_menu is not None:
            menu.addSeparator()
            self.extend_menu(menu, node)
        return menu

    def show_in_full(self, node: TreeNode) -> None:
        if node.make_children is None:
            show_text(self, "In full", _text_of(node))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.current is not None and event.size().height() != event.oldSize().height():
            self.scrollTo(self.currentIndex())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.current is not None:
            self.menu_for(self.current).popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and self.current is None:
            # Tab leaves the cursor on the first row without selecting it.
            self.setCurrentIndex(self.currentIndex())
        if self.current and event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(_text_of(self.current))
        elif self.current and is_enter:
            self.entered_node.emit(self.current)
        else:
            super().keyPressEvent(event)

    def selectionChanged(self, selected: Any, deselected: Any) -> None:
        super().selectionChanged(selected, deselected)
        if not self._replacing and selected.indexes():
            self.chosen.emit(self.nodes.node(selected.indexes()[0]))

    def _note_toggle(self, index: QModelIndex, *, opened: bool) -> None:
        if not self._replacing:
            self._toggled[self.nodes.node(index).address] = opened


def _text_of(node: TreeNode) -> str:
    if node.value is MISSING:
        return "\t".join(f"{cell.text} {cell.subtitle}".strip() for cell in node.cells)
    return node.value if isinstance(node.value, str) else as_json(node.value)
