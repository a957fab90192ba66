"""Writes a behaviour finding as a scenario that fails until the fault is repaired."""

from bisect import bisect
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
_MOST_READINGS = 3


def scenario_name(finding: Finding) -> str:
    return f"{slug(' '.join(filter(None, (finding.rule, finding.tool))))}.yaml"


def reproduction(recording: Recording, finding: Finding, folder: Path) -> str:
    if finding.step is None:
        raise InputError(f"A {finding.rule} finding comes from no call, so no scenario reproduces it.")
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 2**30
    yaml.indent(mapping=2, sequence=4, offset=2)
    name = escape(": ".join(filter(None, (finding.tool, finding.rule))))

    def document_for(last: int, *, whole: bool) -> Json:
        with Recorder(None, recording.info) as excerpt:
            step = _copy_the_way_to(last, recording, excerpt, whole=whole)
            return yaml.load(scenario_text(excerpt, step, step, name=name, folder=folder))

    if len(finding.cites) <= 1 and (finding.expect or finding.rule in _SHOWN_BY_THE_OUTCOME):
        document = document_for(finding.step, whole=False)
        _expect_the_repair(document["steps"][-1], finding)
    else:
        document, *others = (document_for(last, whole=True) for last in _last_steps(recording, finding))
        parts = [[*each.pop("setup", []), *each["steps"]] for each in (document, *others)]
        document["steps"] = [step for part in parts for step in ({"restart": True}, *map(_unjudged, part))][
            1:
        ]
        document["steps"].append(no_finding_step(finding))
    yaml.dump(document, written := StringIO())
    return remarks_on(finding) + written.getvalue()


def no_finding_step(finding: Finding) -> dict[str, Json]:
    """Applies the rule again, so that any repair passes, in whatever words it refuses."""
    fault = {"rule": finding.rule, "tool": finding.tool, "about": finding.about, "tier": finding.tier}
    return {"expect": {"no_finding": {key: escape(text) for key, text in fault.items() if text}}}


def remarks_on(finding: Finding) -> str:
    return "".join(f"# {' '.join(line.split())}\n" for line in (finding.message, f"Repair: {finding.repair}"))


def _expect_the_repair(step: Json, finding: Finding) -> None:
    """The step expects what happened. It has to expect what should have."""
    outcome = step.pop("expect", {}).get("outcome")
    expect = map_leaves(finding.expect, lambda _, leaf: escape(leaf) if isinstance(leaf, str) else leaf)
    if outcome and finding.rule not in _SHOWN_BY_THE_OUTCOME:
        expect = {"outcome": outcome} | expect
    if expect:
        step["expect"] = expect
    if finding.rule == "result-too-slow":
        step["timeout"] = SLOW_SECONDS


def _unjudged(step: Json) -> Json:
    outcome = step.pop("expect", {}).get("outcome")
    if outcome == "waiting" or (("call" in step or "await" in step) and not step.get("background")):
        step["expect"] = {"outcome": "waiting" if outcome == "waiting" else "any"}
    return step


def _last_steps(recording: Recording, finding: Finding) -> list[int]:
    """Returns, for each page that the finding rests on, the last step that it needs."""
    opened = [entry.step for entry in recording.entries(["disconnected"])]
    ends: dict[int, int] = {}
    for step in sorted(step for _, step in finding.cites) or [finding.step or 1]:
        # What read tools answered next is part of what the step did.
        for later in recording.steps(step + 1, _MOST_READINGS):
            if later.kind != "call" or later.change_count:
                break
            step = later.number
        ends[bisect(opened, step)] = step
    return list(ends.values())


def _copy_the_way_to(last: int, recording: Recording, excerpt: Recorder, *, whole: bool) -> int:
    """Copies the calls since the latest fresh page, or those that mattered. Returns the step's new number."""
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
        if whole or step.number == last or mattered or gave:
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
