"""The explored states. Counting paths through them counts the schedules that were never played."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from inspector.races.report import Failure, StateEdge
from inspector.races.search_space import Position, Schedule


class StateLink(NamedTuple):
    target: "StateNode"
    label: str
    failures: tuple[Failure, ...]


@dataclass(eq=False)
class StateNode:
    lanes: tuple[str, ...]
    untried: list[str]
    links: dict[str, StateLink] = field(default_factory=dict)
    # Every move below it has been tried.
    finished: bool = False


@dataclass
class ScheduleCounts:
    schedules: int = 0
    failing: int = 0
    merged: int = 0
    edges: list[StateEdge] = field(default_factory=list)
    # Each failure once, with the shortest schedule that reaches it.
    shortest: dict[tuple[str, str], tuple[Failure, Schedule]] = field(default_factory=dict)


class StateGraph:
    def __init__(self, *, merge: bool = True) -> None:
        self.nodes: dict[Hashable, StateNode] = {}
        self._keys: set[Hashable] = set()
        self._merge = merge

    @property
    def root(self) -> StateNode:
        return next(iter(self.nodes.values()))

    @property
    def states(self) -> int:
        """Only equally long schedules are joined, but a state that two lengths reach is still one state."""
        return len(self._keys) if self._merge else len(self.nodes)

    def node_at(self, schedule: Schedule, position: Position) -> StateNode:
        key = (len(schedule), position.key) if self._merge else schedule
        if key not in self.nodes:
            self._keys.add(position.key)
            self.nodes[key] = StateNode(position.lanes, list(position.lanes))
        return self.nodes[key]

    def count_schedules(self) -> ScheduleCounts:
        """Counts breadth first and in the lanes' order, so that the order of exploring does not show."""
        counts = ScheduleCounts()
        if not self.nodes:
            return counts
        order, routes = [self.root], {self.root: (0, Schedule())}
        paths, sound_paths = Counter({self.root: 1}), Counter({self.root: 1})
        for node in order:
            number, route = routes[node]
            if not node.lanes:
                counts.schedules += paths[node]
                counts.failing += paths[node] - sound_paths[node]
            for lane in filter(node.links.__contains__, node.lanes):
                target, label, failures = node.links[lane]
                if target in routes:
                    counts.merged += 1
                else:
                    routes[target] = len(order), (*route, lane)
                    order.append(target)
                paths[target] += paths[node]
                sound_paths[target] += 0 if failures else sound_paths[node]
                for failure in failures:
                    counts.shortest.setdefault(failure.signature, (failure, (*route, lane)))
                counts.edges.append(
                    StateEdge(
                        source=number, target=routes[target][0], lane=lane, label=label, fails=bool(failures)
                    )
                )
        doomed: set[int] = set()
        for edge in reversed(counts.edges):
            edge.leads_to_failure = edge.fails or edge.target in doomed
            if edge.leads_to_failure:
                doomed.add(edge.source)
        return counts
