"""See what a WebMCP tool did. This module's exports are the public Python API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inspector.browser.launcher import Browser
    from inspector.core.inspector import Inspector
    from inspector.core.sync_inspector import SyncInspector
    from inspector.manifest.python_app import ManifestApp
    from inspector.model.calls import Call, StepReport
    from inspector.model.changes import Change
    from inspector.model.errors import InputError, InspectorError, SetupError, SiteError
    from inspector.model.network import NetworkRule
    from inspector.model.settings import Settings
    from inspector.model.tools import Tool
    from inspector.model.values import MISSING
    from inspector.recording.reader import Recording

__all__ = [
    "MISSING",
    "Browser",
    "Call",
    "Change",
    "InputError",
    "Inspector",
    "InspectorError",
    "ManifestApp",
    "NetworkRule",
    "Recording",
    "Settings",
    "SetupError",
    "SiteError",
    "StepReport",
    "SyncInspector",
    "Tool",
]

# Imported on first use, so that `--help` and the pytest plugin load nothing heavy.
_MODULES = {
    "browser.launcher": ["Browser"],
    "core.sync_inspector": ["SyncInspector"],
    "core.inspector": ["Inspector"],
    "manifest.python_app": ["ManifestApp"],
    "model.calls": ["Call", "StepReport"],
    "model.changes": ["Change"],
    "model.errors": ["InputError", "InspectorError", "SetupError", "SiteError"],
    "model.network": ["NetworkRule"],
    "model.settings": ["Settings"],
    "model.tools": ["Tool"],
    "model.values": ["MISSING"],
    "recording.reader": ["Recording"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
