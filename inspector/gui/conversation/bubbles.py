"""A thread's messages as a chat. They are painted as plain text, so markup in one is never obeyed."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QKeySequence, QPainter, QPen
from PySide6.QtWidgets import QApplication, QListView, QStyledItemDelegate, QStyleOptionViewItem

from inspector.gui import theme
from inspector.gui.widgets.cell_delegate import Index
from inspector.gui.widgets.controls import LONGEST_TEXT
from inspector.model.text import printable, shorten

_WRAPPED = Qt.TextFlag.TextWordWrap
_PADDING, _BETWEEN = 9, 4
_WIDTH_SHARE = 0.86
_TEXT_PIXELS = 14


class Bubble(NamedTuple):
    actor: str
    text: str
    step: int
    # The step's call or gesture, and the transition.
    origin: str
    chosen: bool
    # It had not been written yet at the selected step.
    later: bool


@lru_cache(maxsize=4096)
def _fitted(text: str, width: int, pixels: int) -> tuple[str, int, QSize]:
    metrics, shown = QFontMetrics(_text_font()), shorten(printable(text), LONGEST_TEXT)
    flags: int = _WRAPPED
    if (size := metrics.boundingRect(QRect(0, 0, width, 0), flags, shown).size()).width() > width:
        flags = Qt.TextFlag.TextWrapAnywhere
        size = metrics.boundingRect(QRect(0, 0, width, 0), flags, shown).size()
    return shown, flags, size


def _text_font() -> QFont:
    return theme.font(size=_TEXT_PIXELS)


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "Bubbles") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        size = self._fit(self._view.bubbles[index.row()])[2]
        return QSize(0, size.height() + theme.px(18) + 2 * (_PADDING + _BETWEEN) - 4)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        bubble = self._view.bubbles[index.row()]
        mark, (text, flags, _) = theme.speaker(bubble.actor), self._fit(bubble)
        room = option.rect.adjusted(theme.MARGIN, _BETWEEN, -theme.MARGIN, -_BETWEEN)
        box = QRect(room.topLeft(), QSize(self._text_width() + 2 * _PADDING, room.height()))
        if bubble.actor in ("human", "customer_agent"):
            box.moveRight(room.right())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(0.45 if bubble.later else 1)
        focused = self._view.hasFocus() and index == self._view.currentIndex()
        painter.setPen(QPen(theme.color(mark.tone, 0.9 if bubble.chosen or focused else 0), 1.5))
        painter.setBrush(theme.color(mark.tone, 0.1))
        painter.drawRoundedRect(box, 8, 8)
        inside = box.adjusted(_PADDING, _PADDING - 4, -_PADDING, -_PADDING)
        line, glyph = QRect(inside.topLeft(), QSize(inside.width(), theme.px(17))), theme.px(11)
        theme.icon(*mark).paint(painter, QRect(line.x(), line.center().y() - glyph // 2 + 1, glyph, glyph))
        line.setLeft(line.left() + glyph + 5)
        actor = shorten(printable(bubble.actor), 40) or "unknown"
        line.setLeft(line.left() + _draw_line(painter, line, actor, mark.tone, bold=True) + 10)
        _draw_line(painter, line, bubble.origin, "muted")
        painter.setFont(_text_font())
        painter.setPen(theme.color("text"))
        painter.drawText(inside.adjusted(0, theme.px(18), 0, 4), flags, text)
        painter.restore()

    def _text_width(self) -> int:
        return max(
            round((self._view.viewport().width() - 2 * theme.MARGIN) * _WIDTH_SHARE) - 2 * _PADDING, 40
        )

    def _fit(self, bubble: Bubble) -> tuple[str, int, QSize]:
        return _fitted(bubble.text, self._text_width(), theme.px(_TEXT_PIXELS))


def _draw_line(painter: QPainter, line: QRect, text: str, tone: theme.Tone, *, bold: bool = False) -> int:
    painter.setFont(theme.font(size=12, bold=bold))
    painter.setPen(theme.color(tone))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width())
    painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
    return painter.fontMetrics().horizontalAdvance(text)


class Bubbles(QListView):
    step_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.bubbles: list[Bubble] = []
        self._lines = QStringListModel(self)
        self.setAccessibleName("Messages")
        self.setModel(self._lines)
        self.setItemDelegate(_Delegate(self))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setWordWrap(True)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda index: self.step_chosen.emit(self.bubbles[index.row()].step))

    def show_bubbles(self, bubbles: list[Bubble]) -> None:
        self.bubbles, lines = bubbles, [f"{bubble.actor}: {bubble.text}" for bubble in bubbles]
        if lines != self._lines.stringList():
            self._lines.setStringList(lines)
        self.doItemsLayout()
        if reached := [row for row, bubble in enumerate(bubbles) if not bubble.later]:
            current = self.currentIndex()
            is_chosen = current.isValid() and bubbles[current.row()].chosen
            self.scrollTo(current if is_chosen else self._lines.index(reached[-1]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self.currentIndex().row()
        if row >= 0 and event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(self.bubbles[row].text)
            return
        super().keyPressEvent(event)
        if self.currentIndex().row() != row:
            self.step_chosen.emit(self.bubbles[self.currentIndex().row()].step)
