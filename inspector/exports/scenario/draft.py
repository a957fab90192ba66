"""Turns a recording's actions into a scenario's steps."""

import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from inspector.analysis.random_ids import words_of
from inspector.analysis.step_effects import call_at
from inspector.analysis.tool_results import unwrap
from inspector.exports.scenario.suggested_expectations import ExpectationSuggester
from inspector.exports.scenario.value_references import Capture, ValueReferences
from inspector.model import events
from inspector.model.errors import InputError
from inspector.model.network import NetworkRule
from inspector.model.paths import Segments, format_path, map_leaves, value_at
from inspector.model.schemas import SchemaCheck
from inspector.model.settings import WATCH_SETTINGS, Settings
from inspector.model.urls import url_parts
from inspector.model.values import MISSING, REDACTED, Json
from inspector.recording.reader import Recording
from inspector.replay.plan import waited_for_slow_work, watch_settings
from inspector.replay.recorded_actions import (
    END_OF_LOG,
    SLOW_SECONDS,
    LogCursor,
    LogInterval,
    RecordedAction,
    actions_of,
    rules_at,
)
from inspector.replay.secret_inputs import FromEnvironment, SecretInputs, Source
from inspector.replay.url_mapping import first_url, origin_prefix
from inspector.scenarios.references import escape

# Half of the time that a scenario allows a step, which leaves room for a slower machine.
_PATIENCE_SECONDS = Settings().timeout / 2


@dataclass
class DraftStep:
    keys: dict[str, Json]
    remarks: list[str] = field(default_factory=list)
    # What the call returned, still in its envelope.
    returned: Json = None


@dataclass
class ScenarioDraft:
    settings: dict[str, Json]
    setup: list[DraftStep]
    steps: list[DraftStep]
    # Each variable that it reads, with what for.
    variables: dict[str, str]
    # What of the recording it does not repeat.
    omissions: list[str]


def draft_scenario(
    recording: Recording, first: int = 1, last: int | None = None, folder: Path | None = None
) -> ScenarioDraft:
    """Drafts steps `first` to `last`, with those before them as setup, for a file kept in `folder`."""
    last = recording.step_count if last is None else last
    if not 1 <= first <= last <= recording.step_count:
        raise InputError(f"There are no steps {first} to {last}; the recording has {recording.step_count}.")
    actions = actions_of(recording)
    starts = [
        (index, action.step)
        for index, action in enumerate(actions)
        if action.kind in ("call", "gesture", "network")
    ]
    end = next((index for index, step in starts if step > last), len(actions))
    begin = next((index for index, step in starts if step >= first), end)
    start, end, omissions = _on_one_page(actions, begin, end, last)
    loaded_at = actions[start - 1].until if start else actions[0].position - 1 if actions else END_OF_LOG
    drafter = _Drafter(recording, actions[start:end], loaded_at)
    rules = rules_at(recording, recording.step(actions[start - 1].step).last_event if start else 0)
    # The page was loaded under these, and what a load may send again is learned from that.
    setup = [drafter.network(rules), DraftStep({"restart": True})] if rules else []
    setup += [
        drafter.add(action, expecting=False)
        for action in actions[start : min(begin, end)]
        if not action.skipped
    ]
    steps = [drafter.add(action, expecting=True) for action in actions[begin:end] if not action.skipped]
    omissions += [
        f"Step {step} dismissed a dialog that this accepts, since a scenario gives all of them one answer."
        for step in drafter.dismissals
    ]
    variables = {name: purpose for name, (_, purpose) in drafter.secrets.variables.items()}
    return ScenarioDraft(drafter.settings(folder), setup, steps or [drafter.look()], variables, omissions)


