"""Shows a drawn scene, antialiased and without scroll bars."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView


class SceneView(QGraphicsView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._scene = QGraphicsScene(self)
        self.setScene(self._scene)
        self.setAccessibleName(name)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def scale_to_fit(self, largest: float, smallest: float = 0) -> None:
        whole, room = self._scene.sceneRect(), self.viewport().rect()
        scale = min(room.width() / max(whole.width(), 1), room.height() / max(whole.height(), 1), largest)
        self.resetTransform()
        self.scale(max(scale, smallest), max(scale, smallest))
