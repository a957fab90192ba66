"""The steps that pass the filter, paged from the recording."""

from array import array
from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from inspector.analysis.step_effects import effects_of, muted_paths
from inspector.analysis.step_remarks import badges_of_step
from inspector.gui import theme
from inspector.gui.details.badges import badge_runs, outcome_mark
from inspector.gui.details.change_rows import duration
from inspector.gui.selection import Selection
from inspector.gui.widgets.cell_delegate import CELL_ROLE, Cell, CellDelegate, Index, TextRun
from inspector.gui.widgets.controls import tooltip
from inspector.gui.widgets.tree_view import TOP
from inspector.model.steps import Step, StepFilter
from inspector.recording.reader import Recording

# Titles and widths. The column without one takes the rest.
_COLUMNS = {"#": 56, "Time": 72, "Actor": 84, "Step": 0, "Outcome": 112, "Changes": 72, "Lasted": 72}
_COLUMN_TIPS = {
    "Changes": "Values that differ after the step, without muted paths",
    "Lasted": "From the call until the page was at rest, which is later than the tool's answer",
}
_STEPS_PER_SCAN, _STEPS_PER_TEXT_SCAN = 20_000, 300
_MOST_COPIED = 10_000
_MOST_NETTED = 1000


def _net_count(recording: Recording, step: Step) -> str:
    if step.change_count > _MOST_NETTED:
        return f"≤ {step.change_count:,}"
    happened = recording.events_of(step.number) if step.change_count else []
    changes = effects_of(happened, muted_paths(recording)).changes if happened else []
    return f"{len(changes):,}" if changes else "–"


class StepModel(QAbstractTableModel):
    def __init__(self, parent: QObject, selection: Selection) -> None:
        super().__init__(parent)
        self.numbers = array("q")
        self._selection = selection
        self._source: tuple[object, StepFilter] | None = None
        self._revision = self._scanned = 0
        self._cells = lru_cache(maxsize=256)(self._read_cells)
        # Outlives the cells, which are read again whenever the recording grows.
        self._count = lru_cache(maxsize=1024)(self._read_count)

    def scan(self) -> bool:
        selection, recording = self._selection, self._selection.recording
        if self._source != (recording, selection.filter):
            self.beginResetModel()
            self._source, self.numbers, self._scanned = (recording, selection.filter), array("q"), 0
            self._cells.cache_clear()
            self.endResetModel()
        if lowest := selection.lowest_changed_since(self._revision):
            self._revision, self._scanned = selection.revision, min(self._scanned, lowest - 1)
            self._cells.cache_clear()
            if self.numbers:
                self.dataChanged.emit(self.index(0, 0), self.index(len(self.numbers) - 1, len(_COLUMNS) - 1))
        first, stride = self._scanned + 1, _STEPS_PER_TEXT_SCAN if selection.filter.text else _STEPS_PER_SCAN
        self._scanned = min(self._scanned + stride, selection.step_count)
        if recording is not None and first <= self._scanned:
            self._replace(first, self._scanned, recording.find_steps(selection.filter, first, self._scanned))
        return self._scanned < selection.step_count

    def rows_of(self, steps: range) -> range:
        return range(bisect_left(self.numbers, steps.start), bisect_left(self.numbers, steps.stop))

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.numbers)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        title = list(_COLUMNS)[section]
        if role == Qt.ItemDataRole.ToolTipRole:
            return _COLUMN_TIPS.get(title)
        return title if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid() or role not in (
            CELL_ROLE,
            Qt.ItemDataRole.DisplayRole,
            Qt.ItemDataRole.ToolTipRole,
        ):
            return None
        # A paint can come between the opening of another recording and the next scan.
        current = self._source is not None and self._source[0] is self._selection.recording
        cell = self._cells(self.numbers[index.row()])[index.column()] if current else Cell([])
        return (
            cell
            if role == CELL_ROLE
            else cell.text
            if role == Qt.ItemDataRole.DisplayRole
            else tooltip(cell.text)
        )

    def _replace(self, first: int, last: int, found: list[int]) -> None:
        start, end = bisect_left(self.numbers, first), bisect_right(self.numbers, last)
        if self.numbers[start:end].tolist() == found[: end - start]:
            start, found = end, found[end - start :]
        else:
            self.beginRemoveRows(TOP, start, end - 1)
            del self.numbers[start:end]
            self.endRemoveRows()
        if found:
            self.beginInsertRows(TOP, start, start + len(found) - 1)
            self.numbers[start:start] = array("q", found)
            self.endInsertRows()

    def _read_count(self, number: int, _last_event: int, _epoch: int) -> str:
        assert self._selection.recording is not None
        return _net_count(self._selection.recording, self._selection.recording.step(number))

    def _read_cells(self, number: int) -> list[Cell]:
        assert self._selection.recording is not None
        step = self._selection.recording.step(number)
        badges = badges_of_step(step)
        actor, outcome = theme.ACTORS[step.actor], outcome_mark(step.status, badges)
        lasted = step.end - step.start if step.kind == "call" else 0
        label = [TextRun(step.label, "muted" if step.noise else "text"), *badge_runs(badges)]
        label += [TextRun("≠ screen disagrees", "bad", "pill")] if step.mismatch else []
        label += [
            TextRun(f"Note: {note}", "accent", "pill") for note in [self._selection.note_of(step)] if note
        ]
        return [
            Cell([TextRun(str(number), "muted")]),
            Cell([TextRun(f"{step.start // 60:.0f}:{step.start % 60:05.2f}", "muted")]),
            Cell([TextRun(step.actor, actor.tone)], actor),
            Cell(label),
            Cell([TextRun(step.status, "muted" if step.status == "completed" else outcome.tone)], outcome),
            Cell([TextRun(self._count(step.number, step.last_event, self._selection.epoch), "muted")]),
            Cell([TextRun(duration(lasted) if lasted > 0 else "", "muted")]),
        ]


