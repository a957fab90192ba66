"""What a replay will open and run, worked out and checked before any browser starts.

A recording may come from a stranger. It may name web pages and how to watch them, but no local file.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from inspector.model.errors import InputError
from inspector.model.events import NetworkChanged
from inspector.model.network import NetworkRule
from inspector.model.settings import WATCH_SETTINGS, Settings, settings_with
from inspector.model.text import counted, shorten
from inspector.recording.reader import Recording, RecordingInfo
from inspector.recording.signature import made_here
from inspector.replay.recorded_actions import RecordedAction, actions_of
from inspector.replay.secret_inputs import FromEnvironment, SecretInputs, Source
from inspector.replay.url_mapping import first_url, origin_prefix
from inspector.targets.resolve import anchored

_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d)", re.IGNORECASE)


@dataclass(frozen=True)
class Plan:
    recording: Recording
    target: str
    settings: Settings
    actions: list[RecordedAction]
    secrets: SecretInputs
    # The value of each variable that `secrets` names.
    supplied: Mapping[str, str]
    # For the user to read before it runs, one line each. It holds no secret.
    summary: list[str]

    @property
    def patient(self) -> bool:
        return waited_for_slow_work(self.recording, self.actions)


def waited_for_slow_work(recording: Recording, actions: list[RecordedAction]) -> bool:
    """Format 1 did not wait for a toast to go, and nor does a person who presses the button on it."""
    return recording.format_version > 1 and not any(action.hurried for action in actions)


def watch_settings(info: RecordingInfo) -> Settings:
    """Returns how the recording's page was watched. Anything else that the file claims is dropped."""
    kept = {name: value for name, value in info.settings.items() if name in (*WATCH_SETTINGS, "settle")}
    try:
        return settings_with(Settings(), kept)
    except InputError as error:
        raise InputError(f"The recording's settings are damaged ({error}).") from None


def plan_replay(
    recording: Recording,
    settings: Settings | None = None,
    *,
    target: str | None = None,
    environment: Mapping[str, str] = os.environ,
) -> Plan:
    """What `settings` sets wins over what the recording holds. Raises InputError if it cannot run."""
    info, own, actions = recording.info, settings or Settings(), actions_of(recording)
    recorded = watch_settings(info)
    if not made_here(info):
        _check_foreign(info.target if target is None else None, recorded, own)
        _check_foreign_rules(recording, own)
    visits = [
        str(action.inputs["value"]) for action in actions if action.gesture == "goto" and not action.skipped
    ]
    for url in visits:
        if not (origin_prefix(url) or url == "about:blank"):
            raise InputError(f"The recording goes to {shorten(url, 200)}. A replay opens only web pages.")

    secrets = SecretInputs("" if target else info.target, actions)
    if missing := [name for name in secrets.variables if not environment.get(name)]:
        wanted = [f"\n  {name}  {_purpose(*secrets.variables[name])}" for name in missing]
        raise InputError(f"The recording's secrets were redacted. Set these variables:{''.join(wanted)}")
    supplied = {name: environment[name] for name in secrets.variables}

    def supply(source: Source) -> str:
        assert isinstance(source, FromEnvironment)
        return supplied[source.name]

    merged = own.model_dump(exclude_unset=True) | {
        "redact": list(dict.fromkeys(recorded.redact + own.redact)),
        "mute": list(dict.fromkeys(recorded.mute + own.mute)),
        "queries": list(dict.fromkeys(recorded.queries + own.queries)),
        "parity": recorded.parity | own.parity,
    }
    settings = settings_with(recorded, merged)
    if next(recording.entries(["pending"]), None):
        # A longer wait would end a step at another point of its work than the recording shows.
        settings.settle = min(settings.settle, recorded.settle)
    home = origin_prefix(first_url(recording))
    elsewhere = sorted({origin_prefix(url) for url in visits} - {home, ""})
    summary = _summarise(target or info.target, settings, actions, elsewhere, list(supplied))
    if rules := dict.fromkeys(map(str, _rules_in(recording))):
        summary.append(f"Sets network rules: {shorten(', '.join(rules), 400)}")
    target = target or secrets.fill(0, info.target, supply)
    return Plan(recording, target, settings, actions, secrets, supplied, summary)


def _check_foreign(target: str | None, recorded: Settings, own: Settings) -> None:
    if target is not None and target != own.target and _is_on_this_machine(target):
        raise InputError(
            f"The recording was made elsewhere, and its target {shorten(target, 200)} is not a web address. "
            "A recording cannot have a local file opened by itself: name the page with --target."
        )
    logged_in = own.profile or own.storage_state or own.connect
    if recorded.state and own.state is None and logged_in:
        raise InputError(
            "The recording was made elsewhere, and would run this script in a browser that has your logins: "
            f"{recorded.state}\nIf you trust it, pass it yourself with --state."
        )


def _rules_in(recording: Recording) -> list[NetworkRule]:
    changes = (entry.event for entry in recording.entries(["network"]))
    return [rule for change in changes if isinstance(change, NetworkChanged) for rule in change.rules]


def _check_foreign_rules(recording: Recording, own: Settings) -> None:
    logged_in = own.profile or own.storage_state or own.connect
    if logged_in and any(rule.body is not None for rule in _rules_in(recording)):
        raise InputError(
            "The recording was made elsewhere, and its network rules could put a script into a browser that "
            "has your logins. Replay it logged out, or export it as a scenario and read that first."
        )


def _is_on_this_machine(target: str) -> bool:
    if origin_prefix(target) or target.lower().startswith("demo:"):
        return False
    # What is left is a bare host such as localhost:3000, unless it has a scheme or is a path.
    looks_like_path = not re.match(r"[\w\[]", target) or _HAS_SCHEME.match(target) is not None
    return looks_like_path or anchored(target, Path.cwd()) != target


def _purpose(step: int, purpose: str) -> str:
    return f"{purpose}, in step {step}" if step else purpose


def _summarise(
    target: str, settings: Settings, actions: list[RecordedAction], elsewhere: list[str], variables: list[str]
) -> list[str]:
    skipped = dict.fromkeys(f"step {action.step}" for action in actions if action.skipped)
    actions = [action for action in actions if not action.skipped]
    calls = [
        action.event.tool for action in actions if action.kind == "call" and hasattr(action.event, "tool")
    ]
    gestures = sum(action.kind == "gesture" for action in actions)
    lines = {
        "Opens": target,
        "Also goes to": ", ".join(elsewhere),
        "Runs in the page": settings.state,
        "Reads state from": settings.state_tool or settings.state_url,
        f"Makes {counted(len(calls), 'call')}": ", ".join(dict.fromkeys(calls)),
        "Acts as a person": counted(gestures, "step") if gestures else "",
        "Opens a clean page at": ", ".join(
            f"step {action.step}" for action in actions if action.kind == "reopen"
        ),
        "Leaves out what a fault stopped": ", ".join(skipped),
        "Sends the values of": ", ".join(variables),
    }
    return [f"{label}: {text}" for label, text in lines.items() if text]
