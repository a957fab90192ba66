"""One HTML page that a reviewer steps through. It holds the changes, and works out each state itself."""

import json
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from html import escape
from importlib.resources import files

from inspector.analysis import step_remarks
from inspector.analysis.change_summary import summarize
from inspector.analysis.step_effects import muted_paths, report_at
from inspector.analysis.tool_results import unwrap
from inspector.model import events
from inspector.model.calls import Call
from inspector.model.changes import Change
from inspector.model.errors import SetupError
from inspector.model.paths import PathPatterns
from inspector.model.roots import ROOTS
from inspector.model.steps import Step
from inspector.model.text import printable
from inspector.model.values import Json
from inspector.recording.reader import Recording

# bridge_js/viewer/data.ts describes what the page is given.
_LOGGED = ("transition", "tools", "parity", "navigation")
_MOST_REMARKS = 200


def html_page(recording: Recording, *, pictures: bool = False) -> Iterator[str]:
    script, style = _bundled("viewer.js"), _bundled("viewer.css")
    info, muted = recording.info, muted_paths(recording)
    policy = (
        f"default-src 'none'; script-src '{_hash(script)}'; style-src '{_hash(style)}'; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    yield (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(printable(info.target))} · WebMCP recording</title>\n"
        f'<link rel="icon" href="data:,">\n<style>{style}</style>\n'
        "<body>\n<noscript>This page needs JavaScript to step through the recording.</noscript>\n"
        '<script type="application/json" id="recording">{"info":'
    )
    yield _embedded(info.model_dump(mode="json", include={"target", "started", "browser", "hidden_paths"}))
    yield f',"titles":{_embedded({"late": step_remarks.LATE, "interim": step_remarks.INTERIM})}'
    yield f',"root_order":{_embedded(list(ROOTS))},"steps":['
    for index, step in enumerate(recording.steps()):
        yield ("," if index else "") + _embedded(_step_data(recording, step, muted, pictures=pictures))
    yield '],"log":['
    for index, entry in enumerate(recording.entries(_LOGGED)):
        yield ("," if index else "") + _embedded({"position": entry.position} | _log_data(entry.event))
    yield f"]}}</script>\n<script>{script}</script>\n</html>\n"


def _step_data(recording: Recording, step: Step, muted: PathPatterns, *, pictures: bool) -> dict[str, Json]:
    report = report_at(recording, step.number, muted)
    facts: list[tuple[str, Json]] = []
    if isinstance(report, Call):
        facts += [("Arguments", report.args), ("Result", unwrap(report.result)), ("Message", report.error)]
        facts += [("Took", report.ms and f"{report.ms:,.1f} ms")]
    for event in recording.events_of(step.number):
        facts += _facts_of(event)
    facts.append(("Actions", ", ".join(report.actions)))
    if report.uncertain:
        facts.append(("Cause", step_remarks.UNCERTAIN))
    jpeg = recording.picture(step.number) if pictures else None
    # The first step's changes are the whole state.
    changes = report.changes if step.number > 1 else []
    return step.model_dump(exclude={"kind", "change_count"}) | {
        "facts": [fact for fact in facts if fact[1] not in (None, "", {})],
        "badges": step_remarks.badges_of_step(step),
        "remarks": step_remarks.remarks_on(report, _MOST_REMARKS),
        "lines": _lines(changes),
        "without_changes": "" if changes else step_remarks.without_changes(report),
        "interim": step_remarks.interim_remarks(report),
        "late": _lines(report.late_changes),
        "tools_added": report.tools_added,
        "tools_removed": report.tools_removed,
        "picture": jpeg and b64encode(jpeg).decode(),
    }


def _lines(changes: list[Change]) -> list[Json]:
    return [
        {"changes": [change.as_json() for change in line.changes]}
        | ({} if line.is_plain else {"path": line.short_path, "phrases": line.phrases})
        for line in summarize(changes)
    ]


def _facts_of(event: events.Event) -> list[tuple[str, Json]]:
    match event:
        case events.Gesture():
            return [("Element", event.selector), ("Value", event.value)]
        case events.CallWaiting():
            return [("Waited for", event.reason)]
        case events.Transition():
            return [("Refused", event.rejected)]
        case events.DialogShown(accepted=bool(accepted)):
            return [("Dialog", f"{event.message} ({'accepted' if accepted else 'dismissed'})")]
        case events.Diagnosed():
            return [("Diagnostic", event.diagnostic.message)]
    return []


def _log_data(event: events.Event) -> dict[str, Json]:
    match event:
        case events.Transition():
            return event.model_dump(mode="json", include={"changes"})
        case events.ToolsChanged():
            shown = {"id", "name", "description", "input_schema", "annotations"}
            return {
                "added": [tool.model_dump(mode="json", include=shown) for tool in event.added],
                "removed": [tool.id for tool in event.removed],
            }
        case events.ParityChecked():
            return event.model_dump(mode="json", include={"rows"})
        case events.Navigated(frame_name=""):
            return {"url": event.url}
    return {}


def _embedded(value: Json) -> str:
    """With no `<` in it, nothing can end its script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _bundled(name: str) -> str:
    try:
        return (files("inspector.exports") / "dist" / name).read_text(encoding="utf-8")
    except OSError:
        raise SetupError("The recording viewer has not been built. Run `make setup`.") from None


def _hash(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
