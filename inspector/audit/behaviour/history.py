"""Reads a recording's events into observations."""

from collections.abc import Callable, Iterable

from inspector.analysis.step_effects import muted_paths
from inspector.audit.behaviour.observation import Observation, State
from inspector.audit.schemas import visible_violations
from inspector.model import events
from inspector.model.changes import Change
from inspector.model.schemas import SchemaCheck
from inspector.model.tools import Tool
from inspector.model.values import Json
from inspector.recording.reader import Entry, Recording
from inspector.recording.snapshot import Snapshot

# What the page does by itself this soon after a call may be that call's doing.
AFTERMATH_SECONDS = 1.5
# Late events find their step among this many.
_MOST_REMEMBERED = 200


def key_of(tool: Tool) -> str:
    return f"{tool.name} in {tool.frame_name}" if tool.frame_name else tool.name


class History:
    def __init__(self, recording: Recording, source: int, on_begun: Callable[[Observation], None]) -> None:
        self.latest: Observation | None = None
        self.by_step: dict[int, Observation] = {}
        self._recording, self._source, self._on_begun = recording, source, on_begun
        self._muted = muted_paths(recording)
        self._state: State = {}
        self._running: list[Observation] = []
        self._last_time = 0.0
        self._is_starting_afresh = False

    def start_afresh(self, *, is_over: bool = False) -> None:
        """Says that the page is being cleared and loaded in its own tab, which a recording does not tell."""
        self._is_starting_afresh = not is_over
        if not is_over:
            self.latest, self._running = None, []

    def absorb(self, entry: Entry, opened_by: str, page: Snapshot) -> None:
        """`page` is as it was before the event."""
        event, seen = entry.event, self.by_step.get(entry.step)
        if isinstance(event, events.Disconnected):
            self.latest, self._running = None, []
        elif seen is None:
            seen = self._begin(entry, page)
        if isinstance(event, events.Transition):
            self._state = _changed(self._state, event.changes)
            self._sort(entry, event, seen, opened_by, page)
        if self.latest is not None:
            self.latest.after = self._state
        # The load that follows a person's link is recorded as a step of the page.
        seen = seen or (self.latest if self.latest and self.latest.kind == "load" else None)
        if seen is not None:
            self._add(seen, entry, page)

    def _begin(self, entry: Entry, page: Snapshot) -> Observation | None:
        event = entry.event
        if isinstance(event, events.Gesture) and event.gesture not in ("goto", "reload"):
            for call in (each for each in self._running if each.waited or each.asks_on_screen):
                call.waited, self.by_step[entry.step] = True, call
                return call
        if isinstance(event, events.Gesture) and self._is_starting_afresh:
            self.latest = None
            seen = self._new(entry, "load", "the load")
        elif isinstance(event, events.CallStarted):
            tool = page.tools.get(event.tool_id) or Tool(name=event.tool, frame_name=event.frame_name)
            seen = self._new(entry, "call", key_of(tool))
            seen.tool, seen.args = tool, event.args
            seen.violations = visible_violations(SchemaCheck(tool.input_schema), event.args)
            seen.overlapped = any(not call.waited for call in self._running)
        elif isinstance(event, events.Gesture):
            what = event.selector or (event.value if event.gesture == "goto" else "")
            seen = self._new(entry, "reload" if event.gesture == "reload" else "gesture", "")
            seen.name = f"{event.gesture} {what}".strip()
            seen.args = {"value": event.value} if event.selector and event.value is not None else None
        elif isinstance(event, events.Navigated) and event.api and not event.frame_name:
            seen = self._new(entry, "load", "the load")
        else:
            return None
        for call in self._running:
            call.overlapped |= seen.kind != "load"
        self._running += [seen] if seen.kind == "call" else []
        self._on_begun(seen)
        return seen

    def _new(self, entry: Entry, kind: Json, name: str) -> Observation:
        queries, state = list(self._recording.info.settings.get("queries") or []), self._state
        seen = Observation(
            self._source, entry.step, kind, name, state, state, self.latest, self._muted, queries
        )
        if self.latest is not None:
            self.latest.following = seen
        self.latest = self.by_step[entry.step] = seen
        while len(self.by_step) > _MOST_REMEMBERED:
            del self.by_step[next(iter(self.by_step))]
        return seen

    def _add(self, seen: Observation, entry: Entry, page: Snapshot) -> None:
        seen.happened.append(event := entry.event)
        seen.outdate()
        if seen is self.latest:
            self._last_time, seen.tools_after = entry.time, len(page.tools)
        if isinstance(event, events.ToolsChanged) and seen is self.latest:
            kept = page.tools.keys() - {tool.id for tool in event.removed}
            seen.tools_after = len(kept | {tool.id for tool in event.added})
        elif isinstance(event, events.CallWaiting | events.DialogShown):
            seen.waited = True
        elif isinstance(event, events.WorkPending):
            # Work also ends when its document goes, and then nobody saw what it would have done.
            seen.unfinished = bool(event.pending) or (seen.unfinished and seen is not self.latest)
        elif isinstance(event, events.CallEnded):
            seen.ended = event
            seen.waited |= event.outcome in ("timeout", "cancelled") and seen.asks_on_screen
            seen.unfinished |= not event.settled
            self._running = [call for call in self._running if call is not seen]
            if last := seen.last_action:
                last.outdate()

    def _sort(
        self, entry: Entry, event: events.Transition, seen: Observation | None, opened_by: str, page: Snapshot
    ) -> None:
        """Sets apart what the page changes by itself."""
        if seen is not None:
            seen.noise.update(c.segments for c in event.changes if page.changes_by_itself(c.segments))
        elif opened_by == "transition" and self.latest and entry.time - self._last_time < AFTERMATH_SECONDS:
            self.latest.has_aftermath |= any(
                not page.changes_by_itself(change.segments, suspected=True, resized=change.resizes)
                and not self._muted.covers(change.segments)
                for change in event.changes
            )


def _changed(state: State, changes: Iterable[Change]) -> State:
    """Copies only the containers on the way to each change, so that earlier states stay as they were."""
    state = dict(state)
    copied: dict[int, Json] = {id(state): state}
    for change in changes:
        parent: Json = state
        for key in change.segments[:-1]:
            try:
                child = parent[key]
            except (LookupError, TypeError):
                break
            if isinstance(child, dict | list) and id(child) not in copied:
                child = parent[key] = child.copy()
                copied[id(child)] = child
            parent = child
        change.apply_to(state)
    return state
