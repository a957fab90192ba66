"""Finds a Chromium, Chrome or Edge to run."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from inspector.model.errors import SetupError
from inspector.model.settings import Settings

BROWSER_VARIABLE = "WEBMCP_INSPECTOR_BROWSER"
_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "google-chrome-beta",
    "microsoft-edge",
    "chrome",
    "msedge",
)
_MAC_APPS = ("Chromium", "Google Chrome", "Google Chrome Canary", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Google/Chrome SxS/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def find_browser(chosen: Path | None = None, playwrights_own: str | None = None) -> Path:
    """Returns the user's choice, else the first of PATH, the usual places and Playwright's own download."""
    if named := chosen or os.environ.get(BROWSER_VARIABLE):
        if found := shutil.which(str(Path(named).expanduser())):
            return Path(found)
        origin = "--browser or the project file" if chosen else BROWSER_VARIABLE
        raise SetupError(f"There is no browser at {named} (set by {origin}).")
    for candidate in (*_COMMANDS, *_usual_places(), playwrights_own):
        if candidate and (found := shutil.which(str(candidate))):
            return Path(found)
    ways = ["Debian: `sudo apt-get install chromium`"]
    # The frozen app has no Python to run, and a tool's own is not the one on PATH.
    if not getattr(sys, "frozen", False):
        ways.append(f'anywhere: `"{sys.executable}" -m playwright install chromium`')
    raise SetupError(
        f"No Chromium, Chrome or Edge was found. Install one ({'; '.join(ways)}), "
        "or name one with --browser PATH."
    )


def on_lightest_browser(settings: Settings) -> Settings:
    """Debian's headless shell opens a page at half the cost, which counts where hundreds are opened."""
    is_chosen = settings.browser or os.environ.get(BROWSER_VARIABLE) or settings.profile or settings.connect
    shell = settings.headless and not is_chosen and shutil.which("chromium-headless-shell")
    return settings.model_copy(update={"browser": Path(shell)}) if shell else settings


def _usual_places() -> Iterator[Path]:
    yield from (Path("/opt/google/chrome/chrome"), Path("/opt/microsoft/msedge/msedge"))
    yield Path("/snap/bin/chromium")
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        yield from (folder / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)
    for variable in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
        if root := os.environ.get(variable):
            yield from (Path(root, program) for program in _WINDOWS_PROGRAMS)
