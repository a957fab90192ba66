"""Shows a picture of the page, and passes a person's mouse and keys on to it."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from inspector.browser.dropdown import take_open_dropdown
from inspector.browser.screencast import MouseButton, Viewport
from inspector.gui import theme
from inspector.gui.widgets.controls import add_item
from inspector.gui.window_context import WindowContext

_BUTTONS: dict[Qt.MouseButton, MouseButton] = {
    Qt.MouseButton.LeftButton: "left",
    Qt.MouseButton.MiddleButton: "middle",
    Qt.MouseButton.RightButton: "right",
}
# By Qt's name, the DOM's.
_KEYS = {"Return": "Enter", "Backtab": "Tab"}
_KEYS |= {name: f"Arrow{name}" for name in ("Left", "Right", "Up", "Down")}
_KEYS |= {
    name: name
    for name in ("Enter", "Tab", "Backspace", "Delete", "Escape", "Home", "End", "PageUp", "PageDown")
}
_DOM_KEYS: dict[int, str] = {Qt.Key[f"Key_{name}"]: dom_name for name, dom_name in _KEYS.items()}
_MODIFIERS = {
    Qt.KeyboardModifier.ControlModifier: "ControlOrMeta",
    Qt.KeyboardModifier.ShiftModifier: "Shift",
    Qt.KeyboardModifier.AltModifier: "Alt",
}
# On macOS, Qt calls the Control key Meta, and the system keeps Command+Tab for itself.
_CONTROL_KEY = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier
_INSET = 8

_Input = Callable[[Viewport], Awaitable[None]]


class Canvas(QWidget):
    # A point of the page, in its own pixels.
    picked = Signal(float, float)
    picking_changed = Signal(bool)
    resized = Signal()

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.interactive = False
        self._picking = False
        self._context = context
        self._jpeg = b""
        self._image: QImage | None = None
        self._scaled = QImage()
        self._page_size: QSizeF | None = None
        # Each with whether a later one of its kind makes it needless.
        self._inputs: deque[tuple[_Input, bool]] = deque()
        self._sender: asyncio.Task[None] | None = None
        self.setAccessibleName("The page")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_picture(self, jpeg: bytes, page_size: QSizeF | None = None) -> None:
        self._page_size = page_size
        if jpeg is not self._jpeg:
            # Decoded when painted, so that pictures that nobody sees cost nothing.
            self._jpeg, self._image = jpeg, None
            self.update()

    def set_picking(self, picking: bool) -> None:
        self._picking = picking
        self.setCursor(Qt.CursorShape.CrossCursor if picking else Qt.CursorShape.ArrowCursor)
        self.picking_changed.emit(picking)

    def room(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_INSET, _INSET, -_INSET, -_INSET)

    def frame(self) -> QRectF:
        size, room = self._page_size or QSizeF(self._decoded().size()), self.room()
        frame = QRectF(
            QPointF(), size.scaled(room.size().boundedTo(size), Qt.AspectRatioMode.KeepAspectRatio)
        )
        frame.moveCenter(room.center())
        return QRectF(frame.toRect())

    def send(self, work: _Input, *, passing: bool = False) -> None:
        """Inputs reach the page one at a time, in order."""
        if passing and self._inputs and self._inputs[-1][1]:
            self._inputs.pop()
        self._inputs.append((work, passing))
        if self._sender is None or self._sender.done():
            self._sender = self._context.start(self._send_all())

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, image, frame = QPainter(self), self._decoded(), self.frame()
        painter.fillRect(self.rect(), theme.color("chrome"))
        if not image.isNull():
            pixels = (frame.size() * self.devicePixelRatioF()).toSize()
            if self._scaled.size() != pixels:
                # The painter's own scaling skips pixels, which breaks up small text.
                self._scaled = image.scaled(pixels, mode=Qt.TransformationMode.SmoothTransformation)
            painter.drawImage(frame, self._scaled)
            painter.setPen(QPen(theme.color("accent" if self.hasFocus() and self.interactive else "border")))
            painter.drawRect(frame.adjusted(-1, -1, 0, 0))

    def resizeEvent(self, event: QEvent) -> None:
        self.resized.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._picking and self.frame().contains(event.position()):
            self._mouse("down", event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._mouse("down", event, clicks=2)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._picking and self.interactive:
            self.set_picking(False)
            self.picked.emit(*self._in_page(event.position()))
        else:
            self._mouse("up", event)
            self._look_for_dropdown()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse("move", event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta() if event.pixelDelta().isNull() else event.pixelDelta()
        right, down = -turn.x(), -turn.y()
        if self.interactive:
            self.send(lambda viewport: viewport.wheel(right, down))

    def event(self, event: QEvent) -> bool:
        # Tab belongs to the page. Ctrl+Tab leaves it, or a keyboard could never get out.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self.interactive:
            is_tab = _DOM_KEYS.get(event.key()) == "Tab"
            if is_tab and event.modifiers() & _CONTROL_KEY:
                self.focusNextChild()
            else:
                self._press(event)
            return True
        return super().event(event)

    def _press(self, event: QKeyEvent) -> None:
        held = [name for modifier, name in _MODIFIERS.items() if event.modifiers() & modifier]
        named, text = _DOM_KEYS.get(event.key()), event.text()
        if self._picking:
            self.set_picking(named != "Escape")
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.send(lambda viewport: viewport.type(QApplication.clipboard().text()))
        elif named is None and text and text.isprintable() and held[:1] != ["ControlOrMeta"]:
            self.send(lambda viewport: viewport.type(text))
        elif key := named or (
            chr(event.key()).lower() if Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z else None
        ):
            self.send(lambda viewport: viewport.key("+".join([*held, key])))
        if named in ("Enter", "ArrowDown", "ArrowUp") or text == " ":
            self._look_for_dropdown()

    def _look_for_dropdown(self) -> None:
        async def look(viewport: Viewport) -> None:
            # Beside the queue, so that a frame that is stuck holds up no input.
            self._context.start(self._offer_options(viewport))

        if self.interactive:
            self.send(look)

    async def _offer_options(self, viewport: Viewport) -> None:
        if (dropdown := await take_open_dropdown(viewport)) is None or self._page_size is None:
            return
        menu, frame = QMenu(self), self.frame()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for index, option in enumerate(dropdown.options):
            choose = partial(self.send, lambda _, index=index: dropdown.choose(index))  # type: ignore[misc]
            item = add_item(menu, option.label, choose, "check" if option.selected else "")
            item.setEnabled(not option.disabled)
            item.setVisible(not option.hidden)
            if option.selected:
                menu.setActiveAction(item)
        corner = QPointF(*dropdown.corner) * frame.width() / self._page_size.width()
        menu.popup(self.mapToGlobal(frame.topLeft() + corner).toPoint())

    def _mouse(self, action: Literal["move", "down", "up"], event: QMouseEvent, clicks: int = 1) -> None:
        if self.interactive:
            (x, y), button = self._in_page(event.position()), _BUTTONS.get(event.button(), "left")
            self.send(lambda viewport: viewport.mouse(action, x, y, button, clicks), passing=action == "move")

    def _in_page(self, point: QPointF) -> tuple[float, float]:
        frame = self.frame()
        scale = (self._page_size or frame.size()).width() / max(frame.width(), 1)
        return (point.x() - frame.x()) * scale, (point.y() - frame.y()) * scale

    def _decoded(self) -> QImage:
        if self._image is None:
            self._image, self._scaled = QImage.fromData(self._jpeg, "JPEG"), QImage()  # type: ignore[arg-type]
        return self._image

    async def _send_all(self) -> None:
        while self._inputs:
            work, live = self._inputs.popleft()[0], self._context.selection.live
            if live is not None and live.view.viewport is not None:
                await work(live.view.viewport)
