"""Places screens in rows by their distance from the first, with few crossings."""

from collections import defaultdict
from statistics import fmean

from fast_sugiyama import from_edges

from inspector.analysis.screen_map import AppMap


def place_screens(app: AppMap) -> dict[str, tuple[float, int]]:
    onward: dict[str, list[str]] = defaultdict(list)
    for edge in app.edges.values():
        onward[edge.source].append(edge.target)
    depths: dict[str, int] = {}
    for start in app.screens:
        reached = [] if start in depths else [start]
        depths.setdefault(start, 0)
        for screen in reached:
            for target in onward[screen]:
                if target not in depths:
                    depths[target] = depths[screen] + 1
                    reached.append(target)
    # Only edges that go one row down: a loop would make the library abort the process.
    numbers = {screen: number for number, screen in enumerate(app.screens)}
    down = {(numbers[s], numbers[t]) for s in app.screens for t in onward[s] if depths[t] == depths[s] + 1}
    order: dict[int | str, tuple[int, float]] = {}
    for part, (positions, *_) in enumerate(from_edges(sorted(down), dummy_vertices=False) if down else []):
        order.update((number, (part, x)) for number, (x, _y) in positions)
    # A mirror image has as few crossings. Take the one in which earlier screens stand to the left.
    if _leans_left(order):
        order = {number: (part, -x) for number, (part, x) in order.items()}
    rows: dict[int, list[str]] = defaultdict(list)
    for screen in sorted(app.screens, key=lambda screen: order.get(numbers[screen], (len(numbers), 0))):
        rows[depths[screen]].append(screen)
    return {
        screen: (index - (len(row) - 1) / 2, depth)
        for depth, row in rows.items()
        for index, screen in enumerate(row)
    }


def _leans_left(order: dict[int | str, tuple[int, float]]) -> bool:
    middle = fmean(x for _, x in order.values()) if order else 0
    return sum(int(number) * (x - middle) for number, (_, x) in order.items()) < 0
