"""The bar that chooses the model. It keeps the choice between runs, and never holds a key."""

import os
from collections.abc import Callable

from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from inspector.agents.loop.agent import MOST_STEPS, AgentOptions
from inspector.agents.loop.model_endpoint import KEY_VARIABLE, MODEL_VARIABLE, URL_VARIABLE, Endpoint
from inspector.gui import theme, user_data
from inspector.gui.widgets.controls import Label, text_field, tooltip
from inspector.gui.widgets.layouts import STRETCH, lay_out, row


class ModelSetup(QWidget):
    def __init__(self, on_change: Callable[[], object], *trailing: QWidget) -> None:
        super().__init__()
        kept = user_data.preferences()
        self.url = _field("Endpoint", "An OpenAI-compatible URL", 260)
        self.url.setText(os.environ.get(URL_VARIABLE) or str(kept.value("model/url", "")))
        self.url.setToolTip(tooltip(f"A key is read from {KEY_VARIABLE}, and is never stored."))
        self.url.textChanged.connect(lambda _: on_change())
        self.model = _field("Model", "The server's own", 170)
        self.model.setText(os.environ.get(MODEL_VARIABLE) or str(kept.value("model/name", "")))
        self.steps = _field("Most steps", str(AgentOptions.steps), 52)
        self.steps.setValidator(QIntValidator(1, MOST_STEPS, self))
        self.constrain = QCheckBox("Constrain")
        self.constrain.setChecked(bool(kept.value("model/constrain", False, bool)))
        self.constrain.setToolTip(tooltip("Hold each reply to a schema, for a model with no tool calling."))
        self.changes = QCheckBox("Send changes")
        self.changes.setChecked(True)
        self.changes.setToolTip(tooltip("Tell the model what each call changed, and not only its result."))
        self.choices = [self.url, self.model, self.steps, self.constrain, self.changes]
        labelled = (
            row(Label(field.accessibleName(), tone="muted"), field)
            for field in (self.url, self.model, self.steps)
        )
        lay_out(self, row(*labelled, self.constrain, self.changes, STRETCH, *trailing, role="bar", gap=14))

    def chosen(self) -> tuple[Endpoint, AgentOptions]:
        endpoint = Endpoint.find(self.url.text(), self.model.text())
        steps = self.steps.locale().toInt(self.steps.text())[0] if self.steps.text() else AgentOptions.steps
        options = AgentOptions(steps, self.constrain.isChecked(), self.changes.isChecked())
        kept = user_data.preferences()
        kept.setValue("model/url", endpoint.shown)
        kept.setValue("model/name", endpoint.model)
        kept.setValue("model/constrain", options.constrain)
        return endpoint, options


def _field(name: str, hint: str, width: int) -> QLineEdit:
    field = text_field(name, hint)
    field.setMaximumWidth(theme.px(width))
    field.setMinimumWidth(theme.px(min(width, 110) if width < 200 else 200))
    return field
