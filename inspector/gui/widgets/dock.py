"""A dock whose title is a strip of its own controls."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QDockWidget, QWidget

from inspector.gui import theme
from inspector.gui.widgets.controls import icon_button


class Dock(QDockWidget):
    """A floating dock gets no frame from the desktop, so this draws one, with a button to go back."""

    def __init__(self, name: str, content: QWidget, strip: QWidget) -> None:
        super().__init__(name)
        self.setObjectName(name)
        features = QDockWidget.DockWidgetFeature
        self.setFeatures(features.DockWidgetMovable | features.DockWidgetFloatable)
        self.setWidget(content)
        self.setTitleBarWidget(strip)
        tip = "Dock it again (or double-click this strip)"
        self.dock_button = icon_button("dock-window", tip, lambda: self.setFloating(False), "Dock")
        self.dock_button.hide()
        if (layout := strip.layout()) is not None:
            layout.addWidget(self.dock_button)
        self.topLevelChanged.connect(self.dock_button.setVisible)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.isFloating():
            # The content covers all but the frame.
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), theme.color("faint"))
