"""Draws the map: screens as cards, and the actions between them as arrows."""

import math
from collections import defaultdict

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainterPath,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView

from inspector.analysis.screen_map import AppMap, Edge, Screen, ScreenVisit
from inspector.gui import theme
from inspector.gui.screen_map.layout import place_screens
from inspector.gui.theme import Tone
from inspector.gui.widgets.controls import tooltip
from inspector.gui.widgets.scene_view import SceneView
from inspector.model.text import counted

_WIDTH, _HEIGHT = 116, 40
_COLUMN, _ROW = 176, 78
_SMALLEST_FIT = 0.55
_DIRECTIONS: dict[int, int] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Down: 1,
}
# The z-order of arrows that were not taken, those that were, cards, and the words on arrows.
_FAINT, _STRONG, _CARD, _CAPTION = range(4)


class MapGraph(SceneView):
    # A screen's id; empty for a click on none.
    screen_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__("Map")
        self.cards: dict[str, QRectF] = {}
        self._zoomed = False
        self._chosen = ""
        self._captions: list[QRectF] = []
        self._focus = QRectF()
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorUnderMouse)

    def draw(self, app: AppMap, path: list[ScreenVisit], chosen: str) -> None:
        self._scene.clear()
        self._captions, self._chosen = [], chosen
        self.cards = {
            screen: QRectF(column * _COLUMN - _WIDTH / 2, row * _ROW, _WIDTH, _HEIGHT)
            for screen, (column, row) in place_screens(app).items()
        }
        current, visited = path[-1].screen if path else None, {move.screen for move in path}
        differing = {each.screen for each in app.differences if each.edge is None}
        for screen in app.screens.values():
            tone: Tone = "accent" if screen.id in visited else "faint"
            self._draw_card(screen, tone, current=screen.id == current, differs=screen.id in differing)
            if screen.id == chosen:
                self._box(
                    self.cards[chosen].adjusted(-3, -3, 3, 3), 10, QPen(theme.color("text"), 1.2), None, _CARD
                )
        taken = {id(move.edge) for move in path}
        undeclared = {id(each.edge) for each in app.differences}
        between: dict[tuple[str, str], list[Edge]] = defaultdict(list)
        for edge in app.edges.values():
            between[edge.source, edge.target].append(edge)
        for (source, _), edges in sorted(
            between.items(), key=lambda each: taken.isdisjoint(map(id, each[1]))
        ):
            used = [edge for edge in edges if id(edge) in taken]
            wrong = any(id(edge) in undeclared for edge in edges)
            tone = "warn" if wrong else "accent" if used else "muted" if source == chosen else "border"
            self._draw_arrow(used or edges, tone, captioned=tone != "border" or len(between) <= 6)
        self._scene.setSceneRect(self._scene.itemsBoundingRect().adjusted(-10, -10, 10, 10))
        self._focus = self.cards.get(chosen or current or "", QRectF())
        if not self._zoomed:
            self.fit()

    def fit(self) -> None:
        self._zoomed = False
        self.scale_to_fit(1.1, _SMALLEST_FIT)
        self.centerOn(self._focus.center())

    def resizeEvent(self, event: QEvent) -> None:
        if not self._zoomed:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = 1.0015 ** event.angleDelta().y()
        if 0.1 < self.transform().m11() * factor < 4:
            self._zoomed = True
            self.scale(factor, factor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        self.screen_chosen.emit(
            next((screen for screen, card in self.cards.items() if card.contains(point)), "")
        )
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        screens = sorted(self.cards, key=lambda screen: (self.cards[screen].y(), self.cards[screen].x()))
        if screens and (direction := _DIRECTIONS.get(event.key())):
            at = screens.index(self._chosen) + direction if self._chosen in screens else 0
            self._chosen = screens[at % len(screens)]
            self.ensureVisible(self.cards[self._chosen])
            self.screen_chosen.emit(self._chosen)
        else:
            super().keyPressEvent(event)

    def _draw_card(self, screen: Screen, tone: Tone, *, current: bool, differs: bool) -> None:
        card = self.cards[screen.id]
        pen = QPen(theme.color("warn" if differs else tone), 2 if differs else 1.2)
        if tone == "faint":
            pen.setStyle(Qt.PenStyle.DashLine)
        box = self._box(
            card, 7, pen, "accent" if current else "surface" if tone == "faint" else "selected", _CARD
        )
        box.setToolTip(tooltip(f"{screen.title}\n{screen.description}".strip()))
        facts = [word for word, holds in (("here", current), ("differs", differs)) if holds]
        facts.append(counted(len(screen.tools), "tool"))
        title_tone: Tone = "on_accent" if current else "muted" if tone == "faint" else "text"
        self._text(screen.title, card.center() - QPointF(0, 8), _font(13, bold=True), title_tone, _CARD)
        facts_tone: Tone = "on_accent" if current else "muted"
        self._text(" · ".join(facts), card.center() + QPointF(0, 9), _font(11), facts_tone, _CARD)

    def _draw_arrow(self, edges: list[Edge], tone: Tone, *, captioned: bool) -> None:
        source, target = self.cards[edges[0].source], self.cards[edges[0].target]
        curve = self._route(source, target)
        strong = tone != "border"
        shade = theme.color("faint", 0.55) if tone == "border" else theme.color(tone)
        pen = QPen(shade, 2 if tone in ("accent", "warn") else 1.1)
        if tone == "warn":
            pen.setStyle(Qt.PenStyle.DashLine)
        line = self._scene.addPath(curve, pen)
        tip, back = curve.pointAtPercent(1), curve.angleAtPercent(1) + 180
        wings = [tip + QLineF.fromPolar(9 if strong else 7, back + turn).p2() for turn in (-24, 24)]
        head = self._scene.addPolygon(QPolygonF([tip, *wings]), Qt.PenStyle.NoPen, shade)
        actions = ", ".join(edge.action for edge in edges)
        for item in (line, head):
            item.setZValue(_STRONG if strong else _FAINT)
        head.setToolTip(tooltip(actions))
        if captioned:
            self._draw_caption(curve, actions, tone if strong else "muted")

    def _route(self, source: QRectF, target: QRectF) -> QPainterPath:
        if source is target:
            loop = QPainterPath(QPointF(source.right(), source.top() + 10))
            end = QPointF(source.right(), source.bottom() - 10)
            loop.cubicTo(source.topRight() + QPointF(34, -8), source.bottomRight() + QPointF(34, 8), end)
            return loop
        straight = QLineF(source.center(), target.center())
        side = straight.normalVector().unitVector()
        near = QRectF(source).united(target).adjusted(-_COLUMN * 2, -_ROW, _COLUMN * 2, _ROW)
        others = [
            c.adjusted(-5, -5, 5, 5)
            for c in self.cards.values()
            if c not in (source, target) and near.intersects(c)
        ]
        for bend in (14, 70, -70, 120, -120, 190, -190, 280, -280, 400, -400, 560, 14):
            control = straight.center() + QPointF(side.dx(), side.dy()) * bend
            curve = QPainterPath(_leaving(source, control))
            curve.quadTo(control, _leaving(target, control))
            points = [curve.pointAtPercent(tenth / 20) for tenth in range(1, 20)]
            if not any(card.contains(point) for card in others for point in points):
                break
        return curve

    def _draw_caption(self, curve: QPainterPath, words: str, tone: Tone) -> None:
        font = _font(11)
        plate = QRectF(0, 0, min(QFontMetrics(font).horizontalAdvance(words), _WIDTH - 10) + 10, 16)
        occupied = [*self._captions, *self.cards.values()]
        spots = [
            curve.pointAtPercent(at) + QPointF(0, lift) for lift in (0, -29, 29) for at in (0.5, 0.35, 0.65)
        ]
        for spot in [*spots, spots[0]]:
            plate.moveCenter(spot)
            if not any(plate.intersects(other) for other in occupied):
                break
        self._captions.append(plate)
        self._box(plate, 8, QPen(theme.color("border"), 0.8), "surface", _CAPTION).setToolTip(tooltip(words))
        self._text(words, plate.center(), font, tone, _CAPTION)

    def _box(self, rect: QRectF, radius: int, pen: QPen, fill: Tone | None, layer: int) -> QGraphicsItem:
        outline = QPainterPath()
        outline.addRoundedRect(rect, radius, radius)
        item = self._scene.addPath(outline, pen, theme.color(fill or "surface", fill is not None))
        item.setZValue(layer)
        return item

    def _text(self, words: str, centre: QPointF, font: QFont, tone: Tone, layer: int) -> None:
        fitted = QFontMetrics(font).elidedText(
            " ".join(words[:200].split()), Qt.TextElideMode.ElideMiddle, _WIDTH - 9
        )
        item = self._scene.addSimpleText(fitted, font)
        item.setBrush(theme.color(tone))
        item.setPos(centre - item.boundingRect().center())
        item.setZValue(layer)


def _font(pixels: int, *, bold: bool = False) -> QFont:
    """The map has a zoom of its own, so its text ignores the window's."""
    font = QFont(theme.font(bold=bold))
    font.setPixelSize(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _leaving(card: QRectF, towards: QPointF) -> QPointF:
    way = towards - card.center()
    reach = min(
        (half + 2) / abs(part) if part else math.inf
        for half, part in ((_WIDTH / 2, way.x()), (_HEIGHT / 2, way.y()))
    )
    return card.center() + way * min(reach, 1)
