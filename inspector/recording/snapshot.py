"""Everything that is known about the page at one point in the log."""

from pydantic import BaseModel

from inspector.model import events
from inspector.model.appmap import DeclaredMap
from inspector.model.changes import Change
from inspector.model.diagnostics import Diagnostic
from inspector.model.parity import ParityRow
from inspector.model.tools import Tool
from inspector.model.values import Json

# A value counts as noise once the page has changed it this often with nobody's help.
_RESTLESS_AFTER = 3
_MOST_RESTLESS_PATHS = 2000


class Snapshot(BaseModel):
    state: dict[str, Json] = {}
    tools: dict[int, Tool] = {}
    url: str = ""
    api: events.Api | None = None
    app_name: str | None = None
    declared_map: DeclaredMap | None = None
    declared_screen: str | None = None
    parity: list[ParityRow] = []
    diagnostics: list[Diagnostic] = []
    disconnected: str | None = None
    unprompted_changes: dict[str, int] = {}

    def is_noise(self, change: Change) -> bool:
        return self.unprompted_changes.get(change.path, 0) >= _RESTLESS_AFTER

    def mismatched_selectors(self) -> set[str]:
        return {row.binding.selector for row in self.parity if row.verdict == "mismatch"}

    def apply(self, event: events.Event, step_kind: str) -> None:
        # A step that opens with a transition has no call, gesture or page load behind it.
        unprompted = step_kind == "transition"
        match event:
            case events.Transition():
                for change in event.changes:
                    change.apply_to(self.state)
                    if unprompted and not (change.added or change.removed):
                        self._count_unprompted(change.path)
            case events.ToolsChanged():
                for tool in event.removed:
                    self.tools.pop(tool.id, None)
                self.tools.update((tool.id, tool) for tool in event.added)
            case events.Navigated(frame_name=""):
                self.url = event.url
                if event.api is not None:
                    self.api, self.diagnostics = event.api, []
                    self.declared_screen = self.disconnected = None
            case events.AppDeclared():
                self.app_name, self.declared_map = event.name, event.map
            case events.ScreenDeclared():
                self.declared_screen = event.screen
            case events.ParityChecked():
                self.parity = event.rows
            case events.Diagnosed():
                self.diagnostics.append(event.diagnostic)
            case events.Disconnected(is_fault=True):
                self.disconnected = event.reason

    def _count_unprompted(self, path: str) -> None:
        counts = self.unprompted_changes
        if path in counts or len(counts) < _MOST_RESTLESS_PATHS:
            counts[path] = min(counts.get(path, 0) + 1, _RESTLESS_AFTER)
