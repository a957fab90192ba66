"""The Inspect view: the page in the middle, with tools, details and the timeline docked around it."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QHideEvent, QIcon, QShowEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from inspector.gui import theme, user_data
from inspector.gui.timeline.panel import TimelinePanel
from inspector.gui.tools.panel import ToolsPanel
from inspector.gui.widgets.controls import action_button
from inspector.gui.widgets.dock import Dock
from inspector.gui.widgets.layouts import column
from inspector.gui.widgets.tabs import Tabs
from inspector.gui.window_context import WindowContext

_Parts = Mapping[str, Callable[[WindowContext], QWidget]]
# In a shorter window the tools need the full height, so the timeline starts beside them.
_TALL_WINDOW = 960
_SIDES = Qt.DockWidgetArea.LeftDockWidgetArea | Qt.DockWidgetArea.RightDockWidgetArea
_ENDS = Qt.DockWidgetArea.TopDockWidgetArea | Qt.DockWidgetArea.BottomDockWidgetArea


class InspectView(QMainWindow):
    def __init__(self, context: WindowContext, centre: _Parts, details: _Parts) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._context = context
        self._arranged = False
        self._centre, self._details, tools = (
            Tabs({title: partial(make, context) for title, make in parts.items()})
            for parts in (centre, details, {"Tools": ToolsPanel})
        )
        self.enlarged = False
        self._timeline = timeline = TimelinePanel(context)
        enlarge = action_button(context.actions["enlarge"])
        self.setCentralWidget(column(self._centre.strip(enlarge), self._centre))
        self._docks = {
            Qt.DockWidgetArea.LeftDockWidgetArea: Dock("Tools", tools, tools.strip()),
            Qt.DockWidgetArea.RightDockWidgetArea: Dock("Details", self._details, self._details.strip()),
            Qt.DockWidgetArea.BottomDockWidgetArea: Dock("Timeline", timeline, timeline.controls),
        }
        for area, dock in self._docks.items():
            # Lying across the window, a tall panel would squeeze all the others flat.
            dock.setAllowedAreas(_SIDES if area & _SIDES else _ENDS)
            self.addDockWidget(area, dock)
        self._parity_tab = self._details.titles.index("Parity")
        context.reveal.connect(self._reveal)
        timeline.unfolded.connect(self._resize_timeline)
        timeline.refreshed.connect(self._flag_parity)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self._arranged:
            self._arranged = True
            kept = user_data.preferences().value("docks")
            if not (isinstance(kept, QByteArray) and self.restoreState(kept)):
                self.reset_layout()
        self._show_floating(not self.enlarged)

    def hideEvent(self, event: QHideEvent) -> None:
        # These two are for the moment, and the next window starts without them.
        if not self.enlarged and not self._timeline.folded:
            user_data.preferences().setValue("docks", self.saveState())
        # They are windows of their own, and would cover the next view.
        self._show_floating(False)

    def toggle_enlarged(self) -> None:
        self.enlarged = not self.enlarged
        for dock in self._docks.values():
            dock.setVisible(not self.enlarged)
        self._context.selection.notify()

    def reset_layout(self) -> None:
        if self.enlarged:
            self.toggle_enlarged()
        self._timeline.fold(self._context.presenting)
        size, areas = self._context.window.size(), Qt.DockWidgetArea
        tall = size.height() >= _TALL_WINDOW
        self.setCorner(
            Qt.Corner.BottomLeftCorner, areas.BottomDockWidgetArea if tall else areas.LeftDockWidgetArea
        )
        for area, dock in self._docks.items():
            dock.setFloating(False)
            self.addDockWidget(area, dock)
        tools, details, _ = self._docks.values()
        widths = [round(size.width() * share) for share in (0.235, 0.29)]
        self.resizeDocks([tools, details], widths, Qt.Orientation.Horizontal)
        self._resize_timeline(round(size.height() * 0.33))

    def _show_floating(self, visible: bool) -> None:
        for dock in self._docks.values():
            if dock.isFloating():
                dock.setVisible(visible)

    def _resize_timeline(self, height: int) -> None:
        self.resizeDocks(
            [self._docks[Qt.DockWidgetArea.BottomDockWidgetArea]], [height], Qt.Orientation.Vertical
        )

    def _reveal(self, title: str) -> None:
        is_docked = self._details.reveal(title) or title == "Tools"
        if is_docked and self.enlarged:
            self.toggle_enlarged()
        if is_docked or self._centre.reveal(title):
            self._context.reveal.emit("Inspect")
        tools, details, _ = self._docks.values()
        if is_docked and (dock := tools if title == "Tools" else details).isFloating():
            dock.activateWindow()

    def _flag_parity(self) -> None:
        wrong, bar = len(self._context.selection.snapshot.mismatched_selectors()), self._details.bar
        if bar.tabData(self._parity_tab) != wrong:
            bar.setTabData(self._parity_tab, wrong)
            bar.setTabIcon(self._parity_tab, theme.icon(*theme.MISMATCH) if wrong else QIcon())
