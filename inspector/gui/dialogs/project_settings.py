"""The project file as a form, and the login that it can name."""

from functools import partial
from typing import Any

from pydantic import ValidationError
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from inspector.core.project_file import PROJECT_FILE, load_project, update_project
from inspector.files.yaml_reader import cause_of
from inspector.gui import theme, user_data
from inspector.gui.dialogs.base import Dialog, answer_of, choose_file, code_box, confirm
from inspector.gui.widgets.controls import Label, set_tone
from inspector.gui.widgets.layouts import column
from inspector.gui.widgets.tabs import Tabs
from inspector.gui.window_context import WindowContext
from inspector.model.errors import InspectorError
from inspector.model.settings import Settings, settings_with

_PAGES = {
    "Site": {"target": "Target", "timeout": "Timeout", "settle": "Settle", "dialogs": "Dialogs"},
    "State": {"state": "Expression", "state_tool": "Server tool", "state_url": "Server URL"},
    "Paths": {"redact": "Secret", "mute": "Muted"},
    "Login": {
        "storage_state": "Saved login",
        "profile": "Profile",
        "connect": "Connect to",
        "accept_self_signed": "Self-signed",
    },
    "Browser": {"browser": "Program", "browser_args": "Arguments", "native": "Native WebMCP"},
}
_BOUNDS = {"gt": "more than", "ge": "at least", "le": "at most"}


class ProjectDialog(Dialog):
    """Writes only what was edited, so the file keeps its comments and takes in no flags."""

    def __init__(self, context: WindowContext) -> None:
        self._context = context
        self._written = _as_form(load_project(context.folder))
        self.editors: dict[str, QWidget] = {}
        self.changes: dict[str, Any] = {}
        self.tabs = tabs = Tabs({title: partial(self._page, title) for title in _PAGES})
        for title in _PAGES:
            tabs.page(title)
        where = f"Kept in {context.folder / PROJECT_FILE}, which every command reads. Flags win over it."
        members = Label(where, "small", "muted", wrap=True), tabs.bar, tabs
        super().__init__(context.window, "Project settings", "Save", *members, width=600)
        target, inspector = self.editors["target"], context.selection.inspector
        if isinstance(target, QLineEdit) and inspector and not (context.folder / PROJECT_FILE).exists():
            target.setText(inspector.recording.info.target)

    def accept(self) -> None:
        values = {name: _value_of(editor) for name, editor in self.editors.items()}
        if not self._check_each(values):
            return
        try:
            given = {name: value for name, value in values.items() if value is not None}
            checked = _as_form(settings_with(Settings(), given))
            self.changes = {name: checked[name] for name in values if checked[name] != self._written[name]}
            update_project(self._context.folder, self.changes)
        except InspectorError as error:
            self.problem.say(str(error))
        else:
            super().accept()

    def _check_each(self, values: dict[str, Any]) -> bool:
        for editor in self.editors.values():
            set_tone(editor, None)
        for title, captions in _PAGES.items():
            for name, caption in captions.items():
                if problem := _problem_with(name, caption, values[name]):
                    self.problem.say(problem)
                    self.tabs.reveal(title)
                    set_tone(self.editors[name], "bad")
                    self.editors[name].setFocus()
                    return False
        return True

    def _page(self, title: str) -> QWidget:
        page = QWidget()
        form = QFormLayout(page, horizontalSpacing=14, verticalSpacing=10)
        form.setContentsMargins(0, 4, 0, 0)
        for name, caption in _PAGES[title].items():
            editor = self.editors[name] = _editor_for(name, self._written[name])
            editor.setAccessibleName(caption)
            hint = (Settings.model_fields[name].description or "").replace("`", "")
            hint += " One on each line." if isinstance(editor, QPlainTextEdit) else ""
            label = Label(caption)
            # Both as tall as a text field, so that they share a middle whatever the editor is.
            label.setFixedHeight(theme.px(18) + 8)
            editor.setMinimumHeight(max(editor.minimumHeight(), label.height()))
            form.addRow(label, column(editor, Label(hint, "small", "muted", wrap=True), gap=3))
        return page


def _problem_with(name: str, caption: str, value: Any) -> str | None:
    try:
        Settings.model_validate({} if value is None else {name: value})
    except ValidationError as error:
        field = Settings.model_fields[name]
        if field.annotation is not float:
            return f"{caption}: {cause_of(error.errors()[0])}"
        bounds = (
            f"{words} {getattr(bound, key):,}"
            for bound in field.metadata
            for key, words in _BOUNDS.items()
            if hasattr(bound, key)
        )
        return f"{caption} must be a number of seconds, {' and '.join(bounds)}."
    return None


def _as_form(settings: Settings) -> dict[str, Any]:
    """`dialogs` has no one default, so leaving it out is a choice of its own."""
    unset = {} if "dialogs" in settings.model_fields_set else {"dialogs": None}
    return settings.model_dump(mode="json") | unset


def _editor_for(name: str, value: Any) -> QWidget:
    if name == "dialogs":
        choice = QComboBox()
        choice.addItem("not set: the window asks, and commands dismiss", None)
        for answer in ("dismiss", "accept", "ask"):
            choice.addItem(answer, answer)
        choice.setCurrentIndex(max(choice.findData(value), 0))
        return choice
    if isinstance(value, bool):
        box = QCheckBox()
        box.setChecked(value)
        return box
    if isinstance(value, list):
        lines = code_box("\n".join(value))
        lines.setFixedHeight(84)
        return lines
    return QLineEdit(f"{value:g}" if isinstance(value, int | float) else value or "")


def _value_of(editor: QWidget) -> Any:
    if isinstance(editor, QComboBox):
        return editor.currentData()
    if isinstance(editor, QCheckBox):
        return editor.isChecked()
    if isinstance(editor, QPlainTextEdit):
        return [line.strip() for line in editor.toPlainText().splitlines() if line.strip()]
    assert isinstance(editor, QLineEdit)
    return editor.text().strip() or None


async def edit_project(context: WindowContext) -> None:
    dialog = ProjectDialog(context)
    if not await answer_of(dialog) or not (changes := dialog.changes):
        return
    _adopt(context, *changes)
    inspector = context.selection.inspector
    target = changes.get("target") and context.settings.target
    question = "The settings are saved. They apply when the page is opened again, in a new recording."
    if inspector and await confirm(context.window, question, "Open again"):
        await context.open(target or inspector.target)


async def save_login(context: WindowContext) -> None:
    inspector = context.require_live()
    # Outside the project's folder, where it would end up in version control.
    suggested = user_data.recordings_folder().parent / f"login-{user_data.file_stem(inspector.target)}.json"
    in_project = QCheckBox(f"Name it in {PROJECT_FILE}, so that every command starts logged in")
    in_project.setChecked(True)
    warning = "The file holds this page's cookies and storage. Whoever has it is logged in as you."
    dialog = Dialog(context.window, "Save the login", "Choose a file…", Label(warning, wrap=True), in_project)
    if not await answer_of(dialog):
        return
    named = in_project.isChecked()
    if path := await choose_file(context.window, "Save the login", suggested, "Logins (*.json)", save=True):
        await inspector.save_login(path)
        if named:
            update_project(context.folder, {"storage_state": path})
            _adopt(context, "storage_state")
        context.announced.emit(f"Saved the login to {path}")


def _adopt(context: WindowContext, *names: str) -> None:
    written = load_project(context.folder)
    others = context.settings.model_dump(exclude_unset=True, exclude=set(names))
    context.settings = settings_with(
        Settings(), others | written.model_dump(exclude_unset=True, include=set(names))
    )
