"""The application map: what a site declares, joined with where its recordings really went."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from inspector.analysis.random_ids import is_id_in_url
from inspector.model import events
from inspector.model.screen_map import DeclaredMap, Workflow
from inspector.model.urls import url_parts
from inspector.recording.reader import Entry, Recording

_KINDS = ("navigation", "screen", "app", "tools", "call", "ended", "gesture")


def route_of(url: str) -> str:
    """Returns the path, and a fragment that is itself a path, with ids folded together."""
    parts = url_parts(url)
    fragment = parts.fragment.partition("?")[0]
    route = (parts.path or "/") + (f"#{fragment}" if fragment.startswith(("/", "!/")) else "")
    folded = "/".join(":id" if is_id_in_url(part) else part for part in route.split("/"))
    return folded.rstrip("/") or "/"


@dataclass
class Stay:
    step: int
    # The declared screen's id, or else the route.
    name: str
    declared: bool
    # What led here; None for a load or a typed address, which follow no edge.
    action: str | None
    by_person: bool
    tools: frozenset[str]
    completed_tools: set[str] = field(default_factory=set)


class Trail:
    """Lists the screens that one recording passed through. `advance` reads only what is new."""

    def __init__(self, recording: Recording) -> None:
        self.declared: DeclaredMap | None = None
        self.stays: list[Stay] = []
        # By the name of a tool that completed, or of an action by which a person changed screen.
        self.uses: dict[str, list[int]] = {}
        self._recording = recording
        self._position = 0
        self._tools: dict[int, str] = {}
        self._calls: dict[int, tuple[str, Stay]] = {}
        self._route = ""
        # The steps that loaded a page, where others follow an edge.
        self._loads: set[int] = set()

    def advance(self, limit: int | None = None) -> int:
        """Reads up to `limit` more events, and returns how many there were."""
        entries = list(islice(self._recording.entries(_KINDS, after=self._position), limit))
        for entry in entries:
            self._position = entry.position
            self._absorb(entry)
        return len(entries)

    def _absorb(self, entry: Entry) -> None:
        here = self.stays[-1] if self.stays else None
        match event := entry.event:
            case events.AppDeclared():
                self.declared = event.map or self.declared
            case events.CallStarted() if here:
                self._calls[entry.step] = event.tool, here
            case events.CallEnded() if entry.step in self._calls:
                tool, stay = self._calls.pop(entry.step)
                if event.outcome == "completed":
                    stay.completed_tools.add(tool)
                if event.outcome in ("completed", "navigated"):
                    self.uses.setdefault(tool, []).append(entry.step)
            case events.ScreenDeclared():
                self._arrive(entry, event.screen or self._route, declared=event.screen is not None)
            case events.Gesture(gesture="goto" | "reload"):
                self._loads.add(entry.step)
            case events.Navigated(frame_name=""):
                if event.api is not None and self._recording.step(entry.step).kind == "navigation":
                    self._loads.add(entry.step)
                self._route = route_of(event.url)
                if event.api is not None or not (here and here.declared):
                    self._arrive(entry, self._route, declared=False)
            case events.ToolsChanged():
                for removed in event.removed:
                    self._tools.pop(removed.id, None)
                self._tools.update((added.id, added.name) for added in event.added)
                if here and here.declared:
                    here.tools |= frozenset(self._tools.values())
                elif here:
                    self._arrive(entry, here.name, declared=False)

    def _arrive(self, entry: Entry, name: str, *, declared: bool) -> None:
        step, tools = self._recording.step(entry.step), frozenset(self._tools.values())
        here = self.stays[-1] if self.stays else None
        if here and (here.name, here.declared) == (name, declared) and (declared or here.tools == tools):
            return
        if here and not here.declared:
            # A page comes up in stages. Neither a half-registered tool list nor a redirect is a screen.
            still_loading = step.actor == "page" and (declared or (name == here.name and tools > here.tools))
            if here.step == entry.step or still_loading:
                here.name, here.declared, here.tools = name, declared, tools
                return
        jumped = here is None or entry.step in self._loads
        named = self._action_before(entry) if declared else None
        action = None if jumped else named or (step.label if step.actor != "page" else "by itself")
        if named and step.kind != "call":
            self.uses.setdefault(named, []).append(entry.step)
        self.stays.append(Stay(entry.step, name, declared, action, step.kind != "call" and not named, tools))

    def _action_before(self, entry: Entry) -> str | None:
        for earlier in self._recording.entries(
            after=entry.position - 5, until=entry.position, backwards=True
        ):
            event = earlier.event
            if earlier.step == entry.step and isinstance(event, events.Transition) and event.action:
                return event.action
        return None


@dataclass
class Screen:
    id: str
    title: str
    description: str = ""
    declared: bool = False
    declared_tools: list[str] = field(default_factory=list)
    offered_tools: set[str] = field(default_factory=set)
    visits: int = 0

    @property
    def tools(self) -> list[str]:
        return self.declared_tools or sorted(self.offered_tools)


@dataclass
class Edge:
    source: str
    target: str
    action: str
    declared: bool = False
    visits: int = 0


class ScreenVisit(NamedTuple):
    step: int
    screen: str
    # None where the screen was loaded rather than reached.
    edge: Edge | None


class MapDeviation(NamedTuple):
    screen: str
    step: int
    message: str
    edge: Edge | None = None


@dataclass
class AppMap:
    has_declaration: bool = False
    screens: dict[str, Screen] = field(default_factory=dict)
    edges: dict[tuple[str, str, str], Edge] = field(default_factory=dict)
    workflows: list[Workflow] = field(default_factory=list)
    path: list[ScreenVisit] = field(default_factory=list)
    differences: list[MapDeviation] = field(default_factory=list)
    uses: dict[str, list[int]] = field(default_factory=dict)

    @property
    def unvisited_screens(self) -> list[Screen]:
        return [screen for screen in self.screens.values() if not screen.visits]

    @property
    def unvisited_edges(self) -> list[Edge]:
        return [edge for edge in self.edges.values() if not edge.visits]

    def walked(self, workflow: Workflow, until: int) -> list[int | None]:
        """Returns the step that first used each of the workflow's tools. One listed twice needs two uses."""
        uses = {tool: iter(self.uses.get(tool, ())) for tool in workflow.steps}
        firsts = (next(uses[tool], None) for tool in workflow.steps)
        return [step if step and step <= until else None for step in firsts]

    def path_until(self, step: int) -> list[ScreenVisit]:
        return [move for move in self.path if move.step <= step]


