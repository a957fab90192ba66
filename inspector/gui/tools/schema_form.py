"""A form generated from a schema. Fields edit one JSON value in place, so what they cannot show is kept."""

import json
from functools import partial
from typing import NoReturn

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from inspector.gui import theme
from inspector.gui.dialogs.base import code_box
from inspector.gui.tools.schema_fields import choices, constraints, kind_of, new_item
from inspector.gui.widgets.controls import Label, LineLabel, icon_button, set_tone, tooltip
from inspector.gui.widgets.layouts import STRETCH, clear, column, lay_out, row, styled_frame
from inspector.gui.widgets.tree_nodes import as_json, preview
from inspector.model.paths import Segments, format_path, value_at
from inspector.model.schemas import Schema
from inspector.model.text import shorten
from inspector.model.values import MISSING, Json, same_value


def parse_json(text: str) -> Json:
    """Parses JSON text, or raises ValueError."""

    def refuse(word: str) -> NoReturn:
        raise ValueError(f"{word} is not JSON")

    try:
        return json.loads(text, parse_constant=refuse)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


class SchemaForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.value: dict[str, Json] = {}
        # By place in the value.
        self.fields: dict[Segments, QWidget] = {}
        # Why the text in a field is not yet a value.
        self.unreadable: dict[Segments, str] = {}
        self._schema: Schema = {}
        self._layout = lay_out(self, gap=8)

    def load(self, schema: Schema, value: dict[str, Json]) -> None:
        self._schema, self.value, self.fields, self.unreadable = schema, value, {}, {}
        clear(self._layout)
        if kind_of(schema, value) == "object":
            members = self._members(schema, ())
        elif (
            value or schema.keys() & {"oneOf", "anyOf", "allOf", "$ref"} or schema.get("additionalProperties")
        ):
            members = [self._json_field(())]
        else:
            members = [Label("This tool takes no arguments.", tone="muted", wrap=True)]
        self._layout.addWidget(fields := column(*members, STRETCH, gap=8))
        # Qt would show them later, and a window that becomes active takes the focus from a hidden field.
        fields.show()

    def mark_problems(self, places: set[Segments]) -> None:
        for place, field in self.fields.items():
            set_tone(field, "bad" if place in places or place in self.unreadable else None)

    def _members(self, schema: Schema, place: Segments) -> list[QWidget]:
        given = value_at(self.value, place)
        parts = schema["properties"]
        names = parts | (given if isinstance(given, dict) else {})
        return [
            self._labelled(name, parts.get(name, {}), (*place, name), name in schema["required"])
            for name in names
        ]

    def _labelled(self, name: str, schema: Schema, place: Segments, required: bool) -> QWidget:
        limits = LineLabel(constraints(schema), "small", "muted")
        limits.setToolTip(tooltip(limits.text()))
        heading = row(
            LineLabel(name, "strong"), Label("required" if required else "", "small", "warn"), limits, STRETCH
        )
        about = Label(shorten(str(schema.get("description") or ""), 240), "small", "muted", wrap=True)
        return column(heading, self._field(schema, place), about, gap=3)

    def _field(self, schema: Schema, place: Segments) -> QWidget:
        value = value_at(self.value, place)
        match kind_of(schema, value):
            case "object":
                return _nested(*self._members(schema, place))
            case "array":
                return self._array_field(schema["items"], place, [] if value is MISSING else value)
            case "choice":
                field = self._choice_field(choices(schema), place, value)
            case "text":
                field = self._text_field(schema, place, "" if value is MISSING else value)
            case "number":
                field = QLineEdit("" if value is MISSING else json.dumps(value))
                field.textChanged.connect(partial(self._parse, place, "a number"))
            case _:
                return self._json_field(place)
        return self._register(place, field)

    def _register(self, place: Segments, field: QWidget) -> QWidget:
        field.setAccessibleName(format_path(place))
        self.fields[place] = field
        return field

    def _choice_field(self, options: list[Json], place: Segments, value: Json) -> QWidget:
        options = options if isinstance(place[-1], int) else [MISSING, *options]
        box = QComboBox(minimumContentsLength=6)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.addItems(
            ["not set" if o is MISSING else o if o and isinstance(o, str) else preview(o) for o in options]
        )
        box.setCurrentIndex(next(index for index, option in enumerate(options) if same_value(option, value)))
        box.currentIndexChanged.connect(lambda index: self._set(place, options[index]))
        return box

    def _text_field(self, schema: Schema, place: Segments, text: str) -> QWidget:
        blank = "" if isinstance(place[-1], int) else MISSING
        if "\n" in text or len(text) > 1000:
            box = code_box(text)
            box.setFixedHeight(theme.px(84))
            box.textChanged.connect(lambda: self._set(place, box.toPlainText() or blank))
            return box
        line = QLineEdit(text, maxLength=2**24)
        if schema.get("format") == "password":
            line.setEchoMode(QLineEdit.EchoMode.Password)
        line.textChanged.connect(lambda typed: self._set(place, typed or blank))
        return line

    def _json_field(self, place: Segments) -> QWidget:
        value = value_at(self.value, place)
        box = code_box("" if value is MISSING else as_json(value))
        box.setPlaceholderText("JSON")
        box.setFixedHeight(theme.px(54 if place else 120))
        box.textChanged.connect(lambda: self._parse(place, "JSON", box.toPlainText()))
        return self._register(place, box)

    def _array_field(self, item: Schema, place: Segments, items: list[Json]) -> QWidget:
        rows = []
        for index in range(len(items)):
            field = self._field(item, (*place, index))
            remove = icon_button(
                "close", "Remove this item", partial(self._reshape, (*place, index), MISSING)
            )
            rows.append(row(field, remove, grow=field, gap=2))
        add = icon_button(
            "plus", "Add an item", lambda: self._reshape(place, [*items, new_item(item)]), "Add"
        )
        return _nested(*rows, row(self._register(place, add), STRETCH))

    def _parse(self, place: Segments, wanted: str, text: str) -> None:
        try:
            # An item or the whole value cannot be left out by leaving it blank.
            optional = bool(place) and isinstance(place[-1], str)
            value = MISSING if optional and not text.strip() else parse_json(text)
            if not place and not isinstance(value, dict):
                raise ValueError(text)
        except ValueError:
            self.unreadable[place] = (
                f"{format_path(place) or 'This'} is not {wanted if place else 'a JSON object'}."
            )
            self.edited.emit()
        else:
            self._set(place, value)

    def _reshape(self, place: Segments, value: Json) -> None:
        self._set(place, value)
        self.load(self._schema, self.value)
        self.edited.emit()

    def _set(self, place: Segments, value: Json) -> None:
        self.unreadable.pop(place, None)
        if place:
            _put(self.value, place, value)
        else:
            self.value = value
        self.edited.emit()


def _put(container: Json, place: Segments, value: Json) -> None:
    key, below = place[0], place[1:]
    if below:
        inner = container.setdefault(key, {}) if isinstance(key, str) else container[key]
        _put(inner, below, value)
        if inner == {} and isinstance(key, str):
            del container[key]
    elif value is not MISSING:
        container[key] = value
    elif isinstance(key, int) or key in container:
        del container[key]


def _nested(*members: QWidget) -> QWidget:
    frame = styled_frame("nested")
    lay_out(frame, *members, gap=6).setContentsMargins(theme.MARGIN, 2, 0, 2)
    return frame
