"""Draws a row of a list, a tree or a table as runs of toned text."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.gui import theme
from inspector.gui.theme import Symbol, Tone

Index = QModelIndex | QPersistentModelIndex
CELL_ROLE = Qt.ItemDataRole.UserRole
_PADDING = 6
_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class TextRun(NamedTuple):
    text: str
    tone: Tone = "text"
    # A `path` is code that gives way at its start; `washed` is code on a tint.
    look: Literal["plain", "bold", "code", "path", "washed", "pill"] = "plain"


@dataclass
class Cell:
    spans: list[TextRun]
    mark: Symbol | None = None
    subtitle: str = ""

    @property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans)


def _font_of(span: TextRun) -> QFont:
    if span.look == "pill":
        return theme.font(size=11)
    return theme.font(mono=span.look in ("code", "path", "washed"), bold=span.look == "bold")


def _share(wanted: list[int], room: int) -> list[int]:
    """Short runs keep their width, and the long ones share what is left."""
    limit = room
    for taken, width in enumerate(sorted(wanted)):
        limit = room // (len(wanted) - taken)
        if width > limit:
            break
        room -= width
    return [min(width, limit) for width in wanted]


class CellDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(60, theme.px(40 if index.siblingAtColumn(0).data(CELL_ROLE).subtitle else 22))  # type: ignore[union-attr]

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell: Cell = index.data(CELL_ROLE)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.color("selected"))
        if self._has_cursor(index):
            painter.fillRect(
                QRect(option.rect.topLeft(), QSize(2, option.rect.height())), theme.color("accent")
            )
        line = option.rect.adjusted(_PADDING, 0, -_PADDING, 0)
        if cell.subtitle:
            line.setRect(line.x(), line.y() + theme.px(3), line.width(), theme.px(18))
        if cell.mark is not None:
            size = theme.px(14)
            theme.icon(*cell.mark).paint(
                painter, QRect(line.x(), line.center().y() - size // 2 + 1, size, size)
            )
            line.setLeft(line.left() + size + _PADDING)
        if cell.subtitle:
            painter.setFont(theme.font(size=12))
            painter.setPen(theme.color("muted"))
            text = " ".join(cell.subtitle[:300].split())
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line.translated(0, theme.px(17)), _LINE, text)
        self._paint_spans(painter, line, [span for span in cell.spans if span.text])
        painter.restore()

    def _has_cursor(self, index: Index) -> bool:
        """Marks where the keyboard is, since every list has a selected row."""
        view = self.parent()
        assert isinstance(view, QAbstractItemView)
        return view.hasFocus() and view.currentIndex().siblingAtColumn(0) == index

    def _paint_spans(self, painter: QPainter, line: QRect, spans: list[TextRun]) -> None:
        pads = [{"pill": 5, "washed": 3}.get(span.look, 0) for span in spans]
        wanted = [QFontMetrics(_font_of(span)).horizontalAdvance(span.text[:300]) + 1 for span in spans]
        room = line.width() - _PADDING * (len(spans) - 1) - 2 * sum(pads)
        left = line.left()
        for span, pad, width in zip(spans, pads, _share(wanted, max(room, 0)), strict=True):
            if pad:
                height = theme.px(16)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.color(span.tone, 0.12))
                box = QRect(left, line.center().y() - height // 2 + 1, width + 2 * pad, height)
                painter.drawRoundedRect(box, pad + 1, pad + 1)
            painter.setFont(_font_of(span))
            painter.setPen(theme.color(span.tone))
            side = Qt.TextElideMode.ElideLeft if span.look == "path" else Qt.TextElideMode.ElideRight
            text = painter.fontMetrics().elidedText(span.text[:300], side, width)
            painter.drawText(QRect(left + pad, line.top(), width, line.height()), _LINE, text)
            left += width + 2 * pad + _PADDING
