"""One lane for each actor. Only the steps in view are drawn, and too many become counts per second."""

import math
from collections import Counter, defaultdict

import pyqtgraph
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from inspector.analysis.chat_threads import Message
from inspector.analysis.step_remarks import badges_of_step
from inspector.gui import theme
from inspector.gui.details.badges import outcome_pill
from inspector.gui.selection import Selection
from inspector.gui.timeline.chat_markers import MOST_LANES, MessageMarkers
from inspector.gui.widgets.controls import tooltip
from inspector.gui.widgets.layouts import lay_out
from inspector.model.steps import Actor, Step, StepFilter
from inspector.model.text import shorten
from inspector.recording.reader import Recording

_LANES: dict[Actor, int] = {"human": 2, "agent": 1, "page": 0}
_MOST_MARKS = 400
_BUCKETS = 200
_REACH_PIXELS = 12


def _tip_of(step: Step) -> str:
    return f"{step.number}  {step.label} · {outcome_pill(step.status, badges_of_step(step))[0]}"


class Lanes(QWidget):
    """Click a step, drag to pan, Shift-drag to select a stretch, and turn the wheel to zoom."""

    moved = Signal()

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        # The seconds in view; None shows them all.
        self.span: tuple[float, float] | None = None
        # Empty while the steps in view are too many to draw one by one.
        self.drawn: list[Step] = []
        self._selection = selection
        self._pressed: QPointF | None = None
        self._dragged = False
        self._drawn_for: object = None
        self._plot = pyqtgraph.PlotWidget(enableMenu=False)
        self._plot.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._plot.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._plot.hideButtons()
        self._view = self._plot.getViewBox()
        self.markers = MessageMarkers(selection, _LANES["human"])
        self.names: dict[int, str] = {}
        self._marks = pyqtgraph.ScatterPlotItem()
        self._bars = {actor: pyqtgraph.BarGraphItem(x0=[], x1=[], y=[], height=[]) for actor in _LANES}
        self._rules = [pyqtgraph.InfiniteLine(lane, angle=0) for lane in range(-MOST_LANES, len(_LANES))]
        self._cursor = pyqtgraph.LinearRegionItem(movable=False)
        for item in (*self._rules, self._cursor, *self._bars.values(), self._marks, self.markers.marks):
            self._plot.addItem(item)
        self._plot.getAxis("bottom").tickStrings = _clock_ticks
        self.setAccessibleName("Lanes")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMouseTracking(True)
        lay_out(self, self._plot)
        self._restyle()
        theme.current().changed.connect(self._restyle)

    def fit(self) -> None:
        self.span = None
        self.moved.emit()

    def sync(self) -> None:
        selection, recording = self._selection, self._selection.recording
        if self.markers.read_on():
            self.moved.emit()
        if self.names != self._lane_names():
            self._restyle()
        if recording is None or not selection.steps:
            return
        first, last = recording.step(selection.steps[0]), recording.step(selection.steps[-1])
        if self.span and self._cursor.getRegion()[0] != first.start and not self._dragged:
            low, high = self.span
            if not low <= first.start <= high:
                self.span = first.start - (high - low) / 2, first.start + (high - low) / 2
        began = recording.step(1).start
        length = max(recording.duration - began, 1.0)
        low, high = self.span or (began - length * 0.02, began + length * 1.02)
        self._view.setXRange(low, high, padding=0)
        self._cursor.setRegion((first.start, max(last.end, first.start)))
        wanted = selection.revision, selection.filter.hide_noise, low, high, self.markers.count
        if wanted != self._drawn_for:
            self._drawn_for = wanted
            self.markers.draw(low, high)
            if any(recording.steps_between(low, high, 1, skip=_MOST_MARKS)):
                self._draw_counts(recording, low, high)
            else:
                steps = recording.steps_between(low, high, _MOST_MARKS)
                self._draw_steps([step for step in steps if not (step.noise and selection.filter.hide_noise)])

    def position_of(self, step: Step) -> QPointF:
        return QPointF(self._view.mapViewToScene(QPointF(step.start, _LANES[step.actor])))

    def position_of_message(self, message: Message) -> QPointF:
        return QPointF(self._view.mapViewToScene(QPointF(message.time, self.markers.lane_of(message))))

    def _lane_names(self) -> dict[int, str]:
        return {lane: shorten(name, 16) for name, lane in (*_LANES.items(), *self.markers.lanes.items())}

    def _draw_steps(self, steps: list[Step]) -> None:
        self.drawn = steps
        looks: dict[tuple[str, theme.Tone, int], list[Step]] = defaultdict(list)
        for step in steps:
            tone = theme.OUTCOMES[step.status].tone
            if step.mismatch or (step.problems and tone == "good"):
                looks["ring", "bad", 20].append(step)
            elif step.unfinished:
                looks["ring", "warn", 20].append(step)
            if step.status in ("completed", "navigated", "running", "waiting"):
                size = 5 if step.noise else 13 if step.actor == "agent" else 10
                looks[theme.ACTOR_SYMBOLS[step.actor], theme.ACTORS[step.actor].tone, size].append(step)
            else:
                looks["x", tone, 13].append(step)
        self._marks.clear()
        for (symbol, tone, size), alike in looks.items():
            ring = symbol == "ring"
            self._marks.addPoints(
                x=[step.start for step in alike],
                y=[_LANES[step.actor] for step in alike],
                symbol="o" if ring else symbol,
                size=theme.px(size),
                brush=theme.color(tone, 0.15 if ring else 1),
                pen=self._pen(theme.color(tone if ring else "surface"), 1.5 if ring else 0.5),
            )
        for actor in _LANES:
            spans = [
                (step.start, step.end, 0.3) for step in steps if step.actor == actor and step.kind == "call"
            ]
            self._draw_bars(actor, spans)

    def _draw_counts(self, recording: Recording, low: float, high: float) -> None:
        self.drawn, width = [], math.ceil((high - low) / _BUCKETS)
        counts: dict[Actor, Counter[int]] = {actor: Counter() for actor in _LANES}
        for second, actor, steps in recording.activity():
            if low - 1 <= second <= high and actor in counts:
                counts[actor][second // width * width] += steps
        most = max((many for lane in counts.values() for many in lane.values()), default=1)
        for actor, lane in counts.items():
            self._draw_bars(actor, [(at, at + width, 0.2 + 0.6 * many / most) for at, many in lane.items()])
        wrong = [
            recording.step(n) for n in recording.find_steps(StepFilter(only_mismatches=True))[:_MOST_MARKS]
        ]
        places = {"x": [step.start for step in wrong], "y": [_LANES[step.actor] for step in wrong]}
        self._marks.setData(**places, size=theme.px(14), brush=None, pen=self._pen(theme.color("bad"), 2))

    def _draw_bars(self, actor: Actor, bars: list[tuple[float, float, float]]) -> None:
        self._bars[actor].setVisible(bool(bars))
        if bars:
            starts, ends, heights = map(list, zip(*bars, strict=True))
            shade, lane = theme.color(theme.ACTORS[actor].tone, 0.5), [_LANES[actor]] * len(bars)
            self._bars[actor].setOpts(
                x0=starts, x1=ends, y=lane, height=heights, brush=shade, pen=pyqtgraph.mkPen(None)
            )

    def _restyle(self) -> None:
        self._drawn_for, self.names = None, self._lane_names()
        self.setFixedHeight(theme.px(84 + 13 * len(self.markers.lanes)))
        self._view.setYRange(min(self.names) - 0.6, max(self.names) + 0.6, padding=0)
        self._plot.getAxis("left").setTicks([list(self.names.items())])
        self._plot.setBackground(theme.color("surface"))
        for side in ("left", "bottom"):
            axis = self._plot.getAxis(side)
            axis.setPen(theme.color("border", side == "bottom"))
            axis.setTextPen(theme.color("muted"))
            axis.setStyle(
                hideOverlappingLabels=side == "bottom", textFillLimits=[(0, 2 if side == "left" else 0.6)]
            )
            axis.setStyle(tickFont=theme.font(size=12 if side == "left" else 11), maxTickLevel=0)
        self._plot.getAxis("left").setWidth(theme.px(108 if self.markers.lanes else 54))
        for rule in self._rules:
            rule.setPen(self._pen(theme.color("hover"), 2))
        self._cursor.setBrush(theme.color("accent", 0.14))
        for edge in self._cursor.lines:
            edge.setPen(self._pen(theme.color("accent", 0.8), 1))

    def _pen(self, color: QColor, width: float) -> QPen:
        """pyqtgraph counts a pen's width in the screen's own pixels."""
        pen: QPen = pyqtgraph.mkPen(color, width=width * self.devicePixelRatioF())
        return pen

    def _seconds_at(self, point: QPointF) -> float:
        return float(self._view.mapSceneToView(point).x())

    def _message_at(self, point: QPointF) -> Message | None:
        def distance(message: Message) -> float:
            return (self.position_of_message(message) - point).manhattanLength()

        nearest = min(self.markers.drawn, key=distance, default=None)
        return nearest if nearest and distance(nearest) < _REACH_PIXELS else None

    def _step_near(self, point: QPointF) -> Step | None:
        if self._selection.recording and (message := self._message_at(point)):
            return self._selection.recording.step(message.step)
        if self.drawn or (recording := self._selection.recording) is None:
            return min(
                self.drawn, key=lambda s: (self.position_of(s) - point).manhattanLength(), default=None
            )
        return next(recording.steps_between(self._seconds_at(point), math.inf, 1), None)

    def _look_at(self, low: float, high: float) -> None:
        self.span = low, high
        self._view.setXRange(low, high, padding=0)
        self.moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        (low, high), pivot = self._view.viewRange()[0], self._seconds_at(event.position())
        factor, recording = 0.998 ** event.angleDelta().y(), self._selection.recording
        if recording is None or (high - low) * factor > max(recording.duration, 1) * 1.1:
            self.fit()
        elif (high - low) * factor > 0.005:
            self._look_at(pivot - (pivot - low) * factor, pivot + (high - pivot) * factor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed is None and (message := self._message_at(point)):
            self.setToolTip(tooltip(f"{message.actor}: {shorten(message.text_at(message.step), 300)}"))
        elif self._pressed is None:
            step = self._step_near(point) if self.drawn else None
            near = step is not None and (self.position_of(step) - point).manhattanLength() < _REACH_PIXELS
            self.setToolTip(tooltip(_tip_of(step) if step and near else ""))
        elif self._dragged or abs(point.x() - self._pressed.x()) > 4:
            self._dragged = True
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                if (anchor := self._step_near(self._pressed)) and (step := self._step_near(point)):
                    self._selection.select(step.number, anchor.number)
            else:
                shift, self._pressed = self._seconds_at(self._pressed) - self._seconds_at(point), point
                self._look_at(*(edge + shift for edge in self._view.viewRange()[0]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = not self._dragged and event.button() == Qt.MouseButton.LeftButton
        self._pressed, self._dragged = None, False
        if clicked and (step := self._step_near(event.position())):
            extend = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            (self._selection.extend if extend else self._selection.select)(step.number)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._pressed = None
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._selection.move(1 if event.key() == Qt.Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)


def _clock_ticks(values: list[float], _scale: float, spacing: float) -> list[str]:
    decimals = max(0, math.ceil(-math.log10(spacing)))
    width = 2 + decimals + bool(decimals)
    return [f"{value // 60:.0f}:{value % 60:0{width}.{decimals}f}" if value >= 0 else "" for value in values]
