"""Says where each input that was redacted can come from when its step is made again."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from inspector.analysis.random_ids import words_of
from inspector.analysis.tool_results import unwrap
from inspector.model import events
from inspector.model.paths import Segments, last_key, leaves, map_leaves
from inspector.model.values import REDACTED, Json
from inspector.replay.recorded_actions import RecordedAction

# A recording chooses the rest of the name, so without this it could ask for any variable of its reader's.
ENV_PREFIX = "WEBMCP_"
# What a site hands out and takes back. A person never supplies these.
_ISSUED = {"token", "key", "csrf", "session", "secret"}
_SELECTOR_WORDS = {
    "input",
    "textarea",
    "name",
    "data",
    "testid",
    "placeholder",
    "aria",
    "label",
    "has",
    "text",
}
_MOST_NAME_WORDS = 4


class FromEnvironment(NamedTuple):
    name: str


class FromResult(NamedTuple):
    step: int
    segments: Segments


Source = FromEnvironment | FromResult


class SecretInputs:
    def __init__(self, target: str, actions: Iterable[RecordedAction]) -> None:
        # By step and place among its inputs, one source for each marker there. The target is step 0.
        self._sources: dict[tuple[int, Segments], list[Source]] = {}
        self._issued: list[FromResult] = []
        self._attempts: dict[str, int] = {}
        self._typed: set[str] = set()
        # Each variable, with the first step that needs it and what for.
        self.variables: dict[str, tuple[int, str]] = {}
        self._add(0, (), target, "the target", ["target"])
        for action in actions:
            self._read(action)

    def fill(self, step: int, inputs: Json, supply: Callable[[Source], Json]) -> Json:
        """Returns a step's inputs, with what `supply` gives in the place of each marker."""

        def filled(at: Segments, value: Json) -> Json:
            if (sources := self._sources.get((step, at))) is None:
                return value
            if value == REDACTED:
                return supply(sources[0])
            first, *rest = value.split(REDACTED)
            return first + "".join(f"{supply(each)}{text}" for each, text in zip(sources, rest, strict=True))

        return map_leaves(inputs, filled)

    def _read(self, action: RecordedAction) -> None:
        event, used = action.event, []
        if isinstance(event, events.NetworkChanged):
            return
        for at, value in leaves(action.inputs):
            if not (isinstance(value, str) and REDACTED in value):
                continue
            if isinstance(event, events.CallStarted):
                key = last_key(at)
                if value == REDACTED and (issued := self._issued_as(key)):
                    self._sources[action.step, at] = [issued]
                else:
                    used.append(self._add(action.step, at, value, f"{key} of {event.tool}", words_of(key)))
            elif at[0] == "selector" or event.gesture == "goto":
                place = "url" if event.gesture == "goto" else "selector"
                self._add(
                    action.step,
                    at,
                    value,
                    f"the {place} to {event.gesture}",
                    ["step", str(action.step), place],
                )
            else:
                words = _field_words(event)
                # Whoever fills in a field again is as likely to be correcting it as repeating it.
                if event.selector in self._typed:
                    self._try_again(_name(words))
                self._typed.add(event.selector)
                self._add(action.step, at, value, f"the text for {event.selector}", words)
        if action.ended is not None and action.concludes_call:
            if action.ended.outcome in ("rejected", "failed"):
                for name in used:
                    self._try_again(name)
            found = leaves(unwrap(action.ended.result))
            self._issued += [FromResult(action.step, at) for at, value in found if value == REDACTED]

    def _issued_as(self, key: str) -> FromResult | None:
        words = words_of(key)
        if _ISSUED.isdisjoint(words) or _name(words) in self.variables:
            return None
        for source in reversed(self._issued):
            if source.segments and words_of(str(source.segments[-1]))[-len(words) :] == words:
                return source
        return None

    def _try_again(self, name: str) -> None:
        self._attempts[name] = self._attempts.get(name, 1) + 1

    def _add(self, step: int, at: Segments, text: str, purpose: str, words: list[str]) -> str:
        base = _name(words)
        name = f"{base}_{self._attempts[base]}" if base in self._attempts else base
        count = text.count(REDACTED)
        names = [name] if count == 1 else [f"{name}_PART_{part + 1}" for part in range(count)]
        if names:
            self._sources[step, at] = [FromEnvironment(each) for each in names]
        for each in names:
            self.variables.setdefault(each, (step, purpose))
        return base


def _name(words: list[str]) -> str:
    return ENV_PREFIX + "_".join(words[-_MOST_NAME_WORDS:] or ["secret"]).upper()


def _field_words(gesture: events.Gesture) -> list[str]:
    """An id or a name attribute is what a tool's argument for the same value is called too."""
    own = [word for word in words_of(gesture.selector) if word not in _SELECTOR_WORDS]
    by_position = " > " in gesture.selector
    return words_of(gesture.name.replace(REDACTED, "")) if by_position or not own else own
