"""Everything that is known about the page at one point in the log."""

from collections.abc import Iterable

from pydantic import BaseModel

from inspector.model import events
from inspector.model.changes import Change
from inspector.model.diagnostics import Diagnostic
from inspector.model.parity import ParityRow
from inspector.model.paths import Segments, format_path
from inspector.model.screen_map import DeclaredMap
from inspector.model.tools import Tool
from inspector.model.values import Json

# How often the page has to change a value with nobody's help for that to be certain.
_CERTAIN_AFTER = 3
_MOST_COUNTED = 2000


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
    # How often the page alone has edited each value, and how often it has touched each place in any way.
    unprompted_changes: dict[str, int] = {}
    unprompted_places: dict[str, int] = {}
    # The step that last changed each place after its wait had ended.
    late_steps: dict[str, int] = {}

    def changes_by_itself(self, at: Segments, *, suspected: bool = False, resized: bool = False) -> bool:
        """Tells whether the page keeps changing this value with nobody's help, as a clock does.

        With `suspected`, once is enough, in any item of a list. Once is not enough if the value was added
        or removed (`resized`), since a list that the page filled once has only been loaded.
        """
        edits = self.unprompted_changes.get(format_path(at), 0) if self.unprompted_changes else 0
        if not suspected:
            return edits >= _CERTAIN_AFTER
        touches = self.unprompted_places.get(_place(at), 0)
        return touches >= _CERTAIN_AFTER if resized else bool(edits or touches)

    def mismatched_selectors(self) -> set[str]:
        return {row.binding.selector for row in self.parity if row.verdict == "mismatch"}

    def apply(self, event: events.Event, step_kind: str, step: int = 0) -> None:
        # A step that opens with a transition has no call, gesture or page load behind it.
        unprompted = step_kind == "transition"
        match event:
            case events.Transition():
                for change in event.changes:
                    change.apply_to(self.state)
                if unprompted or event.late:
                    own = event.changes if unprompted else self._repeated(event.changes, step)
                    _count(self.unprompted_changes, [c.path for c in own if not c.resizes])
                    _count(self.unprompted_places, {_place(change.segments) for change in own})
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

    def _repeated(self, late: list[Change], step: int) -> list[Change]:
        """One late change is the step's own work. More of them in one place are a clock that it started."""
        repeated = [change for change in late if self.late_steps.get(_place(change.segments)) == step]
        for place in (_place(change.segments) for change in late):
            if place in self.late_steps or len(self.late_steps) < _MOST_COUNTED:
                self.late_steps[place] = step
        return repeated


def _place(at: Segments) -> str:
    return format_path(tuple(0 if isinstance(key, int) else key for key in at))


def _count(counts: dict[str, int], paths: Iterable[str]) -> None:
    for path in paths:
        if path in counts or len(counts) < _MOST_COUNTED:
            counts[path] = min(counts.get(path, 0) + 1, _CERTAIN_AFTER)
