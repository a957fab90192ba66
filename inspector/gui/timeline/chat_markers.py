"""The messages of a site's conversations, as speech bubbles in the lanes of those who wrote them."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

import pyqtgraph
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath, QPolygonF

from inspector.analysis.chat_threads import Message
from inspector.gui import theme
from inspector.gui.conversation.thread_reader import ThreadReader
from inspector.gui.selection import Selection

MOST_LANES = 4
_OTHERS = "others"
_MOST_MARKS = 400


def _speech_bubble() -> QPainterPath:
    body, tail = QPainterPath(), QPainterPath()
    body.addRoundedRect(QRectF(-0.5, -0.4, 1, 0.66), 0.18, 0.18)
    tail.addPolygon(QPolygonF([QPointF(-0.3, 0.2), QPointF(-0.3, 0.52), QPointF(0.1, 0.2)]))
    return body.united(tail)


class MessageMarkers:
    """A person's messages share the lane of their clicks. Other writers get lanes below the steps'."""

    def __init__(self, selection: Selection, human_lane: int) -> None:
        self.marks = pyqtgraph.ScatterPlotItem()
        self._symbol = _speech_bubble()
        self.lanes: dict[str, int] = {}
        self.drawn: list[Message] = []
        self._human_lane = human_lane
        self._reader = ThreadReader(selection)
        self._messages: list[Message] = []
        self._counted = 0

    def read_on(self) -> bool:
        more, found = self._reader.read_on(), self._reader.conversations
        messages = found.messages if found else []
        if messages is not self._messages:
            self._messages, self._counted, self.lanes = messages, 0, {}
        for message in messages[self._counted :]:
            if message.actor != "human" and message.actor not in self.lanes:
                name = message.actor if len(self.lanes) < MOST_LANES - 1 else _OTHERS
                self.lanes.setdefault(name, -1 - len(self.lanes))
        self._counted = len(messages)
        return more

    @property
    def count(self) -> int:
        return self._counted

    def lane_of(self, message: Message) -> int:
        return (
            self._human_lane
            if message.actor == "human"
            else self.lanes.get(message.actor) or self.lanes[_OTHERS]
        )

    def draw(self, low: float, high: float) -> None:
        """Draws the messages in view, thinned out evenly if they are too many to tell apart."""
        first, end = (
            find(self._messages, edge, key=attrgetter("time"))
            for find, edge in ((bisect_left, low), (bisect_right, high))
        )
        self.drawn = self._messages[first : end : (end - first) // _MOST_MARKS + 1]
        brushes = {
            actor: pyqtgraph.mkBrush(theme.color(theme.speaker(actor).tone))
            for actor in {m.actor for m in self.drawn}
        }
        self.marks.setData(
            x=[message.time for message in self.drawn],
            y=[self.lane_of(message) for message in self.drawn],
            brush=[brushes[message.actor] for message in self.drawn],
            pen=pyqtgraph.mkPen(theme.color("surface"), width=0.5),
            symbol=self._symbol,
            size=theme.px(14),
        )
