"""The project file: a site's settings, kept beside its code."""

import json
import os
from collections.abc import Iterable, Mapping
from io import StringIO
from pathlib import Path
from typing import Any

from inspector.files.atomic_write import save_text
from inspector.model.errors import InputError
from inspector.model.parity import Binding
from inspector.model.settings import Settings, settings_with
from inspector.targets.resolve import anchored

PROJECT_FILE = "webmcp-inspector.yaml"


def load_project(folder: Path) -> Settings:
    """Reads the project file, or returns the defaults. Files that it names are relative to it."""
    path = folder / PROJECT_FILE
    if not path.exists():
        return Settings()
    # The YAML reader is slow to import, and most runs have no file for it.
    from inspector.files.yaml_reader import read_yaml

    file = read_yaml(path)
    # A key left empty, as after deleting the last item of a list, is a key not given.
    given = (
        {k: v for k, v in file.value.items() if v is not None} if isinstance(file.value, dict) else file.value
    )
    settings = file.validate(Settings, {} if given is None else given)
    if settings.reset or settings.reset_file:
        settings.reset_file = path.absolute()
    if settings.target:
        settings.target = anchored(settings.target, folder)
    for name in ("profile", "storage_state", "browser"):
        # A browser's bare name is looked up on PATH.
        if (named := getattr(settings, name)) and (name != "browser" or len(named.parts) > 1):
            setattr(settings, name, folder / os.path.expanduser(named))  # noqa: PTH111
    return settings


def update_project(folder: Path, changes: Mapping[str, Any]) -> None:
    """Sets some keys, and keeps the others and the comments. None or a default value removes its key."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    from inspector.files.yaml_reader import read_source

    path, yaml = folder / PROJECT_FILE, YAML()
    yaml.preserve_quotes = True
    given = {name: value for name, value in changes.items() if value is not None}
    checked = settings_with(load_project(folder), given).model_dump(mode="json", exclude_defaults=True)
    # Where `dialogs` is left out the window asks, so its default is worth writing down.
    checked |= {name: value for name, value in given.items() if name == "dialogs"}
    try:
        document = (yaml.load(read_source(path)) if path.exists() else None) or {}
    except (YAMLError, ValueError, LookupError) as error:
        # This loader keeps comments, but takes text such as 2026-13-45 for a broken date.
        problem = str(error).partition("\n")[0]
        raise InputError(
            f"Cannot update {path}: {problem}. Put the value that this is about in quotes."
        ) from None
    for name in changes:
        if name in given and name in checked:
            document[name] = _relative(name, checked[name], folder)
        else:
            document.pop(name, None)
    yaml.dump(document, text := StringIO())
    save_text(path, text.getvalue())


def _relative(name: str, value: Any, folder: Path) -> Any:
    """The file is shared through version control, so it should not hold one person's folder."""
    if name in ("target", "profile", "storage_state") and Path(value).is_relative_to(folder.resolve()):
        return Path(value).relative_to(folder.resolve()).as_posix()
    return value


def parity_line(bindings: Iterable[Binding]) -> str:
    """Returns the line that declares these bindings. It is JSON, so no text of a page can break out of it."""
    declared = {
        each.selector: {"path": each.path, "format": each.format} if each.format else each.path
        for each in bindings
    }
    return f"parity: {json.dumps(declared, ensure_ascii=False)}"