class StepTable(QTableView):
    def __init__(self, selection: Selection) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.steps = StepModel(self, selection)
        self._selection = selection
        self._syncing = False
        self._shown: object = None
        self.setAccessibleName("Steps")
        self.setModel(self.steps)
        self.setItemDelegate(CellDelegate(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(list(_COLUMNS).index("Step"), QHeaderView.ResizeMode.Stretch)
        self._size_cells()
        theme.current().changed.connect(self._size_cells)

    def sync(self) -> bool:
        """Follows the selection. Returns whether steps remain to be filtered."""
        self._syncing = True
        try:
            listed = len(self.steps.numbers)
            more = self.steps.scan()
            rows = self.steps.rows_of(self._selection.steps)
            model = self.steps
            flags = QItemSelectionModel.SelectionFlag
            if (
                shown := (rows, self._selection.steps)
            ) != self._shown or not self.selectionModel().hasSelection():
                self._shown = shown
                chosen = QItemSelection()
                if rows:
                    chosen.select(model.index(rows[0], 0), model.index(rows[-1], len(_COLUMNS) - 1))
                    cursor = model.index(
                        rows[0] if model.numbers[rows[0]] >= self._selection.number else rows[-1], 0
                    )
                    self.selectionModel().setCurrentIndex(cursor, flags.NoUpdate)
                    self.updateGeometries()
                    self.scrollTo(cursor)
                self.selectionModel().select(chosen, flags.ClearAndSelect)
            if self._selection.following and len(self.steps.numbers) > listed:
                self.scrollToBottom()
            return more
        finally:
            self._syncing = False

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        parts = self.selectionModel().selection()
        if not self._syncing and not parts.isEmpty():
            spans = [parts.at(index) for index in range(parts.count())]
            top, bottom = min(span.top() for span in spans), max(span.bottom() for span in spans)
            cursor, anchor = (top, bottom) if self.currentIndex().row() <= top else (bottom, top)
            self._selection.select(self.steps.numbers[cursor], self.steps.numbers[anchor])
            self._shown = self.steps.rows_of(self._selection.steps), self._selection.steps

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._show_whole_first_row()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._show_whole_first_row()

    def _show_whole_first_row(self) -> None:
        """At the end Qt aligns the last row, which cuts the first one through its text."""
        self.verticalHeader().setOffsetToSectionPosition(self.verticalScrollBar().value())
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().height() < event.oldSize().height():
            self.scrollTo(self.currentIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def copy(self) -> None:
        rows, model = self.steps.rows_of(self._selection.steps)[:_MOST_COPIED], self.steps
        lines = ("\t".join(model.index(row, at).data() for at in range(len(_COLUMNS))) for row in rows)
        QApplication.clipboard().setText("\n".join(lines))

    def _size_cells(self) -> None:
        self.horizontalHeader().setFixedHeight(theme.px(22))
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(theme.px(22))
        for index, width in enumerate(_COLUMNS.values()):
            if width:
                self.setColumnWidth(index, theme.px(width))
