"""A call's arguments, as a form and as JSON, each following the other."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from inspector.gui import theme
from inspector.gui.dialogs.base import code_box
from inspector.gui.tools.schema_fields import defaults, inlined
from inspector.gui.tools.schema_form import SchemaForm, parse_json
from inspector.gui.widgets.controls import Label, icon_button
from inspector.gui.widgets.layouts import STRETCH, lay_out, row
from inspector.gui.widgets.tabs import tab_bar
from inspector.gui.widgets.tree_nodes import as_json
from inspector.model.paths import value_at
from inspector.model.schemas import SchemaCheck, Violation
from inspector.model.values import MISSING, Json, copy_value, same_value

_SIDE_BY_SIDE_WIDTH = 520


class ArgumentDraft:
    def __init__(self, schema: Json) -> None:
        start = defaults(inlined(schema))
        self.shown: dict[str, Json] = start if isinstance(start, dict) else {}
        self._concealed: tuple[Json, Json] = MISSING, MISSING

    @property
    def real(self) -> Json:
        return _restore(self.shown, *self._concealed)

    def conceal(self, redacted: dict[str, Json]) -> None:
        self._concealed, self.shown = (copy_value(redacted), self.real), copy_value(redacted)


def _restore(shown: Json, redacted: Json, real: Json) -> Json:
    if same_value(shown, redacted):
        return copy_value(real)
    if isinstance(shown, dict):
        return {
            k: _restore(item, value_at(redacted, (k,)), value_at(real, (k,))) for k, item in shown.items()
        }
    if isinstance(shown, list):
        return [
            _restore(item, value_at(redacted, (i,)), value_at(real, (i,))) for i, item in enumerate(shown)
        ]
    return shown


class ArgumentEditor(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.draft = ArgumentDraft(None)
        self.form, self.json = SchemaForm(), code_box(name="Arguments as JSON")
        self.json.setMinimumHeight(theme.px(130))
        self._schema: Json = None
        self._check = SchemaCheck(None)
        self._json_problem = ""
        self._modes = tab_bar(["Form", "JSON"], "segments")
        self._unusable = Label(role="small", tone="warn", wrap=True)
        reset = icon_button("restore", "Back to the defaults", self._reset)
        heading = row(self._modes, STRETCH, reset)
        both = QWidget()
        layout = lay_out(both, across=True, gap=theme.MARGIN)
        layout.addWidget(self.form, 1)
        layout.addWidget(self.json, 1)
        lay_out(self, heading, self._unusable, both, gap=theme.GAP)
        self._modes.currentChanged.connect(self._arrange)
        self.form.edited.connect(self._on_form_edited)
        self.json.textChanged.connect(self._on_json_edited)

    def load(self, schema: Json, draft: ArgumentDraft) -> None:
        self._schema, self.draft, self._check = schema, draft, SchemaCheck(schema)
        problem = self._check.problem
        self._unusable.say(f"The schema cannot be used to check arguments: {problem}" if problem else "")
        self.form.load(inlined(schema), draft.shown)
        self._on_form_edited()

    @property
    def unreadable(self) -> str:
        return self._json_problem or next(iter(self.form.unreadable.values()), "")

    def violations(self) -> list[Violation]:
        found = self._check.violations(self.draft.real)
        self.form.mark_problems({violation.segments for violation in found})
        return found

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        wide, as_json_only = self.width() >= theme.px(_SIDE_BY_SIDE_WIDTH), self._modes.currentIndex() == 1
        self._modes.setVisible(not wide)
        self.form.setVisible(wide or not as_json_only)
        self.json.setVisible(wide or as_json_only)

    def _reset(self) -> None:
        self.draft.shown = ArgumentDraft(self._schema).shown
        self.load(self._schema, self.draft)

    def _on_form_edited(self) -> None:
        self.draft.shown, self._json_problem = self.form.value, ""
        self.json.blockSignals(True)
        self.json.setPlainText(as_json(self.draft.shown))
        self.json.blockSignals(False)
        self.edited.emit()

    def _on_json_edited(self) -> None:
        try:
            value = parse_json(self.json.toPlainText().strip() or "{}")
            self._json_problem = "" if isinstance(value, dict) else "The arguments must be a JSON object."
        except ValueError as error:
            self._json_problem = f"This is not JSON: {error}."
        if not self._json_problem:
            self.draft.shown = value
            self.form.load(inlined(self._schema), value)
        self.edited.emit()
