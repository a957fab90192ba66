"""What the window keeps between runs: automatic recordings, recent lists, the layout, each site's choices."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs
from PySide6.QtCore import QSettings

from inspector.check.run import DEFAULT_FOLDER
from inspector.core.project_file import PROJECT_FILE, load_project, update_project
from inspector.model.settings import Settings, settings_with
from inspector.recording.redaction import Redactor

_APPLICATION = "webmcp-inspector"
_ALWAYS_KEPT, _KEPT_FOR = 20, timedelta(days=7)
PRUNING_RULE = (
    f"Automatic recordings are deleted after {_KEPT_FOR.days} days, except the newest {_ALWAYS_KEPT}. "
    "Saved ones never are."
)
_AUTOMATIC_NAME = re.compile(r"auto-\d{8}-\d{6}-\d{6}-[\w-]*\.wmcp")
_MOST_RECENT = 12


def recordings_folder() -> Path:
    return platformdirs.user_data_path(_APPLICATION) / "recordings"


def new_recording_path(target: str) -> Path:
    return recordings_folder() / f"auto-{datetime.now():%Y%m%d-%H%M%S-%f}-{file_stem(target)}.wmcp"


def reproductions_folder(folder: Path, target: str) -> Path:
    """Returns the project's own folder if the target is its site, and else one in the user's data."""
    if is_project_site(folder, target):
        return folder / DEFAULT_FOLDER
    # Two sites may each have an index.html.
    site = sha256(site_of(target).encode()).hexdigest()[:6]
    return platformdirs.user_data_path(_APPLICATION) / DEFAULT_FOLDER / f"{file_stem(target)}-{site}"


def file_stem(target: str) -> str:
    site = site_of(target)
    return re.sub(r"\W+", "-", site.rpartition("/")[2]).strip("-")[:40] or "page"


def automatic_recordings() -> list[Path]:
    found = recordings_folder().glob("*.wmcp")
    return sorted((path for path in found if _AUTOMATIC_NAME.fullmatch(path.name)), reverse=True)


def prune_recordings() -> None:
    for path in automatic_recordings()[_ALWAYS_KEPT:]:
        # Another window may be pruning too.
        with suppress(OSError):
            if datetime.now() - datetime.fromtimestamp(path.stat().st_mtime) > _KEPT_FOR:
                for suffix in ("", "-wal", "-shm"):
                    Path(f"{path}{suffix}").unlink(missing_ok=True)


def preferences() -> QSettings:
    return QSettings(
        str(platformdirs.user_config_path(_APPLICATION) / "window.ini"), QSettings.Format.IniFormat
    )


def _read(key: str, default: Any) -> Any:
    try:
        value = json.loads(str(preferences().value(key)))
    except ValueError:
        return default
    return value if isinstance(value, type(default)) else default


def recent(kind: str) -> list[str]:
    return [str(entry) for entry in _read(f"recent/{kind}", [])]


def remember(kind: str, entry: str) -> None:
    # An address with a token in it is not worth keeping on disk.
    if Redactor().redact_value(entry) == entry:
        entries = list(dict.fromkeys([entry, *recent(kind)]))[:_MOST_RECENT]
        preferences().setValue(f"recent/{kind}", json.dumps(entries))


def site_of(target: str) -> str:
    """Returns what the pages of one site share: a host and port, a file, or a demo's name."""
    bare = re.split(r"[?#]", target, maxsplit=1)[0]
    if Path(bare).is_absolute():
        return bare
    with suppress(ValueError):
        return urlsplit(bare if "://" in bare else f"//{bare}").netloc.rpartition("@")[2].lower()
    return bare


def with_site_choices(settings: Settings, target: str) -> Settings:
    chosen = settings_with(Settings(), _read("sites", {}).get(site_of(target), {}))
    merged: dict[str, Any] = {"parity": chosen.parity | settings.parity}
    merged |= {
        key: [*dict.fromkeys(getattr(settings, key) + getattr(chosen, key))] for key in ("mute", "redact")
    }
    return settings_with(settings, merged)


def is_project_site(folder: Path, target: str) -> bool:
    return (folder / PROJECT_FILE).exists() and site_of(load_project(folder).target or target) == site_of(
        target
    )


def keep_site_choices(folder: Path, target: str, choices: Mapping[str, Any]) -> None:
    """Saves the choices in the project file if it is this site's, and else in the user's preferences."""
    sites = _read("sites", {})
    kept = sites.setdefault(site_of(target), {})
    if is_project_site(folder, target):
        update_project(folder, choices)
        sites[site_of(target)] = {key: value for key, value in kept.items() if key not in choices}
    else:
        kept.update(choices)
    preferences().setValue("sites", json.dumps(sites))
