"""The MCP tab: starts and stops the server, and gives the configuration to paste."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QCheckBox, QSpinBox

from inspector.agents.mcp.client_activity import ClientActivity
from inspector.core.inspector import Inspector
from inspector.gui import theme, user_data
from inspector.gui.bars.banners import Banners
from inspector.gui.base_panel import Panel
from inspector.gui.dialogs.base import code_box
from inspector.gui.mcp.approval_bar import Approvals
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import Glyph, Label, LineLabel, button
from inspector.gui.widgets.layouts import STRETCH, column, lay_out, row
from inspector.gui.widgets.notices import Explained
from inspector.gui.window_context import WindowContext
from inspector.model.text import counted, printable, shorten
from inspector.model.values import Json

if TYPE_CHECKING:
    from inspector.agents.mcp.http_transport import McpEndpoint

_USUAL_PORT = 7415


class McpPanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.endpoint: McpEndpoint | None = None
        self._served: Inspector | None = None
        self._serving: asyncio.Task[None] | None = None
        self._activity = ClientActivity()
        self.approvals = Approvals()
        context.part(Banners).add(self.approvals)
        self._state, self._url = Label(role="pill"), LineLabel(" ", "small", "muted")
        self.port = QSpinBox(maximum=2**16 - 1, prefix="Port ")
        self.port.setSpecialValueText("Any port")
        self.port.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.port.setAccessibleName("Port")
        kept = str(user_data.preferences().value("mcp_port"))
        self.port.setValue(int(kept) if kept.isdecimal() and len(kept) < 6 else _USUAL_PORT)
        self.start_button = button("Serve this page", self._start, primary=True)
        self.stop_button = button("Stop", self._stop)
        self.ask = QCheckBox("Ask me before each call that is not read-only")
        self.ask.setChecked(True)
        self.configuration = code_box(read_only=True)
        self.copy_button = button("Copy configuration", self._copy)
        advice = Label("Paste this into your MCP client. The copy has the token.", tone="muted", wrap=True)
        heading = row(advice, self.copy_button, grow=advice)
        self._client_glyph, self.client_label = Glyph(), LineLabel(role="strong")
        self.traffic = LineLabel(tone="muted")
        activity = row(self._client_glyph, self.client_label, self.traffic, STRETCH)
        serving = column(activity, heading, self.configuration, gap=theme.GAP, grow=self.configuration)
        self.body = Explained(serving, "robot-outline", self.start_button)
        bar = row(self._state, self._url, self.port, self.stop_button, role="bar", grow=self._url)
        bar.setMinimumHeight(36)
        content = column(
            self.body, row(self.ask, STRETCH), margin=theme.MARGIN, gap=theme.GAP, grow=self.body
        )
        lay_out(self, bar, content, grow=content)
        self.selection.subscribe(self._stop_if_switched)

    def refresh(self) -> None:
        endpoint, busy = self.endpoint, self._serving is not None
        self._state.say(
            "Serving" if endpoint else "Starting…" if busy else "Off", "good" if endpoint else "muted"
        )
        self._url.say(endpoint.url if endpoint else " ")
        self.port.setVisible(not busy)
        self.stop_button.setVisible(busy)
        self.start_button.setEnabled(not busy and self.selection.live is not None)
        if endpoint:
            self.body.show_content()
            self._show_visits()
            if self.is_new(endpoint):
                self.configuration.setPlainText(endpoint._replace(token="••••••••").configuration())
        elif self.selection.live is None:
            self.body.explain(
                "There is no live page to serve", "Open a target, then let an agent in from here."
            )
        else:
            self.body.explain(
                "Let an agent use this page",
                "An MCP client on this machine gets its tools and its redacted state. "
                "You see each call on the timeline.",
            )

    def _show_visits(self) -> None:
        activity = self._activity
        self._client_glyph.set_mark(Symbol("robot-outline", "agent" if activity.last_heard else "faint"))
        if activity.last_heard is None:
            self.client_label.say("No client has connected yet", "muted")
            self.traffic.say("")
            return
        self.client_label.say(f"{self._fit_to_show(activity.client) or 'A client'} has connected", "agent")
        latest = f", the last to {self._fit_to_show(activity.last_tool)}" if activity.calls else ""
        self.traffic.say(
            f"{counted(activity.calls, 'call')}{latest} · heard at {activity.last_heard:%H:%M:%S}"
        )

    def _fit_to_show(self, name: str) -> str:
        """Makes a name that a client chose safe to show."""
        scrubbed = self._served.recording.redactor.scrub(name) if self._served else ""
        return printable(shorten(scrubbed, 40))

    def _start(self) -> None:
        if self._serving is None and (live := self.selection.live):
            user_data.preferences().setValue("mcp_port", self.port.value())
            self._served, self._serving = live, self.context.start(self._serve(live))
            self._serving.add_done_callback(self._stopped)
            self.invalidate()

    async def _serve(self, inspector: Inspector) -> None:
        # The MCP library is slow to import, and most windows never serve.
        from inspector.agents.mcp.http_transport import serve_http
        from inspector.agents.mcp.served_targets import ServedTargets

        served = ServedTargets([inspector], self._approve)
        self._activity = served.activity = ClientActivity(self.invalidate)
        async with serve_http(served, self.port.value()) as self.endpoint:
            self.invalidate()
            await asyncio.Event().wait()

    async def _approve(self, tool: str, args: Json) -> bool:
        return not self.ask.isChecked() or await self.approvals.ask(tool, args)

    def _stop(self) -> None:
        if self._serving is not None and not self._serving.cancelling():
            self._serving.cancel()

    def _stopped(self, _: object) -> None:
        self.endpoint = self._served = self._serving = None
        self.invalidate()

    def _stop_if_switched(self) -> None:
        """The person let the agent into one site, and not into the next that they open."""
        if self._served is not None and self._served is not self.selection.inspector:
            self._served = None
            self._stop()
            self.context.announced.emit("Stopped serving over MCP")

    def _copy(self) -> None:
        if self.endpoint:
            QApplication.clipboard().setText(self.endpoint.configuration())
            self.context.announced.emit("Copied the configuration, with its token")
