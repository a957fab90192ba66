"""Words in place of content, and words above it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from inspector.gui import theme
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import Glyph, Label, set_tone, tooltip
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row
from inspector.model.text import shorten

_LONGEST_MESSAGE = 400


class Explained(QStackedWidget):
    """Shows its content, or says why there is none and what to do."""

    def __init__(self, content: QWidget, icon: str, *buttons: QWidget) -> None:
        super().__init__()
        self.title, self.advice = Label(role="strong", wrap=True), Label(tone="muted", wrap=True)
        for label in (self.title, self.advice):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        glyph = row(STRETCH, Glyph(Symbol(icon, "faint"), 32), STRETCH)
        words = column(
            STRETCH, glyph, self.title, self.advice, row(STRETCH, *buttons, STRETCH), STRETCH, gap=6
        )
        words.setMaximumWidth(380)
        middle = QWidget()
        lay_out(middle, words, across=True, margins=(20, 0))
        self.addWidget(content)
        self.addWidget(middle)
        self.setMinimumHeight(40)

    def explain(self, title: str, advice: str = "") -> None:
        self.title.say(title)
        self.advice.say(advice)
        self.setCurrentIndex(1)

    def show_content(self) -> None:
        self.setCurrentIndex(0)


class Callout(QFrame):
    """Shows one message on a tinted strip, and hides while it has none."""

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "callout")
        self._glyph = Glyph()
        self.message, self._detail = Label(wrap=True), Label(role="small", tone="muted", wrap=True)
        words = column(self.message, self._detail, gap=2)
        lay_out(self, self._glyph, words, *buttons, across=True, margins=(theme.MARGIN, 6), gap=8, grow=words)
        self.hide()

    def say(self, mark: Symbol, message: str | None, detail: str = "") -> None:
        self.setVisible(bool(message))
        self._glyph.set_mark(mark)
        self.message.say(shorten(" ".join((message or "")[:2000].split()), _LONGEST_MESSAGE))
        self._detail.say(shorten(detail, _LONGEST_MESSAGE))
        self.setToolTip(tooltip(message if message and len(message) > _LONGEST_MESSAGE else ""))
        set_tone(self, mark.tone)
