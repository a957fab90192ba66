"""The Inspect view: the page in the middle, with tools, details and the timeline docked around it."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QHideEvent, QIcon, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from inspector.gui import theme, user_data
from inspector.gui.timeline.panel import TimelinePanel
from inspector.gui.tools.panel import ToolsPanel
from inspector.gui.widgets.basic import column
from inspector.gui.widgets.tabs import Tabs
from inspector.gui.workbench import Workbench

_Parts = Mapping[str, Callable[[Workbench], QWidget]]
# In a shorter window the tools need the full height, so the timeline starts beside them.
_TALL_WINDOW = 960


class InspectView(QMainWindow):
    def __init__(self, bench: Workbench, centre: _Parts, details: _Parts) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._bench = bench
        self._arranged = False
        self._centre, self._details, tools = (
            Tabs({title: partial(make, bench) for title, make in parts.items()})
            for parts in (centre, details, {"Tools": ToolsPanel})
        )
        timeline = TimelinePanel(bench)
        self.setCentralWidget(column(self._centre.strip(), self._centre))
        self._docks = {
            Qt.DockWidgetArea.LeftDockWidgetArea: _dock("Tools", tools, tools.strip()),
            Qt.DockWidgetArea.RightDockWidgetArea: _dock("Details", self._details, self._details.strip()),
            Qt.DockWidgetArea.BottomDockWidgetArea: _dock("Timeline", timeline, timeline.controls),
        }
        for area, dock in self._docks.items():
            self.addDockWidget(area, dock)
        self._parity_tab = self._details.titles.index("Parity")
        bench.reveal.connect(self._reveal)
        bench.tool_wanted.connect(lambda _: bench.reveal.emit("Inspect"))
        bench.actions["layout"].triggered.connect(self._reset_layout)
        timeline.refreshed.connect(self._flag_parity)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self._arranged:
            self._arranged = True
            kept = user_data.preferences().value("docks")
            if not (isinstance(kept, QByteArray) and self.restoreState(kept)):
                self._reset_layout()

    def hideEvent(self, event: QHideEvent) -> None:
        user_data.preferences().setValue("docks", self.saveState())

    def _reset_layout(self) -> None:
        size, areas = self._bench.window.size(), Qt.DockWidgetArea
        tall = size.height() >= _TALL_WINDOW
        self.setCorner(
            Qt.Corner.BottomLeftCorner, areas.BottomDockWidgetArea if tall else areas.LeftDockWidgetArea
        )
        for area, dock in self._docks.items():
            dock.setFloating(False)
            self.addDockWidget(area, dock)
        tools, details, timeline = self._docks.values()
        widths = [round(size.width() * share) for share in (0.235, 0.29)]
        self.resizeDocks([tools, details], widths, Qt.Orientation.Horizontal)
        self.resizeDocks([timeline], [round(size.height() * 0.33)], Qt.Orientation.Vertical)

    def _reveal(self, title: str) -> None:
        if self._centre.reveal(title) or self._details.reveal(title):
            self._bench.reveal.emit("Inspect")

    def _flag_parity(self) -> None:
        """The tab warns of a mismatch while another one is in front."""
        wrong, bar = len(self._bench.selection.snapshot.mismatched_selectors()), self._details.bar
        if bar.tabData(self._parity_tab) != wrong:
            bar.setTabData(self._parity_tab, wrong)
            bar.setTabIcon(self._parity_tab, theme.icon(*theme.MISMATCH) if wrong else QIcon())


def _dock(name: str, content: QWidget, title_bar: QWidget) -> QDockWidget:
    dock = QDockWidget(name)
    dock.setObjectName(name)
    features = QDockWidget.DockWidgetFeature
    dock.setFeatures(features.DockWidgetMovable | features.DockWidgetFloatable)
    dock.setWidget(content)
    dock.setTitleBarWidget(title_bar)
    return dock
