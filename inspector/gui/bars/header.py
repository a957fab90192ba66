"""The strip across the top: the address, the demos and the view switcher."""

from functools import partial

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QLineEdit, QMenu, QTabBar

from inspector.gui import theme, user_data
from inspector.gui.base_panel import Panel
from inspector.gui.widgets.controls import action_button, add_item, button, menu_button, text_field
from inspector.gui.widgets.layouts import lay_out, styled_frame
from inspector.gui.window_context import WindowContext
from inspector.targets.resolve import DEMO_PREFIX, demo_names


class Header(Panel):
    def __init__(self, context: WindowContext, switcher: QTabBar) -> None:
        super().__init__(context)
        self.setProperty("role", "header")
        self.address = text_field("Target", "localhost:5173, a URL, an HTML file, a folder or a recording")
        self.address.addAction(theme.icon("web", "faint"), QLineEdit.ActionPosition.LeadingPosition)
        self.address.returnPressed.connect(self._open_typed)
        self._suggestions = QStringListModel(self)
        completer = QCompleter(self._suggestions, self)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.address.setCompleter(completer)
        self._subject: str | None = None
        demos = QMenu(self)
        for name in demo_names():
            add_item(demos, name.capitalize(), partial(self.open, DEMO_PREFIX + name))
        self.recent = QMenu("Open recent", self)
        self.recent.aboutToShow.connect(self._list_recent)
        self.check_button = button("Check", context.actions["check"].trigger, primary=True)
        self.check_button.setToolTip(context.actions["check"].toolTip())
        lay_out(
            self,
            action_button(context.actions["reload"]),
            self.address,
            button("Open", self._open_typed),
            self.check_button,
            menu_button("Demos", demos),
            menu_button("Recent", self.recent),
            styled_frame("divider"),
            switcher,
            styled_frame("divider"),
            *(action_button(context.actions[name]) for name in ("save", "project", "palette")),
            across=True,
            margins=(8, 6),
            gap=theme.GAP,
            grow=self.address,
        )

    def open(self, subject: str) -> None:
        self.context.start(self.context.open(subject))

    def refresh(self) -> None:
        recording, inspector = self.selection.recording, self.selection.inspector
        unbegun, check = self.context.unbegun, self.context.check
        wanted = unbegun.subject if unbegun else check.target if check else ""
        self.check_button.setEnabled(not (check and check.running))
        if not self.is_new(self.context.connecting, wanted):
            return
        subject = wanted if recording is None else recording.info.target if inspector else str(recording.path)
        if subject != self._subject:
            self._subject = subject
            self.address.setText(subject)
        self.window().setWindowTitle(f"{subject} – WebMCP Inspector" if recording else "WebMCP Inspector")
        self._suggestions.setStringList(user_data.recent("targets"))

    def _open_typed(self) -> None:
        if subject := self.address.text().strip():
            self.open(subject)

    def focus_address(self) -> None:
        self.address.setFocus()
        self.address.selectAll()

    def _list_recent(self) -> None:
        self.recent.clear()
        recording = self.selection.recording
        automatic = [
            path for path in user_data.automatic_recordings() if not recording or path != recording.path
        ]
        groups = {
            "web": [(target, target) for target in user_data.recent("targets")],
            "file-outline": [(path, path) for path in user_data.recent("recordings")],
            "history": [(path.stem, str(path)) for path in automatic[:6]],
        }
        for icon, entries in groups.items():
            self.recent.addSeparator()
            for caption, subject in entries:
                add_item(self.recent, caption, partial(self.open, subject), icon)
        if not any(groups.values()):
            self.recent.addAction("Nothing has been opened yet").setEnabled(False)
