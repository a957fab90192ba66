"""A finding: its schedule as one column for each lane, and what was believed against what was so."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from inspector.gui import theme
from inspector.gui.theme import Symbol, Tone
from inspector.gui.widgets.controls import Glyph, Label, LineLabel
from inspector.gui.widgets.layouts import STRETCH, clear, lay_out, row, styled_frame
from inspector.model.text import show_change, show_value
from inspector.races.report import ROLES, Discrepancy, Move, RaceFinding
from inspector.races.shrinking import Played

_MOST_CHANGES = 2


class RaceFindingDetail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._layout = lay_out(self, margins=(14, 14), gap=10)

    def show_finding(
        self, finding: RaceFinding | None, verified: Played | None, marks: dict[str, Symbol]
    ) -> None:
        """`verified` is how the counterexample went on the repaired site."""
        clear(self._layout)
        parts: list[QWidget] = []
        if verified and verified.failure:
            parts += [Label("The counterexample still fails.", "title", "bad")]
        elif verified:
            parts += [Label("The counterexample no longer fails.", "title", "good")]
            parts += [_swimlanes(verified.moves, marks)]
        if finding:
            kind = finding.kind.replace("-", " ").capitalize()
            kind += " (flaky: it did not repeat)" if finding.flaky else ""
            parts += [Label(kind, "title"), Label(finding.message, wrap=True)]
            parts += [_swimlanes(finding.steps, marks), _beliefs(finding.values)]
            parts += [Label(finding.suggestion, tone="muted", wrap=True)]
        for part in parts or [Label("No schedule that was covered fails.", tone="muted")]:
            self._layout.addWidget(part)
        self._layout.addStretch(1)


def _swimlanes(moves: Sequence[Move], marks: dict[str, Symbol]) -> QWidget:
    lanes = list(dict.fromkeys(move.lane for move in moves))
    frame, grid = _grid(len(lanes))
    for at, lane in enumerate(lanes, 1):
        grid.addWidget(row(Glyph(marks[lane], 12), Label(lane, "strong", marks[lane].tone), STRETCH), 0, at)
    for number, move in enumerate(moves, 1):
        grid.addWidget(Label(str(number), "small", "muted"), number, 0)
        grid.addWidget(_card(move), number, lanes.index(move.lane) + 1)
    return frame


def _beliefs(values: Sequence[Discrepancy]) -> QWidget:
    frame, grid = _grid(2)
    grid.setHorizontalSpacing(24)
    for at, heading in enumerate(("Value", "Believed", "Actual") if values else ()):
        grid.addWidget(Label(heading, "small", "muted"), 0, at)
    for number, value in enumerate(values, 1):
        grid.addWidget(Label(value.path, wrap=True), number, 0)
        grid.addWidget(Label(show_value(value.believed), wrap=True), number, 1)
        grid.addWidget(Label(show_value(value.actual), "strong", "bad", wrap=True), number, 2)
    grid.setColumnStretch(0, 1)
    return frame


def _grid(wide_columns: int) -> tuple[QFrame, QGridLayout]:
    frame = QFrame()
    grid = QGridLayout(frame)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(theme.GAP)
    for at in range(wide_columns):
        grid.setColumnStretch(at + 1, 1)
    return frame, grid


def _card(move: Move) -> QFrame:
    tone: Tone | None = None if move.role is None else "bad" if move.role == "commit" else "warn"
    card = styled_frame("callout")
    card.setProperty("tone", tone)
    title = LineLabel(move.title, "strong")
    heading = row(title, Label(ROLES.get(move.role or "", ""), "pill", tone), grow=title)
    lines = [move.ending, *(f"{each.path}  {show_change(each, 60)}" for each in move.changes[:_MOST_CHANGES])]
    lay_out(
        card, heading, *(LineLabel(line, "small", "muted") for line in lines if line), margins=(8, 5), gap=1
    )
    return card
