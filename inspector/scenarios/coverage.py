"""What a run never touched: tools, screens and the edges between them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel

from inspector.analysis.screen_map import Trail, join, read_trail
from inspector.model.events import CallStarted, ToolsChanged
from inspector.recording.reader import Recording


@dataclass
class Visit:
    """Holds what one scenario saw of a site, and outlives the recording."""

    site: str
    offered: set[str]
    called: set[str]
    trail: Trail


class CoveredNames(BaseModel):
    covered: list[str]
    missed: list[str]

    @property
    def total(self) -> int:
        return len(self.covered) + len(self.missed)


class SiteCoverage(BaseModel):
    target: str
    # Without a declared map, only what was visited is known.
    has_map: bool
    tools: CoveredNames
    screens: CoveredNames
    edges: CoveredNames


def visit_of(recording: Recording, target: str) -> Visit:
    site = re.match(r"https?://[^/?#]*|[^?#]*", target)
    visit = Visit(site[0] if site else target, set(), set(), read_trail(recording))
    for entry in recording.entries(["tools", "call"]):
        if isinstance(entry.event, ToolsChanged):
            visit.offered.update(tool.name for tool in entry.event.added)
        elif isinstance(entry.event, CallStarted):
            visit.called.add(entry.event.tool)
    return visit


def coverage_of(visits: Iterable[Visit]) -> list[SiteCoverage]:
    by_site: dict[str, list[Visit]] = {}
    for visit in visits:
        by_site.setdefault(visit.site, []).append(visit)
    return [_site_coverage(site, its_visits) for site, its_visits in by_site.items()]


def _site_coverage(site: str, visits: list[Visit]) -> SiteCoverage:
    app = join(visit.trail for visit in visits)
    called = {tool for visit in visits for tool in visit.called}
    known = {tool for visit in visits for tool in visit.offered}
    known.update(tool for screen in app.screens.values() for tool in screen.declared_tools)
    return SiteCoverage(
        target=site,
        has_map=app.has_declaration,
        tools=_split((tool, tool in called) for tool in sorted(known | called)),
        screens=_split((screen.id, screen.visits > 0) for screen in app.screens.values()),
        edges=_split((f"{e.source} → {e.target} ({e.action})", e.visits > 0) for e in app.edges.values()),
    )


def _split(items: Iterable[tuple[str, bool]]) -> CoveredNames:
    names = CoveredNames(covered=[], missed=[])
    for name, is_covered in items:
        (names.covered if is_covered else names.missed).append(name)
    return names
