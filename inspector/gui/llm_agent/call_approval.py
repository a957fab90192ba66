"""Puts a model's call to the person."""

import asyncio

from PySide6.QtWidgets import QFrame

from inspector.gui import theme
from inspector.gui.dialogs.base import code_box, fit_to_text
from inspector.gui.widgets.controls import Glyph, Label, button
from inspector.gui.widgets.layouts import STRETCH, lay_out, row
from inspector.gui.widgets.tree_nodes import as_json
from inspector.model.tools import Tool
from inspector.model.values import Json

_MOST_LINES = 8


class Approval(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "callout")
        self.setProperty("tone", "warn")
        # Holds until the prompt has been answered.
        self.allows_all = False
        self._answer: asyncio.Future[bool] | None = None
        self.question, self.arguments = Label(role="strong", wrap=True), code_box(read_only=True)
        self.allow_button = button("Allow", lambda: self._settle(allowed=True), primary=True)
        self.all_button = button("Allow all for this prompt", lambda: self._settle(allowed=True, always=True))
        self.decline_button = button("Decline", lambda: self._settle(allowed=False))
        heading = row(Glyph(theme.OUTCOMES["waiting"]), self.question, grow=self.question)
        buttons = row(self.allow_button, self.decline_button, STRETCH, self.all_button)
        lay_out(self, heading, self.arguments, buttons, margins=(theme.MARGIN, 8), gap=8)
        self.hide()

    async def ask(self, tool: Tool, args: Json) -> bool:
        if self.allows_all:
            return True
        self.question.say(f"The model wants to call {tool.name}, which may change something.")
        self.arguments.setPlainText(as_json(args))
        self.arguments.setVisible(bool(args))
        fit_to_text(self.arguments, _MOST_LINES)
        self._answer = asyncio.get_running_loop().create_future()
        self.show()
        try:
            return await self._answer
        finally:
            self.hide()
            self.arguments.clear()

    def _settle(self, *, allowed: bool, always: bool = False) -> None:
        if self._answer is not None and not self._answer.done():
            self.allows_all = always
            self._answer.set_result(allowed)
