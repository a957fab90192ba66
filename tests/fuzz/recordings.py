"""A recording with every kind of event, and everything that reads one without a browser."""

import io
import json
import shutil
import sqlite3
from argparse import Namespace
from contextlib import closing, redirect_stdout
from functools import partial

from inspector import Recording, Settings
from inspector.analysis.screen_map import app_map
from inspector.analysis.value_history import history_of
from inspector.audit.auditor import audit_recording
from inspector.audit.contract import contract_text
from inspector.audit.reports.html import html_text
from inspector.audit.reports.sarif import sarif_text
from inspector.cli.commands import show
from inspector.exports.formats import FORMATS, ExportOptions, exported
from inspector.model.steps import StepFilter
from inspector.probe.reproduce import reproduction
from inspector.races import explore, from_access
from inspector.races.from_recording import accesses_in, race_in
from inspector.recording.reader import EVENT, RecordingInfo
from inspector.recording.recorder import Recorder
from inspector.replay.plan import plan_replay

URL = "http://localhost:3000/"
SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
ADD = {"id": 1, "name": "add", "inputSchema": SCHEMA, "outputSchema": SCHEMA, "frame": URL}
LOOK = {"id": 2, "name": "look", "annotations": {"readOnlyHint": True}, "frame": URL}
MAP = {
    "screens": [{"id": "home", "tools": ["add"]}],
    "edges": [{"from": "home", "to": "cart", "action": "add"}],
    "operations": [{"name": name, "reads": ["total"], "writes": ["total"]} for name in ("add", "edit")],
}
ROW = {"binding": {"selector": "#total", "path": "app.total"}, "verdict": "mismatch", "rendered": "0"}


def changing(*changes, **more):
    return {"kind": "transition", "changes": [{"segments": at, **sides} for at, sides in changes], **more}


STEPS = [
    [
        {"kind": "navigation", "url": URL, "api": "native"},
        {"kind": "app", "name": "Shop", "map": MAP},
        {"kind": "tools", "added": [ADD, LOOK]},
        changing((["app"], {"after": {"items": [], "total": 0}}), (["ui"], {"after": {"total": "0"}})),
        {"kind": "screen", "screen": "home"},
        {"kind": "diagnostic", "diagnostic": {"code": "polyfill", "message": "A polyfill."}},
    ],
    [
        {"kind": "call", "tool": "add", "args": {"id": "lamp"}, "tool_id": 1, "frame": URL},
        {"kind": "waiting", "reason": "Sure?"},
        {"kind": "dialog", "type": "confirm", "message": "Sure?", "accepted": True},
        {"kind": "sent", "id": 1, "request": {"method": "POST", "url": f"{URL}cart"}},
        {"kind": "request", "id": 1, "request": {"method": "POST", "url": f"{URL}cart", "status": 200}},
        changing((["app", "items", 0], {"after": {"id": "3f9a01bc7d", "n": 1}}), action="add"),
        changing((["app", "items", 0, "n"], {"before": 1, "after": 2}), (["app", "total"], {"before": 0})),
        {"kind": "ended", "outcome": "completed", "result": {"id": "3f9a01bc7d"}, "ms": 2},
        {"kind": "parity", "rows": [ROW]},
    ],
    [
        {"kind": "gesture", "gesture": "fill", "selector": "#note", "value": "[redacted]"},
        changing((["ui", "note"], {"after": "[redacted]", "position": 0}), action="edit"),
        {"kind": "thread", "number": 1, "id": "t"},
        {"kind": "message", "thread": 1, "number": 1, "actor": "human", "text": "Hello"},
        {"kind": "pending", "pending": ["a timer"]},
        {"kind": "network", "rules": [{"writes": True, "status": 503}]},
        {"kind": "note", "text": "Look here."},
    ],
    [{"kind": "gesture", "gesture": "goto", "value": f"{URL}#a"}, {"kind": "navigation", "url": f"{URL}#a"}],
    [
        {"kind": "call", "tool": "look", "args": {"id": "3f9a01bc7d"}, "tool_id": 2},
        changing((["app", "items", 0], {"before": {"id": "3f9a01bc7d", "n": 2}})),
        {"kind": "tools", "removed": [ADD]},
        {"kind": "console", "text": "Oops", "source": {"url": URL, "line": 1, "column": 1}},
        {"kind": "ended", "outcome": "failed", "error": "TypeError: no", "stack": "at x", "ms": 3},
    ],
    [{"kind": "disconnected", "reason": "The tab was closed."}],
]


def record(path):
    settings = {"state": "model", "mute": ["ui.clock"], "redact": ["app.email"], "parity": {"#a": "app.a"}}
    with Recorder(path, RecordingInfo(target=URL, settings=settings)) as recorder:
        for happened in STEPS:
            number = None
            for event in happened:
                number = recorder.append(EVENT.validate_python(event), number)
        recorder.commit()
        checkpoint = recorder.snapshot(1).model_dump_json()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("INSERT INTO checkpoints VALUES (?, ?)", (len(STEPS[0]), checkpoint))
        database.execute("INSERT INTO pictures VALUES (2, ?)", (b"\xff\xd8",))


def edited(original, path, statement, *values):
    shutil.copy(original, path)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement, values)
    return path


def shown(recording, *, as_json):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as output:
        show.run(Namespace(recording=recording.path, json=as_json))
    return output


def audited(recording):
    report, folder = audit_recording(recording), recording.path.parent
    json.dumps(report.as_json())
    sarif_text(report, folder), html_text(report), contract_text(report)
    return [reproduction(recording, finding, folder) for finding in report.findings if finding.step]


def browsed(recording):
    """What the window's panels ask."""
    app_map(recording), list(history_of(recording, ("app", "items")))
    sum(each.second + each.steps for each in recording.activity())
    list(recording.steps_between(0, recording.duration + 1, 10))
    for number in recording.find_steps(StepFilter(text="a"))[:10]:
        recording.snapshot(number), recording.picture(number)
    recording.save(recording.path.with_name("copy.wmcp"))


def export_as(format, recording):
    return "".join(exported(recording, format, ExportOptions(pictures=True)).pieces).encode()


USES = {
    "show": partial(shown, as_json=False),
    "show --json": partial(shown, as_json=True),
    **{f"export {format}": partial(export_as, format) for format in FORMATS},
    "audit": audited,
    "replay --dry-run": lambda recording: plan_replay(recording),
    "races": lambda recording: race_in(recording, Settings()),
    "races --quick": lambda recording: explore(from_access(accesses_in(recording))),
    "open": browsed,
}


def use(path, name):
    with Recording.open(path) as recording:
        return USES[name](recording)
