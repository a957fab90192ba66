"""Follows which tools a recording's pages offered, and when."""

from collections import Counter
from collections.abc import Iterator, Sequence

from inspector.audit import rules
from inspector.audit.findings import Finding
from inspector.audit.static.definitions import check_definition
from inspector.audit.static.forms import check_form
from inspector.audit.static.offered_tools import check_offer
from inspector.model import events
from inspector.model.forms import Form
from inspector.model.text import counted
from inspector.model.tools import Tool
from inspector.recording.reader import Entry
from inspector.recording.snapshot import Snapshot

_DIAGNOSED = {
    "registration-rejected": "registration-rejected",
    "insecure-context": "tools-unreachable",
    "blocked-by-policy": "tools-unreachable",
    "http-error": "tools-unreachable",
    "origin-not-isolated": "tools-unreachable",
    "form-not-a-tool": "registration-rejected",
}
_AT_ONCE_SECONDS = 0.25


class Registrations:
    def __init__(self) -> None:
        # By frame and name, the latest definition.
        self.tools: dict[tuple[str, str], Tool] = {}
        # Names that were on offer before anyone had done anything.
        self.initial: set[str] = set()
        self._found: dict[tuple[str, str | None], Finding] = {}
        self._met: list[Tool] = []
        self._checked: dict[tuple[str, str], Tool] = {}
        self._present: set[int] = set()
        self._offers: dict[frozenset[int], list[Tool]] = {}
        self._checked_offers: set[frozenset[int]] = set()
        self._offer_changed = self._touched = self._ever_touched = False
        self.first_url = ""
        self._load_step = 0
        self.first_tool_seconds = 0.0
        self._awaited_since: float | None = None
        self._removed: dict[int, tuple[float, Tool]] = {}
        self._churn: Counter[int] = Counter()
        self._polyfilled: dict[str, Tool] = {}

    def absorb(self, entry: Entry, page: Snapshot) -> None:
        """`page` is as it was before the event."""
        match event := entry.event:
            case events.Navigated(frame_name="") if event.api is not None:
                self.first_url = self.first_url or event.url
                self._awaited_since, self._touched = entry.time, False
                self._load_step = entry.step
                self._removed.clear()
                self._churn.clear()
            case events.Disconnected():
                self._note_offer(page)
            case events.CallStarted() | events.Gesture():
                self._note_offer(page)
                self._touched = self._ever_touched = True
            case events.ToolsChanged():
                self._offer_changed = True
                self._present -= {tool.id for tool in event.removed}
                self._present |= {tool.id for tool in event.added}
                self._removed.update((tool.id, (entry.time, tool)) for tool in event.removed)
                for tool in event.added:
                    self._registered(tool, entry, page)
            case events.Diagnosed(diagnostic=diagnostic) if rule := _DIAGNOSED.get(diagnostic.code):
                # A probe may well follow a link to a page that is not there.
                if diagnostic.code != "http-error" or not self._ever_touched:
                    finding = Finding.of(rule, None, diagnostic.message, filter(None, [diagnostic.frame]))
                    finding.repair = diagnostic.repair or finding.repair
                    self._found.setdefault((rule, diagnostic.message), finding)

    def findings(self, page: Snapshot, forms: Sequence[Form]) -> Iterator[Finding]:
        self._note_offer(page)
        while self._met:
            self._keep(*check_definition(self._met.pop()))
        while self._offers:
            self._keep(*check_offer(self._offers.popitem()[1]))
        yield from self._found.values()
        by_tool = {(form.frame_name, form.tool): form for form in forms}
        for key, tool in self.tools.items():
            if tool.kind == "declarative":
                yield from check_form(tool, by_tool.get(key))
        if self.first_url and not self._checked:
            yield Finding.of(
                "no-tools", None, "The page offered no tool.", [d.message for d in page.diagnostics]
            )
        if hidden := list(self._polyfilled.values()):
            message = f"The browser does not know of {counted(len(hidden), 'tool')}."
            yield Finding.of("polyfill-only", None, message, self._polyfilled, source=hidden[0].source)

    def met(self) -> list[Tool]:
        """Leaves out the tools that came and went before anybody could have called them."""
        return [tool for key, tool in self.tools.items() if key in self._checked or tool.id in self._present]

    def _keep(self, *findings: Finding) -> None:
        for finding in findings:
            self._found.setdefault((finding.rule, finding.tool), finding)

    def _note_offer(self, page: Snapshot) -> None:
        """Only what an agent could have met counts, not the lists that a page passes through."""
        for tool in page.tools.values() if self._offer_changed else ():
            known = self._checked.get((tool.frame_name, tool.name))
            if known is None or (known.definition(), known.exposed_to) != (
                tool.definition(),
                tool.exposed_to,
            ):
                self._met.append(tool)
            self._checked[tool.frame_name, tool.name] = tool
        if self._offer_changed and (ids := frozenset(page.tools)) not in self._checked_offers:
            self._checked_offers.add(ids)
            self._offers[ids] = list(page.tools.values())
        self._offer_changed = False

    def _registered(self, tool: Tool, entry: Entry, page: Snapshot) -> None:
        time = entry.time
        self.tools[tool.frame_name, tool.name] = tool
        if not self._ever_touched:
            self.initial.add(tool.name)
        if tool.surface == "polyfill" and page.api == "native":
            self._polyfilled[tool.name] = tool
        else:
            self._polyfilled.pop(tool.name, None)
        if self._awaited_since is not None:
            delay, self._awaited_since = time - self._awaited_since, None
            self.first_tool_seconds = self.first_tool_seconds or delay
            # A tool that comes with the load itself is as early as can be, however slow the machine.
            if delay > rules.LATE_SECONDS and not self._touched and entry.step != self._load_step:
                message = f"The first tool came {delay:.1f} s after the page began to load."
                self._keep(Finding.of("late-registration", None, message, source=tool.source))
        removed_at, former = self._removed.pop(tool.id, (0.0, None))
        if former and former.definition() == tool.definition() and time - removed_at < _AT_ONCE_SECONDS:
            # The browser registers a form anew whenever its markup changes, which is no fault of the page.
            self._churn[tool.id] += tool.kind == "imperative"
            if self._churn[tool.id] == rules.CHURN:
                message = f"It was registered again, unchanged, {rules.CHURN} times or more."
                self._keep(Finding.of("tool-churn", tool, message))
