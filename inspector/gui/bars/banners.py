"""What needs a person now: a lost page, a full disk, a dialog that the page has open, a failure."""

from PySide6.QtWidgets import QLineEdit

from inspector.gui import theme
from inspector.gui.base_panel import Panel
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import button, icon_button
from inspector.gui.widgets.layouts import lay_out
from inspector.gui.widgets.notices import Callout
from inspector.gui.window_context import WindowContext
from inspector.model.events import DialogShown
from inspector.recording.reader import Recording


def _open_dialog(recording: Recording) -> DialogShown | None:
    """A dialog that was open when its page was lost never gets an answer."""
    newest = next(
        (entry.event for entry in recording.entries(["dialog", "disconnected"], backwards=True)), None
    )
    return newest if isinstance(newest, DialogShown) and newest.accepted is None else None


class Banners(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.reconnect = button("Reconnect", context.actions["reconnect"].trigger, primary=True)
        self.save_elsewhere = button("Save elsewhere…", context.actions["save"].trigger)
        self.lost = Callout(self.save_elsewhere, self.reconnect)
        self.answer = QLineEdit(placeholderText="Your answer")
        self.answer.returnPressed.connect(lambda: self._answer(accept=True))
        self.accept = button("OK", lambda: self._answer(accept=True), primary=True)
        self.dismiss = button("Cancel", lambda: self._answer(accept=False))
        self.dialog = Callout(self.answer, self.dismiss, self.accept)
        self.failure = Callout(icon_button("close", "Dismiss", lambda: self.failure.hide()))
        self._strips = lay_out(self, self.lost, self.dialog, self.failure)
        self._recording: object = None
        context.failed.connect(self._show_failure)

    def add(self, strip: Callout) -> None:
        self._strips.addWidget(strip)

    def refresh(self) -> None:
        live = self.selection.live
        self._forget_old_failure()
        self._show_fault()
        if live and (shown := _open_dialog(live.recording)):
            waits = f"The page is waiting on its {shown.type} dialog."
            self.dialog.say(Symbol("message-question-outline", "warn"), shown.message or shown.type, waits)
            self.answer.setVisible(shown.type == "prompt")
            self.dismiss.setVisible(shown.type != "alert")
        else:
            self.dialog.hide()

    def _show_fault(self) -> None:
        inspector, unsaved, retried = self.selection.inspector, self.context.unsaved, self.context.retried
        unwritten = unsaved.failure
        again = f"It still failed when tried again at {retried:%H:%M:%S}. " if retried else ""
        lost = self.context.unopened or (inspector.recording.latest.disconnected if inspector else None)
        if unwritten:
            remedy = "to go on" if unsaved.is_copied else "or save a copy on another"
            advice = f"{again}{unsaved.stakes} Make room on the full disk {remedy}."
            self.lost.say(
                Symbol("harddisk-remove", "warn" if unsaved.is_copied else "bad"), unwritten, advice
            )
        else:
            kept = (
                "The recording is whole, and goes on when you reconnect." if self.selection.step_count else ""
            )
            message = None if self.context.connecting else lost
            self.lost.say(Symbol("power-plug-off-outline", "bad"), message, again + kept)
        self.save_elsewhere.setVisible(bool(unwritten))
        self.reconnect.setText("Try again" if unwritten or self.context.unopened else "Reconnect")

    def _show_failure(self, message: str) -> None:
        self._forget_old_failure()
        fault = self.selection.inspector.fault if self.selection.inspector else self.context.unopened
        # A fault has its own banner, which goes once it is mended.
        if not (fault and message.startswith(fault)):
            self.failure.say(theme.SEVERITIES["error"], message)

    def _forget_old_failure(self) -> None:
        if self._recording is not self.selection.recording:
            self._recording = self.selection.recording
            self.failure.hide()

    def _answer(self, *, accept: bool) -> None:
        if live := self.selection.live:
            self.context.start(live.answer_dialog(accept=accept, text=self.answer.text() or None))
        self.answer.clear()
