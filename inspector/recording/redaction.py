"""Takes secrets out of events.

Two passes: `hide` replaces what stands at a secret path or key and learns its text, and `scrub` removes
every learned text from everywhere else.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import unquote, unquote_plus

from pydantic import BaseModel

from inspector.model import events
from inspector.model.calls import Request
from inspector.model.changes import Change
from inspector.model.diagnostics import Diagnostic
from inspector.model.parity import ParityRow
from inspector.model.paths import (
    PathPatterns,
    Segments,
    format_path,
    leaves,
    plain_segments,
    value_at,
    without_store_number,
)
from inspector.model.roots import kind_of
from inspector.model.text import parse_json_text
from inspector.model.tools import SourceLocation, Tool
from inspector.model.values import MISSING, REDACTED, Json, Secret, is_number
from inspector.recording.known_secrets import SHORTEST_TRACKED, KnownSecrets, fields_with_page_text
from inspector.recording.secrets import (
    BEARER,
    JWT,
    MEMBER,
    PARAMETER,
    URL_PASSWORD,
    is_among_credentials,
    names_credential,
)

T = TypeVar("T")
_NO_PATTERNS = PathPatterns.of([])
_BELOW_REDUX = re.compile(r"^(\$\.)?redux(?=\.\w|\[['\"])")
_NAMED_STORE = re.compile(r"""^(?:\$\.)?redux(?:\.(\w+)|\[(['"])([^'"\\]+)\2\])""")
_MOST_STORES = 100
_MOST_LISTED_PATHS = 1000
_MOST_PLACES = 20
# Stand-ins for a path. The first is listed as it reads; the second is of a value that is not recorded.
_INPUT, _OUTSIDE = "secrets typed into the page", "not recorded"


def _is_blank(value: Json) -> bool:
    """An empty field gives nothing away, and seeing it fill is useful."""
    return value is MISSING or value is None or value in ("", [], {})


def _in_namesakes(path: str) -> str:
    """Widens `redux.cart.card` to the further stores of that name, which go by `cart2`, `cart3` and so on."""

    def numbered(found: re.Match[str]) -> str:
        name = found[1] or found[3]
        return "redux" + json.dumps([f"{name}{number}" for number in range(2, _MOST_STORES + 1)])

    return _NAMED_STORE.sub(numbered, path)


class Redactor:
    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.paths: set[str] = set()
        self.hidden_paths: set[str] = set()
        self.known = KnownSecrets()
        self._patterns = _NO_PATTERNS
        self.add_paths(paths)

    def add_paths(self, paths: Iterable[str]) -> bool:
        """Returns whether any of them is new."""
        wanted = self.paths | set(paths)
        wanted |= set(map(without_store_number, wanted))
        # A second store moves the first one down under its name, and its secrets have to move with it.
        wanted |= {_BELOW_REDUX.sub("redux[*]", path) for path in wanted}
        if wanted == self.paths:
            return False
        self._patterns, self.paths = PathPatterns.of([*wanted, *map(_in_namesakes, wanted)]), wanted
        return True

    def learn(self, secret: str) -> None:
        self.known.learn(secret)

    def learn_shown(self, path: str, rendered: Json) -> None:
        """Learns what an element shows, if the path that it is bound to is secret."""
        if self._is_secret_path(path):
            for _, text in leaves(rendered):
                if isinstance(text, str):
                    self.known.learn_shown(text)

    def redact(self, event: events.Event) -> events.Event:
        hidden = self.scrub(self._hide_event(event))
        if isinstance(event, events.CallStarted):
            texts = (text for _, text in leaves(event.args) if isinstance(text, str))
            self.known.supplied.extend(text for text in texts if REDACTED not in text)
        elif isinstance(event, events.CallEnded) and isinstance(hidden, events.CallEnded):
            places = self.known.places_in(event.result) if hidden.result != event.result else []
            hidden.secrets_at = list(dict.fromkeys(hidden.secrets_at + self.scrub(places)))[:_MOST_PLACES]
        return hidden

    def redact_state(self, state: dict[str, Json]) -> dict[str, Json]:
        hidden: dict[str, Json] = self._hide(state, (), self._patterns)
        return self.scrub(hidden)

    def redact_rows(self, rows: list[ParityRow]) -> list[ParityRow]:
        return self.scrub([self._hide_row(row) for row in rows])

    def redact_value(self, value: Json) -> Json:
        """Redacts a value from outside the state, such as arguments or a message."""
        return self.scrub(self._hide_loose(value, _OUTSIDE))

    def redact_diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        return self.scrub(diagnostic.model_copy(update=self._hide_fields(diagnostic)))

    def redact_remark(self, remark: str, subject: Json) -> str:
        """Redacts words that may quote a value as JSON. Short secrets and numbers go too."""
        hidden = self.redact_value(subject)
        for at, leaf in leaves(subject):
            if value_at(hidden, at) != leaf or str(leaf) in self.known.short:
                quoted = re.escape(json.dumps(leaf, ensure_ascii=False))
                remark = re.sub(rf"(?<!\w){quoted}(?!\w)", json.dumps(REDACTED), remark)
        return self.scrub(remark)

    def scrub(self, value: T) -> T:
        """Returns a copy of a text, a JSON value or a model, without the secrets known so far."""
        return self.known.scrub(value)

    def _hide_event(self, event: events.Event) -> events.Event:
        hidden: dict[str, Any]
        match event:
            case events.Transition():
                hidden = {"changes": [self._hide_change(change) for change in event.changes]}
            case events.ParityChecked():
                hidden = {"rows": self.redact_rows(event.rows)}
            case events.Gesture():
                if event.gesture == "fill" and isinstance(event.value, str):
                    self.known.typed.append(event.value)
                hidden = {name: self._hide_loose(getattr(event, name), _INPUT) for name in ("value", "name")}
                hidden |= {
                    name: self.known.scrub_shown(v) for name, v in hidden.items() if isinstance(v, str)
                }
            case events.MessagePosted():
                hidden = self._hide_fields(event)
                is_secret = event.text in self.known.short
                hidden["text"] = REDACTED if is_secret else self.known.scrub_shown(hidden.get("text", ""))
            case events.NetworkChanged():
                rules = [r.model_copy(update=self._hide_fields(r, ["url", "body"])) for r in event.rules]
                hidden = {"rules": rules}
            case events.ToolsChanged():
                hidden = {
                    side: [*map(self._hide_tool, getattr(event, side))] for side in ("added", "removed")
                }
            case _:
                hidden = self._hide_fields(event)
        untouched = all(value == getattr(event, name) for name, value in hidden.items())
        return event if untouched else event.model_copy(update=hidden)

    def _hide_tool(self, tool: Tool) -> Tool:
        # A schema's property called "password" describes a secret; it is not one.
        return tool.model_copy(update=self._hide_fields(tool, ["frame", "source"]))

    def _hide_fields(self, model: BaseModel, names: Iterable[str] = ()) -> dict[str, Any]:
        hidden: dict[str, Any] = {}
        for name in names or fields_with_page_text(type(model)):
            value = getattr(model, name)
            if isinstance(value, Request | SourceLocation | Diagnostic):
                hidden[name] = value.model_copy(update=self._hide_fields(value))
            elif value and isinstance(value, str | dict | list):
                hidden[name] = self._hide_loose(value, name)
        return hidden

    def _hide_loose(self, value: Json, name: str) -> Json:
        return self._hide(value, (name,), _NO_PATTERNS)

    def _hide_change(self, change: Change) -> Change:
        segments, patterns = change.segments, self._patterns
        for depth in range(1, len(segments)):
            patterns = patterns.enter(segments[depth - 1])
            if patterns.matched or _at_credential(segments[:depth]):
                # The recording holds one marker for the whole secret, so the change moves up to it.
                self._conceal([change.before, change.after], segments[:depth])
                return Change(segments=segments[:depth], before=REDACTED, after=REDACTED)
        patterns = patterns.enter(segments[-1])
        before = self._hide(change.before, segments, patterns)
        after = self._hide(change.after, segments, patterns)
        if before is change.before and after is change.after:
            return change
        return change.model_copy(update={"before": before, "after": after})

    def _is_secret_path(self, path: str) -> bool:
        segments = plain_segments(path) or ()
        prefixes = (segments[: depth + 1] for depth in range(len(segments)))
        return self._patterns.covers(segments) or any(map(_at_credential, prefixes))

    def _hide_row(self, row: ParityRow) -> ParityRow:
        segments = plain_segments(row.binding.path) or ()
        if self._is_secret_path(row.binding.path) or isinstance(row.rendered, Secret):
            self.learn_shown(row.binding.path, row.rendered)
            sides = {"rendered": row.rendered, "value": row.value}
            return row.model_copy(
                update={key: REDACTED for key, side in sides.items() if not _is_blank(side)}
            )
        return row.model_copy(update={"value": self._hide(row.value, segments, self._patterns.at(segments))})

    def _hide(self, value: Json, segments: Segments, patterns: PathPatterns) -> Json:
        if patterns.matched or isinstance(value, Secret) or (_at_credential(segments) and _can_be_key(value)):
            return value if _is_blank(value) else self._conceal(value, segments)
        if isinstance(value, dict):
            return {
                key: self._hide(item, (*segments, key), patterns.enter(key)) for key, item in value.items()
            }
        if isinstance(value, list):
            return [self._hide(item, (*segments, key), patterns.enter(key)) for key, item in enumerate(value)]
        if not isinstance(value, str):
            return value
        if value and len(segments) > 1 and is_among_credentials(segments[-2], segments[-1], value):
            return self._conceal(value, segments)
        if value in self.known.short and kind_of(segments) == "component":
            # A component's draft of a secret field.
            return REDACTED
        text = self.known.scrub_shown(value) if kind_of(segments) == "screen" else value
        return self._hide_inside_text(text, segments) if len(text) >= SHORTEST_TRACKED else text

    def _hide_inside_text(self, text: str, segments: Segments) -> str:
        if "eyJ" in text:
            for token in JWT.findall(text):
                self._conceal(token, segments)
        for sign, pattern in (("=", PARAMETER), ("Bearer ", BEARER), ("@", URL_PASSWORD)):
            if sign in text:
                text = pattern.sub(lambda found: self._hide_end_of(found, segments), text)
        if text[0] in "{[":
            with suppress(ValueError, RecursionError):
                parsed = parse_json_text(text)
                hidden = self._hide(parsed, segments, _NO_PATTERNS)
                # An exported scenario expects the rest of the text as the page spelled it.
                spacing = (", ", ": ") if '": ' in text else (",", ":")
                return (
                    text if hidden == parsed else json.dumps(hidden, ensure_ascii=False, separators=spacing)
                )
        return MEMBER.sub(lambda found: self._hide_end_of(found, segments), text) if '"' in text else text

    def _hide_end_of(self, found: re.Match[str], segments: Segments) -> str:
        """The last group is the secret. A short one is replaced here, since no search will find it."""
        name, last = found.groupdict().get("name"), found.re.groups
        if name is not None and not names_credential(name):
            return found[0]
        secret = found[last]
        self._conceal([secret, unquote(secret), unquote_plus(secret)], segments)
        if len(secret) >= SHORTEST_TRACKED:
            return found[0]
        text = found.string
        return text[found.start() : found.start(last)] + REDACTED + text[found.end(last) : found.end()]

    def _conceal(self, value: Json, segments: Segments) -> str:
        # Not the numbers inside a larger secret, which are mostly counts and times.
        if isinstance(value, int) and len(str(value)) >= SHORTEST_TRACKED:
            self.learn(str(value))
        for _, leaf in leaves(value):
            if isinstance(leaf, str):
                self.learn(leaf)
                self.learn(leaf.removeprefix("Bearer "))
        if len(self.hidden_paths) < _MOST_LISTED_PATHS and segments[0] != _OUTSIDE:
            self.hidden_paths.add(_INPUT if segments[0] == _INPUT else format_path(segments))
        return REDACTED


def _at_credential(segments: Segments) -> bool:
    key = segments[-1] if segments else None
    return isinstance(key, str) and names_credential(key, kind_of(segments) == "storage")


def _can_be_key(value: Json) -> bool:
    return isinstance(value, str | dict | list) or is_number(value)
