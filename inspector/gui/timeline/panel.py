"""The timeline: playback controls and filters over the lanes and the table."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QSlider, QToolButton

from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.timeline.lanes import Lanes
from inspector.gui.timeline.table import StepTable
from inspector.gui.widgets.controls import (
    Label,
    action_button,
    add_item,
    icon_button,
    menu_button,
    search_field,
)
from inspector.gui.widgets.layouts import column, lay_out, row
from inspector.gui.widgets.notices import Explained
from inspector.gui.window_context import WindowContext
from inspector.model.steps import Actor, StepFilter

_ROOMY_WIDTH = 920
_ANY_HEIGHT = 2**24 - 1
_FILTERS = {
    "changes": "Only steps that changed something",
    "problems": "Only steps that failed, were rejected or had errors",
    "mismatches": "Only steps where parity broke",
    "noise": "Show noise, such as clocks",
}


class TimelinePanel(Panel):
    """`controls` is left for the owner to place: in a dock, it is the title bar."""

    refreshed = Signal()
    # With the height that it had before it was folded.
    unfolded = Signal(int)

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.lanes, self.table = Lanes(self.selection), StepTable(self.selection)
        self.scrubber = QSlider(Qt.Orientation.Horizontal)
        self.scrubber.setRange(1, 1)
        self.scrubber.setAccessibleName("Step")
        self.scrubber.valueChanged.connect(lambda number: self.selection.select(number))
        self._position = Label(role="small", tone="muted")
        self.search = search_field("Filter steps", self._apply_filter)
        self.search.setMaximumWidth(170)
        self.actors = {actor: self._actor_toggle(actor) for actor in theme.ACTORS}
        menu = QMenu(self)
        self.filters = {name: add_item(menu, text, self._apply_filter) for name, text in _FILTERS.items()}
        for action in self.filters.values():
            action.setCheckable(True)
        self._filter_button = menu_button("Show", menu)
        context.actions["live"].setIconText("Live")
        moves = "first", "back", "play", "next", "last", "problem"
        transport = (action_button(context.actions[name]) for name in moves)
        self._title = Label("Timeline", "strong")
        self.controls = row(
            self._title,
            row(*transport, action_button(context.actions["live"], with_text=True), gap=0),
            self.scrubber,
            self._position,
            action_button(context.actions["fit"]),
            row(*self.actors.values(), gap=2),
            self._filter_button,
            self.search,
            action_button(context.actions["table"]),
            role="tabs",
            grow=self.scrubber,
            gap=8,
        )
        self.rows = Explained(self.table, "filter-outline")
        self.body = Explained(column(self.lanes, self.rows, grow=self.rows), "chart-timeline-variant")
        self.folded = self._presenting = False
        self._unfolded_height = 0
        self._recording: object = None
        lay_out(self, self.body)
        self.lanes.moved.connect(self.invalidate)
        theme.current().changed.connect(self._fit_controls)

    def toggle_table(self) -> None:
        self.fold(not self.folded)

    def fold(self, folded: bool) -> None:
        if folded == self.folded:
            return
        self.folded = folded
        self.rows.setVisible(not folded)
        if folded:
            self._unfolded_height = self.height() + self.controls.height()
        else:
            self.setMinimumHeight(0)
            self.setMaximumHeight(_ANY_HEIGHT)
            self.unfolded.emit(self._unfolded_height)
        self.selection.notify()

    def refresh(self) -> None:
        if self._presenting != self.context.presenting:
            self._presenting = self.context.presenting
            self.fold(self._presenting)
        selection, total = self.selection, self.selection.step_count
        if self._recording is not selection.recording:
            self._recording, self.lanes.span = selection.recording, None
        filtering = self.table.sync()
        self.lanes.sync()
        if self.folded:
            self.setFixedHeight(self.lanes.maximumHeight())
        self.scrubber.blockSignals(True)
        self.scrubber.setMaximum(max(total, 1))
        self.scrubber.setValue(selection.moment)
        self.scrubber.blockSignals(False)
        self.scrubber.setEnabled(total > 1)
        hidden = 0 if filtering else total - len(self.table.steps.numbers)
        self._position.say(f"{selection.number:,} of {total:,}" + (f" · {hidden:,} hidden" if hidden else ""))
        if total:
            self.body.show_content()
        else:
            self.body.explain(
                "No steps yet", "Each call, click and change that the page makes becomes a step."
            )
        if self.table.steps.numbers:
            self.rows.show_content()
        else:
            self.rows.explain("Searching…" if filtering else "No step passes the filters above")
        self.refreshed.emit()
        if filtering:
            self.invalidate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_controls()

    def _fit_controls(self) -> None:
        """In a narrow dock, or with large text, the words go before the window has to grow."""
        roomy, styles = self.width() >= theme.px(_ROOMY_WIDTH), Qt.ToolButtonStyle
        self._title.setVisible(roomy)
        for toggle in self.actors.values():
            toggle.setToolButtonStyle(styles.ToolButtonTextBesideIcon if roomy else styles.ToolButtonIconOnly)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_item(menu, "Copy", self.table.copy, "content-copy")
        menu.addActions(self.context.step_actions)
        menu.popup(event.globalPos())

    def _actor_toggle(self, actor: Actor) -> QToolButton:
        toggle = icon_button("circle", f"Show only the steps of the {actor}", self._apply_filter, actor)
        toggle.setIcon(theme.icon(*theme.ACTORS[actor]))
        toggle.setProperty("role", "actor")
        toggle.setCheckable(True)
        return toggle

    def _apply_filter(self) -> None:
        chosen = {name for name, action in self.filters.items() if action.isChecked()}
        self._filter_button.setText(f"Show ({len(chosen)})" if chosen else "Show")
        self.selection.set_filter(
            StepFilter(
                text=self.search.text().strip(),
                actors=[actor for actor, toggle in self.actors.items() if toggle.isChecked()],
                only_problems="problems" in chosen,
                only_changes="changes" in chosen,
                only_mismatches="mismatches" in chosen,
                hide_noise="noise" not in chosen,
            )
        )