def app_map(*recordings: Recording) -> AppMap:
    """Several recordings of one site give one map, whose visits are their coverage."""
    return join(read_trail(recording) for recording in recordings)


def read_trail(recording: Recording) -> Trail:
    """A trail outlives its recording, so a suite can keep one for each scenario and `join` them."""
    trail = Trail(recording)
    trail.advance()
    return trail


def join(trails: Iterable[Trail]) -> AppMap:
    joiner, trails = _Joiner(), list(trails)
    for trail in trails:
        if trail.declared is not None:
            joiner.declare(trail.declared)
    for trail in trails:
        joiner.walk(trail.stays)
        for tool, steps in trail.uses.items():
            joiner.map.uses.setdefault(tool, []).extend(steps)
    return joiner.map


class _Joiner:
    def __init__(self) -> None:
        self.map = AppMap()
        self._variants: dict[str, dict[frozenset[str], str]] = {}
        self._declared_between: dict[tuple[str, str], dict[str, Edge]] = {}
        self._listed_tools: set[str] = set()
        self._reported: set[str] = set()

    def declare(self, declared: DeclaredMap) -> None:
        self.map.has_declaration, self.map.workflows = True, declared.workflows
        for each in declared.screens:
            self.map.screens[each.id] = Screen(
                each.id, each.title or each.id, each.description, True, each.tools
            )
            self._listed_tools.update(each.tools)
        for link in declared.edges:
            edge = Edge(link.source, link.target, link.action, declared=True)
            self.map.edges[link.source, link.target, link.action] = edge
            self._declared_between.setdefault((link.source, link.target), {})[link.action] = edge
            for end in (link.source, link.target):
                self.map.screens.setdefault(end, Screen(end, end, declared=True))

    def walk(self, stays: list[Stay]) -> None:
        previous: Screen | None = None
        for stay in stays:
            screen = self._screen_of(stay)
            screen.offered_tools |= stay.tools
            self._compare(screen, stay)
            if screen is not previous:
                screen.visits += 1
                edge = self._take(previous, screen, stay) if previous and stay.action else None
                self.map.path.append(ScreenVisit(stay.step, screen.id, edge))
            previous = screen

    def _screen_of(self, stay: Stay) -> Screen:
        name, description = stay.name, ""
        if not stay.declared:
            variants = self._variants.setdefault(name, {})
            if variants:
                first = next(iter(variants))
                added, gone = sorted(stay.tools - first), sorted(first - stay.tools)
                description = " ".join([f"+{tool}" for tool in added] + [f"−{tool}" for tool in gone])
            name = variants.setdefault(stay.tools, f"{name} ({len(variants) + 1})" if variants else name)
        return self.map.screens.setdefault(name, Screen(name, name, description))

    def _take(self, source: Screen, target: Screen, stay: Stay) -> Edge:
        declared = self._declared_between.get((source.id, target.id), {})
        edge = Edge(source.id, target.id, stay.action or "")
        if stay.by_person and declared:
            # A click has no name to compare, so it counts as the declared way between its two screens.
            edge = replace(edge, action=next(iter(declared)))
        edge = self.map.edges.setdefault((edge.source, edge.target, edge.action), edge)
        edge.visits += 1
        if self._declared_between and not edge.declared:
            message = f"{edge.action} led from {source.title} to {target.title}, which is not declared."
            self._report(MapDeviation(target.id, stay.step, message, edge))
        return edge

    def _compare(self, screen: Screen, stay: Stay) -> None:
        title, declared = screen.title, set(screen.declared_tools)
        if screen.declared:
            # Tools may still be on their way while nothing is on offer.
            missing = sorted(declared - screen.offered_tools) if stay.tools else []
            misplaced = sorted((stay.completed_tools & self._listed_tools) - declared)
            problems = [f"{title} declares {tool}, which was not on offer there." for tool in missing]
            problems += [f"{tool} worked on {title}, where it is not declared." for tool in misplaced]
        else:
            problems = [f"The screen {title} is not declared."] if self.map.has_declaration else []
        for message in problems:
            self._report(MapDeviation(screen.id, stay.step, message))

    def _report(self, difference: MapDeviation) -> None:
        if difference.message not in self._reported:
            self._reported.add(difference.message)
            self.map.differences.append(difference)
