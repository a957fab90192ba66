"""The strip above every view that asks the person about an agent's call."""

import asyncio
from typing import NamedTuple

from inspector.gui.dialogs.base import show_text
from inspector.gui.theme import Symbol
from inspector.gui.widgets.controls import button
from inspector.gui.widgets.notices import Callout
from inspector.gui.widgets.tree_nodes import as_json
from inspector.model.text import printable, show_value
from inspector.model.values import Json


class _Question(NamedTuple):
    tool: str
    args: Json
    answer: asyncio.Future[bool]


class Approvals(Callout):
    """Asks one question at a time, the oldest first. It takes no focus, so a stray key approves nothing."""

    def __init__(self) -> None:
        details = button("Arguments…", self._show_arguments)
        decline = button("Decline", lambda: self._answer(allowed=False))
        allow = button("Allow", lambda: self._answer(allowed=True), primary=True)
        super().__init__(details, decline, allow)
        self.decline, self.allow = decline, allow
        self._questions: list[_Question] = []

    async def ask(self, tool: str, args: Json) -> bool:
        question = _Question(tool, args, asyncio.get_running_loop().create_future())
        self._questions.append(question)
        self._show()
        try:
            return await question.answer
        finally:
            self._questions.remove(question)
            self._show()

    def _show(self) -> None:
        if not self._questions:
            self.hide()
            return
        first, *others = self._questions
        more = f" {len(others)} more will follow." if others else ""
        message = f"The agent asks to call {printable(first.tool)}.{more}"
        self.say(
            Symbol("robot-outline", "warn"), message, show_value(first.args) if first.args else "No arguments"
        )

    def _answer(self, *, allowed: bool) -> None:
        if self._questions and not self._questions[0].answer.done():
            self._questions[0].answer.set_result(allowed)

    def _show_arguments(self) -> None:
        for question in self._questions[:1]:
            show_text(self, question.tool, printable(as_json(question.args)))
