"""A strip of tabs and its pages, kept apart so that the strip can be a dock's title or part of the header."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar, QWidget

from inspector.gui.widgets.layouts import STRETCH, lay_out, styled_frame


def tab_bar(titles: Iterable[str], role: str = "") -> QTabBar:
    bar = QTabBar(expanding=False, usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideNone)
    bar.setProperty("role", role)
    bar.setIconSize(QSize(13, 13))
    for title in titles:
        bar.addTab(title)
    bar.setAccessibleName(", ".join(map(bar.tabText, range(bar.count()))))
    if bar.count() == 1:
        bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return bar


class Tabs(QStackedWidget):
    """A page is made when it is first wanted."""

    def __init__(self, pages: dict[str, Callable[[], QWidget]], role: str = "") -> None:
        super().__init__()
        self.titles = list(pages)
        self.bar = tab_bar(pages, role)
        self._makers = pages
        self._made: dict[str, QWidget] = {}
        self.bar.currentChanged.connect(lambda index: self.setCurrentWidget(self.page(self.titles[index])))
        self.page(self.titles[0])

    def page(self, title: str) -> QWidget:
        if title not in self._made:
            self._made[title] = self._makers[title]()
            self.addWidget(self._made[title])
        return self._made[title]

    def reveal(self, title: str) -> bool:
        if title in self.titles:
            self.bar.setCurrentIndex(self.titles.index(title))
        return title in self.titles

    def strip(self, *trailing: QWidget) -> QFrame:
        strip = styled_frame("tabs")
        layout = lay_out(strip, self.bar, STRETCH, *trailing, across=True)
        layout.setContentsMargins(0, 0, 8 if trailing else 0, 0)
        return strip
