"""Writes a behaviour finding as a scenario that fails until the fault is repaired."""

from io import StringIO
from pathlib import Path

from ruamel.yaml import YAML

from inspector.analysis.step_effects import call_at
from inspector.analysis.tool_results import unwrap
from inspector.analysis.writes import is_write
from inspector.audit.findings import Finding
from inspector.audit.rules import SLOW_SECONDS
from inspector.exports.scenario.yaml_writer import scenario_text
from inspector.model import events
from inspector.model.changes import Change
from inspector.model.errors import InputError
from inspector.model.paths import leaves, map_leaves
from inspector.model.values import Json
from inspector.recording.database import damaged
from inspector.recording.reader import Recording
from inspector.recording.recorder import Recorder
from inspector.scenarios.file_names import slug
from inspector.scenarios.references import escape

# A scenario expects a call to complete in time unless it says otherwise.
_SHOWN_BY_THE_OUTCOME = ("tool-crashes", "tool-hangs", "result-not-serializable", "result-too-slow")


def scenario_name(finding: Finding) -> str:
    return f"{slug(' '.join(filter(None, (finding.rule, finding.tool))))}.yaml"


def reproduction(recording: Recording, finding: Finding, folder: Path) -> str:
    if finding.step is None:
        raise InputError(f"A {finding.rule} finding comes from no call, so no scenario reproduces it.")
    with Recorder(None, recording.info) as excerpt:
        step = _copy_the_way_to(finding.step, recording, excerpt)
        name = escape(": ".join(filter(None, (finding.tool, finding.rule))))
        text = scenario_text(excerpt, step, step, name=name, folder=folder)
    # That text expects what happened. This one has to expect what should have.
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 2**30
    yaml.indent(mapping=2, sequence=4, offset=2)
    document = yaml.load(text)
    last = document["steps"][-1]
    outcome = last.pop("expect", {}).get("outcome")
    expect = map_leaves(finding.expect, lambda _, leaf: escape(leaf) if isinstance(leaf, str) else leaf)
    if outcome and finding.rule not in _SHOWN_BY_THE_OUTCOME:
        expect = {"outcome": outcome} | expect
    if expect:
        last["expect"] = expect
    if finding.rule == "result-too-slow":
        last["timeout"] = SLOW_SECONDS
    remarks = [finding.message, f"Repair: {finding.repair}"]
    if not finding.expect and finding.rule not in _SHOWN_BY_THE_OUTCOME:
        remarks.append("No expectation can say this. `run --audit` fails on it, or warns.")
    yaml.dump(document, written := StringIO())
    return "".join(f"# {' '.join(line.split())}\n" for line in remarks) + written.getvalue()


def _copy_the_way_to(last: int, recording: Recording, excerpt: Recorder) -> int:
    """Copies the calls that mattered since the latest fresh page, and returns the step's new number."""
    until = recording.step(last).last_event
    loads = recording.entries(["navigation"], until=until, backwards=True)
    load = next((e for e in loads if _is_load(e.event) and recording.step(e.step).kind == "navigation"), None)
    steps = list(recording.steps(load.step if load else 1, last - (load.step if load else 1) + 1))
    first = next((step for step in steps if step.actor != "page"), steps[-1])
    began = next(
        e.position for e in recording.entries(after=load.position if load else 0) if e.step == first.number
    )
    page = recording.snapshot_at(began - 1)
    opening = excerpt.append(events.Navigated(url=page.url, api=page.api))
    roots = [Change(segments=(root,), after=value) for root, value in page.state.items()]
    excerpt.append(events.Transition(changes=roots), opening)
    excerpt.append(events.ToolsChanged(added=list(page.tools.values())), opening)

    needed: set[Json] = set()
    dropped = set()
    for step in reversed([step for step in steps if step.kind == "call"]):
        call = call_at(recording, step.number)
        gave = call.ok and needed.intersection(value for _, value in leaves(unwrap(call.result)))
        mattered = (
            step.change_count or call.tools_added or call.tools_removed or any(map(is_write, call.requests))
        )
        if step.number == last or mattered or gave:
            needed = needed - set(gave or ()) | {v for _, v in leaves(call.args) if isinstance(v, str)}
        else:
            dropped.add(step.number)
    numbers: dict[int, int] = {}
    for entry in recording.entries(after=began - 1, until=until):
        if entry.step not in dropped:
            known = opening if entry.step < first.number else numbers.get(entry.step)
            numbers[entry.step] = excerpt.append(entry.event, known)
    if last not in numbers:
        raise damaged(recording.path, f"step {last} ends before it begins")
    excerpt.commit()
    return numbers[last]


def _is_load(event: events.Event) -> bool:
    return isinstance(event, events.Navigated) and event.api is not None and not event.frame_name
