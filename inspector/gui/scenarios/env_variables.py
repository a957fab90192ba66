"""Values for `${env.NAME}` that are typed into the window. They are never written anywhere."""

import os
from collections import ChainMap
from collections.abc import Mapping

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLineEdit

from inspector.gui import theme
from inspector.gui.dialogs.base import Dialog, answer_of
from inspector.gui.widgets.controls import Label, LineLabel
from inspector.gui.widgets.layouts import STRETCH, column, row, scrolling
from inspector.gui.window_context import WindowContext

_MOST_WITHOUT_SCROLLING = 6


class Variables(QObject):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._window = context.window
        self._typed: dict[str, str] = {}
        self.environment: Mapping[str, str] = ChainMap(self._typed, os.environ)

    @staticmethod
    def of(context: WindowContext) -> "Variables":
        return context.findChild(Variables) or Variables(context)

    async def require(self, wanted: Mapping[str, str]) -> bool:
        """Asks only if a value is missing. `wanted` says what each name is for."""
        return all(name in self.environment for name in wanted) or await self.ask(wanted)

    async def ask(self, wanted: Mapping[str, str]) -> bool:
        fields = {name: self._field(name) for name in wanted}
        entries = [
            column(row(Label(name, "code"), LineLabel(wanted[name], "small", "muted"), STRETCH), field, gap=3)
            for name, field in fields.items()
        ]
        form = column(*entries, gap=theme.MARGIN)
        promise = "They stay in memory until the window closes, and are hidden in recordings."
        dialog = Dialog(
            self._window,
            "Variables",
            "Use these",
            Label(promise, tone="muted", wrap=True),
            form if len(entries) <= _MOST_WITHOUT_SCROLLING else scrolling(form),
        )

        def check() -> None:
            given = (field.text() or name in os.environ for name, field in fields.items())
            dialog.accept_button.setEnabled(all(given))

        for field in fields.values():
            field.textChanged.connect(check)
        check()
        if not await answer_of(dialog):
            return False
        for name, field in fields.items():
            self._typed.pop(name, None)
            self._typed.update({name: field.text()} if field.text() else {})
        return True

    def _field(self, name: str) -> QLineEdit:
        field = QLineEdit(self._typed.get(name, ""), echoMode=QLineEdit.EchoMode.Password)
        field.setAccessibleName(name)
        field.setPlaceholderText("Taken from the environment" if name in os.environ else "")
        return field
