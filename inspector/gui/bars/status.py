"""The line along the bottom: what is being watched and how, and any long work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from inspector.gui import theme, user_data
from inspector.gui.base_panel import Panel
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import Glyph, LineLabel, icon_button, tooltip
from inspector.gui.widgets.layouts import lay_out, row
from inspector.gui.window_context import WindowContext
from inspector.model.roots import root_rank
from inspector.model.text import counted

_APIS = {"native": "native WebMCP", "adapter": "WebMCP supplied by the inspector", "none": "no WebMCP"}
_REMARK_MILLISECONDS = 6000


class Status(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.setProperty("role", "")
        self.facts = LineLabel("Nothing is open", "small", "muted")
        self._remark, self._job = LineLabel(role="small"), LineLabel(role="small")
        self._progress = row(
            self._job,
            QProgressBar(maximum=0, textVisible=False),
            icon_button("close", "Cancel", context.actions["abandon"].trigger),
        )
        self._progress.setMaximumHeight(theme.px(20))
        self._glyph, self.mode = Glyph(size=12), LineLabel(role="small", tone="muted")
        members = self.facts, self._remark, self._progress, row(self._glyph, self.mode, gap=4)
        lay_out(self, *members, across=True, margins=(8, 0), gap=14, grow=self.facts)
        self.setMinimumHeight(theme.px(20))
        self._forget = QTimer(self, singleShot=True, interval=_REMARK_MILLISECONDS)
        self._forget.timeout.connect(self._remark.hide)
        context.announced.connect(self._announce)

    def refresh(self) -> None:
        recording, snapshot, jobs = self.selection.recording, self.selection.snapshot, self.context.jobs
        self._progress.setVisible(bool(jobs))
        self._job.say(jobs[-1].text if jobs else "")
        self._glyph.setVisible(recording is not None)
        if recording is None:
            self.mode.say("")
            self.facts.say("Nothing is open")
            return
        roots = ", ".join(sorted(snapshot.state, key=root_rank))
        api = "manifest app" if self.selection.is_manifest_app else _APIS.get(snapshot.api or "", "")
        facts = [recording.info.browser.partition(".")[0], api]
        facts += [
            f"state: {roots}" if roots else "",
            counted(len(snapshot.tools), "tool") if snapshot.url else "",
        ]
        self.facts.say("  ·  ".join(filter(None, facts)) or " ")
        if self.selection.inspector is None:
            self._glyph.set_mark(Symbol("lock-outline", "muted"))
            self.mode.say(f"Read-only · recorded {recording.info.started.astimezone():%d %b %Y, %H:%M}")
        elif self.context.unsaved.failure:
            self._glyph.set_mark(Symbol("harddisk-remove", "warn"))
            self.mode.say("Not writing to disk")
        else:
            self._glyph.set_mark(Symbol("record", "bad" if self.selection.live else "faint"))
            self.mode.say("Recording" if self.selection.live else "Not connected")
        self.mode.setToolTip(tooltip(f"{recording.path}\n{user_data.PRUNING_RULE}"))

    def _announce(self, text: str) -> None:
        self._remark.say(text)
        self._forget.start()