def _on_one_page(
    actions: list[RecordedAction], begin: int, end: int, last: int
) -> tuple[int, int, list[str]]:
    """A scenario holds the actions between two openings of a clean page, since each run stands alone."""
    reopens = [index for index, action in enumerate(actions) if action.kind == "reopen"]
    start = max((i + 1 for i in reopens if i < begin and actions[i].step <= last), default=0)
    stop = next((index for index in reopens if start <= index < end), end)
    omissions = []
    if start > 1:
        omissions.append(f"This begins at step {actions[start - 1].step}, where a clean page was opened.")
    skipped = dict.fromkeys(action.step for action in actions[start:stop] if action.skipped)
    omissions += [f"Step {step} is left out, because the site could not be reached." for step in skipped]
    if any(action.kind != "reopen" for action in actions[stop:end]):
        step = actions[stop].step
        omissions.append(
            f"This ends before step {step}, where a clean page was opened.\n"
            f"For the rest, export from that step on (--steps {step}-)."
        )
    return start, stop, omissions


class _Drafter:
    def __init__(self, recording: Recording, actions: list[RecordedAction], loaded_at: int) -> None:
        self._recording = recording
        self._watched = watch_settings(recording.info)
        # A step that waited longer than it did in the recording would find another page.
        longest = Settings().settle if waited_for_slow_work(recording, actions) else SLOW_SECONDS
        self._settle = min(self._watched.settle, longest)
        self._home = origin_prefix(first_url(recording))
        self._accepts_dialogs = any(True in action.dialog_answers for action in actions)
        # The steps whose dialog gets another answer than in the recording.
        self.dismissals: list[int] = []
        self._called = {
            action.event.tool for action in actions if isinstance(action.event, events.CallStarted)
        }
        self.secrets = SecretInputs(recording.info.target, actions)
        self._references = ValueReferences(self._supply, self._home)
        self._suggester = ExpectationSuggester(self._references, recording.latest, self._watched.mute)
        self._calls: dict[int, DraftStep] = {}
        # The step in which each call ends: its own, or its `await`.
        self._endings: dict[int, DraftStep] = {}
        self._names = Counter(["env"])
        # How often each step has changed each place so far.
        self._edits: dict[int, Counter[Segments]] = defaultdict(Counter)
        self._cursor, self._interval = LogCursor(recording), LogInterval()
        self._cursor.advance(loaded_at)
        self._tools = self._cursor.tool_names
        self._references.see_start(self._cursor.page.state)
        self._references.see(self._cursor.page.state)

    def settings(self, folder: Path | None) -> dict[str, Json]:
        target = self._recording.info.target
        if folder is not None:
            target = relative_target(target, folder)
        watched = self._watched.model_dump(mode="json", exclude_defaults=True)
        return {
            "target": self.secrets.fill(0, escape(target), self._supply),
            **{name: watched[name] for name in WATCH_SETTINGS if name in watched},
            **({"settle": self._settle} if self._settle < Settings().settle else {}),
            **({"dialogs": "accept"} if self._accepts_dialogs else {}),
        }

    def add(self, action: RecordedAction, *, expecting: bool) -> DraftStep:
        if isinstance(action.event, events.NetworkChanged):
            return self.network(action.event.rules, adds=action.event.adds)
        step = self._endings[action.step] = self._action(action)
        if note := (self._recording.step(action.step).note if action.kind in ("call", "gesture") else ""):
            step.remarks.insert(0, note)
        step.remarks += [
            f"Check {each}: it looks random, and no earlier result has it as a value to refer to."
            for each in dict.fromkeys(self._references.unsourced)
        ]
        self._references.unsourced.clear()
        if False in action.dialog_answers and self._accepts_dialogs:
            step.remarks.append("A dialog was dismissed here, but a scenario gives all of them one answer.")
            self.dismissals.append(action.step)

        known = len(self._interval.changes)
        self._cursor.advance(action.until, self._interval)
        for number, change in self._interval.changes[known:]:
            self._edits[number][change.segments] += 1
            self._references.see(change.after, change.segments)
        expect = self._of_call(action, expecting=expecting)
        step.returned = action.ended and action.ended.result
        if not action.busy:
            expect |= self._of_page(action) if expecting else {}
            self._interval, self._tools = LogInterval(), self._cursor.tool_names
        if expect:
            step.keys["expect"] = expect
        return step

    def network(self, rules: list[NetworkRule], *, adds: bool = False) -> DraftStep:
        written = [rule.model_dump(exclude_defaults=True) for rule in rules]
        for rule in written:
            # The scenario may run on another port.
            if self._home and rule.get("url", "").startswith(f"{self._home}/"):
                rule["url"] = rule["url"].removeprefix(self._home)
        written = map_leaves(written, lambda _, leaf: escape(leaf) if isinstance(leaf, str) else leaf)
        return DraftStep({"network": written[0] if adds and len(written) == 1 else written or "off"})

    def look(self) -> DraftStep:
        """Drafts a step that only expects, for a range in which nobody did anything."""
        expect: dict[str, Json] = {"parity": True} if self._suggester.parity(self._cursor.page) else {}
        if offered := sorted(
            escape(name) for name in self._cursor.tool_names if not self._references.varies(name)
        ):
            expect["tools"] = {"present": offered}
        if not expect:
            raise InputError("These steps hold no call, no person's step and no tool to expect.")
        return DraftStep({"expect": expect})

    def _action(self, action: RecordedAction) -> DraftStep:
        if action.kind in ("await", "cancel"):
            return DraftStep({action.kind: self._name_of(action.step)})
        event, inputs = action.event, action.inputs
        if isinstance(event, events.Gesture) and event.gesture == "goto":
            inputs["value"] = self._relative_url(str(event.value))
        inputs = self.secrets.fill(action.step, self._references.input(inputs), self._supply)
        if isinstance(event, events.CallStarted):
            self._calls[action.step] = DraftStep(self._call_keys(action, event, inputs["args"]))
            return self._calls[action.step]
        assert isinstance(event, events.Gesture)
        selector, value = inputs["selector"], inputs["value"]
        frame = {"frame": escape(event.frame_name)} if event.frame_name else {}
        match event.gesture:
            case "perform":
                keys = {"call": escape(event.name)} | ({"args": value} if value else {})
                return DraftStep(keys, ["A person did this."])
            case "reload":
                return DraftStep({"reload": True})
            case "goto":
                return DraftStep({"goto": value})
            case "press" if selector in ("", "body", "html"):
                return DraftStep({"press": value})
            case "click" | "check" if event.gesture == "click" or value is True:
                return DraftStep({event.gesture: selector} | frame)
        return DraftStep({event.gesture: selector, "value": value} | frame)

    def _call_keys(self, action: RecordedAction, event: events.CallStarted, args: Json) -> dict[str, Json]:
        namesakes = [tool for tool in self._cursor.page.tools.values() if tool.name == event.tool]
        tool = self._cursor.page.tools.get(event.tool_id)
        violations = SchemaCheck(tool and tool.input_schema).violations(event.args)
        frame = url_parts(tool.frame if tool else event.frame).path
        if event.frame_name and [url_parts(each.frame).path for each in namesakes].count(frame) > 1:
            frame = event.frame_name
        seconds = action.ended.ms / 1000 if action.ended and action.ended.outcome == "timeout" else 0
        keys = {
            "call": self._references.input(event.tool),
            "args": args,
            "frame": len(namesakes) > 1 and escape(frame),
            "force": any(REDACTED not in str(value_at(event.args, each.segments)) for each in violations),
            "background": action.background,
            "timeout": round(seconds, 1),
        }
        return {key: value for key, value in keys.items() if value}

    def _of_call(self, action: RecordedAction, *, expecting: bool) -> dict[str, Json]:
        if not (action.concludes_call and action.ended):
            return {"outcome": "waiting"} if action.waits else {}
        outcome, result = action.ended.outcome, unwrap(action.ended.result)
        self._references.see(result)
        expect: dict[str, Json] = {}
        if outcome not in ("completed", "navigated", "cancelled"):
            expect["outcome"] = outcome
        if expecting and outcome == "failed":
            expect["error"] = self._references.expected(action.ended.error)
        elif expecting and result is not None and outcome != "navigated":
            expect["result"] = self._references.expected(result)
        # Only now, or the result would be expected to equal itself.
        self._references.see_result(action.step, result, getattr(action.event, "args", None))
        return {key: value for key, value in expect.items() if value is not MISSING}

    def _of_page(self, action: RecordedAction) -> dict[str, Json]:
        page, changes, step = self._cursor.page, self._interval.changes, self._recording.step(action.step)
        ended = self._cursor.end_of(action.step)
        too_late = self._interval.out_of_reach(self._recording, ended, _PATIENCE_SECONDS) | self._moving()
        expect = {
            "state": self._suggester.state([change for _, change in changes], page, too_late),
            "tools": self._suggester.tools(self._tools, self._cursor.tool_names, self._called),
            "parity": self._suggester.parity(page),
        }
        did_nothing = action.kind == "call" and action.concludes_call and not step.change_count
        did_nothing = did_nothing and self._was_seen_whole(action)
        return ({"changes": []} if did_nothing else {}) | {k: v for k, v in expect.items() if v}

    def _moving(self) -> set[Segments]:
        """Returns the places that an unfinished step has changed more than once, as its clock would."""
        unfinished = self._cursor.unfinished
        return {at for step in unfinished for at, count in self._edits[step].items() if count > 1}

    def _was_seen_whole(self, action: RecordedAction) -> bool:
        if self._recording.format_version > 1:
            return call_at(self._recording, action.step).settled
        # Format 1 gave a worker's reply or a debounced change to another step, so only a reader is trusted.
        tool = self._cursor.page.tools.get(getattr(action.event, "tool_id", 0))
        return tool is not None and tool.read_only

    def _relative_url(self, url: str) -> str:
        at_home = self._home and origin_prefix(url) == origin_prefix(self._cursor.page.url) == self._home
        path = url.removeprefix(self._home) or "/"
        return path if at_home and not path.startswith("//") else url

    def _supply(self, source: Source | Capture) -> str:
        if isinstance(source, FromEnvironment):
            return f"${{env.{source.name}}}"
        if isinstance(source, Capture):
            return f"${{{self._capture(source)}}}"
        return f"${{{self._name_of(source.step)}{format_path(('x', *source.segments))[1:]}}}"

    def _capture(self, source: Capture) -> str:
        captures = self._endings[source.step].keys.setdefault("capture", {})
        name = next((name for name, pattern in captures.items() if pattern == source.pattern), None)
        name = name or self._new_name(source.step, "_id")
        captures[name] = source.pattern
        return name

    def _name_of(self, step: int) -> str:
        keys = self._calls[step].keys
        if "save" not in keys:
            keys["save"] = self._new_name(step)
        return str(keys["save"])

    def _new_name(self, step: int, suffix: str = "") -> str:
        """`create_note` is saved as `note`."""
        call = self._calls[step]
        words = words_of(call.keys["call"])
        # ${order.order.id} would stutter, and the `in` of `sign_in` names nothing.
        if value_at(unwrap(call.returned), ("_".join(words[1:]),)) is MISSING and len("".join(words[1:])) > 3:
            words = words[1:]
        base = (re.sub(r"^[\d_]+", "", "_".join(words)) or "result") + suffix
        self._names[base] += 1
        name = base if self._names[base] == 1 else f"{base}_{self._names[base]}"
        if name != base and name in self._names:
            return self._new_name(step, suffix)
        self._names[name] = max(self._names[name], 1)
        return name


def relative_target(target: str, folder: Path) -> str:
    if not Path(target).is_absolute():
        return target
    try:
        return Path(os.path.relpath(target, folder.resolve())).as_posix()
    except ValueError:
        # On another drive.
        return target
