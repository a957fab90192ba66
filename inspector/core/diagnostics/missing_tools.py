"""Finds in the recording why a page has no tools, or lacks one that it had."""

from collections.abc import Iterator
from itertools import islice

from inspector.core.diagnostics.messages import diagnose
from inspector.model import events
from inspector.model.diagnostics import Diagnostic
from inspector.model.text import shorten
from inspector.model.tools import Tool
from inspector.recording.reader import Entry, Recording
from inspector.recording.snapshot import Snapshot

_END = 2**62
_MOST_SEARCHED = 2000
_MOST_NAMED = 3
_LONGEST_ERROR = 300
# A framework reports the error and takes its tree down in tasks of their own, in either order.
_CRASH_SECONDS = 0.5


def explain(
    page: Snapshot, recording: Recording, until: int = _END, waited: float | None = None
) -> list[Diagnostic]:
    """Returns the page's diagnostics. If it is there and has no tools, one of them says why.

    `page` stands at the log position `until`. `waited` is how long somebody has waited for a tool in vain.
    """
    absent = page.api is None or page.disconnected
    if page.tools or absent or any(each.severity == "error" for each in page.diagnostics):
        return list(page.diagnostics)
    return [*page.diagnostics, _why_none(recording, until, waited)]


def why_missing(recording: Recording, wanted: str | int, waited: float | None = None) -> str:
    """Returns why a tool with this name or id is not on offer. Of a mere wrong name it says nothing."""
    page = recording.latest
    gone = ((entry, tool) for entry in _removals(recording, _END) for tool in _gone(entry))
    removal, name = next(((e, tool.name) for e, tool in gone if wanted in (tool.name, tool.id)), (None, ""))
    if removal and (page.tools or _is_on_this_page(recording, removal, _END)):
        return _loss(recording, removal, [name], _END).message
    found = [] if page.tools else explain(page, recording, waited=waited)
    causes = [each.message for each in found if each.severity == "error" or each.code == "no-tools"]
    # The page that had it is gone, and the new one may have a fault of its own.
    lost = [_loss(recording, removal, [name], _END).message] if removal else []
    return " ".join(lost + causes[:1])


def _why_none(recording: Recording, until: int, waited: float | None) -> Diagnostic:
    removal = next(_removals(recording, until), None)
    if removal and _is_on_this_page(recording, removal, until):
        together = (each for each in _removals(recording, until) if each.step == removal.step)
        return _loss(recording, removal, sorted({t.name for each in together for t in _gone(each)}), until)
    entries = recording.entries(["request", "console"], after=_loaded_at(recording, until), until=until)
    happened = [entry.event for entry in islice(entries, _MOST_SEARCHED)]
    # A request that failed is often the reason for the error that follows it.
    requests = (each.request for each in happened if isinstance(each, events.RequestMade))
    if failed := list(dict.fromkeys(str(each) for each in requests if each.failed)):
        return diagnose("no-tools/request", _listed([shorten(each, _LONGEST_ERROR) for each in failed]))
    if error := next(filter(None, map(_uncaught, happened)), None):
        return diagnose("no-tools/error", error)
    return diagnose("no-tools/timeout", f"{waited:g}") if waited else diagnose("no-tools", "")


def _loss(recording: Recording, removal: Entry, names: list[str], until: int) -> Diagnostic:
    step = recording.step(removal.step)
    subject = f"{_listed(names)} {'were' if names[1:] else 'was'}"
    place = f"step {step.number} ({'the page itself' if step.kind == 'tools' else step.label})"
    is_here = _is_on_this_page(recording, removal, until)
    for entry in _newest(recording, "console", until) if is_here else ():
        is_near = entry.step == step.number or recording.step(entry.step).actor == step.actor == "page"
        if is_near and abs(entry.time - removal.time) < _CRASH_SECONDS and (error := _uncaught(entry.event)):
            return diagnose("no-tools/crash", f"{subject} lost in a crash in {place}: {error}")
    return diagnose("no-tools/removed", f"{subject} removed by {place}")


def _newest(recording: Recording, kind: str, until: int) -> Iterator[Entry]:
    return islice(recording.entries([kind], until=until, backwards=True), _MOST_SEARCHED)


def _removals(recording: Recording, until: int) -> Iterator[Entry]:
    return filter(_gone, _newest(recording, "tools", until))


def _gone(entry: Entry) -> list[Tool]:
    """Returns the tools that went. One that is registered anew in the same event has not gone."""
    assert isinstance(entry.event, events.ToolsChanged)
    added = {tool.id for tool in entry.event.added}
    return [tool for tool in entry.event.removed if tool.id not in added]


def _is_on_this_page(recording: Recording, entry: Entry, until: int) -> bool:
    return entry.position > _loaded_at(recording, until)


def _loaded_at(recording: Recording, until: int) -> int:
    for position, _, _, event in _newest(recording, "navigation", until):
        if isinstance(event, events.Navigated) and event.api and not event.frame_name:
            return position
    return 0


def _uncaught(event: events.Event) -> str:
    if isinstance(event, events.ConsoleMessage) and event.uncaught:
        return shorten(event.text.partition("\n")[0], _LONGEST_ERROR)
    return ""


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more
