"""What needs a person now: a lost page, a dialog that the page has open, a failure."""

from PySide6.QtWidgets import QLineEdit

from inspector.gui import theme
from inspector.gui.panel import Panel
from inspector.gui.theme import Mark
from inspector.gui.widgets.basic import button, icon_button, lay_out
from inspector.gui.widgets.notices import Callout
from inspector.gui.workbench import Workbench
from inspector.model.events import DialogShown


class Banners(Panel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.reconnect = button("Reconnect", bench.actions["reconnect"].trigger, primary=True)
        self.lost = Callout(self.reconnect)
        self.answer = QLineEdit(placeholderText="Your answer")
        self.answer.returnPressed.connect(lambda: self._answer(accept=True))
        self.accept = button("OK", lambda: self._answer(accept=True), primary=True)
        self.dismiss = button("Cancel", lambda: self._answer(accept=False))
        self.dialog = Callout(self.answer, self.dismiss, self.accept)
        self.failure = Callout(icon_button("close", "Dismiss", lambda: self.failure.hide()))
        lay_out(self, self.lost, self.dialog, self.failure)
        self._recording: object = None
        bench.failed.connect(self._show_failure)

    def refresh(self) -> None:
        inspector, live = self.selection.inspector, self.selection.live
        self._forget_old_failure()
        lost = inspector.recording.latest.disconnected if inspector else None
        reason = None if self.bench.connecting else self.bench.unopened or lost
        kept = "The recording is whole, and goes on when you reconnect." if self.selection.step_count else ""
        self.lost.say(Mark("power-plug-off-outline", "bad"), reason, kept)
        self.reconnect.setText("Try again" if self.bench.unopened else "Reconnect")
        newest = next(live.recording.entries(["dialog"], backwards=True), None) if live else None
        if newest and isinstance(shown := newest.event, DialogShown) and shown.accepted is None:
            waits = f"The page is waiting on its {shown.type} dialog."
            self.dialog.say(Mark("message-question-outline", "warn"), shown.message or shown.type, waits)
            self.answer.setVisible(shown.type == "prompt")
            self.dismiss.setVisible(shown.type != "alert")
        else:
            self.dialog.hide()

    def _show_failure(self, message: str) -> None:
        self._forget_old_failure()
        self.failure.say(theme.SEVERITIES["error"], message)

    def _forget_old_failure(self) -> None:
        if self._recording is not self.selection.recording:
            self._recording = self.selection.recording
            self.failure.hide()

    def _answer(self, *, accept: bool) -> None:
        if live := self.selection.live:
            self.bench.start(live.answer_dialog(accept=accept, text=self.answer.text() or None))
        self.answer.clear()
