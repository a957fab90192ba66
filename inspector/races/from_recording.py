"""Makes a race out of a recording: a lane for each actor, or the operations that the site has declared."""

import json
from pathlib import Path

from inspector.analysis.step_effects import effects_of
from inspector.exports.scenario.draft import draft_scenario
from inspector.files.yaml_reader import parse_yaml
from inspector.model import events
from inspector.model.errors import InputError
from inspector.model.settings import Settings
from inspector.model.values import Json
from inspector.races.declared_access import Access
from inspector.races.loading import Race, race_from
from inspector.recording.reader import Recording
from inspector.replay.plan import plan_replay
from inspector.scenarios.format import kind_of_step


def race_in(
    recording: Recording,
    settings: Settings,
    first: int = 1,
    last: int | None = None,
    *,
    target: str | None = None,
) -> tuple[Race, Settings]:
    """The steps before `first` become the setup. A stranger's recording gets no more trust than on replay."""
    plan = plan_replay(recording, settings, target=target)
    draft = draft_scenario(recording, first, last)
    lanes: dict[str, list[Json]] = {"agent": [], "human": []}
    calls = {step.keys["save"]: step for step in draft.steps if "call" in step.keys and "save" in step.keys}
    for step in draft.steps:
        if "await" in step.keys and "capture" in step.keys and step.keys["await"] in calls:
            calls[step.keys["await"]].keys["capture"] = step.keys["capture"]
    setup = [step.keys for step in draft.setup]
    for step in draft.steps:
        kind = kind_of_step(step.keys)
        if kind.acts and not kind.resumes_call:
            keys = {key: value for key, value in step.keys.items() if key not in ("expect", "background")}
            # Getting to the page comes before the race.
            is_arrival = not any(lanes.values()) and kind.navigates
            (setup if is_arrival else lanes["agent" if kind.is_call else "human"]).append(keys)
    for lane, lacking in (("agent", "no tool call"), ("human", "no step by a person")):
        if not lanes[lane]:
            raise InputError(f"The {lane} lane is empty: these steps hold {lacking}. A race needs both.")
    content = {"name": "Recorded steps", **draft.settings, "setup": setup, "lanes": lanes}
    source = recording.path or Path("recording")
    race = race_from(parse_yaml(json.dumps(content, indent=1), source))
    if target is None:
        race.own_settings["target"] = plan.target
    dialogs = {"dialogs": draft.settings["dialogs"]} if "dialogs" in draft.settings else {}
    return race, plan.settings.model_copy(update={"target": plan.target, **dialogs})


def accesses_in(recording: Recording, first: int = 1, last: int | None = None) -> list[Access]:
    """Returns the recorded uses of actions whose `reads` and `writes` the site has declared."""
    declared_map = recording.latest.declared_map
    declared = {each.name: each for each in declared_map.operations} if declared_map else {}
    accesses = []
    for step in recording.steps(first, -1 if last is None else last - first + 1):
        happened = recording.events_of(step.number)
        called = [event.tool for event in happened if isinstance(event, events.CallStarted)]
        used = [declared[name] for name in called or effects_of(happened).actions if name in declared]
        accesses += [Access(each.name, step.actor, each.reads, each.writes, each.guarded) for each in used]
    if len({access.actor for access in accesses}) < 2:
        raise InputError(
            "The quick analysis needs steps by two actors whose actions declare `reads` and `writes` "
            "through the SDK. The search on the page needs no declarations."
        )
    return accesses
