"""Moves the keyboard between the large parts of a view, some of which keep Tab for themselves."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from inspector.gui.page.canvas import Canvas
from inspector.gui.workbench import Workbench


def move_focus(direction: int, bench: Workbench) -> None:
    """From left to right, going round."""
    focused = bench.window.focusWidget()
    parts = [
        widget
        for widget in bench.window.findChildren(QWidget)
        if isinstance(widget, QAbstractScrollArea | Canvas)
        and widget.isVisible()
        and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    if parts:
        stops = sorted({*parts, focused or parts[0]}, key=_place)
        at = stops.index(focused) + direction if focused else 0
        stops[at % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)


def _place(widget: QWidget) -> tuple[int, int]:
    corner = widget.mapToGlobal(QPoint())
    return corner.x(), corner.y()
