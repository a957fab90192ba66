"""PyInstaller's recipe for the desktop app, which `make app` builds into dist/webmcp-inspector."""

import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImage

NAME = "webmcp-inspector"
HERE = Path(SPECPATH)
ROOT = HERE.parent.parent
ICON = ROOT / "inspector/gui/icon.svg"
# Commands and demos are imported by name, and the demos are found through the metadata's entry points.
PACKAGES = ["inspector", "demo_site"]
# Optional imports of our libraries, which a developer's environment happens to satisfy.
UNUSED = [
    "_pytest",
    "pytest",
    "hypothesis",
    "mypy",
    "pydantic.mypy",
    "pydantic.v1.mypy",
    "setuptools",
    "tkinter",
]


def program_icon():
    """Windows and macOS keep the icon in the program, each in a format of its own."""
    if suffix := {"win32": "ico", "darwin": "icns"}.get(sys.platform):
        converted = str(Path(workpath, f"icon.{suffix}"))
        QImage(str(ICON)).save(converted)
        return converted
    return None


analysis = Analysis(
    [str(HERE / "launch.py")],
    pathex=[str(ROOT)],
    hiddenimports=[
        module
        for package in PACKAGES
        for module in collect_submodules(package, lambda name: "pytest_plugin" not in name)
    ],
    datas=[
        *copy_metadata(NAME, recursive=True),
        *(file for package in PACKAGES for file in collect_data_files(package, excludes=["*/src"])),
    ],
    excludes=UNUSED,
)
icon = program_icon()
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name=NAME,
    icon=icon,
    # One program is both the command line and the window. On Windows, a double-click shows no console.
    hide_console="hide-early" if sys.platform == "win32" else None,
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name=NAME)

if sys.platform == "darwin":
    # A console program would otherwise be kept out of the Dock.
    shown = {"LSBackgroundOnly": False}
    BUNDLE(folder, name="WebMCP Inspector.app", icon=icon, version=version(NAME), info_plist=shown)
else:
    shutil.copy(ROOT / "LICENSE", folder.name)
if sys.platform == "linux":
    shutil.copy(ICON, Path(folder.name, f"{NAME}.svg"))
    for name in ("install.sh", f"{NAME}.desktop", f"{NAME}.xml"):
        shutil.copy(HERE / name, folder.name)
