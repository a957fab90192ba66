"""Arranges widgets in rows, columns, splitters and scroll areas."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QScrollArea, QSplitter, QWidget

from inspector.gui import theme

# Among a box's members: room that takes up the slack.
STRETCH = None


def lay_out(
    owner: QWidget,
    *members: QWidget | None,
    across: bool = False,
    margins: tuple[int, int] = (0, 0),
    gap: int = 0,
    grow: QWidget | None = None,
) -> QBoxLayout:
    layout = QBoxLayout(
        QBoxLayout.Direction.LeftToRight if across else QBoxLayout.Direction.TopToBottom, owner
    )
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(gap)
    for member in members:
        if member is STRETCH:
            layout.addStretch(1)
        else:
            layout.addWidget(member, int(member is grow))
    return layout


def row(
    *members: QWidget | None, role: str = "", grow: QWidget | None = None, gap: int = theme.GAP
) -> QFrame:
    """Lays out a row. A role (header, bar or footer) gives it a rule and margins."""
    frame = styled_frame(role)
    lay_out(frame, *members, across=True, margins=(8, 5) if role else (0, 0), gap=gap, grow=grow)
    return frame


def column(*members: QWidget | None, margin: int = 0, gap: int = 0, grow: QWidget | None = None) -> QFrame:
    frame = QFrame()
    lay_out(frame, *members, margins=(margin, margin), gap=gap, grow=grow)
    return frame


def styled_frame(role: str) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    return frame


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    content.setProperty("role", "page")
    return area


def splitter(*parts: tuple[QWidget, int], across: bool = False) -> QSplitter:
    """Each part comes with its share of the room."""
    made = QSplitter(Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical)
    made.setHandleWidth(1)
    made.setChildrenCollapsible(False)
    for part, _ in parts:
        made.addWidget(part)
    made.setSizes([share * 1000 for _, share in parts])
    return made


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
