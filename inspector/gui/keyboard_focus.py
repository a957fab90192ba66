"""Moves the keyboard in reading order. Qt's own order is that in which widgets were made."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from inspector.gui.page.screenshot_canvas import Canvas


def to_next_control(window: QWidget, direction: int) -> bool:
    if (leaving := window.focusWidget()) is None or _is_usable(leaving):
        return _move(window, direction, QWidget)
    # Qt also asks when the focused control goes away. Keys that were meant for it must not press another.
    around: QWidget | None = leaving
    while around is not None and not (_is_usable(around) and any(_stops(around))):
        around = around.parentWidget()
    (around or window).setFocus()
    return True


def to_next_panel(window: QWidget, direction: int) -> bool:
    return _move(window, direction, QAbstractScrollArea, Canvas)


def to_nearest_search(window: QWidget) -> bool:
    around = window.focusWidget() or window
    while True:
        for stop in _stops(around):
            if stop.property("role") == "search":
                stop.setFocus(Qt.FocusReason.ShortcutFocusReason)
                return True
        if (parent := around.parentWidget()) is None:
            return False
        around = parent


def _move(window: QWidget, direction: int, *kinds: type[QWidget]) -> bool:
    stops, focused = list(_stops(window))[::direction], window.focusWidget()
    inside = (at for at, stop in enumerate(stops) if focused is not None and focused.isAncestorOf(stop))
    after = stops.index(focused) + 1 if focused in stops else next(inside, 0)
    wanted = next((stop for stop in stops[after:] + stops[:after] if isinstance(stop, kinds)), None)
    if wanted is not None:
        reasons = Qt.FocusReason
        wanted.setFocus(reasons.TabFocusReason if direction > 0 else reasons.BacktabFocusReason)
    return wanted is not None


def _stops(widget: QWidget) -> Iterator[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield widget
        return
    children = [
        child
        for child in widget.children()
        if isinstance(child, QWidget) and _is_usable(child) and not child.isWindow()
    ]
    for child in sorted(children, key=cmp_to_key(_reading_order)):
        yield from _stops(child)


def _is_usable(widget: QWidget) -> bool:
    return widget.isVisible() and widget.isEnabled()


def _reading_order(first: QWidget, second: QWidget) -> int:
    one, other = first.geometry(), second.geometry()
    side_by_side = one.top() <= other.bottom() and other.top() <= one.bottom()
    return one.x() - other.x() if side_by_side else one.y() - other.y()
