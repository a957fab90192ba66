"""The strip above a check's findings: what is allowed, how far it has come, and how it ended."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from inspector.gui import theme
from inspector.gui.check_session import CheckSession
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.layouts import lay_out
from inspector.gui.widgets.notices import Callout
from inspector.model.text import counted

_ENDINGS = {
    "good": Symbol("check-circle-outline", "good"),
    "warn": theme.SEVERITIES["warning"],
    "bad": theme.SEVERITIES["error"],
}
# The engine's sentences name the command line's flags.
_CONTROLS = {"--allow-writes": "Allowing writes, in “Check again…”,", "--time": "“Check again…”"}
_PROGRESS_MILLISECONDS = 200


def _for_the_window(sentences: list[str]) -> str:
    text = " ".join(filter(None, sentences))
    for flag, control in _CONTROLS.items():
        text = text.replace(flag, control)
    return text


class CheckStrip(QWidget):
    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self.cancel_button = button("Cancel", cancel)
        self.callout = Callout(self.cancel_button)
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setProperty("role", "wide")
        self._bar.setAccessibleName("The check's progress")
        lay_out(self, self.callout, self._bar)
        self._session: CheckSession | None = None
        # Progress comes with every call, which is too often to refresh the window for.
        self._timer = QTimer(self, interval=_PROGRESS_MILLISECONDS)
        self._timer.timeout.connect(lambda: self.show_session(self._session))
        self.hide()

    def show_session(self, session: CheckSession | None) -> None:
        self._session = session
        is_running = session is not None and session.running
        self.setVisible(session is not None)
        self.cancel_button.setVisible(is_running)
        self._bar.setVisible(is_running)
        self._timer.start() if is_running else self._timer.stop()
        if session is not None:
            self._bar.setValue(round(session.progress.share * 1000))
            self.callout.say(*_words_for(session))


def _words_for(session: CheckSession) -> tuple[Symbol, str, str]:
    report, progress = session.report, session.progress
    if session.running:
        tools = f"{progress.exercised:,} of {counted(progress.tools, 'tool')} exercised · "
        doing = f"{tools if progress.tools else ''}{progress.activity}…"
        return theme.OUTCOMES["running"], doing, _for_the_window([session.allowed]) or " "
    if report is not None:
        notes = [*report.corrections_to(session.announced), *report.located(session.root).remarks]
        notes += [each.message for each in report.stand_ins]
        # Only then does what was allowed explain a gap in the report.
        notes += [report.mode_note] if report.mode == "read-only" else []
        return _ENDINGS[report.concern], report.summary, _for_the_window(notes)
    if session.failure:
        return _ENDINGS["bad"], "The check could not be made.", session.failure
    kept = "The bugs that it had proved are below." if session.announced else ""
    return theme.OUTCOMES["cancelled"], "The check was cancelled, so there is no verdict.", kept
