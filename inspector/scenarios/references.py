"""`${name.path}` and `${env.NAME}`: values that are known only when a scenario runs."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from inspector.model.errors import InputError, did_you_mean
from inspector.model.paths import Segments, current_path, plain_segments, select, value_at
from inspector.model.text import show_value
from inspector.model.values import MISSING, REDACTED, Json, Secret
from inspector.recording.known_secrets import SHORTEST_TRACKED
from inspector.scenarios.matchers import Exactly

# `$${` stands for the two characters themselves.
_REFERENCE = re.compile(r"\$\$\{|\$\{([^{}]*)\}")
_NAME = re.compile(r"\s*([^.\[\s]*)(.*?)\s*", re.DOTALL)
_ORIGIN = re.compile(r"https?://[\w.:\[\]-]+/?")


class Reference(NamedTuple):
    name: str
    # From the `$` of the saved value.
    path: str

    @classmethod
    def parse(cls, text: str) -> "Reference":
        parts = _NAME.fullmatch(text)
        assert parts is not None
        return cls(parts[1], f"${parts[2]}")

    @property
    def variable(self) -> str | None:
        return self.path.removeprefix("$.") if self.name == "env" else None

    def __str__(self) -> str:
        return f"${{{self.name}{self.path[1:]}}}"


def escape(text: str) -> str:
    """Writes text so that none of it is read as a reference."""
    return text.replace("${", "$${")


def references_in(value: Json, at: Segments = ()) -> Iterator[tuple[Segments, Reference]]:
    if isinstance(value, str):
        yield from ((at, Reference.parse(f[1])) for f in _REFERENCE.finditer(value) if f[1] is not None)
    elif isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from references_in(key, (*at, key))
            yield from references_in(member, (*at, key))


def is_unclosed(text: str) -> bool:
    return "${" in _REFERENCE.sub("", text)


def shown_at(value: Json, segments: Segments) -> Json:
    """Reads a redacted value as `value_at` does, but what lies inside a secret is secret."""
    for segment in segments:
        if value == REDACTED:
            break
        value = value_at(value, (segment,))
    return value


def shown_by_path(value: Json, path: str) -> Json:
    segments = plain_segments(current_path(value, path))
    return select(value, path) if segments is None else shown_at(value, segments)


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Scope:
    """Holds saved results, each both as it is and as it may be shown."""

    def __init__(self, learn: Callable[[str], None], environment: Mapping[str, str] | None = None) -> None:
        """`learn` is told of each secret before it is used."""
        self._learn = learn
        self._environment = os.environ if environment is None else environment
        self._real: dict[str, Json] = {}
        self._shown: dict[str, Json] = {}
        self._short_secrets: set[str] = set()

    def save(self, name: str, real: Json, shown: Json) -> None:
        self._real[name], self._shown[name] = real, shown

    def resolve(self, value: Json) -> Json:
        """Fills in references with secrets left in, for the page; never store the result."""
        return _substitute(value, self._real_value)

    def resolve_text(self, text: str) -> str:
        return as_text(self.resolve(text))

    def resolve_expected(self, expected: Json) -> Json:
        return _substitute(expected, self._real_value, exact=True)

    def show(self, value: Json) -> Json:
        """Fills in references with secrets redacted, for a message."""
        return _substitute(value, self._shown_value)

    def learn_variable(self, name: str) -> str:
        """What comes from the environment is secret, unless it is only a server's address."""
        if (text := self._environment.get(name)) is None:
            raise InputError(f"The environment variable {name} is not set.")
        if _ORIGIN.fullmatch(text):
            return text
        self._learn(text)
        return self._secret(text)

    def hide_short_secrets(self, message: str) -> str:
        """Hides the secrets that are too short for the redactor to hide wherever they turn up."""
        for secret in self._short_secrets:
            # One or two characters could as well be a count or a line, so they go only where quoted.
            word = r"(?<!\w){}(?!\w)" if len(secret) > 2 else r'(?<="){}(?=")'
            message = re.sub(word.format(re.escape(secret)), REDACTED, message)
        return message

    def _secret(self, text: str) -> str:
        if 0 < len(text) < SHORTEST_TRACKED:
            self._short_secrets.add(text)
        return Secret(text)

    def _real_value(self, reference: Reference) -> Json:
        if reference.variable is not None:
            return self.learn_variable(reference.variable)
        if reference.name not in self._real:
            hint = did_you_mean(reference.name, self._real)
            raise InputError(f"{reference}: no step has saved {reference.name!r}.{hint}")
        value = select(self._real[reference.name], reference.path)
        if value is MISSING:
            saved = show_value(self._shown[reference.name], 300)
            raise InputError(f"{reference} has no value: {reference.name} is {saved}")
        is_secret = isinstance(value, str) and self._shown_value(reference) == REDACTED
        return self._secret(value) if is_secret else value

    def _shown_value(self, reference: Reference) -> Json:
        if reference.variable is not None:
            text = self._environment.get(reference.variable, "")
            return text if _ORIGIN.fullmatch(text) else REDACTED
        shown = shown_by_path(self._shown.get(reference.name), reference.path)
        return REDACTED if shown is MISSING else shown


def _substitute(value: Json, look_up: Callable[[Reference], Json], *, exact: bool = False) -> Json:
    if isinstance(value, dict):
        return {
            as_text(_substitute(key, look_up)): _substitute(member, look_up, exact=exact)
            for key, member in value.items()
        }
    if isinstance(value, list):
        return [_substitute(member, look_up, exact=exact) for member in value]
    if not isinstance(value, str) or "${" not in value:
        return value
    if (whole := _REFERENCE.fullmatch(value)) and whole[1] is not None:
        found = look_up(Reference.parse(whole[1]))
        return Exactly(found) if exact and isinstance(found, dict | list) else found
    parts = []

    def replace(match: re.Match[str]) -> str:
        parts.append("${" if match[1] is None else look_up(Reference.parse(match[1])))
        return as_text(parts[-1])

    text = _REFERENCE.sub(replace, value)
    # A short secret cannot be found again inside other text, so all of that text is hidden.
    return (
        Secret(text) if any(isinstance(p, Secret) and 0 < len(p) < SHORTEST_TRACKED for p in parts) else text
    )
