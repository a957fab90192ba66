"""Makes labels, buttons and text fields in the theme's looks."""

import html
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QMenu, QPushButton, QSizePolicy, QToolButton, QWidget

from inspector.gui import theme
from inspector.gui.theme import Symbol, Tone
from inspector.model.text import shorten

LONGEST_TEXT = 2000


def tooltip(text: str) -> str:
    """Qt reads a tooltip as HTML."""
    return (
        f"<qt style='white-space: pre-wrap'>{html.escape(shorten(text, LONGEST_TEXT))}</qt>" if text else ""
    )


def set_tone(widget: QWidget, tone: Tone | None) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().polish(widget)


class Label(QLabel):
    """Shows plain text, and hides while it is empty. The roles are title, strong, small, pill and code."""

    def __init__(
        self, text: str = "", role: str = "", tone: Tone | None = None, *, wrap: bool = False
    ) -> None:
        super().__init__(shorten(text, LONGEST_TEXT))
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setProperty("tone", tone)
        if role == "pill":
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if wrap:
            self.setWordWrap(True)
            self.setMinimumWidth(40)
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        if not text:
            self.hide()

    def say(self, text: str, tone: Tone | None = None) -> None:
        self.setText(shorten(text, LONGEST_TEXT))
        self.setVisible(bool(text))
        if tone is not None:
            set_tone(self, tone)


class LineLabel(Label):
    """Shows one line that ends in an ellipsis, so that a page's text never widens a panel."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        QPainter(self).drawText(self.contentsRect(), self.alignment(), text)


class Glyph(QWidget):
    def __init__(self, mark: Symbol | None = None, size: int = 16) -> None:
        super().__init__()
        self._mark, self._size = mark, size
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(theme.px(self._size), theme.px(self._size))

    def set_mark(self, mark: Symbol) -> None:
        self._mark = mark
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._mark is not None:
            with QPainter(self) as painter:
                theme.icon(*self._mark).paint(painter, self.rect())


def button(text: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setProperty("role", "primary" if primary else "")
    made.setAutoDefault(False)
    made.clicked.connect(lambda: on_click())
    return made


def icon_button(icon: str, tip: str, on_click: Callable[[], object], text: str = "") -> QToolButton:
    made = _tool_button(with_text=bool(text))
    made.setIcon(theme.icon(icon))
    made.setText(text)
    made.setToolTip(tooltip(tip))
    made.setAccessibleName(tip)
    made.clicked.connect(lambda: on_click())
    return made


def action_button(action: QAction, *, with_text: bool = False) -> QToolButton:
    made = _tool_button(with_text=with_text)
    made.setDefaultAction(action)
    return made


def menu_button(text: str, menu: QMenu, icon: str = "") -> QToolButton:
    made = _tool_button(with_text=bool(icon))
    made.setText(text)
    made.setMenu(menu)
    made.setProperty("role", "menu")
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    if icon:
        made.setIcon(theme.icon(icon))
    return made


def _tool_button(*, with_text: bool) -> QToolButton:
    made = QToolButton()
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def add_item(menu: QMenu, text: str, on_choice: Callable[[], object], icon: str = "") -> QAction:
    action = menu.addAction(shorten(text, 90).replace("&", "&&"))
    if icon:
        action.setIcon(theme.icon(icon))
    action.triggered.connect(lambda: on_choice())
    return action


def text_field(name: str, hint: str, width: int = 0, *, clearable: bool = False) -> QLineEdit:
    field = QLineEdit(placeholderText=hint, clearButtonEnabled=clearable)
    field.setAccessibleName(name)
    if width:
        field.setFixedWidth(theme.px(width))
    return field


def search_field(hint: str, on_change: Callable[[], object]) -> QLineEdit:
    field = text_field(hint, hint, clearable=True)
    field.setProperty("role", "search")
    field.addAction(theme.icon("magnify", "faint"), QLineEdit.ActionPosition.LeadingPosition)
    field.textChanged.connect(lambda _: on_change())
    return field
