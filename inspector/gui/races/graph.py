"""Draws the explored states from left to right, with the paths to a failure marked."""

from collections import defaultdict
from statistics import fmean

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPen

from inspector.gui import theme
from inspector.gui.theme import Tone
from inspector.gui.widgets.controls import tooltip
from inspector.gui.widgets.scene_view import SceneView
from inspector.races.report import StateEdge

MOST_EDGES_DRAWN = 3000
_ROW, _RADIUS = 40, 6
_LARGEST_FIT = 1.4


def place_states(edges: list[StateEdge]) -> dict[int, QPointF]:
    depths, sources = {0: 0}, defaultdict(list)
    for edge in edges:
        depths.setdefault(edge.target, depths[edge.source] + 1)
        sources[edge.target].append(edge.source)
    columns: dict[int, list[int]] = defaultdict(list)
    for state, depth in depths.items():
        columns[depth].append(state)
    width = max(110, 2 * _ROW * max(map(len, columns.values())) / len(columns))
    places: dict[int, QPointF] = {}
    for depth, states in columns.items():
        states.sort(key=lambda state: fmean([places[each].y() for each in sources[state]] or [0]))
        for at, state in enumerate(states):
            places[state] = QPointF(depth * width, (at - (len(states) - 1) / 2) * _ROW)
    return places


class StateGraphView(SceneView):
    def draw(self, edges: list[StateEdge], tones: dict[str, Tone]) -> None:
        self._scene.clear()
        edges = edges[:MOST_EDGES_DRAWN]
        places = place_states(edges)
        for edge in edges:
            line = QLineF(places[edge.source], places[edge.target])
            if edge.leads_to_failure:
                self._scene.addLine(line, QPen(theme.color("bad", 0.22), 9)).setZValue(-1)
            pen = QPen(theme.color(tones[edge.lane]), 1.6)
            pen.setStyle(Qt.PenStyle.DashLine if tones[edge.lane] == "human" else Qt.PenStyle.SolidLine)
            self._scene.addLine(line, pen).setToolTip(tooltip(f"{edge.lane}: {edge.label}"))
        failing, going_on = {e.target for e in edges if e.fails}, {edge.source for edge in edges}
        for state, place in places.items():
            box = QRectF(-_RADIUS, -_RADIUS, 2 * _RADIUS, 2 * _RADIUS).translated(place)
            if state in going_on and state not in failing:
                self._scene.addEllipse(box, QPen(theme.color("muted"), 1.4), theme.color("surface"))
                continue
            mark = theme.OUTCOMES["failed"] if state in failing else theme.Symbol("check-circle", "good")
            self._scene.addEllipse(box, Qt.PenStyle.NoPen, theme.color("surface"))
            picture = self._scene.addPixmap(theme.icon(*mark).pixmap(80))
            picture.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
            picture.setScale(20 / picture.boundingRect().width())
            picture.setPos(place - QPointF(10, 10))
        self._scene.setSceneRect(self._scene.itemsBoundingRect().adjusted(-24, -24, 24, 24))
        self.scale_to_fit(_LARGEST_FIT)

    def resizeEvent(self, event: QEvent) -> None:
        self.scale_to_fit(_LARGEST_FIT)
