"""Applies every rule to a recording, in one pass. One that grows is read on from where it was left."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from inspector.audit.behaviour.calls import Behaviour
from inspector.audit.behaviour.judge import folded
from inspector.audit.findings import Finding, Report, check_settings
from inspector.audit.static.offered_tools import tokens_of
from inspector.audit.static.registrations import Registrations
from inspector.model.forms import Form
from inspector.model.roots import roots_of
from inspector.model.settings import AuditSettings
from inspector.model.text import counted
from inspector.recording.reader import Recording
from inspector.recording.snapshot import Snapshot

_BATCH = 2000


class Auditor:
    def __init__(self, recording: Recording, source: int = 0) -> None:
        """`source` tells this recording from others whose observations are judged with it."""
        self._page = Snapshot()
        self.behaviour = Behaviour(recording, source)
        self.registrations = Registrations()
        # What only a live page can tell.
        self.forms: Sequence[Form] = ()
        self.tools_without_alias: set[str] | None = None
        self._recording = recording
        self._position = 0
        self._opened_by: dict[int, str] = {}

    def advance(self, limit: int = _BATCH) -> int:
        """Reads up to `limit` more events, and returns how many there were."""
        entries = list(islice(self._recording.entries(after=self._position), limit))
        for entry in entries:
            opened_by = self._opened_by.setdefault(entry.step, entry.event.kind)
            self.registrations.absorb(entry, self._page)
            self.behaviour.absorb(entry, opened_by, self._page)
            self._page.apply(entry.event, opened_by, entry.step)
            self._position = entry.position
        return len(entries)

    def catch_up(self) -> None:
        while self.advance():
            pass

    @property
    def legacy_tools(self) -> list[str]:
        return [tool.name for tool in self.registrations.tools.values() if tool.surface == "navigator"]

    def report(self, settings: AuditSettings, behaviour: Iterable[Finding] | None = None) -> Report:
        """`behaviour` stands in for this recording's own behaviour findings."""
        check_settings(settings)
        self.catch_up()
        tools = self.registrations.met()
        report = Report(
            target=self._recording.info.target,
            url=self.registrations.first_url,
            findings=[],
            tools=tools,
            later_tools={tool.name for tool in tools} - self.registrations.initial,
            tokens={tool.name: tokens_of(tool) for tool in tools},
            calls=self.behaviour.call_count,
            notes=list(self._blind_spots()),
        )
        behaviour = self.behaviour.all_findings() if behaviour is None else behaviour
        report.add([*self.static_findings(), *folded(behaviour)], settings)
        return report

    def static_findings(self) -> list[Finding]:
        return [*self.registrations.findings(self._page, self.forms), *self._legacy()]

    def _legacy(self) -> Iterator[Finding]:
        names, surviving = self.legacy_tools, self.tools_without_alias
        if surviving is not None:
            # A page that falls back for its first tools will do so for its later ones.
            names = [
                name
                for name in names
                if name not in surviving and (not surviving or name in self.registrations.initial)
            ]
        if not names:
            return
        source = next(tool.source for tool in self.registrations.tools.values() if tool.name == names[0])
        message = f"The page registers {counted(len(names), 'tool')} on the obsolete navigator.modelContext"
        if surviving is None:
            message += ". Whether it falls back to document.modelContext is not known."
        else:
            message += ", and does not fall back to document.modelContext."
        yield Finding.of(
            "legacy-api",
            None,
            message,
            names,
            source=source,
            severity="warning" if surviving is None else "error",
        )

    def _blind_spots(self) -> Iterator[str]:
        if not self.behaviour.call_count:
            yield "No tool was called, so only definitions were checked. A probe makes the calls."
        elif not any(root in self._page.state for root in roots_of("store", "server")):
            yield (
                "No store was found on the page, so the rules saw the screen, storage, requests and read "
                "tools' answers. --state, --state-url or --state-tool would show them more."
            )


def audit_recording(recording: Recording, settings: AuditSettings | None = None) -> Report:
    return Auditor(recording).report(settings or AuditSettings())


def findings_in(recording: Recording) -> list[Finding]:
    """Returns every case of every rule, before those with one cause are folded into one finding."""
    auditor = Auditor(recording)
    auditor.catch_up()
    # Broken input that does no harm is left out, so that a repair need only undo the harm.
    found = auditor.behaviour.all_findings()
    return auditor.static_findings() + [
        e for e in found if (e.rule, e.tier) != ("schema-not-enforced", "advice")
    ]
